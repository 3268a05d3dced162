# This runs after the student's code, among their names.
import pandas as pd


def _table(X, y):
    frame = pd.DataFrame(X[:, 1:]).add_prefix("x").assign(outcome=y)
    return coefficient_table(frame, "outcome")  # noqa: F821


def ols(X, y):
    return _table(X, y)["estimate"]


def standard_errors(X, y):
    return _table(X, y)["std. error"]
