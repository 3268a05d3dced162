"""The solver for one response, which gives the digits that exact arithmetic would.

Work is done on columns scaled by powers of two, so units never matter, and every product with X
is `precise.product`, so that residuals, leverages and predictions keep the digits too.
"""

import numpy as np

from reference_impl import precise
from reference_impl.arrays import Array, cached
from reference_impl.elimination import Elimination, eliminate
from reference_impl.precise import Pair, Scaled
from reference_impl.solver import Factor, Solution


class ExactFactor(Factor):
    """The factor of X, from an elimination that began with its columns."""

    def __init__(self, X: Scaled, steps: Elimination) -> None:
        self._X, self._steps = X, steps
        scales, k = X.scales, X.shape[1]
        kept = steps.lengths[:k] > 0
        relations = steps.relations[:k, :k] * scales[:, np.newaxis]
        self.kept, self._lengths = kept.nonzero()[0].tolist(), steps.lengths[:k][kept]
        self.root, self.column_norms = relations[:, kept] / self._lengths, steps.norms[:k] / scales
        self.null_space = relations[:, ~kept]
        self.null_slack = np.empty(0) if len(self.kept) == k else steps.slack[:k][~kept]

    @classmethod
    def of(cls, X: Pair) -> "ExactFactor":
        scaled = Scaled(X)
        return cls(scaled, eliminate(scaled))

    @cached
    def basis(self) -> Array:
        return self._steps.product(self._X, self._relations) / self._lengths

    def coordinates(self, A: Array) -> Array:
        rows = Scaled(Pair(A), scales=self._X.scales)
        return self._steps.product(rows, self._relations) / self._lengths

    def _small_share(self, i: int) -> float:
        """Closer still to leverage 1, use that 1 − hᵢᵢ is the SSE of the ith unit vector."""
        share = super()._small_share(i)
        if not 0 < share < 1e-4:
            return share
        unit = np.eye(self._X.shape[0], 1, -i)
        return float(ExactSolution(self._X.parts[0], Pair(unit)).residual_norm ** 2)

    @cached
    def _relations(self) -> Pair:
        return self._steps.precise_relations().part(np.s_[: self._X.shape[1], self.kept])


class ExactSolution(Solution):
    """The fit of y, given as one column."""

    def __init__(self, X: Pair, y: Pair) -> None:
        self._data = data = Scaled(X, y)
        self._steps = steps = eliminate(data)
        self._y_scale, length = float(data.scales[-1]), steps.lengths[-1]
        self.factor = ExactFactor(Scaled(X, scales=data.scales[:-1]), steps)
        self.residual_norm = length / self._y_scale
        self.coef = 0.0 - (steps.relations[:, -1] * data.scales)[:-1] / self._y_scale
        if not length and steps.remainder:
            # Perfect but for rounding: a term as small as the last digit is rounding as well.
            terms = np.abs(steps.relations[:, -1]) * steps.norms
            self.coef[terms[:-1] < steps.slack[-1] / 10] = 0.0

    @cached
    def slack(self) -> float:
        return float(self._steps.slack[-1] / self._y_scale)

    @cached
    def effects(self) -> Array:
        kept = self.factor.kept
        effects = self._steps.products[kept] / self._steps.lengths[kept]
        return np.asarray(precise.without_noise(effects) / self._y_scale)

    @cached
    def residuals(self) -> Array:
        if not self.residual_norm:
            return np.zeros(self._data.shape[0])
        e = self._shortfall(self._data)
        if np.abs(e).min() <= self.slack:  # Only then can some row have leverage 1.
            e[self.factor.residual_share == 0] = 0.0
        return e

    def combine(self, A: Array, minus: Array | None = None) -> Array:
        targets = np.zeros(len(A)) if minus is None else minus
        rows = Scaled(Pair(A), Pair(targets[:, np.newaxis]), scales=self._data.scales)
        return 0.0 - self._shortfall(rows)

    def _shortfall(self, rows: Scaled) -> Array:
        """c − Ab for rows = [A c]."""
        return self._steps.product(rows, self._relation)[:, 0] / self._y_scale

    @cached
    def _relation(self) -> Pair:
        relation = self._steps.precise_relations().part(np.s_[:, -1:])
        return relation.scaled(np.append(self.coef != 0, True).astype(float)[:, np.newaxis])
