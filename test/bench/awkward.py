"""Times operations at awkward sizes beside NumPy, so that no gain hangs on a round number."""

import time
from collections.abc import Callable

import numpy as np
from measure import time_source
from workloads import Array, random

SHAPES = [(1000, 1000), (1023, 1023), (37, 5000)]
STEPS = 400  # Enough that making the inputs, which only toyc is timed for, hardly counts.


def relax(x: Array, a: Array, b: Array) -> Array:
    x[1:-1, 1:-1] = (x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) * 0.25
    return x


def normalize(e: Array) -> Array:
    return e / e.sum(axis=1, keepdims=True)


# What `x` starts as, one step in Toy, and the same in NumPy. `a` is m x n, and `b` is n x m.
# Each step needs the one before, so that none can be skipped.
FORMS: dict[str, tuple[str, str, Callable[[Array, Array, Array], Array]]] = {
    "element-wise": ("m, n", "x = x * a + 0.5 * a;", lambda x, a, b: x * a + 0.5 * a),
    "softmax": (
        "m, n",
        "var e = exp(x + a); x = e / reshape(sum(e, 1), m, 1);",
        lambda x, a, b: normalize(np.exp(x + a)),
    ),
    "stencil": (
        "m, n",
        "x[1:-1, 1:-1] = (x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) * 0.25;",
        relax,
    ),
    "transpose": ("m, n", "x = x * transpose(b) + a;", lambda x, a, b: x * b.T + a),
    "product": ("m, m", "x = x @ a @ b * (4 / m / n);", lambda x, a, b: x @ a @ b * (4 / a.size)),
    "matrix-vector": (
        "n",
        "x = b @ (a @ x) * (4 / m / n);",
        lambda x, a, b: b @ (a @ x) * (4 / a.size),
    ),
    "vector-matrix": (
        "m",
        "x = x @ a @ b * (4 / m / n);",
        lambda x, a, b: x @ a @ b * (4 / a.size),
    ),
    "sum, axis 0": ("m, n", "x[0] = sum(x, 0) / m;", lambda x, a, b: put(x, 0, x.mean(0))),
    "max, axis 1": (
        "m, n",
        "x[:, 0] = max(x, 1) / 2;",
        lambda x, a, b: put(x.T, 0, x.max(1) / 2).T,
    ),
}


def put(x: Array, row: int, values: Array) -> Array:
    x[row] = values
    return x


def compare(toyc: str, name: str, m: int, n: int, runs: int) -> float:
    start, statement, step = FORMS[name]
    steps = STEPS // 50 if name == "product" and m == n else STEPS
    source = f"""def main() {{
      var m = {m}; var n = {n};
      var a = random(1, m, n); var b = random(2, n, m); var x = random(3, {start});
      for i in range({steps}) {{ {statement} }}
      print(mean(x));
    }}"""
    a, b = random(np, 1, m, n), random(np, 2, n, m)
    ours, theirs = [], []
    for _ in range(runs):
        x = random(np, 3, *({"m": m, "n": n}[size] for size in start.split(", ")))
        began = time.perf_counter()
        for _ in range(steps):
            x = step(x, a, b)
        theirs.append((time.perf_counter() - began) * 1e3)
        time.sleep(0.2)  # OpenBLAS's threads spin for a while after a call, and would take a core.
        ours.append(time_source([toyc], source, float(x.mean())).run)
    return min(theirs) / min(ours)


def time_awkward_sizes(toyc: str, runs: int) -> None:
    print(f"\n{'times NumPy':<14}" + "".join(f"{f'{m} x {n}':>13}" for m, n in SHAPES))
    for name in FORMS:
        ratios = [compare(toyc, name, m, n, runs) for m, n in SHAPES]
        print(f"{name:<14}" + "".join(f"{ratio:>13.2f}" for ratio in ratios), flush=True)
