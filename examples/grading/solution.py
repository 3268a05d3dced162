"""A right solution to all 26 tasks, written straight from the notes' formulas."""

import numpy as np
from scipy import stats


def gram_inverse(X):
    return np.linalg.inv(X.T @ X)


def degrees(X):
    n, k = X.shape
    return n - k


def ols(X, y):
    return gram_inverse(X) @ X.T @ y


def hat_matrix(X):
    return X @ gram_inverse(X) @ X.T


def leverage(X):
    return np.diag(hat_matrix(X))


def fitted_values(X, y):
    return X @ ols(X, y)


def residuals(X, y):
    return y - fitted_values(X, y)


def sums_of_squares(X, y):
    sst = np.sum((y - y.mean()) ** 2)
    ssr = np.sum((fitted_values(X, y) - y.mean()) ** 2)
    sse = np.sum(residuals(X, y) ** 2)
    return sst, ssr, sse


def sigma2(X, y):
    return np.sum(residuals(X, y) ** 2) / degrees(X)


def sigma2_mle(X, y):
    return np.mean(residuals(X, y) ** 2)


def r_squared(X, y):
    sst, _, sse = sums_of_squares(X, y)
    return 1 - sse / sst


def covariance(X, y):
    return sigma2(X, y) * gram_inverse(X)


def standard_errors(X, y):
    return np.sqrt(np.diag(covariance(X, y)))


def t_test(X, y, j, null):
    t = (ols(X, y)[j] - null) / standard_errors(X, y)[j]
    return t, 2 * (1 - stats.t.cdf(abs(t), degrees(X)))


def partial_f_test(X, y, drop):
    full = np.sum(residuals(X, y) ** 2)
    reduced = np.sum(residuals(np.delete(X, drop, axis=1), y) ** 2)
    f = (reduced - full) / len(drop) / sigma2(X, y)
    return f, stats.f.sf(f, len(drop), degrees(X))


def f_test(X, y):
    p = X.shape[1] - 1
    f = sums_of_squares(X, y)[1] / p / sigma2(X, y)
    return f, stats.f.sf(f, p, degrees(X))


def critical_value(X, alpha):
    return stats.t.ppf(1 - alpha / 2, degrees(X))


def contrast_interval(X, y, a, alpha):
    centre = a @ ols(X, y)
    half = critical_value(X, alpha) * np.sqrt(a @ covariance(X, y) @ a)
    return centre - half, centre + half


def conf_int(X, y, alpha):
    b = ols(X, y)
    half = critical_value(X, alpha) * standard_errors(X, y)
    return np.column_stack([b - half, b + half])


def mean_interval(X, y, x0, alpha):
    return contrast_interval(X, y, x0, alpha)


def prediction_interval(X, y, x0, alpha):
    centre = x0 @ ols(X, y)
    half = critical_value(X, alpha) * np.sqrt(sigma2(X, y) * (1 + x0 @ gram_inverse(X) @ x0))
    return centre - half, centre + half


def studentized_residuals(X, y):
    return residuals(X, y) / np.sqrt(sigma2(X, y) * (1 - leverage(X)))


def cooks_distance(X, y):
    h = leverage(X)
    return studentized_residuals(X, y) ** 2 * h / (X.shape[1] * (1 - h))


def durbin_watson(X, y):
    e = residuals(X, y)
    return np.sum(np.diff(e) ** 2) / np.sum(e**2)


def robust_se(X, y, kind):
    h = leverage(X)
    factor = {"HC0": 1, "HC1": len(y) / degrees(X), "HC2": 1 / (1 - h), "HC3": 1 / (1 - h) ** 2}
    meat = X.T @ np.diag(residuals(X, y) ** 2 * factor[kind]) @ X
    return np.sqrt(np.diag(gram_inverse(X) @ meat @ gram_inverse(X)))


def gls(X, y, Sigma):
    W = np.linalg.inv(Sigma)
    return np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y


def gls_standard_errors(X, y, Sigma):
    W = np.linalg.inv(Sigma)
    e = y - X @ gls(X, y, Sigma)
    return np.sqrt(np.diag(e @ W @ e / degrees(X) * np.linalg.inv(X.T @ W @ X)))


def ridge(X, y, lam):
    return np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T @ y


def lasso(X, y, lam):
    b = np.zeros(X.shape[1])
    for _ in range(100):
        for j in range(len(b)):
            rho = X[:, j] @ (y - X @ b + X[:, j] * b[j])
            b[j] = np.sign(rho) * max(abs(rho) - lam / 2, 0) / (X[:, j] @ X[:, j])
    return b
