"""Data as one side of a divergence."""

from __future__ import annotations

from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Array, real_array


class Sample:
    """Draws from a distribution that is not known: a row per draw and a column per coordinate.

    `data` is an array of one or two axes, a list of numbers or of rows, or a pandas Series or
    DataFrame. Three axes are chains by draws by columns. A column of text, or a categorical one of
    pandas', holds categories. `weights` has a number for each row, at any scale, or names a frame's
    column, which is then not data. The sample keeps a copy.

    >>> Sample([[1, 2], [3, 4], [5, 7]], weights=[1, 1, 2])
    <Sample of 3 rows by 2 columns>
    """

    #: The names of a frame's columns.
    names: list[Any] | None
    #: For each column, the labels of its categories, or none if it holds numbers.
    categories: list[list[str]]
    #: The number of columns.
    dimension: int
    #: A number for each row, or None.
    weights: Array | None

    def __init__(self, data: Any, weights: Any = None) -> None:
        self._read(data, "data", weights)

    def _read(self, data: Any, name: str, weights: Any = None) -> None:
        self.names, self.categories = None, []
        if isinstance(data, Sample):
            self.names, self.categories = data.names, data.categories
            weights, data = data.weights if weights is None else weights, data.values
        elif hasattr(data, "columns"):
            self.names = list(data.columns)
            if len(set(self.names)) < len(self.names):
                twice = next(label for label in self.names if self.names.count(label) > 1)
                raise ValueError(f"{name} has two columns called {twice!r}")
            if isinstance(weights, str) and weights in self.names:
                self.names.remove(weights)
                weights = data[weights]
            data = self._encode({f"{name}: column {c!r}": data[c] for c in self.names})
        elif _is_text(data):
            data = self._encode({name: data})
        if isinstance(weights, str):
            raise ValueError(f"{name} has no column {weights!r} for the weights")
        self._store(real_array(name, data), name, weights)

    def _encode(self, columns: dict[str, Any]) -> Array:
        """Returns the rows, with a code for each category."""
        numbers = []
        for name, column in columns.items():
            labels: Any = []
            if _is_text(column):
                if hasattr(column, "isna") and column.isna().any():
                    raise ValueError(f"{name} has a missing value")
                labels, column = np.unique(np.asarray(column).astype(str), return_inverse=True)
            self.categories.append(list(map(str, labels)))
            numbers.append(real_array(name, column))
        return np.array(numbers).T

    def _store(self, rows: Array, name: str, weights: Any) -> None:
        if rows.ndim not in (1, 2, 3) or rows.size == 0:
            raise ValueError(f"{name} must be a distribution, or a sample with a row for each "
                             f"draw, but it has the shape {rows.shape}")
        rows = rows.reshape(-1, rows.shape[-1] if rows.ndim > 1 else 1)
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            label = repr(self.names[column]) if self.names else column
            raise ValueError(f"{name} must be finite, but row {row} of column {label} is "
                             f"{rows[row, column]}")
        self.dimension = rows.shape[1]
        self.categories = self.categories or [[] for _ in range(self.dimension)]
        self.weights = None if weights is None else real_array("weights", weights).flatten()
        if self.weights is not None and len(self.weights) != len(rows):
            raise ValueError(f"there are {len(self.weights)} weights for {len(rows)} rows")
        self._side = _core.sample(np.ascontiguousarray(rows),
                                  np.empty(0) if self.weights is None else self.weights,
                                  list(map(str, self.names or [])), self.categories)

    @property
    def values(self) -> Array:
        """The rows, as a read-only array of two axes. A category is its place in `categories`."""
        return self._side.values().reshape(-1, self.dimension)

    def _numbers(self) -> Array:
        if any(self.categories):
            raise ValueError("a fit needs numbers, but the sample has a column of categories")
        return self.values

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Sample of {len(self)} rows by {self.dimension} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _assemble, (self.values, self.weights, self.names, self.categories)


def _assemble(rows: Array, weights: Any, names: list[Any] | None,
              categories: list[list[str]]) -> Sample:
    sample = object.__new__(Sample)
    sample.names, sample.categories = names, categories
    sample._store(rows, "data", weights)
    return sample


def _is_text(column: Any) -> bool:
    """Whether it is one column of strings, or a categorical one."""
    kind = getattr(getattr(column, "dtype", None), "kind", "O")
    if kind not in "OUST" or getattr(column, "ndim", 1) != 1 or not hasattr(column, "__len__"):
        return False
    return (getattr(getattr(column, "dtype", None), "name", "") == "category"
            or (len(column) > 0 and isinstance(next(iter(column)), (str, bytes))))


def weighted(data: Any, name: str, weights: Any) -> Sample:
    """Returns `Sample(data, weights)`, whose errors call the data `name`."""
    sample = object.__new__(Sample)
    sample._read(data, name, weights)
    return sample


def as_sample(data: Any, name: str, dimension: int | None = None) -> Sample:
    """Returns `data` as a sample, which must have `dimension` columns if that is given."""
    sample = data if isinstance(data, Sample) else weighted(data, name, None)
    if dimension not in (None, sample.dimension):
        raise ValueError(f"{name} must have {dimension} columns, but it has {sample.dimension}")
    return sample


def rows_of(sample: Sample, rows: Any) -> Sample:
    return _assemble(sample.values[rows], None if sample.weights is None else sample.weights[rows],
                     sample.names, sample.categories)


def in_order_of(p: Sample, q: Sample) -> Sample:
    """Returns q with its columns in the order of p's, if both have names."""
    if p.names is None or q.names is None or p.names == q.names:
        return q
    for name, own, other in (("p", p.names, q.names), ("q", q.names, p.names)):
        if unpaired := [label for label in own if label not in other]:
            raise ValueError(f"two frames pair their columns by name, but only {name} has "
                             f"{', '.join(map(repr, unpaired))}")
    order = [q.names.index(label) for label in p.names]
    return _assemble(q.values[:, order], q.weights, p.names, [q.categories[i] for i in order])


def fit_data(data: Any, weights: Any, censored: Any,
             dimension: int | None = None) -> tuple[Sample, Array, Array]:
    """Returns the sample, its weights and its censoring, each of which is empty if not given."""
    if isinstance(censored, str):
        if censored not in getattr(data, "columns", ()):
            raise ValueError(f"data has no column {censored!r} for censored")
        data, censored = data.drop(columns=censored), data[censored]
    sample = as_sample(data if weights is None else Sample(data, weights), "data", dimension)
    return (sample, np.empty(0) if sample.weights is None else sample.weights,
            np.empty(0) if censored is None else real_array("censored", censored).flatten())
