"""The built-in families. Parameters are SciPy's, and z stands for (x - loc) / scale."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from relent._copulas import Copula
from relent._family import Family

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Beta(Family, name="beta"):
    """The density is proportional to z^(a-1) (1-z)^(b-1), for z from 0 to 1."""

    def __init__(
        self, a: ArrayLike, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1
    ) -> None:
        self._set(a=a, b=b, loc=loc, scale=scale)


class Cauchy(Family, name="cauchy"):
    """The density is proportional to 1 / (1 + z^2)."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class ChiSquare(Family, name="chi_square"):
    """z is the sum of the squares of `df` standard normals."""

    def __init__(self, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(df=df, loc=loc, scale=scale)


class Exponential(Family, name="exponential"):
    """The density of z is e^-z, from 0. `scale` is the mean, and not the rate."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Gamma(Family, name="gamma"):
    """The density is proportional to z^(a-1) e^-z, from 0. `scale` is 1 / rate."""

    def __init__(self, a: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(a=a, loc=loc, scale=scale)


class GeneralizedExtreme(Family, name="generalized_extreme"):
    """The cdf is exp(-(1 - c z)^(1/c)). A `c` of 0 gives the Gumbel distribution."""

    def __init__(self, c: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(c=c, loc=loc, scale=scale)


class GeneralizedPareto(Family, name="generalized_pareto"):
    """The survival function is (1 + c z)^(-1/c), from 0. A `c` of 0 gives the exponential."""

    def __init__(self, c: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(c=c, loc=loc, scale=scale)


class GumbelL(Family, name="gumbel_l"):
    """The distribution of minima, with the survival function exp(-e^z)."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class GumbelR(Family, name="gumbel_r"):
    """The distribution of maxima, with the cdf exp(-e^-z). `Gumbel` is the copula."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class HalfNormal(Family, name="half_normal"):
    """z is the size of a standard normal."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class InverseGamma(Family, name="inverse_gamma"):
    """1 / z has a gamma distribution of shape `a`."""

    def __init__(self, a: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(a=a, loc=loc, scale=scale)


class InverseGauss(Family, name="inverse_gauss"):
    """z is inverse Gaussian, with the mean `mu` and the shape 1."""

    def __init__(self, mu: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(mu=mu, loc=loc, scale=scale)


class Laplace(Family, name="laplace"):
    """The density of z is e^-|z| / 2."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Levy(Family, name="levy"):
    """The density is proportional to z^(-3/2) e^(-1/(2z)), from 0."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Logistic(Family, name="logistic"):
    """The cdf is 1 / (1 + e^-z)."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Lognormal(Family, name="lognormal"):
    """log(z) is normal, with the mean 0 and the standard deviation `s`."""

    def __init__(self, s: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(s=s, loc=loc, scale=scale)


class LogUniform(Family, name="log_uniform"):
    """log z is uniform, for z from `a` to `b`."""

    def __init__(
        self, a: ArrayLike, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1
    ) -> None:
        self._set(a=a, b=b, loc=loc, scale=scale)


class Maxwell(Family, name="maxwell"):
    """The density is proportional to z^2 e^(-z^2/2), from 0."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Normal(Family, name="normal"):
    """`loc` is the mean, and `scale` the standard deviation.

    Arrays of these are not copied, and are checked when they are used.
    """

    _is_lazy = True

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Pareto(Family, name="pareto"):
    """The density of z is b / z^(b+1), from 1."""

    def __init__(self, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(b=b, loc=loc, scale=scale)


class Rayleigh(Family, name="rayleigh"):
    """The density of z is z e^(-z^2/2), from 0."""

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class SkewNormal(Family, name="skew_normal"):
    """The density of z is 2 φ(z) Φ(a z)."""

    def __init__(self, a: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(a=a, loc=loc, scale=scale)


class StudentT(Family, name="student_t"):
    """z has Student's t distribution with `df` degrees of freedom."""

    def __init__(self, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(df=df, loc=loc, scale=scale)


class Triangular(Family, name="triangular"):
    """z runs from 0 to 1, with its mode at `c`."""

    def __init__(self, c: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(c=c, loc=loc, scale=scale)


class TruncatedNormal(Family, name="truncated_normal"):
    """z is a standard normal that is kept between `a` and `b`."""

    def __init__(
        self, a: ArrayLike, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1
    ) -> None:
        self._set(a=a, b=b, loc=loc, scale=scale)


class Uniform(Family, name="uniform"):
    """It runs from `loc` to `loc + scale`."""

    #: The upper edge as another library gave it, which `loc + scale` may pass by rounding.
    _high: Any = None

    def __init__(self, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(loc=loc, scale=scale)


class Weibull(Family, name="weibull"):
    """The cdf is 1 - exp(-z^c), from 0."""

    def __init__(self, c: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(c=c, loc=loc, scale=scale)


class Bernoulli(Family, name="bernoulli"):
    """`loc` plus 1 with the probability `p`, and otherwise `loc`."""

    def __init__(self, p: ArrayLike, loc: ArrayLike = 0) -> None:
        self._set(p=p, loc=loc)


class Binomial(Family, name="binomial"):
    """`loc` plus the successes in `n` trials, each with the probability `p`."""

    def __init__(self, n: ArrayLike, p: ArrayLike, loc: ArrayLike = 0) -> None:
        self._set(n=n, p=p, loc=loc)


class Categorical(Family, name="categorical", p=1):
    """The whole number k has the mass p[k]."""

    def __init__(self, p: ArrayLike) -> None:
        self._set(p=p)


class Geometric(Family, name="geometric"):
    """`loc` plus the number of trials up to the first success, which is at least 1."""

    def __init__(self, p: ArrayLike, loc: ArrayLike = 0) -> None:
        self._set(p=p, loc=loc)


class NegativeBinomial(Family, name="negative_binomial"):
    """`loc` plus the failures before success number `n`, which need not be whole."""

    def __init__(self, n: ArrayLike, p: ArrayLike, loc: ArrayLike = 0) -> None:
        self._set(n=n, p=p, loc=loc)


class Poisson(Family, name="poisson"):
    """`loc` plus a Poisson count with the mean `mu`."""

    def __init__(self, mu: ArrayLike, loc: ArrayLike = 0) -> None:
        self._set(mu=mu, loc=loc)


class Dirichlet(Family, name="dirichlet", alpha=1):
    """A point has a coordinate for each `alpha`, and they sum to 1."""

    def __init__(self, alpha: ArrayLike) -> None:
        self._set(alpha=alpha)


class Multinomial(Family, name="multinomial", p=1):
    """The counts of `n` trials among categories with the probabilities `p`."""

    def __init__(self, n: ArrayLike, p: ArrayLike) -> None:
        self._set(n=n, p=p)


class MultivariateNormal(Family, name="multivariate_normal", mean=1, cov=2):
    """`cov` is a matrix, its diagonal, or one variance for every coordinate."""

    def __init__(self, mean: ArrayLike = 0, cov: ArrayLike = 1) -> None:
        self._set(mean=mean, cov=cov)


class MultivariateT(Family, name="multivariate_t", loc=1, shape=2):
    """`shape` is written as the `cov` of a MultivariateNormal, which it is for an infinite `df`."""

    def __init__(self, loc: ArrayLike = 0, shape: ArrayLike = 1, df: ArrayLike = 1) -> None:
        self._set(loc=loc, shape=shape, df=df)


class Truncated(Family, name="truncated"):
    """A univariate distribution of any kind, given that it lies from `lower` to `upper`."""

    def __init__(
        self, base: Any, lower: ArrayLike = -math.inf, upper: ArrayLike = math.inf
    ) -> None:
        self._set(base=base, lower=lower, upper=upper)


class Affine(Family, name="affine"):
    """`loc` plus `scale` times a univariate distribution. The scale may be negative."""

    def __init__(self, base: Any, loc: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._set(base=base, loc=loc, scale=scale)


class Mixture(Family, name="mixture", weights=1):
    """Draws from components[k] with the probability weights[k].

    >>> Mixture([0.5, 0.5], [Normal(-1), "laplace(3)"]).moments().mean
    1.0
    """

    def __init__(self, weights: ArrayLike, components: Iterable[Any]) -> None:
        self._set(weights=weights, components=components)


class JointIndependent(Family, name="joint_independent"):
    """The coordinates are those of each marginal in turn, and are independent."""

    def __init__(self, marginals: Iterable[Any]) -> None:
        self._set(marginals=marginals)


class JointCopula(Family, name="joint_copula"):
    """Two or more continuous marginals, each with a cdf and a quantile, joined by a copula."""

    def __init__(self, marginals: Iterable[Any], copula: Copula) -> None:
        self._set(marginals=marginals, copula=copula)
