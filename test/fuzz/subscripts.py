"""Writes sizes, indices, slices and windows that are always valid."""

from model import Program, Scope, Shape


def write_size(program: Program, scope: Scope, size: int) -> str:
    """One of the static ways to say `size`."""
    spellings = [str(size)] * 3
    spellings += [c.name for c in scope.counters if c.is_static and c.low == size] * 3
    for place, shape in scope.tensors():
        if size in shape:
            spellings.append(f"dim({place.text}, {shape.index(size)})")
    return program.pick(spellings)


def write_sizes(program: Program, scope: Scope, shape: Shape) -> list[str]:
    return [write_size(program, scope, size) for size in shape]


def write_whole(program: Program, scope: Scope, low: int, high: int) -> str:
    """A call-free expression for a whole number from `low` to `high`."""
    if not scope.counters or program.chance(0.25):
        return str(program.between(low, high))
    counter = program.pick(scope.counters[-3:])
    slack = (high - low) - (counter.high - counter.low)
    if slack < 0:
        return f"({counter.name} * {program.between(1, 3)} % {high - low + 1} + {low})"
    start = low + program.pick([0, slack, program.between(0, slack)])
    if program.chance(0.2):
        return f"({start + counter.high} - {counter.name})"
    return counter.name if start == counter.low else f"({counter.name} + {start - counter.low})"


def write_range(program: Program, scope: Scope, length: int, size: int) -> str:
    """A slice or a window that takes `length` elements of `size`."""
    if program.chance(0.3):
        start = write_whole(program, scope, 0, size - length)
        return f"{start} : {start} + {write_size(program, scope, length)}"
    lower = program.pick([0, size - length, program.between(0, size - length)])
    upper = lower + length
    lower_text = program.pick(["", "0"] if lower == 0 else [str(lower), str(lower - size)])
    upper_text = program.pick(["", str(size)] if upper == size else [str(upper), str(upper - size)])
    return f"{lower_text}:{upper_text}"


def write_subscripts(program: Program, scope: Scope, whole: Shape, part: Shape) -> str | None:
    """Subscripts that take a `part` out of a `whole`, if there are any."""
    wanted = list(part)
    subscripts = []
    for axis, size in enumerate(whole):
        may_drop = len(whole) - axis > len(wanted)
        if wanted and wanted[0] <= size and not (may_drop and program.chance(0.4)):
            subscripts.append(write_range(program, scope, wanted.pop(0), size))
        else:
            subscripts.append(write_whole(program, scope, program.pick([0, -size]), size - 1))
    while len(subscripts) > 1 and subscripts[-1] == ":":
        subscripts.pop()
    return None if wanted or not subscripts else f"[{', '.join(subscripts)}]"


def choose_part(program: Program, whole: Shape) -> Shape:
    """The shape of a part of `whole`. Nearly all of it is a favourite: that is a stencil."""
    lengths = [
        max(1, program.pick([size, size, size - 1, size - 2, program.between(1, size)]))
        for size in whole
    ]
    return tuple(length for length in lengths if program.chance(0.7))
