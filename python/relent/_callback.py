"""Presents Python functions to the compiled library as a distribution."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Array, real_array
from relent._distribution import BuiltInDistribution, Distribution, adopt

Function = Callable[[Any], Any]


@dataclasses.dataclass
class Methods:
    """What an adapter finds on an object. Points have the shape (n,), or (n, d) if d is above 1.

    The functions should pickle, as bound methods and partials of top-level functions do.
    """

    name: str
    rvs: Callable[[int, np.random.Generator], Any]
    log_pdf: Function
    #: (lower, upper), each a number or an array. `log_pdf` is not called outside it.
    support: Any = None
    #: By default the draws decide: a coordinate that is always whole is discrete.
    spaces: Sequence[_core.Space] | None = None
    cdf: Function | None = None
    sf: Function | None = None
    icdf: Function | None = None
    isf: Function | None = None
    #: Whether `rvs` calls `icdf` for each draw.
    draws_by_inversion: bool = False

    def to_distribution(self) -> BuiltInDistribution:
        return adopt(Callback(self))


def from_subclass(distribution: Distribution) -> BuiltInDistribution:
    support = getattr(distribution, "support", None)
    return Methods(type(distribution).__name__, distribution.rvs, distribution.log_pdf,
                   support() if callable(support) else support,
                   cdf=getattr(distribution, "cdf", None),
                   icdf=getattr(distribution, "icdf", None)).to_distribution()


class Callback:
    """What python/src/callbacks.cpp calls: it takes and returns flat arrays of doubles."""

    def __init__(self, methods: Methods) -> None:
        self._methods = methods
        self.name, self.draws_by_inversion = methods.name, methods.draws_by_inversion
        self.spaces = list(methods.spaces or self._spaces_of_draws())
        self._bounds = None if methods.support is None else self._read_support(methods.support)
        self.supports = [] if self._bounds is None else self._bounds.T.tolist()
        if self._bounds is not None and np.isinf(self._bounds).all():
            self._bounds = None
        for name in ("cdf", "sf", "icdf", "isf"):
            if getattr(methods, name) is None or len(self.spaces) > 1:
                setattr(self, name, None)

    def draw(self, n: int, seed: int) -> Array:
        draws = self._rvs(n, seed)
        if draws.shape[1] != len(self.spaces):
            raise ValueError(f"{self.name}: rvs drew {len(self.spaces)} coordinates, and then "
                             f"{draws.shape[1]}")
        return np.ascontiguousarray(draws)

    def log_pdf(self, x: Array) -> Array:
        rows = x.reshape(-1, len(self.spaces))
        points = x if len(self.spaces) == 1 else rows
        if self._bounds is not None:
            lower, upper = self._bounds
            if x.min() < lower.max() or x.max() > upper.min():
                inside = ((rows >= lower) & (rows <= upper)).all(axis=1)
                values = np.full(len(rows), -np.inf)
                if inside.any():
                    values[inside] = self._call("log_pdf", points[inside])
                return values
        return self._call("log_pdf", points)

    def cdf(self, x: Array) -> Array:
        return self._probability("cdf", x, 0)

    def sf(self, x: Array) -> Array:
        return self._probability("sf", x, 1)

    def icdf(self, probabilities: Array) -> Array:
        return self._call("icdf", probabilities)

    def isf(self, probabilities: Array) -> Array:
        return self._call("isf", probabilities)

    def _probability(self, name: str, x: Array, below: float) -> Array:
        if self._bounds is None:
            return self._call(name, x)
        lower, upper = self._bounds[:, 0]
        values = self._call(name, np.clip(x, lower, upper))
        return np.where(x < lower, below, np.where(x >= upper, 1 - below, values))

    def _call(self, name: str, points: Array) -> Array:
        # Quadrature asks about points so far out that overflow is expected.
        with np.errstate(all="ignore"):
            values = real_array(f"{self.name}: {name}", getattr(self._methods, name)(points))
        if values.size != len(points) or values.squeeze().ndim > 1:
            raise ValueError(f"{self.name}: {name} must return a number for each of {len(points)} "
                             f"points, but it returned the shape {values.shape}")
        return np.ascontiguousarray(values)

    def _rvs(self, n: int, seed: int) -> Array:
        draws = real_array(f"{self.name}: rvs", self._methods.rvs(n, np.random.default_rng(seed)))
        # SciPy drops the first axis of a single draw.
        if draws.ndim > 2 or draws.size == 0 or (n > 1 and draws.shape[:1] != (n,)):
            raise ValueError(f"{self.name}: rvs must return the shape ({n},) or ({n}, d), but it "
                             f"returned {draws.shape}")
        return draws.reshape(n, -1)

    def _spaces_of_draws(self) -> list[_core.Space]:
        draws = self._rvs(251, 0)
        if draws.shape[1] > 1 and (draws >= 0).all() and (draws % 1 != 0).any():
            if np.allclose(draws.sum(axis=1), 1, rtol=0, atol=1e-6):
                return [_core.Space.simplex] * draws.shape[1]
        # Large enough doubles are all whole.
        is_whole = ((draws == np.rint(draws)).all(axis=0)
                    & (np.abs(draws).min(axis=0) < 2.0**48))
        return [_core.Space.discrete if whole else _core.Space.continuous for whole in is_whole]

    def _read_support(self, support: Any) -> Array:
        try:
            lower, upper = (np.broadcast_to(real_array("", end), len(self.spaces))
                            for end in support)
        except (TypeError, ValueError):
            lower = upper = np.array([np.nan])
        if not (lower <= upper).all():
            raise ValueError(f"{self.name}: support must be (lower, upper), each a number or one "
                             f"for each coordinate, but it is {support!r}")
        return np.array([lower, upper])
