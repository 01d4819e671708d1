#!/usr/bin/env python3
"""Writes the program of a seed in which nests feed one another, as they do in groups.

All of its numbers are small and whole, so a sum is exact in any order.
"""

import math
import random
import sys
from dataclasses import dataclass


@dataclass
class Tensor:
    text: str
    shape: list[int]


def join(parts: list[int] | list[str]) -> str:
    return ", ".join(map(str, parts))


class Pipeline:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.tensors: list[Tensor] = []

    def fresh(self, shape: list[int]) -> Tensor:
        text = f"floor(random({self.random.randrange(99)}, {join(shape)}) * 9)"
        return self.define(Tensor(text, shape))

    def define(self, value: Tensor) -> Tensor:
        self.tensors.append(Tensor(f"t{len(self.tensors)}", value.shape))
        self.lines.append(f"var {self.tensors[-1].text} = {value.text};")
        return self.tensors[-1]

    def pick(self) -> Tensor:
        return self.random.choice(self.tensors + self.tensors[-1:] * 6 + self.tensors[-2:] * 2)

    def window(self, x: Tensor, shape: list[int]) -> str:
        return f"{x.text}[{join([self.slice(*sizes) for sizes in zip(x.shape, shape)])}]"

    def slice(self, whole: int, size: int) -> str:
        steps = [s for s in [1] * 12 + [-1, 2, -2, 3] if (size - 1) * abs(s) < whole]
        step = self.random.choice(steps)
        low = self.random.randint(0, whole - 1 - (size - 1) * abs(step))
        high = low + (size - 1) * abs(step)
        return f"{low}:{high + 1}:{step}" if step > 0 else f"{high}:{low - 1 if low else ''}:{step}"

    def operand(self, shape: list[int]) -> str:
        """A window of some tensor that is large enough, perhaps transposed."""
        for _ in range(9):
            x = self.pick()
            if self.random.random() < 0.1:
                x = Tensor(f"transpose({x.text})", x.shape[::-1])
            if len(x.shape) == len(shape) and all(a >= b for a, b in zip(x.shape, shape)):
                return self.window(x, shape)
        return self.fresh(shape).text

    def combine(self, shape: list[int]) -> str:
        form = self.random.choice(
            ["({} + {} * {}) % 11", "maximum({}, {}) - {} % 3", "where({} > 4, {}, 9 - {})"]
        )
        return form.format(*(self.operand(shape) for _ in range(3)))

    def shrink(self, x: Tensor) -> list[int]:
        return [max(1, size - self.random.choice([0, 0, 0, 1, 2])) for size in x.shape]

    def stencil(self, x: Tensor) -> None:
        shape = self.shrink(x)
        self.define(Tensor(self.combine(shape), shape))

    def update(self, _last: Tensor) -> None:
        x = self.random.choice(self.tensors)
        shape = self.shrink(x)
        value = self.combine(shape)
        self.lines.append(f"{self.window(x, shape)} {self.random.choice(['=', '-='])} {value};")

    def reduce(self, x: Tensor) -> None:
        name = self.random.choice(["sum", "sum", "sum", "max", "min", "argmax", "argmin"])
        axis = self.random.randrange(len(x.shape))
        kept = [*x.shape[:axis], 1, *x.shape[axis + 1 :]]
        text = f"{name}({x.text}, axis={axis}, keepdims=1)"
        if self.random.random() < 0.3:
            self.lines.append(f"total += {name}({x.text});")
        elif self.random.random() < 0.7:
            self.define(Tensor(f"({x.text} + {text}) % 13", x.shape))
        else:
            self.define(Tensor(f"{text} % 13", kept))

    def multiply(self, x: Tensor) -> None:
        if len(x.shape) < 2:
            return
        columns: list[int] = self.random.choice([[], [self.random.randint(1, 19)]])
        batch: list[int] = self.random.choice([[], x.shape[:-2]]) if columns else []
        other = self.operand([*batch, x.shape[-1], *columns])
        self.define(Tensor(f"({x.text} @ {other}) % 7", [*x.shape[:-1], *columns]))

    def rearrange(self, x: Tensor) -> None:
        axis = self.random.randrange(len(x.shape))
        size = x.shape[axis]
        longer = [*x.shape[:axis], 2 * size, *x.shape[axis + 1 :]]
        order = self.random.sample(range(len(x.shape)), len(x.shape))
        forms = [
            Tensor(f"concat({x.text}, {self.operand(x.shape)}, axis={axis})", longer),
            Tensor(f"take({x.text}, range({-size}, {size}) * 7 % {size} - 1, {axis})", longer),
            Tensor(f"cumsum({x.text}[None], {axis + 1})[0, ...] % 9", x.shape),
            Tensor(f"transpose({x.text}, {join(order)})", [x.shape[i] for i in order]),
        ]
        self.define(self.random.choice(forms))

    def sweep(self, x: Tensor) -> None:
        """A loop of scalars, whose reads may or may not meet the element that it updates."""
        size = x.shape[-1]
        row = "".join(f"{self.random.randrange(whole)}, " for whole in x.shape[:-1])
        fixed = f"{x.text}[{row}opaque({self.random.randrange(-size, size)})]"
        index = self.random.choice(["k", "k - 1", "-k", f"{size - 1} - k"])
        step = f"{fixed} = ({fixed} + {x.text}[{row}{index}]) % 17;"
        jump = self.random.choice(["break", "continue"])
        guarded = [f"if k % 3 {{ {step} }}", f"if k % 5 == 4 {{ {jump}; }} {step}"]
        step = self.random.choice([step, step, *guarded])
        unknown = f"opaque({self.random.randrange(size)})"
        first = self.random.choice(["0", str(min(1, size - 1)), unknown])
        bounds = [first, f"opaque({self.random.randint(0, size)})"]
        bounds += self.random.choice([[], [], ["2"], ["-1"], ["opaque(-2)"], ["opaque(3)"]])
        self.lines.append(f"for k in range({join(bounds)}) {{")
        self.lines += [step, "}"]

    def pass_row(self, x: Tensor) -> None:
        self.lines.append(f"var row{len(self.lines)} = {x.text}[opaque(-1)];")
        row = f"row{len(self.lines) - 1}"
        if self.random.random() < 0.3:
            self.update(x)
        self.lines.append(f"total += look({row}, 1);")


def generate_pipeline(seed: int) -> str:
    p = Pipeline(seed)
    rank = p.random.choice([1, 2, 2, 2, 3])
    p.fresh([p.random.randint(2, [150, 27, 9][rank - 1]) for _ in range(rank)])
    steps = [p.stencil] * 4 + [p.reduce] * 3 + [p.update, p.multiply] * 2 + [p.sweep, p.pass_row]
    steps += [p.rearrange]
    for _ in range(p.random.randint(2, 7)):
        p.random.choice(steps)(p.pick())
    for x in p.tensors:
        if x is p.tensors[-1] or p.random.random() < 0.2:
            weights = f"reshape(range({math.prod(x.shape)}), {join(x.shape)})"
            p.lines.append(f"print(total, sum({x.text} * {weights}));")
    if p.random.random() < 0.3:
        p.lines = ["for turn in range(opaque(2)) {", *p.lines, "}"]
    return "\n".join([PRELUDE, "def main() {", "var total = 0;", *p.lines, "}", ""])


PRELUDE = """\
def opaque(n) { if n > 999 { return opaque(n - 1); } return n; }
def look(x, n) { if n > 0 { return look(x, n - 1); } return sum(x) + max(x); }"""

if __name__ == "__main__":
    print(generate_pipeline(int(sys.argv[1])), end="")
