"""Lay out a scatter plot for the SVG in templates/fit_plot.html.

The diagnostic plots are all of this one kind, and importing Matplotlib to draw them would take
longer than reading the data, fitting the model and writing the page together.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from reports.fit_records import Floats, Plot

LEFT, RIGHT, TOP, BOTTOM = 62, 388, 10, 226
_SHADES = 5


@dataclass(frozen=True)
class Axis:
    """Maps the values from `low` to `high` onto the positions from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Floats, start: float, end: float) -> "Axis":
        low, high = float(values.min()), float(values.max())
        varies = high - low > 1e-13 * abs(high)  # A balanced design's leverages differ by rounding.
        margin = 0.06 * (high - low) if varies else abs(low) / 10 or 1.0
        return cls(low - margin, high + margin, start, end)

    def __call__(self, values: Any) -> Any:
        share = np.clip((values - self.low) / (self.high - self.low), -100, 100)
        return np.round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Positions and labels at a round step; fewer of them when the labels are long."""
        ticks = self._ticks(7)
        return ticks if max(len(label) for _, label in ticks) < 8 else self._ticks(4)

    def _ticks(self, most: int) -> list[tuple[float, str]]:
        least_step = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= least_step)
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self(i * step), _tick_label(i * step)) for i in multiples]


def layout(plot: Plot) -> dict[str, Any]:
    """Everything that the template draws, in its own coordinates."""
    bands = [line.y for line in plot.lines if line.role == "band"]
    y = Axis.around(np.concatenate([plot.points.y, *bands]), BOTTOM, TOP)
    y_ticks = y.ticks()
    left = max(LEFT, 30 + 7 * max(len(label) for _, label in y_ticks))
    x = Axis.around(plot.points.x, left, RIGHT)
    return {
        "plot": plot,
        "frame": {"left": left, "right": RIGHT, "top": TOP, "bottom": BOTTOM},
        "x_ticks": x.ticks(),
        "y_ticks": y_ticks,
        "dots": _dots(x(plot.points.x), y(plot.points.y), plot.points.counts),
        "dot_size": 6 if len(plot.points.x) <= 200 else 4,
        "lines": [(line.role, _path(x(line.x), y(line.y))) for line in plot.lines],
        "labels": _apart([(text, x(across), y(up)) for text, across, up in plot.labels]),
    }


def _dots(x: Floats, y: Floats, counts: Any) -> list[tuple[float, str]]:
    """A path of dots for each shade. A dot that stands for more rows is darker."""
    if counts.max() == 1:
        return [(0.75, _dot_path(x, y))]
    shades = np.rint((_SHADES - 1) * np.sqrt(counts / counts.max()))
    return [
        (
            round(0.45 + 0.55 * shade / (_SHADES - 1), 2),
            _dot_path(x[shades == shade], y[shades == shade]),
        )
        for shade in np.unique(shades)
    ]


def _dot_path(x: Floats, y: Floats) -> str:
    return "".join(f"M{across:g} {up:g}h0" for across, up in zip(x, y, strict=True))


def _path(x: Floats, y: Floats) -> str:
    return "M" + " ".join(f"{across:g},{up:g}" for across, up in zip(x, y, strict=True))


def _apart(labels: list[tuple[str, float, float]]) -> list[tuple[str, float, float]]:
    """Without the labels that would be printed over an earlier one."""
    kept: list[tuple[str, float, float]] = []
    for text, x, y in labels:
        if all(abs(x - a) > 7 * max(len(text), len(t)) or abs(y - b) > 11 for t, a, b in kept):
            kept.append((text, x, y))
    return kept


def _tick_label(value: float) -> str:
    exact = float(f"{value:.15g}")
    scientific = np.format_float_scientific(exact, trim="-", exp_digits=1).replace("+", "")
    plain = np.format_float_positional(exact, trim="-")
    return (plain if len(plain) <= max(6, len(scientific)) else scientific).replace("-", "−")
