"""Censored fits and fits of a user's own class, and the composites that input models need."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relent


@pytest.mark.parametrize("family, shapes", [
    (stats.weibull_min, (1.5,)), (stats.lognorm, (0.8,)), (stats.gamma, (3,)),
    (stats.genpareto, (0.2,)), (stats.invgamma, (3,)), (stats.gumbel_r, ()), (stats.gumbel_l, ()),
    (stats.logistic, ()), (stats.laplace, ()), (stats.skewnorm, (3,))])
def test_a_censored_fit_is_as_likely_as_scipys(family, shapes):
    truth = family(*shapes, scale=1e3)
    x = truth.rvs(300, random_state=1)
    low, high = truth.ppf([0.1, 0.7])
    kinds = (x > high) * 1 - (x < low)
    x = x.clip(low, high)
    ours = relent.fit(pd.DataFrame({"x": x, "kind": kinds}), family.name, censored="kind")[0]
    data = stats.CensoredData(x[kinds == 0], left=x[kinds < 0], right=x[kinds > 0])
    held = {"floc": 0} if truth.support()[0] == 0 else {}
    theirs = family(*family.fit(data, *shapes, scale=1e3, **held))
    terms = np.choose(kinds + 1, [theirs.logcdf(x), theirs.logpdf(x), theirs.logsf(x)])
    assert terms.sum() - 1e-6 <= ours.log_likelihood < terms.sum() + 3
    assert all(error > 0 for error in ours.std_errors.values())


class Decay(relent.Distribution):
    def __init__(self, rate):
        self.rate = rate

    def rvs(self, n, rng):
        return rng.exponential(1 / self.rate, n)

    def log_pdf(self, x):
        return np.where(x >= 0, np.log(self.rate) - self.rate * x, -np.inf)


def test_a_class_of_ones_own_is_fitted_and_truncated():
    x = np.random.default_rng(0).exponential(40, 400)
    found = relent.fit(x, Decay, start={"rate": 1})[0]
    assert found.parameters["rate"] == pytest.approx(1 / x.mean(), rel=1e-6)
    assert found.std_errors["rate"] == pytest.approx(1 / x.mean() / 20, rel=1e-3)
    tail = relent.Truncated(Decay(1), 50)
    assert tail.log_pdf(52) == pytest.approx(-2)
    assert relent.kl_divergence(tail, "exponential(50, 2)").value == pytest.approx(np.log(2) - 0.5)
    with pytest.raises(ZeroDivisionError):
        relent.fit(x, lambda rate: 1 / 0, start={"rate": 1})


def test_an_edge_has_no_standard_error():
    assert relent.fit([1.0, 2.0, 4.0], "uniform")[0].std_errors == {"loc": None, "scale": None}


def test_an_input_model_is_built_from_any_parts_and_pickles():
    parts = [stats.triang(0.3), relent.Truncated(stats.weibull_min(2), 0.5, 2), stats.fisk(3),
             relent.Affine("gamma(2)", scale=-1)]
    joint = relent.JointCopula(parts, relent.TCopula(0.5 + 0.5 * np.eye(4), 4))
    x = joint.rvs(2000, seed=1)
    assert stats.kendalltau(x[:, 1], x[:, 2]).statistic == pytest.approx(1 / 3, abs=0.08)
    assert pickle.loads(pickle.dumps(joint)).log_pdf(x[:3]) == pytest.approx(joint.log_pdf(x[:3]))
    assert relent.Truncated(relent.Normal([0, 1]), upper=1)[1].cdf(1) == 1


def test_censored_rows_are_not_drawn_as_a_histogram():
    x = relent.Weibull(2).rvs(200, seed=1)
    assert ">data<" in relent.fit(x, "weibull").to_svg()
    assert ">data<" not in relent.fit(x.clip(max=1), "weibull", censored=1 * (x > 1)).to_svg()
