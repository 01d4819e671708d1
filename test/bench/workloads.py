"""The .toy programs of this folder, as a NumPy user would write them.

`xp` is NumPy, or a module with its interface. Only the steps run under `timed`: making Toy's random
numbers from array operations is slow, and no NumPy user would pay for that.
"""

import importlib
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any

Array = Any
Timed = AbstractContextManager[None]
Workload = Callable[[ModuleType, int, Timed], float]


def random(xp: ModuleType, seed: int, *shape: int) -> Array:
    """Toy's `random`."""
    np = importlib.import_module("numpy")  # Not every `xp` has unsigned 64-bit arithmetic.
    z = np.arange(math.prod(shape), dtype=np.uint64) + np.uint64((seed << 32) + 1)
    z *= np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z ^= z >> np.uint64(31)
    return xp.asarray(((z >> np.uint64(11)) / 2.0**53).reshape(shape))


def chain(xp: ModuleType, steps: int, timed: Timed) -> float:
    a, b, c = (random(xp, seed, 4096, 4096) for seed in (1, 2, 3))
    with timed:
        for _ in range(steps):
            a += (a * b + c * c - a) * 0.01
    return float(a.sum())


def softmax(xp: ModuleType, steps: int, timed: Timed) -> float:
    x = base = random(xp, 1, 2048, 2048) * 4
    with timed:
        for _ in range(steps):
            e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
            x = base + x * 0.9 - e / e.sum(axis=1, keepdims=True) * 50
    return float((x * base).sum())


def heat(xp: ModuleType, steps: int, timed: Timed) -> float:
    u = random(xp, 1, 1024, 1024)
    with timed:
        for _ in range(steps):
            u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) * 0.25
    return float((u * u).sum())


def matmul(xp: ModuleType, steps: int, timed: Timed) -> float:
    a = random(xp, 1, 1024, 1024)
    b = (random(xp, 2, 1024, 1024) - 0.5) * 0.108
    with timed:
        for _ in range(steps):
            a = a @ b
    return float((a * a).sum())


def mlp(xp: ModuleType, steps: int, timed: Timed) -> float:
    x = random(xp, 1, 512, 128) - 0.5
    y = random(xp, 2, 512, 10)
    w1 = (random(xp, 3, 128, 256) - 0.5) * 0.2
    b1 = xp.zeros(256)
    w2 = (random(xp, 4, 256, 10) - 0.5) * 0.2
    with timed:
        for _ in range(steps):
            h = xp.tanh(x @ w1 + b1)
            miss = (h @ w2 - y) / len(x)
            back = miss @ w2.T * (1 - h * h)
            w2 -= 0.01 * (h.T @ miss)
            w1 -= 0.01 * (x.T @ back)
            b1 -= 0.01 * back.sum(axis=0)
    return float((w2 * w2).sum() * 1e5)


def transpose(xp: ModuleType, steps: int, timed: Timed) -> float:
    a, b = (random(xp, seed, 2048, 2048) for seed in (1, 2))
    with timed:
        for _ in range(steps):
            a = a.T * b.T + b * 0.5
    return float((a * b).sum())


def sieve(xp: ModuleType, steps: int, timed: Timed) -> float:
    """Strikes out with strided slices and counts at the end, so that Python itself does little."""
    n = 500_000
    total = 0.0
    with timed:
        for step in range(steps):
            first = 2 + step % 2
            prime = xp.ones(n)
            for i in range(first, math.isqrt(n) + 1):
                if prime[i]:
                    prime[i * i :: i] = 0
            total += float(prime[first:].sum())
    return total


WORKLOADS: dict[str, Workload] = {
    workload.__name__: workload
    for workload in (chain, softmax, heat, matmul, mlp, transpose, sieve)
}
