"""What the generator knows of the program that it is writing: types, names and costs."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

T = TypeVar("T")
Shape = tuple[int, ...]

# Every stored element is a whole number up to this size, an infinity or a NaN. Sums of such
# numbers are exact in any order, so all engines must print the very same text.
STORED_BOUND = 100


@dataclass(frozen=True)
class Struct:
    """A struct with the shapes that this program keeps in it. Field i is named `f{i}`."""

    name: str
    fields: tuple[Type, ...]
    has_destructor: bool = False


Type = Shape | Struct


def is_owned(kind: Type) -> bool:
    return isinstance(kind, Struct) and (kind.has_destructor or any(map(is_owned, kind.fields)))


@dataclass(frozen=True)
class Place:
    """A variable, or a field of one."""

    text: str
    kind: Type
    is_writable: bool = True

    def with_fields(self) -> Iterator[Place]:
        yield self
        if isinstance(self.kind, Struct):
            for i, kind in enumerate(self.kind.fields):
                yield from Place(f"{self.text}.f{i}", kind, self.is_writable).with_fields()


@dataclass(frozen=True)
class Counter:
    """A variable that holds a whole number from `low` to `high`, and so can index."""

    name: str
    low: int
    high: int
    is_static: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Type, ...]
    result: Type
    static_size: int | None  # If there is one, it is passed after the parameters.
    depth: int | None  # How deep it recurses. If it does, that is passed last.
    target: str = "host"
    grid: Shape = ()  # The leading axes of a kernel's result.
    cost: int = 0


@dataclass
class Scope:
    """All that is visible at one point of a function."""

    variables: list[Place] = field(default_factory=list)
    counters: list[Counter] = field(default_factory=list)
    result: Type | None = None
    may_return: bool = True
    is_on_device: bool = False  # Then it may not recurse or launch, and its prints have no order.
    runs: int = 1  # At most, for one call of the function.
    nesting: int = 0

    def enter(self, turns: int = 1) -> Scope:
        return replace(
            self,
            variables=list(self.variables),
            counters=list(self.counters),
            runs=self.runs * turns,
            nesting=self.nesting + 1,
        )

    def places(self) -> list[Place]:
        return [place for variable in self.variables for place in variable.with_fields()]

    def tensors(self) -> list[tuple[Place, Shape]]:
        return [(p, p.kind) for p in self.places() if not isinstance(p.kind, Struct)]


class Program:
    """The random choices and the declarations of one program."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.has_kernels = self.chance(0.25)
        self.is_large = not self.has_kernels and self.chance(0.4)
        self.has_non_finite = self.chance(0.15)
        # A few sizes, used over and over, so that values often fit each other. The large ones
        # lie around the sizes of vectors, tiles, tasks and packed panels.
        pool = [2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 12, 13, 15, 16, 17]
        self.sizes = [1, *self.random.sample(pool, 2)]
        if self.is_large:
            large = [31, 32, 33, 49, 63, 64, 65, 127, 128, 129, 200, 257, 300]
            self.sizes += self.random.sample(large, 2)
        self.max_elements = 40_000 if self.is_large else 150
        self.budget = 2_500_000 if self.is_large else 150_000
        self.cost = 0  # Roughly, how many elements the code so far computes.
        self.shapes: list[Shape] = []
        self.structs: list[Struct] = []
        self.functions: list[Function] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def fits(self, shape: Shape) -> bool:
        return len(shape) <= 5 and math.prod(shape) <= self.max_elements

    def can_afford(self, cost: int) -> bool:
        return self.cost + cost <= self.budget

    def new_size(self) -> int:
        return self.pick(self.sizes[-2:] if self.chance(0.5) else self.sizes)

    def new_shape(self) -> Shape:
        if self.shapes and self.chance(0.5):
            return self.pick(self.shapes)
        rank = self.pick([0, 1, 1, 2, 2, 2, 2, 3, 4])
        shape = tuple(self.new_size() for _ in range(rank))
        if not self.fits(shape):
            return self.new_shape()
        self.shapes.append(shape)
        return shape

    def new_type(self, is_on_device: bool = False) -> Type:
        structs = [struct for struct in self.structs if not (is_on_device and is_owned(struct))]
        return self.pick(structs) if structs and self.chance(0.25) else self.new_shape()
