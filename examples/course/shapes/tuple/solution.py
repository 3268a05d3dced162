import numpy as np


def least_squares(X, y):
    beta = np.linalg.pinv(X) @ y
    resid = y - X @ beta
    r2 = 1 - resid.var() / y.var()
    return beta, resid, r2
