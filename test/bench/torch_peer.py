"""Runs one workload on PyTorch, and prints what jax_peer.py does.

With PEER_COMPILES set, the loss, or the step of `decode`, is under `torch.compile`. That unrolls
loops, so it is left out for those that have long ones. `pendulum` is left out altogether: its 200
steps take seconds each.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from decoder import CACHE, CONTEXT, HEADS, LAYERS, WIDTH, Model, make_model
from learners import LEARNERS, Learner, Library
from workloads import Array, factor_lu, make_dominant

torch = importlib.import_module("torch")
functional = torch.nn.functional


def repeat(count: int, body: Callable[[Array, Array], Array], state: Array) -> Array:
    for i in range(count):
        state = body(i, state)
    return state


def convolve(x: Array, w: Array) -> Array:
    return functional.conv2d(x.permute(0, 3, 1, 2), w.permute(3, 2, 0, 1)).permute(0, 2, 3, 1)


LIBRARY = Library(
    xp=torch,
    repeat=repeat,
    softmax=lambda x: x.softmax(-1),
    log_sum_exp=lambda x: x.logsumexp(-1),
    gelu=lambda x: functional.gelu(x, approximate="tanh"),
    norm=lambda x, gain: functional.layer_norm(x, gain.shape, gain),
    convolve=convolve,
)


def train(learner: Learner, loss: Callable[..., Array], steps: int) -> tuple[float, float]:
    """The last loss, and the milliseconds of all steps."""
    parameters = [torch.tensor(array, requires_grad=True) for array in learner.parameters]
    data = torch.tensor(learner.data)
    if learner.uses_adam:
        optimizer = torch.optim.Adam(parameters, learner.rate, betas=(0.9, 0.99), fused=True)
    else:
        optimizer = torch.optim.SGD(parameters, abs(learner.rate), maximize=learner.rate < 0)
    float(data.sum())  # On a GPU, reading a number waits for all that came before.
    began = time.perf_counter()
    for i in range(steps):
        optimizer.zero_grad()
        value = loss(LIBRARY, parameters, data[i % len(data)] if learner.has_batches else data)
        value.backward()
        optimizer.step()
    return float(value.detach()), (time.perf_counter() - began) * 1e3


def lu(steps: int) -> tuple[float, float]:
    a = torch.tensor(make_dominant(np, 500))
    began = time.perf_counter()
    with torch.inference_mode():
        total = float(sum(factor_lu(a + i)[-1, -1] for i in range(steps)))
    return total, (time.perf_counter() - began) * 1e3


def rotate(x: Array, c: Array, s: Array) -> Array:
    left, right = x.chunk(2, -1)
    return torch.cat([left * c - right * s, left * s + right * c], -1)


def find_logits(m: Model, caches: Array, token: Array, pos: Array) -> Array:
    """Given `pos` as a tensor, it masks the cache and does not slice it, to keep shapes static."""
    x, c, s = m.embed[token].view(WIDTH), m.cosines[pos], m.sines[pos]
    is_static = torch.is_tensor(pos)
    mask = (torch.arange(CONTEXT) <= pos)[None] if is_static else None
    for k, (keys, values) in enumerate(caches):
        qkv = (m.qkv[k] @ functional.rms_norm(x, [WIDTH], m.gains[k, 0], 1e-5)).view(3, HEADS, -1)
        query, key = rotate(qkv[:2], c, s)[:, :, None]
        place, seen = (pos, CONTEXT) if is_static else (slice(pos, pos + 1), pos + 1)
        keys[:, place], values[:, place] = key, qkv[2, :, None]
        mixed = functional.scaled_dot_product_attention(
            query[None], keys[None, :, :seen], values[None, :, :seen], mask
        )
        x = x.addmv(m.out[k], mixed.reshape(WIDTH))
        gate, rest = (m.up[k] @ functional.rms_norm(x, [WIDTH], m.gains[k, 1], 1e-5)).chunk(2)
        x = x.addmv(m.down[k], functional.silu(gate) * rest)
    return m.head @ functional.rms_norm(x, [WIDTH], m.gain, 1e-5)


def decode(forward: Callable[..., Array], steps: int) -> tuple[float, float]:
    m = Model(*map(torch.tensor, make_model()))
    caches = [(torch.zeros(CACHE), torch.zeros(CACHE)) for _ in range(LAYERS)]
    positions = range(steps) if forward is find_logits else torch.arange(steps)[:, None]
    token, total = torch.tensor([0]), 0.0
    began = time.perf_counter()
    with torch.no_grad():
        for pos in positions:
            best, token = forward(m, caches, token, pos).max(0, keepdim=True)
            total += float(best)
    return total, (time.perf_counter() - began) * 1e3


def main() -> None:
    name, steps, compiles = sys.argv[1], int(sys.argv[2]), "PEER_COMPILES" in os.environ
    if name == "pendulum" or (compiles and name in ["logdet", "recurrent", "lu"]):
        return
    prepare = torch.compile if compiles else lambda function: function
    run: Callable[[int], tuple[float, float]]
    if name in LEARNERS:
        learner = LEARNERS[name]()
        run = partial(train, learner, prepare(learner.loss))
    elif name == "decode":
        run = partial(decode, prepare(find_logits))
    elif name == "lu":
        run = lu
    else:
        return
    first_call = 0.0 if name == "lu" else run(1)[1]  # One step of `lu` takes seconds.
    value, taken = run(steps)
    print(value, first_call, taken)


if __name__ == "__main__":
    main()
