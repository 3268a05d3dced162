"""Tiny whole-number problems, where every kind of degeneracy is common and the truth is plain."""

from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import reference_impl as ref
from reference_impl.contract import CONTRACT


@st.composite
def problems(draw):
    n, k = draw(st.integers(1, 7)), draw(st.integers(1, 4))
    data = draw(arrays(float, (n, k + 1), elements=st.integers(-2, 2), fill=st.nothing()))
    return data[:, :k], data[:, k]


def spans(X, v):
    return np.linalg.matrix_rank(np.column_stack([X, v])) == np.linalg.matrix_rank(X)


@settings(max_examples=200)
@given(problems(), st.sampled_from([1, 0.1, 1 / 3]), st.booleans())
def test_the_rounding_rule_finds_the_structure_of_the_unrounded_data(problem, unit, as_block):
    X, y = problem
    fit = ref.Design(X * unit).fit(unit * (y[:, None] if as_block else y))
    n, k = X.shape
    assert fit.rank == np.linalg.matrix_rank(X)
    assert (fit.perfect, fit.has_constant) == (spans(X, y), spans(X, np.ones(n)))
    assert_array_equal(fit.leverage == 1, [spans(X, row) for row in np.eye(n)])
    assert_array_equal(~np.isnan(fit.coef.ravel()), [spans(X.T, row) for row in np.eye(k)])
    assert_allclose(fit.fitted.ravel(), unit * X @ np.linalg.pinv(X) @ y, atol=1e-12)
    total, regression, error = fit.sums_of_squares
    assert_allclose(total, regression + error, atol=1e-12)


@settings(max_examples=60)
@given(problems())
def test_single_and_block_fits_are_undefined_in_the_same_places(problem):
    X, y = problem
    n, k = X.shape
    given = {"j": k - 1, "null": 0, "drop": [0], "alpha": 0.1, "a": X[0], "x0": np.ones(k)}
    given |= {"X": ref.Design(X), "kind": "HC2", "Sigma": np.eye(n) + 0.5, "lam": 0.7}

    def outcome(function, response):
        with suppress(ref.RegressionError):
            return np.ravel(
                function.reference(*map({**given, "y": response}.get, function.arguments))
            )
        return "refused"

    for function in CONTRACT.values():
        single, block = outcome(function, y), outcome(function, y[:, None])
        assert isinstance(single, str) == isinstance(block, str), function.name
        if not isinstance(single, str):
            assert_allclose(block, single, atol=1e-7, err_msg=function.name)
