"""What an estimate returns."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Any

import numpy as np

from relent import _core
from relent._arguments import Array, Shape
from relent._distribution import Interval


class EstimateWarning(UserWarning):
    """A reason to doubt a value, or the reason that it is infinite.

    `code` is a fixed word to test for, such as "support_mismatch". When a side is a list, `pair`
    is the pair's position, from 0 and in row-major order.
    """

    code: str
    message: str
    pair: int | None

    def __init__(self, code: str, message: str = "", pair: int | None = None) -> None:
        super().__init__(code, message, pair)
        self.code, self.message, self.pair = code, message, pair

    def __str__(self) -> str:
        return f"{self.code}{'' if self.pair is None else f' (pair {self.pair})'}: {self.message}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EstimateWarning) and self.args == other.args

    def __hash__(self) -> int:
        return hash(self.args)


def issue(found: Sequence[tuple[str, str, int | None]]) -> None:
    """Issues the first warning of each code, from the line that called relent."""
    package = os.path.dirname(__file__) + os.sep
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    codes = set()
    for fields in found:
        if fields[0] not in codes:
            codes.add(fields[0])
            warnings.warn(EstimateWarning(*fields), stacklevel=level)


class Estimate:
    """A divergence, how far it can be trusted, and how it was got.

    With `reduction="none"`, `value` and `std_error` are read-only arrays in the shape of the pairs,
    and `interval` has a further axis for its two ends. `float(estimate)` is the value.
    """

    __slots__ = ("divergence", "_estimate", "_shape")

    def __init__(self, divergence: str, estimate: _core.Estimate, shape: Shape | None) -> None:
        #: The name of what was estimated, such as "kl".
        self.divergence = divergence
        self._estimate = estimate
        # None if the pairs have been reduced to one number.
        self._shape = shape

    @property
    def value(self) -> Any:
        """The divergence in nats. It may be inf."""
        if self._shape is None:
            return self._estimate.value()
        return self._estimate.values().reshape(self._shape)

    @property
    def std_error(self) -> Any:
        """The standard error, which is 0 for a closed form."""
        return self._shaped(self._estimate.std_errors())

    @property
    def interval(self) -> Any:
        """The 95% interval, as (lower, upper)."""
        value, half = self.value, self._shaped(self._estimate.half_widths())
        ends = Interval(value - half, value + half)
        return ends if self._shape is None else np.stack(ends, axis=-1)

    @property
    def method(self) -> str:
        """The method that was used, or "mixed" if the pairs used several."""
        return self._estimate.method

    @property
    def n_samples(self) -> int:
        """The most draws that any pair took, or the rows of the larger sample."""
        return self._estimate.n_samples

    @property
    def seed(self) -> int:
        """Pass it back to get the same bits, on any number of threads."""
        return self._estimate.seed

    @property
    def warnings(self) -> list[EstimateWarning]:
        """Every warning of every pair."""
        return [EstimateWarning(*fields) for fields in self._estimate.warnings()]

    @property
    def note(self) -> str | None:
        """What the error of an estimate from a sample leaves out, and otherwise None."""
        return self._estimate.note or None

    def __float__(self) -> float:
        if self._estimate.values().size > 1:
            raise TypeError(f"there is a value for each pair, in the shape {self._shape}")
        return float(self._estimate.values()[0])

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimate) and all(
            np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b
            for a, b in zip(self.__reduce__()[1], other.__reduce__()[1]))

    def __str__(self) -> str:
        return self._estimate.text()

    def __repr__(self) -> str:
        if self._shape is None:
            figure = self._estimate.text().partition("\n")[0].partition(",")[0]
        else:
            figure = np.array2string(self.value, threshold=20)
        codes = dict.fromkeys(code for code, _, _ in self._estimate.warnings())
        warned = f", warnings: {', '.join(codes)}" if codes else ""
        return f"<Estimate of {self.divergence}: {figure} by {self.method}{warned}>"

    def __reduce__(self) -> tuple[Any, ...]:
        e = self._estimate
        return _restore, (self.divergence, self._shape, e.values(), e.std_errors(), e.half_widths(),
                          e.reduction, e.method, e.n_samples, e.seed, e.warnings())

    def _shaped(self, errors: Array) -> Any:
        """An empty array of errors stands for zeros."""
        if self._shape is None:
            return float(errors[0]) if errors.size else 0.0
        return errors.reshape(self._shape) if errors.size else np.broadcast_to(0.0, self._shape)


def _restore(divergence: str, shape: Shape | None, *fields: Any) -> Estimate:
    return Estimate(divergence, _core.make_estimate(*fields), shape)


def finished(name: str, result: _core.Estimate, shape: Shape | None) -> Estimate:
    """Issues a result's warnings, and returns it as an Estimate."""
    if found := result.warnings():
        issue(found)
    return Estimate(name, result, shape)
