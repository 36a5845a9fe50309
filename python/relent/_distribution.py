"""The base classes of distributions."""

from __future__ import annotations

import abc
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from relent import _core
from relent._arguments import Array, Seed, Shape, pointwise, seed_number, whole_number
from relent._sample import fit_data


class Interval(NamedTuple):
    """A closed interval. For several coordinates, each end is an array."""

    lower: Any
    upper: Any


class Moments(NamedTuple):
    """A moment that does not exist is inf or NaN. For several coordinates, each is an array."""

    mean: Any
    variance: Any
    skewness: Any
    excess_kurtosis: Any


class Distribution(abc.ABC):
    """The base of every distribution. To add one, write `rvs` and `log_pdf`.

    Both work on many points at once: an array of shape (n,), or (n, d) in d dimensions. These are
    optional, and improve the result: `support`, which is (lower, upper) or a method that returns
    it, and in one dimension the methods `cdf(x)` and `icdf(u)`. A distribution that draws whole
    numbers is taken as discrete.

    >>> import relent
    >>> class Rising(relent.Distribution):
    ...     support = (0, 1)
    ...     def rvs(self, n, rng):
    ...         return np.sqrt(rng.random(n))
    ...     def log_pdf(self, x):
    ...         return np.log(2 * x)
    >>> round(relent.kl_divergence(Rising(), relent.Uniform()).value, 6)
    0.193147
    """

    @abc.abstractmethod
    def rvs(self, n: int, rng: np.random.Generator, /) -> Any:
        """Returns n independent draws, using no randomness but `rng`."""

    @abc.abstractmethod
    def log_pdf(self, x: Any, /) -> Any:
        """Returns the normalised log density, or log mass, of each point."""


class BuiltInDistribution(Distribution):
    """An immutable distribution that the compiled library holds, or an array of them.

    Arrays for parameters make an array of distributions, which is a list to `estimate`. It has a
    `batch_shape` and can be indexed, but the other methods are for a single distribution.

    >>> import relent
    >>> d = relent.Gamma(2.5, scale=2)
    >>> d.rvs(1000, seed=1).shape, d.moments().mean, round(d.cdf(5.0), 4)
    ((1000,), 5.0, 0.5841)
    >>> relent.Normal([0, 1, 2])[1]
    Normal(loc=1.0, scale=1.0)
    """

    #: The shape of an array of distributions, and () for a single one.
    batch_shape: Shape = ()
    #: Holds every item, in row-major order.
    _side: _core.Side

    @property
    def _model(self) -> _core.Model:
        if self.batch_shape:
            raise TypeError(f"this is an array of distributions with the shape {self.batch_shape}; "
                            "index it to get a single one")
        return self._side.item(0)

    @property
    def dimension(self) -> int:
        """The number of coordinates of a point."""
        return self._side.item(0).dimension

    def rvs(self, n: int, seed: Seed = None, *, rng: Seed = None) -> Array:
        """Returns n draws, with the shape (n,) or (n, d).

        `seed` may be a NumPy generator, and `rng` is another name for it.
        """
        if seed is not None and rng is not None:
            raise TypeError("seed and rng are one argument; give one of them")
        draws = self._model.rvs(whole_number("n", n), seed_number(seed if rng is None else rng))
        return draws if self.dimension == 1 else draws.reshape(-1, self.dimension)

    def log_pdf(self, x: Any) -> Any:
        """Returns the log density or log mass. A point's coordinates lie along the last axis."""
        return pointwise(self._model.log_pdf, x, self.dimension)

    def pdf(self, x: Any) -> Any:
        """Returns the density, or for a discrete distribution the mass."""
        return pointwise(self._model.pdf, x, self.dimension)

    log_pmf = log_pdf
    pmf = pdf

    def cdf(self, x: Any) -> Any:
        """Returns the probability that every coordinate is at most that of x."""
        return pointwise(self._model.cdf, x, self.dimension)

    def icdf(self, probability: Any) -> Any:
        """Returns the least x whose cdf reaches the probability."""
        return pointwise(self._model.icdf, probability, 1)

    def sf(self, x: Any) -> Any:
        """Returns the survival function 1 - cdf, which keeps its digits in the upper tail."""
        return pointwise(self._model.sf, x, self.dimension)

    def log_cdf(self, x: Any) -> Any:
        """Returns the log of the cdf. In one dimension it is right where the cdf underflows."""
        return pointwise(self._model.log_cdf, x, self.dimension)

    def log_sf(self, x: Any) -> Any:
        """Returns the log of `sf`, which is right where that underflows."""
        return pointwise(self._model.log_sf, x, self.dimension)

    def isf(self, probability: Any) -> Any:
        """Returns the least x whose `sf` is at most the probability."""
        return pointwise(self._model.isf, probability, 1)

    def log_pdf_slope(self, x: Any) -> Any:
        """Returns the derivative of `log_pdf`."""
        return pointwise(self._model.log_pdf_slope, x, 1)

    def support(self) -> Interval:
        """Returns the smallest interval that holds all the mass of each coordinate."""
        return Interval(*self._by_coordinate(self._model.support))

    def moments(self) -> Moments:
        """Returns the first four moments of each coordinate."""
        return Moments(*self._by_coordinate(self._model.moments))

    def covariance(self) -> Array:
        """Returns the covariance matrix of the coordinates."""
        return np.array(self._model.covariance())

    def entropy(self) -> float:
        """Returns the entropy in nats."""
        return self._model.entropy()

    def fit(self, data: Any, fixed: Sequence[str] | None = None, *, weights: Any = None,
            censored: Any = None) -> BuiltInDistribution:
        """Returns the member of this family under which the data are most likely.

        The parameters named in `fixed` keep their present values. By default they are those that
        are usually known, such as `loc` for a family on a half-line. `weights` and `censored` are
        as for `relent.fit`.
        """
        sample, counts, kinds = fit_data(data, weights, censored, self.dimension)
        return wrap(self._model.fit(sample._numbers().ravel(), counts, kinds,
                                    [fixed] if isinstance(fixed, str) else fixed))

    def get_parameters(self) -> dict[str, Any]:
        """Returns the parameters by name."""
        raise TypeError(f"{self!r} is not of one built-in family, so it has no parameters")

    def with_parameters(self, **changes: Any) -> BuiltInDistribution:
        """Returns a copy with the named parameters changed."""
        return type(self)(**(self.get_parameters() | changes))

    def spec(self) -> str:
        """Returns the text that `as_distribution` and the command line read back."""
        if not self.batch_shape:
            return self._model.spec()
        return f"[{', '.join(self._side.item(i).spec() for i in range(len(self._side)))}]"

    def __getitem__(self, index: Any) -> BuiltInDistribution:
        if not self.batch_shape:
            raise TypeError("a single distribution cannot be indexed")
        return self._take(self._positions()[index])

    def __iter__(self) -> Iterator[BuiltInDistribution]:
        if not self.batch_shape:
            raise TypeError("a single distribution is not iterable")
        return (self[i] for i in range(self.batch_shape[0]))

    def __eq__(self, other: object) -> bool:
        return (isinstance(other, BuiltInDistribution) and self.batch_shape == other.batch_shape
                and all(self._side.item(i).equals(other._side.item(i))
                        for i in range(len(self._side))))

    def __hash__(self) -> int:
        return hash(self.batch_shape or self.spec())

    def __repr__(self) -> str:
        shape = self.batch_shape
        return f"<distributions of shape {shape}>" if shape else f"<{self.spec()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.batch_shape:
            items = [wrap(self._side.item(i)) for i in range(len(self._side))]
            return stack, (items, self.batch_shape)
        return adopt, (_core.callback_of(self._model),)

    def _repr_svg_(self) -> str | None:
        if self.batch_shape or self.dimension > 1:
            return None
        return _core.density_plot([(self.spec(), self._side)], "", "x", False)

    def _by_coordinate(self, facts: Any) -> Any:
        if self.dimension == 1:
            return facts(0)
        return np.array([facts(c) for c in range(self.dimension)]).T

    def _positions(self) -> Any:
        return np.arange(math.prod(self.batch_shape), dtype=np.int64).reshape(self.batch_shape)

    def _take(self, positions: Any) -> BuiltInDistribution:
        return from_side(self._side.take(np.ravel(positions)), np.shape(positions))

    def _expanded(self, shape: Shape) -> BuiltInDistribution:
        return self._take(np.broadcast_to(self._positions(), shape))

    def _broadcast(self, shape: Shape) -> _core.Side:
        """Returns the items repeated to fill `shape`. A single distribution stands for all."""
        return self._side if self.batch_shape in ((), shape) else self._expanded(shape)._side


#: The class of each family, by its name in a spec.
classes: dict[str, type[BuiltInDistribution]] = {}


def wrap(model: _core.Model) -> BuiltInDistribution:
    """Returns a model as an object of its family's class."""
    distribution = object.__new__(classes.get(model.family, BuiltInDistribution))
    distribution._side = _core.lone(model)
    return distribution


def adopt(callback: object) -> BuiltInDistribution:
    """Returns the distribution whose methods a `Callback` supplies."""
    return wrap(_core.callback_model(callback))


def from_side(side: _core.Side, shape: Shape) -> BuiltInDistribution:
    if not shape:
        return wrap(side.item(0))
    array = BuiltInDistribution()
    array.batch_shape, array._side = shape, side
    return array


def stack(items: Sequence[BuiltInDistribution], shape: Shape) -> BuiltInDistribution:
    """Arranges distributions in `shape`. If they are arrays, their common shape follows it."""
    inner = common_shape("the items of a list", [item.batch_shape for item in items])
    sides = [(item if item.batch_shape == inner else item._expanded(inner))._side for item in items]
    return from_side(_core.concatenate(sides), shape + inner)


def common_shape(subject: str, shapes: Sequence[Shape]) -> Shape:
    distinct = dict.fromkeys(shapes)
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        raise ValueError(f"{subject} have the shapes {' and '.join(map(str, distinct))}, "
                         "which do not broadcast") from None
