"""Gram–Schmidt from the Gram matrix: each column of A is regressed on those before it.

Column j's *relation* vⱼ = (−coefficients, 1, 0, …) turns A into that regression's residual Avⱼ, and
these residuals are orthogonal. For A = [X y] the last regression is the fit.

Forming A'A squares the condition number, which is harmless when A'A has no rounding error and the
small problem is worked in long integers. That is `Exact`, and it is always right. `Refined` is a
shortcut for large problems of moderate condition, kept only if its own error estimate allows.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from math import hypot, sqrt
from operator import mul

import numpy as np

from reference_impl import precise
from reference_impl.arrays import Array, cached, row_norms
from reference_impl.precise import ONE, POINT, Pair, Scaled
from reference_impl.solver import ROUNDING

EPSILON = 2.0**-53


class Elimination(ABC):
    """The regressions of the c columns of A, each scaled by a power of two to lie below 1."""

    norms: Array  # (c,): of the columns.
    relations: Array  # (c, c): V, upper triangular with a unit diagonal.
    lengths: Array  # (c,): of the residuals; 0 where the rounding rule finds nothing left.
    products: Array  # (c − 1,): the earlier residuals' inner products with the last column.
    remainder: float  # The last residual's squared length, before the rounding rule.

    @abstractmethod
    def precise_relations(self) -> Pair:
        """V to twice the precision, for products with A that cancel."""

    def product(self, A: Scaled, relations: Pair) -> Array:
        """A times some of the relations, to the precision that those have."""
        return precise.product(A, relations)

    @cached
    def slack(self) -> Array:
        """The residual lengths that the rounding rule would put down to rounding."""
        return ROUNDING * row_norms(self.relations.T * self.norms)


def eliminate(A: Scaled) -> Elimination:
    """The regressions of the columns of [X] or [X y]."""
    rows, columns = A.shape
    # Long integers cost c³ steps of Python, so the wider A is, the more is worth trying first.
    depths = [1, 2] if columns > 24 else [1] if columns > 12 or rows > 1000 else []
    for depth in depths:
        if (depth > 1 or _promising(A)) and (shortcut := _attempt(A, depth)):
            return shortcut
    return Exact(A)


def _promising(A: Scaled) -> bool:
    """Before a long pass that may be wasted, try the shortcut on a sample of X's rows."""
    (rows, columns), X = A.shape, A.parts[0]
    stride = rows // (200 * columns)
    return stride < 10 or _attempt(Scaled(X.part(np.s_[::stride])), depth=1) is not None


def _attempt(A: Scaled, depth: int) -> "Refined | None":
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        if (shortcut := Refined(A, depth)).trusted:
            return shortcut
    return None


class Exact(Elimination):
    """In fixed point, to 72 decimals."""

    def __init__(self, A: Scaled) -> None:
        gram = precise.exact_gram(A)
        norms = [sqrt(row[j] / ONE) for j, row in enumerate(gram)]
        self._columns: list[list[int]] = []  # The triangle of V, by column and by row.
        self._rows: list[list[int]] = []
        self._squares: list[int] = []
        for row in gram:
            products = [sum(map(mul, relation, row)) >> POINT for relation in self._columns]
            self._regress(products, row[len(products)], norms)
        self._fixed = [column + [0] * (len(gram) - len(column)) for column in self._columns]
        self.relations = precise.to_floats(self._fixed).T
        self.norms, self.products = np.array(norms), np.array([p / ONE for p in products])
        self.lengths = np.array([sqrt(square / ONE) for square in self._squares])

    def _regress(self, products: list[int], square: int, norms: list[float]) -> None:
        """Take from the next column its projection on each residual so far."""
        shares = [
            (p << POINT) // s if s else 0 for p, s in zip(products, self._squares, strict=True)
        ]
        square -= sum(map(mul, shares, products)) >> POINT
        relation = [-sum(map(mul, row, shares[i:])) >> POINT for i, row in enumerate(self._rows)]
        relation.append(ONE)
        slack = ROUNDING * hypot(*map(mul, relation, norms)) / ONE
        self.remainder = square / ONE if square / ONE > precise.NOISE else 0.0
        self._squares.append(square if square / ONE > slack**2 else 0)
        self._columns.append(relation)
        self._rows.append([])
        for row, entry in zip(self._rows, relation, strict=True):
            row.append(entry)

    def precise_relations(self) -> Pair:
        return Pair(self.relations, precise.left_over(self._fixed, self.relations.T).T)


class Refined(Elimination):
    """A float64 Cholesky factor, corrected against a Gram matrix of 16 + 6·depth digits."""

    def __init__(self, A: Scaled, depth: int) -> None:
        gram, self._depth = precise.split_gram(A, depth), depth
        triangle = np.linalg.cholesky(gram.high).T
        V = Pair(np.asarray(np.linalg.inv(triangle / triangle.diagonal()[:, np.newaxis]), float))
        for _ in range(depth):
            GV = precise.split_product(gram, V, depth)
            VGV = precise.split_product(GV, V, depth).high  # Diagonal, if V were right.
            squares, overlaps = VGV.diagonal(), np.triu(VGV, 1)
            correction = -V.high @ (overlaps / squares[:, np.newaxis])
            V = precise.add_pairs(V, Pair(correction))
        self._pair, self.relations, self.lengths = V, V.high, np.sqrt(squares)
        self.norms, self.remainder = np.sqrt(gram.high.diagonal()), squares[-1]
        self.products = (GV.high[-1] + gram.high[-1] @ correction)[:-1]
        error = self._worst_error(
            in_gram=EPSILON * np.sqrt(A.shape[0]) / self.norms.min() / precise.BASE**depth,
            uncorrected=np.sum(overlaps**2 / np.outer(squares, squares)),
            has_response=len(A.parts) > 1,
        )
        self.trusted = error < EPSILON

    def _worst_error(self, *, in_gram: float, uncorrected: float, has_response: bool) -> float:
        """The relative error of the worst length, standard error or coefficient, to first order."""
        relations = self.relations * self.norms[:, np.newaxis]
        root = relations / self.lengths
        error = float(uncorrected + in_gram * np.sum(root**2, axis=1).max())
        if not has_response:
            return error
        spreads = np.linalg.norm(root[:-1, :-1], axis=1)
        pull = in_gram * spreads.max() * np.linalg.norm(relations[:, -1])
        pull += uncorrected * self.lengths[-1]
        return error + float(np.max(pull * spreads / np.abs(relations[:-1, -1])))

    def precise_relations(self) -> Pair:
        return self._pair

    def product(self, A: Scaled, relations: Pair) -> Array:
        return precise.product(A, relations, quick=self._depth == 1)
