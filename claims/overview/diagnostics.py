"""Residuals, leverage, influence and collinearity."""

from fractions import Fraction

import numpy as np

import reference_impl as reference
from claims.calls import Where, call, computed, from_scratch
from claims.claim import Claim, Control, Proof, Property, Study
from claims.evidence.evaluation import Values
from claims.evidence.samples import Sample
from claims.implementation import Array
from claims.scenes import SKEWED, SMALL_X, Scene, Sweep
from claims.vocabulary import (
    ALL_BUT_J,
    DISTINCT,
    X_R,
    J,
    R,
    other,
    slope,
    without_the_ones,
    x_j,
    x_left,
)
from derivations.expressions import Identity, Named, Symbol
from derivations.functions import Cov, E, Var, full_column_rank, sqrt, squared_norm
from derivations.notation import (
    A1,
    A2,
    A3,
    DF,
    INEXACT,
    INT,
    LEVERAGE,
    MODEL,
    RANK,
    SSE,
    C,
    H,
    I_k,
    I_n,
    X,
    b,
    beta,
    e,
    first,
    h_ii,
    i,
    j,
    k,
    n,
    nu,
    p,
    r_i,
    s2,
    sigma2,
    y,
    y_hat,
)
from derivations.statements import Distributed, Equal, StudentT, assume
from reference_impl import Design
from simulations import laws

any_pair = Equal(Cov(e[i], e[other]), sigma2 * (i.T @ other - H[i, other]))

residual_correlation = Claim(
    id="residual-correlation",
    title="Residuals are correlated, though the errors are not",
    says="They all come from one fit: a high observation lifts the line, and so lowers the "
    "residuals of its neighbours.",
    states=[Equal(Cov(e[i], e[other]), -sigma2 * H[i, other])],
    given=[MODEL, RANK, A2, DISTINCT],
    control=Control(
        "They are uncorrelated.", Equal(Cov(e[i], e[other]), sigma2 * (1 - h_ii) * (i.T @ other))
    ),
    needs="PS",
    evidence=[Proof(steps=[any_pair]), Study(states=[any_pair], scene=SKEWED)],
)

x_i = Named("xᵢ", X.T @ i, "x_i")
centred = Named("X_c", (I_n - J) @ X @ R, "X_c")
H_centred = Named("H_c", centred @ (centred.T @ centred).inv @ centred.T, "H_c")
spread = Named("S_x", centred.T @ centred / (n - 1), "S_x")
mahalanobis = Named("D²", (n - 1) * H_centred[i, i], "D_i^2")
from_the_centre = Equal(h_ii, 1 / n + mahalanobis / (n - 1))
PREDICTORS = assume(
    "R drops 1",
    Equal(R @ R.T, I_k - first @ first.T),
    Equal(R.T @ R, Identity("r")),
    meaning="XR is the predictors without the column of ones",
)

leverage = Claim(
    id="leverage",
    title="Leverage is distance from the centre of the predictors",
    says="It is a function of $X$ alone, and lies between 0 and 1. With an intercept it is $1/n$ "
    "at the predictors' mean, and grows with the squared Mahalanobis distance $D_i^2$.",
    states=[
        Equal(h_ii, x_i.T @ C @ x_i),
        h_ii >= 0,
        h_ii <= 1,
        from_the_centre,
        Equal(mahalanobis, (centred @ spread.inv @ centred.T)[i, i]),
    ],
    given=[RANK, DF, INT, PREDICTORS],
    control=Control(
        "It is at least $1/n$ without an intercept too.",
        h_ii >= 1 / n,
        given=[RANK],
        values={X: SMALL_X[:, 1:], i: 3, R: np.eye(2, 1)},
    ),
    needs="PN",
    evidence=[
        Proof(
            steps=[
                Equal(R.T @ first, 0),
                Equal(R.T @ C @ X.T @ centred, Identity("r")),
                full_column_rank(centred),
                Equal(X, J @ X + centred @ R.T),
                Equal(H_centred @ X, centred @ R.T),
                Equal(H, J + H_centred),
                from_the_centre,
                Equal(spread.inv, (n - 1) * (centred.T @ centred).inv),
            ]
        ),
        Property(values=without_the_ones),
    ],
)

without_i = Named("I₍ᵢ₎", I_n - i @ i.T, "I_{(i)}")
b_without = Named("b₍ᵢ₎", (X.T @ without_i @ X).inv @ X.T @ without_i @ y, r"\hat{\beta}_{(i)}")
K = Symbol("K", "m", "n")  # keeps every row but one
REFITTED: Where = {b_without: call("ols", K @ X, K @ y)}
deletion = Equal(b_without - b, -C @ x_i * e[i] / (1 - h_ii))
updated = C + C @ x_i @ x_i.T @ C / (1 - h_ii)
sherman_morrison = [
    Equal(updated @ (X.T @ without_i @ X), I_k),
    Equal((X.T @ without_i @ X).inv, updated),
]
changes = computed(
    r"\text{changes}",
    lambda design, y: reference.deletion_changes(design.fit(y)),
    X,
    y,
    rows="n",
    cols="k",
)
external = computed(
    "t", lambda design, y: reference.externally_studentized(design.fit(y)), X, y, rows="n"
)


def dropping_a_row(sample: Sample) -> Values:
    row = sample.generator("row").integers(sample.n)
    return {i: row, K: np.delete(np.eye(sample.n), row, axis=0)}


def with_an_outlier(sample: Sample) -> Values:
    values, height = dropping_a_row(sample), sample.generator("outlier").choice([0, 10])
    return {**values, y: sample.y + height * np.ptp(sample.y) * np.eye(sample.n)[values[i]]}


def weightless(design: Design, y: Array, row: int) -> Array:
    return Design(design.X, weights=np.arange(design.n) != row).fit(y).se


s2_without = Named("s²₍ᵢ₎", (SSE - e[i] ** 2 / (1 - h_ii)) / (nu - 1), r"\hat\sigma^2_{(i)}")
t_i = computed(
    "t_i", lambda design, y, row: reference.externally_studentized(design.fit(y))[row], X, y, i
)
se_weightless = computed(
    r"\text{SE at weight }0", weightless, X, y, i, rows="k", like="standard_errors"
)
STILL_INEXACT = assume(
    "SSE₍ᵢ₎ > 0",
    r_i**2 < nu * Fraction(9999, 10000),
    meaning="the other rows are far from a perfect fit",
)


case_deletion = Claim(
    id="case-deletion",
    title="Dropping an observation needs no new fit",
    says="The change follows from its residual and its leverage. Studentizing that residual by "
    "the fit without it gives $t_i$, which does follow Student's law.",
    states=[deletion],
    given=[RANK, LEVERAGE],
    where=REFITTED,
    control=Control("$1 - h_{ii}$ is left out.", Equal(b_without - b, -C @ x_i * e[i])),
    needs="PNS",
    evidence=[
        Proof(steps=sherman_morrison),
        Property(states=[deletion, Equal(changes.T @ i, b_without - b)], values=dropping_a_row),
        Study(
            states=[Distributed(external[i], StudentT(nu - 1))],
            given=[MODEL, RANK, A3, LEVERAGE],
            control=Control(r"It follows $t_\nu$.", Distributed(external[i], StudentT(nu))),
            replicates=2 * 10**6,
        ),
        Property(
            states=[
                Equal(s2_without, from_scratch(s2_without.body)),
                Equal(t_i, e[i] / sqrt(s2_without * (1 - h_ii))),
                Equal(se_weightless[j], sqrt(s2_without * updated[j, j])),
            ],
            given=[RANK, LEVERAGE, STILL_INEXACT],
            where={s2_without: call("sigma2", K @ X, K @ y)},
            values=with_an_outlier,
            control=Control("The row may stay in the estimate of $\\sigma$.", Equal(t_i, r_i)),
        ),
    ],
)

cook = Named("Dᵢ", squared_norm(X @ b - X @ b_without) / (k * s2), "D_i")
cooks_formula = Equal(cook, r_i**2 * h_ii / (k * (1 - h_ii)))

cooks_distance = Claim(
    id="cooks-distance",
    title="Influence is residual times leverage",
    says="Cook's distance measures how far the fitted values move when an observation is dropped. "
    "It is large only when both the studentized residual and the leverage play a part.",
    states=[cooks_formula],
    given=[RANK, DF, LEVERAGE, INEXACT],
    where={cook: i.T @ call("cooks_distance", X, y), **REFITTED},
    control=Control("The divisor is $p$.", Equal(p * cook, r_i**2 * h_ii / (1 - h_ii))),
    needs="PN",
    evidence=[
        Proof(
            steps=[
                *sherman_morrison,
                deletion,
                Equal(squared_norm(X @ b - X @ b_without), h_ii * e[i] ** 2 / (1 - h_ii) ** 2),
            ]
        ),
        Property(states=[cooks_formula, Equal(cook, cook.body)], values=dropping_a_row),
    ],
)

variation = Named("Sⱼⱼ", x_j.T @ (I_n - J) @ x_j, "S_{jj}")
explained = Named("Rⱼ²", 1 - x_left.T @ x_left / variation, "R_j^2")
VIF = Named("VIF", 1 / (1 - explained), r"\mathrm{VIF}_j")
fitted_error = E(squared_norm(y_hat - X @ beta) / n)
inflations = computed(
    r"\text{variance inflation}", lambda design: reference.variance_inflation(design)[1], X
)


def inflated_by(factor: float) -> Scene:
    """Two predictors of unit length, correlated so as to give this VIF."""
    one, two = np.linalg.qr(SMALL_X)[0][:, 1:].T
    design = np.column_stack(
        [np.ones(len(one)), one, one * np.sqrt(1 - 1 / factor) + two / np.sqrt(factor)]
    )
    return SKEWED.but(
        {X: design, sigma2: 1, R: np.eye(3)[:, [0, 2]]}, errors=laws.BOUNDED_SYMMETRIC
    )


multicollinearity = Claim(
    id="multicollinearity",
    title="Collinearity blurs the coefficients, not the fit",
    says="As the other columns come to explain predictor $j$, the variance of its coefficient "
    "grows without bound. The fitted values are as precise as ever.",
    states=[Equal(Var(b[j]), sigma2 * VIF / variation), Equal(fitted_error, sigma2 * k / n)],
    given=[
        MODEL,
        RANK,
        INT,
        A1,
        A2,
        ALL_BUT_J,
        assume("j ≥ 1", Equal(first.T @ j, 0), meaning="j is a slope"),
    ],
    control=Control(
        "The fitted values degrade too.",
        Equal(fitted_error, sigma2 * VIF * k / n),
        scene=inflated_by(10),
    ),
    needs="PS",
    evidence=[
        Proof(
            steps=[
                Equal(Var(b[j]), sigma2 * C[j, j]),
                Equal(j.T @ R, 0),
                Equal(j.T @ C @ X.T @ ((I_n - J) @ x_j), 1),
                Equal(variation, squared_norm((I_n - J) @ x_j)),
                Equal((X_R.T @ X_R).inv, R.T @ (C - C @ j @ j.T @ C / C[j, j]) @ R),
                Equal(x_left, X @ C @ j / C[j, j]),
                Equal(x_left.T @ x_left, 1 / C[j, j]),
                Equal(1 - explained, 1 / (variation * C[j, j])),
                Equal(VIF, variation * C[j, j]),
            ]
        ),
        Study(
            where={j: slope},
            scene=Sweep(
                axis="VIF",
                families={"": inflated_by},
                points=(1, 3, 10, 30),
                curve=tuple(np.geomspace(1, 30, 16)),
                shows=[("Variance", "of the slope"), ("Variance", "of the fitted values")],
                log_axis=True,
            ),
        ),
        Property(
            states=[Equal(inflations, VIF)],
            values=lambda sample: {j: 1, R: np.delete(np.eye(sample.k), 1, axis=1)},
            control=Control("It is $1/R_j^2$.", Equal(inflations, 1 / explained)),
        ),
    ],
)

CLAIMS = [residual_correlation, leverage, case_deletion, cooks_distance, multicollinearity]
