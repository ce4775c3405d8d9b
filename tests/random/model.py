"""What the generator knows of a kernel: types, the launch, memory, and the scope of a statement."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

WARP_SIZE = 32
FULL_MASK = "0xffffffffu"
# These three are harness.h's too.
BUFFER_BYTES = 65536
OUTPUT_BUFFERS = 8
PARAMETERS = 3


class Level(IntEnum):
    """The widest group of threads that is sure to agree on a value or a branch."""

    BLOCK = 0
    WARP = 1
    LANE = 2


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int
    signed: bool = True
    floating: bool = False

    def __str__(self) -> str:
        return self.name

    def wrap(self, value: int) -> int:
        bias = 1 << self.bits - 1 if self.signed else 0
        return (value + bias) % (1 << self.bits) - bias

    def holds(self, values: Sequence[int]) -> bool:
        return all(self.wrap(value) == value for value in (min(values), max(values)))

    def wrap_all(self, values: Sequence[int]) -> Sequence[int]:
        return values if self.holds(values) else [self.wrap(value) for value in values]


I8, I16, I32, I64 = (Scalar(f"i{bits}", bits) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Scalar(f"u{bits}", bits, signed=False) for bits in (8, 16, 32, 64))
FLOAT, DOUBLE = Scalar("float", 32, floating=True), Scalar("double", 64, floating=True)
# Repeats make a type more likely.
SCALARS = (I8, U8, I16, U16, I32, I32, U32, U32, U32, I64, U64, FLOAT, FLOAT, DOUBLE)


@dataclass(frozen=True)
class Element:
    """An array's element: for each field, how it is selected and its type. It has no padding."""

    name: str
    fields: tuple[tuple[str, Scalar], ...]

    @staticmethod
    def of(scalar: Scalar) -> Element:
        return Element(scalar.name, (("", scalar),))

    @staticmethod
    def vector(name: str, scalar: Scalar) -> Element:
        return Element(name, tuple((f".{axis}", scalar) for axis in "xyzw"[: int(name[-1])]))

    @property
    def bytes(self) -> int:
        return sum(scalar.bits for _, scalar in self.fields) // 8


ELEMENTS = (
    *map(Element.of, SCALARS),
    Element.vector("float4", FLOAT),
    Element.vector("float3", FLOAT),
    Element.vector("int2", I32),
    Element.vector("uchar4", U8),
    Element.vector("double2", DOUBLE),
    Element(
        "Record",
        ((".tag", U8), (".bias", I8), (".count", I16), (".weight", FLOAT), (".key", U64)),
    ),
)


@dataclass(frozen=True)
class Launch:
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    parameters: tuple[int, ...]

    @property
    def threads(self) -> int:
        return math.prod(self.block)

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)


@dataclass(frozen=True)
class Variable:
    name: str
    type: Scalar
    level: Level


@dataclass(frozen=True)
class Array:
    name: str
    element: Element
    size: int
    shared: bool = False
    start: int = 0  # The offset in its buffer, in bytes.


@dataclass(frozen=True)
class Place:
    """An element of an array, which only the threads that pass the guard may touch."""

    array: Array
    lvalue: str
    guard: str | None = None


@dataclass(frozen=True)
class Jump:
    """A statement that leaves a construct, which was built to diverge at most to `level`."""

    text: str
    level: Level


@dataclass(frozen=True)
class Scope:
    """What a statement may do. Between two barriers an array is in at most one of the three
    lists of arrays, and so no kernel has a race."""

    variables: tuple[Variable, ...]
    readable: tuple[Array, ...]
    owned: tuple[Place, ...] = ()  # A different element for each thread.
    combined: tuple[tuple[Array, str], ...] = ()  # With the one atomic function that updates it.
    counters: tuple[Variable, ...] = ()
    jumps: tuple[Jump, ...] = ()
    level: Level = Level.LANE
    members: str | None = None  # A mask of the lanes that run this together, where one is known.
    depth: int = 0

    def inside(self, level: Level) -> Scope:
        """The scope within a construct that threads of that level run together."""
        return replace(
            self,
            jumps=tuple(jump for jump in self.jumps if jump.level >= level),
            level=max(self.level, level),
            members=self.members if level <= Level.WARP else None,
            depth=self.depth + 1,
        )

    def with_jumps(self, level: Level, *texts: str) -> Scope:
        """New ways out. A `break` or `continue` among them hides the enclosing one."""
        kept = tuple(jump for jump in self.jumps if jump.text not in texts)
        return replace(self, jumps=kept + tuple(Jump(text, level) for text in texts))
