"""How a family's class turns its arguments, which may be arrays, into distributions."""

from __future__ import annotations

import functools
import math
from typing import Any, ClassVar

import numpy as np

from relent import _core, _sides
from relent._arguments import Array, real_array
from relent._copulas import Copula, wrap_copula
from relent._distribution import BuiltInDistribution, classes, common_shape, wrap


class Family(BuiltInDistribution):
    """A class states its family's name, and how many axes each parameter has if that is not 0.

    Any further axes of an argument come first, and make an array of distributions.
    """

    _name: ClassVar[str]
    _ranks: ClassVar[dict[str, int]]
    #: Whether an array keeps the caller's parameters, and builds its items only if they are needed.
    _is_lazy: ClassVar[bool] = False
    #: For an array of distributions, each argument with the axes that one item's has.
    _arguments: dict[str, tuple[Any, int]]

    def __init_subclass__(cls, name: str = "", **ranks: int) -> None:
        if not name:
            raise TypeError("a built-in family would ignore the methods of a subclass; "
                            "derive from relent.Distribution")
        cls._name, cls._ranks = name, ranks
        classes[name] = cls

    def _set(self, ranks: dict[str, int] | None = None, /, **given: Any) -> None:
        self._arguments = {name: self._read(name, value, (ranks or self._ranks).get(name, 0))
                           for name, value in given.items()}
        shapes = [item.batch_shape if isinstance(item, BuiltInDistribution)
                  else item.shape[:item.ndim - rank]
                  for value, rank in self._arguments.values()
                  for item in (value if isinstance(value, list) else [value])
                  if not isinstance(item, (float, Copula))]
        if any(shapes):
            self.batch_shape = common_shape(f"the parameters of {self._name}", shapes)
            if not self._is_lazy:
                self._side = self._items()
        else:
            self._side = _core.lone(self._items().item(0))
            del self._arguments

    def _read(self, name: str, value: Any, rank: int) -> tuple[Any, int]:
        label = f"{self._name}: {name}"
        if name == "copula":
            if not isinstance(value, Copula):
                raise TypeError(f"{label} must be a relent.Copula, but it is {value!r}")
            return value, 0
        if name == "base":
            return _sides.as_distribution(value), 0
        if name in ("components", "marginals"):
            parts = _sides.as_distribution(value) if isinstance(value, str) else value
            return [_sides.as_distribution(part) for part in parts], 0
        if type(value) in (float, int):
            return float(value), 0
        array = real_array(label, value)
        return array if self._is_lazy else array.copy(), min(rank, array.ndim)

    @functools.cached_property
    def _side(self) -> _core.Side:  # type: ignore[override]
        return self._items()

    def _items(self) -> _core.Side:
        columns = [self._column(value, rank) for value, rank in self._arguments.values()]
        return _core.make_list(self._name, columns, math.prod(self.batch_shape))

    def _column(self, value: Any, rank: int) -> Any:
        if isinstance(value, list):
            return [part._broadcast(self.batch_shape) for part in value]
        if isinstance(value, BuiltInDistribution):
            return [value._broadcast(self.batch_shape)]
        if isinstance(value, Copula):
            return value._copula
        return value if isinstance(value, float) else flattened(value, self.batch_shape, rank)

    def get_parameters(self) -> dict[str, Any]:
        if self.batch_shape:
            return {name: list(value) if isinstance(value, list) else value
                    for name, (value, _) in self._arguments.items()}
        code = type(self).__init__.__code__
        return dict(zip(code.co_varnames[1:], map(_to_python, self._model.arguments())))

    def __repr__(self) -> str:
        arguments = (f"{name}={(value.tolist() if _is_short(value) else value)!r}"
                     for name, value in self.get_parameters().items())
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __reduce__(self) -> tuple[Any, ...]:
        ranks = ({name: rank for name, (_, rank) in self._arguments.items()}
                 if self.batch_shape else None)
        return make, (type(self), ranks, self.get_parameters())


def make(family: type[Family], ranks: dict[str, int] | None, arguments: dict[str, Any]) -> Family:
    """Builds a family from all its arguments. `ranks` can say that `cov` holds diagonals."""
    distribution = object.__new__(family)
    distribution._set(ranks, **arguments)
    return distribution


def flattened(array: Array, shape: tuple[int, ...], rank: int = 0) -> Array:
    """Returns an item of `rank` axes for each position in `shape`, or one that stands for all."""
    outer, inner = array.shape[:array.ndim - rank], array.shape[array.ndim - rank:]
    if math.prod(outer) == 1:
        return np.ascontiguousarray(array.reshape(1, *inner))
    whole = np.broadcast_to(array, shape + inner)
    return np.ascontiguousarray(whole).reshape(math.prod(shape), *inner)


def _is_short(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size <= 100


def _to_python(argument: Any) -> Any:
    if isinstance(argument, _core.Copula):
        return wrap_copula(argument)
    if isinstance(argument, _core.Model):
        return wrap(argument)
    if isinstance(argument, list):
        is_parts = isinstance(argument[0], _core.Model)
        return [wrap(part) for part in argument] if is_parts else np.array(argument)
    return argument
