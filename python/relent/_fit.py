"""Fits of several families to one sample."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Array, real_array
from relent._distribution import BuiltInDistribution, wrap
from relent._plot import Svg
from relent._results import issue
from relent._sample import Sample, as_sample, fit_data
from relent._sides import as_distribution


@dataclasses.dataclass(frozen=True)
class Fit:
    """The most likely member of one family. `n_free` is the count of parameters that AIC takes.

    `parameters` has the estimates by path, and `std_errors` their errors from the observed
    information. An error is None, or in an array NaN, where there is none, as for an edge.
    """

    distribution: BuiltInDistribution
    log_likelihood: float
    aic: float
    n_free: int
    parameters: dict[str, Any] = dataclasses.field(compare=False)
    std_errors: dict[str, Any] = dataclasses.field(compare=False)

    @property
    def spec(self) -> str:
        """The distribution as spec text."""
        return self.distribution.spec()


class Fits(list[Fit]):
    """Fits, best first by AIC. A notebook shows them over a histogram of the data."""

    _data: Sample
    _is_censored: bool

    def to_svg(self) -> Svg:
        """Plots univariate fits over a histogram of the data, unless those are censored."""
        sides = [(fit.spec.partition("(")[0], fit.distribution._side) for fit in self]
        x_label = str(self._data.names[0]) if self._data.names else "x"
        data = [] if self._is_censored else [("data", self._data._side)]
        return Svg(_core.density_plot(data + sides, "Fits, best first", x_label, bool(data)))

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self._data.dimension == 1 else None


def fit(data: Any, families: Any, *, weights: Any = None, censored: Any = None,
        start: Mapping[str, Any] | None = None) -> Fits:
    """Fits each family by maximum likelihood, and returns the fits best first.

    A family is a class, a name, or a spec with ? for what to estimate: "gamma(a=?, scale=2)". One
    that cannot be fitted is left out with the warning "not_fitted", unless none can be.

    A weight counts as that many rows. `censored` is 0 for an exact value, 1 for "at least" and -1
    for "at most". Each is an array, or names a frame's column.

    With `start`, `families` is a function that builds a distribution of any kind from those
    parameters, by name. It may raise ValueError for values that are not allowed.

    >>> import relent
    >>> x = relent.Weibull(4).rvs(1000, seed=1)
    >>> type(fit(x, ["gamma", "weibull"])[0].distribution).__name__
    'Weibull'
    """
    fits = Fits()
    sample, counts, kinds = fit_data(data, weights, censored)
    fits._data, fits._is_censored = sample, bool(kinds.any())
    columns = sample._numbers().ravel(), counts, kinds
    if start is not None:
        fits.append(_fit_built(families, start, columns))
        return fits
    listed = [families] if isinstance(families, (str, type)) else families
    texts = [family_text(family) for family in listed]
    plans = [_core.parse_fit(text, sample._side) for text in texts]
    failures = []
    # Censored values pile up where the study ended.
    issue([found for plan in plans for found in plan[3]
           if found[0] != "point_mass" or not kinds.any()])
    for text, (model, fixed, n_free, _) in zip(texts, plans):
        try:
            as_sample(sample, "data", model.dimension)
            fits.append(_to_fit(_core.fit_with_errors(model, None, *columns, fixed), n_free))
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


def family_text(family: Any) -> str:
    text = getattr(family, "_name", None) if isinstance(family, type) else family
    if not isinstance(text, str):
        raise TypeError(f"a family must be text or a built-in class, or with start a function, "
                        f"but it is {family!r}")
    return text


def _fit_built(build: Callable[..., Any], start: Mapping[str, Any],
               columns: tuple[Array, Array, Array]) -> Fit:
    def model_at(parameters: dict[str, Any]) -> _core.Model | None:
        try:
            return as_distribution(build(**_with_arrays(parameters)))._model
        except (ValueError, ArithmeticError):
            return None

    if not callable(build) or not isinstance(start, Mapping):
        raise TypeError("start must map names to values, and families must be a function of those")
    arrays = {name: real_array(f"start: {name}", value)[None].copy()
              for name, value in start.items()}
    # An error at the start is the user's to see.
    as_distribution(build(**start))
    with np.errstate(all="ignore"):
        found = _core.fit_with_errors(arrays, model_at, *columns, None)
    return _to_fit(found, sum(array.size for array in arrays.values()))


def _with_arrays(values: dict[str, Any]) -> dict[str, Any]:
    return {path: np.array(value) if isinstance(value, list) else value
            for path, value in values.items()}


def _to_fit(found: tuple[_core.Model, float, dict[str, Any], dict[str, Any]], n_free: int) -> Fit:
    model, log_likelihood, parameters, errors = found
    errors = {path: None if isinstance(error, float) and math.isnan(error) else error
              for path, error in errors.items()}
    return Fit(wrap(model), log_likelihood, 2 * (n_free - log_likelihood), n_free,
               _with_arrays(parameters), _with_arrays(errors))
