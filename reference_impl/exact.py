"""The solver for one response: the exact Gram matrix, then Gram–Schmidt to 72 decimals.

Forming X'X squares the condition number, which is harmless when X'X has no rounding error and the
small k×k problem is worked in long integers. Each column of [X y] is regressed on those before it:
its residual, scaled to length 1, is the next column of Q. The last such regression is the fit.
"""

from math import hypot, isqrt
from typing import NamedTuple

import numpy as np

from reference_impl import precise
from reference_impl.arrays import Array, cached
from reference_impl.precise import POINT, Integers, Pair
from reference_impl.solver import ROUNDING, Factor, Solution

ONE = 1 << POINT


class _Regression(NamedTuple):
    """One column on those before it, in fixed point."""

    effects: Integers
    coef: Integers
    residual_norm: int
    slack: float

    @property
    def perfect(self) -> bool:
        return self.residual_norm / ONE <= self.slack


def _regress(j: int, gram: Integers, root: Integers, norms: Array) -> _Regression:
    """z = T'X'v, b = Tz and SSE = v'v − z'z, for v the column j."""
    effects = (gram[j, :j] >> POINT).dot(root) >> POINT
    coef = root.dot(effects) >> POINT
    residual_norm = isqrt(max(gram[j, j] - effects.dot(effects), 0))
    terms = [b / ONE * norm for b, norm in zip(coef, norms, strict=False)]
    return _Regression(effects, coef, residual_norm, ROUNDING * hypot(norms[j], *terms))


class ExactFactor(Factor):
    """The factor of X, from the Gram matrix of its columns times `scales`."""

    def __init__(self, X: Pair, scales: Array, gram: Integers) -> None:
        k = len(scales)
        self._X, self._scales, self.kept = X, scales, []
        norms = np.sqrt(gram.diagonal().astype(np.float64)) / float(ONE)
        root, null_space, slack = np.zeros((k, k), object), np.eye(k), np.zeros(k)
        for j in range(k):
            rank = len(self.kept)
            column = _regress(j, gram, root[:j, :rank], norms)
            if column.perfect:
                null_space[:j, j], slack[j] = -precise.to_floats(column.coef), column.slack
            else:
                root[j, rank] = inverse = ONE * ONE // column.residual_norm
                root[:j, rank] = column.coef * -inverse >> POINT
                self.kept.append(j)
        dependent = [j for j in range(k) if j not in self.kept]
        self.fixed_root = root[:, : len(self.kept)]
        self.root = scales[:, np.newaxis] * precise.to_floats(self.fixed_root)
        self.null_space, self.null_slack = (
            scales[:, np.newaxis] * null_space[:, dependent],
            slack[dependent],
        )
        self.scaled_norms = norms
        self.column_norms = norms[:k] / scales

    @classmethod
    def of(cls, X: Pair) -> "ExactFactor":
        scales = precise.unit_scales(X.high, axis=0)
        return cls(X, scales, precise.gram(X, scales))

    @cached
    def basis(self) -> Array:
        return precise.product(self._X.scaled(self._scales), self._root_pair)

    def coordinates(self, A: Array) -> Array:
        return precise.product(Pair(A * self._scales), self._root_pair)

    @cached
    def _root_pair(self) -> Pair:
        return precise.to_pair(self.fixed_root)


class ExactSolution(Solution):
    """The fit of the last column of `data` = [X y] on the others."""

    def __init__(self, data: Pair) -> None:
        self._data, self._scales = data, precise.unit_scales(data.high, axis=0)
        gram = precise.gram(data, self._scales)
        x_scales, y_scale = self._scales[:-1], self._scales[-1]
        self.factor = factor = ExactFactor(data.part(np.s_[:, :-1]), x_scales, gram)
        self._fit = fit = _regress(len(x_scales), gram, factor.fixed_root, factor.scaled_norms)
        if fit.perfect:
            # A term no larger than the rounding of the data is no part of the relation.
            fit.coef[
                np.abs(precise.to_floats(fit.coef)) * factor.scaled_norms[:-1] <= fit.slack / 10
            ] = 0
        self.coef = precise.to_floats(fit.coef) * x_scales / y_scale
        self.residual_norm = (0.0 if fit.perfect else fit.residual_norm / ONE) / y_scale
        self.slack = fit.slack / y_scale

    @cached
    def effects(self) -> Array:
        return precise.to_floats(self._fit.effects) / float(self._scales[-1])

    @cached
    def residuals(self) -> Array:
        return (
            np.zeros(len(self._data.high)) if self._fit.perfect else 0.0 - self._excess(self._data)
        )

    def combine(self, A: Array, minus: Array | None = None) -> Array:
        return self._excess(
            Pair(np.column_stack([A, np.zeros(len(A)) if minus is None else minus]))
        )

    def _excess(self, rows: Pair) -> Array:
        """Ab − c for rows = [A c]."""
        return precise.product(rows.scaled(self._scales), self._relation)[:, 0] / float(
            self._scales[-1]
        )

    @cached
    def _relation(self) -> Pair:
        return precise.to_pair(np.append(self._fit.coef, -ONE)[:, np.newaxis])
