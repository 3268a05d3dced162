"""Right answers by lstsq, pinv and the SVD, with pinv(X'X) as many students write it."""

import numpy as np
import scipy.stats as st
from scipy.optimize import minimize


def ols(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def hat_matrix(X):
    return np.dot(X, np.linalg.pinv(X))


def leverage(X):
    return np.einsum("ij,ji->i", X, np.linalg.pinv(X))


def fitted_values(X, y):
    return hat_matrix(X).dot(y)


def residuals(X, y):
    return y - X.dot(np.linalg.pinv(X.T.dot(X)).dot(X.T).dot(y))


def sums_of_squares(X, y):
    centred = y - np.average(y)
    explained = fitted_values(X, centred)
    return tuple(np.linalg.norm(v) ** 2 for v in (centred, explained, centred - explained))


def sigma2(X, y):
    return np.var(residuals(X, y), ddof=X.shape[1])


def sigma2_mle(X, y):
    return np.std(residuals(X, y)) ** 2


def r_squared(X, y):
    return 1 - sigma2_mle(X, y) / np.var(y)


def covariance(X, y):
    return np.linalg.pinv(X.T.dot(X)) * sigma2(X, y)


def standard_errors(X, y):
    return np.diagonal(covariance(X, y)) ** 0.5


def t_test(X, y, j, null):
    n, k = X.shape
    t = ols(X, y - null * X[:, j])[j] / standard_errors(X, y)[j]
    return t, st.t.sf(np.abs(t), df=n - k) * 2


def partial_f_test(X, y, drop):
    n, k = X.shape
    mask = np.ones(k, dtype=bool)
    mask[drop] = False
    gain = fitted_values(X, y) - fitted_values(X[:, mask], y)
    f = gain.dot(gain) / (k - mask.sum()) / sigma2(X, y)
    return f, 1 - st.f.cdf(f, k - mask.sum(), n - k)


def f_test(X, y):
    n, k = X.shape
    _, ssr, sse = sums_of_squares(X, y)
    f = (ssr / (k - 1)) / (sse / (n - k))
    return f, 1 - st.f.cdf(f, k - 1, n - k)


def margins(X, alpha):
    n, k = X.shape
    return st.t.isf(alpha / 2, n - k) * np.array([-1, 1])


def contrast_interval(X, y, a, alpha):
    return a.dot(ols(X, y)) + margins(X, alpha) * a.dot(covariance(X, y)).dot(a) ** 0.5


def conf_int(X, y, alpha):
    return ols(X, y)[:, None] + np.outer(standard_errors(X, y), margins(X, alpha))


def mean_interval(X, y, x0, alpha):
    weights = x0.dot(np.linalg.pinv(X))
    return weights.dot(y) + margins(X, alpha) * (sigma2(X, y) * weights.dot(weights)) ** 0.5


def prediction_interval(X, y, x0, alpha):
    weights = np.append(x0.dot(np.linalg.pinv(X)), 1)
    return x0.dot(ols(X, y)) + margins(X, alpha) * (sigma2(X, y) * weights.dot(weights)) ** 0.5


def studentized_residuals(X, y):
    return residuals(X, y) * (sigma2(X, y) * (1 - leverage(X))) ** -0.5


def cooks_distance(X, y):
    odds = 1 / (1 - leverage(X)) - 1
    return np.square(studentized_residuals(X, y)) * odds / X.shape[1]


def durbin_watson(X, y):
    e = residuals(X, y)
    return (np.linalg.norm(np.ediff1d(e)) / np.linalg.norm(e)) ** 2


def robust_se(X, y, kind):
    n, k = X.shape
    power = {"HC2": 1, "HC3": 2}.get(kind, 0)
    omega = residuals(X, y) ** 2 / (1 - leverage(X)) ** power
    scale = n / (n - k) if kind == "HC1" else 1
    return (scale * (np.linalg.pinv(X) ** 2).dot(omega)) ** 0.5


def inverse_root(Sigma):
    values, vectors = np.linalg.eigh(Sigma)
    return (vectors / np.sqrt(values)).dot(vectors.T)


def gls(X, y, Sigma):
    return ols(inverse_root(Sigma).dot(X), inverse_root(Sigma).dot(y))


def gls_standard_errors(X, y, Sigma):
    X, y = inverse_root(Sigma).dot(X), inverse_root(Sigma).dot(y)
    n, k = X.shape
    return (
        np.linalg.norm(np.linalg.pinv(X), axis=1) * np.linalg.norm(residuals(X, y)) / (n - k) ** 0.5
    )


def ridge(X, y, lam):
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T.dot(d / (d**2 + lam) * U.T.dot(y))


def lasso(X, y, lam):
    """As a smooth problem in the positive and negative parts of the coefficients."""
    k = X.shape[1]
    Z = np.hstack([X, -X])

    def objective(parts):
        e = y - Z.dot(parts)
        return e.dot(e) + lam * parts.sum(), lam - 2 * Z.T.dot(e)

    parts = minimize(objective, np.zeros(2 * k), jac=True, bounds=[(0, None)], tol=1e-15).x
    return parts[:k] - parts[k:]
