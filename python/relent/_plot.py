"""Plots, as SVG text that a notebook shows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from relent import _core
from relent._sides import as_side


class Svg(str):
    """The text of an SVG document. A notebook shows it as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


def to_svg(sides: Mapping[str, Any], *, title: str = "", x_label: str = "x") -> Svg:
    """Plots the density of each univariate distribution and a histogram of each sample, by name.

    >>> "<svg" in to_svg({"model": "gamma(2)", "data": [0.5, 1.2, 1.9, 3.3]})
    True
    """
    if not isinstance(sides, Mapping):
        raise TypeError('to_svg takes the sides by name, as in {"p": p, "q": q}')
    read = {str(name): as_side(side, str(name)) for name, side in sides.items()}
    return Svg(_core.density_plot([(name, side._side) for name, side in read.items()],
                                  title, x_label, False))
