"""Densities that are known up to a constant."""

import csv
import importlib.util
import math
import time

import numpy as np
import pytest

import relent

from .support import ROOT, assert_within_error

_spec = importlib.util.spec_from_file_location("targets", ROOT / "benchmarks/support/posteriors.py")
assert _spec and _spec.loader
targets = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(targets)

pytestmark = pytest.mark.filterwarnings("error::relent.EstimateWarning")
COVARIANCE = np.array([[1, 0.8, 0], [0.8, 1, 0.3], [0, 0.3, 2]])
NORMAL = relent.MultivariateNormal([1, 2, 3], COVARIANCE)
PRIOR = relent.MultivariateNormal([0, 0, 0], 25)
TWO_MODES = relent.Mixture([0.3, 0.7], [relent.Normal(-4, 0.5), relent.Normal(3)])


def as_target(distribution, start=None, constant=7):
    def log_density(x):
        return distribution.log_pdf(x if distribution.dimension > 1 else x[:, 0]) + constant

    return relent.Unnormalized(log_density, distribution if start is None else start)


@pytest.mark.filterwarnings("ignore::relent.EstimateWarning")
@pytest.mark.parametrize("name", [name for name in targets.PUBLISHED | targets.RANDOM
                                  if "Funnel" not in name])
def test_log_z_of_hard_targets(name):
    posterior = (targets.PUBLISHED | targets.RANDOM)[name](np.random.default_rng(1))
    found = relent.log_normalizer(posterior.target(), seed=1)
    assert_within_error(found, posterior.log_z)
    assert found.std_error < 0.02


@pytest.mark.parametrize("seed", [116, 133, 136])
def test_a_mode_that_tempering_loses_is_found_by_ascent(seed):
    posterior = targets.modes(np.random.default_rng(seed), 10, 4, 0.4)
    assert abs(relent.log_normalizer(posterior.target(), seed=seed).value) < 0.01


@pytest.mark.parametrize("distribution, start", [
    (relent.Normal(1000), "normal"), (relent.StudentT(0.3), "normal"),
    (relent.Poisson(30), "poisson(10)"), (relent.Dirichlet([30, 2, 0.5]), "dirichlet([1, 1, 1])"),
])
def test_far_heavy_discrete_and_simplex_targets(distribution, start):
    assert_within_error(relent.log_normalizer(as_target(distribution, start), seed=1), 7)


@pytest.mark.filterwarnings("ignore::relent.EstimateWarning")
def test_the_regular_pairs_of_the_reference_table_as_targets():
    with open(ROOT / "tests/data/divergences.tsv") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["tag"] == "regular"]
    errors = []
    for seed, row in enumerate(rows[::3]):
        sides = [relent.as_distribution(row[name]) for name in "pq"]
        for s in ((0,), (1,), (0, 1))[seed % 3]:
            sides[s] = as_target(sides[s])
        alpha = {} if row["alpha"] == "nan" else {"alpha": float(row["alpha"])}
        found = relent.estimate(row["divergence"], *sides, n_samples=20_000, seed=seed, **alpha)
        truth = float(row["value"])
        if not found.warnings and found.value != truth:
            errors.append(abs(found.value - truth) / (found.std_error + 1e-10 * truth))
    assert len(errors) > 0.3 * len(rows)
    assert max(errors) < 6 and np.mean(np.array(errors) < 2.04) > 0.88


def test_a_constant_moves_log_z_alone():
    def answers(constant):
        target = as_target(NORMAL, PRIOR, constant)
        return [relent.log_normalizer(target, seed=1).value - constant,
                *(relent.estimate(name, target, PRIOR).value for name in ("kl", "js", "tv"))]

    assert answers(1e6) == pytest.approx(answers(0), abs=1e-8)


def test_the_budget_holds_and_a_second_question_is_free():
    counts = []
    target = relent.Unnormalized(lambda x: counts.append(len(x)) or NORMAL.log_pdf(x), PRIOR)
    found = relent.log_normalizer(target, n_samples=30_000, seed=1)
    assert 29_900 < sum(counts) <= found.n_samples <= 30_000
    counts.clear()
    assert_within_error(relent.kl_divergence(target, PRIOR),
                        relent.kl_divergence(NORMAL, PRIOR).value)
    assert counts == []


def test_a_tolerance_is_met():
    found = relent.log_normalizer(as_target(NORMAL, PRIOR), atol=3e-4, seed=1)
    assert found.interval[1] - found.value <= 3e-4
    assert_within_error(found, 7)


def test_draws_are_different_and_follow_the_target():
    draws = relent.draw(as_target(NORMAL, PRIOR), 4000, seed=1)
    assert len(np.unique(draws.values, axis=0)) == 4000
    assert np.cov(draws.values.T, aweights=draws.weights) == pytest.approx(COVARIANCE, abs=0.25)
    assert np.average(draws.values, 0, draws.weights) == pytest.approx([1, 2, 3], abs=0.12)


@pytest.mark.parametrize("target, tolerance", [(NORMAL, 1e-4), (as_target(NORMAL, PRIOR), 0.03)])
@pytest.mark.parametrize("direction, variances", [
    ("forward", np.diag(COVARIANCE)), ("reverse", 1 / np.diag(np.linalg.inv(COVARIANCE)))])
def test_the_nearest_independent_normals(target, tolerance, direction, variances):
    found = relent.approximate(target, "joint_independent([normal, normal, normal])",
                               direction=direction, seed=1)
    moments = found.distribution.moments()
    assert moments.mean == pytest.approx([1, 2, 3], abs=tolerance)
    assert moments.variance == pytest.approx(variances, rel=tolerance)
    member = relent.MultivariateNormal(moments.mean, np.diag(moments.variance))
    pair = (NORMAL, member) if direction == "forward" else (member, NORMAL)
    assert_within_error(found.estimate, relent.kl_divergence(*pair).value)


@pytest.mark.parametrize("target", [TWO_MODES, as_target(TWO_MODES, "normal(0, 10)")])
def test_forward_covers_two_modes_and_reverse_keeps_to_the_greater(target):
    def nearest(family, **options):
        return relent.approximate(target, family, seed=1, **options)

    assert nearest("normal").distribution.moments()[:2] == pytest.approx((0.9, 11.065), rel=0.05)
    assert nearest("normal", direction="reverse").distribution.moments()[:2] == pytest.approx(
        (3, 1), rel=0.02)
    assert nearest("mixture(?, [normal, normal])", divergence="js").estimate.value < 1e-3


def test_a_long_search_for_a_distribution_reports_progress():
    class Slow(relent.Distribution):
        def rvs(self, n, rng):
            time.sleep(0.002)
            return rng.normal(size=n)

        def log_pdf(self, x):
            time.sleep(0.002)
            return relent.Normal().log_pdf(x)

    fractions = []
    found = relent.approximate(Slow(), "normal", direction="reverse", progress=fractions.append)
    assert found.estimate.value < 1e-3 and fractions[0] == 0


@pytest.mark.parametrize("log_density, start, words", [
    (lambda x: 0 * x[:, 0], "normal", "no finite integral"),
    (lambda x: -np.log(x[:, 0]), "uniform", "no finite integral"),
    (lambda x: -x[:, 0]**2, "multivariate_normal([0, 0])", "no finite integral"),
    (lambda x: np.where(x[:, 0] > 9, math.nan, -(x[:, 0] - 8)**2), "normal", "NaN"),
])
def test_a_faulty_density_warns(log_density, start, words):
    with pytest.warns(relent.EstimateWarning, match=words):
        relent.log_normalizer(relent.Unnormalized(log_density, start), seed=1)


@pytest.mark.parametrize("log_density, words", [
    (lambda x: np.full(len(x), -math.inf), "-inf at all"),
    (lambda x: np.full(len(x), math.inf), r"\+inf at"),
    (lambda x: np.log(x[:, 0]), "NaN at"),
    (lambda x: np.c_[x, x], "a number for each point"),
])
def test_a_hopeless_density_is_refused(log_density, words):
    with pytest.raises(ValueError, match=words):
        relent.log_normalizer(relent.Unnormalized(log_density, "normal"), seed=1)
