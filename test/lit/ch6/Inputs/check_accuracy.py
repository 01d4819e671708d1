"""Compares the compiled math functions with NumPy's in extended precision, in this directory."""

import itertools
import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
COUNT = 50_001
random = np.random.default_rng(1)
HALF_SPECIAL = [0, 5e-324, 1e-310, 1e-20, 0.1, 0.5, 1, 2, 3, 4, 5, 709.7, 745, 1e17, 1e308, np.inf]
SPECIAL = np.array([*HALF_SPECIAL, *(-np.array(HALF_SPECIAL)), np.nan])


def spread(low: float, high: float) -> Array:
    """Of either sign, with magnitudes from 10^low to 10^high."""
    return np.array(10 ** random.uniform(low, high, COUNT) * random.choice([-1, 1], COUNT))


def run(call: str, x: Array, y: Array) -> Array:
    """On vectors, on one number at a time, and unoptimised: all must give the same bits."""
    np.save("x.npy", x)
    np.save("y.npy", y)
    convert = "f32" if x.dtype == np.float32 else "f64"
    program = f"""
      def f(x, y) {{ return {call}; }}
      def main() {{
        var x = {convert}(load("x.npy"));
        var y = {convert}(load("y.npy"));
        save("whole.npy", f(x, y));
        var i = 0;
        while i != dim(x, 0) {{ x[i] = f(x[i], y[i]); i += 1; }}
        save("each.npy", x);
      }}"""
    results = []
    engines: list[list[str]] = [[], ["-emit=jit"]]
    for options in engines:
        subprocess.run(["toyc-ch6", *options], input=program, text=True, check=True)
        results += [np.load("whole.npy"), np.load("each.npy")]
    for result in results:
        assert np.all(are_same(result, results[0])), f"the bits of {call} vary"
    return np.array(results[0])


def are_same(a: Array, b: Array) -> Array:
    return np.array(((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b)))


def check(call: str, function: Callable[..., Array], x: Array, y: Array, ulps: float) -> Array:
    actual = run(call, x, y)
    exact = function(x.astype(np.longdouble), y.astype(np.longdouble))
    rounded = exact.astype(x.dtype)
    errors = np.where(are_same(actual, rounded), 0, abs(actual - exact) / np.spacing(abs(rounded)))
    errors[(actual == 0) & (rounded == 0) & ~are_same(actual, rounded)] = np.inf
    worst = np.argmax(errors)
    print(f"{call}: {errors[worst]:.2f} ulp")
    assert actual.dtype == x.dtype
    assert errors[worst] <= ulps, (call, x[worst], y[worst], actual[worst], rounded[worst])
    return actual


def check_one_argument() -> None:
    quarter_turns = np.rint(spread(0, 14)) * (np.pi / 2)
    x = np.concatenate(
        [SPECIAL, spread(-320, 308), spread(-12, 3), spread(-1, 1), 1 + spread(-16, -1)]
        + [quarter_turns, quarter_turns + spread(-9, 0), random.uniform(-750, 750, COUNT)]
    )
    for name in ["exp", "log", "sin", "cos", "tanh"]:
        actual = check(f"{name}(x)", lambda x, _: np.array(getattr(np, name)(x)), x, x, 4)
        assert name in ["exp", "log"] or not np.any(abs(actual) > 1), name


def check_two_arguments() -> None:
    first, second = np.array(list(itertools.product(SPECIAL, SPECIAL))).T
    bases = abs(np.concatenate([spread(-308, 308), spread(-1, 1), 1 + spread(-15, -1)]))
    exponents = random.uniform(-750, 750, len(bases)) / np.log(bases)
    x = np.concatenate([first, bases, spread(-3, 3), spread(-3, 3)])
    y = np.concatenate([second, exponents, np.rint(spread(0, 2)), spread(-2, 1)])
    check("pow(x, y)", np.power, x, y, 4)
    for n in [2, 3, 4]:
        known = check(f"pow(x, {n})", np.power, x, np.full_like(x, n), 4)
        assert np.all(are_same(known, run("pow(x, y)", x, np.full_like(x, n))))

    powers = [(b, n) for b in range(-1000, 1000) for n in range(54) if abs(b**n) <= 2**53]
    x, y = np.array(powers, dtype=float).T
    assert list(run("pow(x, y)", x, y)) == [b**n for b, n in powers]

    tenths = np.arange(-999, 1000) * 0.1
    x = np.concatenate([first, spread(-320, 308), spread(-3, 20), tenths])
    y = np.concatenate([second, spread(-320, 308), spread(-3, 3), np.full_like(tenths, 0.1)])
    assert np.all(are_same(run("x % y", x, y), np.mod(x, y)))


def check_f32() -> None:
    edges = np.array([1e-45, 1e-39, 87.3, 88.7, 88.8, 103.9, 104, 3.4e38])
    special = np.concatenate([SPECIAL, edges, -edges]).astype(np.float32)
    quarter_turns = np.rint(spread(0, 8)) * (np.pi / 2)
    parts = [special, spread(-45, 38.5), spread(-5, 3), 1 + spread(-7, -1), quarter_turns]
    x = np.concatenate([*parts, random.uniform(-105, 90, COUNT)]).astype(np.float32)
    for name in ["exp", "log", "sin", "cos", "tanh"]:
        actual = check(f"{name}(x)", lambda x, _: np.array(getattr(np, name)(x)), x, x, 4)
        assert name in ["exp", "log"] or not np.any(abs(actual) > 1), name

    first, second = np.array(list(itertools.product(special, special))).T
    bases = abs(np.concatenate([spread(-38, 38), spread(-1, 1), 1 + spread(-6, -1)]))
    exponents = random.uniform(-105, 90, len(bases)) / np.log(bases)
    x = np.concatenate([first, bases, spread(-3, 3)]).astype(np.float32)
    y = np.concatenate([second, exponents, np.rint(spread(0, 2))]).astype(np.float32)
    check("pow(x, y)", np.power, x, y, 4)
    for n in [2, 3, 4]:
        known = check(f"pow(x, f32({n}))", np.power, x, np.full_like(x, n), 4)
        assert np.all(are_same(known, run("pow(x, y)", x, np.full_like(x, n))))
    assert np.all(are_same(run("x % y", x, y), np.mod(x, y)))
    assert np.all(are_same(run("sqrt(x) / y + x * y", x, y), np.sqrt(x) / y + x * y))


with np.errstate(all="ignore"):
    check_f32()
    check_one_argument()
    check_two_arguments()
