"""What the diagnostic plots show. However many rows there are, a plot has a few thousand points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from hatlab.errors import InputError
from hatlab.fitting.model import Model
from hatlab.fitting.predictions import intervals
from hatlab.tables import Numbers, Table
from hatlab.tables.dates import DAY
from reports.fit_records import Diagnostics, Floats, Line, Plot, Points

MOST_POINTS = 1000
_GRID = (80, 54)
_STUDENTIZED = "Studentized residual"


def plots(model: Model, rows: Diagnostics) -> list[Plot]:
    return [*_data_and_fit(model), *_residual_plots(model, rows)]


def largest(values: Floats, count: int) -> list[int]:
    """The positions of the largest values, largest first. Undefined ones lead."""
    top = np.argpartition(values, -min(count, len(values)))[-count:]
    return sorted(top.tolist(), key=lambda i: (-np.nan_to_num(values[i], nan=np.inf), i))


def _residual_plots(model: Model, rows: Diagnostics) -> Iterator[Plot]:
    shown = np.isfinite(rows.cooks_distance)
    if not shown.any():
        return
    r, fitted, cook = rows.studentized[shown], rows.fitted[shown], rows.cooks_distance[shown]
    e = (rows.residuals * np.sqrt(model.weights))[shown]
    names = rows.rows[shown]
    order = (names if names.dtype.kind in "iu" else np.flatnonzero(shown)).astype(np.float64)
    outliers, influential = (_Marked(names, largest(size, 3)) for size in (np.abs(r), cook))
    residual = "Residual" if model.design.weights is None else "Residual × √weight"

    yield _smoothed(
        outliers.plot(
            "Residuals against fitted values",
            "A curve suggests a missing term; a funnel, unequal variances. Numbers name rows.",
            ("Fitted value", fitted),
            (residual, e),
            [_level_line(fitted)],
        )
    )
    yield _normal_quantiles(r, names)
    yield _smoothed(
        outliers.plot(
            "Scale and location",
            "The line is about level when the variance is constant.",
            ("Fitted value", fitted),
            ("√|studentized residual|", np.sqrt(np.abs(r))),
        )
    )
    yield influential.plot(
        "Residuals against leverage",
        "Dashed curves, where in range, mark Cook's distances of 0.5 and 1.",
        ("Leverage", rows.leverage[shown]),
        (_STUDENTIZED, r),
        _cook_contours(rows.leverage[shown], model.fit.rank),
    )
    yield influential.plot(
        "Cook's distance",
        "How far the fitted values move when the row is left out.",
        ("Row", order),
        ("Cook's distance", cook),
    )
    yield outliers.plot(
        "Residuals in row order",
        "If the rows are in time order, long runs of one sign suggest correlated errors.",
        ("Row", order),
        (_STUDENTIZED, r),
        [_level_line(order)],
    )


@dataclass(frozen=True)
class _Marked:
    """The rows that a plot labels."""

    names: NDArray[Any] | dict[int, Any]
    positions: Sequence[int]

    def plot(
        self,
        title: str,
        caption: str,
        across: tuple[str, Floats],
        up: tuple[str, Floats],
        lines: Sequence[Line] = (),
    ) -> Plot:
        (x_label, x), (y_label, y) = across, up
        labels = [(str(self.names[i]), float(x[i]), float(y[i])) for i in self.positions]
        if len(x) > MOST_POINTS:
            caption += " Darker dots stand for more rows."
        return Plot(title, caption, x_label, y_label, _thinned(x, y), list(lines), labels)


def _normal_quantiles(r: Floats, names: NDArray[Any]) -> Plot:
    n, ordered = len(r), np.sort(r)
    shift = 3 / 8 if n <= 10 else 1 / 2  # R's ppoints()
    quantiles = ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))
    ends = {0: names[r.argmin()], n - 1: names[r.argmax()]}
    return _Marked(ends, list(ends)).plot(
        "Normal quantiles",
        "Normal errors follow the dashed line; heavy tails bend away from it at both ends.",
        ("Normal quantile", quantiles),
        (_STUDENTIZED, ordered),
        [Line("guide", quantiles[[0, -1]], quantiles[[0, -1]])],
    )


def _data_and_fit(model: Model) -> Iterator[Plot]:
    """The fitted curve through the data, when one column of numbers is the only predictor."""
    design = model.design
    match list(design.predictors.items()):
        case [(name, Numbers() as x)] if design.y is not None and not design.recipe.levels:
            grid = np.linspace(x.values.min(), x.values.max(), 120)
        case _:
            return
    try:
        new = design.at(Table("", [name], np.arange(len(grid)), lambda _: replace(x, values=grid)))
    except InputError:  # A transform may be undefined between the observed values.
        return
    for_mean, for_value = intervals(model, new)
    bands = {"the mean": for_mean, "a new value": for_value}
    bands = {what: limits for what, limits in bands.items() if np.isfinite(limits).all()}
    unit = DAY if x.is_time else 1
    outline = np.append(grid, grid[::-1]) / unit
    lines = [Line("band", outline, np.append(low, high[::-1])) for low, high in bands.values()]
    if np.isfinite(curve := model.fit.estimate(new.X) + new.offset).all():
        lines.append(Line("fit", grid / unit, curve))
    shading = (
        f" Shaded: pointwise intervals for {' and, wider, for '.join(bands)}." if bands else ""
    )
    yield _Marked(design.rows, []).plot(
        "Data and fit",
        f"The line is the fitted mean.{shading}",
        (f"{name} (days since 1970)" if x.is_time else name, x.values / unit),
        (model.response, design.y),
        lines,
    )


def _thinned(x: Floats, y: Floats) -> Points:
    """One point for each occupied cell of a grid, at its rows' mean. No outlier is lost."""
    if len(x) <= MOST_POINTS:
        return Points(x, y, np.ones(len(x), dtype=np.intp))
    cells = _bins(x, _GRID[0]) * _GRID[1] + _bins(y, _GRID[1])
    counts = np.bincount(cells)
    occupied = np.flatnonzero(counts)
    x_mean, y_mean = (
        v[0] + np.bincount(cells, v - v[0])[occupied] / counts[occupied] for v in (x, y)
    )
    return Points(x_mean, y_mean, counts[occupied])


def _bins(values: Floats, count: int) -> NDArray[np.intp]:
    per_unit = (count - 0.5) / (np.ptp(values) or 1.0)
    return np.asarray((values - values.min()) * per_unit, dtype=np.intp)


def _smoothed(plot: Plot) -> Plot:
    """With a guide for the eye: local straight lines, under Gaussian weights."""
    x, y, counts = plot.points.x, plot.points.y, plot.points.counts
    if len(x) < 8 or not np.ptp(x):
        return plot
    grid = np.linspace(x.min(), x.max(), 40)
    gaps = (x - grid[:, None]) / np.ptp(x)
    reach = max(0.12, len(x) ** -0.5, np.abs(gaps).min(axis=1).max())  # enough to bridge any gap
    weights = counts * np.exp(-0.5 * (gaps / reach) ** 2)
    weights /= weights.sum(axis=1, keepdims=True)
    centre, level = (weights * gaps).sum(axis=1), weights @ y
    spread = gaps - centre[:, None]
    slope = (weights * spread) @ y / ((weights * spread**2).sum(axis=1) + 1e-3)
    return replace(plot, lines=[*plot.lines, Line("smooth", grid, level - slope * centre)])


def _level_line(x: Floats) -> Line:
    return Line("guide", np.array([x.min(), x.max()]), np.zeros(2))


def _cook_contours(leverage: Floats, rank: int) -> list[Line]:
    """D = r²h / (k(1 − h)), solved for r."""
    h = np.linspace(0.02, 1.1, 40) * leverage.max()
    h = h[(h > 0) & (h < 1)]
    radii = [np.sqrt(distance * rank * (1 - h) / h) for distance in (0.5, 1)]
    return [Line("guide", h, sign * radius) for radius in radii for sign in (1, -1) if h.size]
