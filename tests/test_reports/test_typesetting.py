import pytest

from reports.figures import drawing, inline_svg
from reports.mathml import mathml, prose


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>x</script>}",
        r"\text{&lt;script&gt;}",
        r"\href{javascript:x}{y}",
        "<script>^",
    ],
)
def test_latex_cannot_bring_markup_into_a_page(latex):
    assert "<script" not in mathml(latex)
    assert "href=" not in mathml(latex)


def test_prose_escapes_its_text_and_typesets_its_formulas():
    text = prose("<b> is $x^2$")
    assert text.startswith("&lt;b&gt; is <math")
    assert "<msup>" in text


def test_labels_in_a_figure_stay_text():
    with drawing() as figure:
        figure.subplots().set_xlabel("<b>$1 to $2")
        svg = inline_svg(figure, '"><b>')
    assert "<b>" not in svg
    assert "&lt;b&gt;$1 to $2" in svg
