"""Generates programs whose size tests the compiler, each with the number that it must print."""

import math
from collections.abc import Callable
from random import Random

import numpy as np
from workloads import Array, random

Program = tuple[str, float]
SIZE = 32


def make_literal(count: int) -> Program:
    values = random(np, 1, math.isqrt(count), math.isqrt(count))
    text = f"def main() {{\n  var x = {values.tolist()};\n  print(sum(x * transpose(x)));\n}}\n"
    return text, float((values * values.T).sum())


def with_rows(a: Array, i: int, rows: Array) -> Array:
    return np.concatenate([a[:i], rows, a[i + len(rows) :]])


# Each statement gives `a` a new value from tensors `a` and `b`, a fraction `k` and an index `i`.
# All of them keep values small, and none magnifies a rounding error much.
STATEMENTS: list[tuple[str, Callable[[Array, Array, float, int], Array]]] = [
    ("{a} = {a} * {k} + {b} * (1 - {k});", lambda a, b, k, i: a * k + b * (1 - k)),
    ("{a} = tanh({a} + {b} * {k});", lambda a, b, k, i: np.tanh(a + b * k)),
    ("{a} = cos({a} - transpose({b})) * {k};", lambda a, b, k, i: np.cos(a - b.T) * k),
    ("{a} = {a} @ {b} / 32 + {k};", lambda a, b, k, i: a @ b / 32 + k),
    ("{a} -= mean({b}, 0) * {k};", lambda a, b, k, i: a - b.mean(0) * k),
    ("{a} /= 1 + max(abs({b})) * {k};", lambda a, b, k, i: a / (1 + abs(b).max() * k)),
    ("{a} = maximum({a} * {k}, {b}[{i}]);", lambda a, b, k, i: np.maximum(a * k, b[i])),
    ("{a} = blend({a}, {b}, {k});", lambda a, b, k, i: np.sqrt(a * a * k + b * b * (1 - k))),
    ("{a}[{i}:{i} + 2] = {b}[:2] * {k};", lambda a, b, k, i: with_rows(a, i, b[:2] * k)),
    ("if {b}[{i}, 0] > {k} {{ {a} *= {k}; }}", lambda a, b, k, i: a * k if b[i, 0] > k else a),
    ("for j in range(2) {{ {a} = sin({a}) + {k}; }}", lambda a, b, k, i: np.sin(np.sin(a) + k) + k),
]


def make_statements(count: int) -> Program:
    """Every fifth statement adds to a total, so that little of the program is dead."""
    choices = Random(1)
    values = {f"v{seed}": random(np, seed, SIZE, SIZE) for seed in range(8)}
    lines = [f"var v{seed} = random({seed}, {SIZE}, {SIZE});" for seed in range(8)]
    lines.append("var total = 0;")
    total = 0.0
    while len(lines) < count - 1:
        a, b = choices.sample(list(values), 2)
        if len(lines) % 5 == 0:
            lines.append(f"total += sum({a} * {b});")
            total += (values[a] * values[b]).sum()
            continue
        template, evaluate = choices.choice(STATEMENTS)
        k, i = round(choices.uniform(0.1, 0.9), 4), choices.randrange(SIZE - 1)
        lines.append(template.format(a=a, b=b, k=k, i=i))
        values[a] = evaluate(values[a], values[b], k, i)
    body = "\n  ".join([*lines, "print(total);"])
    blend = "def blend(a, b, k) { return sqrt(a * a * k + b * b * (1 - k)); }"
    return f"{blend}\ndef main() {{\n  {body}\n}}\n", total


def make_functions(count: int) -> Program:
    """Each function calls the one before it in its group of ten, and main calls the groups."""
    lines, calls, total = [], [], 0.0
    x = y = np.arange(6.0)
    for i in range(count):
        inner = f"f{i - 1}(x)" if i % 10 else "x"
        lines.append(f"def f{i}(x) {{ return cos({inner} * {i % 7} / 7) + x / {i + 1}; }}")
        y = np.cos((y if i % 10 else x) * (i % 7) / 7) + x / (i + 1)
        if i % 10 == 9:
            calls.append(f"  total += sum(f{i}(range(6)));")
            total += y.sum()
    return "\n".join([*lines, "def main() {", "  var total = 0;", *calls, "print(total); }"]), total


# How to make each program, and its smaller size: in elements, statements or functions.
PROGRAMS: dict[str, tuple[Callable[[int], Program], int]] = {
    "literal": (make_literal, 256 * 256),
    "statements": (make_statements, 1000),
    "functions": (make_functions, 1000),
}
