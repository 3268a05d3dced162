"""An equation that cannot be read may still change what later steps mean."""

from collections.abc import Sequence

from derivations.reader.chains import Equation
from derivations.reader.cues import Cue
from derivations.reader.defining import is_new
from derivations.reader.judging import Outcome
from derivations.reader.meanings import Entry, Letter, Unreadable
from derivations.reader.names import Name, name_in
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


def _is_error_covariance(side: Sequence[Token]) -> bool:
    words = [token.text for token in side if token.kind in ("NAME", "OPERATOR")]
    return words[:2] in (["Var", "ε"], ["Cov", "ε"])


def own_letters(tokens: Sequence[Token], scope: Scope) -> frozenset[str]:
    """The arbitrary letters among the tokens, declared or not."""
    entries = {token.text: scope.lookup(token.text) for token in tokens if token.kind == "NAME"}
    return frozenset(
        key for key, entry in entries.items() if entry is None or isinstance(entry.meaning, Letter)
    ) - {"E", "I"}
