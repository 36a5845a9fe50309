"""How Monte Carlo scales with threads, pairs and samples. It needs no peers."""

import argparse

from support.report import print_processor, print_table
from support.timing import Workload, time_relent

WORKLOADS = [
    Workload("kl", "normal(0,1)", "normal(1,2)"),
    Workload("kl", "gamma(2.5)", "lognormal(0.8)"),
]

PAIRS = 100_000
SAMPLES_PER_PAIR = 1_000
MEMORY_SAMPLES = 10**9
REPEATS = 3


def measure(workload: Workload) -> list[list[str]]:
    def cost(samples: int, pairs: int, threads: int) -> float:
        return time_relent(workload, samples, REPEATS, pairs=pairs, threads=threads).ns_per_sample

    def row(label: str, one: float, two: float) -> list[str]:
        return [f"{workload}, {label}", f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"]

    long_run = [cost(PAIRS * SAMPLES_PER_PAIR, 1, threads) for threads in (1, 2)]
    many_pairs = [cost(SAMPLES_PER_PAIR, PAIRS, threads) for threads in (1, 2)]
    return [row("one long run", *long_run) + ["-"],
            row("many pairs", *many_pairs) + [f"{many_pairs[0] / long_run[0]:.2f}"]]


def main() -> None:
    argparse.ArgumentParser(prog="scripts/bench scaling", description=__doc__).parse_args()
    print_processor()
    print(f"Nanoseconds per sample, in one run of {PAIRS * SAMPLES_PER_PAIR:,} samples and in "
          f"{PAIRS:,} pairs of {SAMPLES_PER_PAIR:,}.", flush=True)
    print_table(["Workload", "1 thread", "2 threads", "Speed-up", "Pairs / long run"],
                [row for workload in WORKLOADS for row in measure(workload)])
    peak = time_relent(WORKLOADS[0], MEMORY_SAMPLES, 1, threads=2).peak_mib
    print(f"\nPeak memory of {WORKLOADS[0]}, {MEMORY_SAMPLES:,} samples, 2 threads: {peak:.1f} MiB")


if __name__ == "__main__":
    main()
