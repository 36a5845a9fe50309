"""Reads `torch.distributions`. A batch is an array of distributions, and an event is a point."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import distributions as td

import relent
from relent._adapters.items import affine, uniform_between
from relent._adapters.torch_callbacks import called, given_name
from relent._arguments import Array, real_array
from relent._distribution import BuiltInDistribution
from relent._family import make

Found = BuiltInDistribution | None


def adapt(source: Any) -> BuiltInDistribution:
    if not isinstance(source, td.Distribution):
        raise TypeError(f"{type(source).__name__} is not a distribution")
    build = _FAMILIES.get(type(source))
    found = (build(source) if build else None) or called(source)
    shape = tuple(source.batch_shape)
    return found if found.batch_shape == shape else found._expanded(shape)


def _read(source: Any, name: str) -> Array:
    return real_array(name, getattr(source, name))


def _same(family: Callable[..., BuiltInDistribution], *names: str) -> Callable[[Any], Found]:
    return lambda source: family(*(_read(source, name) for name in names))


def _probabilities(source: Any, is_binary: bool = False) -> Array | None:
    """The masses of the categories, or None if one is too small for a double but is not 0."""
    if given_name(source) == "probs":
        masses = _read(source, "probs")
        masses = np.stack([1 - masses, masses], axis=-1) if is_binary else masses
    else:
        logits = _read(source, "logits")
        if is_binary:
            logits = np.stack([np.minimum(-logits, 0), np.minimum(logits, 0)], axis=-1)
        masses = np.exp(logits - logits.max(axis=-1, keepdims=True))
        if (np.isfinite(logits) & (masses < 1e-300)).any():
            return None
    normalised: Array = masses / masses.sum(axis=-1, keepdims=True)
    return normalised


def _categorical(source: Any, is_binary: bool = False) -> Found:
    masses = _probabilities(source, is_binary)
    return None if masses is None else relent.Categorical(masses)


def _multinomial(count: int, categorical: Any) -> Found:
    masses = _probabilities(categorical)
    return None if masses is None else relent.Multinomial(count, masses)


def _binomial(source: Any) -> Found:
    masses = _probabilities(source, is_binary=True)
    # The family has only the chance of success, from which a tiny chance of failure is lost.
    if masses is None or (given_name(source) == "logits" and masses[..., 0].min() < 1e-7):
        return None
    return relent.Binomial(_read(source, "total_count"), masses[..., 1])


def _failures(n: Any, source: Any, stopping_outcome: int) -> Found:
    """The count of one outcome of a trial before the other has come n times."""
    masses = _probabilities(source, is_binary=True)
    if masses is None or masses.min() < 1e-7 or np.min(n) <= 0:
        return None
    return relent.NegativeBinomial(n, masses[..., stopping_outcome])


def _lognormal(mean: Array, deviation: Array) -> Found:
    return None if np.abs(mean).max() > 700 else relent.Lognormal(deviation, scale=np.exp(mean))


def _multivariate_normal(source: Any) -> Found:
    # The first of the three to be set was given, and the others are rounded from it.
    name = next(key for key in vars(source)
                if key in ("covariance_matrix", "precision_matrix", "scale_tril", "cov_factor"))
    given = _read(source, name)
    covariance = (given if name == "covariance_matrix" else np.linalg.inv(given)
                  if name == "precision_matrix" else given @ given.swapaxes(-1, -2))
    if name == "cov_factor":
        covariance += _read(source, "cov_diag")[..., None] * np.eye(covariance.shape[-1])
    return relent.MultivariateNormal(_read(source, "loc"),
                                     (covariance + covariance.swapaxes(-1, -2)) / 2)


def _parts(array: BuiltInDistribution, axes: int) -> list[BuiltInDistribution]:
    """Splits an array of distributions along its last axes."""
    positions = array._positions().reshape(*array.batch_shape[:len(array.batch_shape) - axes], -1)
    return [array._take(positions[..., k]) for k in range(positions.shape[-1])]


def _independent(source: Any) -> Found:
    base = source.base_dist
    if source.reinterpreted_batch_ndims == 0:
        return adapt(base)
    if type(base) is td.Normal:
        mean, scale = (_read(base, name).reshape(*source.batch_shape, -1)
                       for name in ("loc", "scale"))
        return make(relent.MultivariateNormal, {"mean": 1, "cov": 1},
                    {"mean": mean, "cov": scale**2})
    return relent.JointIndependent(_parts(adapt(base), source.reinterpreted_batch_ndims))


def _mixture(source: Any) -> Found:
    weights = _probabilities(source.mixture_distribution)
    return None if weights is None else relent.Mixture(
        weights, _parts(adapt(source.component_distribution), 1))


def _transformed(source: Any) -> Found:
    """Knows a shift and a scale of any family, and the exponential of a normal."""
    if source.event_shape or type(source.base_dist) not in _FAMILIES:
        return None
    found = _FAMILIES[type(source.base_dist)](source.base_dist)
    for step in source.transforms:
        own = found.get_parameters() if found else {}
        if not found or "scale" not in own:
            return None
        if type(step) is td.AffineTransform:
            found = affine(found, _read(step, "loc"), _read(step, "scale"))
        elif type(step) is td.ExpTransform and isinstance(found, relent.Normal):
            found = _lognormal(own["loc"], own["scale"])
        else:
            return None
    return found


#: Each gives None where the built-in family cannot hold the parameters.
_FAMILIES: dict[type, Callable[[Any], Found]] = {
    td.Bernoulli: lambda d: _categorical(d, is_binary=True),
    td.Beta: _same(relent.Beta, "concentration1", "concentration0"),
    td.Binomial: _binomial,
    td.Categorical: _categorical,
    td.Cauchy: _same(relent.Cauchy, "loc", "scale"),
    td.Chi2: _same(relent.ChiSquare, "df"),
    td.Dirichlet: _same(relent.Dirichlet, "concentration"),
    td.Exponential: lambda d: relent.Exponential(scale=1 / _read(d, "rate")),
    td.Gamma: lambda d: relent.Gamma(_read(d, "concentration"), scale=1 / _read(d, "rate")),
    td.GeneralizedPareto: _same(relent.GeneralizedPareto, "concentration", "loc", "scale"),
    td.Geometric: lambda d: _failures(1, d, 1),
    td.Gumbel: lambda d: relent.GumbelR(_read(d, "loc"), _read(d, "scale")),
    td.HalfNormal: lambda d: relent.HalfNormal(scale=_read(d, "scale")),
    td.Independent: _independent,
    td.InverseGamma: lambda d: relent.InverseGamma(_read(d, "concentration"), 0, _read(d, "rate")),
    td.Laplace: _same(relent.Laplace, "loc", "scale"),
    td.LogNormal: lambda d: _lognormal(_read(d, "loc"), _read(d, "scale")),
    td.LowRankMultivariateNormal: _multivariate_normal,
    td.MixtureSameFamily: _mixture,
    td.Multinomial: lambda d: _multinomial(d.total_count, d._categorical),
    td.MultivariateNormal: _multivariate_normal,
    td.NegativeBinomial: lambda d: _failures(_read(d, "total_count"), d, 0),
    td.Normal: _same(relent.Normal, "loc", "scale"),
    td.OneHotCategorical: lambda d: _multinomial(1, d._categorical),
    td.OneHotCategoricalStraightThrough: lambda d: _multinomial(1, d._categorical),
    td.Pareto: lambda d: relent.Pareto(_read(d, "alpha"), scale=_read(d, "scale")),
    td.Poisson: _same(relent.Poisson, "rate"),
    td.StudentT: _same(relent.StudentT, "df", "loc", "scale"),
    td.TransformedDistribution: _transformed,
    td.Uniform: lambda d: uniform_between(d.low, d.high),
    td.Weibull: lambda d: relent.Weibull(_read(d, "concentration"), scale=_read(d, "scale")),
}
