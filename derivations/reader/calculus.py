r"""Derivatives, in their several layouts: \frac{∂S}{∂β}, \frac{∂}{∂β} S, ∂S/∂β and ∇_β S."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from derivations import notation as notes
from derivations.expressions import Derivative, Expr, Named, Symbol, substitute
from derivations.reader.errors import NotRead
from derivations.reader.meanings import INTERCEPT, PREDICTOR, SLOPE, Defined
from derivations.reader.names import Name, arguments_of, formula, name_of, peeled, shown
from derivations.reader.reading import Restart
from derivations.reader.syntax import Tree, parse

if TYPE_CHECKING:
    from derivations.reader.translation import Translator

Factors = Sequence[Tree]


def has_derivative(tree: Tree) -> bool:
    if tree.kind == "fraction" and all(_is_d(_factors(part)[0]) for part in tree.children):
        return True
    return tree.kind in ("PARTIAL", "NABLA") or any(map(has_derivative, tree.children))


def derivative_at_front(translator: Translator, factors: Factors) -> tuple[Expr, Factors] | None:
    """The derivative that these factors begin with, and the factors left over."""
    core, scripts = peeled(factors[0])
    if core.kind == "NABLA":
        label = next((parse(s.inner) for s in scripts if s.kind == "SUB"), None)
        label = label or _own_variable(translator, factors[1:])
        order = 1 + any(script.kind == "POWER" for script in scripts)
        return _derivative(translator, factors[1:], [label] * order), ()
    if core.kind == "PARTIAL":
        top = list(takewhile(lambda tree: tree.kind != "SLASH", factors))
        return _derivative(translator, top[1:], _variables(factors[len(top) + 1 :])), ()
    if core.kind != "fraction" or scripts:
        return None
    top, bottom = (list(_factors(part)) for part in core.children)
    if not (_is_d(top[0]) and _is_d(bottom[0]) and len(bottom) > 1):
        return None
    if len(top) == 1:
        return _derivative(translator, factors[1:], _variables(bottom)), ()
    return _derivative(translator, top[1:], _variables(bottom)), factors[1:]


def _own_variable(translator: Translator, operand: Factors) -> Tree:
    """What a bare ∇ differentiates in: the θ of f(θ), and otherwise β."""
    name = name_of(operand[0]) if operand else None
    entry = translator.reading.lookup(replace(name, arguments=("β",)).key) if name else None
    if not (entry and isinstance(entry.meaning, Defined)):
        if not any(token.text == "β" for tree in operand for token in tree.leaves()):
            translator.reading.doubts.append("∇ may be taken in another variable than β")
        return formula("β")
    if len(operand) > 1 and operand[1].kind == "bracket":
        return arguments_of(operand[1])[0]
    return formula(entry.meaning.name.arguments[0])


def _factors(braced: Tree) -> Factors:
    inside = braced.children[0]
    return inside.children if inside.kind == "product" else [inside]


def _is_d(tree: Tree) -> bool:
    core = peeled(tree)[0]
    return core.kind == "PARTIAL" or (core.kind == "NAME" and core.token.text == "d")


def _variables(bottom: Factors) -> list[Tree]:
    """∂β ∂β' and ∂β² give β twice, but ∂σ² gives σ² once."""
    if not bottom or len(bottom) % 2 or not all(map(_is_d, bottom[::2])):
        raise NotRead("this derivative is not read")
    variables = []
    for tree in bottom[1::2]:
        is_twice = (
            tree.kind == "POWER" and tree.token.text == "2" and tree.children[0].token.text != "σ"
        )
        tree = tree.children[0] if is_twice or tree.kind == "PRIME" else tree
        variables += [tree.children[0].children[0] if tree.kind == "bracket" else tree] * (
            1 + is_twice
        )
    return variables


def _derivative(translator: Translator, operand: Factors, variables: Sequence[Tree]) -> Expr:
    symbols = [_symbol(translator, variable) for variable in variables]
    value = translator.product(operand)
    if notes.eps in value.nodes:  # the errors move with the coefficients; the data do not
        mean = (
            INTERCEPT * notes.ones + SLOPE * PREDICTOR
            if translator.reading.simple
            else notes.X @ notes.beta
        )
        value = substitute(value, {notes.eps: notes.y - mean})
    for symbol in symbols:
        if symbol not in value.nodes and translator.reading.bound:
            translator.reading.doubts.append(f"nothing here depends on {symbol.name}")
        value = Derivative(
            value.T if value.shape[0] == 1 and not symbol.is_scalar else value, symbol
        )
    if value.is_scalar or translator.reading.pick("layout", (True, False)):
        return value
    return value.T


def _symbol(translator: Translator, variable: Tree) -> Symbol:
    """The variable of differentiation. A name such as β̂ is set free for the whole step."""
    name = name_of(variable)
    value = translator.expression(variable)
    if isinstance(value, Symbol):
        return value
    if name is None or not isinstance(value, Named) or not translator.knows(name.key):
        raise NotRead("only derivatives in a whole vector or in a scalar letter are read")
    translator.reading.bound[name.key] = _freed(name, value)
    raise Restart


def _freed(name: Name, value: Expr) -> Symbol:
    return Symbol(shown(name), *value.shape)
