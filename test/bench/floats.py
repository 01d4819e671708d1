"""Times each kind of operation in f32 and in f64, and NumPy's in both."""

import time
from collections.abc import Callable

import numpy as np
from measure import judge, time_source
from workloads import Array, random


def mark(x: Array, value: Array) -> Array:
    x[0, 0] = value
    return x


# The side of `x` and `a`, the steps, one step in Toy, and the same in NumPy. Each step needs the
# one before, so that none can be skipped.
FORMS: dict[str, tuple[int, int, str, Callable[[Array, Array], Array]]] = {
    "element-wise": (1000, 1500, "x = x * a + 0.5 * a;", lambda x, a: x * a + 0.5 * a),
    "exp": (1000, 300, "x = exp(-x * a);", lambda x, a: np.exp(-x * a)),
    "sum": (1000, 3000, "x[0, 0] = mean(x);", lambda x, a: mark(x, x.mean())),
    "max": (1000, 3000, "x[0, 0] = max(x) / 2;", lambda x, a: mark(x, x.max() / 2)),
    "argmax": (1000, 3000, "x[0, 0] = argmax(x) / 2e6;", lambda x, a: mark(x, x.argmax() / 2e6)),
    "product": (1024, 20, "x = x @ a / 512;", lambda x, a: x @ a / 512),
}
GAIN = 1.8


def compare(toyc: str, name: str, element: str, runs: int) -> tuple[float, float]:
    """The milliseconds of a step, on toyc and on NumPy."""
    side, steps, statement, step = FORMS[name]
    source = f"""def main() {{
      var a = {element}(random(1, {side}, {side})); var x = {element}(random(2, {side}, {side}));
      for i in range({steps}) {{ {statement} }}
      print(mean(x));
    }}"""
    a, start = (random(np, seed, side, side).astype(f"float{element[1:]}") for seed in (1, 2))
    ours, theirs = [], []
    for _ in range(runs):
        x = start.copy()
        began = time.perf_counter()
        for _ in range(steps):
            x = step(x, a)
        theirs.append((time.perf_counter() - began) * 1e3)
        time.sleep(0.2)  # OpenBLAS's threads spin for a while after a call, and would take a core.
        ours.append(time_source([toyc], source, float(x.mean()), tolerance=1e-4).run)
    return min(ours) / steps, min(theirs) / steps


def time_element_types(toyc: str, runs: int) -> None:
    print(f"\n{'':<14}{'ms a step':>16}{'times NumPy':>16}")
    print(f"{'':<14}" + f"{'f64':>8}{'f32':>8}" * 2 + "  f32's gain")
    for name in FORMS:
        wide, narrow = (compare(toyc, name, element, runs) for element in ("f64", "f32"))
        figures = [wide[0], narrow[0], wide[1] / wide[0], narrow[1] / narrow[0]]
        gain = wide[0] / narrow[0]
        verdict = f"  {gain:.2f}x ({GAIN}x: {judge(gain >= GAIN)})"
        print(
            f"{name:<14}" + "".join(f"{figure:>8.2f}" for figure in figures) + verdict, flush=True
        )
