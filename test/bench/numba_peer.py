"""Runs one workload on Numba, and prints what jax_peer.py does.

Each is the Toy program under `njit`, statement for statement. Left out are those that Numba hands
to the same BLAS as NumPy, and those that reduce along an axis in a way that it does not take.
"""

import importlib
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import workloads
from decoder import CACHE, HALF, HEADS, LAYERS, Model, make_model
from workloads import Array, random

numba = importlib.import_module("numba")
workloads.sum_box = numba.njit(workloads.sum_box)
find_corners = numba.njit(workloads.find_corners)
factor_lu = numba.njit(workloads.factor_lu)
factor_cholesky = numba.njit(workloads.factor_cholesky)
substitute = numba.njit(workloads.substitute)
warnings.simplefilter("ignore", numba.NumbaPerformanceWarning)  # That a column is not contiguous.


def chain(steps: int, a: Array, b: Array, c: Array) -> Array:
    for i in range(steps):
        a += (a * b + c * c - a) * 0.01
        assert a[i, -1 - i] < 1e100
    return a.sum()


def heat(steps: int, u: Array) -> Array:
    for _ in range(steps):
        u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) * 0.25
    return (u * u).sum()


def transpose(steps: int, a: Array, b: Array) -> Array:
    for _ in range(steps):
        a = a.T * b.T + b * 0.5
    return (a * b).sum()


def edges(steps: int, image: Array) -> Array:
    for _ in range(steps):
        image[2:-2, 2:-2] -= find_corners(image)
    return image.sum()


def sieve(steps: int, n: int) -> int:
    total = 0
    for step in range(steps):
        prime = np.ones(n)
        for i in range(2 + step % 2, n):
            if prime[i]:
                total += 1
                for j in range(i * i, n, i):
                    prime[j] = 0
    return total


def brackets(steps: int, sizes: Array) -> Array:
    n = 400
    total = 0.0
    for step in range(steps):
        size = sizes[step]
        cost = np.zeros((n, n))
        for length in range(1, n):
            for i in range(n - length):
                j = i + length
                cost[i, j] = 1e300
                for k in range(i, j):
                    way = cost[i, k] + cost[k + 1, j] + size[i] * size[k + 1] * size[j + 1]
                    cost[i, j] = min(cost[i, j], way)
        total += cost[0, -1]
    return total


def lu(steps: int, a: Array) -> Array:
    total = 0.0
    for i in range(steps):
        total += factor_lu(a + i)[-1, -1]
    return total


def cholesky(steps: int, a: Array) -> Array:
    total = 0.0
    for i in range(steps):
        total += factor_cholesky(a + i)[-1, -1]
    return total


def solve(steps: int, a: Array) -> Array:
    x = np.ones(len(a))
    for _ in range(steps):
        x = substitute(a, x + 1)
    return x.sum()


def norm_plainly(x: Array, gain: Array) -> Array:
    return x * np.float32(1 / np.sqrt(x @ x / len(x) + 1e-5)) * gain


def rotate_plainly(x: Array, c: Array, s: Array) -> Array:
    return np.concatenate((x[:HALF] * c - x[HALF:] * s, x[:HALF] * s + x[HALF:] * c))


norm, rotate = numba.njit(norm_plainly), numba.njit(rotate_plainly)


def decode(steps: int, m: Model, keys: Array, values: Array) -> Array:
    """Numba has no batched product, so this takes one head at a time."""
    token, total = 0, 0.0
    mixed = np.empty((HEADS, 2 * HALF), np.float32)
    for pos in range(steps):
        x, c, s = m.embed[token].copy(), m.cosines[pos], m.sines[pos]
        for k in range(LAYERS):
            qkv = (m.qkv[k] @ norm(x, m.gains[k, 0])).reshape(3, HEADS, -1)
            for h in range(HEADS):
                keys[k, h, pos], values[k, h, pos] = rotate(qkv[1, h], c, s), qkv[2, h]
                query = rotate(qkv[0, h], c, s) / np.float32(np.sqrt(2 * HALF))
                scores = keys[k, h][: pos + 1] @ query
                e = np.exp(scores - scores.max())
                mixed[h] = e @ values[k, h][: pos + 1] / e.sum()
            x += m.out[k] @ mixed.reshape(-1)
            up = (m.up[k] @ norm(x, m.gains[k, 1])).reshape(2, -1)
            x += m.down[k] @ (up[0] / (np.float32(1) + np.exp(-up[0])) * up[1])
        logits = m.head @ norm(x, m.gain)
        token = logits.argmax()
        total += logits[token]
    return total


# For each workload, its arguments after the number of steps.
INPUTS: dict[str, Callable[[int], list[Array]]] = {
    "chain": lambda _: [random(np, seed, 4096, 4096) for seed in (1, 2, 3)],
    "heat": lambda _: [random(np, 1, 1024, 1024)],
    "transpose": lambda _: [random(np, seed, 2048, 2048) for seed in (1, 2)],
    "edges": lambda _: [random(np, 1, 1536, 1536)],
    "sieve": lambda _: [500_000],
    "lu": lambda _: [workloads.make_dominant(np, 500)],
    "cholesky": lambda _: [workloads.make_dominant(np, 600)],
    "solve": lambda _: [workloads.make_dominant(np, 1000)],
    "decode": lambda _: [make_model(), *np.zeros((2, LAYERS, *CACHE), "float32")],
    "brackets": lambda steps: [np.floor([random(np, i, 401) * 90 for i in range(steps)]) + 10],
}


def main() -> None:
    name, steps = sys.argv[1], int(sys.argv[2])
    if name not in INPUTS:
        return
    arguments = [steps, *INPUTS[name](steps)]
    began = time.perf_counter()
    compiled = numba.njit(tuple(map(numba.typeof, arguments)))(globals()[name])
    ready = time.perf_counter()
    result = compiled(*arguments)
    print(float(result), (ready - began) * 1e3, (time.perf_counter() - ready) * 1e3)


if __name__ == "__main__":
    main()
