"""Reads UQpy's distributions, whose classes and parameters have relent's names."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

import relent
from relent._callback import Methods
from relent._core import Space
from relent._distribution import BuiltInDistribution


def adapt(source: Any) -> BuiltInDistribution:
    if not _is_uqpys_own(source):
        return _called(source)
    name = type(source).__name__
    if name == "JointIndependent":
        return relent.JointIndependent(source.marginals)
    if name == "JointCopula":
        if not _is_uqpys_own(source.copula):
            raise TypeError(f"the copula {type(source.copula).__name__} is not built in, and UQpy "
                            "cannot draw from a JointCopula")
        return relent.JointCopula(source.marginals, _counterpart(source.copula))
    distribution = _counterpart(source)
    if not isinstance(distribution, BuiltInDistribution):
        raise TypeError(f"{name} is a copula; join it to marginals with JointCopula")
    return distribution


def _is_uqpys_own(source: Any) -> bool:
    kind = type(source)
    return kind.__module__.startswith("UQpy.") and kind.__name__ in relent.__all__


def _counterpart(source: Any) -> Any:
    name, parameters = type(source).__name__, source.get_parameters()
    if unset := [key for key, value in parameters.items() if value is None]:
        raise ValueError(f"{name} has no value for {', '.join(unset)}")
    return getattr(relent, name)(**parameters)


def _called(source: Any) -> BuiltInDistribution:
    name = type(source).__name__
    density = next((method for method in ("log_pdf", "log_pmf", "pdf", "pmf")
                    if hasattr(source, method)), None)
    if density is None or not hasattr(source, "rvs"):
        raise TypeError(f"{name} needs the method rvs, and one of log_pdf, pdf, log_pmf and pmf")
    dimension = np.size(_rvs(source, 2, np.random.default_rng(0))) // 2
    bases = [base.__name__ for base in type(source).__mro__]
    space = Space.discrete if density.endswith("pmf") else Space.continuous
    log_pdf = functools.partial(_log_density, source, density,
                                dimension == 1 and "DistributionND" in bases)
    return Methods(name, functools.partial(_rvs, source), log_pdf,
                   spaces=[space] if dimension == 1 else None, cdf=getattr(source, "cdf", None),
                   icdf=getattr(source, "icdf", None)).to_distribution()


def _rvs(source: Any, n: int, rng: np.random.Generator) -> Any:
    return source.rvs(nsamples=n, random_state=np.random.RandomState(rng.bit_generator))


def _log_density(source: Any, method: str, wants_column: bool, x: Any) -> Any:
    values = getattr(source, method)(x[:, None] if wants_column else x)
    return values if method.startswith("log") else np.log(values)
