"""How Monte Carlo scales with threads, pairs, samples and components. It needs no peers."""

import argparse
from typing import Callable

from support.report import print_processor, print_table
from support.timing import RelentTiming, Workload, time_relent

WORKLOADS = [
    Workload("kl", "normal(0,1)", "normal(1,2)"),
    Workload("kl", "gamma(2.5)", "lognormal(0.8)"),
]

PAIRS = 200_000
SAMPLES_PER_PAIR = 1_000
REPEATS = 5


def measure(workload: Workload) -> list[list[str]]:
    def costs(samples: int, pairs: int) -> list[float]:
        # They take turns, so that each meets the machine's quiet spells.
        rounds = [[time_relent(workload, samples, 1, pairs=pairs, threads=threads).ns_per_sample
                   for threads in (1, 2)] for _ in range(REPEATS)]
        return [min(turns) for turns in zip(*rounds)]

    def row(label: str, one: float, two: float) -> list[str]:
        return [f"{workload}, {label}", f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"]

    long_run = costs(PAIRS * SAMPLES_PER_PAIR, 1)
    many_pairs = costs(SAMPLES_PER_PAIR, PAIRS)
    return [row("one long run", *long_run) + ["-"],
            row("many pairs", *many_pairs) + [f"{many_pairs[0] / long_run[0]:.2f}"]]


def mixture_of(components: int) -> Workload:
    normals = ",".join(f"normal({i / components})" for i in range(components))
    return Workload("kl", f"mixture({[1 / components] * components},[{normals}])", "normal")


def tenfold(what: str, size: int, run: Callable[[int], RelentTiming],
            per_sample: bool) -> list[str]:
    """With `per_sample`, the size multiplies the number of samples."""
    small, large = run(size), run(10 * size)
    growth = large.ns_per_sample / small.ns_per_sample * (10 if per_sample else 1)
    return [f"{size:,} {what}", f"{growth:.1f}", f"{small.peak_mib:.1f}", f"{large.peak_mib:.1f}"]


def main() -> None:
    argparse.ArgumentParser(prog="scripts/bench scaling", description=__doc__).parse_args()
    print_processor()
    print(f"Nanoseconds per sample, in one run of {PAIRS * SAMPLES_PER_PAIR:,} samples and in "
          f"{PAIRS:,} pairs of {SAMPLES_PER_PAIR:,}.", flush=True)
    print_table(["Workload", "1 thread", "2 threads", "Speed-up", "Pairs / long run"],
                [row for workload in WORKLOADS for row in measure(workload)])
    normals = WORKLOADS[0]
    print_table(["Ten times", "Time grows by", "MiB before", "MiB after"], [
        tenfold("samples", 10**8, lambda n: time_relent(normals, n, 3), True),
        tenfold("pairs", 10**5, lambda n: time_relent(normals, 1000, 3, pairs=n), True),
        tenfold("components", 200, lambda n: time_relent(mixture_of(n), 2**17, 3), False)])


if __name__ == "__main__":
    main()
