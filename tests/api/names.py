"""Fails if a public name of the headers is in none of the programs beside this file.

It matches words, so a name that two classes share counts as used by either.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|^#[^\n]*', re.DOTALL | re.MULTILINE)
# Attributes, template heads, the bases that constructors call, and other namespaces' names.
NOT_OURS = re.compile(r"\[\[\w+\]\]|template <.*>|(?<=\))\s+: \w+|\b(?:std|detail)(?:::\w+)+")
KEYWORDS = set("""
    auto bool char class const constexpr default delete detail double enum explicit false final
    float friend inline int namespace noexcept nullptr operator override private protected public
    requires static static_assert struct true typename using virtual void
""".split())


def code_of(path: Path) -> str:
    text = re.sub(r"// .*not part of the interface", "private:", path.read_text())
    return NOT_CODE.sub(" ", text)


def public_names(code: str) -> Iterator[str]:
    """The words outside brackets, function bodies, `detail` and private sections."""
    tokens = re.findall(r"\b[A-Za-z_]\w*|[{}();]|::?", NOT_OURS.sub(" ", code))
    # For each open bracket, whether it is a public scope, and whether its present section is.
    scopes = [(True, True)]
    statement: list[str] = []
    for token, following in zip(tokens, tokens[1:]):
        is_public = all(scopes[-1])
        if token == "(":
            scopes.append((False, False))
        elif token == "{":
            words = set(statement)
            is_scope = bool(words & {"namespace", "class", "struct", "enum"})
            scopes.append((is_public and is_scope and "detail" not in words,
                           "class" not in words or "enum" in words))
        elif token in ")}":
            scopes.pop()
        elif token in ("public", "protected", "private") and following == ":":
            scopes[-1] = (scopes[-1][0], token != "private")
        elif is_public and re.fullmatch(r"\w+[^_]", token) and token not in KEYWORDS:
            yield token
        statement = [] if token in "{};" else [*statement, token]


def main() -> int:
    used = {word for path in HERE.glob("*.cpp") for word in re.findall(r"\w+", code_of(path))}
    # tests/install/mpi_consumer uses the optional component.
    headers = [path for path in sorted(INCLUDE.rglob("*.hpp")) if path.name != "mpi.hpp"]
    names = {name: path.name for path in headers for name in public_names(code_of(path))}
    faults = [f"{header}: {name} is not used" for name, header in names.items() if name not in used]
    print(*faults, f"{len(names)} public names", sep="\n")
    return 1 if faults or not names else 0


if __name__ == "__main__":
    sys.exit(main())
