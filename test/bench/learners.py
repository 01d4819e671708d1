"""The .toy programs of this folder that learn, for both JAX and PyTorch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from workloads import Array, random


@dataclass
class Library:
    """What the two do differently. `repeat(n, body, state)` is a loop."""

    xp: Any
    repeat: Callable[[int, Callable[[Array, Array], Array], Array], Array]
    softmax: Callable[[Array], Array]
    log_sum_exp: Callable[[Array], Array]
    gelu: Callable[[Array], Array]
    norm: Callable[[Array, Array], Array]
    convolve: Callable[[Array, Array], Array]


@dataclass
class Learner:
    """`loss` takes the library, the parameters, and `data` or, if it has batches, one of them."""

    parameters: list[Array]
    data: Array
    loss: Callable[[Library, list[Array], Array], Array]
    rate: float
    uses_adam: bool = False
    has_batches: bool = False


def narrow(*arrays: Array) -> list[Array]:
    return [array.astype("float32") for array in arrays]


def transformer() -> Learner:
    width, context, batch, vocabulary, heads = 128, 64, 16, 96, 4

    def weights(seed: int, rows: int, columns: int) -> Array:
        return (random(np, seed, rows, columns) - 0.5) * math.sqrt(6 / rows)

    def make_block(seed: int, n: int) -> list[Array]:
        attention = [np.ones(n), weights(seed, n, 3 * n), weights(seed + 1, n, n)]
        return [*attention, np.ones(n), weights(seed + 2, n, 4 * n), weights(seed + 3, 4 * n, n)]

    def attend(lib: Library, qkv: Array) -> Array:
        parts = qkv.reshape(batch, context, 3, heads, -1)
        q, k, v = (parts[:, :, i].swapaxes(1, 2) for i in range(3))
        scores = q @ k.swapaxes(2, 3) / math.sqrt(width / heads)
        places = lib.xp.arange(context)
        shares = lib.softmax(lib.xp.where(places[:, None] >= places, scores, -1e30))
        return (shares @ v).swapaxes(1, 2).reshape(batch, context, width)

    def loss(lib: Library, p: list[Array], text: Array) -> Array:
        x = p[0][text[:, :-1]] + p[1]
        for gain1, qkv, out, gain2, up, down in (p[2:8], p[8:14]):
            x = x + attend(lib, lib.norm(x, gain1) @ qkv) @ out
            x = x + lib.gelu(lib.norm(x, gain2) @ up) @ down
        logits = lib.norm(x, p[14]) @ p[15]
        right = lib.xp.where(text[:, 1:, None] == lib.xp.arange(vocabulary), logits, 0).sum(-1)
        return (lib.log_sum_exp(logits) - right).mean()

    tables = [random(np, 2, vocabulary, width) - 0.5, random(np, 3, context, width) - 0.5]
    head = [np.ones(width), weights(4, width, vocabulary)]
    parameters = narrow(*tables, *make_block(10, width), *make_block(20, width), *head)
    text = np.floor(4 * random(np, 1, 8, batch, context + 1)).cumsum(2) % vocabulary
    return Learner(parameters, text.astype(int), loss, 0.001, uses_adam=True, has_batches=True)


def logdet() -> Learner:
    n = 200

    def loss(lib: Library, p: list[Array], _: Array) -> Array:
        # JAX cannot slice by a loop's variable, so there the rows that are done are masked.
        def eliminate(k: Array, state: Array) -> Array:
            a, total = state
            if isinstance(k, int):
                pivot, rest = a[0, 0], a[1:, 1:] - a[1:, :1] / a[0, 0] * a[0, 1:]
            else:
                pivot = a[k, k]
                rest = a - lib.xp.where(lib.xp.arange(n) > k, a[:, k] / pivot, 0)[:, None] * a[k]
            return rest, total + lib.xp.log(abs(pivot))

        return lib.repeat(n, eliminate, (p[0], 0.0))[1]

    return Learner([random(np, 1, n, n) - 0.5 + 10 * np.eye(n)], np.zeros(0), loss, -0.1)


def pendulum() -> Learner:
    h = 0.001

    def loss(lib: Library, p: list[Array], _: Array) -> Array:
        gravity, drag, wall = p

        def slope(angle: Array, speed: Array) -> Array:
            spring = lib.xp.where(angle < -0.5, wall * (angle + 0.5), 0)
            return speed, -gravity * lib.xp.sin(angle) - drag * speed - spring

        def tick(_: Array, state: Array) -> Array:
            angle, speed, total = state
            k1 = slope(angle, speed)
            k2 = slope(angle + h / 2 * k1[0], speed + h / 2 * k1[1])
            k3 = slope(angle + h / 2 * k2[0], speed + h / 2 * k2[1])
            k4 = slope(angle + h * k3[0], speed + h * k3[1])
            angle, speed = (
                start + h / 6 * (a + 2 * b + 2 * c + d)
                for start, a, b, c, d in zip((angle, speed), k1, k2, k3, k4)
            )
            return angle, speed, total + h * angle * angle

        return lib.repeat(20000, tick, (2.0, 0.0, 0.0))[2]

    parameters = [9 + random(np, 1), 0.1 + 0.1 * random(np, 2), 40 + 10 * random(np, 3)]
    return Learner(parameters, np.zeros(0), loss, 1e-5)


def recurrent() -> Learner:
    def loss(lib: Library, p: list[Array], inputs: Array) -> Array:
        gates, recall, bias, head = p

        def step(t: Array, state: Array) -> Array:
            h, total = state
            a = inputs[t] @ gates + h @ recall + bias
            keep = 1 / (1 + lib.xp.exp(-a[:, :128]))
            h = keep * h + (1 - keep) * lib.xp.tanh(a[:, 128:])
            return h, total + ((h @ head - inputs[t + 1]) ** 2).mean()

        start = lib.xp.zeros((32, 128), dtype=inputs.dtype)
        return lib.repeat(len(inputs) - 1, step, (start, start[0, 0]))[1]

    gates, recall = (random(np, 2, 32, 256) - 0.5) * 0.3, (random(np, 3, 128, 256) - 0.5) * 0.15
    parameters = narrow(gates, recall, np.zeros(256), (random(np, 4, 128, 32) - 0.5) * 0.15)
    inputs = np.sin(random(np, 1, 101, 32, 32).cumsum(0) * 0.3).astype("float32")
    return Learner(parameters, inputs, loss, 0.01)


def mixture() -> Learner:
    def loss(lib: Library, p: list[Array], points: Array) -> Array:
        weights, centres, spreads = p
        z = (points[:, None] - centres) * lib.xp.exp(-spreads)
        scores = weights - spreads.sum(1) - 0.5 * (z * z).sum(2)
        return lib.log_sum_exp(weights) - lib.log_sum_exp(scores).mean()

    parameters = [np.zeros(20), random(np, 2, 20, 16) * 4, np.zeros((20, 16))]
    return Learner(parameters, random(np, 1, 10000, 16) * 4, loss, 0.1)


def convolution() -> Learner:
    def loss(lib: Library, p: list[Array], images: Array) -> Array:
        hidden = lib.convolve(images, p[0])
        y = lib.convolve(lib.xp.where(hidden > 0, hidden, 0), p[1])
        return ((y - images[:, 2:-2, 2:-2]) ** 2).mean()

    first, second = (random(np, 2, 3, 3, 16, 32) - 0.5), (random(np, 3, 3, 3, 32, 16) - 0.5)
    images = random(np, 1, 16, 32, 32, 16).astype("float32")
    return Learner(narrow(first * 0.2, second * 0.2), images, loss, 0.05)


LEARNERS = {
    make.__name__: make for make in (transformer, logdet, pendulum, recurrent, mixture, convolution)
}
