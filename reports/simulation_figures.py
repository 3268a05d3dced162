"""The figures of a study: curves with error bands and exact lines, and zip plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from reports.figures import BLUE, INK, MARKERS, MUTED, SERIES, VERMILION, drawing, inline_svg
from simulations.records import (
    MEASURE_NAMES,
    PROPORTIONS,
    Results,
    Row,
    Zip,
    grouped,
    label,
    spelled,
)

BAND = 1.96  # Monte Carlo standard errors either side
MOST_PANELS = 12  # of each measure
MOST_TICKS = 9


class Panel(NamedTuple):
    svg: Markup
    caption: str


class Section(NamedTuple):
    heading: str
    panels: list[Panel]
    left_out: int


@dataclass(frozen=True)
class Layout:
    """Which of a row's labels runs along the x axis, which picks the curve, and which the panel."""

    across: str
    series: str | None
    panel: tuple[str, ...]

    @classmethod
    def of(cls, rows: Sequence[Row], varied: tuple[str, ...]) -> "Layout":
        counts = {
            key: len({_label(row, key) for row in rows}) for key in (*varied, "method", "term")
        }
        numeric = [key for key in varied if all(_is_number(_label(row, key)) for row in rows)]
        fallback = "method" if counts["term"] == 1 else "term"
        across = max(reversed(numeric or varied), key=counts.__getitem__, default=fallback)
        others = [key for key in ("method", *varied, "term") if key != across and counts[key] > 1]
        # Terms have their own units, so only their proportions share an axis.
        curves = [key for key in others if key != "term" or rows[0].measure in PROPORTIONS]
        series = next((key for key in curves if counts[key] <= len(SERIES) + 1), None)
        return cls(across, series, tuple(key for key in others if key != series))


def _label(row: Row, key: str) -> str | float:
    return getattr(row, key) if key in ("method", "term") else row.settings.get(key, "–")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _named(row: Row, key: str) -> str:
    value = _label(row, key)
    is_plain = key in ("method", "term", "law", "kind", "formula")
    return str(value) if is_plain else f"{key} = {spelled(value)}"


def _grouped(rows: Sequence[Row], *keys: str) -> list[list[Row]]:
    return list(grouped(rows, lambda row: tuple(_label(row, key) for key in keys)).values())


def curves(results: Results) -> list[Section]:
    sections = []
    for measure in dict.fromkeys(row.measure for row in results.rows):
        rows = [row for row in results.rows if row.measure == measure]
        rows = [row for row in rows if row.term in results.focus] or rows
        layout = Layout.of(rows, results.varied)
        groups = _grouped(rows, *layout.panel)
        panels = [_panel(group, layout, _limits(group, rows)) for group in groups[:MOST_PANELS]]
        sections.append(Section(MEASURE_NAMES[measure], panels, len(groups) - len(panels)))
    return sections


def _limits(panel: Sequence[Row], section: Sequence[Row]) -> tuple[float, float] | None:
    """Return one range for a target's proportions, wide enough that noise looks like no trend."""
    targets = {row.target for row in panel}
    rows = [row for row in section if row.target in targets and row.measure in PROPORTIONS]
    ends = [row.estimate + side * BAND * row.mcse for row in rows for side in (-1, 1)]
    ends = [*filter(np.isfinite, ends), *(row.nominal for row in rows if row.nominal)]
    if not ends:
        return None
    margin = max(0.01, 0.04 * (max(ends) - min(ends)))
    return min(ends) - margin, max(ends) + margin


def _panel(rows: list[Row], layout: Layout, limits: tuple[float, float] | None) -> Panel:
    fixed = [key for key in ("method", "term") if key not in (layout.across, layout.series)]
    others = [key for key in dict.fromkeys([*fixed, *layout.panel]) if key != "term"]
    subject = f" for {rows[0].subject}" if "term" in fixed else ""
    name = MEASURE_NAMES[rows[0].measure] + subject
    caption = ", ".join([name, *(_named(rows[0], key) for key in others)])
    all_series = _grouped(rows, layout.series) if layout.series else [rows]
    with drawing(4.8, 3.5, fit=False) as figure:
        legend_rows = -(-len(all_series) // 3) if layout.series else 0
        axes = figure.add_axes((0.14, 0.14, 0.82, 0.83 - 0.055 * legend_rows))
        positions = _x_axis(axes, rows, layout.across)
        for i, series in enumerate(all_series):
            _draw_series(axes, series, positions, layout, i, len(all_series))
        _y_axis(axes, rows, limits)
        if layout.series:
            names = [_short(_named(series[0], layout.series)) for series in all_series]
            marks = [line for line in axes.lines if line.get_marker() != "None"]
            figure.legend(
                marks, names, loc="upper center", ncols=3, borderaxespad=0, handletextpad=0
            )
        return Panel(inline_svg(figure, f"{caption}. The table below holds its figures."), caption)


def _short(text: str) -> str:
    return text if len(text) <= 20 else text[:19] + "…"


def _x_axis(axes: Axes, rows: Sequence[Row], key: str) -> dict[str | float, float]:
    """Label the axis, and return where each value lies along it."""
    values = list(dict.fromkeys(_label(row, key) for row in rows))
    axes.set_xlabel(key)
    if not all(map(_is_number, values)):
        names = [_short(spelled(value)) for value in values]
        step, crowded = -(-len(values) // 12), sum(map(len, names)) > 40
        axes.set_xticks(
            range(0, len(values), step), names[::step], rotation=25 * crowded, size=10 - 2 * crowded
        )
        axes.set_xlabel("" if crowded else key)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return {value: i for i, value in enumerate(values)}
    numbers = [float(value) for value in values]
    if 0 < 8 * min(numbers) <= max(numbers):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    if len(values) <= MOST_TICKS:
        axes.set_xticks(numbers, [spelled(value).replace("-", "−") for value in values])
    return dict(zip(values, numbers, strict=True))


def _draw_series(
    axes: Axes,
    rows: list[Row],
    positions: dict[str | float, float],
    layout: Layout,
    i: int,
    count: int,
) -> None:
    rows = sorted(rows, key=lambda row: positions[_label(row, layout.across)])
    x = np.array([positions[_label(row, layout.across)] for row in rows], float)
    y, error, exact = np.array(
        [(row.estimate, BAND * row.mcse, row.exact) for row in rows], float
    ).T
    colour, marker = SERIES[i % len(SERIES)], MARKERS[(i + i // len(SERIES)) % len(MARKERS)]
    if _is_number(_label(rows[0], layout.across)) and len(rows) > 1:
        axes.fill_between(x, y - error, y + error, color=colour, alpha=0.22, linewidth=0)
        axes.plot(x, exact, color=colour, linewidth=1.3)
        if np.isnan(exact).any():
            axes.plot(x, y, color=colour, linewidth=1.3, linestyle=":")
    else:
        x += 0.6 * (i + 0.5 - count / 2) / count
        axes.vlines(x, y - error, y + error, color=colour, alpha=0.35, linewidth=5)
        axes.hlines(exact, x - 0.25 / count, x + 0.25 / count, color=colour, linewidth=1.3)
    axes.plot(x, y, color=colour, marker=marker, markersize=5, fillstyle="none", linestyle="none")


def _y_axis(axes: Axes, rows: Sequence[Row], limits: tuple[float, float] | None) -> None:
    for nominal in {row.nominal for row in rows if row.nominal is not None}:
        axes.axhline(nominal, color=MUTED, linewidth=0.8, linestyle="--", zorder=0)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if limits:
        axes.set_ylim(limits)
        axes.yaxis.set_major_formatter(
            PercentFormatter(1, decimals=None if limits[1] - limits[0] < 0.03 else 0)
        )


def zip_plot(intervals: Zip, varied: tuple[str, ...]) -> Panel:
    lower, upper = np.array(intervals.lower), np.array(intervals.upper)
    rank = (np.arange(len(lower)) + 0.5) / max(len(lower), 1)
    covers = (lower <= 0) & (upper >= 0)
    where = ", ".join(filter(None, [intervals.subject, label(intervals.settings, varied)]))
    caption = (
        f"{intervals.method} for {where}: {covers.sum()} of these {len(lower)} intervals cover, "
        f"and {intervals.coverage:.1%} of all."
    )
    with drawing(4.8, 3.2, fit=False) as figure:
        axes = figure.add_axes((0.14, 0.15, 0.82, 0.82))
        for chosen, colour in ((covers, BLUE), (~covers, VERMILION)):
            # One path, broken by NaN, is a fraction of the size of a hundred.
            x = np.column_stack([lower, upper, lower * np.nan])[chosen]
            axes.plot(x.ravel(), rank[chosen].repeat(3), color=colour, linewidth=1)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.axhline(intervals.nominal, color=MUTED, linewidth=0.8, linestyle="--")
        axes.set(xlabel="interval less the true value", ylim=(0, 1.01), yticks=[0, 0.5, 1])
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return Panel(inline_svg(figure, f"Zip plot of {caption}"), caption)
