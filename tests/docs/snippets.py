"""Checks the fenced blocks of the README and the docs, each by its label.

cpp      is compiled and run: `generate` writes them all into one program.
sh       is parsed by bash, and its lines that start with relent or ./scripts/run are run.
console  has commands after "$ ", which must print the lines that follow them.
spec     has a spec on each line, which must parse.
file     starts with "# NAME", and is saved under that name for the commands to use.
cmake    may use only commands of the outside projects in tests/install, which the tests build.
python   is parsed. It needs other packages to run.
pycon    is a Python session, which tests/pytests/docs_test.py runs.
text     is not code.
"""

import ast
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    label: str
    text: str


def blocks() -> list[Block]:
    found = []
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for match in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
            found.append(Block(page, text.count("\n", 0, match.start(2)) + 1, match[1], match[2]))
    return found


def generate(path: Path) -> None:
    snippets = [block for block in blocks() if block.label == "cpp"]
    parts = [f"#include <{name}>" for name in ("cmath", "filesystem", "fstream", "iostream",
                                               "relent/relent.hpp")]
    for number, block in enumerate(snippets):
        code = f'\n#line {block.line} "{block.page}"\n{block.text}'
        if "int main()" in code:
            code = code.replace("int main()", "void run()")
        else:
            code = f"using namespace relent; void run() {{{code}}}"
        parts.append(f"namespace snippet{number} {{ {code} }}")
    calls = "".join(f"snippet{number}::run();" for number in range(len(snippets)))
    path.write_text("\n".join([*parts, f"int main() {{ {calls} }}\n"]), encoding="utf-8")


def run(command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def require_success(command: str) -> None:
    outcome = run(command)
    # That of timeout, when the time is up.
    assert outcome.returncode == (124 if command.startswith("timeout") else 0), (
        f"{command}\n{outcome.stdout}")


def check_shell(text: str) -> None:
    require_success(f"bash -n -c {shlex.quote(text)}")
    for line in text.replace("./scripts/run ", "relent ").splitlines():
        if re.match(r"(timeout .*)?relent ", line):
            require_success(line)


def check_console(text: str) -> None:
    assert text.startswith("$ "), "there is no command"
    for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, _, wanted = part.partition("\n")
        printed = run(command).stdout
        assert printed == wanted, f"{command} prints\n{printed}"


def check_specs(text: str) -> None:
    for spec in map(shlex.quote, text.splitlines()):
        require_success(f"relent kl {spec} {spec} --samples 10")


def check_cmake(text: str) -> None:
    built = "".join(path.read_text() for path in ROOT.glob("tests/install/*/CMakeLists.txt"))
    for line in text.replace("my_program", "consumer").splitlines():
        pattern = ".*".join(map(re.escape, re.split("<.*?>", line)))
        assert re.search(pattern, built), f"no tested project has {line}"


def check_links(page: Path) -> None:
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), f"{page} links to {target}, which does not exist"
        if anchor:
            headings = re.findall(r"^#+ (.*)$", path.read_text("utf-8").lower(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in slugs, f"{page} links to {target}#{anchor}, which does not exist"


def make_inputs() -> None:
    """The files that the commands name."""
    Path("docs").mkdir()
    for block in blocks():
        if block.label == "file":
            Path(block.text.split()[1]).write_text(block.text, encoding="utf-8")
    pair = "'joint_independent([gamma(3, scale=2), normal(10)])' --samples 500"
    require_success(f"relent sample {pair} --seed 1 | sed 1s/.*/load,span/ >measured.csv")
    require_success(f"relent sample {pair} --seed 2 --output simulated.npy")


def check(program: Path) -> None:
    checks: dict[str, Callable[[str], object]] = {
        "sh": check_shell, "console": check_console, "spec": check_specs, "cmake": check_cmake,
        "python": ast.parse}
    os.environ["PATH"] = f"{program.parent}:{os.environ['PATH']}"
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        make_inputs()
        for block in blocks():
            try:
                if block.label not in ("cpp", "file", "pycon", "text"):
                    assert block.label in checks, "the block needs a known label"
                    checks[block.label](block.text)
            except AssertionError as error:
                faults.append(f"{block.page}:{block.line}: {error}")
    if faults:
        sys.exit("\n".join(faults))
    for page in PAGES:
        check_links(page)


if __name__ == "__main__":
    {"generate": generate, "check": check}[sys.argv[1]](Path(sys.argv[2]))
