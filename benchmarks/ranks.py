"""Whole processes: start-up, and two MPI ranks of one thread against one. It needs no peers."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from support.report import print_processor, print_table

PAIR = ["gamma(2.5)", "lognormal(0.8)"]
JOBS = {
    "kl by mc, 2e9 samples": ["kl", *PAIR, "--method", "mc", "--samples", "2e9"],
    "kl by qmc, 1e9 samples": ["kl", *PAIR, "--method", "qmc", "--samples", "1e9"],
    "a study of 4,000 repeats": ["study", "kl", *PAIR, "--repeats", "4000"],
}
REPEATS = 3
# Containers run as root.
LAUNCHER = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n"]


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.check_output(command, text=True, stdin=subprocess.DEVNULL)
    return time.perf_counter() - start, output


def measure(program: Path, name: str) -> list[str]:
    command = [str(program), *JOBS[name], "--threads", "1", "--seed", "1", "--json"]
    rounds = [[timed([*LAUNCHER, ranks, *command]) for ranks in "12"] for _ in range(REPEATS)]
    (one, alone), (two, shared) = (min(turns) for turns in zip(*rounds))
    results = [json.loads(text) for text in (alone, shared)]
    numbers = [[row["rmse"] for row in r["rows"]] if "rows" in r else r["value"] for r in results]
    if numbers[0] != numbers[1]:
        sys.exit(f"{name}: two ranks do not give the bits of one")
    return [name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"]


def main() -> None:
    argparse.ArgumentParser(prog="scripts/bench ranks", description=__doc__).parse_args()
    print_processor()
    folder = Path(os.environ["RELENT_BIN_DIR"])
    times = sorted(timed([str(folder / "relent"), "kl", "normal", "laplace"])[0] for _ in range(51))
    print(f"relent kl normal laplace takes {1e3 * times[25]:.1f} ms, as the median of 51 runs.")
    print("Seconds for the whole of mpirun.", flush=True)
    print_table(["Job", "1 rank", "2 ranks", "Speed-up"],
                [measure(folder / "relent-mpi", name) for name in JOBS])


if __name__ == "__main__":
    main()
