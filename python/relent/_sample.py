"""Data as one side of a divergence."""

from __future__ import annotations

from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Array, real_array


class Sample:
    """Draws from a distribution that is not known: a row per draw and a column per coordinate.

    `data` is an array of one or two axes, a list of numbers or of rows, or a pandas Series or
    DataFrame. The sample keeps a copy.

    >>> Sample([[1, 2], [3, 4], [5, 7]])
    <Sample of 3 rows by 2 columns>
    """

    def __init__(self, data: Any) -> None:
        self._read(data, "data")

    def _read(self, data: Any, name: str) -> None:
        #: The names of a frame's columns.
        self.columns: list[Any] | None = None
        if isinstance(data, Sample):
            self.columns, data = data.columns, data.values
        elif hasattr(data, "columns"):
            self.columns = list(data.columns)
            data = _rows_of_frame(name, data)
        rows = real_array(name, data)
        if rows.ndim not in (1, 2) or rows.size == 0:
            raise ValueError(f"{name} must be a distribution, or a sample with a row for each "
                             f"draw, but it has the shape {rows.shape}")
        rows = rows.reshape(len(rows), -1)
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            label = repr(self.columns[column]) if self.columns else column
            raise ValueError(f"{name} must be finite, but row {row} of column {label} is "
                             f"{rows[row, column]}")
        #: The number of columns.
        self.dimension: int = rows.shape[1]
        self._side = _core.sample(np.ascontiguousarray(rows))

    @property
    def values(self) -> Array:
        """The rows, as a read-only array of two axes."""
        return self._side.values().reshape(-1, self.dimension)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Sample of {len(self)} rows by {self.dimension} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Sample, (self.values,), {"columns": self.columns}


def _rows_of_frame(name: str, frame: Any) -> Array:
    labels = list(frame.columns)
    if len(set(labels)) < len(labels):
        twice = next(label for label in labels if labels.count(label) > 1)
        raise ValueError(f"{name} has two columns called {twice!r}")
    return np.array([real_array(f"{name}: column {label!r}", frame[label]) for label in labels]).T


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
    return Sample(q.values[:, [q.columns.index(label) for label in p.columns]])
