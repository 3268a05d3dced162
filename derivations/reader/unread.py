"""An equation that cannot be read may still change what later steps mean."""

from collections.abc import Sequence
from itertools import takewhile

from derivations.reader.chains import Equation
from derivations.reader.cues import Cue
from derivations.reader.declarations import name_diagonal
from derivations.reader.defining import is_new
from derivations.reader.judging import Outcome
from derivations.reader.meanings import SQUARE_SHAPES, Entry, Letter, Unreadable
from derivations.reader.names import Name, name_in, shown
from derivations.reader.scope import Doubt, Scope
from derivations.reader.supposing import unread_supposition
from derivations.reader.tokens import Token


def outcome(equation: Equation, cue: Cue, scope: Scope, line: int) -> Outcome | None:
    """Note in the scope what is now in doubt. There is an outcome only if the role is plain."""
    name, tokens = name_in(equation.left), [*equation.left, *equation.right]
    has_dots = any(token.kind == "DOTS" for token in tokens)
    if cue is Cue.TEST:
        return Outcome("given", "a hypothesis")
    if has_dots and "β_0" in equation.labelled_names and name and name.letter in ("y", "Y"):
        return Outcome("given", "the model, term by term")
    if (
        name
        and _may_be_defined(name, cue, scope)
        and _declare_diagonal(name, equation, scope, line)
    ):
        return Outcome("given", f"{shown(name)} is diagonal")
    if name and _may_be_defined(name, cue, scope):
        scope.define(name.key, Entry(Unreadable(), "document", line))
    elif _is_error_covariance(equation.left):
        unread_supposition(scope, line, frozenset(), replaces="A2")
    elif not has_dots and name == Name("X"):
        scope.doubt(Doubt(f"line {line} gives X a particular form", frozenset({"X"})))
    elif not has_dots and cue in (Cue.SUPPOSE, Cue.DEFINE):
        unread_supposition(scope, line, own_letters(tokens, scope))
    return None


def _may_be_defined(name: Name, cue: Cue, scope: Scope) -> bool:
    entry = scope.lookup(name.key)
    if entry is None:
        return is_new(name, scope)
    return entry.origin == "customary" or (entry.origin == "document" and cue is not Cue.CLAIM)


def _declare_diagonal(name: Name, equation: Equation, scope: Scope, line: int) -> bool:
    """W = diag(w₁, …, wₙ) has any positive entries, unless they are known quantities."""
    if not equation.right or equation.right[0].text != "diag" or equation.right[-1].kind != "CLOSE":
        return False
    inside = equation.right[2:-1]
    first = list(takewhile(lambda token: token.kind != "COMMA", inside))
    letters = {token.text for token in first if token.kind == "NAME"}
    labels = [token.text for token in inside if token.kind == "SUB"]
    if len(letters) != 1 or not (
        letters <= own_letters(first, scope) or letters <= {"σ", "λ", "n"}
    ):
        return False
    if labels and not (labels[-1] in ("i", "j") or any(token.kind == "DOTS" for token in inside)):
        return False
    shapes = SQUARE_SHAPES[:1] if labels[-1:] in (["n"], ["i"]) else SQUARE_SHAPES
    letter = Letter(shapes, frozenset({"diagonal", "positive definite"}))
    scope.define(name.key, Entry(letter, "document", line))
    if (entry := name_in(first)) and entry.label and not name.label:
        name_diagonal(entry, name.letter, scope, line)
    return True


def _is_error_covariance(side: Sequence[Token]) -> bool:
    words = [token.text for token in side if token.kind in ("NAME", "OPERATOR")]
    return words[:2] in (["Var", "ε"], ["Cov", "ε"])


def own_letters(tokens: Sequence[Token], scope: Scope) -> frozenset[str]:
    """The arbitrary letters among the tokens, declared or not."""
    entries = {token.text: scope.lookup(token.text) for token in tokens if token.kind == "NAME"}
    return frozenset(
        key for key, entry in entries.items() if entry is None or isinstance(entry.meaning, Letter)
    ) - {"E", "I"}
