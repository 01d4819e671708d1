"""Runs one workload on JAX, in f64 and with its whole loop under `jit`.

It prints the result, the milliseconds to compile, and the milliseconds of all steps. It is a
program of its own, since the Python that has JAX need not be the one that runs the benchmark.
"""

import importlib
import sys
import time
from collections.abc import Callable

import numpy as np
from workloads import Array, random

jax = importlib.import_module("jax")
jax.config.update("jax_enable_x64", True)
jnp = importlib.import_module("jax.numpy")

# What the loop starts from, what it only reads, one step of it, and the number to print.
Program = tuple[Array, list[Array], Callable[..., Array], Callable[..., Array]]


def chain() -> Program:
    a, b, c = (random(np, seed, 4096, 4096) for seed in (1, 2, 3))
    return a, [b, c], lambda i, a, b, c: a + (a * b + c * c - a) * 0.01, lambda a, b, c: a.sum()


def softmax() -> Program:
    def step(i: Array, x: Array, base: Array) -> Array:
        e = jnp.exp(x - x.max(axis=1, keepdims=True))
        return base + x * 0.9 - e / e.sum(axis=1, keepdims=True) * 50

    base = random(np, 1, 2048, 2048) * 4
    return base, [base], step, lambda x, base: (x * base).sum()


def heat() -> Program:
    def step(i: Array, u: Array) -> Array:
        inner = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) * 0.25
        return u.at[1:-1, 1:-1].set(inner)

    return random(np, 1, 1024, 1024), [], step, lambda u: (u * u).sum()


def transpose() -> Program:
    a, b = (random(np, seed, 2048, 2048) for seed in (1, 2))
    return a, [b], lambda i, a, b: a.T * b.T + b * 0.5, lambda a, b: (a * b).sum()


def matmul() -> Program:
    b = (random(np, 2, 1024, 1024) - 0.5) * 0.108
    return random(np, 1, 1024, 1024), [b], lambda i, a, b: a @ b, lambda a, b: (a * a).sum()


def mlp() -> Program:
    def step(i: Array, net: Array, x: Array, y: Array) -> Array:
        w1, b1, w2 = net
        h = jnp.tanh(x @ w1 + b1)
        miss = (h @ w2 - y) / len(x)
        back = miss @ w2.T * (1 - h * h)
        return w1 - 0.01 * (x.T @ back), b1 - 0.01 * back.sum(axis=0), w2 - 0.01 * (h.T @ miss)

    w1, w2 = (random(np, 3, 128, 256) - 0.5) * 0.2, (random(np, 4, 256, 10) - 0.5) * 0.2
    data = [random(np, 1, 512, 128) - 0.5, random(np, 2, 512, 10)]
    return (w1, np.zeros(256), w2), data, step, lambda net, x, y: (net[2] * net[2]).sum() * 1e5


def sieve() -> Program:
    n = 500_000

    def visit(i: Array, state: Array) -> Array:
        def strike(inner: Array) -> Array:
            j, prime = inner
            return j + i, prime.at[j].set(0)

        # Each turn reads the next turn's element last. Otherwise XLA copies `prime` every time.
        prime, found, total = state
        first = jnp.where(found != 0, i * i, n)
        _, prime = jax.lax.while_loop(lambda inner: inner[0] < n, strike, (first, prime))
        return prime, prime[i + 1], total + found

    def step(i: Array, total: Array) -> Array:
        return jax.lax.fori_loop(2 + i % 2, n, visit, (jnp.ones(n), 1.0, total))[2]

    return np.float64(0), [], step, lambda total: total


PROGRAMS = {f.__name__: f for f in (chain, softmax, heat, transpose, matmul, mlp, sieve)}


def main() -> None:
    start, constants, step, finish = PROGRAMS[sys.argv[1]]()
    steps = int(sys.argv[2])

    def loop(start: Array, constants: list[Array]) -> Array:
        return jax.lax.fori_loop(0, steps, lambda i, state: step(i, state, *constants), start)

    arguments = jax.block_until_ready(jax.device_put((start, constants)))
    # The first compilation also starts XLA, which is no part of compiling this program.
    jax.jit(lambda x: x + 1)(1.0)
    began = time.perf_counter()
    compiled = jax.jit(loop).lower(*arguments).compile()
    ready = time.perf_counter()
    final = jax.block_until_ready(compiled(*arguments))
    ended = time.perf_counter()
    print(float(finish(final, *constants)), (ready - began) * 1e3, (ended - ready) * 1e3)


if __name__ == "__main__":
    main()
