"""Distributions whose methods are Python's."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats

import relent
from relent import Normal, kl_divergence

from .support import assert_within_error


class Shifted(relent.Distribution):
    """A normal of unit variance, which records the sizes that it is called with."""

    def __init__(self, mean, excess=0.0):
        self.mean, self.excess, self.sizes = np.asarray(mean, float), excess, []

    def rvs(self, n, rng):
        return self.mean + rng.standard_normal((n, *self.mean.shape))

    def log_pdf(self, x):
        self.sizes.append(len(x))
        terms = stats.norm.logpdf(x, self.mean)
        return (terms.sum(axis=1) if self.mean.ndim else terms) + self.excess


class Counts(relent.Distribution):
    def rvs(self, n, rng):
        return rng.poisson(3, n)

    def log_pdf(self, x):
        return stats.poisson.logpmf(x, 3)


def test_a_univariate_class_gets_quadrature_on_either_side():
    for e, truth in [(kl_divergence(Shifted(2), Normal()), 2),
                     (kl_divergence(Normal(), Shifted(2)), 2),
                     (kl_divergence(Counts(), "poisson(1)"), 3 * math.log(3) - 2)]:
        assert e.method == "quadrature" and e.value == pytest.approx(truth, rel=1e-10)


@pytest.mark.parametrize("method", ["auto", "mc", "cv"])
def test_sampling_calls_in_large_batches_and_repeats(method):
    p, q = Shifted([1, 1]), relent.MultivariateNormal([0, 0])
    e = kl_divergence(p, q, method=method, seed=1)
    assert_within_error(e, 1)
    assert sum(p.sizes) / len(p.sizes) > 4096
    assert kl_divergence(p, q, method=method, seed=1, threads=2) == e


def test_a_class_can_be_a_part_and_pickles():
    mixture = relent.Mixture([0.25, 0.75], [Shifted(1), Normal(1)])
    for method in ("quadrature", "mc", "qmc"):
        assert_within_error(kl_divergence(pickle.loads(pickle.dumps(mixture)), Normal(),
                                          method=method, seed=1), 0.5)
    joints = [relent.JointCopula([marginal, Normal()], relent.Frank(3))
              for marginal in (stats.gennorm(2, 1, 2**0.5), Normal(1))]
    e, truth = (kl_divergence(joint, "multivariate_normal([0, 0])", seed=1) for joint in joints)
    assert_within_error(e, truth.value)


def test_a_class_that_is_not_normalised_is_caught():
    for p, q in [(Shifted(0, 1.0), "normal"),
                 (Shifted([0, 0], 1.0), "multivariate_normal([0, 0])")]:
        with pytest.warns(relent.EstimateWarning, match="not_normalized"):
            kl_divergence(p, q, seed=1)


@pytest.mark.parametrize("method", ["quadrature", "mc", "qmc"])
@pytest.mark.parametrize("calls", [0, 3])
def test_an_exception_arrives_as_itself(method, calls):
    fault = KeyError("mine")

    class Failing(Shifted):
        def log_pdf(self, x):
            if len(self.sizes) >= calls:
                raise fault
            return super().log_pdf(x)

    with pytest.raises(KeyError) as caught:
        kl_divergence(Failing(0), Normal(), method=method)
    assert caught.value is fault


@pytest.mark.parametrize("result, words", [(lambda x: 0.0, "a number for each"),
                                           (lambda x: x * math.nan, "(?i)nan")])
def test_a_bad_result_is_refused(result, words):
    p = Shifted(0)
    p.log_pdf = result
    with pytest.raises(ValueError, match=words):
        kl_divergence(p, Normal())


def test_a_callback_may_call_relent():
    class Nested(Shifted):
        def log_pdf(self, x):
            return Normal(kl_divergence(Shifted(2), Normal()).value).log_pdf(x)

    assert_within_error(kl_divergence(Nested(2), Normal(), method="mc", n_samples=9000, seed=1), 2)
