#!/usr/bin/env python3
"""Writes the program of a seed in which sizes are found at run time, and may be 0 or 1.

It mixes f32 with f64, and passes tensors through structs, joins and jumps. All of its numbers are
small and whole, so they are exact in either type. Some programs end in a size that does not fit.
"""

import math
import random
import sys

from pipelines import Tensor, join

PRELUDE = """\
import "std.toy";
var one = 3 - 2;
struct Pair { var left; var right; }
def opaque(n) { if n > 1e9 { return opaque(n - 1); } return n; }
def look(x, n) { if n > 0 { return look(x, n - 1); } return sum(x); }
def halves(v, lo, hi) {
  if hi - lo <= 1 { return v[lo:hi]; }
  var mid = floor((lo + hi) / 2);
  return concat(halves(v, mid, hi), halves(v, lo, mid));
}
def weigh(x) { return sum(reshape(x, -1) * range(dim(reshape(x, -1), 0))); }
def bits(x) { return 64 - 32 * (cast_like(16777217, x) != 16777217); }"""


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.tensors: list[Tensor] = []

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def size(self, most: int) -> int:
        return self.random.choice([0, 1, 2, 3, *(self.random.randint(2, most) for _ in range(9))])

    def spell(self, number: int) -> str:
        return self.random.choice([f"{number}", f"opaque({number})", f"zero + {number}"])

    def define(self, text: str, shape: list[int]) -> Tensor:
        self.tensors.append(Tensor(f"t{len(self.tensors)}", shape))
        self.lines.append(f"var {self.tensors[-1].text} = {text};")
        return self.tensors[-1]

    def fresh(self, shape: list[int]) -> Tensor:
        sizes = "".join(f", {self.spell(size)}" for size in shape)
        text = f"floor(random({self.random.randrange(99)}{sizes}) * 9)"
        return self.define(f"f32({text})" if self.chance(0.6) else text, shape)

    def pick(self) -> Tensor:
        return self.random.choice(self.tensors + self.tensors[-1:] * 4)

    def bound(self, index: int, whole: int) -> str:
        if index < whole and self.chance(0.3):
            # Not `zero + ...`, which could make a window, and that has no negative start.
            return self.random.choice(["{}", "opaque({})"]).format(index - whole)
        return self.spell(index)

    def slice(self, whole: int, size: int) -> str:
        step = self.random.choice(
            [s for s in [1] * 6 + [-1, -1, 2, -2, 3] if (size - 1) * abs(s) < whole]
        )
        if size == 0:
            if whole == 0:
                return self.random.choice([":", "::-1", "zero:", ":0"])
            low, high = sorted(self.random.randrange(whole) for _ in range(2))
            start, stop = (high, low) if step > 0 else (low, high)
            return f"{self.bound(start, whole)}:{self.bound(stop, whole)}:{step}"
        low = self.random.randint(0, whole - 1 - (size - 1) * abs(step))
        high = low + (size - 1) * abs(step)
        if step == 1 and self.chance(0.25):
            length = self.random.choice([f"{size}", f"(zero + {size})"])
            windows = [
                f"zero + {low} : zero + {low} + {length}",
                f"{low} - zero : {high + 1} - zero",
            ]
            return self.random.choice(windows)
        first = "" if low == 0 and self.chance(0.5) else self.bound(low, whole)
        if step > 0:
            stop_text = (
                "" if high == whole - 1 and self.chance(0.5) else self.bound(high + 1, whole)
            )
            return f"{first}:{stop_text}" + (f":{step}" if step > 1 else "")
        return f"{self.bound(high, whole)}:{self.bound(low - 1, whole) if low else ''}:{step}"

    def window(self, x: Tensor, shape: list[int]) -> str:
        return f"{x.text}[{join([self.slice(*sizes) for sizes in zip(x.shape, shape)])}]"

    def operand(self, shape: list[int]) -> str:
        for _ in range(9):
            x = self.pick()
            if self.chance(0.15):
                x = Tensor(f"transpose({x.text})", x.shape[::-1])
            if len(x.shape) == len(shape) and all(a >= b for a, b in zip(x.shape, shape)):
                return x.text if x.shape == shape and self.chance(0.5) else self.window(x, shape)
        return self.fresh(shape).text

    def shrink(self, x: Tensor) -> list[int]:
        return [max(0, size - self.random.choice([0, 0, 0, 1, 2, 5])) for size in x.shape]

    def combine(self, shape: list[int]) -> str:
        form = self.random.choice(
            ["({} + {} * {}) % 11", "maximum({}, {}) - {} % 3", "where({} > 4, {}, 9 - {})"]
        )
        operands = [self.operand(shape) for _ in range(3)]
        if len(shape) > 1 and self.chance(0.3):
            operands[1] = self.random.choice(
                [self.operand(shape[1:]), self.operand(shape[:-1]) + "[..., None]"]
            )
        return form.format(*operands)

    def map(self, x: Tensor) -> None:
        shape = self.shrink(x)
        self.define(self.combine(shape), shape)

    def update(self, x: Tensor) -> None:
        shape = self.shrink(x)
        value = self.combine(shape) if self.chance(0.8) else "3"
        self.lines.append(f"{self.window(x, shape)} {self.random.choice(['=', '-='])} {value};")

    def reduce(self, x: Tensor) -> None:
        axis = self.random.randrange(len(x.shape))
        choosers = ["max", "min", "argmax", "argmin"]
        name = self.random.choice(["sum"] * 3 + choosers * (x.shape[axis] > 0))
        if self.chance(0.3) and (name == "sum" or 0 not in x.shape):
            self.lines.append(
                f"total += {name}({x.text}) + look({self.operand(self.shrink(x))}, 1);"
            )
        elif self.chance(0.5) or len(x.shape) == 1:
            self.define(f"({x.text} + {name}({x.text}, axis={axis}, keepdims=1)) % 13", x.shape)
        else:
            self.define(f"{name}({x.text}, {axis}) % 13", [*x.shape[:axis], *x.shape[axis + 1 :]])

    def multiply(self, x: Tensor) -> None:
        columns = [self.size(40)] if len(x.shape) == 1 or self.chance(0.6) else []
        batch: list[int] = self.random.choice([[], x.shape[:-2]]) if columns else []
        other = self.operand([*batch, x.shape[-1], *columns])
        self.define(f"({x.text} @ {other}) % 7", [*x.shape[:-1], *columns])

    def rearrange(self, x: Tensor) -> None:
        axis = self.random.randrange(len(x.shape))
        size, more, count = x.shape[axis], self.size(6), math.prod(x.shape)

        def resized(length: int) -> list[int]:
            return [*x.shape[:axis], length, *x.shape[axis + 1 :]]

        ids = f"range({self.spell(size)}, {self.spell(-size)}, -2) - 1"
        backwards = join([self.spell(length) for length in x.shape[::-1]])
        forms = [
            (f"concat({x.text}, {self.operand(resized(more))}, axis={axis})", resized(size + more)),
            (f"take({x.text}, {ids}, {axis})", x.shape),
            (f"cumsum({x.text}, {axis}) % 9", x.shape),
            (f"reshape({x.text}, {self.spell(-1)})", [count]),
            (f"reshape({x.text}, {backwards})", x.shape[::-1]),
            (f"reshape_like(sort(reshape({x.text}, -1)), {x.text})", x.shape),
            (f"zeros_like({x.text}) + ones({self.spell(x.shape[-1])})", x.shape),
        ]
        if len(x.shape) < 3:
            forms.append((f"[{x.text}, {self.operand(x.shape)}]", [2, *x.shape]))
        if len(x.shape) == 1:
            forms += [(f"halves({x.text}, 0, dim({x.text}, 0))", x.shape)] * 3
        self.define(*self.random.choice(forms))

    def use_struct(self, x: Tensor) -> None:
        y = self.pick()
        pair, (first, second) = f"p{len(self.lines)}", (f"t{len(self.tensors) + i}" for i in (0, 1))
        convert = self.random.choice(["f32", "f64", "abs", "-"])
        self.lines += [
            f"Pair {pair} = {{{x.text}, {y.text}}};",
            f"{pair} *= {convert}({pair}) % 5 + one;",
            f"total += sum({pair} % 3);",
            f"var {first}, {second} = {pair} % 7;",
            f"{first}, {second} = {{{second}, {first}}};",
        ]
        self.tensors += [Tensor(first, y.shape), Tensor(second, x.shape)]

    def grow(self, x: Tensor) -> None:
        """A loop that widens what it carries, and may jump out."""
        flat = self.define(f"reshape({x.text}, -1)", [math.prod(x.shape)]).text
        turns = self.random.randint(0, min(4, math.prod(x.shape)))
        last = self.random.randint(0, 4)
        found = self.define(f"cast_like([7], {flat})", [1 + sum(range(min(turns, last)))]).text
        jump = self.random.choice(
            [f"if k == {last} {{ break; }}", f"if k >= {last} {{ continue; }}"]
        )
        self.lines += [
            f"for k in range({self.spell(turns)}) {{",
            f"{jump} {found} = concat({found}, {flat}[:k]);",
            "}",
        ]

    def choose(self, x: Tensor) -> None:
        shape = self.shrink(x)
        is_taken = self.chance(0.5)
        name = self.define(x.text, shape if is_taken else x.shape).text
        part = join([f":opaque({size})" for size in shape])
        self.lines.append(f"if {self.spell(int(is_taken))} {{ {name} = {name}[{part}]; }}")

    def sweep(self, x: Tensor) -> None:
        """Slices whose sizes change with every turn."""
        t = x.text
        step = self.random.choice(
            [
                f"{t}[k] = ({t}[k] + sum({t}[:k] * {t}[:k][::-1], 0)) % 5;",
                f"{t}[k + 1:] = ({t}[k + 1:] + {t}[k] * {t}[:-k - 1]) % 5;",
                f"{t}[k] = ({t}[k] + sum({t}[k::-2], 0) + max({t}[k:], 0)) % 5;",
            ]
        )
        order = self.random.choice([f"dim({t}, 0)", f"dim({t}, 0) - 1, -1, -1"])
        self.lines.append(f"for k in range({order}) {{ {step} }}")

    def fail(self, x: Tensor) -> None:
        """The `planned` at the end of the line tells the fuzzer that the error is meant."""
        t, size = x.text, x.shape[0]
        beyond = f"opaque({size + 2})"
        mistake = self.random.choice(
            [
                f"print({t}[:{beyond}])",
                f"print({t}[-{beyond}::-1])",
                f"print({t}[opaque(0.5):])",
                f"print({t}[zero : zero + {beyond}])",
                f"print(transpose({t}) + ones({beyond}))",
                f"print(ones({beyond}) @ reshape({t}, {size}, {math.prod(x.shape[1:])}))",
                f"print([{t}, concat({t}, ones({join([beyond, *map(str, x.shape[1:])])}))])",
                f"print(reshape({t}, opaque({math.prod(x.shape) + 1})))",
                f"print(argmax({t}[:opaque(0)]))",
                "print(zeros(opaque(-2)))",
                f"{t}[..., :opaque(0)] = ones(opaque(2))",
                f"if ones({beyond}) {{ }}",
            ]
        )
        self.lines.append(f"{mistake};  # planned")


def generate_sizes(seed: int) -> str:
    p = Program(seed)
    rank = p.random.choice([1, 1, 2, 2, 2, 3])
    p.fresh([p.size([700, 40, 9][rank - 1]) for _ in range(rank)])
    steps = [p.map, p.update, p.reduce, p.multiply, p.rearrange] * 2
    steps += [p.use_struct, p.grow, p.choose, p.sweep]
    for _ in range(p.random.randint(2, 6)):
        p.random.choice(steps)(p.pick())
    for x in p.tensors:
        if x is p.tensors[-1] or p.chance(0.3):
            p.lines.append(f"print(total, bits({x.text}), dim({x.text}, -1), weigh({x.text}));")
    if p.chance(0.15):
        p.fail(p.pick())
    start = ["def main() {", "var total = 0;", "var zero = opaque(0);"]
    return "\n".join([PRELUDE, *start, *p.lines, "}", ""])


if __name__ == "__main__":
    print(generate_sizes(int(sys.argv[1])), end="")
