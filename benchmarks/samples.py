"""Divergences from samples: errors beside the textbook estimator's, and speed beside SciPy's.

Times are CPU seconds on one thread. The mean of the RMSEs is geometric.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

from support.report import print_processor, print_table
from support.timing import Workload


def normal(dimension: int, shift: float = 0, variance: float = 1, correlation: float = 0) -> str:
    """Its mean is `shift` from the origin, along the diagonal."""
    axes = range(dimension)
    covariance = [[variance * correlation**abs(i - j) for j in axes] for i in axes]
    return f"multivariate_normal({[shift / math.sqrt(dimension)] * dimension}, {covariance})"


def product(*marginals: str) -> str:
    return f"joint_independent([{', '.join(marginals)}])"


def blend(first: str, second: str) -> str:
    return f"mixture([0.4, 0.6], [{first}, {second}])"


def copula(first: str, second: str, kind: str) -> str:
    return f"joint_copula([{first}, {second}], {kind})"


def kl(label: str, p: str, q: str) -> Workload:
    return Workload("kl", p, q, label)


MAIN = [
    kl("1-d normals", "normal(0, 1)", "normal(0.5, 1.3)"),
    kl("3-d normals", normal(3, correlation=0.6), normal(3, 0.7, 1.5)),
    kl("5-d normals", normal(5), normal(5, 1)),
    kl("10-d normals", normal(10, correlation=0.5), normal(10, 1, 1.3)),
    kl("1-d gamma, lognormal", "gamma(2.5)", "lognormal(0.8, scale=1.5)"),
    kl("2-d copulas", copula("gamma(3)", "normal", "clayton(2)"),
       copula("gamma(2, scale=2)", "logistic", "frank(3)")),
    kl("4-d Laplace, Student", product(*["laplace"] * 4), product(*["student_t(4, 0.5)"] * 4)),
    kl("8-d mixtures", blend(normal(8, -2), normal(8, 2, 0.6)),
       blend(normal(8, -1, 1.5), normal(8, 2))),
]
FURTHER = [
    kl("1-d Cauchy", "cauchy", "cauchy(1, 2)"),
    kl("1-d uniform, normal", "uniform(-1, 2)", "normal"),
    kl("2-d correlation 0.999", normal(2, correlation=0.999), normal(2, 0.5, 1, 0.998)),
    kl("3-d betas", product(*["beta(2, 5)"] * 3), product(*["beta(1, 2)"] * 3)),
    kl("4-d Dirichlet", "dirichlet([2, 3, 4, 5, 3])", "dirichlet([2, 2, 2, 2, 2])"),
    kl("5-d exponentials", product(*["exponential"] * 5), product(*["exponential(0, 1.6)"] * 5)),
    kl("6-d equal, skewed", *[product(*["gamma(2)", "laplace", "uniform"] * 2)] * 2),
    kl("10-d Weibull, gamma", product(*["weibull(2)"] * 10),
       product(*["gamma(2.5, scale=0.4)"] * 10)),
]
# These played no part in the choice of the method's constants.
FRESH = [
    kl("1-d normals", "normal(1, 2)", "normal(0, 2.5)"),
    kl("2-d normals", normal(2, correlation=0.7), normal(2, 0.6, 1.2, 0.2)),
    kl("4-d normals", normal(4), normal(4, 0.5, 2)),
    kl("6-d normals", normal(6, 0.8, 1, 0.3), normal(6, 0, 1.1, 0.5)),
    kl("9-d normals", normal(9, 0.5, 0.8), normal(9, correlation=0.3)),
    kl("1-d Weibull, lognormal", "weibull(1.5)", "lognormal(1, scale=0.8)"),
    kl("2-d Gumbel, Frank copulas", copula("beta(2, 3)", "laplace", "gumbel(1.8)"),
       copula("beta(1.5, 1.5)", "student_t(4)", "frank(2)")),
    kl("3-d skewed mixtures", blend(product(*["gamma(2)"] * 3), product(*["gamma(7)"] * 3)),
       blend(product(*["gamma(1.5, scale=2)"] * 3), product(*["gamma(4, scale=1.5)"] * 3))),
    kl("6-d unlike columns", product(*["uniform", "gamma(4)", "student_t(6)"] * 2),
       product(*["beta(0.8, 1.2)", "weibull(1.6, scale=5)", "laplace(0.3)"] * 2)),
    kl("9-d lognormal, gamma", product(*["lognormal(0.6)"] * 9),
       product(*["gamma(2, scale=0.7)"] * 9)),
]
DIMENSIONS = [
    kl(f"{d}-d {name}", p, q) for d in (1, 2, 3, 5, 10, 20)
    for name, p, q in [("normals", normal(d), normal(d, 1, 1.2)),
                       ("Laplace, logistic", product(*["laplace"] * d),
                        product(*["logistic(0.3, 0.8)"] * d))]
]
JS = [Workload("js", pair.p, pair.q, pair.label) for pair in MAIN]
ACCURACY = {"main": MAIN, "further": FURTHER, "fresh": FRESH, "js": JS,
            "dimensions": DIMENSIONS}


class Trial(NamedTuple):
    value: float
    std_error: float
    lower: float
    upper: float
    seconds: float


def trials(pair: Workload, method: str, rows: int, repeats: int,
           keep: tuple[str, ...] = ()) -> list[Trial]:
    program = Path(os.environ["RELENT_BIN_DIR"]) / "bench_sample_trials"
    command = [program, pair.divergence, pair.p, pair.q, method, rows, repeats, *keep]
    output = subprocess.check_output([str(word) for word in command], text=True)
    return [Trial(*map(float, line.split())) for line in output.splitlines()]


def compare_errors(name: str, rows: int, repeats: int) -> None:
    methods = ("knn-textbook", "knn", "auto")
    table = []
    errors: dict[str, list[float]] = {method: [] for method in methods}
    shares: dict[str, list[float]] = {method: [] for method in methods}
    for pair in ACCURACY[name]:
        truth = trials(pair, "auto", 0, 1)[0].value
        row = [str(pair), f"{truth:.3f}"]
        for method in methods:
            runs = trials(pair, method, rows, repeats)
            errors[method].append(math.sqrt(fmean((run.value - truth)**2 for run in runs)))
            shares[method].append(fmean(run.lower <= truth <= run.upper for run in runs))
            row += [f"{errors[method][-1]:.4f}", f"{shares[method][-1]:.0%}"]
        table.append(row + [f"{fmean(run.seconds for run in runs):.2f}"])
    means = [cell for method in methods
             for cell in (f"{geometric_mean(errors[method]):.4f}", f"{fmean(shares[method]):.0%}")]
    header = [cell for method in methods for cell in (f"{method} RMSE", "Covers")]
    print_table(["Pair", "True", *header, "auto, s"], [*table, ["Mean", "", *means, ""]])


def time_scipy(file: str, dimension: int) -> tuple[float, float]:
    """Seconds and value, at the best of several settings and with queries in the tree's order."""
    numpy, spatial = import_module("numpy"), import_module("scipy.spatial")
    both = numpy.fromfile(file).reshape(-1, dimension)
    x, y = numpy.split(both / both.std(axis=0), 2)
    timings = []
    for leaf_size in (16, 32, 64):
        start = time.process_time()
        own, other = (spatial.cKDTree(z, leaf_size, compact_nodes=False, balanced_tree=False)
                      for z in (x, y))
        points = x[own.indices]
        rho = own.query(points, [6])[0]
        nu = other.query(points, [5])[0]
        value = dimension * numpy.log(nu / rho).mean() + math.log(len(y) / (len(x) - 1))
        timings.append((time.process_time() - start, float(value)))
    return min(timings)


def compare_speed() -> None:
    table = []
    for dimension, rows in ((1, 100_000), (3, 5000), (3, 100_000), (3, 1_000_000), (10, 5000)):
        pair = kl("", normal(dimension), normal(dimension, 1, 1.2))
        with tempfile.NamedTemporaryFile() as file:
            runs = trials(pair, "knn-textbook", rows, 3, (file.name,))
            theirs, value = time_scipy(file.name, dimension)
        if not math.isclose(runs[0].value, value, rel_tol=1e-9):
            sys.exit(f"relent gives {runs[0].value}, but SciPy gives {value}")
        ours = min(run.seconds for run in runs)
        table.append([f"{dimension}-d, {rows:,} rows", f"{ours:.3f}", f"{theirs:.3f}",
                      f"{theirs / ours:.1f}"])
    print_table(["Textbook KL", "relent, s", "cKDTree, s", "Ratio"], table)


def show_growth() -> None:
    pairs = [MAIN[1], FURTHER[3]]
    table = []
    for pair in pairs:
        for method in ("knn-textbook", "knn", "auto"):
            small, large = (trials(pair, method, rows, 1)[0].seconds
                            for rows in (100_000, 1_000_000))
            table.append([f"{pair.label}, {method}", f"{small:.2f}", f"{large:.2f}",
                          f"{large / small:.1f}"])
    print_table(["KL", "1e5 rows, s", "1e6 rows, s", "Ratio (n log n: 12)"], table)


def main() -> None:
    parts = [*ACCURACY, "speed", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    parser.add_argument("--rows", type=int, default=5000, help="a side, for the errors")
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    print_processor()
    for part in options.only or parts:
        if part in ACCURACY:
            compare_errors(part, options.rows, options.repeats)
        elif part == "growth":
            show_growth()
        else:
            try:
                compare_speed()
            except ImportError as error:
                print(f"SciPy is left out: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
