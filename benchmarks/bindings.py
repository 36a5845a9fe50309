"""What Python adds to a call, beside PyTorch, the C++ library, a bare callback and NumPy."""

import statistics
import subprocess
import sys
import timeit
from typing import Any, Callable

import numpy as np
import torch
from scipy import stats

import relent
from support.report import print_processor, print_table
from support.timing import Workload, time_relent

ROUNDS = 7
SAMPLES = 2**22
PAIRS = 10**6

#: A function that measures the seconds of something once.
Timer = Callable[[], float]


def timer(call: Callable[[], object], number: int = 1) -> Timer:
    return lambda: timeit.timeit(call, number=number) / number


def closed_form() -> tuple[Timer, Timer]:
    p, q = relent.Normal(0, 1), relent.Normal(1, 2)
    theirs = [torch.distributions.Normal(*pair, validate_args=False) for pair in [(0, 1), (1, 2)]]
    return (timer(lambda: relent.kl_divergence(p, q).value, 5000),
            timer(lambda: torch.distributions.kl_divergence(*theirs), 5000))


def normal_pairs(reduction: str) -> tuple[Timer, Timer]:
    arrays = np.random.default_rng(0).random((4, PAIRS)) + 0.5
    tensors = torch.from_numpy(arrays)

    def ours() -> Any:
        return relent.kl_divergence(relent.Normal(*arrays[:2]), relent.Normal(*arrays[2:]),
                                    reduction=reduction, threads=1).value

    def theirs() -> Any:
        each = torch.distributions.kl_divergence(
            torch.distributions.Normal(*tensors[:2], validate_args=False),
            torch.distributions.Normal(*tensors[2:], validate_args=False))
        return each.sum() if reduction == "sum" else each

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9, atol=1e-14)
    return timer(ours, 5), timer(theirs, 5)


def sampling() -> tuple[Timer, Timer]:
    workload = Workload("kl", "gamma(2.5)", "lognormal(0.8)")
    p, q = relent.as_distribution(workload.p), relent.as_distribution(workload.q)
    once = timer(lambda: relent.kl_divergence(p, q, method="mc", n_samples=SAMPLES, threads=1))
    return (lambda: min(once() for _ in range(5)),
            lambda: time_relent(workload, SAMPLES, 5).seconds)


def callback(source: Any) -> tuple[Timer, Timer]:
    """The peer makes the same draws and log densities at its best size, and does nothing else."""
    rng = np.random.default_rng(0)

    def bare(size: int) -> None:
        for _ in range(SAMPLES // size):
            source.logpdf(source.rvs(size=size, random_state=rng))

    best = min((2**14, 2**15, 2**16, 2**18), key=lambda size: timer(lambda: bare(size))())
    return (timer(lambda: relent.kl_divergence(source, "laplace", method="mc", n_samples=SAMPLES)),
            timer(lambda: bare(best)))


def importing() -> tuple[Timer, Timer]:
    def seconds(before: str, module: str) -> float:
        code = (f"import time{before}; start = time.perf_counter(); import {module};"
                "print(time.perf_counter() - start)")
        return float(subprocess.check_output([sys.executable, "-c", code]))

    return lambda: seconds(", numpy", "relent"), lambda: seconds("", "numpy")


def main() -> None:
    print_processor()
    print("Peer: PyTorch", torch.__version__)
    torch.set_num_threads(1)
    rows = []
    for job, peer, timers in [
        ("KL of two normals", "PyTorch", closed_form()),
        ("A million pairs, summed", "PyTorch", normal_pairs("sum")),
        ("A million pairs, each", "PyTorch", normal_pairs("none")),
        ("mc, gamma from lognormal", "C++", sampling()),
        ("mc, SciPy's hypsecant called", "Its own calls", callback(stats.hypsecant())),
        ("mc, SciPy's skewnorm called", "Its own calls", callback(stats.skewnorm(2))),
        ("import relent, after NumPy", "import numpy", importing()),
    ]:
        rounds = [[measure() for measure in timers] for _ in range(ROUNDS)]
        ours, theirs = map(min, zip(*rounds))
        ratio = statistics.median(a / b for a, b in rounds)
        rows.append([job, peer, f"{1e3 * ours:.3g}", f"{1e3 * theirs:.3g}", f"{ratio:.2f}"])
    print_table(["Job", "Peer", "relent, ms", "Peer, ms", "relent / peer"], rows)


if __name__ == "__main__":
    main()
