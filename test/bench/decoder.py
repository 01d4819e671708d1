"""The model of decode.toy, for the twins on JAX, Numba and PyTorch."""

import math
from typing import NamedTuple

import numpy as np
from workloads import Array, random

WIDTH, LAYERS, HEADS, HIDDEN, VOCABULARY, CONTEXT = 288, 6, 6, 768, 4096, 256
HALF = WIDTH // HEADS // 2
CACHE = (HEADS, CONTEXT, 2 * HALF)  # The shape of one layer's keys, and of its values.


class Model(NamedTuple):
    """The cosines and sines have a row for each position."""

    embed: Array
    gains: Array
    qkv: Array
    out: Array
    up: Array
    down: Array
    gain: Array
    head: Array
    cosines: Array
    sines: Array


def make_model() -> Model:
    def weights(seed: int, *shape: int) -> Array:
        return (random(np, seed, *shape) - 0.5) * math.sqrt(12 / shape[-1])

    angles = np.arange(CONTEXT)[:, None] * 10000 ** (-np.arange(HALF) / HALF)
    model = Model(
        embed=(random(np, 1, VOCABULARY, WIDTH) - 0.5) * 4,
        gains=random(np, 2, LAYERS, 2, WIDTH) + 0.5,
        qkv=weights(3, LAYERS, 3 * WIDTH, WIDTH),
        out=weights(4, LAYERS, WIDTH, WIDTH),
        up=weights(5, LAYERS, 2 * HIDDEN, WIDTH),
        down=weights(6, LAYERS, WIDTH, HIDDEN),
        gain=random(np, 7, WIDTH) + 0.5,
        head=weights(8, VOCABULARY, WIDTH),
        cosines=np.cos(angles),
        sines=np.sin(angles),
    )
    return Model(*(array.astype("float32") for array in model))
