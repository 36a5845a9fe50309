"""Studies of how the errors of estimators fall as their samples grow."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from relent import _core
from relent._arguments import Seed, real_number
from relent._estimate import Divergence, read_divergence
from relent._information import coordinates
from relent._options import Progress, checked, reporter
from relent._plot import Svg
from relent._results import Estimate, EstimateWarning, issue
from relent._sides import as_single

Estimator = Callable[[int, int], Any]


@dataclasses.dataclass(frozen=True)
class StudyRow:
    """One method at one size. `coverage` is None unless every run gave an interval."""

    method: str
    n_samples: int
    bias: float
    rmse: float
    coverage: float | None
    seconds: float


@dataclasses.dataclass(frozen=True, repr=False)
class Study:
    """The result of `study`. It prints as a table, and a notebook shows its plot.

    `rates` has each method's slope of log RMSE on log size, which is -0.5 for plain Monte Carlo.
    """

    divergence: str
    reference: float
    reference_error: float
    reference_method: str
    reference_samples: int
    reference_warnings: list[EstimateWarning]
    rows: list[StudyRow]
    rates: dict[str, float | None]
    repeats: int
    seed: int
    warnings: list[EstimateWarning]
    _text: str
    _svg: str

    def to_svg(self) -> Svg:
        """Plots each method's RMSE against the size, on logarithmic axes."""
        return Svg(self._svg)

    def _repr_svg_(self) -> str:
        return self._svg

    def __repr__(self) -> str:
        return self._text


def study(
    divergence: str | Divergence, p: Any, q: Any = None, *, alpha: float | None = None,
    methods: Iterable[str | Estimator] | Mapping[str, Estimator] = (),
    repeats: int | None = None, n_samples: float | None = None, seed: Seed = None,
    threads: int | None = None, proposal: Any = None, progress: Progress = False,
    x: Any = None, y: Any = None,
) -> Study:
    """Measures the bias, RMSE, coverage and time of estimators over a ladder of sample sizes.

    Args:
        methods: By default "mc", "cv" and "qmc". Your own is a function of (n_samples, seed) that
            returns a number, an `Estimate`, or (value, (lower, upper)). A dict names functions.
        repeats: Runs of each method at each size, by default 100.
        n_samples: The largest size, by default 65,536. The others are 64, 256 and so on.
        x, y: If `divergence` is "mi", coordinates of p from 0, and there is no q. The methods are
            then by default "classifier", "knn" and "knn-textbook".

    The other options are those of `estimate`.

    >>> s = study("kl", "gamma(2.5)", "lognormal(0.8)", methods=["mc", "qmc"], n_samples=4096)
    >>> s.rates["qmc"] < s.rates["mc"]
    True
    """
    is_information = divergence == "mi"
    if (q is None, x is not None, y is not None) != (is_information,) * 3:
        raise TypeError('a study takes p and q, or for "mi" it takes p, x and y')
    formula = read_divergence("kl" if is_information else divergence, alpha)
    options = checked(repeats=repeats, n_samples=n_samples, seed=seed, threads=threads,
                      proposal=proposal)
    named: Iterable[tuple[str, Any]]
    if isinstance(methods, Mapping):
        named = methods.items()
    else:
        named = ((each if isinstance(each, str) else getattr(each, "__name__", repr(each)), each)
                 for each in ([methods] if isinstance(methods, str) else methods))
    chosen = [(each, each) if isinstance(each, str) else (name, _as_trial(name, each))
              for name, each in named]
    with reporter(progress) as report:
        result, rows, rates, runs, used_seed, found, text, svg = _core.study(
            formula, as_single(p, "p"), None if is_information else as_single(q, "q"),
            coordinates("x", x), coordinates("y", y), chosen, options, report)
    issue(found)
    reference = Estimate("mi" if is_information else formula.name, result, None)
    return Study(reference.divergence, reference.value, reference.std_error, reference.method,
                 reference.n_samples, reference.warnings, [StudyRow(*row) for row in rows], rates,
                 runs, used_seed, [EstimateWarning(*fields) for fields in found], text, svg)


def _as_trial(name: str, estimator: Estimator) -> Any:
    if not callable(estimator):
        raise TypeError(f"a method must be a name or a function, but it is {estimator!r}")

    def run(n_samples: int, seed: int) -> tuple[float, tuple[float, float] | None]:
        result = estimator(n_samples, seed)
        if isinstance(result, Estimate):
            result = result.value, result.interval
        if not isinstance(result, tuple):
            return real_number(f"the result of {name}", result), None
        value, (lower, upper) = result
        return float(value), (float(lower), float(upper))

    return run
