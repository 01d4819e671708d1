"""Computes each example's output with NumPy, and compares it with the example's `# out:` marks."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import workloads
from case import Case, exit_with
from workloads import Array

Lines = Iterator[list[object]]


def random(seed: int, *shape: int) -> Array:
    return workloads.random(np, seed, *shape)


def tour() -> Lines:
    a = np.arange(1.0, 7.0).reshape(2, 3)
    for matrix in (a @ a.T, a * [10, 100, 1000], a - a.mean(axis=0)):
        yield from map(list, matrix)
    yield ["sums", a.sum(), a[:, :2].sum()]
    yield ["odd", np.count_nonzero(a % 2)]
    yield list(np.polyval([2, 1], range(4)))
    yield ["10! is", math.factorial(10)]


def make_spirals(seed: int, n: int) -> tuple[Array, Array]:
    label = np.arange(n) % 3
    radius = 0.1 + 0.9 * random(seed, n)
    z = 2 * radius * np.exp(1j * (label * 2.0944 + radius * 7 + (random(seed + 1, n) - 0.5) * 1.2))
    return np.column_stack([z.real, z.imag]), label


def run_network(layers: list[Array], x: Array) -> list[Array]:
    """Each layer's input, then the probabilities. A layer's last row is its bias."""
    values = [x]
    for layer in layers:
        z = values[-1] @ layer[:-1] + layer[-1]
        values.append(np.exp(z) if layer is layers[-1] else np.tanh(z))
    values[-1] /= values[-1].sum(axis=1, keepdims=True)
    return values


def train() -> Lines:
    (x, label), (held_x, held_label) = make_spirals(1, 1536), make_spirals(3, 768)
    layers = [
        np.vstack([(random(seed, m, n) - 0.5) * (12 / m) ** 0.5, random(seed + 1, n) - 0.5])
        for seed, m, n in [(10, 2, 128), (20, 128, 128), (30, 128, 3)]
    ]
    velocities = [np.zeros_like(layer) for layer in layers]
    for step in range(401):
        if step % 50 == 0:
            guess = run_network(layers, held_x)[-1]
            loss = -np.log(guess[np.arange(768), held_label]).mean()
            yield ["step", step, "loss", loss, "accuracy", np.mean(guess.argmax(1) == held_label)]
        values = run_network(layers, x)
        delta = (values[-1] - np.eye(3)[label]) / len(x)
        for i in (2, 1, 0):
            gradient = np.vstack([values[i].T @ delta, delta.sum(axis=0)])
            delta = delta @ layers[i][:-1].T * (1 - values[i] ** 2)
            velocities[i] = 0.9 * velocities[i] - 0.05 * gradient
            layers[i] += velocities[i]


def life() -> Lines:
    history: list[Array] = [np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], (0, 3))]
    while len(history) == 1 or (history[-1] != history[0]).any():
        cells = history[-1]
        block = sum(np.roll(cells, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1))
        history.append(np.where(block == 4, cells, block == 3))
    yield from map(list, history[4])
    yield ["home again after", len(history) - 1, "generations"]


def conjugate_gradient() -> Lines:
    """Builds the matrix, and solves directly."""
    one = np.eye(23)
    line = 2 * one - np.eye(23, k=1) - np.eye(23, k=-1)
    u = np.linalg.solve(np.kron(line, one) + np.kron(one, line), np.full(23 * 23, 24.0**-2))
    yield ["sag at the centre", u.reshape(23, 23)[11, 11]]
    yield ["volume", u.sum() / 24**2]


def kmeans() -> Lines:
    points = np.repeat([[0, 0], [4, 1], [1, 5]], 100, axis=0)
    points = points + (random(1, 300, 2) - random(2, 300, 2)) * 2.5
    history: list[Array] = [points[:3]]
    while len(history) == 1 or (history[-1] != history[-2]).any():
        nearest = np.linalg.norm(points[:, None] - history[-1], axis=2).argmin(axis=1)
        history.append(np.array([points[nearest == k].mean(axis=0) for k in range(3)]))
    yield ["rounds", len(history) - 1]
    yield from map(list, history[-1])
    yield ["sizes", *np.bincount(nearest)]


def orbits() -> Lines:
    """Points of the plane are complex numbers here."""
    start = np.array([1, -1, 0]) * (0.97000436 - 0.24308753j)
    z, v, dt = start, np.array([1, 1, -2]) * (0.46620369 + 0.43236573j), 6.32591398 / 1000
    for step in range(1, 1001):
        z = z + v * dt / 2
        v = v + dt * sum(d / abs(d) ** 3 for d in (np.roll(z, 1) - z, np.roll(z, 2) - z))
        z = z + v * dt / 2
        if step % 250 == 0:
            energy = (abs(v) ** 2 / 2 - 1 / abs(np.roll(z, 1) - z)).sum()
            yield ["energy", energy, "first body at", z[0].real, z[0].imag]
    yield ["distance from the start", abs((z - start).view(float)).max()]


def destructors() -> Lines:
    """Newton's method needs four steps from 2: 3/2, 17/12, 577/408 and 665857/470832."""
    yield from (["start of section", 1], ["start of section", 2])
    yield from (["section", 2, "found", np.sqrt(2)], ["steps taken", 4], ["end of section", 2])
    yield from (["start of section", 3], ["no root of", -1])
    yield from (["steps taken", 0], ["end of section", 3])
    yield from (["total", np.sqrt(2)], ["end of section", 1])


EXAMPLES = [tour, train, life, conjugate_gradient, kmeans, orbits, destructors]


def format_lines(lines: Lines) -> str:
    return "\n".join(
        " ".join(word if isinstance(word, str) else f"{word:f}" for word in line) for line in lines
    )


if __name__ == "__main__":
    exit_with(
        f"{example.__name__}: {fault}"
        for example in EXAMPLES
        for fault in Case(Path(sys.argv[1], f"{example.__name__}.toy")).compare_output(
            format_lines(example())
        )
    )
