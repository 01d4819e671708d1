#!/usr/bin/env python3
"""Fills a folder with small inputs for a fuzz target to start from, most of them from the tests."""

import argparse
import itertools
import re
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def list_programs() -> Iterator[bytes]:
    """Comments would only soak up mutations, and a thousand clones would soak up the time."""
    for path in sorted([*ROOT.glob("test/lit/**/*.t*"), *ROOT.glob("docs/**/*.toy")]):
        parts = re.split(rb"(?m)^#--- .*", path.read_bytes())
        for part in parts if path.suffix == ".toy" else parts[1:]:
            yield re.sub(rb"\s*#.*", b"", part).replace(b"1000", b"10")


def list_ir(toyc: Path) -> Iterator[bytes]:
    for program, options in itertools.product(list_programs(), ["-emit=mlir", "-emit=mlir -opt"]):
        command = [str(toyc), *options.split()]
        yield subprocess.run(command, input=program, capture_output=True, check=False).stdout
    table = (ROOT / "test/lit/ch2/bad-ir.test").read_text(encoding="utf-8")
    for text in re.findall(r"(?m)^  (.*?) +=>", table):
        if not text.startswith(("module", "toy.func")):
            text = f"toy.func @f(%a: T, %s: !toy.struct<T>) {{ {text} toy.return }}"
        yield re.sub(r"\bT\b", "tensor<2xf64>", re.sub(r"\bS\b", "!toy.struct<T>", text)).encode()


def list_arrays() -> Iterator[bytes]:
    kinds = ["<f8", ">f4", "<f2", "|i1", ">u8", "|b1", "<c16"]
    for kind, is_fortran, shape in itertools.product(kinds, [False, True], [(), (3,), (2, 1, 2)]):
        header = repr({"descr": kind, "fortran_order": is_fortran, "shape": shape}).encode()
        for version, length in [(1, "<BBH"), (3, "<BBI")]:
            yield b"\x93NUMPY" + struct.pack(length, version, 0, len(header)) + header + bytes(32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["source", "ir", "npy"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("toyc", type=Path, help="the compiler that turns programs into IR")
    options = parser.parse_args()

    seeds = {"source": list_programs(), "ir": list_ir(options.toyc), "npy": list_arrays()}
    kept = ROOT.glob(f"test/fuzz/readers/kept/{options.target}/*")
    options.folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate([*seeds[options.target], *map(Path.read_bytes, kept)]):
        if 0 < len(seed) <= 4096:
            (options.folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main()
