"""Expressions without side effects, of a given type and at most a given level of divergence."""

from __future__ import annotations

import random
from collections.abc import Sequence

from indices import Indices
from model import DOUBLE, FLOAT, SCALARS, U32, U64, Array, Element, Level, Place, Scalar, Scope
from syntax import Code, fill, join

FLOAT_LITERALS = ("0.0", "-0.0", "0.5", "1.0", "-1.5", "0.1", "3.25", "-300.0", "3e9", "1e-39")
FLOAT_FORMS = (
    *("($ + $)", "($ - $)", "($ * $)", "($ / $)", "($ * $ + $)", "($ - $ * $)", "(-($))"),
    *("fmin@($, $)", "fmax@($, $)", "fma@($, $, $)", "fabs@($)", "sqrt@(fabs@($))"),
    *("floor@($)", "rint@($)", "trunc@($)"),
)
MATHS_FORMS = ("expf($)", "logf($)", "sinf($)", "tanhf($)", "fmodf($, $)")
# U is the unsigned type in which sums wrap; T is the expression's own.
INTEGER_FORMS = (
    *(f"T(U($) {symbol} U($))" for symbol in "++-**&|^^"),
    *("T(~$)", "T(0 - U($))", "least<T>($, $)", "greatest<T>($, $)"),
    *("quotient<T>($, $)", "modulo<T>($, $)", "quotient<T>($, $ & 3)", "T($ / 7)", "T($ % 8)"),
    *("T($ % 10)", "T($ / 1000003)", "T($ / -5)"),
    *("T(shiftLeft<U>($, $ & 127))", "shiftRight<T>($, $ & 127)", "T($ >> 3)", "T(U($) << 5)"),
)
INTRINSIC_FORMS = {
    U32: (
        *("u32(__popc($))", "u32(__clz($))", "u32(__ffs($))", "__brev($)", "__umulhi($, $)"),
        *("__funnelshift_l($, $, $)", "__byte_perm($, $, $ & 0x7777)"),
    ),
    U64: ("u64(__popcll($))", "u64(__clzll($))", "__umul64hi($, $)", "u64(__mul64hi($, $))"),
}


def convert(value: Code | str, source: Scalar, to: Scalar) -> Code:
    if source == to:
        return fill("$", value)
    return fill(f"saturate<{to}>($)" if source.floating and not to.floating else f"{to}($)", value)


def stored(value: Code, type: Scalar) -> Code:
    """A value as it may go to memory: the engines need not agree on which NaN they make."""
    return fill("canonical($)", value) if type.floating else value


class Expressions:
    def __init__(self, rng: random.Random, indices: Indices) -> None:
        self.rng = rng
        self.indices = indices

    def up_to(self, level: Level) -> Level:
        return level if self.rng.random() < 0.7 else Level(self.rng.randint(0, level))

    def value(self, scope: Scope, type: Scalar, level: Level, depth: int | None = None) -> Code:
        if depth is None:
            depth = self.rng.choice((0, 1, 1, 2))
        code = self.operation(scope, type, level, depth) if depth else self.leaf(scope, type, level)
        return fill("$", code, simplest=f"{type}(1)")

    def element(self, scope: Scope, element: Element) -> Code:
        level, depth = self.up_to(Level.LANE), 0 if len(element.fields) > 1 else None
        fields = (stored(self.value(scope, type, level, depth), type) for _, type in element.fields)
        return fill(f"{element.name}{{$}}", join(fields, ", "))

    def literal(self, type: Scalar) -> str:
        if type.floating:
            return f"{type}({self.rng.choice(FLOAT_LITERALS)})"
        top = 1 << type.bits - 1
        value = self.rng.choice(
            (0, 1, 2, 3, 31, top - 1, top, 2 * top - 1, self.rng.randrange(top))
        )
        return f"{type}({value:#x}u)"

    def leaf(self, scope: Scope, type: Scalar, level: Level) -> Code | str:
        rng = self.rng
        kind = rng.random()
        if kind < 0.1:
            return self.literal(type)
        if kind < 0.25:
            index = self.indices.index(self.up_to(level))
            return convert(index.text, index.type, type)
        if kind < 0.47:
            return self.load(self.readable_place(scope, level), type)
        names = [v for v in scope.variables + scope.counters if v.level <= level]
        names += [v for v in names if v.type == type] * 2
        if not names:
            return self.literal(type)
        variable = rng.choice(names)
        return convert(variable.name, variable.type, type)

    def readable_array(self, arrays: Sequence[Array]) -> Array:
        return self.rng.choices(arrays, [3 if array.shared else 1 for array in arrays])[0]

    def readable_place(self, scope: Scope, level: Level) -> Place:
        if level == Level.LANE and scope.owned and self.rng.random() < 0.2:
            return self.rng.choice(scope.owned)
        return self.indices.place(self.readable_array(scope.readable), self.up_to(level))

    def load(self, place: Place, type: Scalar) -> Code:
        field, source = self.rng.choice(place.array.element.fields)
        value = convert(place.lvalue + field, source, type)
        return fill(f"({place.guard} ? $ : {self.literal(type)})", value) if place.guard else value

    def operation(self, scope: Scope, type: Scalar, level: Level, depth: int) -> Code:
        rng = self.rng

        def operand(of: Scalar = type) -> Code:
            return self.value(scope, of, self.up_to(level), rng.randrange(depth))

        kind = rng.random()
        if kind < 0.1:
            return fill("($ ? $ : $)", self.condition(scope, level, 0), operand(), operand())
        if kind < 0.2:
            source = rng.choice((*SCALARS, FLOAT, DOUBLE))
            return convert(operand(source), source, type)
        if kind < 0.25:
            array = self.readable_array(scope.readable)
            field, source = rng.choice(array.element.fields)
            gather = fill(f"{array.name}[$ % {array.size}]{field}", operand(U32))
            return convert(gather, source, type)
        if type.floating:
            form = rng.choice(MATHS_FORMS if type == FLOAT and kind < 0.3 else FLOAT_FORMS)
            form = form.replace("@", "f" if type == FLOAT else "")
        elif kind < 0.35 and type in INTRINSIC_FORMS:
            form = rng.choice(INTRINSIC_FORMS[type])
        else:
            unsigned = U64 if type.bits == U64.bits else U32
            form = rng.choice(INTEGER_FORMS).replace("T", type.name).replace("U", unsigned.name)
        return fill(form, *(operand() for _ in range(form.count("$"))))

    def condition(self, scope: Scope, level: Level, depth: int = 1) -> Code:
        rng = self.rng
        kind = rng.random()
        code: Code | str
        if depth and kind < 0.2:
            form = rng.choice(("($ && $)", "($ || $)", "(($) != ($))"))
            code = fill(form, *(self.condition(scope, of, 0) for of in (level, self.up_to(level))))
        elif kind < 0.55:
            code = self.indices.comparison(level)
        elif kind < 0.8:
            form = rng.choice(("($ & 1) != 0", "($ & 6) != 0", "$ % 3 == 0", "($ >> 4 & 3) != 1"))
            code = fill(form, self.value(scope, U32, level, rng.randint(0, depth)))
        else:
            type = rng.choice(SCALARS)
            form = f"$ {rng.choice(('<', '<=', '>', '>=', '!='))} $"
            code = fill(
                form, *(self.value(scope, type, of, 0) for of in (level, self.up_to(level)))
            )
        return fill("$", code, simplest="true")
