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


def look_at(xp: ModuleType, x: Array, step: int) -> None:
    """This keeps a compiler from merging steps. On a GPU it would only time the trip home."""
    assert xp.__name__ != "numpy" or x[step, -1 - step] < 1e100


def chain(xp: ModuleType, steps: int, timed: Timed) -> float:
    a, b, c = (random(xp, seed, 4096, 4096) for seed in (1, 2, 3))
    with timed:
        for i in range(steps):
            a += (a * b + c * c - a) * 0.01
            look_at(xp, a, i)
    return float(a.sum())


def softmax(xp: ModuleType, steps: int, timed: Timed) -> float:
    x = base = random(xp, 1, 2048, 2048) * 4
    with timed:
        for i in range(steps):
            e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
            x = base + x * 0.9 - e / e.sum(axis=1, keepdims=True) * 50
            look_at(xp, x, i)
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


def sum_box(x: Array) -> Array:
    rows = x[:-2] + x[1:-1] + x[2:]
    return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]


def find_corners(image: Array) -> Array:
    dx = image[1:-1, 2:] - image[1:-1, :-2]
    dy = image[2:, 1:-1] - image[:-2, 1:-1]
    xx, yy, xy = sum_box(dx * dx), sum_box(dy * dy), sum_box(dx * dy)
    return 0.001 * (xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy))


def edges(xp: ModuleType, steps: int, timed: Timed) -> float:
    image = random(xp, 1, 1536, 1536)
    with timed:
        for _ in range(steps):
            image[2:-2, 2:-2] -= find_corners(image)
    return float(image.sum())


def thin(xp: ModuleType, steps: int, timed: Timed) -> float:
    x = random(xp, 1, 6, 3000)
    w = (random(xp, 2, 3000, 3000) - 0.5) * 0.08
    bias = random(xp, 3, 3000) - 0.5
    with timed:
        for _ in range(steps):
            x = xp.maximum(x @ w * 0.5 + bias, 0)
    return float(x.sum())


def planes(xp: ModuleType, steps: int, timed: Timed) -> float:
    x = random(xp, 1, 3, 1200, 1200)
    with timed:
        for _ in range(steps):
            x = 0.9 * x + 0.1 * xp.tanh(x - x.mean(axis=1, keepdims=True)) + 0.05
    return float((x * x).sum())


def brackets(xp: ModuleType, steps: int, timed: Timed) -> float:
    """Does a whole diagonal of the table at once, so that Python itself does little."""
    n = 400
    total = 0.0
    with timed:
        for step in range(steps):
            size = xp.floor(random(xp, step, n + 1) * 90) + 10
            cost = xp.zeros((n, n))
            for length in range(1, n):
                i = xp.arange(n - length)[:, None]
                j, k = i + length, i + xp.arange(length)
                ways = cost[i, k] + cost[k + 1, j] + size[i] * size[k + 1] * size[j + 1]
                cost[i, j] = ways.min(axis=1, keepdims=True)
            total += float(cost[0, -1])
    return total


def make_dominant(xp: ModuleType, n: int) -> Array:
    return random(xp, 1, n, n) + n * xp.eye(n)


def factor_lu(a: Array) -> Array:
    n = len(a)
    for i in range(n):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[:j, j]) / a[j, j]
        for j in range(i, n):
            a[i, j] -= a[i, :i] @ a[:i, j]
    return a


def lu(xp: ModuleType, steps: int, timed: Timed) -> float:
    a = make_dominant(xp, 500)
    with timed:
        return float(sum(factor_lu(a + i)[-1, -1] for i in range(steps)))


def factor_cholesky(a: Array) -> Array:
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[j, :j]) / a[j, j]
        a[i, i] = math.sqrt(a[i, i] - a[i, :i] @ a[i, :i])
    return a


def cholesky(xp: ModuleType, steps: int, timed: Timed) -> float:
    a = make_dominant(xp, 600)
    with timed:
        return float(sum(factor_cholesky(a + i)[-1, -1] for i in range(steps)))


def substitute(a: Array, x: Array) -> Array:
    for i in range(len(x)):
        x[i] = (x[i] - a[i, :i] @ x[:i]) / a[i, i]
    return x


def solve(xp: ModuleType, steps: int, timed: Timed) -> float:
    a, x = make_dominant(xp, 1000), xp.ones(1000)
    with timed:
        for _ in range(steps):
            x = substitute(a, x + 1)
    return float(x.sum())


def decode(xp: ModuleType, steps: int, timed: Timed) -> float:
    width, layers, heads, hidden, vocabulary = 288, 6, 6, 768, 4096
    half = width // heads // 2

    def weights(seed: int, *shape: int) -> Array:
        return ((random(xp, seed, *shape) - 0.5) * math.sqrt(12 / shape[-1])).astype("float32")

    def norm(x: Array, gain: Array) -> Array:
        return x / math.sqrt(x @ x / width + 1e-5) * gain

    def rotate(x: Array, c: Array, s: Array) -> Array:
        left, right = x[:, :half], x[:, half:]
        return xp.concatenate([left * c - right * s, left * s + right * c], axis=1)

    embed = ((random(xp, 1, vocabulary, width) - 0.5) * 4).astype("float32")
    gains = (random(xp, 2, layers, 2, width) + 0.5).astype("float32")
    to_qkv, out = weights(3, layers, 3 * width, width), weights(4, layers, width, width)
    up, down = weights(5, layers, 2 * hidden, width), weights(6, layers, width, hidden)
    gain, head = (random(xp, 7, width) + 0.5).astype("float32"), weights(8, vocabulary, width)
    keys, values = xp.zeros((2, layers, heads, steps, 2 * half), "float32")
    logits, total = xp.zeros(vocabulary), 0.0
    with timed:
        for pos in range(steps):
            angle = pos * 10000 ** (-xp.arange(half) / half)
            c, s = xp.cos(angle).astype("float32"), xp.sin(angle).astype("float32")
            x = embed[logits.argmax()]
            for k in range(layers):
                qkv = (to_qkv[k] @ norm(x, gains[k, 0])).reshape(3, heads, -1)
                keys[k, :, pos], values[k, :, pos] = rotate(qkv[1], c, s), qkv[2]
                query = rotate(qkv[0], c, s) / math.sqrt(2 * half)
                scores = (keys[k, :, : pos + 1] @ query[:, :, None])[:, :, 0]
                e = xp.exp(scores - scores.max(axis=1, keepdims=True))
                share = e / e.sum(axis=1, keepdims=True)
                x = x + out[k] @ (share[:, None] @ values[k, :, : pos + 1]).reshape(-1)
                gate, rest = (up[k] @ norm(x, gains[k, 1])).reshape(2, -1)
                x = x + down[k] @ (gate / (1 + xp.exp(-gate)) * rest)
            logits = head @ norm(x, gain)
            total += float(logits.max())
    return total


WORKLOADS: dict[str, Workload] = {
    workload.__name__: workload
    for workload in [chain, softmax, heat, transpose, matmul, mlp, sieve]
    + [edges, thin, planes, brackets, lu, cholesky, solve, decode]
}
