"""Every public name of the Python package, with the parameters that programs may pass by name."""

import inspect

import pytest

import relent

ESTIMATE_OPTIONS = ("alpha method n_samples seed threads reduction rtol atol proposal neighbors "
                    "progress log_ratio_estimators")
PARAMETERS = {
    "Beta": "a b loc scale",
    "Binomial": "n p loc",
    "Categorical": "p",
    "Cauchy": "loc scale",
    "ChiSquare": "df loc scale",
    "Clayton": "theta",
    "Dirichlet": "alpha",
    "Exponential": "loc scale",
    "Frank": "theta",
    "Gamma": "a loc scale",
    "GeneralizedExtreme": "c loc scale",
    "Gumbel": "theta",
    "InverseGauss": "mu loc scale",
    "JointCopula": "marginals copula",
    "JointIndependent": "marginals",
    "Laplace": "loc scale",
    "Levy": "loc scale",
    "Logistic": "loc scale",
    "Lognormal": "s loc scale",
    "Maxwell": "loc scale",
    "Mixture": "weights components",
    "Multinomial": "n p",
    "MultivariateNormal": "mean cov",
    "Normal": "loc scale",
    "Pareto": "b loc scale",
    "Poisson": "mu loc",
    "Rayleigh": "loc scale",
    "Sample": "data weights",
    "StudentT": "df loc scale",
    "TruncatedNormal": "a b loc scale",
    "Uniform": "loc scale",
    "Weibull": "c loc scale",
    "Affine": "base loc scale",
    "Bernoulli": "p loc",
    "GaussianCopula": "corr",
    "GeneralizedPareto": "c loc scale",
    "Geometric": "p loc",
    "GumbelL": "loc scale",
    "GumbelR": "loc scale",
    "HalfNormal": "loc scale",
    "InverseGamma": "a loc scale",
    "LogUniform": "a b loc scale",
    "MultivariateT": "loc shape df",
    "NegativeBinomial": "n p loc",
    "SkewNormal": "a loc scale",
    "TCopula": "corr df",
    "Triangular": "c loc scale",
    "Truncated": "base lower upper",
    "Unnormalized": "log_density start",
    "approximate": "target family divergence direction alpha n_samples seed threads rtol atol "
                   "progress",
    "draw": "target n n_samples seed threads progress",
    "log_normalizer": "target method n_samples seed threads rtol atol progress",
    "as_distribution": "source",
    "compare": "p q divergence alpha seed threads progress",
    "mutual_information": "x y given each joint divergence alpha method n_samples seed threads "
                          "neighbors progress log_ratio_estimators",
    "entropy": "source method seed threads neighbors progress",
    "estimate": f"divergence p q {ESTIMATE_OPTIONS}",
    "f_divergence": "name f",
    "fit": "data families weights censored start",
    "kl_divergence": "p q",
    "study": "divergence p q alpha methods repeats n_samples seed threads proposal progress x y",
    "to_svg": "sides title x_label",
}
MEMBERS = {
    "Approximation": "distribution estimate spec",
    "BuiltInDistribution": "shape dimension rvs log_pdf pdf log_pmf pmf cdf icdf log_pdf_slope "
                           "support moments entropy fit get_parameters with_parameters spec "
                           "sf log_cdf log_sf isf covariance",
    "Copula": "dimension rvs log_pdf pdf cdf fit get_parameters spec",
    "Distribution": "rvs log_pdf",
    "Divergence": "",
    "Estimate": "divergence value std_error interval method n_samples seed warnings",
    "EstimateWarning": "",
    "EstimateWithPValue": "value p_value",
    "ColumnEstimate": "value name adjusted_p_value",
    "Comparison": "divergence seed warnings joint columns to_svg",
    "Fit": "distribution log_likelihood aic n_free spec parameters std_errors",
    "Fits": "to_svg",
    "Interval": "lower upper",
    "LogRatioEstimator": "fit features",
    "Moments": "mean variance skewness excess_kurtosis",
    "Study": "divergence reference reference_error reference_method reference_samples "
             "reference_warnings rows rates repeats seed warnings to_svg",
    "StudyRow": "method n_samples bias rmse coverage seconds",
    "Svg": "",
    "nn": "BayesianClassifier BayesianRegressor",
    "functional": "gaussian_kullback_leibler_divergence geometric_jensen_shannon_divergence "
                  "mc_kullback_leibler_divergence generalized_jensen_shannon_divergence",
}


def test_every_public_name_is_listed():
    assert sorted(relent.__all__) == sorted(PARAMETERS | MEMBERS)


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters_keep_their_names_and_order(name):
    wanted = PARAMETERS[name].split()
    assert list(inspect.signature(getattr(relent, name)).parameters)[:len(wanted)] == wanted


@pytest.mark.parametrize("name", MEMBERS)
def test_members_stay(name):
    owner = getattr(relent, name)
    assert set(MEMBERS[name].split()) <= {*dir(owner), *inspect.get_annotations(owner)}
