"""BayesianRegressor on smooth functions of 600 rows, beside a Gaussian process.

The process has a length for each input, and learns those and the noise by maximum likelihood.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import gaussian_process
from sklearn.gaussian_process import kernels

import relent
from support.report import print_processor, print_table

#: The number of inputs, which are uniform on (0, 1), the function, and the noise's deviation.
PROBLEMS: dict[str, tuple[int, Callable[[Any], Any], float]] = {
    "Two waves, 1": (1, lambda x: 0.4 * np.sin(8 * x[0]) + 0.5 * np.cos(24 * x[0]), 0.1),
    "Product of sines, 2": (2, lambda x: np.sin(6 * x[0]) * np.cos(4 * x[1]), 0.1),
    "Ishigami, 3": (3, lambda x: np.sin(6.28 * x[0]) * (1 + 0.1 * (6.28 * x[2] - 3.14)**4)
                    + 7 * np.sin(6.28 * x[1])**2, 0.5),
    "Bump, 4": (4, lambda x: np.exp(-4 * ((x - 0.5)**2).sum(0)), 0.02),
    "Friedman, 10": (10, lambda x: 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5)**2
                     + 10 * x[3] + 5 * x[4], 1),
    "Linear, 8": (8, lambda x: np.arange(8) @ x, 1),
}


def draw(name: str, rng: Any, rows: int) -> tuple[Any, Any, Any]:
    """The inputs, the function's values and the noisy targets."""
    inputs, function, noise = PROBLEMS[name]
    x = rng.random((rows, inputs))
    return x, function(x.T), function(x.T) + noise * rng.normal(size=rows)


def by_process(x: Any, y: Any, fresh: Any) -> Any:
    kernel = kernels.ConstantKernel() * kernels.RBF([0.3] * x.shape[1]) + kernels.WhiteKernel(0.1)
    process = gaussian_process.GaussianProcessRegressor(kernel, normalize_y=True)
    return process.fit(x, y).predict(fresh)


def measure(name: str, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    (x, _, y), (fresh, truth, targets) = draw(name, rng, 600), draw(name, rng, 4000)
    start = time.perf_counter()
    model = relent.nn.BayesianRegressor(seed=seed).fit(x, y)
    seconds = time.perf_counter() - start
    own, peer = model.predict(fresh), by_process(x, y, fresh)
    lower, upper = model.predict_interval(fresh)
    return [*(np.sqrt(np.mean((own - goal)**2) / np.mean((peer - goal)**2))
              for goal in (targets, truth)),
            np.mean((lower < targets) & (targets < upper)), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    warnings.simplefilter("ignore")
    print_processor()
    print_table(["Function, inputs", "RMSE / the process's", "The same from the noiseless function",
                 "Covered", "Seconds"],
                [[name, *map(format, measure(name, seed), (".2f", ".2f", ".1%", ".1f"))]
                 for name in PROBLEMS])


if __name__ == "__main__":
    main()
