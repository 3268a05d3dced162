import numpy as np
import pandas as pd


def coefficient_table(frame, response):
    predictors = frame.drop(columns=response)
    X, y = np.column_stack([np.ones(len(frame)), predictors]), frame[response].to_numpy()
    C = np.linalg.inv(X.T @ X)
    beta = C @ X.T @ y
    s2 = np.sum((y - X @ beta) ** 2) / (len(y) - len(beta))
    table = {"estimate": beta, "std. error": np.sqrt(s2 * np.diag(C))}
    return pd.DataFrame(table, index=["intercept", *predictors])
