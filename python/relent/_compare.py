"""Whether two tables differ, and in which columns."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Seed
from relent._estimate import Divergence, read_divergence
from relent._options import Progress, checked, reporter
from relent._plot import Svg
from relent._results import Estimate, EstimateWarning, issue
from relent._sample import Sample, in_order_of, rows_of, weighted
from relent._sides import as_side, with_weights


class EstimateWithPValue(Estimate):
    """An estimate from samples. `p_value` is against the hypothesis that the true value is 0."""

    p_value: float

    def __init__(self, plain: Estimate, p_value: float) -> None:
        super().__init__(plain.divergence, plain._estimate, None)
        self.p_value = p_value

    def __str__(self) -> str:
        return f"{super().__str__()}\np-value {self.p_value:.2g}"

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, p {self.p_value:.2g}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return EstimateWithPValue, (Estimate(self.divergence, self._estimate, None), self.p_value)


class ColumnEstimate(EstimateWithPValue):
    """The same for one column, with its `name` and Holm's `adjusted_p_value`."""

    name: str
    adjusted_p_value: float

    def __init__(self, plain: Estimate, p_value: float, name: str, adjusted_p_value: float) -> None:
        super().__init__(plain, p_value)
        self.name, self.adjusted_p_value = name, adjusted_p_value

    def __repr__(self) -> str:
        return f"<Column {self.name!r}, {super().__repr__()[1:]}"

    def __reduce__(self) -> tuple[Any, ...]:
        return ColumnEstimate, (*super().__reduce__()[1], self.name, self.adjusted_p_value)


def column_estimates(divergence: str, found: list[Any]) -> list[ColumnEstimate]:
    return [ColumnEstimate(Estimate(divergence, result, None), p_value, name, adjusted)
            for (result, p_value), name, adjusted in found]


@dataclasses.dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`. It prints as a table, and `columns` is in the samples' order."""

    divergence: str
    seed: int
    warnings: list[EstimateWarning]
    joint: EstimateWithPValue
    columns: list[ColumnEstimate]
    _text: str
    _svg: str

    def to_svg(self) -> Svg:
        """Draws both sides of the columns that differ."""
        return Svg(self._svg)

    def __repr__(self) -> str:
        return self._text


def _groups(frame: Any, by: Any, weights: Any) -> list[Sample]:
    if not isinstance(by, Hashable) or by not in getattr(frame, "columns", ()):
        raise ValueError(f"by must name a column of a frame, but p has no column {by!r}")
    if frame[by].isna().any():
        raise ValueError(f"the column {by!r}, which has the groups, has a missing value")
    groups, labels = np.unique(np.asarray(frame[by]), return_inverse=True)
    if len(groups) != 2:
        raise ValueError(f"by needs a column with two groups, but {by!r} has {len(groups)}")
    whole = weighted(frame.drop(columns=by), "p", weights)
    return [rows_of(whole, labels == group) for group in (0, 1)]


def compare(
    p: Any, q: Any = None, *, divergence: str | Divergence = "js", alpha: float | None = None,
    seed: Seed = None, threads: int | None = None, progress: Progress = False, by: Any = None,
    weights: Any = None,
) -> Comparison:
    """Tests whether two samples, or a sample and a distribution, differ, and in which columns.

    In place of q, `by` names a column of the frame p that has two groups. They are taken in the
    order of their labels. The other options are those of `estimate`.

    >>> p, q = np.random.default_rng(0).normal(size=(2, 300, 3))
    >>> [column.adjusted_p_value < 0.001 for column in compare(p, q + [0, 1, 0]).columns]
    [False, True, False]
    """
    formula = read_divergence(divergence, alpha)
    if (q is None) == (by is None):
        raise TypeError("compare needs either q or by")
    first, second = map(as_side, with_weights(weights, p=p, q=q) if by is None
                        else _groups(p, by, weights), "pq")
    if isinstance(first, Sample) and isinstance(second, Sample):
        second = in_order_of(first, second)
    with reporter(progress) as report:
        (result, p_value), columns, text, svg = _core.compare(
            formula, first._side, second._side, checked(seed=seed, threads=threads), report)
    issue(result.warnings())
    joint = EstimateWithPValue(Estimate(formula.name, result, None), p_value)
    return Comparison(formula.name, joint.seed, joint.warnings, joint,
                      column_estimates(formula.name, columns), text, svg)
