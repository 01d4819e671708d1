"""Writes statements, as lists of lines. Each rule gives no lines where it does not apply."""

import math
from collections.abc import Callable

from expressions import Expressions, call
from model import STORED_BOUND, Counter, Place, Program, Scope, Struct, Type, is_owned
from subscripts import choose_part, write_subscripts, write_whole

Lines = list[str]


def enclose(header: str, body: Lines) -> Lines:
    return [f"{header} {{".lstrip(), *(f"  {line}" for line in body), "}"]


class Statements:
    def __init__(self, program: Program, scope: Scope) -> None:
        self.program = program
        self.scope = scope
        self.expressions = Expressions(program, scope)

    def block(self, count: int) -> Lines:
        rules: list[Callable[[], Lines]] = [self.update] * 5 + [self.declare, self.assign] * 3
        rules += [self.copy, self.swap, self.show, self.declare_counter, self.declare_result]
        rules += [self.declare_with_shape, self.save_and_load]
        if self.scope.nesting < 3:
            rules += [self.branch, self.branch, self.for_loop, self.for_loop, self.while_loop]
            rules += [self.stepping_loop, self.inner_block]
            rules += [self.branch] * 2 * self.scope.may_return
        return [line for _ in range(count) for line in self.program.pick(rules)()]

    def nested(self, scope: Scope) -> Lines:
        return Statements(self.program, scope).block(self.program.between(1, 3))

    def define(self, kind: Type, value: str) -> Lines:
        name = self.program.new_name("v")
        self.scope.variables.append(Place(name, kind))
        return [f"{kind.name if isinstance(kind, Struct) else 'var'} {name} = {value};"]

    def declare(self) -> Lines:
        known = [place.kind for place in self.scope.places()]
        fresh = self.program.new_type(self.scope.is_on_device)
        kind = self.program.pick([*known[-3:], fresh, fresh])
        return self.define(kind, self.expressions.stored(kind))

    def declare_with_shape(self) -> Lines:
        shape = self.program.new_shape()
        value = self.expressions.stored(self.program.pick([(), shape[::-1]]), 2)
        name = self.program.new_name("v")
        self.scope.variables.append(Place(name, shape))
        return [f"var {name}<{', '.join(map(str, shape))}> = {value};"]

    def save_and_load(self) -> Lines:
        if self.scope.is_on_device or self.scope.runs > 3 or self.program.chance(0.5):
            return []
        shape = self.program.new_shape() or (1,)  # With no sizes, `load` reads as it compiles.
        save = call("save", '"kept.npy"', self.expressions.stored(shape, 1))
        return [f"{save};", *self.define(shape, call("load", '"kept.npy"', *shape))]

    def declare_result(self) -> Lines:
        if not self.program.functions:
            return []
        function = self.program.pick(self.program.functions)
        text = self.expressions.call_of(function, 2)
        return self.define(function.result, text) if text else []

    def declare_counter(self) -> Lines:
        value = self.expressions.stored(())
        counter = Counter(self.program.new_name("k"), 0, self.program.pick(self.program.sizes) - 1)
        self.scope.counters.append(counter)
        return [f"var {counter.name} = finite({value}) % {counter.high + 1};"]

    def writable(self) -> list[Place]:
        return [p for p in self.scope.places() if p.is_writable and not is_owned(p.kind)]

    def copy(self) -> Lines:
        places = [place for place in self.scope.places() if not is_owned(place.kind)]
        if not places:
            return []
        place = self.program.pick(places)
        return self.define(place.kind, place.text)

    def swap(self) -> Lines:
        places = self.writable()
        pairs = [(a, b) for a in places for b in places if a != b and a.kind == b.kind]
        if not pairs:
            return []
        a, b = self.program.pick(pairs)
        lines = self.define(a.kind, a.text)
        return [*lines, f"{a.text} = {b.text};", f"{b.text} = {self.scope.variables[-1].text};"]

    def assign(self) -> Lines:
        if not self.writable():
            return []
        place = self.program.pick(self.writable())
        return [f"{place.text} = {self.expressions.stored(place.kind)};"]

    def update(self) -> Lines:
        tensors = [(place, shape) for place, shape in self.scope.tensors() if place.is_writable]
        if not tensors:
            return []
        place, whole = self.program.pick(tensors)
        part = choose_part(self.program, whole)
        subscripts = write_subscripts(self.program, self.scope, whole, part)
        if not subscripts:
            return []
        # With only the destination in sight, the value is sure to overlap what it overwrites.
        scope = self.scope.enter()
        if self.program.chance(0.5):
            scope.variables = [place]
        shape = part if self.program.chance(0.8) else part[self.program.between(0, len(part)) :]
        value = Expressions(self.program, scope).stored(shape, self.program.between(0, 3))
        operator = self.program.pick(["=", "=", "=", "+=", "-=", "*="])
        if self.program.chance(0.05):
            operator, value = "/=", f"where({value} % 2, 0.5, -1)"
        lines = [f"{place.text}{subscripts} {operator} {value};"]
        return lines if operator == "=" else [*lines, f"{place.text} = {place.text} % 29;"]

    def show(self) -> Lines:
        return self.print_of(self.program.pick(self.scope.places())) if self.scope.variables else []

    def print_of(self, place: Place) -> Lines:
        if isinstance(place.kind, Struct) or self.scope.is_on_device:
            return []
        if math.prod(place.kind) <= 20:
            return [f'print("{place.text}", {place.text});']
        self.program.cost += 4 * math.prod(place.kind) * self.scope.runs
        return [f'print("{place.text}", digest({place.text}, {call("random", 1, *place.kind)}));']

    def leave(self) -> Lines:
        kind = self.scope.result
        if kind is None:
            return ["return;"]
        if not is_owned(kind):
            return [f"return {self.expressions.stored(kind, self.program.between(0, 2))};"]
        owners = [v for v in self.scope.variables if v.kind == kind and v.is_writable]
        if owners:
            return [f"return {self.program.pick(owners).text};"]
        return self.define(kind, self.expressions.stored(kind)) + self.leave()

    def side(self) -> Lines:
        statements = Statements(self.program, self.scope.enter())
        lines = statements.block(self.program.between(0, 2))
        returns = self.scope.may_return and self.program.chance(0.3)
        return lines + statements.leave() if returns else lines

    def branch(self) -> Lines:
        lines = enclose(f"if {self.expressions.condition()}", self.side())
        if self.program.chance(0.2):
            lines[-1:] = enclose(f"}} else if {self.expressions.condition()}", self.side())
        if self.program.chance(0.5):
            lines[-1:] = enclose("} else", self.side())
        return lines

    def inner_block(self) -> Lines:
        """It may hide an outer tensor behind one of the same name, which is changed instead."""
        outer = [v for v in self.scope.variables if not isinstance(v.kind, Struct)]
        lines = []
        if outer and self.program.chance(0.5):
            hidden = self.program.pick(outer)
            lines = [f"var {hidden.text} = {self.expressions.stored(hidden.kind, 1)};"]
        return enclose("", lines + self.nested(self.scope.enter()))

    def enter_loop(self, counter: Counter) -> Scope:
        scope = self.scope.enter(counter.high - counter.low + 1)
        scope.may_return = False
        scope.counters.append(counter)
        return scope

    def choose_turns(self) -> int:
        turns = self.program.pick([2, 3, *self.program.sizes])
        cost = turns * self.scope.runs * self.program.max_elements * 4
        return turns if self.program.can_afford(cost) else 1 + (self.scope.runs == 1)

    def for_loop(self) -> Lines:
        low = self.program.pick([0, 0, 1, -2])
        counter = Counter(self.program.new_name("i"), low, low + self.choose_turns() - 1)
        end = str(counter.high + 1)
        if self.program.chance(0.3):
            end = write_whole(self.program, self.scope, low - 1, counter.high + 1)
        header = f"for {counter.name} in range({low}, {end})"
        return enclose(header, self.nested(self.enter_loop(counter)))

    def while_loop(self) -> Lines:
        counter = Counter(self.program.new_name("w"), 0, self.choose_turns() - 1)
        scope = self.enter_loop(counter)
        test = f"{counter.name} <= {counter.high}"
        if self.program.chance(0.4):
            test += f" && {Expressions(self.program, scope).condition()}"
        body = [*self.nested(scope), f"{counter.name} += 1;"]
        return [f"var {counter.name} = 0;", *enclose(f"while {test}", body)]

    def stepping_loop(self) -> Lines:
        """A `while` whose variable may count down, leave the whole numbers or outgrow an int64."""
        name = self.program.new_name("w")
        turns = self.choose_turns()
        stride = self.program.pick(
            [1, 1, 2, 3, 0.5, 0.25, 1.5, 2**31, 2**53, 2**62, 2**63, 2**70]
        )
        step = self.program.pick([stride, -stride])
        first = self.program.pick([0, 0, 1, -2, turns - 1]) if stride < 2**53 else 0
        last = first + step * (turns - 1)
        before, up_to = ("<", "<=") if step > 0 else (">", ">=")
        tests = [f"{name} {before} {last + step}", f"{name} {up_to} {last}"]
        tests += [f"{name} != {last + step}", f"!({last} {before} {name})"]

        body = []
        counter = Counter(name, int(min(first, last)), int(max(first, last)))
        if stride not in (1, 2, 3) or counter.low < -STORED_BOUND:
            counter = Counter(self.program.new_name("k"), 0, turns - 1)
            body = [f"var {counter.name} = ({name} - {first}) / {step};"]
        body += self.nested(self.enter_loop(counter))
        # The compiler may know the step, or only that it is whole, or nothing.
        amounts = [
            str(step),
            str(step),
            f"floor({step} * 4) / 4",
            f"finite({step} / {stride}) * {stride}",
        ]
        amount = self.program.pick(amounts)
        body += [self.program.pick([f"{name} += {amount};", f"{name} = {name} - -({amount});"])]
        lines = [f"var {name} = {first};", *enclose(f"while {self.program.pick(tests)}", body)]
        return lines + self.print_of(Place(name, ()))
