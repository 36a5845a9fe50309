"""Time and memory of large jobs on the command line, and how they grow at ten times the size."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterable

from support.report import print_processor, print_table

RELENT = Path(os.environ["RELENT_BIN_DIR"]) / "relent"
SPEC_BYTES = 64 << 20


def run(arguments: list[str]) -> tuple[float, float]:
    """The seconds and the peak MiB of one command."""
    start = time.perf_counter()
    process = subprocess.Popen([RELENT, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"relent {' '.join(arguments)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def spec_file(name: str, items: Iterable[str], before: str = "", after: str = "") -> str:
    """Writes a list an item at a time, since a child's peak memory starts from this process's."""
    with open(name, "w") as file:
        file.write(before + "[")
        file.writelines(item + "," for item in items)
        file.write("]" + after)
    return "@" + name


def members(family: str, count: int, seed: int) -> Iterable[str]:
    rng = random.Random(seed)
    return (f"{family}({rng.uniform(1, 3):.6f},scale={rng.uniform(0.5, 2):.6f})"
            for _ in range(count))


def pairs(family: str) -> Callable[[int], list[str]]:
    return lambda n: ["kl", spec_file("p", members(family, n, 1)),
                      spec_file("q", members(family, n, 2))]


def describe(n: int) -> list[str]:
    rng = random.Random(1)
    parts = (f"normal({rng.uniform(0, n)},{rng.uniform(0.5, 2)})" for _ in range(n))
    return ["describe", spec_file("p", parts, f"mixture({[1 / n] * n},", ")")]


def fit(n: int) -> list[str]:
    run(["sample", "normal", "--samples", str(n), "--seed", "1", "--output", "rows.npy"])
    return ["fit", "rows.npy", "mixture(?, [normal, normal])"]


def long_spec(*items: str) -> Callable[[int], list[str]]:
    def job(size: int) -> list[str]:
        count = (size - 2) // sum(len(item) + 1 for item in items)
        return ["kl", spec_file("p", (",".join(items) for _ in range(count))), "normal"]

    return job


JOBS: dict[str, tuple[Callable[[int], list[str]], int]] = {
    "`kl` of a million pairs of normals, all different": (pairs("normal"), 10**6),
    "The same for gammas": (pairs("gamma"), 10**6),
    "`describe` of a mixture of 10,000 normals": (describe, 10**4),
    "`fit` of two normals to a million normal rows": (fit, 10**6),
    "`kl` of a 64 MiB list that repeats `normal`": (long_spec("normal"), SPEC_BYTES),
    "The same, alternating with `norm(1)`": (long_spec("normal", "norm(1)"), SPEC_BYTES),
}


def main() -> None:
    argparse.ArgumentParser(prog="scripts/bench growth", description=__doc__).parse_args()
    print_processor()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, (job, size) in JOBS.items():
            (before, _), (seconds, peak) = (min(map(run, [job(n)] * 2)) for n in (size // 10, size))
            rows.append([name, f"{seconds:.1f}", f"{seconds / before:.1f}", f"{peak:.0f}"])
    print_table(["Job", "Seconds", "Over a tenth of the size", "Peak MiB"], rows)


if __name__ == "__main__":
    main()
