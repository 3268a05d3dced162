"""The contract as data, for graders and starter files: names, arguments, shapes and meanings."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

from reference_impl import functions

ARGUMENTS = {
    "X": "the design matrix, shape (n, k), with its column of ones first",
    "y": "the response, shape (n,)",
    "j": "the index of a column of X, from 0",
    "null": "the value of the coefficient under the null hypothesis",
    "drop": "a list of column indices, any and in any order",
    "alpha": "the error rate, such as 0.05 for a 95% interval",
    "a": "the weights of the combination a'β, shape (k,)",
    "x0": "a new row of X, shape (k,), with its leading 1",
    "kind": 'one of "HC0", "HC1", "HC2" and "HC3"',
    "Sigma": "the covariance matrix of the errors up to scale, shape (n, n)",
    "lam": "the weight of the penalty, 0 or more",
}


@dataclass(frozen=True)
class Function:
    """One function of the contract.

    `shape` is that of np.asarray(result), in "n" and "k". `members` names the parts of a tuple.
    """

    reference: Callable[..., Any]
    shape: tuple[str | int, ...]
    members: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(signature(self.reference).parameters)

    @property
    def meaning(self) -> str:
        return self.reference.__doc__ or ""

    def shape_for(self, n: int, k: int) -> tuple[int, ...]:
        return tuple(
            size if isinstance(size, int) else {"n": n, "k": k}[size] for size in self.shape
        )


_TEST, _INTERVAL = ("statistic", "p-value"), ("lower", "upper")

CONTRACT: dict[str, Function] = {
    function.name: function
    for function in (
        Function(functions.ols, ("k",)),
        Function(functions.fitted_values, ("n",)),
        Function(functions.residuals, ("n",)),
        Function(functions.hat_matrix, ("n", "n")),
        Function(functions.leverage, ("n",)),
        Function(functions.sigma2, ()),
        Function(functions.sigma2_mle, ()),
        Function(functions.covariance, ("k", "k")),
        Function(functions.standard_errors, ("k",)),
        Function(functions.sums_of_squares, (3,), ("SST", "SSR", "SSE")),
        Function(functions.r_squared, ()),
        Function(functions.f_test, (2,), _TEST),
        Function(functions.t_test, (2,), _TEST),
        Function(functions.partial_f_test, (2,), _TEST),
        Function(functions.conf_int, ("k", 2)),
        Function(functions.contrast_interval, (2,), _INTERVAL),
        Function(functions.mean_interval, (2,), _INTERVAL),
        Function(functions.prediction_interval, (2,), _INTERVAL),
        Function(functions.studentized_residuals, ("n",)),
        Function(functions.cooks_distance, ("n",)),
        Function(functions.durbin_watson, ()),
        Function(functions.robust_se, ("k",)),
        Function(functions.gls, ("k",)),
        Function(functions.gls_standard_errors, ("k",)),
        Function(functions.ridge, ("k",)),
        Function(functions.lasso, ("k",)),
    )
}
