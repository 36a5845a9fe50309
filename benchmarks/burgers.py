"""A Fourier neural operator on Burgers' equation, beside the same network in PyTorch.

Both have four layers of width 64 with 16 complex modes, the same initial weights, and the same
1,000 examples in batches of 20. The error is the relative L2 error on 200 more.
"""

import argparse
import math
import tempfile
import time
from typing import Any

from support.pytorch import installed_torch
from support.report import print_processor, print_table
from support.timing import run_program

WIDTH, MODES, POINTS, BATCH, STEPS = 64, 16, 256, 20, 50
SPECTRAL = (WIDTH, WIDTH, MODES)
#: In the order of support/train_burgers.cpp.
SHAPES = [(1000, POINTS, 2), (1000, POINTS, 1), (200, POINTS, 2), (200, POINTS, 1),
          (WIDTH, 2), (WIDTH,), *[SPECTRAL, (WIDTH, WIDTH, 1), (WIDTH,), SPECTRAL] * 4,
          (2 * WIDTH, WIDTH), (2 * WIDTH,), (1, 2 * WIDTH), (1,)]


def train_torch(torch: Any, path: str, epochs: int) -> tuple[float, float]:
    functional = torch.nn.functional
    sizes = [math.prod(shape) for shape in SHAPES]
    parts = torch.from_file(path, size=sum(sizes), dtype=torch.float64).float().split(sizes)
    x, y, test_x, test_y, *given = (part.view(shape).clone() for part, shape in zip(parts, SHAPES))
    # With the modes first, each is one contiguous matrix product.
    layers = [[torch.stack([given[i], given[i + 3]], -1).permute(2, 0, 1, 3).contiguous(),
               given[i + 1], given[i + 2]] for i in range(2, 18, 4)]
    weights = [each.requires_grad_() for each in (*given[:2], *sum(layers, []), *given[18:])]

    def error(inputs: Any, targets: Any) -> Any:
        out = functional.linear(inputs, *given[:2]).transpose(1, 2).contiguous()
        for i, (spectral, pointwise, bias) in enumerate(layers):
            out = out.relu_() if i else out
            low = torch.fft.rfft(out)[..., :MODES].permute(2, 0, 1).contiguous()
            mixed = torch.bmm(low, torch.view_as_complex(spectral)).permute(1, 2, 0)
            out = torch.fft.irfft(mixed, POINTS) + functional.conv1d(out, pointwise, bias)
        out = functional.linear(out.transpose(1, 2), *given[18:20]).relu_()
        difference = functional.linear(out, *given[20:]) - targets
        return (difference.flatten(1).norm(dim=1) / targets.flatten(1).norm(dim=1)).mean()

    adam = torch.optim.Adam(weights, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, epochs)
    least = math.inf
    for _ in range(epochs):
        start = time.perf_counter()
        for batch in zip(x.split(BATCH), y.split(BATCH)):
            adam.zero_grad()
            error(*batch).backward()
            adam.step()
        schedule.step()
        least = min(least, time.perf_counter() - start)
    return error(test_x, test_y).item(), least


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench burgers", description=__doc__)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    print_processor()
    torch = installed_torch()
    with tempfile.NamedTemporaryFile() as file:
        output = run_program("train_burgers", options.epochs, options.threads, file.name)
        results = {"relent": tuple(map(float, output.split()))}
        if torch:
            torch.set_num_threads(options.threads)
            results["PyTorch"] = train_torch(torch, file.name, options.epochs)
    print_table(["", "Test error", "Milliseconds a step"],
                [[name, f"{error:.4f}", f"{1000 * seconds / STEPS:.1f}"]
                 for name, (error, seconds) in results.items()])


if __name__ == "__main__":
    main()
