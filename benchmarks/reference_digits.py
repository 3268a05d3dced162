"""Correct digits of the reference and its peers, on NIST's regressions and on generated designs."""

import os
import shutil
import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import reference_impl as ref
from benchmarks.timing import print_table
from reference_impl.arrays import Array
from tests.test_reference_impl import nist_files
from tests.test_reference_impl.rational_regression import Rational, conditioned, correct_digits

DATA = Path(os.environ.get("HATLAB_DATA", Path(__file__).parents[2] / "shared" / "data"))
R_LM = 'd <- as.matrix(read.table("stdin")); cat(sprintf("%.17g", coef(lm(d[, 1] ~ 0 + d[, -1]))))'


def r_lm(X: Array, y: Array) -> Array:
    rows = "\n".join(" ".join(map(float.hex, row)) for row in np.column_stack([y, X]).tolist())
    output = subprocess.check_output(["Rscript", "-e", R_LM], input=rows + "\n", text=True)
    return np.array(output.replace("NA", "nan").split(), float)


def scikit_learn(X: Array, y: Array) -> Array:
    if not (X[:, 0] == 1).all():
        return np.asarray(LinearRegression(fit_intercept=False).fit(X, y).coef_)
    model = LinearRegression().fit(X[:, 1:], y)
    return np.append(model.intercept_, model.coef_)


SOLVERS: dict[str, Callable[[Array, Array], Array]] = {
    "hatlab": ref.ols,
    **({"R `lm`": r_lm} if shutil.which("Rscript") else {}),
    "statsmodels": lambda X, y: sm.OLS(y, X).fit().params,
    "scikit-learn": scikit_learn,
}


def worst_of_ours(X: Array, y: Array, truth: Rational) -> float:
    """Over b, its errors and s. A perfect fit's errors are 0 by rule, so there b alone counts."""
    fit = ref.fit(X, y)
    if fit.perfect:
        return correct_digits(fit.coef, truth.coef)
    return correct_digits([*fit.coef, *fit.se, fit.sigma], [*truth.coef, *truth.se, truth.sigma])


def nist_row(name: str) -> list[object]:
    X, y, certified, *_ = nist_files.regression(DATA, name)
    truth = Rational(X, y)
    answers = [truth.coef, *(solve(X, y) for solve in SOLVERS.values())]
    digits = [min(correct_digits(coef, certified), 15) for coef in answers]
    return [name, *(f"{d:.1f}" for d in [*digits, worst_of_ours(X, y, truth)])]


def generated_row(power: int) -> list[object]:
    rng, digits = np.random.default_rng(power), []
    for n, k in [(10, 2), (30, 5), (100, 8), (40, 14), (1200, 4)]:
        X, y = conditioned(rng, n, k, 10.0**power)
        X /= np.linalg.norm(X, axis=0)  # Like units, which is the peers' best case.
        truth = Rational(X, y)
        each = [correct_digits(solve(X, y), truth.coef) for solve in SOLVERS.values()]
        digits.append([*each, worst_of_ours(X, y, truth)])
    return [f"1e{power}", *(f"{d:.1f}" for d in np.min(digits, axis=0))]


def main() -> None:
    warnings.simplefilter("ignore")  # The peers' own, about conditioning.
    if "R `lm`" not in SOLVERS:
        print("R is not installed, so its column is left out.\n")
    ours = "hatlab's b, SE and s against exact"
    if (DATA / "nist").is_dir():
        header = ["set", "limit of float64 input", *SOLVERS, ours]
        print_table(header, map(nist_row, nist_files.REGRESSIONS))
    else:
        print("NIST is skipped: set HATLAB_DATA to a folder with its files in nist/.\n")
    print_table(["condition", *SOLVERS, ours], map(generated_row, range(0, 13, 3)))
