import numpy as np


class OLS:
    def __init__(self, y, X):
        self.X, self.y = X, y
        self.params = np.linalg.lstsq(X, y)[0]

    @property
    def resid(self):
        return self.y - self.X @ self.params

    def std_errors(self):
        n, k = self.X.shape
        s2 = self.resid @ self.resid / (n - k)
        return np.sqrt(s2 * np.diag(np.linalg.inv(self.X.T @ self.X)))
