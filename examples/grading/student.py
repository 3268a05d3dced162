"""A synthetic submission with the usual troubles: two mistakes, a typo and leftover test code."""

import numpy as np
from scipy import stats

data = np.loadtxt("housing.csv", delimiter=",")


def ols(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def residuals(X, y):
    return y - X @ ols(X, y)


def sigma2(X, y):
    return np.mean(residuals(X, y) ** 2)


def standard_errors(X, y):
    return np.sqrt(sigma2(X, y) * np.diag(np.linalg.inv(X.T @ X)))


def conf_int(X, y, alpha):
    n, k = X.shape
    half = stats.t.ppf(1 - alpha / 2, n - k) * standard_errors(X, y)
    return np.column_stack([ols(X, y) - half, ols(X, y) + half])


def leverage(X):
    H = X @ np.linalg.inv(X.T @ X) @ X.T
    return np.diag(H) ** 2


def r_squared(X, y):
    return 1 - np.sum(residuals(X, y) ** 2) / np.sum((y - y.meen()) ** 2)
