"""The obvious version: the notes' formulas in exact fractions, and designs to try them on."""

from fractions import Fraction
from functools import cached_property

import numpy as np

exact = np.frompyfunc(lambda value: Fraction(float(value)), 1, 1)


def floats(values):
    return np.asarray(values, dtype=float)


def inverse(matrix):
    """Gauss–Jordan elimination of a positive definite matrix."""
    k = len(matrix)
    rows = np.hstack([matrix, exact(np.eye(k))])
    for j in range(k):
        pivot = rows[j] / rows[j, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[j] = pivot
    return rows[:, k:]


class Rational:
    """Least squares on the float64 values as given; `precision` is Σ⁻¹ or its diagonal."""

    def __init__(self, X, y, precision=None):
        self.X, self.y = exact(X), exact(y)
        self.df = len(X) - X.shape[1]
        self._precision = np.ones(len(X), object) if precision is None else precision
        weighted = self._weigh(self.X.T)
        self.C = inverse(weighted @ self.X)
        self.coef = self.C @ (weighted @ self.y)
        self.residuals = self.y - self.X @ self.coef
        self.sse = self._weigh(self.residuals) @ self.residuals
        self.sigma = float(self.sse / self.df) ** 0.5
        self.se = np.sqrt(floats(self.C.diagonal() * self.sse / self.df))

    def _weigh(self, rows):
        return rows * self._precision if self._precision.ndim == 1 else rows @ self._precision

    @cached_property
    def leverage(self):
        return (self.X @ self.C * self.X).sum(axis=1)


def correct_digits(found, truth):
    """The fewest correct digits of any entry, at most 16; absolute where the truth is 0."""
    found, truth = floats(found), floats(truth)
    errors = np.abs(found - truth) / np.where(truth == 0, 1, np.abs(truth))
    return float(-np.log10(np.clip(np.nan_to_num(errors, nan=1).max(), 1e-16, 1))) + 0.0


def conditioned(rng, n, k, condition):
    """Synthetic data whose columns, of very different units, have about this scaled condition."""
    left, right = (np.linalg.qr(rng.standard_normal((rows, k)))[0] for rows in (n, k))
    X = left * np.geomspace(1, 1 / condition, k) @ right
    y = X @ rng.standard_normal(k) + 0.01 * rng.standard_normal(n)
    return X * 10.0 ** rng.integers(-8, 9, k), y


def ordinary(seed=0, n=30, k=4):
    """Synthetic data with an intercept and unequal error variances."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(n), rng.standard_normal((n, k - 1))])
    return X, X @ rng.standard_normal(k) + rng.standard_normal(n) * np.exp(X[:, -1] / 2)


def ar1_covariance(n, rho):
    return rho ** np.abs(np.subtract.outer(np.arange(n), np.arange(n))) / (1 - rho**2)
