import numpy as np


def regression(X, y):
    C = np.linalg.inv(X.T @ X)
    beta = C @ X.T @ y
    mse = np.sum((y - X @ beta) ** 2) / (len(y) - len(beta))
    return {"beta": beta, "mse": mse, "se": np.sqrt(mse * np.diag(C))}
