"""Writes text with a Llama model, from a checkpoint and a tokenizer in llama2.c's formats.

The model is llama.toy. The weights are mapped into memory, and the compiled code reads them there.
"""

import argparse
import math
import re
import struct
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import toyc

START = 1  # The token that comes before a text.


class BadFile(Exception):
    """What is wrong with a file, which it names."""


class Header(NamedTuple):
    width: int
    hidden: int
    layers: int
    heads: int
    kv_heads: int
    vocabulary: int  # Negative if the checkpoint ends in a classifier.
    context: int

    @property
    def head_size(self) -> int:
        return self.width // self.heads


HEADER = struct.Struct("<7i")


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        data = file.read(HEADER.size)
    if len(data) < HEADER.size:
        raise BadFile(f"{path}: it has {len(data)} bytes, too few for a checkpoint's header")
    header = Header(*HEADER.unpack(data))
    if min(header._replace(vocabulary=abs(header.vocabulary) - START)) < 1:
        problem = "a size is too small"
    elif header.width % (2 * header.heads):
        problem = "the width is not an even number for each head"
    elif header.heads % header.kv_heads:
        problem = "the heads do not share the key-value heads equally"
    else:
        return header
    raise BadFile(f"{path}: not a llama2.c checkpoint, since {problem}: {header}")


def list_shapes(header: Header) -> dict[str, tuple[int, ...]]:
    """In the order of the file."""
    width, hidden, layers = header.width, header.hidden, header.layers
    keys = header.head_size * header.kv_heads
    table = (abs(header.vocabulary), width)
    return {
        "embedding": table,
        "attention_norm": (layers, width),
        "wq": (layers, width, width),
        "wk": (layers, keys, width),
        "wv": (layers, keys, width),
        "wo": (layers, width, width),
        "forward_norm": (layers, width),
        "w1": (layers, hidden, width),
        "w2": (layers, width, hidden),
        "w3": (layers, hidden, width),
        "final_norm": (width,),
        "unused": (header.context, header.head_size),
        **({"classifier": table} if header.vocabulary < 0 else {}),
    }


def read_weights(path: Path, header: Header) -> dict[str, NDArray[np.float32]]:
    shapes = list_shapes(header)
    needed = HEADER.size + 4 * sum(map(math.prod, shapes.values()))
    if (size := path.stat().st_size) != needed:
        raise BadFile(f"{path}: it has {size:,} bytes, and its header calls for {needed:,}")
    rest: NDArray[np.float32] = np.memmap(path, "<f4", "r", HEADER.size)
    weights = {}
    for name, shape in shapes.items():
        count = math.prod(shape)
        weights[name], rest = rest[:count].reshape(shape), rest[count:]
    del weights["unused"]
    return {"classifier": weights["embedding"], **weights}


def read_tokenizer(path: Path, count: int) -> list[bytes]:
    """The spelling of each token."""
    data = path.read_bytes()
    pieces: list[bytes] = []
    position = 4
    while position < len(data):
        start = position + 8  # After the score and the length.
        length = int.from_bytes(data[start - 4 : start], "little")
        position = start + length
        if position > len(data):
            raise BadFile(f"{path}: not a whole tokenizer, since it ends in token {len(pieces)}")
        pieces.append(data[start:position])
    if len(pieces) != count:
        raise BadFile(f"{path}: it has {len(pieces):,} tokens, and the checkpoint has {count:,}")
    return pieces


def spell(tokens: list[int], pieces: list[bytes]) -> bytes:
    text = b""
    for previous, token in zip([START, *tokens], tokens):
        piece = pieces[token].removeprefix(b" ") if previous == START else pieces[token]
        byte = re.fullmatch(rb"<0x([0-9A-Fa-f]{2})>", piece)
        text += bytes([int(byte[1], 16)]) if byte else piece
    return text


def write_text(checkpoint: Path, tokenizer: Path, steps: int) -> None:
    header = read_header(checkpoint)
    weights = read_weights(checkpoint, header)
    pieces = read_tokenizer(tokenizer, abs(header.vocabulary))
    if steps > header.context:
        print(f"stopping at {header.context} tokens, the model's context", file=sys.stderr)
    model = toyc.load(Path(__file__).with_name("llama.toy"))
    steps = min(steps, header.context)
    tokens = model.generate(weights, header.head_size, steps).astype(int).tolist() if steps else []
    sys.stdout.buffer.write(spell(tokens, pieces) + b"\n" * sys.stdout.isatty())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("--steps", type=int, default=256, help="the most tokens to write")
    arguments = parser.parse_args()
    if arguments.steps < 0:
        parser.error("--steps cannot be negative")
    try:
        write_text(arguments.checkpoint, arguments.tokenizer, arguments.steps)
    except (BadFile, OSError, toyc.Error) as error:
        sys.exit(f"{parser.prog}: error: {error}")


if __name__ == "__main__":
    main()
