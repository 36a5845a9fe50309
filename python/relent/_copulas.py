"""The dependence between two coordinates, for `JointCopula`."""

from __future__ import annotations

from typing import Any

from relent import _core
from relent._arguments import Array, Seed, pointwise, real_number, seed_number, whole_number
from relent._sample import as_sample


class Copula:
    """A distribution on the unit square whose marginals are uniform.

    >>> round(Clayton(2).cdf([0.5, 0.5]), 4)
    0.378
    """

    _copula: _core.Copula

    def rvs(self, n: int, seed: Seed = None) -> Array:
        """Returns n draws, with the shape (n, 2)."""
        return self._copula.rvs(whole_number("n", n), seed_number(seed)).reshape(-1, 2)

    def log_pdf(self, points: Any) -> Any:
        """Returns the log density. A point's coordinates lie along the last axis."""
        return pointwise(self._copula.log_pdf, points, 2)

    def pdf(self, points: Any) -> Any:
        """Returns the density."""
        return pointwise(self._copula.pdf, points, 2)

    def cdf(self, points: Any) -> Any:
        """Returns the probability that both coordinates are at most those of a point."""
        return pointwise(self._copula.cdf, points, 2)

    def fit(self, points: Any) -> Copula:
        """Returns the copula of this kind under which points of the unit square are most likely."""
        sample = as_sample(points, "points", 2)
        if sample.weights is not None:
            raise ValueError("to fit a copula with weights, fit a JointCopula of two uniforms")
        return wrap_copula(self._copula.fit(sample._numbers().ravel()))

    def get_parameters(self) -> dict[str, Any]:
        """Returns the parameters by name."""
        return {"theta": self._copula.theta}

    def spec(self) -> str:
        """Returns the copula as a spec writes it."""
        return self._copula.spec()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Copula) and self.spec() == other.spec()

    def __hash__(self) -> int:
        return hash(self.spec())

    def __repr__(self) -> str:
        return f"{type(self).__name__}(theta={self._copula.theta!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._copula.theta,)


class Clayton(Copula):
    """C(u, v) = max(u^-theta + v^-theta - 1, 0)^(-1/theta), for theta above -1 other than 0."""

    def __init__(self, theta: float) -> None:
        self._copula = _core.clayton(real_number("clayton: theta", theta))


class Frank(Copula):
    """Frank's copula, for any theta other than 0. It has no dependence in the tails."""

    def __init__(self, theta: float) -> None:
        self._copula = _core.frank(real_number("frank: theta", theta))


class Gumbel(Copula):
    """C(u, v) = exp(-((-log u)^theta + (-log v)^theta)^(1/theta)), for theta of at least 1."""

    def __init__(self, theta: float) -> None:
        self._copula = _core.gumbel(real_number("gumbel: theta", theta))


def wrap_copula(copula: _core.Copula) -> Copula:
    kind = {"clayton": Clayton, "frank": Frank, "gumbel": Gumbel}[copula.spec().partition("(")[0]]
    return kind(copula.theta)
