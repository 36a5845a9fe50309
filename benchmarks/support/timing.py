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


def time_per_sample(timing: Timing) -> float:
    return timing.ns_per_sample


@dataclass(frozen=True)
class RelentTiming(Timing):
    seconds: float
    half_width: float
    peak_mib: float


class Refused(Exception):
    """A timing program has failed, as it does when a method does not apply to a pair."""


def run_program(name: str, *arguments: object) -> str:
    program = Path(os.environ["RELENT_BIN_DIR"]) / f"bench_{name}"
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise Refused(done.stderr.strip() or f"{name} ended with the status {done.returncode}")
    return done.stdout


def time_relent(workload: Workload, samples: int, repeats: int, *, method: str = "mc",
                pairs: int = 1, threads: int = 1, rtol: float = 0,
                vectors: str = "widest") -> RelentTiming:
    """The fastest of `repeats` calls of `estimate`, timed inside a process of its own."""
    output = run_program("time_estimate", workload.divergence, workload.p, workload.q, method,
                         samples, pairs, threads, repeats, rtol, vectors)
    seconds, value, std_error, half_width, peak_kib = map(float, output.split())
    return RelentTiming(1e9 * seconds / (samples * pairs), value, std_error, seconds, half_width,
                        peak_kib / 1024)


def time_floor(parts: dict[str, float]) -> float:
    """Nanoseconds for so many of each draw and function that time_floor.cpp names."""
    costs = dict(line.split() for line in run_program("time_floor").splitlines())
    return sum(count * float(costs[name]) for name, count in parts.items())
