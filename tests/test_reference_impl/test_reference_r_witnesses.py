"""The reference against R's lm, glm, sandwich, lmtest and nlme, on R's own data sets."""

import shutil
import subprocess
from functools import partial

import numpy as np
import pytest

import reference_impl as ref

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
agree = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-11)
MISSING_PACKAGE = 77

MODELS = [
    ("cars", "dist ~ speed + I(speed^2)"),
    ("cars", "dist ~ 0 + speed"),
    ("mtcars", "mpg ~ wt * hp + factor(cyl)"),
    ("stackloss", "stack.loss ~ ."),
    ("warpbreaks", "breaks ~ wool * tension"),
    ("LakeHuron", "level ~ year"),
    ("anscombe", "y3 ~ x3"),
]


@pytest.fixture
def ask_r(shared_data):
    """Fit `m <- lm(formula, d)` in R; return X, y and the value of each expression, flattened."""

    def ask(data, formula, expressions, packages=()):
        script = [f"if (!require({name})) quit(status = {MISSING_PACKAGE})" for name in packages]
        script += ["d <- read.csv(commandArgs(TRUE))", f"m <- lm({formula}, d)"]
        for value in ("t(model.matrix(m))", "model.response(m$model)", *expressions):
            script.append(f'cat(sprintf("%.17g", as.numeric({value})), "\\n")')
        command = ["Rscript", "-", shared_data / "r" / f"{data}.csv"]
        run = subprocess.run(command, input="\n".join(script), capture_output=True, text=True)
        if run.returncode == MISSING_PACKAGE:
            pytest.skip(f"R lacks one of the packages {', '.join(packages)}")
        assert run.returncode == 0, run.stderr
        X, y, *values = (np.array(line.split(), float) for line in run.stdout.splitlines())
        return X.reshape(len(y), -1), y, values

    return ask


@pytest.mark.parametrize(("data", "formula"), MODELS)
def test_lm(ask_r, data, formula):
    quantities = {
        "coef(summary(m))": lambda fit: [fit.coef, fit.se, fit.t, fit.p],
        "confint(m)": lambda fit: fit.conf_int().T,
        "c(sigma(m), logLik(m), AIC(m))": lambda fit: [fit.sigma, fit.log_likelihood, fit.aic],
        "summary(m)$r.squared": lambda fit: fit.r_squared,
        "summary(m)$fstatistic": lambda fit: [fit.regression.f, fit.df_model, fit.df_resid],
        "anova(m)[1, ]": lambda fit: fit.sequential([int(fit.has_constant)]),
        "c(resid(m), hatvalues(m))": lambda fit: [fit.residuals, fit.leverage],
        "c(rstandard(m), cooks.distance(m))": lambda fit: [fit.studentized, fit.cooks_distance],
        "dfbeta(m)": lambda fit: -ref.deletion_changes(fit).T,
        "predict(m, d, interval='prediction')[, -1]": lambda f: f.prediction_interval(f.design.X),
    }
    X, y, values = ask_r(data, formula, quantities)
    for (expression, ours), theirs in zip(quantities.items(), values, strict=True):
        agree(np.ravel(ours(ref.fit(X, y))), theirs, err_msg=expression)


def test_sandwich(ask_r):
    kinds = ["HC0", "HC1", "HC2", "HC3"]
    expressions = [f"vcovHC(m, '{kind}')" for kind in kinds] + ["NeweyWest(m, 3, prewhite=FALSE)"]
    X, y, values = ask_r("mtcars", "mpg ~ wt + hp", expressions, ["sandwich"])
    fit = ref.fit(X, y)
    ours = [*(ref.robust(fit, kind) for kind in kinds), ref.newey_west(fit, 3)]
    agree([inference.covariance.ravel() for inference in ours], values)


@pytest.mark.parametrize(("data", "formula"), [("cars", "dist ~ speed"), MODELS[3]])
def test_lmtest_durbin_watson(ask_r, data, formula):
    sides = {"positive": "greater", "negative": "less", "two-sided": "two.sided"}
    call = "dwtest(m, alternative='{}', exact=TRUE, iterations=100)[c('statistic', 'p.value')]"
    X, y, values = ask_r(data, formula, map(call.format, sides.values()), ["lmtest"])
    agree([ref.durbin_watson_test(ref.fit(X, y), side) for side in sides], values)


def test_nlme_gls(ask_r):
    table = "coef(summary(gls(level ~ year, d, corAR1(0.8, fixed=TRUE))))"
    X, y, [theirs] = ask_r("LakeHuron", "level ~ year", [table], ["nlme"])
    fit = ref.Design(X).with_ar1(0.8).fit(y)
    agree(np.ravel([fit.coef, fit.se, fit.t, fit.p]), theirs)


@pytest.mark.parametrize(
    ("data", "formula", "family", "in_r"),
    [
        ("mtcars", "am ~ wt + hp", "logistic", "binomial"),
        ("warpbreaks", "breaks ~ wool + tension", "poisson", "poisson"),
    ],
)
def test_glm(ask_r, data, formula, family, in_r):
    # R's errors come from the step before its last, so it is restarted at its own solution.
    start = f"coef(glm({formula}, {in_r}, d, epsilon=1e-14))"
    X, y, [theirs] = ask_r(
        data, formula, [f"coef(summary(glm({formula}, {in_r}, d, start={start})))"]
    )
    fit = ref.glm_fit(X, y, family)
    agree(np.ravel([fit.coef, fit.se, fit.t, fit.p]), theirs)
