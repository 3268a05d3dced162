import numpy as np
from scipy import stats


def ols(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def sigma2(X, y):
    return np.sum((y - X @ ols(X, y)) ** 2) / len(y)


def standard_errors(X, y):
    return np.sqrt(sigma2(X, y) * np.diag(np.linalg.inv(X.T @ X)))


def conf_int(X, y, alpha):
    half = stats.t.ppf(1 - alpha / 2, X.shape[0] - X.shape[1]) * standard_errors(X, y)
    return np.column_stack([ols(X, y) - half, ols(X, y) + half])
