"""The keyword options of estimates and studies."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from relent._arguments import real_number, seed_number, whole_number
from relent._log_ratio import Estimator
from relent._sides import as_single

Progress: TypeAlias = bool | Callable[[float], object] | None


def checked(**given: Any) -> dict[str, Any]:
    """Returns the options that are not None, in the types that the compiled part takes."""
    options: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name in ("method", "reduction"):
            if not isinstance(value, str):
                raise TypeError(f"{name} must be text, but it is {value!r}")
            options[name] = value
        elif name == "seed":
            options[name] = seed_number(value)
        elif name == "log_ratio_estimators":
            options[name] = [each if each == "default" else Estimator(each) for each in value]
        elif name == "proposal":
            options[name] = as_single(value, name)
        else:
            options[name] = (real_number if name in ("rtol", "atol") else whole_number)(name, value)
    return options


@contextlib.contextmanager
def reporter(progress: Progress) -> Iterator[Callable[[float], object] | None]:
    """Gives the function that is told the fraction done. For True, it draws a bar on stderr."""
    if callable(progress) or not progress:
        yield progress if callable(progress) else None
        return
    try:
        _draw_bar(0)
        yield _draw_bar
        _draw_bar(1)
    finally:
        print(file=sys.stderr)


def _draw_bar(fraction: float) -> None:
    width = 30
    print(f"\r[{'#' * int(width * fraction):<{width}}] {int(100 * fraction):3}%", end="",
          file=sys.stderr, flush=True)
