"""Usage: seeds.py NAME FOLDER

Writes the first inputs of a fuzz target, made from the project's own files.
"""

import itertools
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"


def spec() -> Iterator[bytes]:
    for line in (DATA / "moments.tsv").read_bytes().splitlines():
        yield line.split(b"\t")[0]
    for line in (DATA / "divergences.tsv").read_bytes().splitlines()[::4]:
        yield b"[" + b", ".join(line.split(b"\t")[1:3]) + b"]"
    for path in sorted(ROOT.glob("tests/io/*_test.cpp")):
        yield from re.findall(rb'"([\w\[]+\([^"\n]*)"', path.read_bytes())


def checkpoint() -> Iterator[bytes]:
    for path in sorted(DATA.glob("*.safetensors")):
        yield path.read_bytes()


def table() -> Iterator[bytes]:
    for path in sorted(DATA.glob("*.tsv")):
        lines = path.read_bytes().splitlines()[:5]
        plain = b"\n".join(lines)
        quoted = b"\r\n".join(b'"' + line.replace(b"\t", b'","') + b'"' for line in lines)
        yield plain
        yield b"\xef\xbb\xbf" + quoted
        yield b"A title\n\n# A comment\n" + plain.replace(b"\t", b";").replace(b".", b",")
        for separator in b",", b"  ":
            yield b"\n".join(separator.join(line.split(b"\t")[-3:]) for line in lines)


def npy() -> Iterator[bytes]:
    types = {"f8": "d", "f4": "f", "f2": "e", "i8": "q", "u2": "H", "i1": "b"}
    forms = itertools.product(types.items(), "<>", [(6,), (3, 2)], [1, 2])
    for (dtype, code), order, shape, version in forms:
        fields = {"descr": order + dtype, "fortran_order": version == 2, "shape": shape}
        header = f"{fields}\n".encode()
        start = b"\x93NUMPY" + bytes([version, 0]) + len(header).to_bytes(2 * version, "little")
        yield start + header + struct.pack(f"{order}6{code}", *range(6))


def main() -> None:
    name, folder = sys.argv[1:]
    seeds = {"spec": spec, "checkpoint": checkpoint, "table": table, "npy": npy}[name]
    for index, seed in enumerate(seeds()):
        Path(folder, f"seed-{index}").write_bytes(seed)


if __name__ == "__main__":
    main()
