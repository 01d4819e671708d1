"""python_calls.py BUILD: what the Python package costs, beside JAX if this Python has it."""

import importlib
import importlib.util
import os
import resource
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

FIRST_CALL = "import toyc; toyc.compile('def f(x) { return x * 2; }').f([1.0, 2.0])"


def time_process(code: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True)
    return time.perf_counter() - start


def report_best(unit: str, scale: float, timers: dict[str, Callable[[], float]]) -> None:
    """The first is ours. They take turns, so that a busy moment is unfair to none."""
    rounds = [[timer() for timer in timers.values()] for _ in range(7)]
    best = [min(times) for times in zip(*rounds)]
    for name, seconds in zip(timers, best):
        print(f"  {name:<44}{seconds * scale:8.1f} {unit}{seconds / best[0]:7.2f}x")


def time_calls(toyc: Any, jax: Any) -> None:
    def make_timer(call: Callable[[], object]) -> Callable[[], float]:
        np.testing.assert_array_equal(np.asarray(call()), x * 2)
        return lambda: timeit.timeit(call, number=10_000) / 10_000

    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    ours = toyc.compile("def f(x) { return x * 2; }").f
    calls = {"toyc": lambda: ours(x)}
    if jax:
        theirs, placed = jax.jit(lambda x: x * 2), jax.device_put(x)
        calls["JAX, from NumPy to NumPy"] = lambda: np.asarray(theirs(x))
        calls["JAX, on its own arrays"] = lambda: theirs(placed).block_until_ready()
    print("A cached call on a small array")
    report_best("us", 1e6, {name: make_timer(call) for name, call in calls.items()})


def measure_copies(toyc: Any) -> None:
    def get_peak() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10

    program = toyc.compile("def last(x) { return x[-1]; } def twice(x) { return x * 2; }")
    x = np.ones(2**27)
    print("Growth of the peak memory, as a share of one array of 1 GiB")
    for name, function in [("to pass it in", program.last), ("to return another", program.twice)]:
        before = get_peak()
        function(x)
        print(f"  {name:<44}{(get_peak() - before) / x.nbytes:8.2f}")


def main() -> None:
    os.environ["PYTHONPATH"] = os.path.join(sys.argv[1], "python")
    sys.path.insert(0, os.environ["PYTHONPATH"])
    has_jax = importlib.util.find_spec("jax")
    starts = {"import toyc, compile and call": FIRST_CALL}
    starts |= {"import jax": "import jax"} if has_jax else {}
    print("A new process")
    report_best("ms", 1e3, {name: partial(time_process, code) for name, code in starts.items()})
    toyc = importlib.import_module("toyc")
    time_calls(toyc, has_jax and importlib.import_module("jax"))
    measure_copies(toyc)


if __name__ == "__main__":
    main()
