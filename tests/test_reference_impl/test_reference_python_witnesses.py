"""The reference against statsmodels and scikit-learn, on data that they handle well."""

from functools import partial

import numpy as np
import pytest
from rational_regression import ar1_covariance, ordinary

import reference_impl as ref

sm = pytest.importorskip("statsmodels.api")
linear_model = pytest.importorskip("sklearn.linear_model")
agree = partial(np.testing.assert_allclose, rtol=1e-9)
X, y = ordinary()
WEIGHTS = np.linspace(0.2, 3, len(y))


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["ordinary", "weighted"])
@pytest.mark.parametrize("first", [0, 1], ids=["intercept", "none"])
def test_least_squares(first, weights):
    fit = ref.fit(X[:, first:], y, weights=weights)
    witness = sm.WLS(y, X[:, first:], 1.0 if weights is None else weights).fit()
    for ours, theirs in {
        "coef": "params",
        "se": "bse",
        "t": "tvalues",
        "p": "pvalues",
        "fitted": "fittedvalues",
        "residuals": "resid",
        "sigma2": "scale",
        "r_squared": "rsquared",
        "adjusted_r_squared": "rsquared_adj",
        "log_likelihood": "llf",
    }.items():
        agree(getattr(fit, ours), getattr(witness, theirs), err_msg=ours)
    agree(fit.covariance, witness.cov_params())
    agree(fit.conf_int(0.1), witness.conf_int(0.1))
    agree(fit.f_test(), [witness.fvalue, witness.f_pvalue])
    agree(fit.sums_of_squares, [witness.ess + witness.ssr, witness.ess, witness.ssr])
    new, new_weights = 2 * X[:5, first:], WEIGHTS[:5]
    prediction = witness.get_prediction(new, weights=new_weights)
    agree(fit.mean_interval(new), prediction.conf_int().T)
    agree(fit.prediction_interval(new, weight=new_weights), prediction.conf_int(obs=True).T)


def test_hypotheses():
    witness = sm.OLS(y, X).fit()
    agree(ref.partial_f_test(X, y, [3, 1]), witness.compare_f_test(sm.OLS(y, X[:, ::2]).fit())[:2])
    t = witness.t_test(([0, 0, 1, 0], 0.4))
    agree(ref.t_test(X, y, 2, 0.4), [t.tvalue.item(), t.pvalue])
    a = [0, 1, -1, 2]
    agree(ref.contrast_interval(X, y, a, 0.01), witness.t_test(a).conf_int(0.01)[0])


def test_influence():
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    fit, witness = ref.fit(X, y), sm.OLS(y, X).fit().get_influence()
    agree(ref.leverage(X), witness.hat_matrix_diag)
    agree(ref.hat_matrix(X), X @ np.linalg.pinv(X))
    agree(fit.leverage_at(X), witness.hat_matrix_diag)
    agree(fit.studentized, witness.resid_studentized_internal)
    agree(ref.externally_studentized(fit), witness.resid_studentized_external)
    agree(fit.cooks_distance, witness.cooks_distance[0])
    agree(ref.deletion_changes(fit), -witness.dfbeta)
    inflation = [variance_inflation_factor(X, j) for j in (1, 2, 3)]
    agree(ref.variance_inflation(X), [np.nan, *inflation])


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_robust_covariance(kind):
    ours, witness = ref.robust(ref.fit(X, y), kind), sm.OLS(y, X).fit(cov_type=kind, use_t=True)
    agree(ours.covariance, witness.cov_params())
    agree(ours.conf_int(), witness.conf_int())
    agree(ours.mean_interval(X), witness.get_prediction(X).conf_int().T)
    A, null = np.array([[0, 1, 1, 0], [0, 0, 1, -1]]), [0.5, 0]
    wald = witness.f_test((A, null))
    agree(ours.wald_test(A, null), [wald.fvalue, wald.pvalue])
    agree(ours.contrast_covariance(A), witness.cov_params(A))


@pytest.mark.parametrize("lag", [0, 1, 5])
@pytest.mark.parametrize("adjust", [False, True])
def test_newey_west(lag, adjust):
    options = {"maxlags": lag, "use_correction": adjust}
    witness = sm.OLS(y, X).fit(cov_type="HAC", cov_kwds=options)
    ours = ref.newey_west(ref.fit(X, y), lag, adjust=adjust)
    agree(ours.covariance, witness.cov_params())
    agree(ours.se, witness.bse)


def test_generalised_least_squares():
    Sigma = ar1_covariance(len(y), 0.6)
    witness = sm.GLS(y, X, Sigma).fit()
    agree(ref.gls(X, y, 7 * Sigma), witness.params)
    agree(ref.gls_standard_errors(X, y, 7 * Sigma), witness.bse)
    banded = ref.Design(X).with_ar1(0.6).fit(y)
    agree([*banded.coef, *banded.se], [*witness.params, *witness.bse])
    agree([banded.log_likelihood, banded.r_squared], [witness.llf, witness.rsquared])


@pytest.mark.parametrize("iterate", [False, True])
def test_prais_winsten_is_gls_at_the_residuals_autocorrelation(iterate):
    drifting = np.cumsum(y)
    ours = ref.prais_winsten(ref.fit(X, drifting), iterate=iterate)
    witness = sm.GLS(drifting, X, ar1_covariance(len(y), ours.rho)).fit()
    e = (witness if iterate else sm.OLS(drifting, X).fit()).resid
    agree(ours.rho, e[1:] @ e[:-1] / (e @ e))
    agree(ours.conf_int(), witness.conf_int())
    agree(ours.covariance, witness.cov_params())


@pytest.mark.parametrize("lam", [0.01, 3, 20, 1e4])
def test_penalised_fits(lam):
    agree(ref.ridge(X, y, lam), linear_model.Ridge(lam, fit_intercept=False).fit(X, y).coef_)
    lasso = linear_model.Lasso(lam / (2 * len(y)), fit_intercept=False, tol=1e-14, max_iter=10**5)
    agree(ref.lasso(X, y, lam), lasso.fit(X, y).coef_)


def test_the_posterior_is_that_of_a_gaussian_process():
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    posterior = ref.bayes_fit(X, y, ref.NormalInverseGamma(np.zeros(4), np.eye(4), 2, 3))
    process = GaussianProcessRegressor(kernels.DotProduct(0, "fixed"), alpha=1).fit(X, y)
    mean, covariance = process.predict(np.eye(4), return_cov=True)
    agree(posterior.coef, mean)
    agree([posterior.shape, posterior.scale], [2 + len(y) / 2, 3 + y @ process.alpha_ / 2])
    agree(posterior.covariance, covariance * posterior.scale / posterior.shape)


def test_least_absolute_deviations():
    witness = linear_model.QuantileRegressor(alpha=0, fit_intercept=False).fit(X, y)
    agree(ref.least_absolute_deviations(X, y), witness.coef_)


@pytest.mark.parametrize(
    ("family", "law", "response"),
    [
        ("logistic", "Binomial", (y > np.median(y)) * 1.0),
        ("poisson", "Poisson", np.round(y**2)),
        ("gaussian", "Gaussian", y),
    ],
)
def test_generalised_linear_models(family, law, response):
    model = sm.GLM(response, X, getattr(sm.families, law)())
    witness = model.fit(model.fit(tol=1e-13).params, use_t=family == "gaussian")
    ours = ref.glm_fit(X, response, family)
    agree(ours.conf_int(), witness.conf_int())
    agree([*ours.p, *ours.mean, ours.deviance], [*witness.pvalues, *witness.mu, witness.deviance])
