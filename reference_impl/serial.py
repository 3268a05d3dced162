"""Serial correlation: the Durbin–Watson test and Prais–Winsten estimation. Rows are in time order."""

import numpy as np

from reference_impl.arrays import Number, column_dots, ratio
from reference_impl.least_squares import Fit


def durbin_watson_statistic(fit: Fit) -> Number:
    """Σ(eₜ − eₜ₋₁)² / Σeₜ²; undefined in a perfect fit."""
    steps = ratio(
        np.diff(fit.solution.residuals[fit.design.whitening.used], axis=0),
        fit.solution.residual_norm,
    )
    return column_dots(steps, steps)
