"""Least squares where every replicate has its own X.

`reference_impl` factors one X for many responses. Here modified Gram–Schmidt factors m designs at
once, along the fast axis, in the same terms: Q = XT, b = TQ'y. Tests hold each result to the
reference's fit of that replicate alone.
"""

import numpy as np

from reference_impl.arrays import cached, column_dots
from reference_impl.sandwich import HC_WEIGHTS
from simulations.engine import Array
from simulations.estimates import Tabulated

SMALLEST_PIVOT = 1e-9  # of a column's length; a replicate with less counts as failed


class RedrawnDesign:
    """m designs, as an array (k, n, m)."""

    def __init__(self, X: Array) -> None:
        self.X = X
        k, self.n, m = X.shape
        self.basis, self.root = X.copy(), np.repeat(np.eye(k)[:, :, None], m, axis=2)
        for j, column in enumerate(self.basis):
            overlaps = self.project_out(column, columns=j)
            self.root[:, j] -= np.einsum("ilm,lm->im", self.root[:, :j], overlaps)
            pivot = np.sqrt(column_dots(column, column))
            pivot[pivot**2 <= SMALLEST_PIVOT**2 * column_dots(overlaps, overlaps)] = np.nan
            column *= 1 / pivot
            self.root[:, j] /= pivot

    def project_out(self, V: Array, columns: int) -> Array:
        """Take the first columns of Q out of V, (n, m), in place, and return their coefficients."""
        overlaps, shadow = np.empty((columns, V.shape[1])), np.empty_like(V)
        for q, overlap in zip(self.basis, overlaps, strict=False):
            overlap[:] = column_dots(q, V)
            V -= np.multiply(q, overlap, out=shadow)
        return overlaps

    @cached
    def leverage(self) -> Array:
        return np.asarray(column_dots(self.basis, self.basis))

    def fit(self, Y: Array) -> "RedrawnFit":
        return RedrawnFit(self, Y)


class RedrawnFit(Tabulated):
    """The fits, with their classical covariance s²TT'."""

    def __init__(self, design: RedrawnDesign, Y: Array) -> None:
        self.design, self.y, self.residuals = design, Y, Y.copy()
        k, T = len(design.basis), design.root
        self.df_resid = design.n - k
        self.effects = design.project_out(self.residuals, columns=k)
        self.sse: Array = column_dots(self.residuals, self.residuals)
        self.sigma2 = self.sse / self.df_resid
        super().__init__(np.einsum("jlm,lm->jm", T, self.effects), _outer(T, T) * self.sigma2)

    @property
    def r_squared(self) -> Array:
        """SSR/SST. The first column of a generated design is the intercept."""
        explained: Array = column_dots(self.effects[1:], self.effects[1:])
        return explained / (explained + self.sse)

    def sandwich(self, kind: str, lag: int = 0) -> Tabulated:
        """Return HC0 to HC3 errors or, with a lag, Newey and West's."""
        n, T = self.design.n, self.design.root
        omega = HC_WEIGHTS[kind](1 - self.design.leverage, n / self.df_resid)
        scores = self.design.basis * (np.sqrt(omega) * self.residuals)
        meat = _outer(scores, scores)
        for gap in range(1, min(lag, n - 1) + 1):
            cross = _outer(scores[:, gap:], scores[:, :-gap])
            meat += (1 - gap / (lag + 1)) * (cross + cross.swapaxes(0, 1))
        return Tabulated(self.coef, _outer(T, _outer(T, meat)))

    def prais_winsten(self) -> "RedrawnFit":
        """Refit by GLS, at the lag-one autocorrelation of each replicate's residuals."""
        e = self.residuals
        rho = column_dots(e[1:], e[:-1]) / self.sse
        return RedrawnDesign(_innovations(self.design.X, rho)).fit(_innovations(self.y, rho))


def _innovations(V: Array, rho: Array) -> Array:
    """Undo AR(1) along the rows of V, (..., n, m), keeping the first row."""
    white = V.copy()
    white[..., 0, :] *= np.sqrt(1 - rho**2)
    white[..., 1:, :] -= rho * V[..., :-1, :]
    return white


def _outer(A: Array, B: Array) -> Array:
    """Return AB' in each replicate."""
    return np.asarray(np.einsum("itm,jtm->ijm", A, B))
