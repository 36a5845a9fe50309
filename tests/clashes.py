"""Usage: clashes.py NM LIBRARY...

Fails if two folders define one name in a namespace that they share, such as relent::nn. The linker
would keep one definition without a word. Within a folder the compiler reports such a clash.
"""
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# clang-format starts these in the first column, and marks the end of each namespace.
DEFINITION = re.compile(
    r"^(?:inline )?namespace ?(?P<opens>[\w: ]*?) ?\{$"
    r"|^(?P<closes>\}  // namespace)"
    r"|^(?:struct|class|union|enum class|enum) (?:\[\[\w+\]\] )?(?P<type>\w+)(?: [^;{]*)?\{"
    r"|^(?:\[\[\w+\]\] )?(?:inline|constexpr|template <[^;{]*?>\n(?!struct|class|using|concept))"
    r"[^;{(=]*?[ &*](?P<inline>\w+)(?:\([^;{]*\{| =|\{)",
    re.MULTILINE,
)


def weak_definitions(path: Path) -> Iterator[str]:
    """Yields the types, templates and inline names that other translation units could share."""
    namespaces: list[str] = []
    for match in DEFINITION.finditer(path.read_text()):
        if match["opens"] is not None:
            namespaces.append(match["opens"].replace("inline ", ""))
        elif match["closes"]:
            namespaces.pop()
        elif "" not in namespaces:
            yield "::".join([*namespaces, match["type"] or match["inline"]])


def strong_definitions(nm: str, libraries: list[str]) -> Iterator[tuple[str, str]]:
    """Yields each ordinary function or variable with its object file."""
    listing = subprocess.check_output([nm, "-A", "-C", "--defined-only", *libraries], text=True)
    for place, name in re.findall(r"^(.*):[0-9a-f]+ [TDBR] (.*relent::.*)$", listing, re.MULTILINE):
        yield name, place


def main() -> int:
    places = defaultdict(set)
    for top in ("include", "src", "distributions", "mpi"):
        for path in (ROOT / top).rglob("*.[ch]pp"):
            for name in weak_definitions(path):
                places[name].add(str(path.parent.relative_to(ROOT)))
    for name, place in strong_definitions(sys.argv[1], sys.argv[2:]):
        places[name].add(place)
    clashes = {name: where for name, where in places.items() if len(where) > 1}
    for name, where in clashes.items():
        print(name, "is defined in", " and in ".join(sorted(where)))
    print(f"{len(clashes)} clashes among {len(places)} names")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
