"""Imhof's probabilities against laws that are known in closed form, and published tables."""

import mpmath
import numpy as np
import pytest
from rational_regression import ordinary
from scipy import linalg, stats

import reference_impl as ref
from reference_impl import probability_negative

LEVELS = [1e-30, 1e-6, 0.05, 0.5, 0.999]


def close(value):
    return pytest.approx(value, rel=1e-8, abs=0)


def chi_squared_cdf(x, df):
    """In 30 digits, as SciPy's keeps only eight at a million degrees of freedom."""
    with mpmath.workdps(30):
        a, z = mpmath.mpf(df) / 2, mpmath.mpf(x) / 2
        series = mpmath.hyp1f1(1, a + 1, z, maxterms=10**6)
        return float(z**a * mpmath.exp(-z) / mpmath.gamma(a + 1) * series)


@pytest.mark.parametrize("df", [1, 2, 7, 2000, 10**6])
def test_chi_squared_and_f(df):
    for level in LEVELS:
        x = stats.chi2.ppf(level, df)
        assert probability_negative([4], below=4 * x, df=df) == close(chi_squared_cdf(x, df))
        for other in (1, 30):
            f = stats.f.ppf(level, df, other)
            expected = stats.f.cdf(f, df, other)
            assert probability_negative([1 / df, -f / other], df=[df, other]) == close(expected)


@pytest.mark.parametrize("shift", [0.1, 3, 30])
@pytest.mark.parametrize("x", [0.5, 10, 1000])
def test_noncentral_laws(shift, x):
    expected = stats.norm.cdf(x**0.5 - shift) - stats.norm.cdf(-(x**0.5) - shift)
    assert probability_negative([1], [shift], x) == close(expected)
    f = probability_negative([1 / 2, -x / 5], [shift, 0], df=[2, 5])
    assert f == pytest.approx(stats.ncf.cdf(x, 2, 5, shift**2), abs=1e-10)


@pytest.mark.parametrize("x", [-200, -1, 0, 1e-9, 4])
def test_a_difference_of_exponentials(x):
    expected = 0.25 * np.exp(x / 2) if x < 0 else 1 - 0.75 * np.exp(-x / 6)
    assert probability_negative([3, 3, -1, -1], below=x) == close(expected)


@pytest.mark.parametrize("ratio", [1e-30, 1e-8, 1, 1e8])
def test_two_terms_of_very_different_sizes(ratio):
    assert probability_negative([1, -ratio]) == close(2 / np.pi * np.arctan(ratio**0.5))


def test_forms_of_one_sign():
    assert [probability_negative(w) for w in ([1, 2], [-1, 0, -2], [0, 0], [])] == [0, 1, 0, 0]


@pytest.mark.parametrize(("n", "k"), [(5, 3), (20, 2), (40, 25), (150, 4)])
def test_durbin_watson_against_dense_eigenvalues(n, k):
    X, y = ordinary(n=n, k=k)
    steps = np.diff(linalg.null_space(X.T), axis=0)
    eigenvalues = np.linalg.eigvalsh(steps.T @ steps)
    for response in (y, np.cumsum(y), np.diff(y, prepend=0)):
        d, p = ref.durbin_watson_test(ref.fit(X, response))
        assert p == pytest.approx(probability_negative(eigenvalues - d), rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("n", "bounds"), [(20, [1.201, 1.411]), (50, [1.503, 1.585]), (100, [1.654, 1.694])]
)
def test_the_extreme_regressors_attain_savin_and_whites_bounds(n, bounds):
    waves = np.cos(np.pi * np.outer([n - 1, 1], np.arange(n) + 0.5) / n)
    designs = [ref.Design(np.column_stack([np.ones(n), wave])) for wave in waves]
    assert list(map(ref.durbin_watson_critical, designs)) == pytest.approx(bounds, abs=5e-4)


@pytest.mark.parametrize("X", [[[0], [1], [0]], [[1, 0], [1, 1], [1, 2]]])
def test_there_is_no_test_where_the_design_fixes_the_statistic(X):
    d, p = ref.durbin_watson_test(ref.fit(X, [0, 0, 1]))
    assert np.isfinite(d)
    assert np.isnan(p)


@pytest.mark.parametrize("n", [3, 4, 10])
@pytest.mark.parametrize("smoothest", [True, False])
def test_the_ends_of_the_statistics_range(n, smoothest):
    X = np.column_stack([np.ones(n + 1), np.arange(n + 1) ** 2])
    space = linalg.null_space(X.T)
    steps = np.diff(space, axis=0)
    y = space @ np.linalg.eigh(steps.T @ steps)[1][:, 0 if smoothest else -1]
    assert ref.durbin_watson_test(ref.fit(X, y)).p_value == pytest.approx(1 - smoothest, abs=1e-6)
