"""Mutual information."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Seed, whole_number
from relent._compare import ColumnEstimate, EstimateWithPValue, column_estimates
from relent._estimate import Divergence, read_divergence
from relent._log_ratio import LogRatioEstimator
from relent._options import Progress, checked, reporter
from relent._results import Estimate, finished, issue
from relent._sample import as_sample, weighted
from relent._sides import as_single, with_weights


class MutualInformation(EstimateWithPValue):
    """Mutual information from samples. With `each=True`, `columns` has that of each column of x."""

    columns: list[ColumnEstimate]

    def __init__(self, plain: Estimate, p_value: float, columns: list[ColumnEstimate]) -> None:
        super().__init__(plain, p_value)
        self.columns = columns

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *map(repr, self.columns)])

    def __reduce__(self) -> tuple[Any, ...]:
        return MutualInformation, (*super().__reduce__()[1], self.columns)


def coordinates(name: str, given: Any) -> list[int]:
    return [] if given is None else [whole_number(name, each) for each in np.ravel(given)]


def mutual_information(
    x: Any, y: Any, *, given: Any = None, each: bool = False, joint: Any = None,
    divergence: str | Divergence = "kl", alpha: float | None = None, method: str = "auto",
    n_samples: float | None = None, seed: Seed = None, threads: int | None = None,
    neighbors: int | None = None, progress: Progress = False,
    log_ratio_estimators: Sequence[LogRatioEstimator | str] | None = None, weights: Any = None,
) -> Any:
    """Returns the divergence of the joint of x and y from the product of their marginals.

    For samples it is a `MutualInformation`, with a test against independence.

    Args:
        x, y: Samples with the same number of rows.
        given: A third. Only the information that is left once it is known counts.
        each: Also measures each column of x alone, as `columns`.
        joint: A distribution. Then x, y and `given` are its coordinates, from 0.
        divergence: With "tv" the result is Borgonovo's delta.
        weights: A number for each row, or the name of a frame's column.

    The other options are those of `estimate`.

    >>> pair = "multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])"
    >>> round(mutual_information(0, 1, joint=pair).value, 4)
    0.2231
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> mutual_information(x, x**2 + noise).p_value < 1e-6
    True
    """
    formula = read_divergence(divergence, alpha)
    options = checked(method=method, n_samples=n_samples, seed=seed, threads=threads,
                      neighbors=neighbors, log_ratio_estimators=log_ratio_estimators)
    if joint is not None:
        if each or weights is not None:
            raise ValueError("each and weights are for samples, not for a joint distribution")
        with reporter(progress) as report:
            return finished("mi", _core.distribution_information(
                formula, as_single(joint, "joint"), coordinates("x", x), coordinates("y", y),
                coordinates("given", given), options, report), None)
    if isinstance(weights, str):
        x, y, given = with_weights(weights, x=x, y=y, given=given)
    elif weights is not None:
        x = weighted(x, "x", weights)
    with reporter(progress) as report:
        (result, p_value), columns = _core.sample_information(
            formula, as_sample(x, "x")._side, as_sample(y, "y")._side,
            None if given is None else as_sample(given, "given")._side, bool(each), options, report)
    issue(result.warnings() + [found for (own, _), _, _ in columns for found in own.warnings()])
    return MutualInformation(Estimate("mi", result, None), p_value, column_estimates("mi", columns))
