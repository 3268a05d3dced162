import numpy as np


class LinearRegression:
    def fit(self, X, y):
        Q, R = np.linalg.qr(np.column_stack([np.ones(len(X)), X]))
        beta = np.linalg.solve(R, Q.T @ y)
        self.intercept_, self.coef_ = beta[0], beta[1:]
        self.leverage_ = (Q**2).sum(axis=1)
        return self

    def predict(self, X):
        return self.intercept_ + X @ self.coef_

    def score(self, X, y):
        return 1 - np.sum((y - self.predict(X)) ** 2) / np.sum((y - y.mean()) ** 2)
