"""Checks that turn a caller's numbers and arrays into what the compiled part takes."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[np.float64]"
Seed: TypeAlias = "int | np.random.Generator | None"
Shape: TypeAlias = tuple[int, ...]


def real_array(name: str, value: Any) -> Array:
    """Returns `value` as doubles, and copies it only if it has another type."""
    if hasattr(value, "detach"):
        # A PyTorch tensor may need gradients, or have a type that NumPy lacks.
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    if hasattr(value, "mask") and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; leave them out or fill them")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype.kind not in "biuf":
        for item in array.flat:
            if array.dtype.kind != "O" or not isinstance(item, numbers.Real):
                raise TypeError(f"{name} must hold real numbers, but it holds {item!r}")
    return array.astype(np.float64, copy=False)


def real_number(name: str, value: Any) -> float:
    array = real_array(name, value)
    if array.ndim > 0:
        raise TypeError(f"{name} must be one number, but it has the shape {array.shape}")
    return float(array)


def whole_number(name: str, value: Any, bits: int = 63) -> int:
    """Accepts a float such as 1e6 too."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, but it is {value!r}")
    number: Any = value
    if not 0 <= number < 2**bits or number != int(number):
        raise ValueError(f"{name} must be a whole number from 0 to 2**{bits}, but it is {value!r}")
    return int(number)


def seed_number(seed: Seed) -> int | None:
    if hasattr(seed, "integers"):
        return int(seed.integers(2**53))  # type: ignore[union-attr]
    return None if seed is None else whole_number("seed", seed, 64)


def pointwise(method: Callable[[Array], Array], x: Any, dimension: int) -> Any:
    """Applies `method` to points that lie along the last axis, or in one dimension to each number.

    A single point gives a float.
    """
    points = real_array("x", x)
    if dimension > 1 and points.shape[-1:] != (dimension,):
        raise ValueError(f"a point has {dimension} coordinates, but x has the shape {points.shape}")
    shape = points.shape[:-1] if dimension > 1 else points.shape
    values = method(points.ravel())
    return values.reshape(shape) if shape else float(values[0])


def require_cpu(device: Any) -> None:
    if device is not None and str(device) != "cpu":
        raise ValueError(f'relent runs on the CPU, so device must be None or "cpu", but it is '
                         f'"{device}"')
