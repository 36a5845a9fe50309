"""Gaussian KL and geometric JS, summed over a million pairs of normals, beside PyTorch.

Each of the four arguments has a million elements, and the gradients are those in the posterior's
two. PyTorch does not check its arguments or guard against cancellation, and relent does.
"""

import argparse
import itertools
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.pytorch import installed_torch
from support.report import print_processor, print_table

SIZE = 10**6
ALPHA = 0.5
ROUNDS = 6
REPEATS = 10
# PyTorch's dot products of floats lose about three digits.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Case:
    divergence: str
    dtype: str
    gradients: bool

    def __str__(self) -> str:
        return f"{self.divergence}, {self.dtype}{', gradients' if self.gradients else ''}"


@dataclass(frozen=True, order=True)
class CallTiming:
    seconds: float
    value: float
    absolute_gradients: float

    def agrees_with(self, other: "CallTiming") -> bool:
        return (math.isclose(self.value, other.value, rel_tol=TOLERANCE) and
                math.isclose(self.absolute_gradients, other.absolute_gradients, rel_tol=TOLERANCE))


CASES = [Case(*choice) for choice in
         itertools.product(("kl", "geometric_js"), ("float32", "float64"), (False, True))]


def time_relent(case: Case) -> CallTiming:
    program = Path(os.environ["RELENT_BIN_DIR"]) / "bench_time_closed_form"
    command = [program, case.divergence, case.dtype, SIZE, int(case.gradients), REPEATS]
    output = subprocess.check_output([str(word) for word in command], text=True)
    return CallTiming(*map(float, output.split()))


# A value, and its gradients if they were asked for.
Result = tuple[Any, tuple[Any, ...]]


class Peer:
    """With z = (mu - prior_mu) / prior_sigma, t = (sigma / prior_sigma)^2, a = ALPHA, b = 1 - a and
    u = a + b t, twice KL is t - 1 - log t + z^2, and twice geometric JS is
    2 a b - 1 + b^2 t + a^2 / t + a log t - log u + z^2 (b^3 t + a^3 / t) / u.
    """

    def __init__(self, torch: Any, case: Case) -> None:
        dtype = getattr(torch, case.dtype)
        self.torch = torch
        self.case = case
        # As in support/time_closed_form.cpp.
        self.mu, self.sigma, self.prior_mu, self.prior_sigma = (
            torch.linspace(start, stop, SIZE, dtype=dtype)
            for start, stop in ((-1, 1), (0.05, 2), (0.25, -0.5), (1.5, 0.5)))
        self.buffers = [torch.empty_like(self.mu) for _ in range(6)]
        self.one = torch.ones((), dtype=dtype)

    def ordinary(self) -> Result:
        """Fresh tensors, and autograd for the gradients."""
        mu, sigma = (x.detach().requires_grad_(self.case.gradients) for x in (self.mu, self.sigma))
        z = (mu - self.prior_mu).div_(self.prior_sigma)
        ratio = sigma / self.prior_sigma
        if self.case.divergence == "kl":
            value = 0.5 * (z.dot(z) + ratio.dot(ratio) - SIZE) - ratio.log().sum()
        else:
            a, b = ALPHA, 1 - ALPHA
            t = ratio * ratio
            inverse = t.reciprocal()
            u = self.torch.add(a * self.one, t, alpha=b)
            pull = (z * z).div_(u)
            value = 0.5 * ((2 * a * b - 1) * SIZE + b**2 * t.sum() + a**2 * inverse.sum()
                           + a * t.log().sum() - u.log().sum()
                           + b**3 * pull.dot(t) + a**3 * pull.dot(inverse))
        return value, self.torch.autograd.grad(value, (mu, sigma)) if self.case.gradients else ()

    def in_place(self) -> Result:
        """No allocation, and gradients from their formulas."""
        z, ratio = self.buffers[:2]
        self.torch.sub(self.mu, self.prior_mu, out=z).div_(self.prior_sigma)
        self.torch.div(self.sigma, self.prior_sigma, out=ratio)
        return (self.kl if self.case.divergence == "kl" else self.geometric_js)(z, ratio)

    def kl(self, z: Any, ratio: Any) -> Result:
        squares = z.dot(z) + ratio.dot(ratio)
        logs = self.torch.log(ratio, out=self.buffers[2] if self.case.gradients else ratio)
        value = 0.5 * (squares - SIZE) - logs.sum()
        if not self.case.gradients:
            return value, ()
        return value, (z.div_(self.prior_sigma),
                       ratio.div_(self.prior_sigma).addcdiv_(self.one, self.sigma, value=-1))

    def geometric_js(self, z: Any, ratio: Any) -> Result:
        torch, a, b = self.torch, ALPHA, 1 - ALPHA
        inverse, u, pull, spare = self.buffers[2:]
        t = ratio.mul_(ratio)
        torch.reciprocal(t, out=inverse)
        torch.add(a * self.one, t, alpha=b, out=u)
        total = (2 * a * b - 1) * SIZE + b**2 * t.sum() + a**2 * inverse.sum()
        if not self.case.gradients:
            z.mul_(z).div_(u)
            total += b**3 * z.dot(t) + a**3 * z.dot(inverse)
            return 0.5 * (total + a * t.log_().sum() - u.log_().sum()), ()
        total += a * torch.log(t, out=spare).sum() - torch.log(u, out=spare).sum()
        # z (b^3 t + a^3 / t) / (b^3 u)
        torch.add(t, inverse, alpha=(a / b)**3, out=pull).mul_(z).div_(u)
        total += b**3 * pull.dot(z)
        # sigma times its gradient will be a + b^2 t - a^2 / t - b spare / u.
        torch.add(t, inverse, alpha=-(a / b)**3, out=spare).mul_(z).addcmul_(t, pull, value=-b)
        torch.addcmul(t, spare, z, value=-b**2, out=spare)
        torch.add(a * self.one, inverse, alpha=-a**2, out=inverse).add_(t, alpha=b**2)
        return 0.5 * total, (torch.addcdiv(0 * self.one, pull, self.prior_sigma, value=b**3, out=z),
                             inverse.addcdiv_(spare, u, value=-b).div_(self.sigma))

    def time(self, in_place: bool) -> CallTiming:
        least = math.inf
        for _ in range(REPEATS):
            start = time.thread_time()
            value, gradients = self.in_place() if in_place else self.ordinary()
            least = min(least, time.thread_time() - start)
        return CallTiming(least, value.item(), sum(float(by.abs().sum()) for by in gradients))


def measure(torch: Any, case: Case) -> list[str]:
    peer = Peer(torch, case) if torch else None
    # The sides take turns, so that each meets the machine's quiet spells.
    rounds = [[time_relent(case), *(map(peer.time, (False, True)) if peer else ())]
              for _ in range(ROUNDS)]
    ours, *theirs = (min(turns) for turns in zip(*rounds))
    row = [str(case), f"{1e3 * ours.seconds:.2f}"]
    if not theirs:
        return row + ["-"] * 3
    for timing in theirs:
        if not timing.agrees_with(ours):
            sys.exit(f"{case}: PyTorch gives {timing}, but relent gives {ours}")
    row += [f"{1e3 * timing.seconds:.2f}" for timing in theirs]
    return row + [f"{min(theirs).seconds / ours.seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench closed_forms", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="run the rows that contain this text")
    text = parser.parse_args().filter
    cases = [case for case in CASES if text in str(case)]
    if not cases:
        parser.error(f"no row contains '{text}'")

    print_processor()
    torch = installed_torch()
    if torch:
        torch.set_num_threads(1)
    print("Milliseconds of processor time per call, on one thread.", flush=True)
    print_table(["Call", "relent", "PyTorch ordinary", "PyTorch in place",
                 "Faster PyTorch / relent"], [measure(torch, case) for case in cases])


if __name__ == "__main__":
    main()
