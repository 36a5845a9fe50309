"""A researcher's own estimator of the log ratio, for the method "classifier"."""

from __future__ import annotations

import abc
from collections.abc import Callable
from typing import Any

import numpy as np

from relent._arguments import Array, real_array
from relent._sample import Sample


class LogRatioEstimator(abc.ABC):
    """A way to learn log(p/q) from two samples.

    It is fitted to several parts of the rows, and is weighted by its loss on the others. `features`
    says what is first done to each column: "normal_scores" of its ranks, or "standardized".

    >>> import relent
    >>> class Linear(LogRatioEstimator):
    ...     def fit(self, p, q, seed):
    ...         return lambda rows: rows @ (p.values.mean(axis=0) - q.values.mean(axis=0))
    >>> p, q = relent.Normal(1).rvs(9000, seed=1), relent.Normal().rvs(9000, seed=2)
    >>> round(relent.kl_divergence(p, q, log_ratio_estimators=[Linear()]).value, 1)
    0.5
    """

    features = "normal_scores"

    @abc.abstractmethod
    def fit(self, p: Sample, q: Sample, seed: int) -> Callable[[Any], Any] | None:
        """Returns a function from rows to their log ratios, or None to abstain.

        The log ratios need be right only up to a shift and a positive factor.
        """


class Estimator:
    """What python/src/estimates.cpp calls: it takes and returns flat arrays of doubles."""

    def __init__(self, own: LogRatioEstimator) -> None:
        if not isinstance(own, LogRatioEstimator):
            raise TypeError('each of log_ratio_estimators must be a LogRatioEstimator or "default",'
                            f" but one is {own!r}")
        if own.features not in ("normal_scores", "standardized"):
            raise ValueError('features must be "normal_scores" or "standardized", but it is '
                             f"{own.features!r}")
        self._own, self.is_standardized = own, own.features == "standardized"

    def fit(self, p: Array, p_weights: Array, q: Array, q_weights: Array,
            seed: int) -> Callable[[Array], Array] | None:
        width = p.size // p_weights.size
        model = self._own.fit(Sample(p.reshape(-1, width), p_weights),
                              Sample(q.reshape(-1, width), q_weights), seed)
        if model is None:
            return None
        return lambda rows: np.ravel(real_array("a log ratio", model(rows.reshape(-1, width))))
