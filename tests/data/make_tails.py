"""Writes tails.tsv: densities, tails and quantiles far into both tails, by mpmath."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import mpmath as mp

# Enough that 1 - cdf keeps 40 digits at the least tail below.
mp.mp.dps = 150
TAILS = (1e-90, 1e-11, 0.03, 0.4)


class Law(NamedTuple):
    pdf: Callable[[Any], Any]
    cdf: Callable[[Any], Any]
    lower: Any = -mp.inf
    upper: Any = mp.inf
    is_discrete: bool = False
    #: Only for a law whose upper tail is beyond the digits of 1 - cdf.
    sf: Callable[[Any], Any] | None = None

    def above(self, x: Any) -> Any:
        return self.sf(x) if self.sf else 1 - self.cdf(x)


def affine(base: Law, loc: float = 0, scale: float = 1) -> Law:
    tail = base.cdf if scale > 0 else base.above
    lower, upper = sorted([loc + scale * mp.mpf(base.lower), loc + scale * mp.mpf(base.upper)])
    return Law(lambda x: base.pdf((x - loc) / scale) / abs(scale),
               lambda x: tail((x - loc) / scale), lower, upper)


def truncated(base: Law, lower: float = -math.inf, upper: float = math.inf) -> Law:
    start = base.above(mp.mpf(lower) - base.is_discrete) if lower > base.lower else 1
    mass = start - (base.above(mp.mpf(upper)) if upper < base.upper else 0)
    return Law(lambda x: base.pdf(x) / mass, lambda x: (start - base.above(x)) / mass,
               max(lower, base.lower), min(upper, base.upper), base.is_discrete)


def triangular(c: float) -> Law:
    return Law(lambda z: 2 * z / c if z < c else 2 * (1 - z) / (1 - mp.mpf(c)),
               lambda z: z * z / c if z < c else 1 - (1 - z)**2 / (1 - mp.mpf(c)), 0, 1)


def generalized_pareto(c: float) -> Law:
    power = -1 / mp.mpf(c)
    return Law(lambda z: (1 + c * z)**(power - 1), lambda z: 1 - (1 + c * z)**power, 0,
               power if c < 0 else mp.inf)


def gamma(a: float) -> Law:
    return Law(lambda z: z**(mp.mpf(a) - 1) * mp.exp(-z) / mp.gamma(a),
               lambda z: mp.gammainc(a, 0, z, regularized=True), 0,
               sf=lambda z: mp.gammainc(a, z, regularized=True))


def beta(a: float, b: float) -> Law:
    return Law(lambda z: z**(mp.mpf(a) - 1) * (1 - z)**(mp.mpf(b) - 1) / mp.beta(a, b),
               lambda z: mp.betainc(a, b, 0, z, regularized=True), 0, 1)


def inverse_gamma(a: float) -> Law:
    return Law(lambda z: gamma(a).pdf(1 / z) / z**2, lambda z: gamma(a).above(1 / z), 0)


def log_uniform(a: float, b: float) -> Law:
    span = mp.log(mp.mpf(b) / a)
    return Law(lambda z: 1 / (z * span), lambda z: mp.log(z / a) / span, a, b)


def skew_normal(a: float) -> Law:
    def cdf(z: Any) -> Any:
        # Owen's T, by its power series in a^2 / (1 + a^2).
        ratio, square = mp.mpf(a)**2 / (1 + mp.mpf(a)**2), z * z * (1 + mp.mpf(a)**2) / 2
        total, factor, poisson, partial, k = 0, mp.mpf(1), mp.exp(-square), 0, 0
        while factor > mp.eps:
            partial += poisson
            total += factor * partial
            k += 1
            factor, poisson = factor * ratio * 2 * k / (2 * k + 1), poisson * square / k
        return mp.ncdf(z) - total * a / (1 + mp.mpf(a)**2) / mp.pi

    return Law(lambda z: 2 * mp.npdf(z) * mp.ncdf(a * z), cdf)


def weibull(c: float) -> Law:
    return Law(lambda z: c * z**(mp.mpf(c) - 1) * mp.exp(-z**c), lambda z: -mp.expm1(-z**c), 0,
               sf=lambda z: mp.exp(-z**c))


def negative_binomial(n: float, p: float, first: int = 0) -> Law:
    return Law(lambda x: mp.binomial(x - first + n - 1, x - first) * mp.mpf(p)**n
               * (1 - mp.mpf(p))**(x - first),
               lambda x: mp.betainc(n, x - first + 1, 0, p, regularized=True), first,
               is_discrete=True)


def poisson(mu: float) -> Law:
    return Law(lambda k: mp.mpf(mu)**k * mp.exp(-mu) / mp.factorial(k),
               lambda k: gamma(k + 1).above(mu), 0, is_discrete=True,
               sf=lambda k: gamma(k + 1).cdf(mu))


NORMAL = Law(mp.npdf, mp.ncdf, sf=lambda z: mp.ncdf(-z))
GUMBEL = Law(lambda z: mp.exp(-z - mp.exp(-z)), lambda z: mp.exp(-mp.exp(min(-z, 1000))))
CAUCHY = Law(lambda z: 1 / (mp.pi * (1 + z * z)), lambda z: mp.atan(z) / mp.pi + 0.5)
LAWS = {
    "triangular(0.3)": triangular(0.3),
    "triangular(0.9, 1, 3)": affine(triangular(0.9), 1, 3),
    "gumbel_r(1, 2)": affine(GUMBEL, 1, 2),
    "gumbel_l(1, 2)": affine(GUMBEL, 1, -2),
    "generalized_pareto(0.4, 0, 3)": affine(generalized_pareto(0.4), 0, 3),
    "generalized_pareto(-0.25, 2, 1.5)": affine(generalized_pareto(-0.25), 2, 1.5),
    "generalized_pareto(1e-9)": generalized_pareto(1e-9),
    "inverse_gamma(2.5, 0, 3)": affine(inverse_gamma(2.5), 0, 3),
    "inverse_gamma(400)": inverse_gamma(400),
    "half_normal(0, 2)": affine(truncated(NORMAL, 0), 0, 2),
    "log_uniform(0.001, 50)": log_uniform(0.001, 50),
    "log_uniform(2, 3, -1, 4)": affine(log_uniform(2, 3), -1, 4),
    "skew_normal(3)": skew_normal(3),
    "skew_normal(-0.5, 1, 2)": affine(skew_normal(-0.5), 1, 2),
    "gamma(0.4)": gamma(0.4),
    "gamma(75, 0, 2)": affine(gamma(75), 0, 2),
    "beta(0.6, 7)": beta(0.6, 7),
    "geometric(0.02)": negative_binomial(1, 0.02, 1),
    "negative_binomial(2.5, 0.1)": negative_binomial(2.5, 0.1),
    "negative_binomial(800, 0.75)": negative_binomial(800, 0.75),
    "truncated(weibull(1.5), 0.5, 3)": truncated(weibull(1.5), 0.5, 3),
    "truncated(weibull(2), 30)": truncated(weibull(2), 30),
    "truncated(gamma(2.5), 900)": truncated(gamma(2.5), 900),
    "truncated(gamma(2.5), upper=0.001)": truncated(gamma(2.5), upper=0.001),
    "truncated(normal, 40, 41)": truncated(NORMAL, 40, 41),
    "truncated(cauchy, 1, 1.000001)": truncated(CAUCHY, 1, 1.000001),
    "truncated(poisson(3), 200)": truncated(poisson(3), 200),
    "affine(gamma(2.5), 10, -3)": affine(gamma(2.5), 10, -3),
}


def double_at(position: int) -> float:
    """The doubles in their order, from a whole number that is 0 at 0."""
    exponent, fraction = divmod(abs(position), 2**52)
    return math.copysign(math.ldexp(fraction + (2**52 if exponent else 0),
                                    max(exponent, 1) - 1075), position)


def quantile(law: Law, p: float, is_upper: bool) -> float:
    """The least double, or whole number, at which the tail has reached p."""
    value = float if law.is_discrete else double_at

    def is_reached(position: int) -> bool:
        x = mp.mpf(value(position))
        if not (law.lower < x < law.upper or law.is_discrete):
            return bool(x >= law.upper)
        return bool(law.above(x) <= p if is_upper else law.cdf(x) >= p)

    # The bracket grows from 1, because mpmath exhausts the memory far beyond the quantile.
    step = 64 if law.is_discrete else 2**52
    low, high = (law.lower - 1, law.lower) if law.is_discrete else (-1023 * step, 1023 * step)
    while not is_reached(high):
        low, high = high, high + step
    while not law.is_discrete and is_reached(low):
        low, high = low - step, low
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_reached(middle) else (middle, high)
    return value(high)


def rows(law: Law) -> Iterator[tuple[str, float, Any, Any]]:
    """Each value is asked to 11 digits, and a log density or a quantile near 0 to 13 places."""
    seen = set()
    for is_upper in (False, True):
        for p in TAILS:
            x = quantile(law, p, is_upper)
            yield "isf" if is_upper else "icdf", p, x, 1e-11 * abs(x) + (1e-13 if p > 0.01 else 0)
            if (law.lower < x < law.upper or law.is_discrete) and x not in seen:
                seen.add(x)
                log_pdf = mp.log(law.pdf(mp.mpf(x)))
                yield "log_pdf", x, log_pdf, 1e-11 * (0.01 + abs(log_pdf))
                below, above = law.cdf(mp.mpf(x)), law.above(mp.mpf(x))
                for name, value in (("sf", above) if is_upper else ("cdf", below),
                                    ("log_cdf", mp.log(below)), ("log_sf", mp.log(above))):
                    yield name, x, value, 1e-11 * abs(value)


def main() -> None:
    lines = ["spec\tfunction\tx\tvalue\ttolerance"]
    for spec, law in LAWS.items():
        lines += [f"{spec}\t{name}\t{x!r}\t{float(value)!r}\t{float(tolerance):.2g}"
                  for name, x, value, tolerance in rows(law)]
    Path(__file__).with_name("tails.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
