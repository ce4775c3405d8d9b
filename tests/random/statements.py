"""The statements of a random function. A new kind is a method marked with @kind, or a function
so marked in idioms.py.

A method gives None where its statement does not fit the scope. Every construct chooses how far
it may diverge before its body is made, so a body knows whether it may hold a barrier, a warp
operation, or an assignment to a uniform variable.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from expressions import Expressions, convert, stored
from indices import Indices
from model import (
    BUFFER_BYTES,
    DOUBLE,
    ELEMENTS,
    FLOAT,
    FULL_MASK,
    I32,
    I64,
    OUTPUT_BUFFERS,
    U32,
    U64,
    WARP_SIZE,
    Array,
    Element,
    Level,
    Place,
    Scalar,
    Scope,
    Variable,
)
from syntax import Code, declaration, fill, join, statement

MAX_DEPTH = 4
MAX_TRIPS = 5
# The order of these updates cannot show. Floats add small whole numbers, which is exact.
COMMUTATIVE_ATOMICS = {
    U32: ("atomicAdd", "atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor"),
    I32: ("atomicAdd", "atomicSub", "atomicMin", "atomicMax"),
    U64: ("atomicAdd", "atomicMin", "atomicMax", "atomicXor"),
    FLOAT: ("atomicAdd",),
}
CHAINED_ATOMICS = (
    *[("atomicAdd", "old + by")] * 3,
    ("atomicSub", "old - by"),
    ("atomicXor", "old ^ by"),
    ("atomicMax", "greatest(old, by)"),
)

Maker = Callable[["Statements", Scope], Code | None]


@dataclass(frozen=True)
class Kind:
    make: Maker
    weight: float
    nests: bool
    uses_warp: bool  # The compiler then has no choice of how many lanes run at once.


KINDS: dict[str, Kind] = {}


def kind(
    weight: float, *, nests: bool = False, uses_warp: bool = False
) -> Callable[[Maker], Maker]:
    def register(make: Maker) -> Maker:
        KINDS[make.__name__] = Kind(make, weight, nests, uses_warp)
        return make

    return register


def guarded(guard: str | None, template: str, *holes: Code | str) -> Code:
    return statement(f"if ({guard}) {{\n{template}\n}}" if guard else template, *holes)


@dataclass
class Function:
    """What is particular to one kernel or helper."""

    statements: int
    leave: str | None  # The statement that returns a u32 early, if the function may.
    is_kernel: bool = False
    shared: Sequence[Array] = ()
    private: Sequence[Array] = ()
    helpers: Sequence[str] = ()
    declarations: list[Code] = field(default_factory=list)


class Statements:
    def __init__(
        self, rng: random.Random, indices: Indices, kinds: Collection[str], function: Function
    ) -> None:
        self.rng = rng
        self.indices = indices
        self.expressions = Expressions(rng, indices)
        self.value = self.expressions.value
        self.condition = self.expressions.condition
        self.kinds = [KINDS[name] for name in kinds]
        self.function = function
        self.budget = function.statements
        self.names = 0
        self.outputs = 1  # The first holds each thread's result.

    def body(self, scope: Scope) -> Code:
        statements = []
        while self.budget > 0:
            statements.append(self.any(scope))
        return join(statements)

    def block(self, scope: Scope) -> Code:
        count = max(1, min(self.rng.randint(1, 4), self.budget))
        return join([self.any(scope) for _ in range(count)])

    def any(self, scope: Scope) -> Code:
        self.budget -= 1
        may_nest = self.budget > 0 and scope.depth < MAX_DEPTH
        kinds = [kind for kind in self.kinds if may_nest or not kind.nests]
        while True:
            (chosen,) = self.rng.choices(kinds, [kind.weight for kind in kinds])
            if code := chosen.make(self, scope):
                return code

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def level(self) -> Level:
        return self.rng.choice((Level.BLOCK, Level.BLOCK, Level.WARP, *[Level.LANE] * 3))

    def output(self, element: Element) -> Array | None:
        """A global array that nothing has used yet, at either end of its buffer."""
        if not self.function.is_kernel or self.outputs == OUTPUT_BUFFERS:
            return None
        size = self.rng.choice((100, 1000, 4096))
        start = self.rng.choice((0, BUFFER_BYTES - size * element.bytes))
        array = Array(self.name("out"), element, size, start=start)
        address = f"({element.name} *)(buffers.outputs[{self.outputs}] + {start})"
        text = f"{element.name} *const {array.name} = {address};"
        self.function.declarations.append(declaration(array.name, text))
        self.outputs += 1
        return array

    def absorb(self, scope: Scope, value: Code | str, type: Scalar, level: Level) -> Code:
        """Folds a value into a variable that is no more uniform than the value and the scope."""
        allowed = [v for v in scope.variables if v.level >= max(level, scope.level)]
        target = self.rng.choice([v for v in allowed if not v.type.floating or v.type == type])
        if target.type.floating:
            return fill(f"{target.name} += $;", value)
        return fill(f"{target.name} = mix({target.name}, $);", value)

    # Data.

    @kind(8)
    def assignment(self, scope: Scope) -> Code:
        target = self.rng.choice([v for v in scope.variables if v.level >= scope.level])
        name, type = target.name, target.type
        forms = [f"{name} += $;", f"{name} = {name} * {type}(0.5) + $;"]
        if not type.floating:
            forms = [f"{name} ^= $;", f"{name} = mix({name}, $);"]
        value = self.value(scope, type, self.expressions.up_to(target.level))
        return statement(self.rng.choice((*forms, *forms, f"{name} = $;")), value)

    @kind(5)
    def load(self, scope: Scope) -> Code:
        level = self.expressions.up_to(Level.LANE)
        place = self.expressions.readable_place(scope, level)
        element = place.array.element
        inner = scope.inside(level) if place.guard else scope
        uses = (
            statement("$", self.absorb(inner, f"loaded{field}", type, level))
            for field, type in element.fields
        )
        opening = f"if ({place.guard}) " if place.guard else ""
        return statement(
            f"{opening}{{\nconst {element.name} loaded = {place.lvalue};\n$}}", join(uses)
        )

    @kind(3)
    def offset_load(self, scope: Scope) -> Code:
        """An index that meets a number known only at run time, as in scans and sorts."""
        array = self.expressions.readable_array(scope.readable)
        index = self.rng.choice(self.indices.leaves[Level.LANE])
        type = self.rng.choice((I32, I32, U32, I64, U64))
        distance = self.rng.choice(("int($ % 40)", "(1 << $ % 7)"))
        selector, loaded = self.rng.choice(array.element.fields)
        return statement(
            f"{{\nconst {type} at = {type}({index.text}) {self.rng.choice('+-^^&|*')} {distance};\n"
            f"if ({'at >= 0 && ' * type.signed}at < {array.size}) {{\n$\n}}\n}}",
            self.value(scope, U32, Level.BLOCK, 0),
            self.absorb(scope, f"{array.name}[at]{selector}", loaded, Level.LANE),
        )

    @kind(6)
    def store(self, scope: Scope) -> Code | None:
        places = list(scope.owned)
        if self.rng.random() < 0.4 and (array := self.output(self.rng.choice(ELEMENTS))):
            places = [self.indices.own_place(array)]
        if not places:
            return None
        place = self.rng.choice(places)
        element = place.array.element
        if self.rng.random() < 0.6:
            value = self.expressions.element(scope, element)
            return guarded(place.guard, f"{place.lvalue} = $;", value)
        selector, type = self.rng.choice(element.fields)
        target = place.lvalue + selector
        value = fill(
            f"{target} {'+' if type.floating else '^'} $", self.value(scope, type, Level.LANE)
        )
        return guarded(place.guard, f"{target} = $;", stored(value, type))

    @kind(2)
    def flag_store(self, scope: Scope) -> Code | None:
        """Many threads store to one address, all the same value."""
        type = self.rng.choice((I32, U64, FLOAT))
        if not (array := self.output(Element.of(type))):
            return None
        index, guard = self.indices.within(array.size, self.level())
        return guarded(guard, f"{array.name}[{index.text}] = {type}({index.text} + n1);")

    @kind(3)
    def private_access(self, scope: Scope) -> Code | None:
        if not self.function.private:
            return None
        array = self.rng.choice(self.function.private)
        selector, type = self.rng.choice(array.element.fields)
        written, read = (
            fill(f"{array.name}[$ % {array.size}]", self.value(scope, U32, self.level(), 0))
            for _ in range(2)
        )
        return statement(
            "$ = $;\n$",
            written,
            self.expressions.element(scope, array.element),
            self.absorb(scope, join((read, selector)), type, Level.LANE),
        )

    # Atomics.

    @kind(3)
    def commutative_atomic(self, scope: Scope) -> Code | None:
        choices = list(scope.combined)
        type = self.rng.choice(list(COMMUTATIVE_ATOMICS))
        if self.rng.random() < 0.4 and (array := self.output(Element.of(type))):
            choices = [(array, self.rng.choice(COMMUTATIVE_ATOMICS[type]))]
        if not choices:
            return None
        array, function = self.rng.choice(choices)
        ((_, type),) = array.element.fields
        operand = self.value(scope, U32 if type.floating else type, self.level())
        if type.floating:
            operand = fill("float($ % 4)", operand)
        if self.rng.random() < 0.3:
            bucket = self.value(scope, U32, Level.LANE)
            target = f"&{array.name}[$ % {min(array.size, 5)}]"
            return statement(f"{function}({target}, $);", bucket, operand)
        place = self.indices.place(array, self.level())
        return guarded(place.guard, f"{function}(&{place.lvalue}, $);", operand)

    @kind(1)
    def ticket_atomic(self, _scope: Scope) -> Code | None:
        """Who draws which ticket is open, but the set of tickets is not."""
        if not (array := self.output(Element.of(U32))):
            return None
        counter = self.rng.choice(("1", "1", "1 + block", "1 + t % 3", "1 + t / 32"))
        step = self.rng.choice(("1u", "3u", "u32(n2)"))
        ticket = f"atomicAdd(&{array.name}[{counter}], {step})"
        return statement(f"atomicAdd({array.name}, scramble({ticket}));")

    @kind(2)
    def chained_atomic(self, scope: Scope) -> Code | None:
        """Each update finds what another left, so in any order the changes add up to the same."""
        if not (array := self.output(Element.of(U32))):
            return None
        cell = self.rng.choice(("1", "1", "1 + block", "1 + t % 3", "1 + t / 32"))
        return self.chained_update(scope, f"{array.name}[{cell}]", array.name)

    def chained_update(self, scope: Scope, cell: str, total: str) -> Code:
        function, updated = self.rng.choice(CHAINED_ATOMICS)
        return statement(
            f"{{\nconst u32 by = $;\nconst u32 old = {function}(&{cell}, by);\n"
            f"atomicAdd({total}, scramble({updated}) - scramble(old));\n}}",
            self.value(scope, U32, self.level()),
        )

    @kind(1)
    def owned_atomic(self, scope: Scope) -> Code | None:
        places = [place for place in scope.owned if place.array.element == Element.of(U32)]
        if not places:
            return None
        place = self.rng.choice(places)
        function = self.rng.choice(
            (*COMMUTATIVE_ATOMICS[U32], "atomicExch", "atomicInc", "atomicDec")
        )
        call = fill(f"{function}(&{place.lvalue}, $)", self.value(scope, U32, Level.LANE))
        if self.rng.random() < 0.2:
            expected = f"{place.lvalue} ^ (t % 3 == 0)"
            value = self.value(scope, U32, Level.LANE)
            call = fill(f"atomicCAS(&{place.lvalue}, {expected}, $)", value)
        return guarded(place.guard, "$", self.absorb(scope, call, U32, Level.LANE))

    # Control flow.

    @kind(7, nests=True)
    def branch(self, scope: Scope) -> Code:
        level = self.level()
        template = self.rng.choice(("if ($) {\n$}", "if ($) {\n$} else {\n$}"))
        arms = [self.block(scope.inside(level)) for _ in range(template.count("$") - 1)]
        return statement(template, self.condition(scope, level), *arms)

    @kind(1.5, nests=True)
    def switch(self, scope: Scope) -> Code:
        level = self.level()
        inner = scope.inside(level).with_jumps(level, "break;")
        labels = [f"case {n}" for n in self.rng.sample(range(5), self.rng.randint(2, 3))]
        labels += ["default"] * self.rng.randrange(2)
        cases = [
            fill(
                f"{label}: {{\n$}}{self.rng.choice(('', ' break;', ' break;'))}\n",
                self.block(inner),
            )
            for label in labels
        ]
        return statement("switch ($ % 5) {\n$}", self.value(scope, U32, level), join(cases))

    def loop_around(self, scope: Scope, level: Level, template: str, *holes: Code | str) -> Code:
        """Completes a loop whose counter is `@` and whose last hole is its body. The counter
        outlives the loop, so its last value is seen to differ from lane to lane."""
        counter, end, again = self.name("k"), self.name("end"), self.name("again")
        inner = scope.inside(level)
        inner = inner.with_jumps(level, "break;", "continue;", f"goto {end};", f"goto {again};")
        inner = replace(inner, counters=(*scope.counters, Variable(counter, I32, level)))
        return statement(
            f"{{\nint {counter} = 0;\n{template.replace('@', counter)}\n${end}:;\n}}",
            *holes,
            fill(f"{{\n$}}\n{again}:;\n", self.block(inner)),
            statement("$", self.absorb(scope, counter, I32, level)),
        )

    def trips(self, scope: Scope, level: Level) -> Code | str:
        if self.rng.random() < 0.25:
            return str(self.rng.randint(2, MAX_TRIPS))
        return fill(
            f"int($ % {MAX_TRIPS})", self.value(scope, U32, self.expressions.up_to(level), 0)
        )

    @kind(6, nests=True)
    def loop(self, scope: Scope) -> Code:
        level = self.level()
        trips = self.trips(scope, level)
        form = self.rng.randrange(4)
        if form == 0:
            template = "while (@++ < $ && $) {\n$}"
            return self.loop_around(scope, level, template, trips, self.condition(scope, level))
        if form == 1:
            template = "const int last@ = $;\ndo {\n$} while (++@ < last@);"
            return self.loop_around(scope, level, template, trips)
        template = "for (@ = $; @ > 0; --@) {\n$}" if form == 2 else "for (; @ < $; ++@) {\n$}"
        return self.loop_around(scope, level, template, trips)

    @kind(1.5, nests=True)
    def pointer_loop(self, scope: Scope) -> Code | None:
        array = self.expressions.readable_array(scope.readable)
        step = self.rng.choice((1, 2, -1, -3, 16, self.indices.launch.threads))
        reach = abs(step) * MAX_TRIPS
        if reach >= array.size:
            return None
        index, guard = self.indices.within(array.size - reach, Level.LANE)
        level = Level.LANE if guard else self.level()
        selector, type = self.rng.choice(array.element.fields)
        pointer = self.name("walk")
        template = (
            f"const {array.element.name} *{pointer} = "
            f"{array.name} + {index.text} + {reach if step < 0 else 0};\n"
            f"for (; @ < $; ++@, {pointer} += {step}) {{\n$\n$}}"
        )
        use = self.absorb(scope, f"(*{pointer}){selector}", type, Level.LANE)
        return guarded(
            guard, "$", self.loop_around(scope, level, template, self.trips(scope, level), use)
        )

    @kind(1.5, nests=True)
    def grid_stride_loop(self, scope: Scope) -> Code | None:
        if not (array := self.output(self.rng.choice(ELEMENTS))):
            return None
        total = self.indices.launch.blocks * self.indices.launch.threads
        end = min(array.size, self.rng.randint(1, 3 * total))
        template = (
            f"for (@ = g; @ < {end}; @ += threads * gridDim.x * gridDim.y) {{\n"
            f"{array.name}[{self.rng.choice(('@', f'{array.size - 1} - @'))}] = $;\n$}}"
        )
        value = self.expressions.element(scope, array.element)
        return self.loop_around(scope, Level.LANE, template, value)

    @kind(1, nests=True)
    def forward_goto(self, scope: Scope) -> Code:
        level, label = self.level(), self.name("skip")
        inner = scope.inside(level).with_jumps(level, f"goto {label};")
        return statement(
            f"{{\n$if ($) goto {label};\n$}}\n{label}:;",
            self.block(inner),
            self.condition(scope, level),
            self.block(inner),
        )

    @kind(1, nests=True)
    def irreducible_loop(self, scope: Scope) -> Code:
        level, trips = self.level(), self.name("trips")
        top, middle, end = self.name("top"), self.name("middle"), self.name("end")
        inner = scope.inside(level).with_jumps(level, f"goto {end};")
        return statement(
            f"{{\nint {trips} = 0;\nif ($) goto {middle};\n{top}: {{\n$}}\n{middle}: {{\n$}}\n"
            f"if (++{trips} < 3 && $) goto {top};\n}}\n{end}:;",
            self.condition(scope, level),
            self.block(inner),
            self.block(inner),
            self.condition(scope, level),
        )

    @kind(8)
    def jump(self, scope: Scope) -> Code | None:
        if not scope.jumps:
            return None
        jump = self.rng.choice(scope.jumps)
        level = self.expressions.up_to(jump.level)
        first = (
            KINDS["assignment"].make(self, scope.inside(level)) if self.rng.randrange(2) else None
        )
        return statement(f"if ($) {{\n${jump.text}\n}}", self.condition(scope, level), first or "")

    @kind(2)
    def early_return(self, scope: Scope) -> Code | None:
        if not self.function.leave:
            return None
        # Most threads go on, or the rest of the kernel would not be tested.
        level = Level.LANE if scope.depth == 0 else self.level()
        result = fill(self.function.leave, self.value(scope, U32, Level.LANE, 2))
        conditions = (self.condition(scope, level, 0) for _ in range(2))
        return statement("if ($ && $) {\n$\n}", *conditions, result)

    @kind(3)
    def call(self, scope: Scope) -> Code | None:
        if not self.function.helpers:
            return None
        return self.call_to(scope, self.rng.choice(self.function.helpers))

    @kind(1)
    def indirect_call(self, scope: Scope) -> Code | None:
        if len(self.function.helpers) < 2:
            return None
        first, second = self.rng.sample(self.function.helpers, 2)
        callee = fill(f"($ ? {first} : {second})", self.condition(scope, self.level()))
        return self.call_to(scope, callee)

    def call_to(self, scope: Scope, callee: Code | str) -> Code:
        """A helper gets a pointer to private, shared or global memory that is this thread's."""
        cells = [p for p in scope.owned if p.array.element == Element.of(U32)]
        cells += [
            Place(a, f"{a.name}[1]") for a in self.function.private if a.element.name == "u32"
        ]
        cell = self.rng.choice(cells) if cells and self.rng.random() < 0.7 else None
        call = fill(
            f"$(buffers, n0, n1, n2, $, $ % 3, {f'&{cell.lvalue}' if cell else 'nullptr'})",
            callee,
            self.value(scope, U32, self.level(), 0),
            self.value(scope, U32, self.level(), 0),
        )
        return guarded(cell.guard if cell else None, "$", self.absorb(scope, call, U32, Level.LANE))

    # Barriers.

    @kind(4)
    def barrier(self, scope: Scope) -> Code | None:
        return statement("__syncthreads();") if scope.level == Level.BLOCK else None

    @kind(1)
    def staggered_barrier(self, scope: Scope) -> Code | None:
        """A loop that keeps a variable's old and new value across a barrier."""
        integers = [v for v in scope.variables if v.level == Level.LANE and not v.type.floating]
        if scope.level != Level.BLOCK or not integers:
            return None
        variable, turn = self.rng.choice(integers), self.name("turn")
        return statement(
            f"for (int {turn} = 0; {turn} < 2 + (n0 & 1); ++{turn}) {{\n"
            f"const {variable.type} old = {variable.name};\n"
            f"{variable.name} = mix({variable.name}, {turn});\n__syncthreads();\n$}}",
            statement("$", self.absorb(scope, "old", variable.type, Level.LANE)),
        )

    @kind(2)
    def counting_barrier(self, scope: Scope) -> Code | None:
        if scope.level != Level.BLOCK:
            return None
        function = self.rng.choice(("count", "count", "and", "or"))
        call = fill(f"int(__syncthreads_{function}($) != 0)", self.condition(scope, self.level()))
        if function == "count":
            call = fill("__syncthreads_count($)", self.condition(scope, Level.LANE))
        return statement("$", self.absorb(scope, call, I32, Level.BLOCK))

    def share(self, scope: Scope, *, writing: bool) -> Scope:
        """Decides anew what threads may do with each shared array."""
        readable = [array for array in scope.readable if not array.shared]
        owned = [place for place in scope.owned if not place.array.shared]
        combined = [pair for pair in scope.combined if not pair[0].shared]
        for array in self.function.shared:
            (selector, type), *_ = array.element.fields
            if writing == (self.rng.random() < 0.2):
                readable.append(array)
            elif not selector and type in (I32, U32, U64) and self.rng.random() < 0.4:
                combined.append((array, self.rng.choice(COMMUTATIVE_ATOMICS[type])))
            else:
                owned.append(self.indices.own_place(array))
        return replace(
            scope, readable=tuple(readable), owned=tuple(owned), combined=tuple(combined)
        )

    @kind(5, nests=True)
    def shared_exchange(self, scope: Scope) -> Code | None:
        """Writes, then reads. Nothing may jump over the barriers that keep the two apart."""
        if scope.level != Level.BLOCK or not self.function.shared:
            return None
        inner = replace(scope.inside(Level.BLOCK), jumps=())
        writing, reading = self.share(inner, writing=True), self.share(inner, writing=False)
        writes = [
            guarded(p.guard, f"{p.lvalue} = $;", self.expressions.element(writing, p.array.element))
            for p in writing.owned
            if p.array.shared
        ]
        if updated := tuple(pair for pair in writing.combined if pair[0].shared):
            update = KINDS["commutative_atomic"].make(self, replace(writing, combined=updated))
            writes += [update] if update else []
        return statement(
            "__syncthreads();\n$$__syncthreads();\n$$__syncthreads();",
            join(writes),
            self.block(writing),
            KINDS["load"].make(self, reading) or "",
            self.block(reading),
        )

    # Warp operations.

    @kind(3, nests=True, uses_warp=True)
    def ballot_branch(self, scope: Scope) -> Code | None:
        if not scope.members:
            return None
        taken, members = self.name("taken"), self.name("members")
        return statement(
            f"{{\nconst bool {taken} = $;\n"
            f"const u32 {members} = __ballot_sync({scope.members}, {taken});\n"
            f"if ({taken}) {{\n$}}\n}}",
            self.condition(scope, Level.LANE),
            self.block(replace(scope.inside(Level.LANE), members=members)),
        )

    @kind(4, uses_warp=True)
    def shuffle(self, scope: Scope) -> Code | None:
        if not scope.members:
            return None
        rng = self.rng
        width = rng.choice((2, 4, 8, 16, *[WARP_SIZE] * 5))
        within = f"lane % {width}"
        function, source = rng.choice(
            (
                ("__shfl_sync", f"lane - {within} + by"),
                ("__shfl_up_sync", f"{within} >= by ? lane - by : lane"),
                ("__shfl_down_sync", f"{within} + by < {width} ? lane + by : lane"),
                ("__shfl_xor_sync", "lane ^ by"),
            )
        )
        by: Code | str = str(rng.randrange(width))
        if rng.randrange(2):
            by = fill(f"$ % {width}", self.value(scope, U32, self.level(), 0))
        type = rng.choice((I32, U32, U32, FLOAT, U64, DOUBLE))
        # What a lane gets from one that is absent is undefined.
        whole = self.indices.launch.threads % WARP_SIZE == 0 and not self.function.leave
        guard = f"__ballot_sync({scope.members}, true) >> ({source}) & 1"
        return statement(
            f"{{\nconst int by = $;\n"
            f"const {type} got = {function}({scope.members}, $, by, {width});\n$}}",
            by,
            self.value(scope, type, self.expressions.up_to(Level.LANE)),
            guarded(
                None if whole and scope.members == FULL_MASK else guard,
                "$",
                self.absorb(scope, "got", type, Level.LANE),
            ),
        )

    @kind(3, uses_warp=True)
    def vote(self, scope: Scope) -> Code | None:
        if not scope.members:
            return None
        function = self.rng.choice(("ballot", "ballot", "any", "all"))
        call = fill(
            f"u32(__{function}_sync({scope.members}, $))", self.condition(scope, self.level())
        )
        return statement("$", self.absorb(scope, call, U32, Level.WARP))

    @kind(1, uses_warp=True)
    def match(self, scope: Scope) -> Code | None:
        if not scope.members:
            return None
        type = self.rng.choice((U32, U64))
        key = fill(f"$ & {type}(0x300000003u)", self.value(scope, type, self.level()))
        call = fill(f"__match_any_sync({scope.members}, $)", key)
        return statement("$", self.absorb(scope, call, U32, Level.LANE))

    @kind(2, uses_warp=True)
    def warp_reduction(self, scope: Scope) -> Code | None:
        if not scope.members:
            return None
        function = self.rng.choice(("add", "min", "max", "and", "or", "xor"))
        type = self.rng.choice((I32, U32)) if function in ("min", "max") else U32
        value = self.value(scope, type, self.expressions.up_to(Level.LANE))
        call = convert(fill(f"__reduce_{function}_sync({scope.members}, $)", value), type, U32)
        return statement("$", self.absorb(scope, call, U32, Level.WARP))

    @kind(2, uses_warp=True)
    def warp_exchange(self, scope: Scope) -> Code | None:
        """Lanes pass values through shared memory, with only __syncwarp between them."""
        if scope.members != FULL_MASK:
            return None
        name = self.name("mailbox")
        size = -(-self.indices.launch.threads // WARP_SIZE) * WARP_SIZE
        self.function.declarations.append(declaration(name, f"__shared__ u32 {name}[{size}];"))
        other = f"(t ^ {self.rng.randrange(1, WARP_SIZE)})"
        return statement(
            f"{name}[t] = $;\n__syncwarp();\n"
            f"if (__ballot_sync({FULL_MASK}, true) >> {other} % 32 & 1) {{\n$\n}}\n__syncwarp();",
            self.value(scope, U32, Level.LANE),
            self.absorb(scope, f"{name}[{other}]", U32, Level.LANE),
        )
