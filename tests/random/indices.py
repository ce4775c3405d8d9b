"""Index arithmetic. Each expression is evaluated for every thread as it is built, so its range,
and whether two threads share a value, are known exactly and need no mask in the kernel."""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from model import (
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    WARP_SIZE,
    Array,
    Launch,
    Level,
    Place,
    Scalar,
)

# The names that indices are built from. A kernel keeps those that it uses.
NAMED_INDICES = {
    "t": "const int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);",
    "threads": "const int threads = blockDim.x * blockDim.y * blockDim.z;",
    "block": "const int block = blockIdx.x + gridDim.x * blockIdx.y;",
    "g": "const int g = block * threads + t;",
    # As OpenCL's global id, it is not known to fit in 32 bits.
    "id": "const u64 id = buffers.zero + g;",
    "lane": "const int lane = t % warpSize;",
}


def quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(abs(a) // abs(b))


OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda a, b: a - b * quotient(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "min": min,
    "max": max,
}
# Python rounds down where C++ rounds towards zero, but its own operators are much faster.
WITHOUT_SIGNS = {"/": operator.floordiv, "%": operator.mod}


class UndefinedError(Exception):
    """Some thread would overflow a signed integer, or shift a negative one left."""


@dataclass(frozen=True)
class Index:
    text: str
    type: Scalar  # After promotion, so of 32 or 64 bits.
    values: Sequence[int]  # For each thread, block by block.

    def cast(self, to: Scalar) -> Index:
        if to == self.type:
            return self
        values = to.wrap_all(self.values)
        if to.bits < I32.bits:
            return Index(f"int({to}({self.text}))", I32, values)
        return Index(f"{to}({self.text})", to, values)

    def constant(self, value: int) -> Index:
        wide = I32.wrap(value) != value
        # In C++ the least int has no literal: -2147483648 is a long.
        text = "(-2147483647 - 1)" if value == -(1 << 31) else f"{value}{'ll' * wide}"
        return Index(text, I64 if wide else I32, [value] * len(self.values))

    def apply(self, symbol: str, other: Index | int) -> Index:
        if isinstance(other, int):
            if I64.wrap(other) != other:
                raise UndefinedError
            other = self.constant(other)
        common = max(self.type, other.type, key=lambda type: (type.bits, not type.signed))
        left, right = self.cast(common), other.cast(common)
        operation = OPERATORS[symbol]
        if symbol in WITHOUT_SIGNS and min(*left.values, *right.values) >= 0:
            operation = WITHOUT_SIGNS[symbol]
        exact = list(map(operation, left.values, right.values))
        values = common.wrap_all(exact)
        if common.signed and (values is not exact or (symbol == "<<" and min(exact) < 0)):
            raise UndefinedError
        if symbol.isalpha():
            return Index(f"{symbol}({left.text}, {right.text})", common, values)
        return Index(f"({self.text} {symbol} {other.text})", common, values)

    def if_below(self, bound: Index, other: Index) -> Index:
        """This where it is below the bound, and `other` elsewhere."""
        bound, other = bound.cast(self.type), other.cast(self.type)
        triples = zip(self.values, bound.values, other.values, strict=True)
        text = f"({self.text} < {bound.text} ? {self.text} : {other.text})"
        return Index(text, self.type, [a if a < b else c for a, b, c in triples])


class Indices:
    def __init__(self, rng: random.Random, launch: Launch) -> None:
        self.rng = rng
        self.launch = launch
        everyone = range(launch.blocks * launch.threads)
        self.g = Index("g", I32, everyone)
        self.t = Index("t", I32, [g % launch.threads for g in everyone])
        block = Index("block", I32, [g // launch.threads for g in everyone])
        x, y, z = self.axes("threadIdx", self.t, launch.block)
        block_x, block_y, _ = self.axes("blockIdx", block, launch.grid)
        width = Index("blockDim.x", U32, [launch.block[0]] * len(everyone))
        self.parameters = [
            Index(f"n{i}", I32, [value] * len(everyone))
            for i, value in enumerate(launch.parameters)
        ]
        column = block_x.apply("*", width).apply("+", x)
        row = block_y.apply("*", launch.block[1]).apply("+", y)
        pitch = launch.block[0] * launch.grid[0] + rng.choice((0, 0, 1, 5))
        self.leaves = {
            Level.BLOCK: [*self.parameters, block, block_x, width],
            Level.WARP: [
                self.t.apply("/", WARP_SIZE),
                self.t.apply(">>", 5),
                self.t.apply("&", -WARP_SIZE),
            ],
            Level.LANE: [
                *(self.t, self.t, self.g, self.g, x, x, column, column.cast(I32)),
                *(Index("id", U64, everyone).cast(type) for type in (U64, I32, I32)),
                Index("lane", I32, [t % WARP_SIZE for t in self.t.values]),
                row.apply("*", pitch).apply("+", column),
                row.cast(I32).apply("*", self.parameters[0]).apply("+", column.cast(I32)),
                x.apply("*", launch.block[1] + rng.randrange(2)).apply("+", y),
                *(axis for axis in (y, z) if any(axis.values)),
            ],
        }

    @staticmethod
    def axes(name: str, linear: Index, shape: Sequence[int]) -> list[Index]:
        strides = [math.prod(shape[:i]) for i in range(3)]
        return [
            Index(f"{name}.{axis}", U32, [value // stride % extent for value in linear.values])
            for axis, stride, extent in zip("xyz", strides, shape, strict=True)
        ]

    def index(self, level: Level) -> Index:
        index = self.rng.choice(self.leaves[level])
        for _ in range(self.rng.choice((0, 1, 1, 1, 2, 2, 3, 4))):
            try:
                index = self.step(index, level)
            except UndefinedError:
                break
        return index

    def operand(self, *literals: int) -> Index | int:
        """A positive number, at times one that the compiler does not know."""
        if self.rng.random() < 0.25:
            return self.rng.choice(self.parameters)
        return self.rng.choice(literals)

    def step(self, index: Index, level: Level) -> Index:
        choice = self.rng.choice
        offset = self.operand(1, 1, 2, 3, 7, 8, 15, 16, 17, 31, 32, 33, 100)
        mask = self.operand(1, 2, 3, 4, 7, 8, 15, 16, 24, 31, 32, 63, 127, 255, -2, -4, -16, -32)
        divisor = self.operand(2, 3, 4, 5, 8, 10, 16, 20, 32, 48, 64, 100)
        narrow = choice((I8, U8, I16, U16, I32, U32))
        # Adding this puts some thread at the place where the narrow type wraps.
        to_edge = (1 << narrow.bits - narrow.signed) - choice(index.values) % 256
        wide = index.cast(U32) if narrow.bits == U32.bits else index
        steps: list[Callable[[], Index]] = [
            lambda: index.apply("+", offset),
            lambda: index.apply("-", offset),
            lambda: index.constant(choice((0, 31, self.launch.threads - 1))).apply("-", index),
            lambda: index.apply("*", self.operand(2, 2, 3, 4, 5, 8, 17, 32, -1, -2)),
            lambda: index.apply("<<", choice((1, 2, 3, 5))),
            lambda: index.apply(">>", choice((1, 2, 3, 4, 5, 6))),
            lambda: index.apply("/", divisor),
            lambda: index.apply("%", divisor),
            lambda: index.apply("&", mask),
            lambda: index.apply("^", mask),
            lambda: index.apply("|", mask),
            lambda: index.apply("+", offset).apply("&", choice((7, 15, 31, 63, 255))),
            lambda: index.apply("+", offset).apply("%", self.launch.threads),
            lambda: (
                index.apply("/", divisor).apply("*", offset).apply("+", index.apply("%", divisor))
            ),
            lambda: index.apply(choice(("min", "max")), choice(index.values)),
            lambda: index.apply(
                choice("++-^|"), choice(self.leaves[Level(self.rng.randint(0, level))])
            ),
            *[lambda: self.piecewise(index)] * 3,
            lambda: index.cast(choice((I32, U32, I64, U64))),
            lambda: index.apply("-", offset).cast(choice((I32, U32, I64, U64))),
            lambda: wide.apply("+", I32.wrap(to_edge)).cast(narrow).cast(choice((I32, I64, U64))),
        ]
        return choice(steps)()

    def piecewise(self, index: Index) -> Index:
        """An index that keeps the other's steps from lane to lane, but for a few places."""
        choice = self.rng.choice
        width = choice(self.parameters).apply("+", choice((0, 0, 30, 100)))
        power = index.constant(1).apply("<<", width.apply("&", 7))
        moved = index.apply(choice("+-"), self.operand(0, 1, 2, 5))
        pitch = self.operand(0, 1, 70, 128)
        forms: list[Callable[[], Index]] = [
            lambda: index.apply("/", width).apply("*", pitch).apply("+", moved.apply("%", width)),
            lambda: moved.apply(choice("/%"), width),
            lambda: moved.apply("max", 0).apply("min", width),
            lambda: moved.if_below(width, choice((width, moved.apply("-", width), index))),
            lambda: moved.apply("&", power.apply("-", 1)),
            lambda: moved.apply(">>", width.apply("&", 7)),
            # The first of a butterfly's two elements.
            lambda: index.apply("+", index.apply("&", power.apply("*", -1))),
        ]
        return choice(forms)()

    def comparison(self, level: Level) -> str:
        """A test that usually goes both ways."""
        rng = self.rng
        if level >= Level.WARP and rng.random() < 0.25:
            edge = WARP_SIZE * rng.randint(1, 1 + (self.launch.threads - 1) // 64)
            flat = self.launch.threads == self.launch.block[0]
            thread = "threadIdx.x" if flat or level == Level.LANE else "t"
            if level == Level.LANE:
                edge += rng.choice((-24, -16, -1, 0, 1))
            tests = (f"< {edge}", f">= {edge}", f"> {edge - 1}", f"<= {edge - 1}")
            return f"{thread} {rng.choice(tests)}"
        index = self.index(level)
        symbol = rng.choice(("<", "<", "<=", ">", ">=", "==", "!=", "!="))
        if rng.random() < 0.25:
            other = self.index(Level(rng.randint(0, level))).cast(index.type).text
        else:
            other = f"{index.type}({U64.wrap(rng.choice(index.values))}ull)"
        return f"{index.text} {symbol} {other}"

    def fit(self, index: Index, size: int) -> tuple[Index, str | None]:
        """Moves the index onto or across an array's edge; gives the guard that it then needs."""
        low, high, some = min(index.values), max(index.values), self.rng.choice(index.values)
        shifts = [-low, size - 1 - high, -some, size - 1 - some]
        if high - low < size:
            shifts += shifts[:2]
        if 0 <= some < size:
            shifts += [0] * 6
        if shift := self.rng.choice(shifts):
            index = index.apply("+", index.type.wrap(shift) if index.type.signed else shift)
        guards = [f"{index.text} >= 0"] * (min(index.values) < 0)
        guards += [f"{index.text} < {size}"] * (max(index.values) >= size)
        return index, " && ".join(guards) or None

    def within(self, size: int, level: Level) -> tuple[Index, str | None]:
        while True:
            try:
                return self.fit(self.index(level), size)
            except UndefinedError:
                continue

    def place(self, array: Array, level: Level) -> Place:
        index, guard = self.within(array.size, level)
        return Place(array, f"{array.name}[{index.text}]", guard)

    def own_index(self, size: int, *, shared: bool = False) -> tuple[Index, str | None]:
        """An index that no other thread of the grid has, or for shared memory, of the block."""
        group = self.launch.threads if shared else len(self.g.values)
        for _ in range(12):
            index, guard = self.within(size, Level.LANE)
            taken = [(g // group, i) for g, i in enumerate(index.values) if 0 <= i < size]
            if len(set(taken)) == len(taken) >= min(size, group) // 4:
                return index, guard
        return self.fit(self.t if shared else self.g, size)

    def own_place(self, array: Array) -> Place:
        index, guard = self.own_index(array.size, shared=array.shared)
        return Place(array, f"{array.name}[{index.text}]", guard)
