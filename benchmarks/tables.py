"""Divergences between parts of real tables, beside what cross-validated classifiers prove.

The tables are scikit-learn's bundled ones, and each NAME.txt in the folder that is given. The last
column of those, and the target of diabetes, makes two classes at its median.
"""

import argparse
import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets, ensemble, linear_model, model_selection, pipeline, preprocessing

import relent
from support.report import print_processor, print_table


def load(folder: Path | None) -> dict[str, tuple[Any, Any]]:
    """Each table's rows, and whether each row is in the first of two classes."""
    tables = {}
    for name, classes in [("iris", (1, 2)), ("wine", (0, 1)), ("breast_cancer", (0, 1)),
                          ("digits", (3, 8))]:
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        tables[name] = x[np.isin(y, classes)], y[np.isin(y, classes)] == classes[0]
    x, y = datasets.load_diabetes(return_X_y=True)
    tables["diabetes"] = x, y > np.median(y)
    for path in sorted(folder.glob("*.txt")) if folder else []:
        rows = np.loadtxt(path)
        tables[f"UCI {path.stem}"] = rows[:, :-1], rows[:, -1] > np.quantile(rows[:, -1], 0.499,
                                                                             method="lower")
    return tables


def halves(rows: Any, rng: np.random.Generator, divergence: str, method: str) -> relent.Estimate:
    """The halves keep the table's order, which may be far from random."""
    first = rng.permutation(len(rows)) < len(rows) // 2
    return relent.estimate(divergence, rows[first], rows[~first], method=method, seed=1)


def proved_bound(rows: Any, labels: Any) -> float:
    """JS is at least log 2 less the balanced log loss of any classifier."""
    logistic = pipeline.make_pipeline(preprocessing.StandardScaler(),
                                      linear_model.LogisticRegression(max_iter=1000))
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    losses = []
    for model in (logistic, ensemble.RandomForestClassifier(random_state=0)):
        chances = model_selection.cross_val_predict(model, rows, labels, cv=folds,
                                                    method="predict_proba")
        chances = np.clip(chances, 1e-3, 1) / [1 - labels.mean(), labels.mean()]
        logs = np.log(chances / chances.sum(axis=1, keepdims=True))
        losses.append(-(logs[labels, 1].mean() + logs[~labels, 0].mean()) / 2)
    return float(math.log(2) - min(losses))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--method", default="auto")
    parser.add_argument("--divergence", default="js", help="for the halves")
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print_processor()
    rng = np.random.default_rng(0)
    table = []
    for name, (rows, labels) in load(options.folder).items():
        row = [name, "{} by {}".format(*rows.shape)]
        whole = [rows] * options.repeats
        for parts in (whole, list(rows.T) * math.ceil(options.repeats / rows.shape[1])):
            runs = [halves(part, rng, options.divergence, options.method) for part in parts]
            row += [f"{np.mean([run.interval[0] <= 0 <= run.interval[1] for run in runs]):.0%}",
                    f"{max(abs(run.value) for run in runs):.3f}"]
        found = relent.estimate("js", rows[labels], rows[~labels], method=options.method, seed=1)
        bound = proved_bound(rows, labels)
        table.append([*row, f"{found.value:.3f}", f"{bound:.3f}", f"{found.value / bound:.2f}"])
    print_table(["Table", "Size", "Halves hold 0", "Farthest", "By column", "Farthest",
                 "Classes, js", "Proved", "Ratio"], table)


if __name__ == "__main__":
    main()
