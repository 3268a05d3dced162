"""What AR(1) errors do to a fitted trend, and how far each remedy mends it."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

import reference_impl as reference
from claims.calls import call, chance, computed, coverage, member, returns
from claims.claim import Claim, Control, Proof, Property, Study
from claims.evidence.evaluation import Values
from claims.evidence.samples import Sample
from claims.implementation import Array
from claims.scenes import BLANK, Scene, Sigma, Sweep
from claims.vocabulary import (
    ANY_COVARIANCE,
    AR1_SIGMA,
    X_R,
    R,
    classical,
    classical_error,
    exact_coverage,
    slope,
    slope_interval,
)
from derivations.expressions import Expr, Named, SumOver, Symbol
from derivations.functions import E, Var, sqrt, squared_norm, tr
from derivations.notation import (
    A1,
    DF,
    INEXACT,
    MODEL,
    RANK,
    SSE,
    C,
    M,
    X,
    alpha,
    b,
    beta,
    e,
    i,
    j,
    n,
    nu,
    s2,
    sigma2,
    y,
)
from derivations.statements import Covers, Equal
from reference_impl import Design, Inference
from simulations import laws
from simulations.covariances import Covariance

rho = Symbol("ρ", latex=r"\rho")
CORRELATIONS = (-0.5, 0, 0.3, 0.6, 0.9)
FINELY = tuple(np.arange(-5, 10) / 10)


def trend(rows: int, ar1: float, errors: laws.Law = laws.NORMAL) -> Scene:
    design = np.column_stack([np.ones(rows), np.arange(1, rows + 1)])
    values = {X: design, beta: [2, 0.5], sigma2: 1, rho: ar1}
    return BLANK.but(values, covariance=Covariance(ar1=ar1), errors=errors)


def over_rho_and_n(*titles: str, errors: laws.Law = laws.NORMAL) -> Sweep:
    return Sweep(
        axis="ρ",
        families={f"n = {rows}": partial(trend, rows, errors=errors) for rows in (20, 50, 200)},
        points=CORRELATIONS,
        curve=FINELY,
        shows=[(title, "") for title in titles],
    )


true_variance = Named("v₁", (C @ X.T @ Sigma @ X @ C)[slope, slope], "v_1")
p_value = Named("p", member(call("t_test", X, y, slope, beta[slope]), 1), r"\text{p-value}")
mean_of_s2 = Equal(E(s2), tr(M @ Sigma) / nu)
S2_UNBIASED = Control(
    r"$\hat\sigma^2$ is still unbiased.",
    Equal(E(s2), tr(Sigma) / n),
    scene=trend(20, 0.9, laws.BOUNDED_SYMMETRIC),
)
NOMINAL = Control(
    "The classical interval covers as it claims to.",
    slope_interval(b[slope], classical_error, 1 - alpha),
    scene=trend(50, 0.6),
)

ar1_effects = Claim(
    id="ar1-effects",
    title="What autocorrelated errors do",
    says=r"Fit a trend when each error is $\rho$ times the last, plus fresh noise. The slope stays "
    r"unbiased. With $\rho > 0$ its true variance $v_1$ grows while $\hat\sigma^2$ shrinks, so "
    "standard errors are far too small, tests reject too often, and more data do not help. "
    "Lines are exact; points are simulated.",
    states=[Equal(E(b), beta), Equal(Var(b[slope]), true_variance), mean_of_s2],
    given=[MODEL, RANK, DF, A1, ANY_COVARIANCE],
    control=S2_UNBIASED,
    needs="PS",
    evidence=[
        Proof(
            steps=[Equal(E(SSE), tr(M @ Sigma))],
            states=[Equal(E(b), beta), Equal(Var(b), C @ X.T @ Sigma @ X @ C), mean_of_s2],
        ),
        Study(
            states=[
                Equal(E((b[slope] - beta[slope]) / sqrt(true_variance)), 0),
                mean_of_s2,
                Equal(
                    E(s2 * C[slope, slope] / true_variance),
                    tr(M @ Sigma) / nu * C[slope, slope] / true_variance,
                ),
                Equal(Var(b[slope] / sqrt(true_variance)), 1),
            ],
            scene=over_rho_and_n(
                "Bias of the slope, in standard deviations",
                "Mean of s², when σ² = 1",
                "Mean squared SE ÷ true variance",
                errors=laws.BOUNDED_SYMMETRIC,
            ),
            replicates=10**5,
        ),
        Study(
            states=[classical, Equal(chance(p_value <= alpha), 1 - classical.level)],
            scene=over_rho_and_n("Coverage of the 95% slope interval", "Size of the 5% t test"),
            replicates=10**5,
            control=NOMINAL,
        ),
    ],
)


def known_rho(design: Design, y: Array, rho: float) -> Inference:
    return design.with_ar1(rho).fit(y)


def prais_winsten(design: Design, y: Array, rho: float) -> Inference:
    return reference.prais_winsten(design.fit(y))


def newey_west(design: Design, y: Array, rho: float) -> Inference:
    return reference.newey_west(design.fit(y), lag=math.isqrt(design.n))


def remedy(name: str, method: Callable[[Design, Array, float], Inference], level: Expr) -> Covers:
    def slope_and_error(design: Design, y: Array, rho: float) -> list[Array]:
        result = method(design, y, rho)
        return [result.coef[1], result.se[1]]

    both = computed(name, slope_and_error, X, y, rho, rows=2)
    estimate = Named(f"b_{name}", member(both, 0), rf"\hat{{\beta}}_1^{{\mathrm{{{name}}}}}")
    error = Named(f"SE_{name}", member(both, 1), rf"\mathrm{{SE}}^{{\mathrm{{{name}}}}}")
    return slope_interval(estimate, error, level)


by_newey_west = remedy("NW", newey_west, exact_coverage("newey-west", lag=math.isqrt))
by_prais_winsten = remedy("PW", prais_winsten, 1 - alpha)
effective_rows = n * (1 - rho)
COMPARED = [
    classical,
    by_newey_west,
    coverage(by_prais_winsten) >= 1 - alpha - 2 / effective_rows,
    remedy("GLS", known_rho, 1 - alpha),
    coverage(by_prais_winsten) <= 1 - alpha + 2 / effective_rows,
]
METHODS = ("classical", "Newey–West", "Prais–Winsten", "GLS, ρ known")

differences = Symbol("Δ", "m", "n", latex=r"\Delta")
bartlett, lagged = Symbol("K", "n", "n"), Symbol("B", "n", "n")
scores = Named("g", SumOver(i * ((C @ X.T)[j, i] * e[i]), i))
d = Named("d", call("durbin_watson", X, y))
rho_hat = computed(r"\hat\rho", lambda design, y: reference.prais_winsten(design.fit(y)).rho, X, y)


def result_of(name: str, method: Callable[[Design, Array, float], Inference], part: str) -> Expr:
    return computed(name, lambda *data: getattr(method(*data), part), X, y, rho, rows="k")


def critical_value(design: Expr) -> Expr:
    name = "c" if design == X else "c_R"
    return computed(name, reference.durbin_watson_critical, design, alpha)


def serial_structure(sample: Sample) -> Values:
    rows, ar1 = sample.n, sample.generator("ρ").integers(-3, 4) / 4
    gaps = np.abs(np.subtract.outer(np.arange(rows), np.arange(rows)))
    return {
        rho: ar1,
        Sigma: ar1**gaps,
        differences: np.diff(np.eye(rows), axis=0),
        lagged: np.eye(rows, k=-1),
        bartlett: np.maximum(1 - gaps / (math.isqrt(rows) + 1), 0),
    }


gls_at_rho_hat = computed(
    r"\hat\beta^{\mathrm{GLS}}(\hat\rho)",
    lambda *data: known_rho(*data).coef,
    X,
    y,
    rho_hat,
    rows="k",
)
b_gls = Named("b_GLS", call("gls", X, y, Sigma), r"\hat\beta^{\mathrm{GLS}}")

ar1_remedies = Claim(
    id="ar1-remedies",
    title="How far the remedies go",
    says=r"GLS with the true $\rho$ is exact. Prais–Winsten estimates $\rho$, and on these "
    r"designs falls short by less than $2/(n(1-\rho))$. Newey–West with lag $\sqrt n$ keeps the "
    "least squares slope, and closes the gap only as a square root. The Durbin–Watson test has "
    "exact size when its critical value $c$ is worked out for the design at hand. In the formulas "
    r"$\Delta$ takes differences, $B$ lags by one row and $K$ holds Bartlett's weights.",
    given=[MODEL, RANK, INEXACT],
    control=NOMINAL,
    needs="NS",
    evidence=[
        Study(
            states=[*COMPARED, coverage(by_newey_west) >= 1 - alpha - 1 / sqrt(effective_rows)],
            scene=Sweep(
                axis="n",
                families={"": partial(trend, ar1=0.6)},
                points=(20, 50, 100, 200, 400),
                shows=[("Coverage at ρ = 0.6", method) for method in METHODS],
                log_axis=True,
            ),
            replicates=5 * 10**4,
        ),
        Study(
            states=COMPARED,
            scene=Sweep(
                axis="ρ",
                families={"": partial(trend, 50)},
                points=CORRELATIONS,
                curve=FINELY,
                shows=[("Coverage at n = 50", method) for method in METHODS],
            ),
            replicates=5 * 10**4,
        ),
        Study(
            states=[Equal(chance(d <= critical_value(X)), alpha)],
            scene=trend(10, 0).but({R: np.eye(2, 1)}),
            control=Control(
                "Another design's critical value will do.",
                Equal(chance(d <= critical_value(X_R)), alpha),
            ),
        ),
        Property(
            states=[
                returns(d.body, squared_norm(differences @ e) / SSE),
                Equal(result_of(r"\hat\beta^{\mathrm{AR}}", known_rho, "coef"), b_gls),
                Equal(rho_hat, e.T @ lagged @ e / SSE),
                Equal(result_of(r"\hat\beta^{\mathrm{PW}}", prais_winsten, "coef"), gls_at_rho_hat),
                Equal(
                    result_of(r"\mathrm{SE}^{\mathrm{NW}}", newey_west, "se")[j] ** 2,
                    scores.T @ bartlett @ scores,
                ),
            ],
            values=serial_structure,
            control=Control(
                "Least squares is GLS already.",
                Equal(b, b_gls),
                values=AR1_SIGMA,
            ),
        ),
    ],
)

CLAIMS = [ar1_effects, ar1_remedies]
