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

    def __init__(self, data: Any, weights: Any = None) -> None:
        self._read(data, "data", weights)

    def _read(self, data: Any, name: str, weights: Any = None) -> None:
        #: The names of a frame's columns.
        self.columns: list[Any] | None = None
        self._categories: list[list[str]] = []
        if isinstance(data, Sample):
            self.columns, self._categories = data.columns, data._categories
            weights, data = data.weights if weights is None else weights, data.values
        elif hasattr(data, "columns"):
            self.columns = list(data.columns)
            if len(set(self.columns)) < len(self.columns):
                twice = next(label for label in self.columns if self.columns.count(label) > 1)
                raise ValueError(f"{name} has two columns called {twice!r}")
            if isinstance(weights, str):
                if weights not in self.columns:
                    raise ValueError(f"{name} has no column {weights!r} for the weights")
                self.columns.remove(weights)
                weights = data[weights]
            data = self._encode({f"{name}: column {c!r}": data[c] for c in self.columns})
        elif _is_text(data):
            data = self._encode({name: data})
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
            self._categories.append(list(map(str, labels)))
            numbers.append(real_array(name, column))
        return np.array(numbers).T

    def _store(self, rows: Array, name: str, weights: Any) -> None:
        if rows.ndim not in (1, 2, 3) or rows.size == 0:
            raise ValueError(f"{name} must be a distribution, or a sample with a row for each "
                             f"draw, but it has the shape {rows.shape}")
        rows = rows.reshape(-1, rows.shape[-1] if rows.ndim > 1 else 1)
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            label = repr(self.columns[column]) if self.columns else column
            raise ValueError(f"{name} must be finite, but row {row} of column {label} is "
                             f"{rows[row, column]}")
        #: The number of columns.
        self.dimension: int = rows.shape[1]
        #: A number for each row, or None.
        self.weights = None if weights is None else real_array("weights", weights).flatten()
        if self.weights is not None and len(self.weights) != len(rows):
            raise ValueError(f"there are {len(self.weights)} weights for {len(rows)} rows")
        self._side = _core.sample(np.ascontiguousarray(rows),
                                  np.empty(0) if self.weights is None else self.weights,
                                  list(map(str, self.columns or [])), self._categories)

    @property
    def values(self) -> Array:
        """The rows, as a read-only array of two axes. A category is a code from 0."""
        return self._side.values().reshape(-1, self.dimension)

    def _numbers(self) -> Array:
        if any(self._categories):
            raise ValueError("a fit needs numbers, but the sample has a column of categories")
        return self.values

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Sample of {len(self)} rows by {self.dimension} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _assemble, (self.values, self.weights, self.columns, self._categories)


def _assemble(rows: Array, weights: Any, columns: list[Any] | None,
              categories: list[list[str]]) -> Sample:
    sample = object.__new__(Sample)
    sample.columns, sample._categories = columns, categories
    sample._store(rows, "data", weights)
    return sample


def _is_text(column: Any) -> bool:
    """Whether it is one column of strings, or a categorical one."""
    kind = getattr(getattr(column, "dtype", None), "kind", "O")
    if kind not in "OUST" or getattr(column, "ndim", 1) != 1 or not hasattr(column, "__len__"):
        return False
    return (getattr(getattr(column, "dtype", None), "name", "") == "category"
            or (len(column) > 0 and isinstance(next(iter(column)), (str, bytes))))


def as_sample(data: Any, name: str, dimension: int | None = None) -> Sample:
    """Returns `data` as a sample, which must have `dimension` columns if that is given."""
    sample = data
    if not isinstance(data, Sample):
        sample = object.__new__(Sample)
        sample._read(data, name)
    if dimension not in (None, sample.dimension):
        raise ValueError(f"{name} must have {dimension} columns, but it has {sample.dimension}")
    assert isinstance(sample, Sample)
    return sample


def in_order_of(p: Sample, q: Sample) -> Sample:
    """Returns q with its columns in the order of p's, if both have names."""
    if p.columns is None or q.columns is None or p.columns == q.columns:
        return q
    for name, own, other in (("p", p.columns, q.columns), ("q", q.columns, p.columns)):
        if unpaired := [label for label in own if label not in other]:
            raise ValueError(f"two frames pair their columns by name, but only {name} has "
                             f"{', '.join(map(repr, unpaired))}")
    order = [q.columns.index(label) for label in p.columns]
    return _assemble(q.values[:, order], q.weights, p.columns, [q._categories[i] for i in order])


def fit_data(data: Any, weights: Any, censored: Any,
             dimension: int | None = None) -> tuple[Sample, Array, Array]:
    """Returns the sample, its weights and its censoring, each of which is empty if not given."""
    if isinstance(censored, str):
        if censored not in getattr(data, "columns", ()) or isinstance(data, Sample):
            raise ValueError(f"data has no column {censored!r} for censored")
        data, censored = data.drop(columns=censored), data[censored]
    sample = as_sample(data if weights is None else Sample(data, weights), "data", dimension)
    return (sample, np.empty(0) if sample.weights is None else sample.weights,
            np.empty(0) if censored is None else real_array("censored", censored).flatten())
