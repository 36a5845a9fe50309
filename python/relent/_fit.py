"""Fits of several families to one sample."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from relent import _core
from relent._distribution import BuiltInDistribution, wrap
from relent._family import Family
from relent._plot import Svg
from relent._results import issue
from relent._sample import Sample, as_sample


@dataclasses.dataclass(frozen=True)
class Fit:
    """The most likely member of one family. `n_free` is the count of parameters that AIC takes."""

    distribution: BuiltInDistribution
    log_likelihood: float
    aic: float
    n_free: int

    @property
    def spec(self) -> str:
        """The distribution as spec text."""
        return self.distribution.spec()


class Fits(list[Fit]):
    """Fits, best first by AIC. A notebook shows them over a histogram of the data."""

    _data: Sample

    def to_svg(self) -> Svg:
        """Plots univariate fits over a histogram of the data."""
        sides = [(fit.spec.partition("(")[0], fit.distribution._side) for fit in self]
        x_label = str(self._data.columns[0]) if self._data.columns else "x"
        return Svg(_core.density_plot([("data", self._data._side), *sides], "Fits, best first",
                                      x_label, True))

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self._data.dimension == 1 else None


def fit(data: Any, families: str | type[Family] | Iterable[str | type[Family]]) -> Fits:
    """Fits each family by maximum likelihood, and returns the fits best first.

    A family is a class, a name, or a spec with ? for what to estimate: "gamma(a=?, scale=2)". One
    that cannot be fitted is left out with the warning "not_fitted", unless none can be.

    >>> import relent
    >>> x = relent.Weibull(4).rvs(1000, seed=1)
    >>> type(fit(x, ["gamma", "weibull"])[0].distribution).__name__
    'Weibull'
    """
    fits = Fits()
    fits._data = sample = as_sample(data, "data")
    listed = [families] if isinstance(families, (str, type)) else families
    texts = [_text_of(family) for family in listed]
    plans = [_core.parse_fit(text, sample._side) for text in texts]
    failures = []
    issue([found for plan in plans for found in plan[3]])
    for text, (start, fixed, n_free, _) in zip(texts, plans):
        try:
            fits.append(_fit_one(wrap(start).fit(sample, fixed), sample, n_free))
        except ValueError as error:
            failures.append(f"{text}: {error}")
    if not fits:
        raise ValueError("; ".join(failures) or "families is empty")
    if failures:
        issue([("not_fitted", "; ".join(failures), None)])
    if len({each.distribution._model.space() for each in fits}) > 1:
        issue([("incomparable", "The AICs of a mass and of a density cannot be compared.", None)])
    fits.sort(key=lambda each: each.aic)
    return fits


def _text_of(family: Any) -> str:
    text = getattr(family, "_name", None) if isinstance(family, type) else family
    if not isinstance(text, str):
        raise TypeError(f"a family must be text or a built-in class, but it is {family!r}")
    return text


def _fit_one(best: BuiltInDistribution, sample: Sample, n_free: int) -> Fit:
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    log_likelihood = float(weights[weights > 0] @ best.log_pdf(sample.values[weights > 0]).ravel())
    if not math.isfinite(log_likelihood):
        raise ValueError(f"the density of {best.spec()} is 0 or infinite at a point of the data")
    return Fit(best, log_likelihood, 2 * (n_free - log_likelihood), n_free)
