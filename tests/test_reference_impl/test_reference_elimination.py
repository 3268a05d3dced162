"""Both eliminations against Gram–Schmidt in fractions, and the choice between them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rational_regression import exact, floats, inverse, ordinary

from reference_impl import elimination, precise
from reference_impl.elimination import Exact, Refined, eliminate
from reference_impl.precise import ONE, Pair, Scaled

METHODS = {
    "exact": Exact,
    "depth 1": lambda A: Refined(A, 1),
    "depth 2": lambda A: Refined(A, 2),
    "deepened": lambda A: Refined(A, 2, shallower=Refined(A, 1)),
}


def scaled(X, y=None):
    return Scaled(Pair(X)) if y is None else Scaled(Pair(X), Pair(y[:, None]))


def gram_schmidt(A):
    """The relations, and the orthogonal residuals that they make of A."""
    V = exact(np.eye(A.shape[1]))
    for j in range(A.shape[1]):
        for earlier in V.T[:j]:
            if (e := A @ earlier).any():
                V[:, j] -= earlier * (e @ A[:, j]) / (e @ e)
    return V, A @ V


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dependent", [False, True])
def test_an_elimination_is_gram_schmidt(method, dependent):
    X, y = ordinary(n=9, k=4)
    X[:, 3] += 20
    X[:, 2] = 4 * X[:, 1] if dependent else X[:, 2]
    A = scaled(X, y)
    steps, columns = METHODS[method](A), exact(A[:].high)
    V, E = gram_schmidt(columns)
    lengths, norms = (np.sqrt(floats((M * M).sum(axis=0))) for M in (E, columns))
    assert_allclose(steps.relations, floats(V), rtol=3e-16, atol=1e-20)
    assert_allclose([steps.lengths, steps.norms], [lengths, norms], rtol=5e-16)
    assert_allclose(steps.products, floats(columns[:, -1] @ E[:, :-1]), rtol=5e-16, atol=1e-20)
    assert_allclose(steps.residuals(A, [1, 4]), floats(E[:, [1, 4]]), rtol=5e-16)
    assert_allclose(steps.slack, 1e-14 * np.linalg.norm(floats(V).T * norms, axis=1))
    assert np.abs(steps.last_relation - V[:, -1] * ONE).max() < ONE // 10**39


@pytest.mark.parametrize("method", ["exact", "depth 2"])
def test_any_vector_is_solved_for_to_39_decimals(method):
    X, y = ordinary(n=9, k=3)
    X[:, 2] += 1e5
    A = scaled(X, y)
    columns, products = exact(A[:].high[:, :3]), np.array([0.3, -0.2, 0.7]) / 1e10
    truth = inverse(columns.T @ columns) @ exact(products)
    found = METHODS[method](A).solve(precise.to_fixed(products))
    assert np.abs(found - truth * ONE).max() < ONE // 10**39


def depth(steps):
    """1 or 2 for the shortcut, and 3 for long integers."""
    return steps.depth_needed if isinstance(steps, Refined) else 3


def offset_design(n, k, offset):
    """The last column's ‖x‖²Cⱼⱼ is about offset², which is how far it magnifies an error."""
    X, _ = ordinary(n=n, k=k)
    X[:, -1] += offset
    return X


@pytest.mark.parametrize(
    ("n", "k", "offset", "expected"),
    [
        (1000, 12, 0, 3),
        (1001, 2, 0, 1),
        (100, 13, 0, 1),
        (100, 16, 1e4, 3),
        (100, 17, 1e4, 2),
        (100, 17, 1e7, 3),
    ],
)
def test_small_problems_and_ill_conditioned_ones_go_to_long_integers(n, k, offset, expected):
    assert depth(eliminate(scaled(offset_design(n, k, offset)))) == expected


@pytest.mark.parametrize("n", [30, 3000])
@pytest.mark.parametrize(("offset", "expected"), [(200, 1), (1500, 2), (1e5, 2), (1.5e6, 3)])
def test_each_depth_absorbs_a_magnification_of_a_million(n, offset, expected):
    A = scaled(offset_design(n, 2, offset))
    assert Refined(A, 1).depth_needed == expected
    assert Refined(A, 2).depth_needed == max(expected, 2)


@pytest.fixture
def passes(monkeypatch):
    """The rows and depth of each Gram matrix that the shortcut forms."""
    made, split_gram = [], precise.split_gram

    def counted(A, depth):
        made.append((A.shape[0], depth))
        return split_gram(A, depth)

    monkeypatch.setattr(elimination.precise, "split_gram", counted)
    return made


@pytest.mark.parametrize(
    ("n", "k", "offset", "expected"),
    [
        (3999, 2, 1e9, [(3999, 1)]),
        (4000, 2, 1e9, [(400, 1)]),
        (4000, 2, 0, [(400, 1), (4000, 1)]),
        (34_000, 17, 1e4, [(3400, 1), (34_000, 2)]),
    ],
)
def test_a_sample_of_the_rows_spares_a_long_pass_that_would_fail(n, k, offset, expected, passes):
    eliminate(scaled(offset_design(n, k, offset)))
    assert passes == expected


@pytest.mark.parametrize("size", [1, 1e-3, 1e-5, 1e-7, 1e-9, 1e-11, 1e-13, 1e-16])
@pytest.mark.parametrize(("n", "k", "small"), [(1001, 3, 1), (40, 17, 1), (40, 17, 6)])
def test_coefficients_and_effects_near_0_keep_their_digits(n, k, small, size):
    X, y = ordinary(n=n, k=k)
    y -= (1 - size) * X[:, -small:] @ np.linalg.lstsq(X, y)[0][-small:]
    found, truth = eliminate(scaled(X, y)), Exact(scaled(X, y))
    assert isinstance(found, Refined) or k == 3  # So narrow a design has no depth 2.
    assert_allclose(found.relations[:, -1], truth.relations[:, -1], rtol=5e-16)
    assert_allclose(found.products, truth.products, rtol=5e-16)


@pytest.mark.parametrize("last", ["plain", "dependent", "zeros"])
def test_an_ordinary_fit_takes_one_pass_and_no_long_integers(last, passes):
    X, y = ordinary(n=200, k=20)
    X[:, 5] = {"plain": X[:, 5], "dependent": X[:, 1] + X[:, 2], "zeros": 0}[last]
    steps = eliminate(scaled(X, y))
    assert steps.products.shape == (20,)
    assert passes == [(200, 1)]
    assert "gram" not in vars(steps)


@pytest.mark.parametrize(("gap", "left"), [(0.5e-14, False), (2e-14, True)])
@pytest.mark.parametrize("n", [4, 1004])
def test_the_rounding_rule_at_its_boundary(n, gap, left):
    x = np.ones(n)
    X = np.column_stack([x, x + np.sqrt(2) * gap * (-1) ** np.arange(n)])
    assert_array_equal(eliminate(scaled(X)).lengths > 0, [True, left])
