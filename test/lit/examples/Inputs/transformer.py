"""Checks the losses on standard input against docs/examples/transformer.toy, redone in NumPy.

Each layer gives its result, and a function that takes the result's adjoint to its input's.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from workloads import Array, random

STEPS, BATCH, CONTEXT, WIDTH, HEADS, VOCABULARY = 2000, 24, 32, 64, 2, 96
Back = Callable[[Array], Array]


class Parameter:
    def __init__(self, value: Array) -> None:
        self.value = value
        self.gradient = self.mean = self.square = 0 * value

    def multiply(self, x: Array) -> tuple[Array, Back]:
        def back(g: Array) -> Array:
            self.gradient = np.tensordot(x, g, ([0, 1], [0, 1]))
            return g @ self.value.T

        return x @ self.value, back

    def normalize(self, x: Array) -> tuple[Array, Back]:
        scale = ((x * x).mean(-1, keepdims=True) + 1e-5) ** -0.5

        def back(g: Array) -> Array:
            self.gradient = (g * x * scale).sum((0, 1))
            g = g * self.value
            return scale * g - x * scale**3 * (g * x).mean(-1, keepdims=True)

        return x * scale * self.value, back


def softmax(x: Array) -> Array:
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def attend(qkv: Array) -> tuple[Array, Back]:
    q, k, v = qkv.reshape(BATCH, CONTEXT, 3, HEADS, -1).transpose(2, 0, 3, 1, 4)
    scale = (WIDTH / HEADS) ** -0.5
    shares = softmax(np.where(np.tri(CONTEXT), q @ k.swapaxes(2, 3) * scale, -np.inf))

    def back(g: Array) -> Array:
        g = g.reshape(BATCH, CONTEXT, HEADS, -1).swapaxes(1, 2)
        d = g @ v.swapaxes(2, 3)
        d = shares * (d - (d * shares).sum(-1, keepdims=True)) * scale
        parts = np.array([d @ k, d.swapaxes(2, 3) @ q, shares.swapaxes(2, 3) @ g])
        return parts.transpose(1, 3, 0, 2, 4).reshape(qkv.shape)

    return (shares @ v).swapaxes(1, 2).reshape(BATCH, CONTEXT, WIDTH), back


def rectify(x: Array) -> tuple[Array, Back]:
    return np.maximum(x, 0), lambda g: g * (x > 0)


Layer = Callable[[Array], tuple[Array, Back]]


def join(*layers: Layer, skips: bool = False) -> Layer:
    def run(start: Array) -> tuple[Array, Back]:
        x, backs = start, []
        for layer in layers:
            x, back = layer(x)
            backs.append(back)

        def run_back(last: Array) -> Array:
            g = last
            for back in reversed(backs):
                g = back(g)
            return g + last if skips else g

        return x + start if skips else x, run_back

    return run


def main() -> None:
    embed = Parameter(random(np, 1, VOCABULARY, WIDTH) - 0.5)
    place = Parameter(random(np, 2, CONTEXT, WIDTH) - 0.5)
    parameters = [embed, place]

    def norm() -> Layer:
        parameters.append(Parameter(np.ones(WIDTH)))
        return parameters[-1].normalize

    def dense(seed: int, rows: int, columns: int) -> Layer:
        parameters.append(Parameter((random(np, seed, rows, columns) - 0.5) * (3 / rows) ** 0.5))
        return parameters[-1].multiply

    def block(seed: int, n: int) -> Layer:
        first = [norm(), dense(seed, n, 3 * n), attend, dense(seed + 1, n, n)]
        second = [norm(), dense(seed + 2, n, 4 * n), rectify, dense(seed + 3, 4 * n, n)]
        return join(join(*first, skips=True), join(*second, skips=True))

    net = join(block(10, WIDTH), block(20, WIDTH), norm(), dense(3, WIDTH, VOCABULARY))
    text = np.maximum(np.array(list(Path("docs/examples/book.txt").read_bytes())) - 32, 0)
    for step in range(4):
        starts = (random(np, 100 + step, BATCH, 1) * (len(text) - CONTEXT)).astype(int)
        pieces = text[starts + np.arange(CONTEXT + 1)]
        logits, back = net(embed.value[pieces[:, :-1]] + place.value)
        chances, one_hot = softmax(logits), np.eye(VOCABULARY)
        loss = -np.log((chances * one_hot[pieces[:, 1:]]).sum(-1)).mean()
        np.testing.assert_allclose(float(sys.stdin.readline()), loss, rtol=1e-4)

        g = back((chances - one_hot[pieces[:, 1:]]) / (BATCH * CONTEXT))
        place.gradient = g.sum(0)
        embed.gradient = np.tensordot(one_hot[pieces[:, :-1]], g, ([0, 1], [0, 1]))
        rate = 0.01 * (1 - step / STEPS) * (1 - 0.99 ** (step + 1)) ** 0.5 / (1 - 0.9 ** (step + 1))
        for p in parameters:
            p.mean = 0.9 * p.mean + 0.1 * p.gradient
            p.square = 0.99 * p.square + 0.01 * p.gradient**2
            p.value = p.value - rate * p.mean / (p.square**0.5 + 1e-8)


if __name__ == "__main__":
    main()
