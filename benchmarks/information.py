"""Mutual information on the 40 tasks of Czyż et al. (2023), "Beyond Normal", beside two peers.

The peers are the estimator of Kraskov, Stögbauer and Grassberger, which is scikit-learn's for one
column against one, and a neural critic in PyTorch that maximises InfoNCE with early stopping.
"""

import argparse
import math
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import spatial, special, stats
from sklearn import feature_selection

import relent
from support.report import print_processor, print_table

Task = tuple[str, float, Any, Any]


def spiral(x: Any, y: Any) -> tuple[Any, Any]:
    def turned(z: Any, first: int) -> Any:
        plane = (z[:, first] + 1j * z[:, first + 1]) * np.exp(1j * (z**2).mean(axis=1))
        return np.c_[z[:, :first], plane.real, plane.imag, z[:, first + 2:]]

    return turned(x, 0), turned(y, 1)


def half_cube(z: Any) -> Any:
    return z * np.sqrt(abs(z))


def bimodal(z: Any, weight: float, first: float, second: float) -> Any:
    grid = np.linspace(first - 8, second + 8, 100_000)
    cdf = weight * special.ndtr(grid - first) + (1 - weight) * special.ndtr(grid - second)
    return np.interp(special.ndtr(z), cdf, grid)


def one_column_tasks(rng: np.random.Generator, rows: int) -> Iterator[Task]:
    x, noise = rng.normal(size=(2, rows, 1))
    y = 0.75 * x + math.sqrt(1 - 0.75**2) * noise
    t = 1.5 * math.pi * (1 + 2 * special.ndtr(x))
    for name, pair in {
        "plain": (x, y), "Phi": (special.ndtr(x), special.ndtr(y)),
        "bimodal": (bimodal(x, 0.3, 0, 5), bimodal(y, 0.5, -1, 3)),
        "wiggly": (x + 0.4 * np.sin(x) + 0.2 * np.sin(1.7 * x + 1) + 0.03 * np.sin(3.3 * x - 2.5),
                   y - 0.4 * np.sin(0.4 * y) + 0.17 * np.sin(1.3 * y + 3.5)
                   + 0.02 * np.sin(4.3 * y - 2.5)),
        "half-cube": (half_cube(x), half_cube(y)),
        "Swiss roll": (np.c_[t * np.cos(t), t * np.sin(t)] / 21, special.ndtr(y)),
    }.items():
        yield f"Normal, {name}", -math.log(1 - 0.75**2) / 2, *pair
    for e, truth in ((0.1, 0.1 - math.log(0.2)), (0.75, 1 / 3)):
        x = rng.random((rows, 1))
        yield f"Add({e})", truth, x, x + rng.uniform(-e, e, x.shape)


def tasks(rng: np.random.Generator, rows: int) -> Iterator[Task]:
    yield from one_column_tasks(rng, rows)
    for d in (2, 3, 5, 25, 50):
        x, y = rng.normal(size=(2, rows, d)) + rng.normal(size=(rows, 1))
        yield f"Dense({d})", math.log(d + 1) - math.log(2 * d + 1) / 2, x, y
    for d in (2, 3, 5, 25):
        x, y = rng.normal(size=(2, rows, d))
        y[:, :2] = 0.8 * x[:, :2] + 0.6 * y[:, :2]
        forms = {"": (x, y)}
        if d > 2:
            uniform = special.ndtr(x), special.ndtr(y)
            forms |= {", Phi": uniform, ", half-cube": (half_cube(x), half_cube(y)),
                      ", spiral": spiral(x, y), ", Phi and spiral": spiral(*uniform)}
        for name, pair in forms.items():
            yield f"Pair({d}){name}", -math.log(1 - 0.8**2), *pair
    for d, v in ((1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (5, 2), (5, 3)):
        halves = np.array([v, v + 2 * d, v + d]) / 2
        truth = float((special.gammaln(halves) - halves * special.digamma(halves)) @ [1, 1, -2])
        x, y = rng.normal(size=(2, rows, d)) / np.sqrt(rng.chisquare(v, (rows, 1)) / v)
        yield f"T({d}, {v})", truth, x, y
        if (d, v) in ((1, 1), (2, 1), (3, 2), (5, 2)):
            yield f"T({d}, {v}), asinh", truth, np.arcsinh(x), np.arcsinh(y)


def kraskov(x: Any, y: Any, k: int = 10) -> float:
    if x.shape[1] == y.shape[1] == 1:
        return float(feature_selection.mutual_info_regression(x, y[:, 0], n_neighbors=k)[0])
    x, y = stats.zscore(x), stats.zscore(y)
    reach = spatial.KDTree(np.c_[x, y]).query(np.c_[x, y], [k + 1], p=np.inf, workers=-1)[0][:, 0]
    counts = [spatial.KDTree(z).query_ball_point(z, reach * (1 - 1e-12), np.inf, workers=-1,
                                                 return_length=True) for z in (x, y)]
    return float(special.digamma([k, len(x)]).sum() - special.digamma(counts).sum(0).mean())


def neural(x: Any, y: Any) -> float:
    """It gets normal scores, as relent does, and reports its best bound on a fifth of the rows."""
    import torch

    torch.manual_seed(0)
    sides = [torch.tensor(special.ndtri(stats.rankdata(z, axis=0) / (len(z) + 1))).float()
             for z in (x, y)]
    nn = torch.nn
    towers = nn.ModuleList(nn.Sequential(nn.Linear(z.shape[1], 64), nn.GELU(), nn.Linear(64, 64),
                                         nn.GELU(), nn.Linear(64, 16)) for z in sides)
    optimizer = torch.optim.Adam(towers.parameters(), 2e-3)

    def bound(rows: Any) -> Any:
        scores = towers[0](sides[0][rows]) @ towers[1](sides[1][rows]).T
        return (scores.diagonal() - scores.logsumexp(1)).mean() + math.log(len(rows))

    held = len(x) // 5
    found: list[float] = []
    while len(found) < 5 or (max(found[-4:]) > max(found[:-4]) and len(found) < 100):
        for rows in (held + torch.randperm(len(x) - held)).split(256):
            optimizer.zero_grad()
            (-bound(rows)).backward()
            optimizer.step()
        with torch.no_grad():
            found.append(float(bound(torch.arange(held))))
    return max(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the tasks whose names hold this text")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print_processor()
    results: list[relent.Estimate] = []

    def ours(x: Any, y: Any) -> float:
        results.append(relent.mutual_information(x, y))
        return float(results[-1])

    methods: dict[str, Callable[[Any, Any], float]] = {"relent": ours}
    methods |= {} if options.no_peers else {"KSG": kraskov, "Neural": neural}
    table, errors = [], []
    for name, truth, x, y in tasks(np.random.default_rng(options.seed), options.rows):
        if options.only in name:
            row = [name, f"{truth:.3f}"]
            for method in methods.values():
                start = time.perf_counter()
                errors.append(method(x, y) - truth)
                row += [f"{errors[-1]:+.3f}", f"{time.perf_counter() - start:.1f}"]
            lower, upper = results[-1].interval
            warned = any(each.code == "lower_bound" for each in results[-1].warnings)
            table.append([*row, "yes" if lower <= truth <= upper else "warned" if warned else "no"])
    sizes = abs(np.reshape(errors, (-1, len(methods))))
    for label, cells in (("Within 0.1", map(str, (sizes <= 0.1).sum(0))),
                         ("Mean absolute error", map("{:.3f}".format, sizes.mean(0)))):
        table.append([label, "", *(text for cell in cells for text in (cell, "")), ""])
    print_table(["Task", "True", *(text for name in methods for text in (f"{name}'s error", "s")),
                 "Covered"], table)


if __name__ == "__main__":
    main()
