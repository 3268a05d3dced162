"""A method of your own, for own-method.toml."""

import numpy as np


def wild_bootstrap(X, y, alpha, rng):
    """Percentile intervals, from refits in which each residual takes a random sign."""
    solver = np.linalg.pinv(X)
    coef = solver @ y
    residuals = y - X @ coef
    signs = rng.choice([-1.0, 1.0], size=(499, len(y)))
    refits = coef + (signs * residuals) @ solver.T
    lower, upper = np.quantile(refits, [alpha / 2, 1 - alpha / 2], axis=0)
    return coef, lower, upper
