"""What every benchmark prints: the processor, and tables in Markdown."""

import os
import platform
import re
from pathlib import Path
from typing import Sequence


def vector_features() -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    return [name for name in ("avx2", "avx512f", "asimd", "sve") if name in flags]


def print_processor() -> None:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    facts = [model[1] if model else platform.machine(), f"{len(os.sched_getaffinity(0))} cores"]
    print("CPU:", ", ".join(facts + vector_features()), flush=True)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column is aligned left, and the others right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    print()
    for row in (header, rule, *rows):
        cells = [row[0].ljust(widths[0])] + list(map(str.rjust, row[1:], widths[1:]))
        print("|", " | ".join(cells), "|")
