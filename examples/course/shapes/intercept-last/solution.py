import numpy as np
from scipy import stats


def with_ones(X):
    return np.column_stack([X, np.ones(len(X))])


def ols(X, y):
    return np.linalg.lstsq(with_ones(X), y)[0]


def covariance(X, y):
    A = with_ones(X)
    e = y - A @ ols(X, y)
    return e @ e / (A.shape[0] - A.shape[1]) * np.linalg.inv(A.T @ A)


def t_test(X, y, j, null):
    t = (ols(X, y)[j] - null) / np.sqrt(covariance(X, y)[j, j])
    return t, 2 * stats.t.sf(abs(t), X.shape[0] - X.shape[1] - 1)
