"""Mutual information."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Seed, whole_number
from relent._compare import EstimateWithPValue, column_estimates
from relent._estimate import Divergence, read_divergence
from relent._log_ratio import LogRatioEstimator
from relent._options import Progress, checked, reporter
from relent._results import Estimate, issue
from relent._sample import as_sample
from relent._sides import as_single


def coordinates(name: str, given: Any) -> list[int]:
    return [] if given is None else [whole_number(name, each) for each in np.ravel(given)]


def mutual_information(
    x: Any, y: Any, *, given: Any = None, each: bool = False, joint: Any = None,
    divergence: str | Divergence = "kl", alpha: float | None = None, method: str = "auto",
    n_samples: float | None = None, seed: Seed = None, threads: int | None = None,
    neighbors: int | None = None, progress: Progress = False,
    log_ratio_estimators: Sequence[LogRatioEstimator | str] | None = None,
) -> Any:
    """Returns the divergence of the joint of x and y from the product of their marginals.

    For samples it is an `EstimateWithPValue`, whose test is against independence.

    Args:
        x, y: Samples with the same number of rows.
        given: A third. Only the information that is left once it is known counts.
        each: Returns a `ColumnEstimate` for each column of x alone, in a list.
        joint: A distribution. Then x, y and `given` are its coordinates, from 0.
        divergence: With "tv" the result is Borgonovo's delta.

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
    if joint is not None and each:
        raise ValueError("each is for samples, not for a joint distribution")
    with reporter(progress) as report:
        if joint is None:
            found = _core.sample_information(
                formula, as_sample(x, "x")._side, as_sample(y, "y")._side,
                None if given is None else as_sample(given, "given")._side, bool(each), options,
                report)
        else:
            found = _core.distribution_information(
                formula, as_single(joint, "joint"), coordinates("x", x), coordinates("y", y),
                coordinates("given", given), options, report), None
    if each:
        issue([fields for (result, _), _, _ in found for fields in result.warnings()])
        return column_estimates("mi", found)
    issue(found[0].warnings())
    plain = Estimate("mi", found[0], None)
    return plain if found[1] is None else EstimateWithPValue(plain, found[1])
