"""Ridge and the lasso. As in the notes, every column is penalised, the column of ones too."""

import numpy as np

from reference_impl.arrays import Array
from reference_impl.checks import ConvergenceError, RegressionError, as_number, require_finite
from reference_impl.design import Design


def ridge(design: Design, y: Array, lam: float) -> Array:
    """(X'X + λI)⁻¹X'y, at any rank: least squares with k more rows, √λ·I against zeros."""
    if (lam := _penalty(design, lam)) == 0:
        return design.fit(y).require_full_rank().coef
    padded = design.with_rows(np.sqrt(lam) * np.eye(design.k))
    fit = padded.fit(np.concatenate([y, np.zeros((design.k, *y.shape[1:]))]))
    if fit.rank < design.k:
        raise RegressionError(
            f"lam = {lam:g} is lost in the rounding of dependent columns; raise it or drop one."
        )
    return fit.coef


def lasso(design: Design, y: Array, lam: float) -> Array:
    """A minimiser of SSE + λΣ|βⱼ|, found in finitely many steps and with exact zeros."""
    if (lam := _penalty(design, lam)) == 0:
        return design.fit(y).require_full_rank().coef
    if y.ndim == 2:
        return np.column_stack(
            [_lasso(design, column, lam / 2) for column in require_finite(y, "y").T]
        )
    return _lasso(design, y, lam / 2)


def _penalty(design: Design, lam: float) -> float:
    design.require_unweighted("A penalised fit")
    if as_number(lam, "lam") < 0:
        raise RegressionError(f"lam must be 0 or more, but is {lam!r}.")
    return float(lam)


def _lasso(design: Design, y: Array, bound: float) -> Array:
    """Add the column that most violates |xⱼ'e| ≤ bound = λ/2, and descend, until none does."""
    X, guess = design.X, _rough_lasso(design.X, y, bound)
    beta, e = _descend(X, y, guess, np.sign(guess), bound)
    for _ in range(100 * design.k):
        pull = X.T @ e
        excess = np.abs(pull) - bound - 1e-13 * (np.abs(X.T) @ np.abs(e))
        excess[beta != 0] = 0
        j = excess.argmax()
        if excess[j] <= 0:
            return beta
        signs = np.sign(beta)
        signs[j] = np.sign(pull[j])
        beta, e = _descend(X, y, beta, signs, bound)
    raise ConvergenceError("The lasso did not converge; centre and scale the columns of X.")


def _rough_lasso(X: Array, y: Array, bound: float) -> Array:
    """A few sweeps of soft thresholding, which mostly find the signs and save exact steps."""
    gram, pull, beta = X.T @ X, X.T @ y, np.zeros(X.shape[1])
    for j in 4 * np.flatnonzero(gram.diagonal()).tolist():
        alone = pull[j] - gram[j] @ beta + gram[j, j] * beta[j]
        beta[j] = (alone - min(max(alone, -bound), bound)) / gram[j, j]
    return beta


def _descend(X: Array, y: Array, beta: Array, signs: Array, bound: float) -> tuple[Array, Array]:
    """The best β of these signs, dropping each entry that reaches 0, and its residuals."""
    while signs.any():
        active = np.flatnonzero(signs)
        fit, now, sign = Design(X[:, active]).fit(y), beta[active], signs[active]
        if fit.rank < len(active):  # Along a null vector the fit stays, and the penalty falls.
            step = fit.factor.null_space[:, 0]
            step, reach = -np.copysign(1, step @ sign) * step, np.inf
        else:
            shrinkage = bound * fit.factor.coordinates(sign[np.newaxis])[0]
            target = fit.coef - fit.factor.root @ shrinkage
            step, reach = target - now, 1.0
        distances = np.divide(-now, step, out=np.full(len(now), np.inf), where=step * sign < 0)
        if distances.min() > reach:
            beta[active] = target
            return beta, fit.residuals + fit.factor.basis @ shrinkage
        beta[active] = now + distances.min() * step
        beta[active[distances.argmin()]] = signs[active[distances.argmin()]] = 0
    return beta, y
