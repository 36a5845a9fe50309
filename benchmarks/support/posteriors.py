"""Densities that are known up to a constant, each with its prior and the log of its integral."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

import relent


class Posterior(NamedTuple):
    log_density: Callable[[Any], Any]
    #: A distribution for each coordinate.
    priors: list[Any]
    log_z: float

    def target(self) -> relent.Unnormalized:
        return relent.Unnormalized(self.log_density, relent.JointIndependent(self.priors))


def from_likelihood(log_likelihood: Callable[[Any], Any], priors: list[Any],
                    log_z: float) -> Posterior:
    prior = relent.JointIndependent(priors)
    return Posterior(lambda x: log_likelihood(x) + prior.log_pdf(x), priors, log_z)


def log_normal(x: Any, mean: Any, sd: Any) -> Any:
    return -((x - mean) / sd)**2 / 2 - np.log(sd) - math.log(2 * math.pi) / 2


def eggbox() -> Posterior:
    return from_likelihood(
        lambda x: (2 + np.cos(x / 2).prod(axis=1))**5,
        [relent.Uniform(0, 10 * math.pi)] * 2, 235.85594)


def shells(dimension: int) -> Posterior:
    centre = 3.5 * np.eye(dimension)[0]
    return from_likelihood(
        lambda x: np.logaddexp(*(log_normal(np.linalg.norm(x - c, axis=1), 2, 0.1)
                                 for c in (centre, -centre))),
        [relent.Uniform(-6, 12)] * dimension,
        {2: -1.745642, 5: -5.673601, 10: -14.590491}[dimension])


def rosenbrock() -> Posterior:
    return from_likelihood(
        lambda x: -(10 * (x[:, ::2]**2 - x[:, 1::2])**2 + (x[:, ::2] - 1)**2).sum(1),
        [relent.Normal(0, 3)] * 10, -21.402087)


def funnel() -> Posterior:
    return Posterior(
        lambda x: log_normal(x[:, 0], 0, 3) + log_normal(x[:, 1:], 0, np.exp(x[:, :1] / 2)).sum(1),
        [relent.Normal(0, 3)] + [relent.Normal(0, 10)] * 9, 0)


def regression(rng: Any, rows: int = 100, columns: int = 6) -> Posterior:
    """The coefficients are normal with 25 times the noise's variance, whose inverse is gamma(2)."""
    design = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    y = design @ rng.normal(size=columns) + 0.5 * rng.normal(size=rows)

    def log_density(x: Any) -> Any:
        sd = x[:, -1:]**-0.5
        return (log_normal(y, x[:, :-1] @ design.T, sd).sum(1)
                + log_normal(x[:, :-1], 0, 5 * sd).sum(1) + np.log(x[:, -1]) - x[:, -1])

    marginal = stats.multivariate_t(shape=(np.eye(rows) + 25 * design @ design.T) / 2, df=4)
    return Posterior(log_density, [relent.StudentT(4, 0, 5)] * columns + [relent.Gamma(2)],
                     marginal.logpdf(y))


def _covariance(rng: Any, dimension: int, least: float, most: float) -> Any:
    axes = np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]
    return axes * np.exp(2 * rng.uniform(math.log(least), math.log(most), dimension)) @ axes.T


def normal(rng: Any, dimension: int, width: float) -> Posterior:
    """A correlated normal, about `width` times as wide as the prior."""
    density = relent.MultivariateNormal(rng.normal(size=dimension),
                                        _covariance(rng, dimension, width / 2, 2 * width))
    return Posterior(density.log_pdf, [relent.Normal()] * dimension, 0)


def modes(rng: Any, dimension: int, count: int, width: float) -> Posterior:
    """Normals of unequal weights and shapes, far apart in a box."""
    density = relent.Mixture(rng.dirichlet([3] * count), [
        relent.MultivariateNormal(rng.uniform(-6, 6, dimension),
                                  _covariance(rng, dimension, width / 2, 1.5 * width))
        for _ in range(count)])
    return Posterior(density.log_pdf, [relent.Uniform(-10, 20)] * dimension, 0)


def bananas(rng: Any, dimension: int, thickness: float) -> Posterior:
    """Parabolic ridges, turned so that none lies along the axes."""
    axes = np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]

    def log_density(x: Any) -> Any:
        z = x @ axes
        along, across = z[:, ::2], z[:, 1::2]
        return (log_normal(along, 0.5, 1) + log_normal(across, along**2, thickness)).sum(1)

    return Posterior(log_density, [relent.Normal(0, 5)] * dimension, 0)


def wave(rng: Any, dimension: int) -> Posterior:
    """Each coordinate follows a sine of the one before it."""
    phases = rng.uniform(0, 6, dimension - 1)
    return Posterior(
        lambda x: log_normal(x[:, 0], 0, 1)
        + log_normal(x[:, 1:], 1.5 * np.sin(x[:, :-1] + phases), 0.25).sum(1),
        [relent.Uniform(-8, 16)] * dimension, 0)


def at_bounds(rng: Any, dimension: int) -> Posterior:
    """Betas, some with a pole at a bound."""
    a, b = np.exp(rng.uniform(-0.7, 5, (2, dimension)))
    return from_likelihood(
        lambda x: ((a - 1) * np.log(x) + (b - 1) * np.log1p(-x)).sum(1),
        [relent.Uniform()] * dimension, special.betaln(a, b).sum())


def heavy_tails(rng: Any, dimension: int) -> Posterior:
    centre = rng.normal(size=dimension)
    density = relent.MultivariateT(centre, _covariance(rng, dimension, 0.1, 1), 3)
    return Posterior(density.log_pdf, [relent.Normal(0, 3)] * dimension, 0)


def ordered(dimension: int) -> Posterior:
    """Normals that must rise, so that the density is 0 on most of the prior."""
    return from_likelihood(
        lambda x: np.where((np.diff(x) > 0).all(1), 0, -np.inf),
        [relent.Normal()] * dimension, -math.lgamma(dimension + 1))


#: Each is made from a random generator.
PUBLISHED: dict[str, Callable[[Any], Posterior]] = {
    "Eggbox, 2": lambda rng: eggbox(),
    "Two shells, 2": lambda rng: shells(2),
    "Two shells, 5": lambda rng: shells(5),
    "Two shells, 10": lambda rng: shells(10),
    "Rosenbrock, 10": lambda rng: rosenbrock(),
    "Funnel, 10": lambda rng: funnel(),
    "Regression, 7": regression,
}
RANDOM: dict[str, Callable[[Any], Posterior]] = {
    "Normal of 1/1000 the width, 10": lambda rng: normal(rng, 10, 1e-3),
    "8 narrow modes, 3": lambda rng: modes(rng, 3, 8, 0.01),
    "4 modes, 6": lambda rng: modes(rng, 6, 4, 0.2),
    "4 modes, 10": lambda rng: modes(rng, 10, 4, 0.4),
    "3 narrow modes, 10": lambda rng: modes(rng, 10, 3, 0.01),
    "A thin turned ridge, 2": lambda rng: bananas(rng, 2, 0.01),
    "Turned ridges, 8": lambda rng: bananas(rng, 8, 0.3),
    "Wavy ridge, 5": lambda rng: wave(rng, 5),
    "At bounds, 8": lambda rng: at_bounds(rng, 8),
    "Heavy tails, 6": lambda rng: heavy_tails(rng, 6),
    "Ordered, 6": lambda rng: ordered(6),
}
