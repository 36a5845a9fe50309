"""Timed estimates, and how to get one from relent."""

import math
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    """A divergence at its default alpha, and two specs."""

    divergence: str
    p: str
    q: str
    # Stands for specs that are too long to print.
    label: str = ""

    def __str__(self) -> str:
        return f"{self.divergence} {self.label or self.p + ' ' + self.q}"


@dataclass(frozen=True)
class Timing:
    ns_per_sample: float
    value: float
    std_error: float

    def agrees_with(self, other: "Timing") -> bool:
        return abs(self.value - other.value) <= 5 * math.hypot(self.std_error, other.std_error)


@dataclass(frozen=True)
class RelentTiming(Timing):
    peak_mib: float


def time_relent(workload: Workload, samples: int, repeats: int, *, method: str = "mc",
                pairs: int = 1, threads: int = 1) -> RelentTiming:
    """The fastest of `repeats` calls of `estimate`, timed inside a process of its own."""
    program = Path(os.environ["RELENT_BIN_DIR"]) / "bench_time_estimate"
    command = [program, workload.divergence, workload.p, workload.q, method,
               samples, pairs, threads, repeats]
    output = subprocess.check_output([str(word) for word in command], text=True)
    seconds, value, std_error, peak_kib = map(float, output.split())
    return RelentTiming(1e9 * seconds / (samples * pairs), value, std_error, peak_kib / 1024)
