"""Runs one workload that learns on PyTorch, and prints what jax_peer.py does.

With PEER_COMPILES set, the loss is under `torch.compile`. That unrolls loops, so it is left out for
those that have any. `pendulum` is left out altogether: one step takes seconds.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable

from learners import LEARNERS, Learner, Library
from workloads import Array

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
    began = time.perf_counter()
    for i in range(steps):
        optimizer.zero_grad()
        value = loss(LIBRARY, parameters, data[i % len(data)] if learner.has_batches else data)
        value.backward()
        optimizer.step()
    return float(value.detach()), (time.perf_counter() - began) * 1e3


def main() -> None:
    name, steps, compiles = sys.argv[1], int(sys.argv[2]), "PEER_COMPILES" in os.environ
    if name not in LEARNERS or name in ["pendulum", *["logdet", "recurrent"] * compiles]:
        return
    learner = LEARNERS[name]()
    loss = torch.compile(learner.loss) if compiles else learner.loss
    first_call = train(learner, loss, 1)[1]
    value, taken = train(learner, loss, steps)
    print(value, first_call, taken)


if __name__ == "__main__":
    main()
