"""Runs one workload on JAX, with its whole loop under `jit`.

It prints the result, the milliseconds to compile, and the milliseconds of all steps; or nothing, if
it lacks the workload. It is a program of its own, since the Python that has JAX need not be the one
that runs the benchmark.
"""

import importlib
import sys
import time
from collections.abc import Callable

import numpy as np
from decoder import CACHE, CONTEXT, HALF, HEADS, LAYERS, Model, make_model
from learners import LEARNERS, Learner, Library
from workloads import Array, find_corners, make_dominant, random

jax = importlib.import_module("jax")
jax.config.update("jax_enable_x64", True)
jnp = importlib.import_module("jax.numpy")

# What the loop starts from, what it only reads, one step of it, and the number to print.
Program = tuple[Array, list[Array], Callable[..., Array], Callable[..., Array]]


def look_at(x: Array, i: Array, seen: Array) -> Array:
    """The state of a loop that tests one element of each step's result."""
    return x, seen | (x[i, -1 - i] > 1e100)


def chain() -> Program:
    def step(i: Array, state: Array, b: Array, c: Array) -> Array:
        a, seen = state
        return look_at(a + (a * b + c * c - a) * 0.01, i, seen)

    a, b, c = (random(np, seed, 4096, 4096) for seed in (1, 2, 3))
    return (a, False), [b, c], step, lambda state, b, c: state[0].sum()


def softmax() -> Program:
    def step(i: Array, state: Array, base: Array) -> Array:
        x, seen = state
        e = jnp.exp(x - x.max(axis=1, keepdims=True))
        return look_at(base + x * 0.9 - e / e.sum(axis=1, keepdims=True) * 50, i, seen)

    base = random(np, 1, 2048, 2048) * 4
    return (base, False), [base], step, lambda state, base: (state[0] * base).sum()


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


def edges() -> Program:
    def step(i: Array, image: Array) -> Array:
        return image.at[2:-2, 2:-2].add(-find_corners(image))

    return random(np, 1, 1536, 1536), [], step, lambda image: image.sum()


def thin() -> Program:
    def step(i: Array, x: Array, w: Array, bias: Array) -> Array:
        return jnp.maximum(x @ w * 0.5 + bias, 0)

    constants = [(random(np, 2, 3000, 3000) - 0.5) * 0.08, random(np, 3, 3000) - 0.5]
    return random(np, 1, 6, 3000), constants, step, lambda x, w, bias: x.sum()


def planes() -> Program:
    def step(i: Array, x: Array) -> Array:
        return 0.9 * x + 0.1 * jnp.tanh(x - x.mean(axis=1, keepdims=True)) + 0.05

    return random(np, 1, 3, 1200, 1200), [], step, lambda x: (x * x).sum()


def lu() -> Program:
    n = 500

    # JAX cannot slice by a loop's variable, so a product of slices is a loop too.
    def subtract_product(a: Array, i: Array, j: Array, length: Array) -> Array:
        return a[i, j] - jax.lax.fori_loop(0, length, lambda k, dot: dot + a[i, k] * a[k, j], 0.0)

    def factor_row(i: Array, a: Array) -> Array:
        def lower(j: Array, a: Array) -> Array:
            return a.at[i, j].set(subtract_product(a, i, j, j) / a[j, j])

        def upper(j: Array, a: Array) -> Array:
            return a.at[i, j].set(subtract_product(a, i, j, i))

        return jax.lax.fori_loop(i, n, upper, jax.lax.fori_loop(0, i, lower, a))

    def step(i: Array, total: Array, a: Array) -> Array:
        return total + jax.lax.fori_loop(0, n, factor_row, a + i)[-1, -1]

    return np.float64(0), [make_dominant(np, n)], step, lambda total, a: total


def decode() -> Program:
    def norm(x: Array, gain: Array) -> Array:
        return x * jax.lax.rsqrt((x * x).mean() + 1e-5) * gain

    def rotate(x: Array, c: Array, s: Array) -> Array:
        left, right = x[:, :HALF], x[:, HALF:]
        return jnp.concatenate([left * c - right * s, left * s + right * c], axis=1)

    # The shapes must be static, so it attends to the whole cache, and masks what is to come.
    def step(pos: Array, state: Array, m: Model) -> Array:
        token, total, old_caches = state
        x, c, s, caches = m.embed[token], m.cosines[pos], m.sines[pos], []
        for k, (keys, values) in enumerate(old_caches):
            query, key, value = (m.qkv[k] @ norm(x, m.gains[k, 0])).reshape(3, HEADS, -1)
            keys, values = keys.at[:, pos].set(rotate(key, c, s)), values.at[:, pos].set(value)
            caches.append((keys, values))
            scores = jnp.einsum("htd,hd->ht", keys, rotate(query, c, s)) / (2 * HALF) ** 0.5
            shares = jax.nn.softmax(jnp.where(jnp.arange(CONTEXT) <= pos, scores, -jnp.inf))
            x += m.out[k] @ jnp.einsum("ht,htd->hd", shares, values).reshape(-1)
            gate, rest = (m.up[k] @ norm(x, m.gains[k, 1])).reshape(2, -1)
            x += m.down[k] @ (jax.nn.silu(gate) * rest)
        logits = m.head @ norm(x, m.gain)
        return logits.argmax(), total + logits.max(), caches

    # Each layer has arrays of its own, since XLA would copy a slice before it multiplied by it.
    m = make_model()
    m = m._replace(qkv=list(m.qkv), out=list(m.out), up=list(m.up), down=list(m.down))
    empty = np.zeros(CACHE, "float32")
    return (np.int64(0), np.float64(0), [(empty, empty)] * LAYERS), [m], step, lambda s, m: s[1]


def normalize(x: Array, gain: Array) -> Array:
    x = x - x.mean(-1, keepdims=True)
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5) * gain


LIBRARY = Library(
    xp=jnp,
    repeat=lambda n, body, state: jax.lax.fori_loop(0, n, body, state),
    softmax=jax.nn.softmax,
    log_sum_exp=lambda x: jax.nn.logsumexp(x, axis=-1),
    gelu=jax.nn.gelu,
    norm=normalize,
    convolve=lambda x, w: jax.lax.conv_general_dilated(
        x, w, (1, 1), "VALID", dimension_numbers=("NHWC", "HWIO", "NHWC")
    ),
)


def learn(learner: Learner) -> Program:
    def step(i: Array, state: Array, data: Array) -> Array:
        parameters, m, v, _ = state
        batch = data[i % len(data)] if learner.has_batches else data
        value, g = jax.value_and_grad(lambda p: learner.loss(LIBRARY, p, batch))(parameters)
        if learner.uses_adam:
            m = [0.9 * a + 0.1 * b for a, b in zip(m, g)]
            v = [0.99 * a + 0.01 * b * b for a, b in zip(v, g)]
            first, second = (jnp.float32(1 - decay ** (i + 1)) for decay in (0.9, 0.99))
            g = [a / first / (jnp.sqrt(b / second) + 1e-8) for a, b in zip(m, v)]
        return [a - learner.rate * b for a, b in zip(parameters, g)], m, v, jnp.float64(value)

    zeros = [np.zeros_like(array) for array in learner.parameters] if learner.uses_adam else []
    start = (learner.parameters, zeros, zeros, np.float64(0))
    return start, [learner.data], step, lambda state, _: state[-1]


PROGRAMS = {
    program.__name__: program
    for program in [chain, softmax, heat, transpose, matmul, mlp, sieve]
    + [edges, thin, planes, lu, decode]
}


def main() -> None:
    name, steps = sys.argv[1], int(sys.argv[2])
    if name not in PROGRAMS | LEARNERS:
        return
    start, constants, step, finish = (
        PROGRAMS[name]() if name in PROGRAMS else learn(LEARNERS[name]())
    )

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
