"""Quadrature beside scipy.integrate.quad, and the cost and error of each sampling method."""

import argparse
import math
import sys
import timeit
from importlib import import_module

from support.report import print_processor, print_table
from support.timing import Workload, time_relent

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
SAMPLES = 2**20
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


def main() -> None:
    argparse.ArgumentParser(prog="scripts/bench methods", description=__doc__).parse_args()
    print_processor()
    compare_quadrature()
    print(f"\nAt {SAMPLES:,} samples. Cost is time over mc's, and gain is mc's error over its own.")
    print_table(["Workload", "mc, ns", "cv cost", "cv gain", "qmc cost", "qmc gain"],
                [sampling_row(workload) for workload in WORKLOADS])


if __name__ == "__main__":
    main()
