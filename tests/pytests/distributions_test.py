"""The built-in families as Python classes."""

import copy
import pickle
import xml.dom.minidom

import numpy as np
import pytest
from scipy import stats

import relent
from relent import (Beta, Binomial, Categorical, Clayton, Dirichlet, Gamma, JointCopula,
                    JointIndependent, Mixture, Multinomial, MultivariateNormal, Normal, Poisson)

EXAMPLES = [
    Gamma(2.5, scale=2), Beta(2, 3, 1, 4), Poisson(3), Binomial(7, 0.2), Categorical([0.2, 0.8]),
    Dirichlet([1, 2, 3]), Multinomial(5, [0.5, 0.5]), MultivariateNormal([0, 1], [[2, 1], [1, 2]]),
    Mixture([0.3, 0.7], [Normal(), "laplace(2)"]), JointIndependent([Normal(), Poisson(2)]),
    JointCopula([Normal(), Gamma(2)], Clayton(2)), relent.TruncatedNormal(0, np.inf),
]


@pytest.mark.parametrize("d", EXAMPLES, ids=repr)
def test_a_distribution_survives_pickle_repr_and_spec(d):
    assert pickle.loads(pickle.dumps(d)) == copy.deepcopy(d) == d
    assert eval(repr(d), vars(relent) | {"inf": np.inf}) == d
    assert relent.as_distribution(d.spec()) == d
    assert hash(relent.as_distribution(d.spec())) == hash(d)


@pytest.mark.parametrize("d", EXAMPLES, ids=repr)
def test_draws_repeat_and_have_a_density(d):
    x = d.rvs(50, seed=3)
    assert x.shape == ((50,) if d.dimension == 1 else (50, d.dimension))
    assert (x == d.rvs(50, seed=3)).all() and (x != d.rvs(50, seed=4)).any()
    assert np.isfinite(d.log_pdf(x)).all() and d.log_pdf(x).shape == (50,)
    assert d.log_pdf(x[0]) == pytest.approx(d.log_pdf(x)[0])


def test_methods_agree_with_scipy_in_any_layout():
    ours, theirs = Gamma(2.5, 1, 2), stats.gamma(2.5, 1, 2)
    x = np.arange(2, 26, dtype=np.float32).reshape(4, 6).T[::2]
    np.testing.assert_allclose(ours.log_pdf(x), theirs.logpdf(x.astype(float)), rtol=1e-12)
    np.testing.assert_allclose(ours.cdf(x), theirs.cdf(x.astype(float)), rtol=1e-12)
    np.testing.assert_allclose(ours.icdf([0.1, 0.9]), theirs.ppf([0.1, 0.9]), rtol=1e-12)
    np.testing.assert_allclose(ours.moments(), theirs.stats("mvsk"))
    assert ours.entropy() == pytest.approx(theirs.entropy())
    assert ours.support() == (1, np.inf)
    assert ours.log_pdf([]).shape == (0,)


def test_arrays_of_parameters_broadcast_and_index():
    array = Gamma([[1], [2]], scale=[3, 4, 5])
    assert array.batch_shape == (2, 3)
    assert array[1, 2] == Gamma(2, scale=5) and array[:, 0].batch_shape == (2,)
    assert pickle.loads(pickle.dumps(array)) == array
    assert pickle.loads(pickle.dumps(array[0])) == array[0]
    with pytest.raises(TypeError, match="index it"):
        array.rvs(1)


def test_an_array_keeps_its_parameters_when_the_caller_changes_them():
    loc = np.zeros(3)
    array = relent.Laplace(loc)
    loc[:] = 9
    assert array[0] == relent.Laplace(0)


@pytest.mark.parametrize("build, error, words", [
    (lambda: Normal(0, -1), ValueError, "scale"),
    (lambda: Gamma([1, -1]), ValueError, "item 1"),
    (lambda: relent.kl_divergence(Normal(0, [1, -1]), Normal()), ValueError, "item 1"),
    (lambda: Normal("1"), TypeError, "real numbers"),
    (lambda: Normal(1j), TypeError, "real numbers"),
    (lambda: Normal([1, 2], [1, 2, 3]), ValueError, "broadcast"),
    (lambda: Categorical(0.5), ValueError, "p"),
    (lambda: Normal().rvs(-1), ValueError, "whole number"),
    (lambda: Dirichlet([1, 2]).log_pdf([0.2, 0.3, 0.5]), ValueError, "2 coordinates"),
    (lambda: relent.as_distribution("gama(2)"), ValueError, "gamma"),
    (lambda: JointCopula([Normal(), Normal()], "frank"), TypeError, "Copula"),  # type: ignore
])
def test_bad_input_names_its_cause(build, error, words):
    with pytest.raises(error, match=words):
        build()


def test_fit_ranks_families_and_agrees_with_scipy():
    x = Gamma(3, scale=2).rvs(3000, seed=1)
    fits = relent.fit(x, ["normal", Gamma])
    a, _, scale = stats.gamma.fit(x, floc=0)
    assert fits[0].distribution.get_parameters() == pytest.approx(
        {"a": a, "loc": 0, "scale": scale}, rel=1e-6)
    assert fits[0].aic == pytest.approx(4 - 2 * stats.gamma.logpdf(x, a, 0, scale).sum())
    assert Gamma(1).fit(x) == fits[0].distribution
    assert pickle.loads(pickle.dumps(fits)) == fits


def test_a_family_that_cannot_be_fitted_is_left_out_with_a_warning():
    with pytest.warns(relent.EstimateWarning, match="not_fitted"):
        assert len(relent.fit([-1.0, 0.5, 2.0], ["gamma", "normal"])) == 1


def test_plots_are_svg_and_keep_text_as_text():
    name = "<b>&"
    x = Gamma(2).rvs(99, seed=1)
    for svg in (relent.to_svg({name: Normal(), "data": x}, title=name)._repr_svg_(),
                Normal()._repr_svg_(), relent.fit(x, "gamma")._repr_svg_()):
        document = xml.dom.minidom.parseString(svg)
        assert document.documentElement.tagName == "svg" and not document.getElementsByTagName("b")
