"""A synthetic submission whose "95%" interval uses the normal quantile, and covers too rarely."""

import numpy as np
from scipy import stats


def conf_int(X, y, alpha):
    n, k = X.shape
    C = np.linalg.inv(X.T @ X)
    b = C @ X.T @ y
    s2 = np.sum((y - X @ b) ** 2) / (n - k)
    half = stats.norm.ppf(1 - alpha / 2) * np.sqrt(s2 * np.diag(C))
    return np.column_stack([b - half, b + half])
