"""A whole training step of a Bayesian network in float32, beside PyTorch with fused Adam.

A step draws the weights, runs forward, adds the Gaussian KL divergence to the misfit, runs
backward and updates the parameters. The misfit is the cross entropy for images, and otherwise the
mean squared error.
"""

import argparse
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from support.pytorch import installed_torch
from support.report import print_processor, print_table


@dataclass(frozen=True)
class Network:
    widths: tuple[int, ...]
    batch: int
    # The steps that are timed together.
    steps: int
    # Of images and of the convolutions that come first, each with a 2 x 2 maximum and a ReLU.
    # The linear layers then use local reparameterisation.
    channels: tuple[int, ...] = ()

    def __str__(self) -> str:
        convolutions = f"conv {'-'.join(map(str, self.channels))}, " if self.channels else ""
        return f"{convolutions}{'-'.join(map(str, self.widths))}, batch {self.batch}"


@dataclass(frozen=True, order=True)
class StepTiming:
    seconds: float
    # After the first run of steps. It shows that both sides train the same model.
    kl: float
    peak_kib: float = math.nan


NETWORKS = [Network((8, 50, 1), 32, steps=50), Network((784, 400, 400, 10), 128, steps=10),
            # That of examples/fashion_mnist.cpp.
            Network((512, 128, 10), 128, steps=3, channels=(1, 16, 32))]
# Each is followed by one with ten times the weights.
TENFOLD = {"Width of 8-500-1": [Network((8, width, 1), 32, steps=10) for width in (500, 5000)],
           "Weights of 784-400-400-10": [Network((784, width, width, 10), 128, steps=2)
                                         for width in (400, 1830)],
           "Layers, 10 of width 20": [Network((20,) * (n + 1), 32, steps=5) for n in (10, 100)],
           "Layers, 100 of width 20": [Network((20,) * (n + 1), 32, steps=2) for n in (100, 1000)]}
IMAGE_SIDE = 28
KERNEL_SIZE = 5
THREADS = [1, 2]
ROUNDS = 6
REPEATS = 8
PRIOR_SIGMA = 0.1
# The two sides draw different numbers, which moves the small network's KL by several percent.
KL_TOLERANCE = 0.25


def time_relent(network: Network, threads: int) -> StepTiming:
    program = Path(os.environ["RELENT_BIN_DIR"]) / "bench_time_step"
    command = [program, threads, network.steps, REPEATS, network.batch, *network.widths]
    if network.channels:
        command += ["channels", *network.channels]
    output = subprocess.check_output([str(word) for word in command], text=True)
    return StepTiming(*map(float, output.split()))


# From the stored tensors, a weight and a bias for each layer in turn.
PerLayer = Callable[[list[Any]], list[Any]]
# Of the stored means and deviations.
Misfit = Callable[[list[Any], list[Any]], Any]


def draw(torch: Any, means: list[Any], deviations: list[Any]) -> list[Any]:
    return [torch.addcmul(mu, sigma, torch.randn_like(mu)) for mu, sigma in zip(means, deviations)]


def make_regression_misfit(torch: Any, network: Network, per_layer: PerLayer) -> Misfit:
    functional = torch.nn.functional
    x = torch.randn(network.batch, network.widths[0])
    y = torch.randn(network.batch, network.widths[-1])

    def misfit(mus: list[Any], sigmas: list[Any]) -> Any:
        weights = per_layer(draw(torch, mus, sigmas))
        out = functional.linear(x, weights[0], weights[1])
        for weight, bias in zip(weights[2::2], weights[3::2]):
            out = functional.linear(out.relu_(), weight, bias)
        return functional.mse_loss(out, y)

    return misfit


def make_image_misfit(torch: Any, network: Network, per_layer: PerLayer,
                      channels_last: bool) -> Misfit:
    functional = torch.nn.functional
    memory_format = torch.channels_last if channels_last else torch.contiguous_format
    x = torch.randn(network.batch, network.channels[0], IMAGE_SIDE, IMAGE_SIDE)
    x = x.to(memory_format=memory_format)
    y = torch.randint(network.widths[-1], (network.batch,))
    first_linear = 2 * (len(network.channels) - 1)

    def misfit(mus: list[Any], sigmas: list[Any]) -> Any:
        mus, sigmas = per_layer(mus), per_layer(sigmas)
        weights = draw(torch, mus[:first_linear], sigmas[:first_linear])
        out = x
        for weight, bias in zip(weights[::2], weights[1::2]):
            out = functional.conv2d(out, weight.to(memory_format=memory_format), bias)
            out = functional.max_pool2d(out, 2).relu_()
        for i in range(first_linear, len(mus), 2):
            out = out.flatten(1) if i == first_linear else out.relu_()
            mean = functional.linear(out, mus[i], mus[i + 1])
            variance = functional.linear(out.square(), sigmas[i].square(), sigmas[i + 1].square())
            out = torch.addcmul(mean, variance.sqrt(), torch.randn_like(mean))
        return functional.cross_entropy(out, y)

    return misfit


def make_torch_step(torch: Any, network: Network, flat: bool,
                    channels_last: bool) -> Callable[[], Any]:
    """The step returns its KL divergence.

    With `flat`, all weights share one mu and one rho. That takes the fewest calls, but the
    gradients must then be copied together.
    """
    functional = torch.nn.functional
    shapes: list[tuple[int, ...]] = []
    for inputs, outputs in zip(network.channels, network.channels[1:]):
        shapes += [(outputs, inputs, KERNEL_SIZE, KERNEL_SIZE), (outputs,)]
    for inputs, outputs in zip(network.widths, network.widths[1:]):
        shapes += [(outputs, inputs), (outputs,)]
    sizes = [math.prod(shape) for shape in shapes]
    stored: list[tuple[int, ...]] = [(sum(sizes),)] if flat else shapes
    mus = [torch.normal(0.0, 0.1, shape).requires_grad_() for shape in stored]
    rhos = [torch.normal(-3.0, 0.1, shape).requires_grad_() for shape in stored]
    adam = torch.optim.Adam(mus + rhos, lr=1e-3, fused=True)
    constant = sum(sizes) * (math.log(PRIOR_SIGMA) - 0.5)

    def per_layer(tensors: list[Any]) -> list[Any]:
        if not flat:
            return tensors
        return [part.view(shape) for part, shape in zip(tensors[0].split(sizes), shapes)]

    misfit = (make_image_misfit(torch, network, per_layer, channels_last) if network.channels
              else make_regression_misfit(torch, network, per_layer))

    def step() -> Any:
        sigmas = [functional.softplus(rho) for rho in rhos]
        kl: Any = constant
        for mu, sigma in zip(mus, sigmas):
            squares = torch.addcmul(mu * mu, sigma, sigma).sum()
            kl = torch.add(kl - sigma.log().sum(), squares, alpha=0.5 / PRIOR_SIGMA**2)
        adam.zero_grad()
        torch.add(misfit(mus, sigmas), kl, alpha=1e-3).backward()
        adam.step()
        return kl.detach()

    return step


def time_torch(torch: Any, network: Network, threads: int, flat: bool,
               channels_last: bool) -> StepTiming:
    torch.set_num_threads(threads)
    torch.manual_seed(7)
    step = make_torch_step(torch, network, flat, channels_last)
    runs = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for _ in range(network.steps):
            kl = step()
        runs.append(StepTiming((time.perf_counter() - start) / network.steps, float(kl)))
    return StepTiming(min(runs).seconds, runs[0].kl)


def measure(torch: Any, network: Network, threads: int) -> list[str]:
    # The sides take turns, so that each meets the machine's quiet spells.
    layouts = (False, True) if torch else ()
    formats = (False, True) if network.channels else (False,)
    rounds = [[time_relent(network, threads),
               *(min(time_torch(torch, network, threads, flat, last) for last in formats)
                 for flat in layouts)]
              for _ in range(ROUNDS)]
    ours, *theirs = (min(turns) for turns in zip(*rounds))
    row = [str(network), str(threads), f"{1e6 * ours.seconds:.1f}"]
    if not theirs:
        return row + ["-"] * 3
    for timing in theirs:
        if not math.isclose(timing.kl, ours.kl, rel_tol=KL_TOLERANCE):
            sys.exit(f"{network}: PyTorch trains to the KL {timing.kl}, but relent to {ours.kl}")
    row += [f"{1e6 * timing.seconds:.0f}" for timing in theirs]
    return row + [f"{min(theirs).seconds / ours.seconds:.1f}"]


def growth(label: str, networks: list[Network]) -> list[str]:
    rounds = [[time_relent(network, 1) for network in networks] for _ in range(ROUNDS)]
    small, large = (min(turns) for turns in zip(*rounds))
    return [label, f"{large.seconds / small.seconds:.1f}",
            f"{small.peak_kib / 1024:.1f}", f"{large.peak_kib / 1024:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench step", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="run the rows that contain this text")
    text = parser.parse_args().filter
    networks = [network for network in NETWORKS if text in str(network)]
    if not networks:
        parser.error(f"no network contains '{text}'")

    print_processor()
    torch = installed_torch()
    print("Microseconds per step. PyTorch keeps its parameters per layer, or flat in two tensors.\n"
          "With images, its time is that of the faster memory format: contiguous or channels_last.",
          flush=True)
    print_table(["Network", "Threads", "relent", "PyTorch per layer", "PyTorch flat",
                 "Faster PyTorch / relent"],
                [measure(torch, network, threads) for network in networks for threads in THREADS])
    if not text:
        print_table(["Ten times", "Time grows by", "MiB before", "MiB after"],
                    [growth(label, pair) for label, pair in TENFOLD.items()])


if __name__ == "__main__":
    main()
