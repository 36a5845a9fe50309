"""SciPy's objects as sides."""

import math
import warnings

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.stats._distr_params import distcont, distdiscrete

import relent
from relent import as_distribution, kl_divergence

from .support import assert_within_error

SLOW = {"gausshyper", "ksone", "kstwo", "levy_stable", "rel_breitwigner", "studentized_range"}
FAMILIES = [pytest.param(name, shapes, id=name, marks=[pytest.mark.slow] * (name in SLOW))
            for name, shapes in distcont]


def careful_kl(p, q, periodic):
    """KL and its error by tanh-sinh quadrature, between kinks and quantiles of p."""
    lower, upper = (-math.pi, math.pi) if periodic else p.support()
    inner = np.r_[p.ppf([1e-3, 0.1, 0.5, 0.9, 0.999]), 0, 1, p.args, np.negative(p.args),
                  q.args, np.negative(q.args)]
    inner = np.unique(inner.round(12))
    ends = np.r_[lower, inner[(inner > lower) & (inner < upper)], upper]

    def integral(factor):
        def integrand(x):
            # Some of SciPy's densities raise OverflowError nearer to 0 or farther out.
            x = np.copysign(np.clip(np.abs(x), 1e-100, 1e100), x)
            terms = p.pdf(x) * factor(x)
            return np.where(np.isfinite(terms), terms, 0)

        return integrate.tanhsinh(integrand, ends[:-1], ends[1:], atol=1e-12,
                                  minlevel=4, maxlevel=6)

    parts = integral(lambda x: p.logpdf(x) - q.logpdf(x))
    # Doubles cannot reach all the mass at a pole, where the log ratio is about 20.
    missed = abs(1 - integral(np.ones_like).integral.sum())
    return parts.integral.sum(), np.nansum(parts.error) + 2 * missed


def has_no_variance(p):
    return not np.isfinite(p.var()) or p.dist.name in ("landau", "levy_stable")


@pytest.mark.parametrize("name, shapes", FAMILIES)
@pytest.mark.parametrize("against", ["normal", "itself"])
def test_every_continuous_family(name, shapes, against, record_property):
    family = getattr(stats, name)
    p = family(*shapes)
    q = (stats.norm() if against == "normal" else family(1.1 * shapes[0], *shapes[1:])
         if shapes and name not in ("irwinhall", "ksone", "kstwo") else family(*shapes, scale=1.1))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        e = kl_divergence(p, q)
        if e.value == math.inf:
            record_property("outcome", "inf")
            far = p.ppf([1e-3, 1 - 1e-3])
            assert (has_no_variance(p) if against == "normal" else
                    p.support()[0] < q.support()[0] or p.support()[1] > q.support()[1]
                    or not q.pdf(far).all())
        elif e.warnings:
            record_property("outcome", "warned")
            # SciPy's own densities have few digits here.
            assert name in SLOW
        else:
            record_property("outcome", "agrees")
            truth, error = careful_kl(p, q, name == "vonmises")
            assert e.value == pytest.approx(truth, rel=1e-7, abs=1e-10 + 10 * error)


@pytest.mark.parametrize("name, shapes", [pytest.param(*row, id=row[0]) for row in distdiscrete
                                          if isinstance(row[0], str)])
def test_every_discrete_family(name, shapes):
    p, q = getattr(stats, name)(*shapes), stats.dlaplace(0.3)
    k = np.arange(-300, 1000)
    truth = 1 - np.sqrt(p.pmf(k) * q.pmf(k)).sum()
    assert relent.estimate("hellinger2", p, q).value == pytest.approx(truth, rel=1e-8)


@pytest.mark.parametrize("name, shapes", FAMILIES)
def test_a_frozen_family_keeps_its_density(name, shapes):
    p = getattr(stats, name)(*shapes, **{} if name == "vonmises" else {"loc": 0.5, "scale": 2})
    x = p.ppf([0.1, 0.4, 0.8])
    np.testing.assert_allclose(as_distribution(p).log_pdf(x), p.logpdf(x), rtol=1e-9)


@pytest.mark.parametrize("source, spec", [
    (stats.norm, "normal"),
    (stats.gamma(scale=3, a=2), "gamma(2, 0, 3)"),
    (stats.t(math.inf, 1), "t(inf, 1)"),
    (stats.bernoulli(0.25), "bernoulli(0.25)"),
    (stats.poisson(2, 1), "poisson(2, 1)"),
    (stats.multivariate_normal(cov=[[2, 1], [1, 2]]), "multivariate_normal([0,0], [[2,1],[1,2]])"),
    (stats.dirichlet([1, 2]), "dirichlet([1, 2])"),
    (stats.multinomial(3, [0.5, 0.5]), "multinomial(3, [0.5, 0.5])"),
    (stats.Normal(mu=1, sigma=2) * 3 + 1, "normal(4, 6)"),
    (stats.Uniform(a=1, b=3), "uniform(1, 2)"),
    (stats.make_distribution(stats.gamma)(a=2.0) * 2, "gamma(2, 0, 2)"),
    (stats.Mixture([stats.Normal(), stats.Normal(mu=2)], weights=[0.25, 0.75]),
     "mixture([0.25, 0.75], [normal, normal(2)])"),
])
def test_a_known_family_becomes_built_in(source, spec):
    assert as_distribution(source) == as_distribution(spec)


def test_a_subclass_with_a_known_name_is_called():
    class Rising(stats.rv_continuous):
        def _pdf(self, x):
            return 2 * x

        def _cdf(self, x):
            return x * x

    e = kl_divergence(Rising(a=0, b=1, name="uniform")(), "uniform")
    assert e.value == pytest.approx(math.log(2) - 0.5)


@pytest.mark.parametrize("source, same", [
    (stats.truncate(stats.Normal(mu=[0, 1]), 0, 2),
     relent.TruncatedNormal([0, -1], [2, 1], [0, 1])),
    (stats.exp(stats.Normal()), "lognormal(1)"),
    (-stats.Normal(mu=1), "normal(-1)"),
    (stats.gennorm([[2], [2]], [0, 1, 2]), relent.Normal([[0, 1, 2]] * 2, 0.5**0.5)),
    (stats.rv_histogram(([1, 3], [0, 1, 2])), "mixture([0.25, 0.75], [uniform, uniform(1)])"),
    (stats.gaussian_kde([0, 2], 0.5**0.5), "mixture([0.5, 0.5], [normal, normal(2)])"),
])
def test_other_univariate_objects_are_called(source, same):
    ours, truth = (kl_divergence(p, "cauchy", reduction="none") for p in (source, same))
    np.testing.assert_allclose(ours.value, truth.value, rtol=1e-9, strict=True)


def test_a_multivariate_family_is_sampled():
    p = stats.multivariate_t([0, 0], df=30)
    truth = math.log(2 * math.pi) + 30 / 28 - p.entropy()
    assert_within_error(kl_divergence(p, stats.multivariate_normal([0, 0]), seed=1), truth)


def test_intervals_that_share_an_end_stay_nested():
    low, lower = -np.sort(np.random.default_rng(1).random((2, 500)), axis=0)
    high = np.random.default_rng(2).random(500)
    each = kl_divergence(stats.Uniform(a=low, b=high), stats.Uniform(a=lower, b=high),
                         reduction="none")
    np.testing.assert_allclose(each.value, np.log((high - lower) / (high - low)), rtol=1e-9)


@pytest.mark.parametrize("source, error", [
    (stats.fisk(-1), ValueError), (stats.gamma(-1), ValueError),
    (stats.wishart(3, [1, 1]), TypeError),
    (stats.rv_discrete(values=([0.5, 1], [0.5, 0.5])), ValueError), (stats.dirichlet, TypeError)])
def test_what_cannot_be_a_side_is_refused(source, error):
    with pytest.raises(error):
        as_distribution(source)
