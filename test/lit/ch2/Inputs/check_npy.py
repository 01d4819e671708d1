"""Passes .npy files between NumPy and the compiler named by the argument, in this directory."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def run(statements: str) -> str:
    """Returns the errors."""
    program = f"def main() {{ {statements} }}"
    done = subprocess.run(sys.argv[1], input=program, capture_output=True, text=True, check=False)
    assert done.returncode == (1 if done.stderr else 0), done
    return done.stderr


def check_round_trips() -> None:
    """Random bytes make subnormals, NaNs and integers of every size."""
    noise = np.random.default_rng(1).bytes(96)
    layouts = [((2, 3, 2), "C", 1), ((2, 3, 2), "F", 2), ((5,), "C", 3), ((), "C", 1)]
    types = "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1".split()
    arrays: list[NDArray[np.generic]] = []
    for kind, byte_order, (shape, order, version) in itertools.product(types, "<>", layouts):
        data = bytes(byte & 1 for byte in noise) if kind == "b1" else noise
        array = np.resize(np.frombuffer(data, byte_order + kind), shape).astype(byte_order + kind)
        if kind in ["i8", "u8"]:
            array = np.array(array // 2048 * 2048, byte_order + kind)  # An f64 has 53 digits.
        with open(f"in{len(arrays)}.npy", "wb") as file:
            stored = np.asfortranarray(array) if order == "F" else array
            np.lib.format.write_array(file, stored, (version, 0))  # type: ignore
        arrays.append(array)
    assert not run("".join(f'save("out{i}.npy", load("in{i}.npy"));' for i in range(len(arrays))))
    for i, array in enumerate(arrays):
        assert np.array_equal(np.load(f"out{i}.npy"), array.astype("f8"), equal_nan=True), array


def check_headers() -> None:
    """Whatever NumPy makes of a header, so must we."""
    plain = "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }"
    names = "f8 <d >d =f8 d e f b B h H i I l L q Q ? |b1 float64 double int32 uint8 bool".split()
    headers = [plain.replace("<f8", name) for name in names]
    headers += [plain.replace(" ", space) for space in ["", "\t", "\n", " # False\n"]]
    headers += [plain.replace("'", '"'), "{'shape':(2,3),'fortran_order' :True,'descr':u'f8'}"]
    for i, header in enumerate(headers):
        prefix = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode()
        data = np.arange(6).astype(eval(header)["descr"]).tobytes()
        Path(f"in{i}.npy").write_bytes(prefix + data)
    assert not run("".join(f'save("out{i}.npy", load("in{i}.npy"));' for i in range(len(headers))))
    for i, header in enumerate(headers):
        assert np.array_equal(np.load(f"out{i}.npy"), np.load(f"in{i}.npy")), header


def check_large_integers() -> None:
    np.save("large.npy", np.array([2**53, -(2**63), 2**62 + 2**10]))
    assert not run('var x = load("large.npy");')
    for inexact in [2**53 + 1, -(2**53) - 1, 2**63 - 1, 2**64 - 1]:
        np.save("large.npy", np.array([inexact]))
        assert f"{inexact}, which an f64 cannot hold exactly" in run('var x = load("large.npy");')


def check_refusals() -> None:
    np.save("good.npy", np.ones(2))
    good = Path("good.npy").read_bytes()
    files = {
        "it is empty": b"",
        "it is not a .npy file": b"PK,x\n1.0, 2.0\n",
        "cut short inside": good[:3],
        "it is a zip or .npz archive": b"PK\3\4....",
        "it has .npy format 9": good[:6] + b"\11" + good[7:],
        "it is cut short inside its header": good[:20],
        "its header is damaged": good.replace(b"shape", b"sharp"),
        "header is damaged": good.replace(b"False", b"0    "),
        "its data does not fill its shape <2>": good[:-1],
        "it holds complex numbers": good.replace(b"<f8", b"<c8"),
        "its element type is '<U8'": good.replace(b"<f8", b"<U8"),
        "it holds records": good.replace(b"'<f8'", b"[   ]"),
    }
    for message, content in files.items():
        Path("bad.npy").write_bytes(content)
        assert message in run('print(load("bad.npy"));'), message
    assert "it is a directory" in run('print(load(".", 2));')
    assert "reads the shape at compile time" in run('print(load("missing.npy"));')


with np.errstate(invalid="ignore"):
    check_round_trips()
check_refusals()
check_headers()
check_large_integers()
