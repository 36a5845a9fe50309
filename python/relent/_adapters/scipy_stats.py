"""Reads SciPy's frozen distributions and its random variables."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

import relent
from relent._adapters.items import affine, each_item, uniform_between
from relent._callback import Methods
from relent._core import Space
from relent._distribution import BuiltInDistribution


def _flipped(family: Any, loc: Any = 0, scale: Any = 1, **shapes: Any) -> BuiltInDistribution:
    if not np.all(np.greater(scale, 0)):
        raise ValueError(f"scale must be positive, but it is {scale}")
    return relent.Affine(family(**shapes), loc, np.negative(scale))


#: The built-in form of a family, from SciPy's parameters by name.
_FAMILIES: dict[str, Callable[..., BuiltInDistribution | None]] = {
    "arcsine": functools.partial(relent.Beta, 0.5, 0.5),
    "bernoulli": relent.Bernoulli,
    "beta": relent.Beta,
    "binom": relent.Binomial,
    "cauchy": relent.Cauchy,
    "chi2": relent.ChiSquare,
    "erlang": relent.Gamma,
    "expon": relent.Exponential,
    "gamma": relent.Gamma,
    "genextreme": relent.GeneralizedExtreme,
    "genpareto": relent.GeneralizedPareto,
    "geom": relent.Geometric,
    "gibrat": functools.partial(relent.Lognormal, 1),
    "gumbel_l": relent.GumbelL,
    "gumbel_r": relent.GumbelR,
    "halfnorm": relent.HalfNormal,
    "invgamma": relent.InverseGamma,
    "invgauss": relent.InverseGauss,
    "laplace": relent.Laplace,
    "levy": relent.Levy,
    "levy_l": functools.partial(_flipped, relent.Levy),
    "logistic": relent.Logistic,
    "lognorm": relent.Lognormal,
    "loguniform": relent.LogUniform,
    "maxwell": relent.Maxwell,
    "nbinom": relent.NegativeBinomial,
    "norm": relent.Normal,
    "pareto": relent.Pareto,
    "poisson": relent.Poisson,
    "powerlaw": functools.partial(relent.Beta, b=1),
    "rayleigh": relent.Rayleigh,
    "reciprocal": relent.LogUniform,
    "skewnorm": relent.SkewNormal,
    "t": relent.StudentT,
    "triang": relent.Triangular,
    "truncnorm": relent.TruncatedNormal,
    "uniform": relent.Uniform,
    "wald": functools.partial(relent.InverseGauss, 1),
    "weibull_max": functools.partial(_flipped, relent.Weibull),
    "weibull_min": relent.Weibull,
}


def adapt(source: Any) -> BuiltInDistribution:
    if isinstance(source, (stats.rv_continuous, stats.rv_discrete)):
        if source.numargs > 0:
            raise TypeError(f"scipy.stats.{source.name} needs its parameters: call it with "
                            f"{source.shapes}")
        return _univariate(source, {})
    if isinstance(getattr(source, "dist", None), (stats.rv_continuous, stats.rv_discrete)):
        names = [*(source.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
        return _univariate(source.dist, dict(zip(names, source.args)) | source.kwds)
    if hasattr(source, "iccdf"):
        return _random_variable(source)
    if isinstance(source, stats.gaussian_kde):
        return Methods("gaussian_kde", functools.partial(_resample, source),
                       functools.partial(_by_columns, source.logpdf)).to_distribution()
    return _multivariate(source)


def _built_in(family: Any, parameters: dict[str, Any]) -> BuiltInDistribution | None:
    # A subclass of the user's may have a known name and another density.
    if family.name in _FAMILIES and family.__class__ is getattr(stats, family.name).__class__:
        return _FAMILIES[family.name](**parameters)
    return None


def _univariate(family: Any, parameters: dict[str, Any]) -> BuiltInDistribution:
    def single(**item: Any) -> BuiltInDistribution:
        return _built_in(family, item) or _frozen_methods(family, item).to_distribution()

    # The one parameter of this family is a vector.
    if family.name == "poisson_binom" and np.ndim(parameters["p"]) == 1:
        return single(**parameters)
    return _built_in(family, parameters) or each_item(single, parameters)


def _frozen_methods(family: Any, parameters: dict[str, Any]) -> Methods:
    name = f"{family.name}({', '.join(f'{key}={value}' for key, value in parameters.items())})"
    support = family.support(**parameters)
    if np.isnan(support).any():
        raise ValueError(f"SciPy does not allow the parameters of {name}")
    rvs = functools.partial(_rvs, functools.partial(family.rvs, **parameters))
    is_discrete = isinstance(family, stats.rv_discrete)
    log_pdf, cdf, sf, icdf, isf = (
        functools.partial(getattr(family, method), **parameters)
        for method in ("logpmf" if is_discrete else "logpdf", "cdf", "sf", "ppf", "isf"))
    if isinstance(family, type(stats.vonmises)) and np.isinf(support).all():
        # The density is periodic, and the draws lie in this period.
        return Methods(name, rvs, log_pdf, (-math.pi, math.pi), [Space.continuous])
    if is_discrete and (np.r_[getattr(family, "xk", 0), parameters.get("loc", 0)] % 1).any():
        raise ValueError(f"a discrete distribution must take whole numbers, but {name} has others")
    # A family with no sampler of its own inherits one that inverts the cdf, which can take 0.1 s.
    inverts = not is_discrete and type(family)._rvs is stats.rv_continuous._rvs
    return Methods(name, rvs, log_pdf, support,
                   [Space.discrete if is_discrete else Space.continuous], cdf, sf, icdf, isf,
                   inverts)


def _random_variable(variable: Any) -> BuiltInDistribution:
    """For the classes that SciPy 1.15 added, such as `stats.Normal`."""
    if type(variable) is stats.Mixture:
        return relent.Mixture(variable.weights, variable.components)
    if built_in := _built_in_variable(variable):
        return built_in
    lower, upper = variable.support()
    is_discrete = any(base.__name__ == "DiscreteDistribution" for base in type(variable).__mro__)
    shape = np.shape(lower)

    def single(position: Any) -> BuiltInDistribution:
        index = np.unravel_index(position, shape)
        if np.isnan(lower[index]):
            raise ValueError(f"SciPy does not allow the parameters of {variable}")
        log_pdf, cdf, sf, icdf, isf = (
            functools.partial(_of_item, getattr(variable, method), index)
            for method in ("logpmf" if is_discrete else "logpdf", "cdf", "ccdf", "icdf", "iccdf"))
        return Methods(str(variable), functools.partial(_sample, variable, index), log_pdf,
                       (lower[index], upper[index]),
                       [Space.discrete if is_discrete else Space.continuous],
                       cdf, sf, icdf, isf).to_distribution()

    return each_item(single, {"position": np.arange(math.prod(shape)).reshape(shape)})


def _built_in_variable(variable: Any) -> BuiltInDistribution | None:
    kind = type(variable).__name__ if type(variable).__module__.startswith("scipy.") else ""
    if kind in ("Normal", "StandardNormal"):
        return relent.Normal(variable.mu, variable.sigma)
    if kind == "Uniform":
        return uniform_between(variable.a, variable.b)
    if kind == "Binomial":
        return relent.Binomial(variable.n, variable.p)
    if kind == "Logistic":
        return relent.Logistic()
    # SciPy has no public way to the parts of the others. Without these names they are just called.
    if kind == "ShiftedScaledDistribution" and hasattr(variable, "_dist"):
        base = _built_in_variable(variable._dist)
        if base:
            return affine(base, variable.loc, variable.scale)
    if kind == "TruncatedDistribution" and hasattr(variable, "_dist"):
        if base := _built_in_variable(variable._dist):
            return relent.Truncated(base, variable.lb, variable.ub)
    if kind == "CustomDistribution":
        for formula in ("_logpdf_formula", "_pdf_formula", "_logpmf_formula", "_pmf_formula"):
            family = getattr(getattr(variable, formula, None), "__self__", None)
            if isinstance(family, (stats.rv_continuous, stats.rv_discrete)):
                names = (family.shapes or "").replace(",", " ").split()
                return _univariate(family, {name: getattr(variable, name) for name in names})
    return None


def _multivariate(source: Any) -> BuiltInDistribution:
    kind = type(source).__name__
    if kind == "multivariate_normal_frozen":
        return relent.MultivariateNormal(source.mean, source.cov)
    if kind == "multivariate_t_frozen":
        return relent.MultivariateT(source.loc, source.shape, source.df)
    if kind == "dirichlet_frozen":
        return relent.Dirichlet(source.alpha)
    if kind == "multinomial_frozen":
        return relent.Multinomial(source.n, source.p)
    log_pdf = getattr(source, "logpdf", None) or getattr(source, "logpmf", None)
    if not kind.endswith("_frozen") or log_pdf is None or not hasattr(source, "rvs"):
        raise TypeError("a SciPy distribution must be frozen with its parameters, and have draws "
                        f"and a log density, but this is of the type {kind}")
    name = kind.removesuffix("_frozen")
    if np.ndim(source.rvs(size=2, random_state=0)) > 2 or name == "vonmises_fisher":
        raise TypeError(f"{name} is a distribution of matrices or of directions, and relent takes "
                        "those of vectors")
    return Methods(name, functools.partial(_rvs, source.rvs), log_pdf).to_distribution()


def _rvs(rvs: Any, n: int, rng: np.random.Generator) -> Any:
    return rvs(size=n, random_state=rng)


def _sample(variable: Any, index: tuple[Any, ...], n: int, rng: np.random.Generator) -> Any:
    return variable.sample(n, rng=rng)[(slice(None), *index)]


def _of_item(method: Any, index: tuple[Any, ...], x: Any) -> Any:
    return method(x.reshape(-1, *[1] * len(index)))[(slice(None), *index)]


def _resample(kde: Any, n: int, rng: np.random.Generator) -> Any:
    return kde.resample(n, seed=rng).T


def _by_columns(method: Any, x: Any) -> Any:
    return method(x.T)
