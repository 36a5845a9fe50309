"""Rejection rates at 5%: `compare` beside Kolmogorov-Smirnov and an energy test, and `mi`."""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal, spatial, stats

import relent
from support.report import print_processor, print_table
from tables import load

ROWS, COLUMNS = 300, 8
rng = np.random.default_rng(0)


def normal(rows: int = ROWS, columns: int = COLUMNS) -> Any:
    return rng.normal(size=(rows, columns))


def chain(columns: int) -> Any:
    return signal.lfilter([1], [1, -0.9], normal(2100, columns), axis=0)[100:]


def first_changed(change: Callable[[Any], Any]) -> tuple[Any, Any]:
    q = normal()
    return normal(), np.c_[change(q), q[:, 1:]]


DIFFERENCES: dict[str, Callable[[], tuple[Any, Any]]] = {
    "None": lambda: (normal(), normal()),
    "None, with ties": lambda: (normal().round(), normal().round()),
    "None, rare flags in 30 and 600 rows": lambda: (normal(30) > 2, normal(600) > 2),
    "None, chains": lambda: (chain(2), chain(2)),
    "A shift of 0.4": lambda: first_changed(lambda q: q[:, 0] + 0.4),
    "A scale of 1.4": lambda: first_changed(lambda q: 1.4 * q[:, 0]),
    "A correlation of 0.5": lambda: first_changed(lambda q: q[:, :2] @ [0.75**0.5, 0.5]),
    "A shift of 0.15 in all": lambda: (normal(), normal() + 0.15),
}
INDEPENDENT: dict[str, Callable[[], Any]] = {
    "Normal": lambda: normal(columns=1), "With ties": lambda: normal(columns=1).round(),
    "Rare flags": lambda: normal(columns=1) > 1.8, "Chains": lambda: chain(1),
}


def energy_p_value(p: Any, q: Any) -> float:
    """The test of Székely and Rizzo, with 199 permutations."""
    both = np.r_[p, q] / (np.r_[p, q].std(axis=0) + 1e-9)
    signs = np.r_[np.full(len(p), 1 / len(p)), np.full(len(q), -1 / len(q))]
    orders = np.array([signs, *(rng.permutation(signs) for _ in range(199))])
    energies = -(orders @ spatial.distance.cdist(both, both) * orders).sum(axis=1)
    return float(np.mean(energies >= energies[0]))


def p_values(p: Any, q: Any, with_peers: bool = True) -> list[float]:
    result = relent.compare(p, q)
    ours = [result.joint.p_value, result.columns[0].adjusted_p_value,
            min(column.adjusted_p_value for column in result.columns)]
    if not with_peers:
        return ours
    return [*ours, stats.ks_2samp(p, q).pvalue.min() * p.shape[1], energy_p_value(p, q)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="more real tables, as for tables.py")
    parser.add_argument("--repeats", type=int, default=200)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print_processor()

    def rates(trial: Callable[[], list[float]], repeats: int = options.repeats) -> list[str]:
        p_values = np.array([trial() for _ in range(repeats)])
        return [f"{rate:.1%}" for rate in (p_values <= 0.05).mean(0)]

    table = [[name, *rates(lambda: p_values(*(1.0 * side for side in draw())))]
             for name, draw in DIFFERENCES.items()]
    real = [rows[:1000] for rows, _ in load(options.folder).values()]

    def halves() -> list[float]:
        rows = real[rng.integers(len(real))]
        first = rng.permutation(len(rows)) < len(rows) // 2
        return p_values(rows[first], rows[~first], with_peers=False)

    table.append(["None, halves of real tables", *rates(halves), "", ""])
    print_table(["Difference", "Joint", "First column", "Any column", "KS with Holm", "Energy"],
                table)
    print_table(["Independent columns", "mi"],
                [[name, *rates(lambda: [
                    relent.mutual_information(1.0 * draw(), 1.0 * draw()).p_value])]
                 for name, draw in INDEPENDENT.items()])


if __name__ == "__main__":
    main()
