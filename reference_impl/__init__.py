"""Linear regression as the notes state it, on NumPy and SciPy alone.

Read `solver` for the one idea, `least_squares` beside the notes, and `functions` for the contract.
"""

from reference_impl.checks import ConvergenceError, RegressionError
from reference_impl.design import Design, fit
from reference_impl.functions import (
    conf_int,
    contrast_interval,
    cooks_distance,
    covariance,
    durbin_watson,
    f_test,
    fitted_values,
    gls,
    gls_standard_errors,
    hat_matrix,
    lasso,
    leverage,
    mean_interval,
    ols,
    partial_f_test,
    prediction_interval,
    r_squared,
    residuals,
    ridge,
    robust_se,
    sigma2,
    sigma2_mle,
    standard_errors,
    studentized_residuals,
    sums_of_squares,
    t_test,
)
from reference_impl.inference import Inference
from reference_impl.least_squares import Fit
from reference_impl.sandwich import newey_west, robust

__all__ = [
    "ConvergenceError",
    "Design",
    "Fit",
    "Inference",
    "RegressionError",
    "conf_int",
    "contrast_interval",
    "cooks_distance",
    "covariance",
    "durbin_watson",
    "f_test",
    "fit",
    "fitted_values",
    "gls",
    "gls_standard_errors",
    "hat_matrix",
    "lasso",
    "leverage",
    "mean_interval",
    "newey_west",
    "ols",
    "partial_f_test",
    "prediction_interval",
    "r_squared",
    "residuals",
    "ridge",
    "robust",
    "robust_se",
    "sigma2",
    "sigma2_mle",
    "standard_errors",
    "studentized_residuals",
    "sums_of_squares",
    "t_test",
]
