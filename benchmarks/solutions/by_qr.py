"""Right answers by QR, sharing one fit object, with named tuples and a proximal-gradient lasso."""

from collections import namedtuple

import numpy as np
from scipy import linalg, stats

Test = namedtuple("Test", "statistic pvalue")
Interval = namedtuple("Interval", "lower upper")


class Fit:
    def __init__(self, X, y):
        self.n, self.k = X.shape
        self.Q, self.R = np.linalg.qr(X)
        self.b = linalg.solve_triangular(self.R, self.Q.T @ y)
        self.e = y - self.Q @ (self.Q.T @ y)
        self.sse = self.e @ self.e
        self.df = self.n - self.k
        self.s = np.sqrt(self.sse / self.df)
        self.root = linalg.solve_triangular(self.R, np.eye(self.k))

    def interval(self, a, alpha, extra):
        spread = np.hypot(np.linalg.norm(a @ self.root), extra)
        return Interval(*stats.t.interval(1 - alpha, self.df, a @ self.b, self.s * spread))


def ols(X, y):
    return Fit(X, y).b


def hat_matrix(X):
    Q = np.linalg.qr(X)[0]
    return Q @ Q.T


def leverage(X):
    return (np.linalg.qr(X)[0] ** 2).sum(axis=1)


def fitted_values(X, y):
    return y - Fit(X, y).e


def residuals(X, y):
    return Fit(X, y).e


def sums_of_squares(X, y):
    total, error = len(y) * np.var(y), Fit(X, y).sse
    return [total, total - error, error]


def sigma2(X, y):
    return Fit(X, y).s ** 2


def sigma2_mle(X, y):
    return np.var(Fit(X, y).e)


def r_squared(X, y):
    return np.corrcoef(y, fitted_values(X, y))[0, 1] ** 2


def covariance(X, y):
    fit = Fit(X, y)
    return fit.s**2 * fit.root @ fit.root.T


def standard_errors(X, y):
    fit = Fit(X, y)
    return fit.s * np.linalg.norm(fit.root, axis=1)


def t_test(X, y, j, null):
    fit = Fit(X, y)
    t = (fit.b[j] - null) / standard_errors(X, y)[j]
    return Test(t, 2 * min(stats.t.cdf(t, fit.df), stats.t.sf(t, fit.df)))


def partial_f_test(X, y, drop):
    fit = Fit(X, y)
    block = covariance(X, y)[np.ix_(drop, drop)]
    f = fit.b[drop] @ np.linalg.solve(block, fit.b[drop]) / len(drop)
    return Test(f, stats.f.sf(f, dfn=len(drop), dfd=fit.df))


def f_test(X, y):
    return partial_f_test(X, y, list(range(1, X.shape[1])))


def contrast_interval(X, y, a, alpha):
    return Fit(X, y).interval(a, alpha, 0)


def conf_int(X, y, alpha):
    fit = Fit(X, y)
    return [fit.interval(a, alpha, 0) for a in np.eye(fit.k)]


def mean_interval(X, y, x0, alpha):
    return Fit(X, y).interval(x0, alpha, 0)


def prediction_interval(X, y, x0, alpha):
    return Fit(X, y).interval(x0, alpha, 1)


def studentized_residuals(X, y):
    fit = Fit(X, y)
    return fit.e / fit.s / np.sqrt(1 - leverage(X))


def cooks_distance(X, y):
    fit, h = Fit(X, y), leverage(X)
    return (fit.e / (1 - h) / fit.s) ** 2 * h / fit.k


def durbin_watson(X, y):
    fit = Fit(X, y)
    return ((fit.e[1:] - fit.e[:-1]) ** 2).sum() / fit.sse


def robust_se(X, y, kind):
    fit, h = Fit(X, y), leverage(X)
    e = fit.e
    if kind == "HC1":
        e = e * np.sqrt(fit.n / fit.df)
    elif kind != "HC0":
        e = e / (1 - h) ** ((int(kind[2]) - 1) / 2)
    return np.linalg.norm(fit.root @ fit.Q.T * e, axis=1)


def whiten(X, y, Sigma):
    L = linalg.cholesky(Sigma, lower=True)
    return linalg.solve_triangular(L, X, lower=True), linalg.solve_triangular(L, y, lower=True)


def gls(X, y, Sigma):
    return ols(*whiten(X, y, Sigma))


def gls_standard_errors(X, y, Sigma):
    return standard_errors(*whiten(X, y, Sigma))


def ridge(X, y, lam):
    k = X.shape[1]
    return ols(np.vstack([X, np.sqrt(lam) * np.eye(k)]), np.concatenate([y, np.zeros(k)]))


def lasso(X, y, lam):
    step = 1 / (2 * np.linalg.norm(X, 2) ** 2)
    b = np.zeros(X.shape[1])
    for _ in range(500):
        z = b + 2 * step * X.T @ (y - X @ b)
        b = z - np.clip(z, -step * lam, step * lam)
    return b
