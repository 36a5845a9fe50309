"""Decides what a side of a divergence is: a distribution, an array of them, or a sample."""

from __future__ import annotations

import importlib
import numbers
from typing import Any

import numpy as np

from relent import _core
from relent._callback import from_subclass
from relent._distribution import BuiltInDistribution, Distribution, from_side, stack
from relent._sample import Sample, as_sample, weighted

#: The module of `_adapters` for each package that defines distributions. One is imported only when
#: an object of that package's is met, so relent needs none of them.
_ADAPTERS = {"scipy.stats": "scipy_stats", "torch.distributions": "torch_distributions",
             "UQpy.distributions": "uqpy_distributions"}
#: The deepest nesting of lists, which is NumPy's least limit on axes.
_MOST_AXES = 32


def as_distribution(source: Any) -> BuiltInDistribution:
    """Returns relent's form of spec text, a SciPy, PyTorch or UQpy distribution, or a list of them.

    The result is of a built-in family wherever there is one. Otherwise it calls the object.

    >>> as_distribution("gamma(2.5, scale=2)")
    Gamma(a=2.5, loc=0.0, scale=2.0)
    """
    distribution = _read_distribution(source)
    if distribution is None:
        raise TypeError("a distribution must be spec text, or an object of relent, SciPy, PyTorch "
                        f"or UQpy, but this is of the type {type(source).__name__}")
    return distribution


def as_single(source: Any, name: str) -> _core.Model:
    distribution = as_distribution(source)
    if distribution.batch_shape:
        raise ValueError(f"{name} must be a single distribution, but it is an array of them with "
                         f"the shape {distribution.batch_shape}")
    return distribution._model


def as_side(source: Any, name: str) -> BuiltInDistribution | Sample:
    distribution = _read_distribution(source)
    if distribution is not None:
        return distribution
    if not _may_be_data(source):
        raise TypeError(f"{name} must be a distribution, spec text, a list of those or a sample, "
                        f"but it is of the type {type(source).__name__}")
    return as_sample(source, name)


def with_weights(weights: Any, **sources: Any) -> list[Any]:
    """Applies a name to each frame that has that column, or an array to the one sample."""
    if weights is None:
        return list(sources.values())
    if isinstance(weights, str):
        chosen = [name for name, each in sources.items() if weights in getattr(each, "columns", ())]
        if not chosen:
            raise ValueError(f"weights names the column {weights!r}, but no frame has it")
    else:
        chosen = [name for name, each in sources.items()
                  if _may_be_data(each) and _read_distribution(each) is None]
        if not chosen:
            raise ValueError("weights are for the rows of a sample, but there is no sample")
        if len(chosen) > 1:
            raise ValueError("an array of weights is for one sample; give each its own with "
                             "relent.Sample(data, weights)")
    return [weighted(each, name, weights) if name in chosen else each
            for name, each in sources.items()]


def _may_be_data(source: Any) -> bool:
    return isinstance(source, (Sample, list, tuple, range)) or hasattr(source, "__array__")


def _read_distribution(source: Any, depth: int = 0) -> BuiltInDistribution | None:
    if isinstance(source, BuiltInDistribution):
        return source
    if isinstance(source, str):
        side = _core.parse_side(source)
        return from_side(side, (len(side),) if side.is_list else ())
    if isinstance(source, Distribution):
        return from_subclass(source)
    if isinstance(source, np.ndarray) and source.dtype == object and source.size > 0:
        return _read_list(list(source.flat), source.shape, depth)
    if isinstance(source, (list, tuple)) and source:
        return _read_list(source, (len(source),), depth)
    if isinstance(source, type) and issubclass(source, Distribution):
        raise TypeError(f"{source.__name__} is a class; call it to get a distribution")
    for base in type(source).__mro__:
        if adapter := _ADAPTERS.get(".".join(base.__module__.split(".")[:2])):
            module = importlib.import_module(f"relent._adapters.{adapter}")
            adapted: BuiltInDistribution = module.adapt(source)
            return adapted
    return None


def _read_list(items: Any, shape: tuple[int, ...], depth: int) -> BuiltInDistribution | None:
    """Returns None for data. The first item decides, so a long list of numbers is not walked."""
    if depth >= _MOST_AXES:
        raise ValueError(f"lists may be nested at most {_MOST_AXES} deep")
    if isinstance(items[0], numbers.Number) or items[0] is None:
        return None
    distributions: list[BuiltInDistribution] = []
    for item in items:
        distribution = _read_distribution(item, depth + 1)
        if distribution is None:
            if not distributions:
                return None
            raise TypeError(f"item {len(distributions)} of a list of distributions is of the type "
                            f"{type(item).__name__}")
        distributions.append(distribution)
    return stack(distributions, shape)
