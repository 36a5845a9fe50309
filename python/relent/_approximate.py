"""The member of a family that is nearest to a distribution."""

from __future__ import annotations

import dataclasses
from typing import Any

from relent import _core
from relent._arguments import Seed
from relent._distribution import BuiltInDistribution, wrap
from relent._estimate import Divergence, read_divergence
from relent._fit import family_text
from relent._options import Progress, checked, reporter
from relent._results import Estimate, finished
from relent._sides import as_single
from relent._unnormalized import Unnormalized


@dataclasses.dataclass(frozen=True)
class Approximation:
    """The nearest member of a family, and its divergence on draws that the search has not seen.

    It also has the attributes of its `estimate`, such as `value` and `warnings`.
    """

    distribution: BuiltInDistribution
    estimate: Estimate

    @property
    def spec(self) -> str:
        """The distribution as spec text."""
        return self.distribution.spec()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(Estimate, name):
            raise AttributeError(f"'Approximation' object has no attribute {name!r}")
        return getattr(self.estimate, name)


def approximate(
    target: Any, family: Any, divergence: str | Divergence = "kl", direction: str = "forward", *,
    alpha: float | None = None, n_samples: float | None = None, seed: Seed = None,
    threads: int | None = None, rtol: float | None = None, atol: float | None = None,
    progress: Progress = False,
) -> Approximation:
    """Returns the member q of a family that is nearest to a distribution or an `Unnormalized`.

    `family` is written as for `fit`. The direction "forward" minimises D(target, q), and "reverse"
    D(q, target). The other options are those of `estimate`.

    >>> found = approximate("gamma(3)", "normal", seed=1)
    >>> round(found.distribution.moments().variance, 4), round(found.estimate.value, 4)
    (3.0, 0.1207)
    """
    if direction not in ("forward", "reverse"):
        raise ValueError(f'direction must be "forward" or "reverse", but it is {direction!r}')
    formula = read_divergence(divergence, alpha)
    side = (target if isinstance(target, Unnormalized) else wrap(as_single(target, "target")))._side
    options = checked(n_samples=n_samples, seed=seed, threads=threads, rtol=rtol, atol=atol)
    with reporter(progress) as report:
        model, result = _core.approximate(formula, side, family_text(family),
                                          direction == "reverse", options, report)
    return Approximation(wrap(model), finished(formula.name, result, None))
