"""Quadrature beside scipy.integrate.quad, and the cost and error of each sampling method."""

import argparse
import math
import sys
import timeit
from importlib import import_module

from support.report import print_processor, print_table
from support.timing import Refused, RelentTiming, Workload, time_per_sample, time_relent

INTEGRAL = Workload("kl", "gamma(2.5)", "lognormal(0.8)")
WORKLOADS = [
    Workload("kl", "normal(0,1)", "logistic(1,2)"),
    INTEGRAL,
    Workload("kl", "beta(2,5)", "beta(3,3)"),
    Workload("kl", "student_t(6)", "normal(0,1.5)"),
    Workload("kl", "poisson(20)", "poisson(25)"),
    Workload("js", "normal(0,1)", "laplace(1,2)"),
    Workload("kl", "dirichlet([2,3,4])", "dirichlet([3,3,3])"),
]
# Two members of each univariate family.
FAMILIES = [
    ("beta(2,5)", "beta(3,3)"),
    ("binomial(40,0.3)", "binomial(40,0.4)"),
    ("categorical([0.1,0.2,0.3,0.4])", "categorical([0.3,0.3,0.2,0.2])"),
    ("cauchy(0,1)", "cauchy(1,2)"),
    ("chi_square(3)", "chi_square(5)"),
    ("exponential(0,1)", "exponential(0,2)"),
    ("gamma(2.5)", "gamma(4)"),
    ("generalized_extreme(-0.2)", "generalized_extreme(-0.1,0,1.5)"),
    ("inverse_gauss(1)", "inverse_gauss(2)"),
    ("laplace(0,1)", "laplace(1,2)"),
    ("levy(0,1)", "levy(0,2)"),
    ("logistic(0,1)", "logistic(1,2)"),
    ("lognormal(0.5)", "lognormal(0.8)"),
    ("maxwell(0,1)", "maxwell(0,2)"),
    ("mixture([0.3,0.7],[normal(-1,1),normal(2,0.5)])",
     "mixture([0.5,0.5],[normal(0,1),normal(2,1)])"),
    ("normal(0,1)", "normal(1,2)"),
    ("pareto(3)", "pareto(2)"),
    ("poisson(20)", "poisson(25)"),
    ("rayleigh(0,1)", "rayleigh(0,2)"),
    ("student_t(6)", "student_t(3)"),
    ("truncated_normal(-1,2)", "truncated_normal(-2,3)"),
    ("uniform(0,1)", "uniform(-1,3)"),
    ("weibull(1.8)", "weibull(1.2)"),
]
SAMPLES = 2**20
FORMULAS = ["exact", "quadrature"]
SAMPLERS = ["qmc", "cv", "mc"]
SIX_DIGITS = 1e-6
PATIENCE_SECONDS = 2
TEN_DIGITS = 1e-10


def time_quad() -> tuple[float, float]:
    """Seconds and value. SciPy is asked for no more digits than it must give."""
    stats, integrate = import_module("scipy.stats"), import_module("scipy.integrate")
    p, q = stats.gamma(2.5), stats.lognorm(0.8)

    def integrand(x: float) -> float:
        log_p = p.logpdf(x)
        return float(math.exp(log_p) * (log_p - q.logpdf(x)))

    def run() -> float:
        return float(integrate.quad(integrand, 0, math.inf, epsabs=0, epsrel=TEN_DIGITS)[0])

    return min(timeit.repeat(run, number=1, repeat=20)), run()


def compare_quadrature() -> None:
    ours = time_relent(INTEGRAL, 1, 1000, method="quadrature")
    try:
        seconds, value = time_quad()
    except ImportError as error:
        print(f"SciPy is left out: {error}", file=sys.stderr)
        return
    if not math.isclose(ours.value, value, rel_tol=TEN_DIGITS):
        sys.exit(f"relent gives {ours.value}, but SciPy gives {value}")
    microseconds = ours.ns_per_sample / 1e3
    print_table(["Ten digits of", "relent, µs", "quad, µs", "Ratio"],
                [[str(INTEGRAL), f"{microseconds:.1f}", f"{seconds * 1e6:.0f}",
                  f"{seconds * 1e6 / microseconds:.0f}"]])


def sampling_row(workload: Workload) -> list[str]:
    mc, cv, qmc = (time_relent(workload, SAMPLES, 5, method=name) for name in ("mc", "cv", "qmc"))
    row = [str(workload), f"{mc.ns_per_sample:.1f}"]
    for other in (cv, qmc):
        row += [f"{other.ns_per_sample / mc.ns_per_sample:.1f}",
                f"{mc.std_error / other.std_error:.3g}"]
    return row


def family_row(p: str, q: str) -> list[str]:
    workload = Workload("kl", p, q)
    turns = [[time_relent(workload, SAMPLES, 4, method=name) for name in ("mc", "qmc")]
             for _ in range(4)]
    mc, qmc = (min(timings, key=time_per_sample) for timings in zip(*turns))
    if not qmc.agrees_with(mc):
        sys.exit(f"{workload}: qmc gives {qmc}, but mc gives {mc}")
    return [p.partition("(")[0], f"{mc.ns_per_sample:.1f}", f"{qmc.ns_per_sample:.1f}",
            f"{qmc.seconds / mc.seconds:.1f}"]


def duration(seconds: float) -> str:
    units = {"h": 3600, "min": 60, "s": 1, "ms": 1e-3}
    unit = next((name for name, size in units.items() if seconds >= size), "µs")
    return f"{float(f'{seconds / units.get(unit, 1e-6):.2g}'):g} {unit}"


def six_digits_by_formula(workload: Workload, method: str) -> str:
    try:
        return duration(time_relent(workload, 1, 20, method=method, rtol=SIX_DIGITS).seconds)
    except Refused:
        return "-"


def six_digits_by_sampling(workload: Workload, method: str) -> str:
    """A time beyond our patience is extrapolated, as if the error fell with its square root."""
    def shortfall(timing: RelentTiming) -> float:
        return timing.half_width / (SIX_DIGITS * abs(timing.value))

    run = time_relent(workload, SAMPLES, 3, method=method)
    # Only qmc can beat the extrapolation.
    if method == "qmc" or run.seconds * shortfall(run)**2 < PATIENCE_SECONDS:
        cap = int(SAMPLES * PATIENCE_SECONDS / run.seconds)
        repeats = 5 if shortfall(run) < 3 else 1
        run = time_relent(workload, cap, repeats, method=method, rtol=SIX_DIGITS)
    if shortfall(run) <= 1:
        return duration(run.seconds)
    return "~" + duration(run.seconds * shortfall(run)**2)


def six_digits_row(workload: Workload) -> list[str]:
    return [str(workload), *(six_digits_by_formula(workload, name) for name in FORMULAS),
            *(six_digits_by_sampling(workload, name) for name in SAMPLERS)]


def main() -> None:
    argparse.ArgumentParser(prog="scripts/bench methods", description=__doc__).parse_args()
    print_processor()
    compare_quadrature()
    print(f"\nAt {SAMPLES:,} samples. Cost is time over mc's, and gain is mc's error over its own.")
    print_table(["Workload", "mc, ns", "cv cost", "cv gain", "qmc cost", "qmc gain"],
                [sampling_row(workload) for workload in WORKLOADS])
    print(f"\nTime to a relative {SIX_DIGITS:g}. A time marked ~ is extrapolated.")
    print_table(["Workload", *FORMULAS, *SAMPLERS],
                [six_digits_row(workload) for workload in WORKLOADS])
    print(f"\nkl between two members of each univariate family, at {SAMPLES:,} samples.")
    print_table(["Family", "mc, ns", "qmc, ns", "qmc cost"], [family_row(*two) for two in FAMILIES])


if __name__ == "__main__":
    main()
