#!/usr/bin/env python3
"""Writes the valid, terminating Toy program that belongs to a seed: `generate.py SEED`."""

import sys

from expressions import Expressions, call
from model import Counter, Function, Place, Program, Scope, Struct, Type, is_owned
from statements import Lines, Statements, enclose

PRELUDE = """\
def finite(x) { return where(abs(x) < 1e15, x, 7); }
def digest(x, weights) { return [sum(finite(x) * floor(weights * 1000)), sum(x != x)]; }
def either(a, b, n) { if n % 2 { return a; } return b; }
def ping(a, b, n) { if n > 0 { return pong(b, a, n - 1); } return a; }
def pong(a, b, n) { if n > 0 { return ping(maximum(a, -b), a, n - 1); } return b; }
def shift(x) {
  var last = x[-1];
  for i in range(1, dim(x, 0)) { x[-i] = x[-i - 1]; }
  x[0] = last;
  return x;
}
def flip(x) { var old = x; for i in range(dim(x, 0)) { x[i] = old[-1 - i]; } return x; }
def opaque(n) { if n < 0 { return opaque(n + 1); } return n; }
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


def write_function(program: Program) -> Lines:
    result = program.new_type()
    kinds = tuple(program.pick([result, program.new_type()]) for _ in range(program.between(0, 3)))
    size = program.pick(program.sizes) if program.chance(0.3) else None
    depth = 2 if program.chance(0.3) else None
    name = program.new_name("f")

    scope = Scope([Place(f"p{i}", k, not is_owned(k)) for i, k in enumerate(kinds)], result=result)
    if size is not None:
        scope.counters.append(Counter("size", size, size, is_static=True))
    if depth is not None:
        scope.counters.append(Counter("depth", 0, depth))
        scope.runs = depth + 1
    parameters = [write_declarator(variable.text, variable.kind) for variable in scope.variables]
    parameters += [counter.name for counter in scope.counters]

    # A function costs nothing until it is called, and only a part of the budget each time.
    program.cost = start = program.budget * 3 // 4
    statements = Statements(program, scope)
    body = []
    if depth is not None:
        # It comes first: the last `return` must not depend on it, or nothing would give a shape.
        body += write_recursive_call(statements, Function(name, kinds, result, size, depth, 0))
    body += statements.block(program.between(0, 4)) + statements.leave()
    program.functions.append(Function(name, kinds, result, size, depth, program.cost - start))
    return enclose("def " + call(name, *parameters), body)


def write_main(program: Program) -> Lines:
    program.cost = 0
    statements = Statements(program, Scope(may_return=False))
    body = statements.declare() + statements.declare() + statements.declare_result()
    body += statements.block(program.between(3, 9)) + statements.declare_result()
    # A value that is never printed dies early, and its buffer can be taken over.
    for place in statements.scope.places():
        body += statements.print_of(place) if program.chance(0.7) else []
    if program.chance(0.05):
        body += [f"[1, 2][{program.pick(['2', '-3', '0.5', 'opaque(2)', '0 / 0'])}];"]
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
        lines += write_function(program)
    return PRELUDE + "\n".join(lines + write_main(program)) + "\n"


if __name__ == "__main__":
    print(generate(int(sys.argv[1])), end="")
