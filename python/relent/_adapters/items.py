"""What the adapters share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from relent._arguments import real_array
from relent._distribution import BuiltInDistribution, common_shape, stack
from relent._families import Affine, Uniform


def each_item(
    single: Callable[..., BuiltInDistribution], parameters: dict[str, Any]
) -> BuiltInDistribution:
    """Broadcasts the parameters, and makes a distribution of each position's numbers."""
    shape = common_shape("the parameters", [np.shape(value) for value in parameters.values()])
    arrays = {name: np.broadcast_to(value, shape) for name, value in parameters.items()}
    return stack([single(**{name: array[index] for name, array in arrays.items()})
                  for index in np.ndindex(shape)], shape)


def affine(base: BuiltInDistribution, loc: Any, scale: Any) -> BuiltInDistribution:
    """Returns loc + scale * base, in the base's own family where that holds it."""
    own = base.get_parameters() if type(base) is not BuiltInDistribution else {}
    if "scale" in own and np.all(scale > 0):
        return base.with_parameters(loc=loc + scale * own["loc"], scale=scale * own["scale"])
    return Affine(base, loc, scale)


def uniform_between(low: Any, high: Any) -> Uniform:
    """`loc + scale` cannot always round to `high`, and is then just above it."""
    low, high = real_array("low", low), real_array("high", high)
    width = high - low
    uniform = Uniform(low, np.where(low + width < high, np.nextafter(width, np.inf), width))
    uniform._high = high
    return uniform
