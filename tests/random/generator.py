"""Makes a random CUDA kernel from a seed. Its results do not depend on the order of its threads."""

from __future__ import annotations

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import idioms  # noqa: F401 - It adds its kinds of statement.
from indices import NAMED_INDICES, Indices
from model import (
    BUFFER_BYTES,
    DOUBLE,
    ELEMENTS,
    FLOAT,
    FULL_MASK,
    PARAMETERS,
    SCALARS,
    U32,
    Array,
    Element,
    Launch,
    Level,
    Place,
    Scope,
    Variable,
)
from statements import KINDS, Function, Statements
from syntax import Code, declaration, fill, join, render, statement

BLOCKS = (
    *((x, 1, 1) for x in (1, 7, 16, 32, 32, 33, 48, 64, 64, 96, 100, 128, 128, 256)),
    *((16, 16, 1), (8, 8, 1), (32, 4, 1), (64, 2, 1), (20, 3, 1), (4, 16, 1), (1, 40, 1)),
    *((48, 2, 1), (8, 4, 2), (4, 4, 4), (5, 3, 3), (2, 2, 17)),
)
GRIDS = ((1, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1))
# Passes have limits of size, so some are reached only by short kernels.
STATEMENTS = (*range(2, 19), *range(2, 9))
SIGNATURE = "int n0, int n1, int n2"
HARNESS = Path(__file__).with_name("harness.h")


@dataclass(frozen=True)
class Kernel:
    seed: int
    launch: Launch
    dynamic_shared_bytes: int
    code: Code
    cut: frozenset[Code] = frozenset()  # What shrinking has taken out.


class Generator:
    def __init__(self, seed: int, without: Collection[str]) -> None:
        self.seed = seed
        self.rng = rng = random.Random(seed)
        parameters = (rng.choice((1, 2, 3, 5, 8, 16, 31, 32, 37, 64)) for _ in range(PARAMETERS))
        self.launch = Launch(rng.choice(GRIDS), rng.choice(BLOCKS), tuple(parameters))
        self.indices = Indices(rng, self.launch)
        # Leaving kinds out lets the others meet far more often than they would in an even mix.
        share = rng.choice((0.4, 0.6, 0.8))
        if rng.random() < 0.6:
            without = {*without, *(name for name, kind in KINDS.items() if kind.uses_warp)}
        self.kinds = [
            name
            for name in KINDS
            if (rng.random() < share and name not in without) or name == "assignment"
        ]
        self.recursion = "recursion" not in without

    def inputs(self, function: Function) -> tuple[Array, ...]:
        """Read-only arrays, each at either end of its buffer."""
        arrays = []
        for number in range(3):
            element = self.rng.choice(ELEMENTS)
            array = Array(f"in{number}", element, self.rng.choice((50, 1000, 4096)))
            source = {FLOAT: "floats", DOUBLE: "doubles"}.get(element.fields[0][1], "integers")
            start = self.rng.choice((0, BUFFER_BYTES - array.size * element.bytes))
            pointer = f"const {element.name} *"
            restrict = self.rng.choice(("", "__restrict__ "))
            text = f"{pointer}{restrict}{array.name} = ({pointer})(buffers.{source} + {start});"
            function.declarations.append(declaration(array.name, text))
            arrays.append(array)
        return tuple(arrays)

    def variables(self, function: Function, levels: Sequence[Level]) -> tuple[Variable, ...]:
        """One u32 for each level, and a few of any type."""
        variables = [Variable(f"{level.name[0].lower()}0", U32, level) for level in levels]
        for number in range(self.rng.randint(1, 4 if function.is_kernel else 2)):
            level = self.rng.choice((*levels, Level.LANE, Level.LANE))
            name = f"{level.name[0].lower()}{number + 1}"
            variables.append(Variable(name, self.rng.choice(SCALARS), level))
        for variable in variables:
            source = {Level.BLOCK: "block + n0", Level.WARP: "t / 32 + n1", Level.LANE: "g"}
            value = f"scramble({source[variable.level]} + {self.rng.randrange(1000)})"
            if variable.type.floating:
                value = f"int({value}) / 3e7f"
            text = f"{variable.type} {variable.name} = {variable.type}({value});"
            function.declarations.append(declaration(variable.name, text))
        return tuple(variables)

    def filling(self, array: Array, header: str) -> str:
        fields = (f"{type}(i * {self.rng.randint(1, 99)} + t0)" for _, type in array.element.fields)
        value = f"{array.element.name}{{{', '.join(fields)}}}"
        value = value.replace("t0", "block" if array.shared else "t")
        return f"for ({header}) {{\n{array.name}[i] = {value};\n}}"

    def element(self) -> Element:
        return self.rng.choice((self.rng.choice(ELEMENTS),) * 2 + (Element.of(U32),))

    def private_arrays(self, function: Function) -> None:
        count = self.rng.randint(1, 2) if "private_access" in self.kinds else 0
        function.private = [
            Array(f"local{number}", self.element(), self.rng.choice((2, 3, 4, 8, 13)))
            for number in range(count)
        ]
        for array in function.private:
            filling = self.filling(array, f"int i = 0; i < {array.size}; ++i")
            text = f"{array.element.name} {array.name}[{array.size}];\n{filling}"
            function.declarations.append(declaration(array.name, text))

    def shared_arrays(self, function: Function) -> int:
        """Gives the bytes of dynamic shared memory that they need."""
        threads = self.launch.threads
        count = self.rng.randint(1, 2) if "shared_exchange" in self.kinds else 0
        function.shared = [
            Array(f"tile{n}", self.element(), self.rng.choice((threads, 2 * threads + 1, 32)), True)
            for n in range(count)
        ]
        dynamic_bytes = 0
        for array in function.shared:
            type = array.element.name
            text = f"__shared__ {type} {array.name}[{array.size}];"
            if not dynamic_bytes and self.rng.random() < 0.3:
                dynamic_bytes = array.size * array.element.bytes
                text = f"{type} *const {array.name} = ({type} *)dynamicShared;"
            filling = self.filling(array, f"int i = t; i < {array.size}; i += threads")
            function.declarations.append(
                declaration(array.name, f"{text}\n{filling}\n__syncthreads();")
            )
        return dynamic_bytes

    @staticmethod
    def function(statements: int, leave: str | None) -> Function:
        names = [declaration(name, text) for name, text in NAMED_INDICES.items()]
        return Function(statements, leave, declarations=names)

    @staticmethod
    def result(variables: Sequence[Variable]) -> Code:
        folds = (statement(f"result = mix(result, {variable.name});") for variable in variables)
        return fill("u64 result = 0;\n$", join(folds))

    def helper(self, name: str, callees: Sequence[str]) -> Code:
        function = self.function(self.rng.randint(1, 4), "return $;")
        function.helpers = callees
        variables = self.variables(function, [Level.LANE])
        argument = Variable("argument", U32, Level.LANE)
        scope = Scope((*variables, argument), self.inputs(function), depth=2)
        statements = Statements(self.rng, self.indices, self.kinds, function)
        parts = [statements.body(scope), statement("if (cell) {\n*cell = mix(*cell, l0);\n}")]
        if self.rng.random() < 0.3 and self.recursion:
            cell = self.rng.choice(("cell", "&l0"))
            call = f"const u32 inner = {name}(buffers, n0, n1, n2, $, depth - 1, {cell});"
            value = statements.value(scope, U32, Level.LANE)
            recursion = statement(f"if (depth > 0) {{\n{call}\nl0 = mix(l0, inner);\n}}", value)
            parts.insert(self.rng.randrange(2), recursion)
        return declaration(
            name,
            fill(
                f"__device__ {self.rng.choice(('', '__noinline__ '))}u32 {name}(const Buffers "
                f"&buffers, {SIGNATURE}, u32 argument, u32 depth, u32 *cell) {{\n"
                "$$$return mix(u32(result), argument);\n}\n",
                join(function.declarations),
                join(parts),
                self.result(variables),
            ),
        )

    def own_places(self, array: Array) -> tuple[Place, ...]:
        """A thread's element of the first output array, at times by way of two arguments."""
        place = self.indices.own_place(array)
        if self.rng.random() < 0.6:
            return (place,)
        start = f"(buffers.alias + {array.start})"
        lvalue = place.lvalue.replace(array.name, f"(({array.element.name} *){start})", 1)
        return place, replace(place, lvalue=lvalue)

    def kernel(self) -> Kernel:
        calls = "call" in self.kinds or "indirect_call" in self.kinds
        names = [f"helper{number}" for number in range(2 if calls else 0)]
        helpers = [self.helper(name, names[:number]) for number, name in enumerate(names)]

        results = "((u64 *)buffers.outputs[0])[g]"
        leave = f"{results} = $;\nreturn;" if "early_return" in self.kinds else None
        function = self.function(self.rng.choice(STATEMENTS), leave)
        function.is_kernel, function.helpers = True, names
        variables = self.variables(function, list(Level))
        self.private_arrays(function)
        dynamic_bytes = self.shared_arrays(function)
        scope = Scope(variables, self.inputs(function), level=Level.BLOCK, members=FULL_MASK)

        statements = Statements(self.rng, self.indices, self.kinds, function)
        if own := statements.output(self.element()):
            scope = replace(scope, owned=self.own_places(own))
        body = statements.body(statements.share(scope, writing=False))
        shared_results = (
            statement(f"__syncthreads();\nresult = mix(result, {a.name}[t % {a.size}]{selector});")
            for a in function.shared
            for selector, _ in a.element.fields[-1:]
        )
        code = fill(
            f"$__global__ void kernel(Buffers buffers, {SIGNATURE}) {{\n"
            f"$$$${results} = result;\n}}",
            join(helpers),
            join(function.declarations),
            body,
            self.result(variables),
            join(shared_results),
        )
        return Kernel(self.seed, self.launch, dynamic_bytes, code)


def program(kernels: Sequence[Kernel]) -> str:
    """A CUDA source that needs no other file, and prints a digest of each kernel's outputs."""
    sources, cases = [], []
    for number, kernel in enumerate(kernels):
        space = f"seed{kernel.seed}_{number}"
        sources.append(f"namespace {space} {{\n{render(kernel.code, kernel.cut)}}}\n")
        launch = kernel.launch
        lists = (
            ", ".join(map(str, each)) for each in (launch.grid, launch.block, launch.parameters)
        )
        fields = ", ".join(f"{{{text}}}" for text in lists)
        fields += f", {kernel.dynamic_shared_bytes}, {'true' if kernel.seed % 4 else 'false'}"
        cases.append(f"    {{{space}::kernel, {fields}}},\n")
    call = f"  return run(argc, argv, {{\n{''.join(cases)}  }});\n"
    main = f"int main(int argc, char **argv) {{\n{call}}}\n"
    return "\n".join((HARNESS.read_text(), *sources, main))
