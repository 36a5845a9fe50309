"""Convolutions and pooling in float32, forward and backward with a dense upstream gradient.

PyTorch gets the faster of its two memory formats, with its data already in that format.
"""

import argparse
import os
import timeit
from typing import Any, NamedTuple

from support.pytorch import installed_torch
from support.report import print_processor, print_table
from support.timing import run_program

REPEATS, ROUNDS = 8, 3


class Window(NamedTuple):
    """The fields are in the order of support/time_window.cpp."""

    kind: str
    batch: int
    channels: int
    side: int
    kernel: int
    stride: int = 1
    padding: int = 0
    outputs: int = 1
    groups: int = 1

    def __str__(self) -> str:
        outputs = f" to {self.outputs}" if self.kind == "conv" else ""
        return (f"{self.kind} {self.kernel}×{self.kernel}, stride {self.stride}, "
                f"{self.batch}×{self.channels}×{self.side}×{self.side}{outputs}")


WINDOWS = [
    Window("conv", 128, 1, 28, 5, outputs=16), Window("conv", 128, 16, 12, 5, outputs=32),
    Window("conv", 32, 32, 32, 3, 1, 1, 32), Window("conv", 32, 64, 16, 3, 1, 1, 64),
    Window("conv", 32, 32, 32, 3, 2, 1, 64), Window("conv", 32, 64, 16, 1, outputs=128),
    Window("depthwise", 32, 32, 32, 3, 1, 1, 32, 32),
    Window("depthwise", 32, 64, 16, 5, 2, 2, 64, 64),
    Window("max", 32, 32, 32, 2, 2), Window("max", 32, 32, 32, 3, 2, 1),
    Window("max", 32, 32, 32, 3, 1, 1), Window("average", 32, 32, 32, 3, 2, 1),
    Window("average", 32, 32, 32, 4, 4),
]


def time_torch(torch: Any, window: Window, layout: Any) -> float:
    def random(*shape: int) -> Any:
        return torch.randn(shape).contiguous(memory_format=layout).requires_grad_()

    functional = torch.nn.functional
    x = random(window.batch, window.channels, window.side, window.side)
    weight = random(window.outputs, window.channels // window.groups, window.kernel, window.kernel)
    pool = {"max": functional.max_pool2d, "average": functional.avg_pool2d}.get(window.kind)
    inputs = [x] if pool else [x, weight, torch.randn(window.outputs, requires_grad=True)]

    def forward() -> Any:
        return (pool(x, window.kernel, window.stride, window.padding) if pool
                else functional.conv2d(*inputs, window.stride, window.padding, 1, window.groups))

    upstream = torch.randn_like(forward())
    return min(timeit.repeat(lambda: torch.autograd.grad(forward(), inputs, upstream), number=1,
                             repeat=REPEATS))


def measure(torch: Any, window: Window) -> list[str]:
    layouts = (torch.contiguous_format, torch.channels_last) if torch else ()
    rounds = [(float(run_program("time_window", *window, REPEATS)),
               min((time_torch(torch, window, layout) for layout in layouts), default=float("nan")))
              for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds))
    return [str(window), f"{1e3 * ours:.2f}", f"{1e3 * theirs:.2f}", f"{theirs / ours:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench windows", description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    os.environ["OMP_NUM_THREADS"] = str(parser.parse_args().threads)
    print_processor()
    torch = installed_torch()
    print_table(["Layer", "relent, ms", "PyTorch, ms", "PyTorch / relent"],
                [measure(torch, window) for window in WINDOWS])


if __name__ == "__main__":
    main()
