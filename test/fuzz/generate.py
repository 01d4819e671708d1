#!/usr/bin/env python3
"""Writes the valid, terminating Toy program that belongs to a seed: `generate.py SEED`."""

import math
import sys
from dataclasses import replace

from expressions import Expressions, call
from model import Counter, Function, Place, Program, Scope, Shape, Struct, Type, is_owned
from statements import Lines, Statements, enclose

HOST_PRELUDE = """\
def digest(x, weights) { return [sum(finite(x) * floor(weights * 1000)), sum(x != x)]; }
def ping(a, b, n) { if n > 0 { return pong(b, a, n - 1); } return a; }
def pong(a, b, n) { if n > 0 { return ping(maximum(a, -b), a, n - 1); } return b; }
def opaque(n) { if n < 0 { return opaque(n + 1); } return n; }
"""
SHARED_PRELUDE = """\
def finite(x) { return where(abs(x) < 1e15, x, 7); }
def either(a, b, n) { if n % 2 { return a; } return b; }
def shift(x) {
  var last = x[-1];
  for i in range(1, dim(x, 0)) { x[-i] = x[-i - 1]; }
  x[0] = last;
  return x;
}
def flip(x) { var old = x; for i in range(dim(x, 0)) { x[i] = old[-1 - i]; } return x; }
"""
OVERLOADS = """\
host def side() { return 0; }
device def side() { return 1; }
"""


def write_declarator(name: str, kind: Type, tensor_prefix: str = "") -> str:
    return f"{kind.name} {name}" if isinstance(kind, Struct) else tensor_prefix + name


def write_struct(program: Program) -> Lines:
    fields = tuple(program.new_type() for _ in range(program.between(1, 3)))
    struct = Struct(program.new_name("S"), fields, has_destructor=program.chance(0.4))
    body = [write_declarator(f"f{i}", kind, "var ") + ";" for i, kind in enumerate(fields)]
    if struct.has_destructor:
        scope = Scope([Place("self", struct, is_writable=False)])
        trace = f'print("~{struct.name}", {Expressions(program, scope).stored((), 1)});'
        body += enclose(f"def ~{struct.name}()", [trace])
    program.structs.append(struct)
    return enclose(f"struct {struct.name}", body)


def write_recursive_call(statements: Statements, function: Function) -> Lines:
    """The call of a function to itself, under a test that makes it end."""
    inner = Statements(statements.program, statements.scope.enter())
    arguments = [
        f"p{i}" if is_owned(kind) else inner.expressions.stored(kind, 1)
        for i, kind in enumerate(function.parameters)
    ]
    arguments += ["size"] * (function.static_size is not None) + ["depth - 1"]
    lines = inner.define(function.result, call(function.name, *arguments))
    return enclose("if depth > 0", lines + inner.block(1) + inner.leave())


def choose_signature(program: Program, target: str) -> Function:
    is_on_device = target != "host"
    result = program.new_type(is_on_device)
    grid: Shape = ()
    if target == "kernel":
        result = program.new_shape() or (program.new_size(),)
        grid = result[: program.between(1, 3)]
    count = program.between(0, 3)
    kinds = tuple(program.pick([result, program.new_type(is_on_device)]) for _ in range(count))
    size = program.pick(program.sizes) if program.chance(0.3) else None
    depth = 2 if not is_on_device and program.chance(0.3) else None
    return Function(program.new_name("f"), kinds, result, size, depth, target, grid)


def enter_function(function: Function) -> Scope:
    scope = Scope(result=function.result, is_on_device=function.target != "host")
    for i, kind in enumerate(function.parameters):
        scope.variables.append(Place(f"p{i}", kind, is_writable=not is_owned(kind)))
    if (size := function.static_size) is not None:
        scope.counters.append(Counter("size", size, size, is_static=True))
    if function.depth is not None:
        scope.counters.append(Counter("depth", 0, function.depth))
        scope.runs = function.depth + 1
    if function.grid and not isinstance(function.result, Struct):
        scope.result = function.result[len(function.grid) :]
        scope.runs = math.prod(function.grid)
    return scope


def write_function(program: Program, target: str) -> Lines:
    function = choose_signature(program, target)
    scope = enter_function(function)
    parameters = [write_declarator(variable.text, variable.kind) for variable in scope.variables]
    parameters += [counter.name for counter in scope.counters]

    # A function costs nothing until it is called, and only a part of the budget each time.
    program.cost = start = program.budget * 3 // 4
    statements = Statements(program, scope)
    body = []
    for axis, size in enumerate(function.grid):
        body += [f"var t{axis} = thread({axis});"]
        scope.counters.append(Counter(f"t{axis}", 0, size - 1))
    if function.depth is not None:
        # It comes first: the last `return` must not depend on it, or nothing would give a shape.
        body += write_recursive_call(statements, function)
    body += statements.block(program.between(0, 4)) + statements.leave()
    program.functions.append(replace(function, cost=program.cost - start))
    prefix = f"{target} " if program.has_kernels else ""
    return enclose(f"{prefix}def {call(function.name, *parameters)}", body)


def write_bad_index(program: Program) -> Lines:
    """A run-time error, which no engine may lose with the check that it thought it could drop."""
    if program.chance(0.3):
        return [f"[1, 2][{program.pick(['2', '-3', '0.5', 'opaque(2)', '0 / 0'])}];"]
    step = program.pick(
        ["1", "-1", "2", "-3", "0.5", "-0.5", "opaque(1)", "1e18", "-1e19", "1e999"]
    )
    test = program.pick(["bad < 3", "bad <= 2", "bad != 7", "bad > -4", "abs(bad) < 1e30"])
    body = ["print([1, 2][bad]);", f"bad += {step};"]
    program.random.shuffle(body)
    return [f"var bad = {program.between(-2, 1)};", *enclose(f"while {test}", body)]


def write_main(program: Program) -> Lines:
    program.cost = 0
    statements = Statements(program, Scope(may_return=False))
    body = statements.declare() + statements.declare() + statements.declare_result()
    body += statements.block(program.between(3, 9)) + statements.declare_result()
    # A value that is never printed dies early, and its buffer can be taken over.
    for place in statements.scope.places():
        body += statements.print_of(place) if program.chance(0.7) else []
    if program.chance(0.1):
        body += write_bad_index(program)
    # Only code that may run often goes through LLVM's optimiser.
    if program.chance(0.4):
        body = enclose("for once in range(opaque(1))", body)
    return enclose("def main()", body)


def generate(seed: int) -> str:
    program = Program(seed)
    lines = []
    for _ in range(program.between(0, 3)):
        lines += write_struct(program)
    for _ in range(program.between(0, 3)):
        is_shared = program.has_kernels and program.chance(0.6)
        lines += write_function(program, "host device" if is_shared else "host")
    shared = SHARED_PRELUDE
    if program.has_kernels:
        shared = shared.replace("def ", "host device def ") + OVERLOADS
        lines += write_function(program, "kernel") + write_function(program, "kernel")
    return HOST_PRELUDE + shared + "\n".join(lines + write_main(program)) + "\n"


if __name__ == "__main__":
    print(generate(int(sys.argv[1])), end="")
