"""Writes an expression of a wanted type. Each rule gives None where it does not apply."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from model import STORED_BOUND, Function, Program, Scope, Shape, Struct, Type, is_owned
from subscripts import write_size, write_sizes, write_subscripts, write_whole


@dataclass(frozen=True)
class Expr:
    text: str
    bound: int = STORED_BOUND  # No finite element is larger.


def call(name: str, *arguments: object) -> str:
    return f"{name}({', '.join(map(str, arguments))})"


class Expressions:
    def __init__(self, program: Program, scope: Scope) -> None:
        self.program = program
        self.scope = scope

    def stored(self, kind: Type, depth: int = 3) -> str:
        """An expression that can initialise a variable, or a field of one."""
        if not isinstance(kind, Struct):
            return self.tensor(kind, depth, STORED_BOUND).text
        places = [p.text for p in self.scope.places() if p.kind == kind and not is_owned(kind)]
        if places and self.program.chance(0.5):
            return self.program.pick(places)
        if depth > 0 and self.program.chance(0.6) and (made := self.call_returning(kind, depth)):
            return made
        return "{" + ", ".join(self.stored(field, depth - 1) for field in kind.fields) + "}"

    def condition(self, depth: int = 2) -> str:
        if depth > 0 and self.program.chance(0.25):
            left, right = self.condition(depth - 1), self.condition(depth - 1)
            return self.program.pick([f"({left} && {right})", f"({left} || {right})", f"!({left})"])
        value = self.tensor(self.program.pick([(), (), (), (1,)]), depth).text
        return self.program.pick([f"{value} % 2 == 0", f"{value} % 3", f"{value} > 1"])

    def tensor(self, shape: Shape, depth: int, bound: int = 10_000) -> Expr:
        self.program.cost += (math.prod(shape) + 5) * self.scope.runs
        rules: list[Callable[[Shape, int], Expr | None]] = [self.fresh]
        rules += [self.variable] * 8 + [self.part] * 5
        if depth > 0 and self.program.can_afford(0):
            rules += [self.binary] * 12 + [self.unary, self.reduction, self.product] * 3
            rules += [self.transposed, self.reshaped, self.result] * 3
            rules += [self.product] * 5 * self.program.is_large
            rules += [self.selection, self.stacked, self.part_of_temporary, self.library]
        expr = None
        while expr is None:
            expr = self.program.pick(rules)(shape, depth - 1)
        return expr if expr.bound <= bound else Expr(f"({expr.text} % 23 - 9)", 13)

    def variable(self, shape: Shape, _depth: int) -> Expr | None:
        names = [place.text for place, other in self.scope.tensors() if other == shape]
        names += [
            counter.name for counter in self.scope.counters if counter.high <= 99 and not shape
        ]
        return Expr(self.program.pick(names + names[-2:])) if names else None

    def part(self, shape: Shape, _depth: int) -> Expr | None:
        if not self.scope.tensors():
            return None
        place, whole = self.program.pick(self.scope.tensors())
        subscripts = write_subscripts(self.program, self.scope, whole, shape)
        return Expr(place.text + subscripts) if subscripts else None

    def part_of_temporary(self, shape: Shape, depth: int) -> Expr | None:
        whole = tuple(size + self.program.between(0, 2) for size in shape)
        whole += (2,) * self.program.between(0, 1)
        subscripts = write_subscripts(self.program, self.scope, whole, shape)
        if not subscripts or not self.program.fits(whole):
            return None
        operand = self.tensor(whole, depth)
        return Expr(f"({operand.text}){subscripts}", operand.bound)

    def literal(self, shape: Shape) -> str:
        if shape:
            return "[" + ", ".join(self.literal(shape[1:]) for _ in range(shape[0])) + "]"
        if self.program.has_non_finite and self.program.chance(0.1):
            return self.program.pick(["1e999", "-1e999", "(0 / 0)", "-0"])
        return str(self.program.between(-4, 9))

    def fresh(self, shape: Shape, _depth: int) -> Expr:
        if math.prod(shape) <= 12 and self.program.chance(0.7):
            return Expr(self.literal(shape), 9)
        sizes = write_sizes(self.program, self.scope, shape)
        if self.program.chance(0.2):
            return Expr(call(self.program.pick(["zeros", "ones"]), *sizes), 1)
        if self.program.chance(0.3):
            count = math.prod(shape)
            numbers = self.program.pick([call("range", count), call("range", -1, count - 1)])
            return Expr(call("reshape", numbers, *sizes), count)
        seed = write_whole(self.program, self.scope, 0, 1000)
        return Expr(f"floor({call('random', seed, *sizes)} * 19 - 9)", 9)

    def operands(self, shape: Shape, count: int, depth: int) -> list[Expr]:
        """Operands that broadcast to `shape`."""
        shapes = [shape] * count
        if self.program.chance(0.5):
            tail = shape[self.program.between(0, len(shape)) :]
            shapes[0] = tuple(1 if self.program.chance(0.3) else size for size in tail)
            if shape and shape[0] == math.prod(shapes[0][:1]) and len(shapes[0]) == len(shape):
                shapes[1] = (self.program.pick([1, shape[0]]), *shape[1:])
        self.program.random.shuffle(shapes)
        return [self.operand(operand, depth) for operand in shapes]

    def operand(self, shape: Shape, depth: int) -> Expr:
        """A matrix is often read across its rows, which has schedules of its own."""
        if len(shape) == 2 and self.program.chance(0.2):
            return self.transposed(shape, depth)
        return self.tensor(shape, depth)

    def binary(self, shape: Shape, depth: int) -> Expr:
        a, b = self.operands(shape, 2, depth)
        operator = self.program.pick(["+", "+", "-", "-", "*", "*", "compare", "extreme"])
        if operator == "extreme":
            name = self.program.pick(["maximum", "minimum"])
            return Expr(call(name, a.text, b.text), max(a.bound, b.bound))
        if operator == "compare":
            comparison = self.program.pick(["<", "<=", ">", ">=", "==", "!="])
            return Expr(f"({a.text} {comparison} {b.text})", 1)
        bound = a.bound * b.bound if operator == "*" else a.bound + b.bound
        return Expr(f"({a.text} {operator} {b.text})", bound)

    def selection(self, shape: Shape, depth: int) -> Expr:
        test, a, b = self.operands(shape, 3, depth)
        return Expr(call("where", f"{test.text} % 2", a.text, b.text), max(a.bound, b.bound))

    def unary(self, shape: Shape, depth: int) -> Expr:
        x = self.tensor(shape, depth)
        exact = ["(-{})", "abs({})", "floor({} / 4)", "floor({} / 3)", "floor(sqrt(abs({})))"]
        if self.program.chance(0.6):
            return Expr(self.program.pick(exact).format(x.text), x.bound)
        # These may differ in their last bits, which rounding well away from a whole number hides.
        close = ["sin({}) * 9", "cos({}) * 9", "tanh({}) * 9", "exp({} % 5)", "log(abs({}) + 1)"]
        close += ["pow({} % 7, 2)", "pow(2, {} % 6)"]
        return Expr(f"floor({self.program.pick(close).format(x.text)} + 0.37)", 55)

    def reduction(self, shape: Shape, depth: int) -> Expr | None:
        axis = self.program.between(0, len(shape))
        whole = (*shape[:axis], self.program.new_size(), *shape[axis:])
        axes = [self.program.pick([axis, axis - len(whole)])]
        if not shape and self.scope.tensors() and self.program.chance(0.7):
            whole, axes = self.program.pick(self.scope.tensors())[1], []
        if not self.program.fits(whole):
            return None
        x = self.tensor(whole, depth)
        name = self.program.pick(["sum", "sum", "max", "min", "mean"])
        text = call(name, x.text, *axes)
        if name == "sum":
            return Expr(text, x.bound * math.prod(whole) // math.prod(shape))
        return Expr(f"floor({text})" if name == "mean" else text, x.bound)

    def product(self, shape: Shape, depth: int) -> Expr | None:
        inner = self.program.new_size()
        split = self.program.between(0, 1) if len(shape) == 1 else len(shape) // 2
        left, right = (*shape[:split], inner), (inner, *shape[split:])
        cost = math.prod(shape) * inner * self.scope.runs // 4
        fits = len(shape) <= 2 and self.program.fits(left) and self.program.fits(right)
        if not fits or not self.program.can_afford(cost):
            return None
        self.program.cost += cost
        a, b = self.operand(left, depth), self.operand(right, depth)
        form = self.program.pick(["({} @ {})"] * 4 + ["matmul({}, {})"])
        return Expr(form.format(a.text, b.text), a.bound * b.bound * inner)

    def transposed(self, shape: Shape, depth: int) -> Expr:
        x = self.tensor(shape[::-1], depth)
        return Expr(call("transpose", x.text), x.bound)

    def reshaped(self, shape: Shape, depth: int) -> Expr:
        others = [
            other for _, other in self.scope.tensors() if math.prod(other) == math.prod(shape)
        ]
        others += [(math.prod(shape),), shape[::-1], tuple(size for size in shape if size > 1)]
        others += [other for other in [(1, *shape), (*shape, 1)] if self.program.fits(other)]
        x = self.tensor(self.program.pick(others), depth)
        return Expr(call("reshape", x.text, *write_sizes(self.program, self.scope, shape)), x.bound)

    def stacked(self, shape: Shape, depth: int) -> Expr | None:
        if not shape or shape[0] > 5:
            return None
        rows = [self.tensor(shape[1:], depth // 2) for _ in range(shape[0])]
        return Expr(f"[{', '.join(row.text for row in rows)}]", max(row.bound for row in rows))

    def library(self, shape: Shape, depth: int) -> Expr:
        """A call of a generic function from the prelude, which is cloned for many shapes."""
        a, b = self.stored(shape, depth), self.stored(shape, 0)
        if shape and self.program.chance(0.4):
            return Expr(call(self.program.pick(["flip", "shift"]), a))
        steps = write_whole(self.program, self.scope, 0, 3)
        if self.program.has_kernels and self.program.chance(0.5):
            steps += " + side()"
        name = "either" if self.scope.is_on_device or self.program.chance(0.5) else "ping"
        return Expr(call(name, a, b, steps))

    def result(self, shape: Shape, depth: int) -> Expr | None:
        text = self.call_returning(shape, depth)
        return Expr(text) if text else None

    def call_returning(self, kind: Type, depth: int) -> str | None:
        functions = [function for function in self.program.functions if function.result == kind]
        return self.call_of(self.program.pick(functions), depth) if functions else None

    def call_of(self, function: Function, depth: int) -> str | None:
        lendable = {place.kind: place.text for place in self.scope.places() if is_owned(place.kind)}
        cost = function.cost * self.scope.runs
        lacks_owner = any(is_owned(kind) and kind not in lendable for kind in function.parameters)
        is_out_of_reach = self.scope.is_on_device and function.target != "host device"
        if lacks_owner or is_out_of_reach or not self.program.can_afford(cost):
            return None
        self.program.cost += cost
        arguments = [
            lendable.get(kind) or self.stored(kind, min(depth - 1, 1))
            for kind in function.parameters
        ]
        if function.static_size is not None:
            arguments.append(write_size(self.program, self.scope, function.static_size))
        if function.depth is not None:
            arguments.append(write_whole(self.program, self.scope, 0, function.depth))
        grid = ", ".join(write_sizes(self.program, self.scope, function.grid))
        return call(f"{function.name}[{grid}]" if grid else function.name, *arguments)
