"""Draw the plots that the ledger recorded."""

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from claims.records import Plot, Series
from reports.figures import MARKERS, RULE, SERIES, drawing, inline_svg

ERROR_BAR = 2  # Monte Carlo standard errors each way


def plot(record: Plot, description: str, title: str = "") -> Markup:
    with drawing(3.7, 2.7, fit=False) as figure:
        axes = figure.add_axes((0.19, 0.17, 0.78, 0.72))
        for series in record.series:
            _draw(axes, series)
        # A title or label that is given its place saves Matplotlib from measuring the rest.
        axes.set_title(title or record.title, y=1.02, x=0.42)
        axes.set(xlabel=record.x_label, ylabel=record.y_label)
        axes.xaxis.set_label_coords(0.5, -0.15)
        axes.yaxis.set_label_coords(-0.18, 0.5)
        _ticks(axes, record)
        if any(series.label for series in record.series):
            axes.margins(y=0.2 if record.series[0].style == "band" else 0.08)
            axes.legend(fontsize="small", handlelength=1.2)
        return inline_svg(figure, f"{record.title}. {description}")


def _draw(axes: Axes, series: Series) -> None:
    x, y, spread = map(np.array, (series.x, series.y, series.spread))
    colour, label = SERIES[series.colour], series.label or None
    if series.style == "band":
        axes.fill_between(x, y - spread, y + spread, color=RULE, linewidth=0, label=label)
    elif series.style == "points":
        if spread.size:
            gaps = np.full(len(x), np.nan)
            bars = [y - ERROR_BAR * spread, y + ERROR_BAR * spread, gaps]
            axes.plot(x.repeat(3), np.ravel(bars, order="F"), color=colour, linewidth=1)
        axes.plot(x, y, MARKERS[series.colour], color=colour, markersize=3.5, label=label)
    else:
        if spread.size:
            band = y - ERROR_BAR * spread, y + ERROR_BAR * spread
            axes.fill_between(x, *band, color=colour, alpha=0.25, linewidth=0)
        axes.plot(x, y, "--" if series.style == "dashes" else "-", color=colour, label=label)


def _ticks(axes: Axes, record: Plot) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if record.x_label == "entry":
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    if record.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        if points := [series.x for series in record.series if series.style == "points"]:
            axes.set_xticks(points[0])
        axes.xaxis.set_major_formatter("{x:g}")
