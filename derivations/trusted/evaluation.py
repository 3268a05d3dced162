"""Exact values of expressions, once every size and symbol has one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Matrix
from sympy.core.evalf import PrecisionExhausted

from derivations import expressions as ex
from derivations.expressions import Expr, UnsupportedError
from derivations.trusted.expansion import HIGHEST_POWER, expand, multiplied_out
from derivations.trusted.scalars import FUNCTIONS

LARGEST_EXPONENT = 10**6

Outcome = tuple[int, ...]


class UndefinedError(UnsupportedError):
    """An expression has no value at this instance, or none that can be compared exactly."""


@dataclass(frozen=True, eq=False)
class Instance:
    """Sizes, fixed matrices, and random vectors with one observed outcome.

    A random vector is L·(1, w), where L is its entry in `values` and w holds independent
    centred normals with the given `variances`. `draw` is the observed w.
    """

    sizes: Mapping[str, int]
    values: Mapping[Expr, Matrix]
    variances: tuple[sympy.Rational, ...] = ()
    draw: Outcome = ()
    _known: dict[Any, Matrix] = field(default_factory=dict, init=False, repr=False)

    def count(self, dim: ex.Dim) -> int:
        if isinstance(dim, ex.Rank):
            raise UndefinedError("a basis from the spectral theorem has no exact value")
        return self.sizes[dim] if isinstance(dim, str) else dim

    def outcome(self, noise: int | None = None, step: int = 1) -> Outcome:
        """The outcome with all noise at 0, except that one is at `step`."""
        return tuple(step if each == noise else 0 for each in range(len(self.variances)))

    def spanning_outcomes(self) -> list[Outcome]:
        return [self.outcome(), *map(self.outcome, range(len(self.variances)))]

    def value(self, expr: Expr, outcome: Outcome | None = None) -> Matrix:
        at = self.draw if outcome is None or not expr.is_random else outcome
        if (expr, at) not in self._known:
            self._known[expr, at] = self._compute(expr, at)
        return self._known[expr, at]

    def _compute(self, expr: Expr, at: Outcome) -> Matrix:
        match expr:
            case ex.Symbol(random=True):
                loadings = self.values[expr]
                return loadings * Matrix([1, *at[: loadings.cols - 1]])
            case ex.Symbol() | ex.Unit():
                return self.values[expr]
            case ex.Number(value):
                return Matrix([sympy.Rational(value)])
            case ex.Size(name):
                return Matrix([self.sizes[name]])
            case ex.Zero(rows, cols):
                return sympy.zeros(self.count(rows), self.count(cols))
            case ex.Identity(dim):
                return sympy.eye(self.count(dim))
            case ex.Ones(dim):
                return sympy.ones(self.count(dim), 1)
            case ex.Named(_, body):
                return self.value(body, at)
            case ex.Expectation(of):
                return self._mean(of)
            case ex.Covariance(left, right):
                return self._mean(left @ right.T) - self._mean(left) * self._mean(right).T
            case ex.Derivative():
                return self.value(multiplied_out(ex.unfold(expr)), at)
            case ex.SumOver(of, index):
                terms = (each.value(of, at) for each in self._every_position(index))
                return sum(terms, self.value(ex.Zero(*of.shape)))
        operands = (self.value(each, at) for each in expr.children if isinstance(each, Expr))
        return _operate(expr, *operands)

    def _mean(self, expr: Expr) -> Matrix:
        """Exact for a quadratic f: E f = f(0) + Σ Var(wᵢ)·(f(uᵢ) + f(−uᵢ) − 2f(0))/2."""
        expand(ex.Expectation(ex.unfold(expr)))  # refuses anything but a quadratic
        centre = total = self.value(expr, self.outcome())
        for noise, variance in enumerate(self.variances):
            up, down = (self.value(expr, self.outcome(noise, step)) for step in (1, -1))
            total += (up + down - 2 * centre) * (variance / 2)
        return total

    def _every_position(self, index: ex.Unit) -> Iterator[Instance]:
        identity = sympy.eye(self.count(index.dim))
        for position in range(identity.cols):
            values = {**self.values, index: identity[:, position]}
            yield Instance(self.sizes, values, self.variances, self.draw)


def _operate(expr: Expr, first: Matrix, *rest: Matrix) -> Matrix:
    match expr:
        case ex.Sum():
            return first + rest[0]
        case ex.Product(left, _) if left.is_scalar:
            return first[0] * rest[0]
        case ex.Product(_, right):
            return first * (rest[0][0] if right.is_scalar else rest[0])
        case ex.Transpose():
            return first.T
        case ex.Trace():
            return Matrix([first.trace()])
        case ex.Rank():
            return Matrix([rank(first)])
        case ex.Power(_, exponent) if exponent <= HIGHEST_POWER:
            return first**exponent
        case ex.Inverse() if rank(first) == first.rows:
            return Matrix([1 / first[0]]) if first.rows == 1 else inverse(first)
        case ex.Apply(function, _):
            return Matrix([_apply(function, first[0], *(each[0] for each in rest))])
    raise UndefinedError("an inverse does not exist, or a power is too high")


def _apply(function: str, x: sympy.Expr, *rest: sympy.Expr) -> sympy.Expr:
    if function not in FUNCTIONS:
        return sympy.Symbol(f"{function}{[x, *rest]}")  # unknown, but the same wherever it occurs
    if (function == "sqrt" and sign(x) < 0) or (function == "log" and sign(x) <= 0):
        raise UndefinedError(f"{function} is not defined at {x}")
    if function == "exp" and sign(abs(x) - LARGEST_EXPONENT) > 0:
        raise UndefinedError("an exponential is too large to compare")
    return FUNCTIONS[function](x)


def exact(matrix: Matrix) -> Any:
    if not all(entry.is_Rational for entry in matrix.flat()):
        raise UndefinedError("a matrix with irrational entries is not inverted exactly")
    return matrix.to_DM().to_field()


def inverse(matrix: Matrix) -> Matrix:
    return exact(matrix).inv().to_Matrix()


def rank(matrix: Matrix) -> int:
    return abs(sign(matrix[0])) if matrix.shape == (1, 1) else int(exact(matrix).rank())


def sign(number: sympy.Expr) -> int:
    """−1, 0 or 1, for certain."""
    if number.is_Rational:
        return int(sympy.sign(number.p))
    if number.is_number:
        try:
            return int(sympy.sign(number.evalf(15, strict=True)))
        except PrecisionExhausted:
            pass
    if sympy.expand(number) == 0:
        return 0
    raise UndefinedError("the sign of an irrational number could not be settled")
