"""§5: the overall F test, t tests and partial F tests."""

import numpy as np

from claims.calls import Where, at, call, chance, member, returns
from claims.claim import Claim, Control, Proof, Property, Study
from claims.evidence.evaluation import Values
from claims.evidence.samples import Sample
from claims.scenes import BLANK, SMALL_X
from claims.vocabulary import (
    ALL_BUT_J,
    H_R,
    NO_INTERCEPT,
    NO_SLOPES,
    REDUCED,
    REDUCED_FIT,
    SSE_R,
    X_R,
    J,
    R,
    all_but_one,
    power,
    q,
    x_j,
    x_left,
)
from derivations.expressions import Named, Size, SumOver, Symbol
from derivations.functions import (
    absolute,
    full_column_rank,
    idempotent,
    rank,
    sqrt,
    squared_norm,
    symmetric,
)
from derivations.notation import (
    A3,
    DF,
    INEXACT,
    INT,
    MODEL,
    MSE,
    MSR,
    RANK,
    SLOPES,
    SSE,
    SSR,
    SST,
    C,
    H,
    I_n,
    X,
    alpha,
    b,
    beta,
    e,
    first,
    i,
    j,
    k,
    nu,
    ones,
    p,
    s,
    sigma2,
    x0,
    y,
    y_bar,
    y_hat,
)
from derivations.statements import (
    ChiSquared,
    Distributed,
    Equal,
    FisherF,
    Independent,
    Normal,
    StudentT,
    assume,
    chain,
)

cross_term = SumOver(e[i] * (y_hat[i] - y_bar), i)

sst_decomposition = Claim(
    id="sst-decomposition",
    title="The total sum of squares splits in two",
    says="The cross term vanishes because the residuals are orthogonal to the fitted values and "
    "to the column of ones.",
    states=[Equal(SST, SSR + SSE)],
    given=[RANK, INT],
    control=Control(
        "There is no intercept.", given=[RANK], where={SST: SST, SSR: SSR}, values=NO_INTERCEPT
    ),
    needs="PN",
    evidence=[
        Proof(
            steps=[
                Equal(SST, SSE + SSR + 2 * cross_term),
                Equal(cross_term, e.T @ y_hat - y_bar * e.T @ ones),
                Equal(e.T @ y_hat, 0),
                Equal(e.T @ ones, 0),
            ]
        ),
        Property(states=[Equal(SST, SSR + SSE), Equal(SST, SST.body), Equal(SSR, SSR.body)]),
        Property(
            states=[returns(call("r_squared", X, y), SSR / SST)],
            control=Control(
                "$R^2$ is measured about zero.",
                returns(call("r_squared", X, y), y_hat.T @ y_hat / (y.T @ y)),
            ),
        ),
    ],
)

F = Named("F", MSR / MSE)
signal = Named("δ", squared_norm((H - J) @ X @ beta) / sigma2, r"\delta")
p_overall = Named("p_F", member(call("f_test", X, y), 1), r"\text{p-value}")
intercept = Symbol("β₀", latex=r"\beta_0")
NULL_OF_NO_SLOPES = assume("H₀", Equal(beta, intercept * first), meaning="every slope is zero")
central, noncentral = Distributed(F, FisherF(p, nu)), Distributed(F, FisherF(p, nu, signal))

overall_f = Claim(
    id="overall-f",
    title="The overall F test",
    says=r"The two sums of squares are independent chi-squares. With no slopes, their ratio of "
    r"means is $F_{p,\nu}$; otherwise it is noncentral, and that law gives the power.",
    given=[MODEL, RANK, DF, SLOPES, INT, A3],
    where={F: member(call("f_test", X, y), 0)},
    control=Control(
        "The numerator has $p + 1$ degrees of freedom.",
        Distributed(F, FisherF(p + 1, nu)),
        scene=NO_SLOPES,
    ),
    needs="PS",
    evidence=[
        Proof(
            steps=[
                Equal(SSR, y.T @ (H - J) @ y),
                idempotent(H - J),
                Equal(rank(H - J), p),
                Distributed(SSR / sigma2, ChiSquared(p)),
                Distributed(SSE / sigma2, ChiSquared(nu)),
                Independent(SSR, SSE),
            ],
            states=[central],
            given=[MODEL, RANK, DF, SLOPES, INT, A3, NULL_OF_NO_SLOPES],
        ),
        Proof(
            steps=[Distributed(SSR / sigma2, ChiSquared(p, signal))],
            states=[noncentral],
            control=Control("It is central whatever the slopes.", central),
        ),
        Study(states=[central, Equal(chance(p_overall <= alpha), alpha)], scene=NO_SLOPES),
        Study(
            states=[noncentral, Equal(chance(p_overall <= alpha), power(p, signal))],
            control=Control("It is central whatever the slopes.", central),
        ),
    ],
)

null = Symbol("β⁰", latex=r"\beta_j^{0}")
t = Named("t", (b[j] - null) / (s * sqrt(C[j, j])))
p_t = Named("p_t", member(call("t_test", X, y, j, null), 1), r"\text{p-value}")
T_TEST: Where = {t: member(call("t_test", X, y, j, null), 0)}
TRUE_NULL = assume("H₀", Equal(beta[j], null), meaning="the null value is the true one")

coefficient_t = Claim(
    id="coefficient-t",
    title="The t test of one coefficient",
    says="A normal error, divided by an independent estimate of its standard deviation, follows "
    "Student's law. The null value need not be zero.",
    states=[Distributed(t, StudentT(nu))],
    given=[MODEL, RANK, DF, A3, TRUE_NULL],
    where=T_TEST,
    control=Control("It is standard normal.", Distributed(t, Normal(0, 1))),
    needs="PS",
    evidence=[
        Proof(
            steps=[
                Distributed(b[j], Normal(beta[j], sigma2 * C[j, j])),
                Distributed(SSE / sigma2, ChiSquared(nu)),
                Independent(b[j], SSE),
            ]
        ),
        Study(
            states=[Distributed(t, StudentT(nu)), Equal(chance(p_t <= alpha), alpha)],
            where={null: beta[j]},
        ),
        Property(
            states=[returns(T_TEST[t], t.body)],
            given=[RANK, INEXACT],
            control=Control("The null value is ignored.", Equal(t, b[j] / (s * sqrt(C[j, j])))),
        ),
    ],
)

partial_effect = Claim(
    id="partial-effect",
    title="A coefficient is an effect with the rest held fixed",
    says=r"A unit more of predictor $j$ moves the mean by $\beta_j$, and $\beta_0$ is the mean "
    "where all predictors are zero. The estimate is the slope on what is left of column $j$ once "
    "the others are projected out (Frisch, Waugh and Lovell).",
    states=[
        Equal((x0 + j).T @ beta - x0.T @ beta, beta[j]),
        Equal(first.T @ beta, beta[first]),
        Equal(b[j], x_left.T @ y / (x_left.T @ x_left)),
    ],
    given=[RANK, ALL_BUT_J],
    control=Control(
        "It is the slope of the simple regression on that predictor.",
        Equal(b[j], x_j.T @ (I_n - J) @ y / (x_j.T @ (I_n - J) @ x_j)),
    ),
    needs="PN",
    evidence=[
        Proof(
            steps=[
                Equal(y, X_R @ R.T @ b + x_j * b[j] + e),
                Equal(x_left.T @ X_R, 0),
                Equal(x_left.T @ e, 0),
                *chain(
                    x_left.T @ y,
                    x_left.T @ (X_R @ R.T @ b + x_j * b[j] + e),
                    x_left.T @ x_left * b[j],
                ),
                Equal(x_left.T @ y, x_left.T @ x_left * b[j]),
                Equal(j.T @ C @ X.T @ x_left, 1),  # so x̃ is not zero
            ]
        ),
        Property(values=all_but_one),
    ],
)

W = Symbol("W", "n", "r")
SSE_W = Named("SSE_W", y.T @ (I_n - W @ (W.T @ W).inv @ W.T) @ y, r"\mathrm{SSE}_W")
extra = Equal(SSE_R - SSE, y.T @ (H - H_R) @ y)


def some_columns(sample: Sample) -> Values:
    rng = sample.generator("kept")
    slopes = rng.permutation(np.arange(1, sample.k))[: rng.integers(sample.k - 1)]
    return {R: np.eye(sample.k)[:, [0, *slopes]]}


extra_sum_of_squares = Claim(
    id="extra-sum-of-squares",
    title="The extra sum of squares",
    says="Dropping $q$ columns raises the residual sum of squares by the squared length of a "
    "projection of $y$ onto $q$ dimensions, so it never lowers it.",
    states=[extra, symmetric(H - H_R), idempotent(H - H_R), Equal(rank(H - H_R), q), SSE_R >= SSE],
    given=[RANK, REDUCED],
    where=REDUCED_FIT,
    control=Control(
        "Any smaller model fits worse, nested or not.",
        SSE_W >= SSE,
        given=[RANK, assume("W smaller", full_column_rank(W), k > Size("r"))],
        values={W: np.column_stack([np.ones(7), [1, 0, 3, 1, 4, 2, 5]]), R: np.eye(3, 2)},
    ),
    needs="PN",
    evidence=[Proof(steps=[Equal(H @ H_R, H_R)]), Property(values=some_columns)],
)

F_partial = Named("F", ((SSE_R - SSE) / q) / (SSE / nu))
dropping_two = call("partial_f_test", X, y, (at(3, "k"), at(1, "k")))
p_partial = Named("p_F", member(dropping_two, 1), r"\text{p-value}")
FOUR_COLUMNS = BLANK.but(
    {
        X: np.column_stack([SMALL_X, [2, 5, 1, 1, 4, 0, 3]]),
        R: np.eye(4)[:, [0, 2]],
        beta: [2, 0, 1, 0],
    }
)

partial_f = Claim(
    id="partial-f",
    title="The partial F test",
    says="If the dropped coefficients are zero, the extra sum of squares is a chi-square on $q$ "
    "degrees of freedom, independent of the full model's residuals.",
    states=[Distributed(F_partial, FisherF(q, nu))],
    given=[
        MODEL,
        RANK,
        DF,
        A3,
        REDUCED,
        assume("q ≥ 1", k > Size("r"), meaning="some column is dropped"),
        assume(
            "H₀",
            Equal(beta, R @ Symbol("θ", "r", latex=r"\theta")),
            meaning="the reduced model is true",
        ),
    ],
    where={F_partial: member(dropping_two, 0), **REDUCED_FIT},
    control=Control(
        "The reduced model's sum of squares is the denominator.",
        Distributed(((SSE_R - SSE) / q) / (SSE_R / nu), FisherF(q, nu)),
    ),
    needs="PS",
    evidence=[
        Proof(
            steps=[
                extra,
                Distributed((SSE_R - SSE) / sigma2, ChiSquared(q)),
                Distributed(SSE / sigma2, ChiSquared(nu)),
                Independent(SSE_R - SSE, SSE),
            ]
        ),
        Study(
            states=[
                Distributed(F_partial, FisherF(q, nu)),
                Equal(chance(p_partial <= alpha), alpha),
            ],
            scene=FOUR_COLUMNS,
        ),
    ],
)

dropping_j = call("partial_f_test", X, y, (j,))
ZERO_NULL = assume("null 0", Equal(null, 0), meaning="the t test is of βⱼ = 0")

t_squared_is_f = Claim(
    id="t-squared-is-f",
    title="For one coefficient, F is t squared",
    says="Dropping one column and testing its coefficient against zero are the same test.",
    states=[Equal(F_partial, t**2)],
    given=[RANK, DF, INEXACT, ALL_BUT_J, ZERO_NULL],
    where={**T_TEST, F_partial: member(dropping_j, 0)},
    control=Control("$F = |t|$.", Equal(F_partial, absolute(t))),
    needs="PN",
    evidence=[
        Proof(
            steps=[
                Equal(q, 1),
                Equal((X_R.T @ X_R).inv, R.T @ (C - C @ j @ j.T @ C / C[j, j]) @ R),
                Equal(SSE_R - SSE, b[j] ** 2 / C[j, j]),
            ]
        ),
        Property(
            states=[
                Equal(F_partial, t**2),
                Equal(Named("p_F", member(dropping_j, 1), r"\text{p-value of }F"), p_t),
            ],
            values=lambda sample: {**all_but_one(sample), null: 0},
        ),
    ],
)

CLAIMS = [
    sst_decomposition,
    overall_f,
    coefficient_t,
    partial_effect,
    extra_sum_of_squares,
    partial_f,
    t_squared_is_f,
]
