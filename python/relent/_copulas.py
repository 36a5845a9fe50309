"""The dependence between coordinates, for `JointCopula`."""

from __future__ import annotations

from typing import Any

import numpy as np

from relent import _core
from relent._arguments import (
    Array, Seed, pointwise, real_array, real_number, seed_number, whole_number,
)
from relent._sample import as_sample


class Copula:
    """A distribution on the unit cube whose marginals are uniform.

    >>> round(Clayton(2).cdf([0.5, 0.5]), 4)
    0.378
    """

    _copula: _core.Copula

    def _set(self, name: str, **parameters: Any) -> None:
        arrays = {key: real_array(f"{name}: {key}", value) if key == "corr"
                  else np.array(real_number(f"{name}: {key}", value))
                  for key, value in parameters.items()}
        if any(array.ndim > 2 for array in arrays.values()):
            raise ValueError(f"{name}: corr must be a number or a matrix, but it has more axes")
        self._copula = _core.make_copula(name, {key: np.ascontiguousarray(array[None])
                                                for key, array in arrays.items()})

    @property
    def dimension(self) -> int:
        """The size of its correlation matrix, or else 2. Others join any number of marginals."""
        return self._copula.dimension

    def rvs(self, n: int, seed: Seed = None) -> Array:
        """Returns n draws, with the shape (n, dimension)."""
        draws = self._copula.rvs(whole_number("n", n), seed_number(seed))
        return draws.reshape(-1, self.dimension)

    def log_pdf(self, points: Any) -> Any:
        """Returns the log density. A point's coordinates lie along the last axis."""
        return pointwise(self._copula.log_pdf, points, self.dimension)

    def pdf(self, points: Any) -> Any:
        """Returns the density."""
        return pointwise(self._copula.pdf, points, self.dimension)

    def cdf(self, points: Any) -> Any:
        """Returns the probability that all coordinates are at most those of a point."""
        return pointwise(self._copula.cdf, points, self.dimension)

    def fit(self, points: Any) -> Copula:
        """Returns the copula of this kind under which points of the unit cube are most likely."""
        sample = as_sample(points, "points", self.dimension)
        if sample.weights is not None:
            raise ValueError("to fit a copula with weights, fit a JointCopula of uniforms")
        return wrap_copula(self._copula.fit(sample._numbers().ravel()))

    def get_parameters(self) -> dict[str, Any]:
        """Returns the parameters by name."""
        return {name: np.array(value) if isinstance(value, list) else value
                for name, value in self._copula.parameters().items()}

    def with_parameters(self, **changes: Any) -> Copula:
        """Returns a copy with the named parameters changed."""
        return type(self)(**(self.get_parameters() | changes))

    def spec(self) -> str:
        """Returns the copula as a spec writes it."""
        return self._copula.spec()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Copula) and self.spec() == other.spec()

    def __hash__(self) -> int:
        return hash(self.spec())

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._copula.parameters().items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._copula.parameters().values())


class Clayton(Copula):
    """C(u, v) = max(u^-theta + v^-theta - 1, 0)^(-1/theta), for theta above -1 other than 0."""

    def __init__(self, theta: float) -> None:
        self._set("clayton", theta=theta)


class Frank(Copula):
    """Frank's copula, for any theta other than 0. It has no dependence in the tails."""

    def __init__(self, theta: float) -> None:
        self._set("frank", theta=theta)


class Gumbel(Copula):
    """C(u, v) = exp(-((-log u)^theta + (-log v)^theta)^(1/theta)), for theta of at least 1."""

    def __init__(self, theta: float) -> None:
        self._set("gumbel", theta=theta)


class GaussianCopula(Copula):
    """The copula of a multivariate normal. `corr` is a correlation matrix, or one for all pairs."""

    def __init__(self, corr: Any) -> None:
        self._set("gaussian_copula", corr=corr)


class TCopula(Copula):
    """The copula of a multivariate t, whose coordinates tend to be extreme together."""

    def __init__(self, corr: Any, df: float) -> None:
        self._set("t_copula", corr=corr, df=df)


def wrap_copula(copula: _core.Copula) -> Copula:
    kinds = {"clayton": Clayton, "frank": Frank, "gumbel": Gumbel,
             "gaussian_copula": GaussianCopula, "t_copula": TCopula}
    wrapped: Copula = object.__new__(kinds[copula.spec().partition("(")[0]])
    wrapped._copula = copula
    return wrapped
