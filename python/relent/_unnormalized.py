"""Densities that are known up to a constant, such as Bayesian posteriors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Array, Seed, real_array, whole_number
from relent._distribution import BuiltInDistribution, wrap
from relent._options import Progress, checked, reporter
from relent._results import Estimate, finished, issue
from relent._sample import Sample
from relent._sides import as_single


class Unnormalized:
    """A density that is known up to a constant. It may be either side of a divergence.

    `log_density` takes an array of n points by d coordinates, and returns n numbers: the log of the
    whole density, prior included, or -inf. `start`, usually the prior, gives the dimension, the
    bounds and the first draws. A mode that its draws never lead to cannot be found.

    The target keeps the proposal and the draws of its last estimate, so the next one is cheap.

    >>> target = Unnormalized(lambda x: -x[:, 0]**2 / 2, start="normal(0, 10)")
    >>> round(log_normalizer(target, seed=1).value, 3)
    0.919
    """

    log_density: Callable[[Array], Any]
    start: BuiltInDistribution

    def __init__(self, log_density: Callable[[Array], Any], start: Any) -> None:
        if not callable(log_density):
            raise TypeError(f"log_density must be a function, but it is {log_density!r}")
        model = as_single(start, "start")
        self.log_density, self.start = log_density, wrap(model)
        dimension = model.dimension

        def evaluate(values: Array) -> Array:
            points = values.reshape(-1, dimension)
            # The proposal's tails reach points at which a formula overflows, and that does no harm.
            with np.errstate(all="ignore"):
                logs = real_array("the result of log_density", log_density(points))
            if logs.size != len(points) or logs.size != max(logs.shape, default=1):
                raise ValueError(f"log_density must return a number for each point, but for the "
                                 f"shape {points.shape} it returned the shape {logs.shape}")
            return np.ascontiguousarray(logs).ravel()

        self._side = _core.unnormalized(evaluate, model)

    def __repr__(self) -> str:
        return f"Unnormalized({self.log_density!r}, start={self.start!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Unnormalized, (self.log_density, self.start)


def _side_of(target: Unnormalized) -> _core.Side:
    if not isinstance(target, Unnormalized):
        raise TypeError(f"target must be an Unnormalized, but it is {target!r}")
    return target._side


def log_normalizer(
    target: Unnormalized, *, method: str = "auto", n_samples: float | None = None,
    seed: Seed = None, threads: int | None = None, rtol: float | None = None,
    atol: float | None = None, progress: Progress = False,
) -> Estimate:
    """Returns the log of a target's integral, which for a posterior is the log evidence.

    `n_samples` is the budget of points at which the density is evaluated, by default 100,000. The
    other options are those of `estimate`.
    """
    options = checked(method=method, n_samples=n_samples, seed=seed, threads=threads, rtol=rtol,
                      atol=atol)
    with reporter(progress) as report:
        result = _core.log_normalizer(_side_of(target), options, report)
    return finished("log_normalizer", result, None)


def draw(target: Unnormalized, n: int, *, n_samples: float | None = None, seed: Seed = None,
         threads: int | None = None, progress: Progress = False) -> Sample:
    """Returns n different draws of a target, with weights that are equal or nearly so.

    The options are those of `log_normalizer`.

    >>> draw(Unnormalized(lambda x: -abs(x).sum(1), "multivariate_normal([0, 0])"), 500, seed=1)
    <Sample of 500 rows by 2 columns>
    """
    options = checked(n_samples=n_samples, seed=seed, threads=threads)
    with reporter(progress) as report:
        values, weights, found = _core.draw(_side_of(target), whole_number("n", n), options, report)
    issue(found)
    return Sample(values.reshape(len(weights), -1), weights)
