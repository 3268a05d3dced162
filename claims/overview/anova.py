"""One-way analysis of variance as a regression."""

import numpy as np

import reference_impl as reference
from claims.calls import call, computed, member
from claims.claim import Claim, Control, Property
from claims.evidence.evaluation import Values
from claims.evidence.samples import Sample
from claims.implementation import Array
from claims.vocabulary import X_R, R
from derivations.expressions import Named
from derivations.notation import (
    INEXACT,
    RANK,
    X,
    y,
)
from derivations.statements import Equal
from reference_impl import Design


def anova_f(design: Design, y: Array) -> float:
    groups = design.X[:, 1:] @ np.arange(1, design.k)
    return float(reference.one_way_anova(groups, y).between.f)


def dummies(sample: Sample) -> Values:
    groups = sample.generator("groups").permutation(sample.n) % sample.k
    return {X: np.column_stack([np.ones(sample.n), np.eye(sample.k)[groups, 1:]])}


F_anova = computed(r"F_{\mathrm{ANOVA}}", anova_f, X, y)
F_overall = Named("F", member(call("f_test", X, y), 0), r"F_{\mathrm{regression}}")

anova_is_regression = Claim(
    id="anova-is-regression",
    title="Analysis of variance is a regression",
    says="Give each group but one a column of zeros and ones. The test that the groups share a "
    "mean is then the overall $F$ test.",
    states=[Equal(F_anova, F_overall)],
    given=[RANK, INEXACT],
    control=Control(
        "One column that codes the groups 0, 1, 2 will do.",
        where={F_overall: member(call("f_test", X_R, y), 0)},
        values={R: [[1, 0], [0, 1], [0, 2]]},
    ),
    needs="N",
    evidence=[Property(values=dummies)],
)

CLAIMS = [anova_is_regression]
