"""Estimates of divergences and of entropy."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Seed, Shape, real_number
from relent._distribution import BuiltInDistribution, classes, common_shape
from relent._families import Normal, Uniform
from relent._family import flattened
from relent._log_ratio import LogRatioEstimator
from relent._options import Progress, checked, reporter
from relent._results import Estimate, finished
from relent._sample import Sample, in_order_of
from relent._sides import as_side, as_single, with_weights
from relent._unnormalized import Unnormalized


class Divergence:
    """A divergence of the user's own, from `f_divergence`."""

    name: str

    def __init__(self, name: str, f: Callable[[float], float]) -> None:
        self.name, self._f = name, f
        self._divergence = _core.f_divergence(name, lambda r: real_number(f"{name}: f", f(r)))

    def __repr__(self) -> str:
        return f"f_divergence({self.name!r}, {self._f!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Divergence, (self.name, self._f)


def f_divergence(name: str, f: Callable[[float], float]) -> Divergence:
    """Returns the integral of q f(p/q) as a divergence. `f` is given one r = log(p/q) at a time.

    >>> import math
    >>> jeffreys = f_divergence("jeffreys", lambda r: r * math.expm1(r))
    >>> round(estimate(jeffreys, "normal", "normal(1)").value, 6)
    1.0
    """
    return Divergence(name, f)


_named = functools.lru_cache(maxsize=64)(_core.named_divergence)


def read_divergence(divergence: str | Divergence, alpha: float | None) -> _core.Divergence:
    if isinstance(divergence, str):
        return _named(divergence, None if alpha is None else real_number("alpha", alpha))
    if not isinstance(divergence, Divergence):
        raise TypeError(f'divergence must be a name such as "kl", but it is {divergence!r}')
    if alpha is not None:
        raise ValueError(f"{divergence.name} has no alpha")
    return divergence._divergence


def estimate(
    divergence: str | Divergence, p: Any, q: Any, *, alpha: float | None = None,
    method: str = "auto", n_samples: float | None = None, seed: Seed = None,
    threads: int | None = None, reduction: str = "sum", rtol: float | None = None,
    atol: float | None = None, proposal: Any = None, neighbors: int | None = None,
    progress: Progress = False,
    log_ratio_estimators: Sequence[LogRatioEstimator | str] | None = None, weights: Any = None,
) -> Estimate:
    """Returns a divergence of p (the posterior) from q (the prior), with its error.

    A side is a distribution of relent, SciPy, PyTorch or UQpy, spec text, a list of those, a
    sample or an `Unnormalized`. Lists and arrays of parameters broadcast.

    Args:
        divergence: "kl", "js", "geometric-js", "hellinger2", "tv", "chi2", "renyi", or the result
            of `f_divergence`.
        alpha: The weight of "js" and "geometric-js", or the order of "renyi". The default is 0.5.
        method: "auto", "exact", "quadrature", "mc", "cv", "qmc" or "importance". With a sample it
            is "auto", "classifier", "knn", "knn-textbook" or "counts".
        n_samples: Draws for each pair, by default 2**20. With a tolerance it is the cap. For an
            `Unnormalized` it is the budget of evaluations, by default 100,000.
        seed: Repeats a run bit for bit. The default is a fresh one.
        threads: Changes no result. The default is OpenMP's setting.
        reduction: "sum", "mean", or "none" for a value for each pair.
        rtol, atol: Go on until half the interval is at most max(atol, rtol * |value|).
        proposal: What "importance" draws from.
        neighbors: The k of the nearest-neighbour methods.
        progress: True shows a bar. A function is given the fraction done, and may return False to
            stop with the estimate so far.
        log_ratio_estimators: What "classifier" combines. "default" stands for its own.
        weights: A column's name, for each frame that has it, or an array if one side is a sample.

    >>> e = estimate("js", "normal", "cauchy(0, 2)", alpha=0.3, method="qmc", seed=7)
    >>> round(e.value, 3), e.method, e.warnings
    (0.267, 'qmc', [])
    """
    formula = read_divergence(divergence, alpha)
    options = checked(method=method, n_samples=n_samples, seed=seed, threads=threads, rtol=rtol,
                      reduction=reduction, atol=atol, proposal=proposal, neighbors=neighbors,
                      log_ratio_estimators=log_ratio_estimators)
    first, second = (side if isinstance(side, Unnormalized) else as_side(side, name)
                     for side, name in zip(with_weights(weights, p=p, q=q), "pq"))
    shape = common_shape("p and q", [getattr(side, "batch_shape", ()) for side in (first, second)])
    result = _between_normals(formula, first, second, shape, options) if shape else None
    if result is None:
        if isinstance(first, Sample) and isinstance(second, Sample):
            second = in_order_of(first, second)
        if isinstance(first, Uniform) and isinstance(second, Uniform):
            first, second = _kept_inside(first, second), _kept_inside(second, first)
        sides = [side._broadcast(shape) if isinstance(side, BuiltInDistribution) else side._side
                 for side in (first, second)]
        with reporter(progress) as report:
            result = _core.estimate(formula, sides[0], sides[1], options, report)
    return finished(formula.name, result, shape if reduction == "none" else None)


_KL = _named("kl", None)


def kl_divergence(p: Any, q: Any, **options: Any) -> Estimate:
    """Returns the Kullback-Leibler divergence of p from q. The options are those of `estimate`.

    >>> import relent
    >>> kl_divergence(relent.Normal([0, 1, 2]), relent.Normal(), reduction="none").value
    array([0. , 0.5, 2. ])
    """
    # A closed form takes about a microsecond, and the general path would take several more.
    if (not options and type(p) in _FAMILIES and type(q) in _FAMILIES
            and p.batch_shape == q.batch_shape == ()):
        return finished("kl", _core.estimate(_KL, p._side, q._side, options, None), None)
    return estimate("kl", p, q, **options)


_FAMILIES = frozenset(classes.values())


def entropy(
    source: Any, *, method: str = "auto", seed: Seed = None, threads: int | None = None,
    neighbors: int | None = None, progress: Progress = False, n_samples: float | None = None,
    weights: Any = None,
) -> Estimate:
    """Returns the entropy in nats of a distribution, or of the one that a sample came from.

    A distribution's is exact where that is known, and otherwise from `n_samples` draws. The options
    are those of `estimate`.

    >>> round(entropy(np.random.default_rng(0).random(5000), seed=0).value, 1) == 0
    True
    """
    side = as_side(with_weights(weights, source=source)[0], "the sample")
    if not isinstance(side, Sample):
        as_single(side, "the source of an entropy")
    options = checked(method=method, seed=seed, threads=threads, neighbors=neighbors,
                      n_samples=n_samples)
    with reporter(progress) as report:
        return finished("entropy", _core.entropy(side._side, options, report), None)


def _kept_inside(inner: Uniform, outer: Uniform) -> Uniform:
    """Keeps the rounding of `loc + scale` from pushing one interval out of another."""
    if inner._high is None or outer._high is None:
        return inner
    (loc, scale), (outer_loc, outer_scale) = (u.get_parameters().values() for u in (inner, outer))
    is_inside = (loc > outer_loc) & (inner._high <= outer._high)
    overhangs = is_inside & (loc + scale > outer_loc + outer_scale)
    return Uniform(loc, np.where(overhangs, np.nextafter(scale, 0), scale))


def _between_normals(
    formula: _core.Divergence, p: object, q: object, shape: Shape, options: dict[str, Any],
) -> _core.Estimate | None:
    """The closed form straight from arrays of parameters, with no distribution built for a pair.

    Returns None where the general path is needed, which also words any error or warning.
    """
    if not (isinstance(p, Normal) and isinstance(q, Normal) and math.prod(shape) > 1
            and options.get("method") in ("auto", "exact")
            and options.keys() <= {"method", "reduction", "seed", "threads"}):
        return None
    p_mu, p_sigma, q_mu, q_sigma = (flattened(np.asarray(value), shape)
                                    for side in (p, q) for value in side.get_parameters().values())
    return _core.between_normals(formula, p_mu, p_sigma, q_mu, q_sigma, options)
