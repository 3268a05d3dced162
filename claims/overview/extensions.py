"""Generalised least squares changes the covariance; a generalised linear model, the law of y."""

from fractions import Fraction

import numpy as np
from scipy.special import expit

import reference_impl as reference
from claims.calls import Call, call, coverage, member, returns
from claims.claim import Claim, Control, Proof, Property, Study
from claims.evidence.evaluation import Values
from claims.evidence.samples import Sample
from claims.implementation import Array
from claims.scenes import BLANK, CORRELATED, Sigma
from claims.vocabulary import ANY_COVARIANCE, DEFINITE, slope
from derivations.expressions import Expr, Named, SumOver, Symbol
from derivations.functions import E, Var, exp, log, normal_quantile, sqrt
from derivations.notation import A1, MODEL, RANK, C, X, alpha, b, beta, first, i, j, nu, y
from derivations.statements import Covers, Equal, Invertible, assume
from reference_impl import Design

information = X.T @ Sigma.inv @ X
b_gls = Named("b_Σ", information.inv @ X.T @ Sigma.inv @ y, r"\hat{\beta}_\Sigma")
L = Symbol("L", "n", "n")
ROOT = assume("Σ = LL'", Equal(Sigma, L @ L.T), Invertible(L), meaning="L⁻¹ whitens the errors")
X_white, y_white = Named("X*", L.inv @ X, "X_*"), Named("y*", L.inv @ y, "y_*")
b_white = Named("b*", (X_white.T @ X_white).inv @ X_white.T @ y_white, r"\hat{\beta}_*")


def weighted_loss(coefficients: Expr) -> Expr:
    return (y - X @ coefficients).T @ Sigma.inv @ (y - X @ coefficients)


def dense_covariance(sample: Sample) -> Values:
    """Quarters, so that LL' is exact in floating point."""
    rng = sample.generator("Σ")
    root = np.tril(rng.integers(-1, 2, (sample.n, sample.n)) / 4, -1)
    root += np.diag(rng.integers(1, 3, sample.n))
    return {L: root, Sigma: root @ root.T}


gap = Equal(
    weighted_loss(beta) - weighted_loss(b_gls), (beta - b_gls).T @ information @ (beta - b_gls)
)
minimises = [gap, weighted_loss(beta) >= weighted_loss(b_gls), Equal(b_gls, b_white)]
moments = [Equal(E(b_gls), beta), Equal(Var(b_gls), information.inv)]
no_larger = C @ X.T @ Sigma @ X @ C >= information.inv
D = Named("D", C @ X.T - information.inv @ X.T @ Sigma.inv)
b_upside_down = (X.T @ Sigma @ X).inv @ X.T @ Sigma @ y
UPSIDE_DOWN = r"$\Sigma$ takes the place of $\Sigma^{-1}$."

gls = Claim(
    id="gls",
    title="Generalised least squares",
    says="Weighting by the inverse covariance is ordinary least squares on whitened data. So it is "
    "unbiased, and at least as precise as ordinary least squares on the data as they are.",
    given=[RANK, DEFINITE, ROOT],
    where={b_gls: call("gls", X, y, Sigma), b_white: call("ols", X_white, y_white)},
    control=Control(UPSIDE_DOWN, Equal(b_upside_down, b_white)),
    needs="PNS",
    evidence=[
        Proof(states=minimises, steps=[Equal(X.T @ Sigma.inv @ (y - X @ b_gls), 0)]),
        Proof(
            steps=[Equal(no_larger.left - no_larger.right, D @ Sigma @ D.T)],
            states=[*moments, no_larger],
            given=[MODEL, RANK, A1, ANY_COVARIANCE, DEFINITE],
            control=Control(UPSIDE_DOWN, Equal(Var(b_upside_down), information.inv)),
        ),
        Property(
            states=[
                *minimises,
                no_larger,
                returns(
                    j.T @ call("gls_standard_errors", X, y, Sigma),
                    sqrt(weighted_loss(b_gls) / nu * information.inv[j, j]),
                ),
            ],
            values=dense_covariance,
        ),
        Study(
            states=moments,
            given=[MODEL, RANK, A1, ANY_COVARIANCE, DEFINITE],
            scene=CORRELATED,
            control=Control(UPSIDE_DOWN, Equal(Var(b_upside_down), information.inv)),
        ),
    ],
)

counts, outcomes = Symbol("c", "n"), Symbol("z", "n")


def mle(family: str, response: Expr, name: str = "") -> Named:
    fit = Call(
        lambda design, y: reference.glm_fit(design, y, family).coef,
        (X, response),
        "k",
        accuracy=1e-10,
    )
    return Named(f"b_{family}{name}", fit, rf"\hat\beta_{{\text{{{family}{name}}}}}")


def score(response: Expr, mean: Expr) -> Equal:
    return Equal(SumOver(X.T @ i * (response[i] - mean), i), 0)


def logistic_mean(coefficients: Expr) -> Expr:
    return 1 / (1 + exp(-(X @ coefficients)[i]))


def counts_and_outcomes(sample: Sample) -> Values:
    """k independent rows appear twice, once with each outcome, so that nothing separates them."""
    rng, k = sample.generator("glm"), sample.k
    design = np.column_stack([np.ones(3 * k), np.tile(np.eye(k)[:, 1:], (3, 1))])
    design[2 * k :, 1:] += np.round(rng.standard_normal((k, k - 1)), 1)
    return {
        X: design,
        y: rng.standard_normal(3 * k),
        outcomes: np.r_[np.zeros(k), np.ones(k), rng.integers(2, size=k)],
        counts: 1 + rng.poisson(2, 3 * k),
    }


DOSES = np.column_stack([np.ones(200), np.linspace(-2, 2, 200)])
EFFECT = np.array([0.3, 0.7])


def responses(rng: np.random.Generator, size: int) -> Values:
    linear = (DOSES @ EFFECT)[:, None]
    return {
        outcomes: rng.random((len(DOSES), size)) < expit(linear),
        counts: rng.poisson(np.exp(linear), (len(DOSES), size)),
    }


def wald_coverage(family: str, response: Expr) -> Named:
    def slope_and_error(design: Design, y: Array) -> list[Array]:
        fit = reference.glm_fit(design, y, family)
        return [fit.coef[1], fit.se[1]]

    both = Call(slope_and_error, (X, response), 2)
    estimate = Named(f"b_{family}", member(both, 0), rf"\hat\beta_{{1,\text{{{family}}}}}")
    half_width = normal_quantile(1 - alpha / 2) * Named("SE", member(both, 1), r"\mathrm{SE}")
    return coverage(Covers(estimate, half_width, beta[slope], 1 - alpha))


WALD = [wald_coverage("logistic", outcomes), wald_coverage("poisson", counts)]
b_poisson = mle("poisson", counts)

glm = Claim(
    id="glm",
    title="Generalised linear models",
    says="For outcomes $z$ and counts $c$, the maximum likelihood fit makes the residuals "
    "orthogonal to the columns, as least squares does, and the Gaussian case is least squares. It "
    r"is no GLS, which is linear in $y$: doubling the counts only adds $\log 2$ to the intercept. "
    "With 200 rows, Wald intervals cover to within a point of nominal.",
    given=[RANK],
    needs="NS",
    evidence=[
        Property(
            states=[
                score(outcomes, logistic_mean(mle("logistic", outcomes))),
                score(counts, exp((X @ b_poisson)[i])),
                Equal(mle("gaussian", y), b),
                Equal(mle("poisson", 2 * counts, ", doubled"), b_poisson + log(2) * first),
            ],
            values=counts_and_outcomes,
            control=Control(
                "Least squares solves the logistic equations.",
                score(outcomes, logistic_mean(Named("b", call("ols", X, outcomes), r"\hat\beta"))),
            ),
        ),
        Study(
            states=[
                *(covers >= 1 - alpha - Fraction(1, 100) for covers in WALD),
                *(covers <= 1 - alpha + Fraction(1, 100) for covers in WALD),
            ],
            scene=BLANK.but(
                {X: DOSES, beta: EFFECT},
                also_draw=responses,
                note="Bernoulli and Poisson responses",
            ),
            replicates=2 * 10**4,
            control=Control(
                "Least squares on the outcomes covers the logistic slope.",
                wald_coverage("gaussian", outcomes) >= 1 - alpha - Fraction(1, 100),
            ),
        ),
    ],
)

CLAIMS = [gls, glm]
