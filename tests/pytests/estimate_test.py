"""Estimates: their sides, shapes, results and options."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relent
from relent import Laplace, Normal, functional, kl_divergence

from .support import assert_within_error

GAMMA_FROM_LOGNORMAL = 0.43836857


@pytest.mark.parametrize("method", ["quadrature", "mc", "cv", "qmc"])
def test_each_method_repeats_on_any_number_of_threads(method):
    runs = [kl_divergence("gamma(2.5)", stats.lognorm(0.8), method=method, seed=7, threads=threads)
            for threads in (1, 3)]
    assert runs[0] == runs[1] == pickle.loads(pickle.dumps(runs[0]))
    assert (runs[0].method, runs[0].seed) == (method, 7)
    assert abs(float(runs[0]) - GAMMA_FROM_LOGNORMAL) < 6 * runs[0].std_error + 1e-8
    assert runs[0].interval.lower < runs[0].value < runs[0].interval.upper


def test_importance_and_a_tolerance():
    e = kl_divergence(Normal(1), Normal(), proposal=stats.t(3), rtol=0.01, seed=1)
    assert e.method == "importance" and e.interval.upper - e.value <= 0.01 * e.value
    assert_within_error(e, 0.5)


def test_shapes_broadcast():
    loc, scale = np.arange(3.0).reshape(3, 1), np.arange(1.0, 5.0)
    for family in (Normal, Laplace):
        each = kl_divergence(family(loc), family(0, scale), reduction="none")
        alone = [[kl_divergence(family(m), family(0, s)).value for s in scale] for m in loc[:, 0]]
        np.testing.assert_allclose(each.value, alone, rtol=1e-13, atol=1e-16)
        assert each.std_error.shape == (3, 4) and each.interval.shape == (3, 4, 2)
        assert pickle.loads(pickle.dumps(each)) == each
        mean = kl_divergence(family(loc), family(0, scale), reduction="mean")
        assert mean.value == pytest.approx(np.mean(alone))


def test_a_list_may_mix_libraries():
    each = kl_divergence([stats.norm(1), "normal(2)", Normal(3)], stats.Normal(), reduction="none")
    assert each.value.tolist() == [0.5, 2, 4.5]


def test_a_warning_is_issued_at_the_caller_and_kept():
    with pytest.warns(relent.EstimateWarning, match="support_mismatch") as issued:
        e = kl_divergence(["uniform", "normal"], "exponential", reduction="none")
    assert issued[0].filename == __file__
    assert e.value[1] == math.inf
    assert [(w.code, w.pair) for w in e.warnings] == [("support_mismatch", 1)]


def test_every_form_of_a_sample_gives_one_result():
    x = np.random.default_rng(0).gamma(3, size=500)
    forms = [x, list(x), x[:, None], pd.Series(x), pd.DataFrame({"a": x}), relent.Sample(x),
             pickle.loads(pickle.dumps(relent.Sample(x)))]
    results = [kl_divergence(form, stats.gamma(3), seed=1) for form in forms]
    assert all(result == results[0] for result in results)
    assert_within_error(results[0], 0)


def test_frames_pair_their_columns_by_name():
    rng = np.random.default_rng(1)
    p, q = (pd.DataFrame({"a": rng.normal(size=400), "b": rng.normal(5, size=400)}) for _ in "pq")
    assert relent.estimate("js", p, q[["b", "a"]], seed=1) == relent.estimate("js", p, q, seed=1)
    with pytest.raises(ValueError, match="only p has 'b'"):
        kl_divergence(p, q.rename(columns={"b": "c"}))


def test_entropy():
    truth = stats.gamma(3).entropy()
    assert relent.entropy(stats.gamma(3)).value == pytest.approx(truth)
    assert_within_error(relent.entropy(relent.Gamma(3).rvs(2000, seed=1), seed=1), truth)


def test_a_study_takes_an_estimator_of_the_users():
    def biased(n, seed):
        return 0.75

    s = relent.study("kl", Normal(1), Normal(), methods=["mc", biased], n_samples=1024, seed=1)
    assert s.reference == 0.5 and -0.7 < s.rates["mc"] < -0.3
    assert {row.bias for row in s.rows if row.method == "biased"} == {0.25}
    assert pickle.loads(pickle.dumps(s)) == s and "<svg" in s._repr_svg_()


@pytest.mark.parametrize("p, options, error, words", [
    ("normal", {"method": "cmq"}, ValueError, "unknown method"),
    ("normal", {"n_samples": 1.5}, ValueError, "n_samples"),
    ("normal", {"seed": -1}, ValueError, "seed"),
    ("normal", {"samples": 5}, TypeError, "samples"),
    ("normal", {"threads": 0}, ValueError, "threads"),
    ("poisson(1)", {}, ValueError, "same kind of space"),
    (None, {}, TypeError, "NoneType"),
    (Normal, {}, TypeError, "call it"),
    (stats.gamma, {}, TypeError, "needs its parameters"),
    ([], {}, ValueError, "shape"),
    ([1.0, math.nan], {}, ValueError, "row 1"),
    ([[1.0], [2.0, 3.0]], {}, ValueError, "rectangular"),
    ([Normal(), 1.0], {}, TypeError, "item 1"),
    (np.ma.array([1.0, 2.0], mask=[False, True]), {}, ValueError, "masked"),
])
def test_bad_input_names_its_cause(p, options, error, words):
    with pytest.raises(error, match=words):
        kl_divergence(p, Normal(), **options)


def test_functional_gives_numpy_for_numpy():
    each = functional.gaussian_kullback_leibler_divergence(np.arange(3.0), 1, 0, 1, "none")
    assert each.tolist() == [0, 0.5, 2] and each.flags.writeable
    assert isinstance(functional.geometric_jensen_shannon_divergence(1, 1, 0, 1), np.float64)
    with pytest.raises(ValueError, match="cuda"):
        functional.generalized_jensen_shannon_divergence([Normal()], [Normal()], device="cuda")
