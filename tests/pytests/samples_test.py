"""Weights, text columns, chains and a researcher's estimator of the log ratio."""

import pickle

import numpy as np
import pandas as pd
import pytest

import relent
from relent import Normal, Sample, kl_divergence


def test_weights_are_an_array_or_a_column_and_survive_pickling():
    x = Normal(0, 2).rvs(4000, seed=1)
    weights = Normal(1).pdf(x) / Normal(0, 2).pdf(x)
    result = kl_divergence(Sample(x, weights), Normal(), seed=1)
    assert abs(result.value - 0.5) < 5 * result.std_error < 0.3
    framed = pickle.loads(pickle.dumps(Sample(pd.DataFrame({"w": weights, "x": x}), "w")))
    assert kl_divergence(framed, Normal(), seed=1).value == result.value
    fitted = relent.fit(framed, "normal")[0].distribution
    assert fitted.moments().mean == pytest.approx(np.average(x, weights=weights))


def test_text_columns_are_matched_by_label():
    p = pd.DataFrame({"colour": ["red"] * 300 + ["blue"] * 100})
    q = pd.DataFrame({"colour": pd.Categorical(["blue"] * 300 + ["red"] * 100, ["red", "blue"])})
    assert relent.estimate("tv", p, q).value == pytest.approx(0.5, abs=0.01)
    with pytest.raises(ValueError, match="'colour'"):
        kl_divergence(p, Normal())


def test_three_axes_are_chains_by_draws_by_columns():
    draws = np.arange(24.0).reshape(2, 4, 3)
    assert np.array_equal(Sample(draws).values, draws.reshape(8, 3))


class Broken(relent.LogRatioEstimator):
    def fit(self, p, q, seed):
        raise ZeroDivisionError


class Short(relent.LogRatioEstimator):
    def fit(self, p, q, seed):
        return lambda rows: rows[:1, 0]


class Silent(relent.LogRatioEstimator):
    def fit(self, p, q, seed):
        return None


def test_an_estimator_may_abstain_and_its_faults_are_reported():
    p, q = Normal(0.5).rvs(500, seed=1), Normal(0, 1.5).rvs(500, seed=2)
    beside = kl_divergence(p, q, log_ratio_estimators=["default", Silent()])
    assert beside.value == pytest.approx(kl_divergence(p, q).value)
    with pytest.raises(ZeroDivisionError):
        kl_divergence(p, q, log_ratio_estimators=[Broken()], threads=2)
    with pytest.raises(ValueError, match="number of a model's log ratios"):
        kl_divergence(p, q, log_ratio_estimators=[Short()])
