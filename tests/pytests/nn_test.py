"""The regressor and the classifier."""

import pickle

import numpy as np
import pandas as pd
import pytest

from relent.nn import BayesianClassifier, BayesianRegressor

from .support import ROOT, peer


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [BayesianRegressor, BayesianClassifier])
def test_scikit_learns_checks(estimator):
    peer("sklearn.utils.estimator_checks").check_estimator(estimator(hidden=(8,), seed=1))


def test_raw_units_and_noise_that_varies():
    rng = np.random.default_rng(1)
    u = rng.random((4600, 2))
    truth, noise = 3e4 + 500 * np.sin(6 * u[:, 0]) * u[:, 1], 10 + 60 * u[:, 0]
    x, y = np.c_[1e9 + 1e6 * u[:, 0], 1e-8 * u[:, 1], np.full(4600, 7)], rng.normal(truth, noise)
    model = BayesianRegressor(seed=1).fit(x[:600], y[:600])
    mean, deviation = model.predict(x[600:], return_std=True)
    assert np.std(mean - truth[600:]) < 15
    assert np.abs(np.log(deviation / noise[600:])).mean() < 0.2
    for level in (0.5, 0.95):
        lower, upper = model.predict_interval(x[600:], level)
        covered = np.mean((lower < y[600:]) & (y[600:] < upper))
        assert abs(covered - level) < 5 * np.sqrt(level * (1 - level) / 600)


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(2500, 2))
    chance = 1 / (1 + np.exp(-3 * x[:, 0] * x[:, 1]))
    model = BayesianClassifier(seed=1).fit(100 * x[:500], rng.random(500) < chance[:500])
    assert np.abs(model.predict_proba(100 * x[500:])[:, 1] - chance[500:]).mean() < 0.08


def test_one_file_holds_the_model_with_its_names_and_classes(tmp_path):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 2)), columns=['a"', "σ"])
    model = BayesianClassifier(hidden=(4, 3)).fit(table, np.where(table["σ"] > 0, 'up"\n', "down"))
    model.save(tmp_path / "model")
    loaded = BayesianClassifier.load(tmp_path / "model")
    for copy in (loaded, pickle.loads(pickle.dumps(model))):
        assert copy.hidden == (4, 3) and copy.classes_.tolist() == ["down", 'up"\n']
        assert np.array_equal(copy.predict_proba(table), model.predict_proba(table))
    with pytest.raises(ValueError, match="feature names should match"):
        loaded.predict(table[["σ", 'a"']])
    with pytest.raises(ValueError, match="holds a BayesianClassifier, and not a BayesianRegressor"):
        BayesianRegressor.load(tmp_path / "model")


def test_a_regressor_of_the_first_format_loads():
    model = BayesianRegressor.load(ROOT / "tests/data/regressor-v1.safetensors")
    assert model.predict([[5], [10]]) == pytest.approx([10, 20], abs=0.5)
