"""The solver for a block of responses: one float64 factorisation, then two matrix products."""

import numpy as np

from reference_impl.arrays import Array, cached, column_dots, per_response, row_norms
from reference_impl.solver import ROUNDING, Factor, Solution

LARGEST_CONDITION = 1e4


class QRFactor(Factor):
    """The factor of a well-conditioned X = QR, where T = R⁻¹."""

    def __init__(self, basis: Array, root: Array, column_norms: Array) -> None:
        self.basis, self.root, self.column_norms = basis, root, column_norms
        self.kept = list(range(len(root)))
        self.null_space, self.null_slack = np.empty((len(root), 0)), np.empty(0)

    @classmethod
    def of(cls, X: Array) -> "QRFactor | None":
        """None where float64 would lose over four digits, or have to judge the rank."""
        basis, triangle = np.linalg.qr(X)
        norms = row_norms(triangle.T)
        if (
            len(X) < len(norms)
            or not (np.abs(triangle.diagonal()) * LARGEST_CONDITION > norms).all()
        ):
            return None
        root = np.linalg.inv(triangle)
        return (
            cls(basis, root, norms) if (row_norms(root) * norms).max() < LARGEST_CONDITION else None
        )

    def coordinates(self, A: Array) -> Array:
        return A @ self.root


class BlockSolution(Solution):
    """The fits of all columns of Y, (n, m). The residuals are its one array of that size."""

    def __init__(self, factor: Factor, Y: Array) -> None:
        self.factor = factor
        with np.errstate(
            invalid="ignore", over="ignore"
        ):  # The caller names an entry that is out of range.
            self.effects = effects = factor.basis.T @ Y
            self.residuals = residuals = factor.basis @ effects
            np.subtract(Y, residuals, out=residuals)
            self.residual_norm = np.sqrt(column_dots(residuals, residuals))
            if self._may_be_perfect():
                perfect = self.residual_norm < self.slack
                residuals[:, perfect] = self.residual_norm[perfect] = 0.0

    @cached
    def coef(self) -> Array:
        return self.factor.root @ self.effects

    @cached
    def slack(self) -> Array:
        terms = self.factor.column_norms[:, np.newaxis] * self.coef
        y_squares = column_dots(self.effects, self.effects) + self.residual_norm**2
        return np.asarray(ROUNDING * np.sqrt(y_squares + column_dots(terms, terms)))

    def combine(self, A: Array, minus: Array | None = None) -> Array:
        values = self.factor.coordinates(A) @ self.effects
        if minus is not None:
            values -= minus if minus.ndim == 2 else per_response(minus, values)
        return values

    def _may_be_perfect(self) -> bool:
        """A bound on every `slack` at once, which spares the usual block from working them out."""
        length = np.linalg.norm(self.effects.ravel())
        growth = 1 + self.factor.column_norms @ self.factor.unit_errors
        return bool(self.residual_norm.min() <= ROUNDING * growth * length)
