"""Right answers in plain Python: lists, loops and Gauss–Jordan elimination."""

import math

from scipy import stats


def dot(u, v):
    return math.fsum(a * b for a, b in zip(u, v, strict=True))


def transpose(A):
    return list(zip(*A, strict=True))


def times(A, v):
    return [dot(row, v) for row in A]


def inverse(A):
    n = len(A)
    rows = [[*A[i], *(float(i == j) for j in range(n))] for i in range(n)]
    for i in range(n):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for j in range(n):
            if j != i:
                rows[j] = [a - rows[j][i] * b for a, b in zip(rows[j], rows[i], strict=True)]
    return [row[n:] for row in rows]


def gram(X):
    columns = transpose(X.tolist())
    return [times(columns, column) for column in columns]


def influence(X):
    """Row i holds the weight of observation i in each coefficient."""
    C = inverse(gram(X))
    return [times(C, row) for row in X.tolist()]


def ols(X, y):
    return times(transpose(influence(X)), y)


def hat_matrix(X):
    rows = X.tolist()
    return [times(rows, weights) for weights in influence(X)]


def leverage(X):
    return [dot(row, weights) for row, weights in zip(X, influence(X), strict=True)]


def fitted_values(X, y):
    return times(X.tolist(), ols(X, y))


def residuals(X, y):
    fitted = fitted_values(X, y)
    return [y[i] - fitted[i] for i in range(len(y))]


def sums_of_squares(X, y):
    mean = sum(y) / len(y)
    total = regression = error = 0
    for observed, fitted in zip(y, fitted_values(X, y), strict=True):
        total += (observed - mean) ** 2
        regression += (fitted - mean) ** 2
        error += (observed - fitted) ** 2
    return total, regression, error


def degrees(X):
    return len(X) - len(X[0])


def sigma2(X, y):
    return sums_of_squares(X, y)[2] / degrees(X)


def sigma2_mle(X, y):
    return sums_of_squares(X, y)[2] / len(y)


def r_squared(X, y):
    total, regression, _ = sums_of_squares(X, y)
    return regression / total


def covariance(X, y):
    s2 = sigma2(X, y)
    return [[s2 * value for value in row] for row in inverse(gram(X))]


def standard_errors(X, y):
    return [math.sqrt(row[j]) for j, row in enumerate(covariance(X, y))]


def t_test(X, y, j, null):
    t = (ols(X, y)[j] - null) / standard_errors(X, y)[j]
    tail = stats.t.cdf(t, degrees(X)) if t < 0 else stats.t.sf(t, degrees(X))
    return [t, 2 * tail]


def partial_f_test(X, y, drop):
    kept = list(range(len(X[0])))
    for j in drop:
        kept.remove(j)
    gain = sums_of_squares(X[:, kept], y)[2] - sums_of_squares(X, y)[2]
    f = gain / (len(drop) * sigma2(X, y))
    return [f, stats.f.sf(f, len(drop), degrees(X))]


def f_test(X, y):
    p = len(X[0]) - 1
    f = sums_of_squares(X, y)[1] / (p * sigma2(X, y))
    return [f, stats.f.sf(f, p, degrees(X))]


def interval(X, centre, variance, alpha):
    return [centre + stats.t.ppf(q, degrees(X)) * variance**0.5 for q in (alpha / 2, 1 - alpha / 2)]


def contrast_interval(X, y, a, alpha):
    return interval(X, dot(a, ols(X, y)), dot(a, times(covariance(X, y), a)), alpha)


def conf_int(X, y, alpha):
    pairs = zip(ols(X, y), standard_errors(X, y), strict=True)
    return [interval(X, b, se * se, alpha) for b, se in pairs]


def mean_interval(X, y, x0, alpha):
    return contrast_interval(X, y, x0, alpha)


def prediction_interval(X, y, x0, alpha):
    variance = sigma2(X, y) + dot(x0, times(covariance(X, y), x0))
    return interval(X, dot(x0, ols(X, y)), variance, alpha)


def studentized_residuals(X, y):
    s2 = sigma2(X, y)
    return [e / math.sqrt(s2 - s2 * h) for e, h in zip(residuals(X, y), leverage(X), strict=True)]


def cooks_distance(X, y):
    pairs = zip(studentized_residuals(X, y), leverage(X), strict=True)
    return (r * r * h / (1 - h) / len(X[0]) for r, h in pairs)


def durbin_watson(X, y):
    e = residuals(X, y)
    return sum((e[i] - e[i - 1]) ** 2 for i in range(1, len(e))) / dot(e, e)


def robust_se(X, y, kind):
    omega = []
    for e, h in zip(residuals(X, y), leverage(X), strict=True):
        if kind == "HC0":
            omega.append(e**2)
        elif kind == "HC1":
            omega.append(e**2 * len(y) / degrees(X))
        elif kind == "HC2":
            omega.append(e**2 / (1 - h))
        else:
            omega.append((e / (1 - h)) ** 2)
    return [math.sqrt(dot([w * w for w in row], omega)) for row in transpose(influence(X))]


def weighted(X, Sigma):
    W, columns = inverse(Sigma.tolist()), transpose(X.tolist())
    weighted_columns = [times(W, column) for column in columns]
    return W, weighted_columns, inverse([times(columns, column) for column in weighted_columns])


def gls(X, y, Sigma):
    _, weighted_columns, C = weighted(X, Sigma)
    return times(C, times(weighted_columns, y))


def gls_standard_errors(X, y, Sigma):
    W, _, C = weighted(X, Sigma)
    e = y - times(X, gls(X, y, Sigma))
    return [math.sqrt(dot(e, times(W, e)) / degrees(X) * C[j][j]) for j in range(len(C))]


def ridge(X, y, lam):
    A = gram(X)
    for j in range(len(A)):
        A[j][j] += lam
    return times(inverse(A), times(transpose(X), y))


def lasso(X, y, lam):
    A, moments = gram(X), times(transpose(X), y)
    b, change = [0.0] * len(A), math.inf
    while change > 1e-4:
        change = 0
        for j in range(len(b)):
            rho = moments[j] - dot(A[j], b) + A[j][j] * b[j]
            if rho > lam / 2:
                new = (rho - lam / 2) / A[j][j]
            elif rho < -lam / 2:
                new = (rho + lam / 2) / A[j][j]
            else:
                new = 0
            change = max(change, abs(new - b[j]))
            b[j] = new
    return b
