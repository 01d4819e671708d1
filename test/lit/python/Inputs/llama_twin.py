"""Writes random checkpoints, and decodes them with NumPy, a head and a pair at a time."""

import struct
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[4] / "docs/examples/llama.py"
D, H, L, HEADS, V, S = 24, 40, 2, 6, 30, 20
SIZE = D // HEADS
PIECES = [b"<0x%02X>" % (200 + i) if i % 5 == 4 else b" w%d" % i for i in range(V)]


def write_files(seed, kv_heads, has_classifier):
    random, keys = np.random.default_rng(seed), SIZE * kv_heads
    shapes = dict(
        embedding=(V, D), norm1=(L, D), wq=(L, D, D), wk=(L, keys, D), wv=(L, keys, D),
        wo=(L, D, D), norm2=(L, D), w1=(L, H, D), w2=(L, D, H), w3=(L, H, D), norm3=(D,),
        skipped=(S * SIZE,), **({"classifier": (V, D)} if has_classifier else {}),
    )  # fmt: skip
    weights = {name: random.normal(0, 0.7, shape).astype("<f4") for name, shape in shapes.items()}
    header = struct.pack("<7i", D, H, L, HEADS, kv_heads, -V if has_classifier else V, S)
    Path("model").write_bytes(header + b"".join(w.tobytes() for w in weights.values()))
    entries = [struct.pack("<fi", 0, len(piece)) + piece for piece in PIECES]
    Path("words").write_bytes(struct.pack("<i", 6) + b"".join(entries))
    return weights


def norm(x, gain):
    return x / np.sqrt(np.mean(x * x) + 1e-5) * gain


def rotate(x, pos):
    turns = np.exp(1j * pos / 10000 ** (np.arange(0, SIZE, 2) / SIZE))
    return (x.view(complex).reshape(-1, SIZE // 2) * turns).view(float)


def attend(query, keys, values):
    shares = np.exp(keys @ query / np.sqrt(SIZE))
    return shares / shares.sum() @ values


def decode(w, kv_heads, steps):
    tokens, keys, values = [1], *np.zeros((2, L, steps, kv_heads, SIZE))
    for pos in range(steps):
        x = w["embedding"][tokens[-1]].astype(float)
        for i in range(L):
            h = norm(x, w["norm1"][i])
            keys[i, pos] = rotate(w["wk"][i] @ h, pos)
            values[i, pos] = (w["wv"][i] @ h).reshape(-1, SIZE)
            heads = []
            for head, query in enumerate(rotate(w["wq"][i] @ h, pos)):
                seen = np.s_[i, : pos + 1, head // (HEADS // kv_heads)]
                heads.append(attend(query, keys[seen], values[seen]))
            x = x + w["wo"][i] @ np.concatenate(heads)
            h = norm(x, w["norm2"][i])
            gate = w["w1"][i] @ h
            x = x + w["w2"][i] @ (gate / (1 + np.exp(-gate)) * (w["w3"][i] @ h))
        tokens.append(np.argmax(w.get("classifier", w["embedding"]) @ norm(x, w["norm3"])))
    return tokens[1 : [*tokens, 1].index(1, 1)]


def spell(tokens):
    text = b"".join(bytes([200 + t]) if t % 5 == 4 else PIECES[t] for t in tokens)
    return text.removeprefix(b" ")


def run(steps=S):
    command = [sys.executable, EXAMPLE, "model", "words", f"--steps={steps}"]
    return subprocess.run(command, capture_output=True)


class Llama(unittest.TestCase):
    def test_the_text_is_numpy_s(self):
        lengths = set()
        for seed, kv_heads, has_classifier in [(1, 6, False), (2, 2, True), (3, 1, True)]:
            tokens = decode(write_files(seed, kv_heads, has_classifier), kv_heads, S)
            self.assertEqual(run().stdout, spell(tokens))
            lengths.add(len(tokens))
        self.assertTrue(S in lengths and len(lengths) > 1, "one text should meet token 1")

    def test_bad_files(self):
        def set_size(i, value):
            return lambda data: data[: 4 * i] + struct.pack("<i", value) + data[4 * i + 4 :]

        for name, spoil, message in [
            ("model", lambda data: data[:10], "too few for a checkpoint's header"),
            ("model", lambda data: data[:-4], "its header calls for"),
            ("model", set_size(2, 1), "its header calls for"),
            ("model", set_size(3, 0), "a size is too small"),
            ("model", set_size(3, 5), "not an even number for each head"),
            ("model", set_size(4, 4), "do not share the key-value heads"),
            ("words", lambda data: data[:-1], "it ends in token 29"),
            ("words", lambda data: data[:-14], "it has 29 tokens, and the checkpoint has 30"),
        ]:
            write_files(1, 6, False)
            Path(name).write_bytes(spoil(Path(name).read_bytes()))
            ended = run()
            self.assertEqual((ended.returncode, ended.stdout), (1, b""))
            self.assertRegex(ended.stderr.decode(), f"^llama.py: error: {name}: .*{message}")


unittest.main()
