"""Right answers by Cholesky and np.matrix: columns, 1×1 arrays, Series and DataFrames come back."""

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.special import betainc, stdtrit


def column(v):
    return np.asmatrix(np.reshape(v, (-1, 1)))


def solve(A, B):
    return np.asmatrix(cho_solve(cho_factor(A), B))


def hat_matrix(X):
    return X * solve(X.T @ X, X.T)


def ols(X, y):
    return solve(X.T @ X, X.T * column(y))


def leverage(X):
    return hat_matrix(X).diagonal()


def fitted_values(X, y):
    return pd.Series(X @ ols(X, y).A1)


def residuals(X, y):
    return column(y) - X * ols(X, y)


def sse(X, y):
    return residuals(X, y).T * residuals(X, y)


def nu(X):
    return X.shape[0] - np.linalg.matrix_rank(X)


def sums_of_squares(X, y):
    correction = y.sum() ** 2 / y.size
    return y @ y - correction, ols(X, y).T * X.T * column(y) - correction, sse(X, y)


def sigma2(X, y):
    return sse(X, y) / nu(X)


def sigma2_mle(X, y):
    return sigma2(X, y) * nu(X) / y.size


def r_squared(X, y):
    parts = sums_of_squares(X, y)
    return parts[1] / parts[0]


def covariance(X, y):
    return pd.DataFrame(sigma2(X, y).item() * solve(X.T @ X, np.identity(X.shape[1])))


def standard_errors(X, y):
    return covariance(X, y).to_numpy().diagonal()[:, None] ** 0.5


def upper_tail(f, top, bottom):
    return betainc(bottom / 2, top / 2, bottom / (bottom + top * f))


def t_test(X, y, j, null):
    t = (ols(X, y)[j] - null) / standard_errors(X, y)[j]
    return t, upper_tail(t.item() ** 2, 1, nu(X))


def partial_f_test(X, y, drop):
    keep = [column for column in range(X.shape[1]) if column not in drop]
    q = nu(X[:, keep]) - nu(X)
    f = (sse(X[:, keep], y) / sse(X, y) - 1) * nu(X) / q
    return {"F": f, "p": upper_tail(f, q, nu(X))}


def f_test(X, y):
    r2, p = r_squared(X, y).item(), X.shape[1] - 1
    f = r2 / (1 - r2) * nu(X) / p
    return np.array([f, upper_tail(f, p, nu(X))])


def ends(X, centre, variance, alpha):
    margin = -stdtrit(nu(X), alpha / 2) * np.sqrt(variance)
    return centre - margin, centre + margin


def contrast_interval(X, y, a, alpha):
    return ends(X, a * ols(X, y), a @ covariance(X, y).to_numpy() @ a, alpha)


def conf_int(X, y, alpha):
    return ends(X, ols(X, y), standard_errors(X, y) ** 2, alpha)


def mean_interval(X, y, x0, alpha):
    return ends(X, x0 * ols(X, y), sigma2(X, y) * x0 * solve(X.T @ X, column(x0)), alpha)


def prediction_interval(X, y, x0, alpha):
    return ends(X, x0 * ols(X, y), sigma2(X, y) + x0 @ covariance(X, y).to_numpy() @ x0, alpha)


def studentized_residuals(X, y):
    M = np.eye(y.size) - hat_matrix(X)
    return pd.DataFrame({"r": (M * column(y)).A1 / np.sqrt(sigma2(X, y).item() * np.diag(M))})


def cooks_distance(X, y):
    shifts = solve(X.T @ X, X.T).A * (residuals(X, y).A1 / (1 - leverage(X).A1))
    return np.sum((X @ shifts) ** 2, axis=0) / (X.shape[1] * sigma2(X, y))


def durbin_watson(X, y):
    e = residuals(X, y).A1
    return 2 - (2 * e[1:] @ e[:-1] + e[0] ** 2 + e[-1] ** 2) / sse(X, y)


def robust_se(X, y, kind):
    squares = residuals(X, y).A1 ** 2
    if kind == "HC1":
        squares *= y.size / nu(X)
    if kind in ("HC2", "HC3"):
        squares /= 1 - leverage(X).A1
    if kind == "HC3":
        squares /= 1 - leverage(X).A1
    return np.sqrt(solve(X.T @ X, X.T).A ** 2 @ squares)


def gls(X, y, Sigma):
    return solve(X.T * solve(Sigma, X), X.T * solve(Sigma, column(y)))


def gls_standard_errors(X, y, Sigma):
    e = column(y) - X * gls(X, y, Sigma)
    scale = (e.T * solve(Sigma, e)).item() / nu(X)
    return np.sqrt(scale * (X.T * solve(Sigma, X)).I.diagonal())


def ridge(X, y, lam):
    gram = X.T @ X
    gram[np.diag_indices_from(gram)] += lam
    return solve(gram, X.T * column(y))


def lasso(X, y, lam):
    """By the alternating direction method of multipliers."""
    rho = y.size
    inverse = np.linalg.inv(2 * X.T @ X + rho * np.eye(X.shape[1]))
    z = u = np.zeros(X.shape[1])
    for _ in range(300):
        b = inverse @ (2 * X.T @ y + rho * (z - u))
        z = np.maximum(b + u - lam / rho, 0) + np.minimum(b + u + lam / rho, 0)
        u = u + b - z
    return column(z)
