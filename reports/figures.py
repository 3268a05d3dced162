"""Matplotlib figures as inline SVG that follows the page's light or dark theme.

Draw with the colours named here. Each is replaced by the CSS variable of the same role:

    with drawing() as figure:
        figure.subplots().plot(x, y, color=BLUE)
        svg = inline_svg(figure, "Coverage falls as the correlation grows.")
"""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from cycler import cycler
from markupsafe import Markup
from matplotlib.figure import Figure

INK, MUTED, RULE, PAPER = "#1c2330", "#5a6475", "#d9dde4", "#fffffe"
# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
ORANGE, SKY = "#e69f00", "#56b4e9"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, MUTED, INK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

_VARIABLES = {INK: "ink", MUTED: "muted", RULE: "rule", PAPER: "paper", BLUE: "blue"}
_STYLE: Any = {
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.size": 10,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.markersize": 4,
    "svg.fonttype": "none",
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a column's name is a dollar sign.
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.major.size": 0,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@contextmanager
def drawing(width: float = 4.8, height: float = 3.2, *, fit: bool = True) -> Iterator[Figure]:
    """A figure in the house style, its size in inches. `fit=False` is quicker: you set margins."""
    with matplotlib.rc_context(_STYLE):
        yield Figure(figsize=(width, height), layout="constrained" if fit else None)


def inline_svg(figure: Figure, description: str) -> Markup:
    """The figure with its text alternative. Call this inside `drawing`."""
    buffer = io.StringIO()
    salt = hashlib.sha256(description.encode()).hexdigest()
    with matplotlib.rc_context({"svg.hashsalt": salt}):
        figure.savefig(buffer, format="svg", transparent=True, metadata=_NO_METADATA)
    svg = buffer.getvalue()
    body = svg[svg.index("</defs>") + len("</defs>") :]  # What precedes would style the whole page.
    body = re.sub(r'<g id="[^"]*"', "<g", body)
    body = re.sub(r' style="[^"<>]*"', lambda style: _themed(style[0]), body)
    width, height = figure.get_size_inches() * 72
    opening = Markup('<svg class="plot" role="img" aria-label="{}" viewBox="0 0 {:g} {:g}">')
    return opening.format(description, width, height) + Markup(re.sub(r"\s*\n\s*", " ", body))


def _themed(style: str) -> str:
    for colour, variable in _VARIABLES.items():
        style = style.replace(colour, f"var(--{variable})")
    return re.sub(r"font-family: [^;\"]*;? ?", "", style)
