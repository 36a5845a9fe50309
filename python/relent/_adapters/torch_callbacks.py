"""Calls a PyTorch distribution that has no built-in family, in double precision."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import math
import weakref
from typing import Any

import numpy as np
import torch
from torch import distributions as td

from relent._callback import Methods
from relent._core import Space
from relent._distribution import BuiltInDistribution, stack


def given_name(source: Any) -> str | None:
    """Which of `probs` and `logits` was given. The other is rounded from it, and set later."""
    return next((name for name in vars(source) if name in ("probs", "logits")), None)


def called(source: Any) -> BuiltInDistribution:
    if len(source.event_shape) > 1 and not isinstance(source, td.TransformedDistribution):
        raise TypeError(f"{type(source).__name__} is a distribution of matrices, and relent takes "
                        "those of vectors")
    whole, shape = _in_doubles(source), tuple(source.batch_shape)
    return stack([_Item(whole, index).methods().to_distribution() for index in np.ndindex(shape)],
                 shape)


def _in_doubles(value: Any) -> Any:
    """A copy on the CPU, with no gradients and no checks of arguments."""
    if isinstance(value, torch.Tensor):
        return value.detach().to("cpu", torch.float64 if value.is_floating_point() else None)
    if type(value) in (list, tuple):
        return type(value)(map(_in_doubles, value))
    if isinstance(value, torch.nn.Module):
        return copy.deepcopy(value).to("cpu", torch.float64)
    if not isinstance(value, (td.Distribution, td.Transform)):
        # A transform caches its inverse by a weak reference.
        return None if isinstance(value, weakref.ref) else value
    result = object.__new__(type(value))
    rounded = {"probs": "logits", "logits": "probs", None: None}[given_name(value)]
    is_lazy = isinstance(inspect.getattr_static(value.__class__, rounded or "", None),
                         td.utils.lazy_property)
    vars(result).update({name: _in_doubles(item) for name, item in vars(value).items()
                         if not (name == rounded and is_lazy)}, _validate_args=False)
    return result


def _alone(whole: Any, index: tuple[int, ...]) -> Any:
    """One item of a batch, if its class can be rebuilt from the parameters that it declares."""
    if not type(whole).__module__.startswith("torch."):
        return None
    names = set(whole.arg_constraints) - ({"probs", "logits"} - {given_name(whole)})
    accepted = set(inspect.signature(type(whole)).parameters)
    if not accepted - {"probs", "logits", "validate_args"} <= names <= accepted:
        return None
    return type(whole)(**{name: getattr(whole, name)[index] for name in names}, validate_args=False)


class _Item:
    """One distribution of a batch. If it cannot be taken out, the whole batch is evaluated."""

    def __init__(self, whole: Any, index: tuple[int, ...]) -> None:
        alone = _alone(whole, index) if index else None
        self._source, self._index = (whole, index) if alone is None else (alone, ())

    def methods(self) -> Methods:
        source = self._source
        methods = Methods(type(source).__name__, self._rvs, self._log_pdf)
        with contextlib.suppress(NotImplementedError):
            if source.support is not None and not source.event_shape:
                methods.spaces = [Space.discrete if source.support.is_discrete
                                  else Space.continuous]
                methods.support = [self._pick(end.expand(1, *source.batch_shape))[0]
                                   for end in _ends(source)]
        if not source.event_shape:
            for name in ("cdf", "icdf"):
                with contextlib.suppress(NotImplementedError):
                    self._apply(name, np.array([0.5]))
                    setattr(methods, name, functools.partial(self._apply, name))
        return methods

    def _rvs(self, n: int, rng: np.random.Generator) -> Any:
        # PyTorch draws from its global generator, whose state is put back.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**63)))
            return self._pick(self._source.sample((n,))).reshape(n, -1)

    def _log_pdf(self, x: Any) -> Any:
        points = self._as_points(x)
        with torch.no_grad():
            values = self._source.log_prob(points)
            with contextlib.suppress(NotImplementedError):
                values = values.where(_is_inside(self._source, points), -math.inf)
        return self._pick(values)

    def _apply(self, name: str, x: Any) -> Any:
        with torch.no_grad():
            return self._pick(getattr(self._source, name)(self._as_points(x)))

    def _as_points(self, x: Any) -> Any:
        return torch.from_numpy(x).reshape(-1, *[1] * len(self._index), *self._source.event_shape)

    def _pick(self, values: Any) -> Any:
        return values[(slice(None), *self._index)]


def _is_inside(source: Any, points: Any) -> Any:
    """A transformed distribution declares its last transform's range, which may be too wide."""
    if type(source) is not td.TransformedDistribution:
        return torch.tensor(True) if source.support is None else source.support.check(points)
    event_axes = len(source.event_shape)
    batch_axes = points.dim() - event_axes
    for step in reversed(source.transforms):
        points = step.inv(points)
    inside = _is_inside(source.base_dist, points)
    return inside.flatten(batch_axes).all(-1) if inside.dim() > batch_axes else inside


def _ends(source: Any) -> list[Any]:
    """The two ends of a univariate support."""
    if isinstance(source, td.VonMises):
        # The density is periodic, and the draws lie in this period.
        ends: list[Any] = [-math.pi, math.pi]
    elif source.support is td.constraints.boolean:
        ends = [0, 1]
    else:
        ends = [getattr(source.support, "lower_bound", -math.inf),
                getattr(source.support, "upper_bound", math.inf)]
    ends = [torch.as_tensor(end, dtype=torch.float64) for end in ends]
    if type(source) is td.TransformedDistribution and not source.base_dist.event_shape:
        if all(step.bijective for step in source.transforms):
            a, b = map(td.ComposeTransform(source.transforms), _ends(source.base_dist))
            ends = [ends[0].fmax(a.minimum(b)), ends[1].fmin(a.maximum(b))]
    return ends
