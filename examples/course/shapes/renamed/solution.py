import numpy as np
from scipy import stats


def estimate_beta(y, X):
    return np.linalg.solve(X.T @ X, X.T @ y)


def error_variance(y, X):
    e = y - X @ estimate_beta(y, X)
    return (e.T @ e)[0, 0] / (X.shape[0] - X.shape[1])


def intervals(y, X, level=0.95):
    se = np.sqrt(error_variance(y, X) * np.diag(np.linalg.inv(X.T @ X)))
    half = stats.t.ppf((1 + level) / 2, X.shape[0] - X.shape[1]) * se[:, None]
    return np.hstack([estimate_beta(y, X) - half, estimate_beta(y, X) + half])
