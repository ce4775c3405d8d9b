#!/usr/bin/env python3
"""Fits the device library's polynomials, and writes src/devlib/maths/Coefficients.h.

Needs mpmath and clang-format-22, and takes about a minute.

A fit samples its function at Chebyshev nodes. Its weight turns the polynomial's error into the
relative error of the result that uses it. It takes the lowest degree that meets the tolerance, and
nears the minimax polynomial by Lawson's reweighted least squares. Then it rounds the coefficients
one at a time, lowest first, and refits the rest so that they absorb each rounding.

A quotient of polynomials gets its divisor first, from a linear fit that is weighted by the divisor
of the turn before (Sanathanan and Koerner). Its dividend is then fitted as any polynomial is.
"""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore

mp.prec = 200

Real = Any
Function = Callable[[Real], Real]

NODES = 160
LONG = 7  # From so many coefficients on, the odd and the even powers are summed apart.
PRECISION = {"float": 24, "double": 53}


@dataclass
class Fit:
    """A polynomial in (x - centre), times (x - root) if there is a root."""

    name: str
    meaning: str
    function: Function
    low: float
    high: float
    weight: Function | None = None  # By default, the polynomial's own relative error counts.
    tolerance: float = 0.15  # In units of 2^-precision.
    formats: tuple[str, ...] = ("float", "double")
    precision: int | None = None  # By default, the format's.
    centre: float = 0
    root: Real = None
    divisor_degree: int = 0  # If not 0, the polynomial is divided by another.
    cancels: bool = False  # The odd and the even powers are too large to be summed apart.


def rounded(value: Real, format_name: str) -> Real:
    with mp.workprec(PRECISION[format_name]):
        return +value


def literal(value: Real, format_name: str) -> str:
    mantissa, exponent = float(value).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{'f' if format_name == 'float' else ''}"


class Samples:
    def __init__(self, fit: Fit):
        middle, radius = (mp.mpf(fit.low) + fit.high) / 2, (mp.mpf(fit.high) - fit.low) / 2
        points = [middle + radius * mp.cospi((i + mp.mpf(0.5)) / NODES) for i in range(NODES)]
        self.values = [fit.function(x) / (1 if fit.root is None else x - fit.root) for x in points]
        self.weights = [
            abs(fit.weight(x) if fit.weight else 1 / value)
            for x, value in zip(points, self.values, strict=True)
        ]
        self.powers = [[mp.one] * NODES]
        for _ in range(80):
            self.powers.append(
                [p * (x - fit.centre) for p, x in zip(self.powers[-1], points, strict=True)]
            )

    def solve(self, count: int, emphasis: list[Real], fixed: list[Real]) -> list[Real]:
        """Least squares for `count` coefficients, of which the lowest are given."""
        squares = [e * w * w for e, w in zip(emphasis, self.weights, strict=True)]
        targets = [s * value for s, value in zip(squares, self.values, strict=True)]
        moments = [mp.fdot(squares, self.powers[k]) for k in range(2 * count - 1)]
        free = range(len(fixed), count)
        matrix = mp.matrix([[moments[i + j] for j in free] for i in free])
        right = [mp.fdot(targets, self.powers[i]) - mp.fdot(fixed, moments[i:]) for i in free]
        with mp.workprec(2 * mp.prec):
            return fixed + list(mp.lu_solve(matrix, right))

    def take_divisor(self, degree: int, format_name: str) -> list[Real]:
        """The divisor of the best quotient of two such degrees. What is left is its dividend."""
        rows = list(zip(*self.powers[: degree + 1], strict=True))
        emphasis, divisors = [mp.one] * NODES, [mp.one] * NODES
        for turn in range(16):
            scales = [
                mp.sqrt(e) * w / d for e, w, d in zip(emphasis, self.weights, divisors, strict=True)
            ]
            samples = list(zip(rows, self.values, scales, strict=True))
            matrix = mp.matrix(
                [[s * p for p in row] + [-s * v * p for p in row[1:]] for row, v, s in samples]
            )
            with mp.workprec(2 * mp.prec):
                both = list(mp.lu_solve(matrix, [s * v for _, v, s in samples]))
            dividend, divisor = both[: degree + 1], [mp.one, *both[degree + 1 :]]
            divisors = [mp.fdot(divisor, row) for row in rows]
            if turn >= 4:
                emphasis = [
                    e * w * abs(mp.fdot(dividend, row) / d - v)
                    for e, w, d, (row, v, _) in zip(
                        emphasis, self.weights, divisors, samples, strict=True
                    )
                ]
                emphasis = [e / max(emphasis) for e in emphasis]
        divisor = [rounded(c, format_name) for c in divisor]
        for i, row in enumerate(rows):
            self.values[i] *= mp.fdot(divisor, row)
            self.weights[i] /= mp.fdot(divisor, row)
        return divisor

    def errors(self, coefficients: list[Real]) -> list[Real]:
        return [
            abs(mp.fdot(coefficients, row) - value) * weight
            for row, value, weight in zip(
                zip(*self.powers, strict=True), self.values, self.weights, strict=False
            )
        ]

    def near_minimax(self, tolerance: Real, format_name: str) -> list[Real]:
        for count in range(2, 40):
            emphasis = [mp.one] * NODES
            errors = self.errors(self.solve(count, emphasis, []))
            if max(errors) > 4 * tolerance:
                continue
            for _ in range(12):
                emphasis = [
                    e * error / tolerance for e, error in zip(emphasis, errors, strict=True)
                ]
                errors = self.errors(self.solve(count, emphasis, []))
            if max(errors) <= tolerance:
                fixed: list[Real] = []
                for i in range(count):
                    fixed.append(rounded(self.solve(count, emphasis, fixed)[i], format_name))
                return fixed
        raise ValueError("no degree meets the tolerance")


def polynomial(fit: Fit, coefficients: list[Real], format_name: str) -> str:
    scheme = "horner" if fit.cancels or len(coefficients) < LONG else "twoChains"
    argument = f"x - {literal(fit.centre, format_name)}" if fit.centre else "x"
    return f"{scheme}({argument}, {', '.join(literal(c, format_name) for c in coefficients)})"


def definitions(fit: Fit) -> str:
    text = f"/// {fit.meaning}, for x in [{fit.low:.6g}, {fit.high:.6g}].\n"
    for format_name in fit.formats:
        samples = Samples(fit)
        divisor = fit.divisor_degree and samples.take_divisor(fit.divisor_degree, format_name)
        precision = fit.precision or PRECISION[format_name]
        coefficients = samples.near_minimax(mp.ldexp(fit.tolerance, -precision), format_name)
        error = float(mp.log(max(samples.errors(coefficients)), 2))
        value = polynomial(fit, coefficients, format_name)
        if divisor:
            value += f" / {polynomial(fit, divisor, format_name)}"
        if fit.root is not None:
            high = rounded(fit.root, format_name)
            low = literal(fit.root - high, format_name)
            value = f"(x - {literal(high, format_name)} - {low}) * {value}"
        value = value.replace("- -", "+ ")
        text += f"HEDDLE_INLINE {format_name} {fit.name}({format_name} x) {{\n"
        text += (
            f"  // Degree {len(coefficients) - 1}, error 2^{error:.1f}.\n  return {value};\n}}\n"
        )
    return text


FLOAT = ("float",)
DOUBLE = ("double",)


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def exponential_fits() -> Iterator[Fit]:
    def exp_tail(r: Real) -> Real:
        return (mp.expm1(r) - r) / r**2

    def exp2_tail(r: Real) -> Real:
        return (2**r - 1) / r

    meaning = "(e^x - 1 - x) / x^2"
    yield Fit("expTail", meaning, exp_tail, -0.3467, 0.3467, lambda r: r * r / mp.exp(r))
    yield Fit("expm1Tail", meaning, exp_tail, -0.3467, 0.3467, lambda r: r * r / mp.expm1(r))
    meaning = "(2^x - 1) / x"
    yield Fit("exp2Tail", meaning, exp2_tail, -0.5, 0.5, lambda r: r / 2**r)
    # An ulp is twice as large above 1 as below.
    yield Fit(
        "roughExp2Tail",
        meaning,
        exp2_tail,
        -0.5,
        0.5,
        lambda r: r / (2 if r > 0 else 1),
        1.3,
        FLOAT,
    )
    meaning = "(cosh r - 1) / r^2, where x = r^2"
    function = of_square(lambda r: (mp.cosh(r) - 1) / r**2)
    yield Fit("coshTail", meaning, function, 0, 0.1203, lambda z: z, 0.05)
    meaning = "(sinh r - r) / r^3, where x = r^2"
    function = of_square(lambda r: (mp.sinh(r) - r) / r**3)
    yield Fit("sinhTail", meaning, function, 0, 0.1203, lambda z: z)
    meaning = "(tanh r - r) / r^3, where x = r^2"
    function = of_square(lambda r: (mp.tanh(r) - r) / r**3)
    yield Fit("tanhTail", meaning, function, 0, 0.0301, lambda z: z, formats=FLOAT)


def logarithm_fits() -> Iterator[Fit]:
    low, high = -0.2929, 0.4143
    yield Fit(
        "log1pTail",
        "(log(1 + x) - x) / x^2",
        lambda f: (mp.log1p(f) - f) / f**2,
        low,
        high,
        lambda f: f * f / mp.log1p(f),
        formats=FLOAT,
    )
    yield Fit(
        "roughLog2Tail",
        "log2(1 + x) / x",
        lambda f: mp.log(1 + f, 2) / f,
        low,
        high,
        lambda f: f,
        1,
        FLOAT,
    )
    meaning = "2 (atanh s - s) / s^3, where x = s^2"
    function = of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3)
    yield Fit("atanhTail", meaning, function, 0, 0.02944, lambda z: z / 2, 0.012)
    meaning = "2 (atanh s - s - s^3 / 3) / s^5, where x = s^2"
    function = of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5)
    yield Fit("atanhRest", meaning, function, 0, 0.02944, lambda z: z * z / 2, 0.0002, DOUBLE)
    yield Fit("roughRcbrt", "x^(-1/3)", lambda m: 1 / mp.cbrt(m), 1, 2, precision=14, centre=1.5)


def trigonometric_fits() -> Iterator[Fit]:
    # The quadrant of a large argument can be off by a little.
    eighth, quarter = 0.79**2, 1.575**2
    meaning = "(sin r - r) / r^3, where x = r^2"
    function = of_square(lambda r: (mp.sin(r) - r) / r**3)
    yield Fit("sinTail", meaning, function, 0, eighth, lambda z: z)
    yield Fit("roughSinTail", meaning, function, 0, quarter, lambda z: z**1.5, 1, FLOAT)
    meaning = "(cos r - 1 + r^2 / 2) / r^4, where x = r^2"
    function = of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4)
    yield Fit("cosTail", meaning, function, 0, eighth, lambda z: z * z)
    meaning = "(cos r - 1) / r^2, where x = r^2"
    function = of_square(lambda r: (mp.cos(r) - 1) / r**2)
    yield Fit("roughCosTail", meaning, function, 0, quarter, lambda z: z, 1.5, FLOAT)
    meaning = "(asin s - s) / s^3, where x = s^2"
    function = of_square(lambda s: (mp.asin(s) - s) / s**3)
    yield Fit("asinTail", meaning, function, 0, 0.25, lambda z: z)
    meaning = "(atan s - s) / s^3, where x = s^2"
    function = of_square(lambda s: (mp.atan(s) - s) / s**3)
    yield Fit("atanTail", meaning, function, 0, 1, lambda z: z, 0.3, cancels=True)


def error_function_fits() -> Iterator[Fit]:
    def erfcx_tail(q: Real) -> Real:
        a = 4 * (1 + q) / (1 - q)
        return (a + 0.5) * mp.exp(a * a) * mp.erfc(a) - 0.5

    def inverse_centre(w: Real) -> Real:
        y = mp.sqrt(-mp.expm1(-w))
        return mp.erfinv(y) / y

    def inverse_tail(u: Real) -> Real:
        w = u**-4
        target = -w - mp.log(1 + mp.sqrt(-mp.expm1(-w)))
        return mp.findroot(lambda a: mp.log(mp.erfc(a)) - target, mp.sqrt(w)) / mp.sqrt(w)

    meaning = "erf(a) / a - 1, where x = a^2"
    yield Fit("erfTail", meaning, of_square(lambda a: mp.erf(a) / a - 1), 0, 1, lambda _: 1)
    for formats, high in ((FLOAT, 4), (DOUBLE, 6)):
        yield Fit(
            "log2Erfc",
            "log2(erfc x)",
            lambda a: mp.log(mp.erfc(a), 2),
            1,
            high,
            lambda a: mp.erfc(a) * mp.ln2,
            0.2,
            formats,
            centre=1,
        )
    meaning = "(a + 1/2) erfcx(a) - 1/2, where x = (a - 4) / (a + 4)"
    yield Fit("erfcxTail", meaning, erfcx_tail, -1, 1, lambda _: 2, 0.3)
    for formats, limit, degree in ((FLOAT, 10.25, 4), (DOUBLE, 27.5, 10)):
        yield Fit(
            "erfcDivisorTail",
            "(1 / erfcx(x) - 1) / x - 7/4",
            lambda a: (mp.exp(-a * a) / mp.erfc(a) - 1) / a - 1.75,
            0,
            limit,
            lambda a: a * mp.exp(a * a) * mp.erfc(a),
            0.3,
            formats,
            divisor_degree=degree,
        )
    meaning = "erfinv(y) / y, where x = -log(1 - y^2)"
    for name, precision in (("erfinvCentreForFloat", 24), ("erfinvCentreForDouble", 53)):
        yield Fit(name, meaning, inverse_centre, 0, 6.25, None, 0.2, DOUBLE, precision, 3.125)
    meaning = "x^2 erfinv(y), where x^-4 = -log(1 - y^2)"
    for name, precision, ends, centre in (
        ("erfinvTailForFloat", 24, (0.31, 0.6325), 0.4375),
        ("erfinvNearTailForDouble", 53, (0.45, 0.6325), 0.53125),
        ("erfinvFarTailForDouble", 53, (0.19, 0.45), 0.3125),
    ):
        yield Fit(name, meaning, inverse_tail, *ends, None, 0.2, DOUBLE, precision, centre)


def gamma_fits() -> Iterator[Fit]:
    def stirling(u: Real) -> Real:
        a = 1 / mp.sqrt(u)
        return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)

    yield Fit(
        "logGammaTail",
        "(lgamma(2 + x) - (1 - gamma) x) / x^2",
        lambda t: (mp.loggamma(2 + t) - (1 - mp.euler) * t) / t**2,
        -0.5,
        0.5,
        lambda t: t * t / min(abs(mp.loggamma(1 + t)), abs(mp.loggamma(2 + t))),
        formats=DOUBLE,
    )
    meaning = "a times what Stirling's formula leaves of lgamma(a), where x = a^-2"
    yield Fit("stirlingTail", meaning, stirling, 0, 1 / 24**2, mp.sqrt, formats=DOUBLE)


def bessel_fits(order: int) -> Iterator[Fit]:
    def j(x: Real) -> Real:
        return mp.besselj(order, x)

    def y(x: Real) -> Real:
        return mp.bessely(order, x)

    def i(x: Real) -> Real:
        return mp.besseli(order, x)

    def hankel(u: Real) -> Real:
        x = 1 / mp.sqrt(u)
        phase = mp.expj((2 * order + 1) * mp.pi / 4 - x)
        return mp.sqrt(x / 2) * mp.mpc(j(x), y(x)) * phase

    def regular_y(x: Real) -> Real:
        return (y(x) - 2 / mp.pi * (mp.log(x) * j(x) - order / x)) / x**order

    def double(name: str, meaning: str, function: Function, *interval: float, **rest: Any) -> Fit:
        return Fit(name, meaning, function, interval[0], interval[1], formats=DOUBLE, **rest)

    # Each piece is factored about the root that it holds, or is nearest to.
    pieces = {
        "j0": (j, [1.25, 4, 7, 8], [2.4, 5.5, 8.7]),
        "j1": (j, [2, 5.5, 8], [3.8, 7]),
        "y0": (y, [0.625, 1.25, 2.5, 5.5, 8], [0.9, 0.9, 4, 7.1]),
        "y1": (y, [1.25, 2.25, 4, 7, 8], [2.2, 2.2, 5.4, 8.6]),
    }
    for name in (f"j{order}", f"y{order}"):
        whole, ends, roots = pieces[name]
        for index, (low, high, root) in enumerate(zip(ends, ends[1:], roots, strict=False), 1):
            where = {"centre": (low + high) / 2, "root": mp.findroot(whole, root)}
            yield double(f"{name}Piece{index}", f"{name}(x)", whole, low, high, **where)

    over = " / a" * order
    function = of_square(lambda x: j(x) / x**order)
    meaning = f"j{order}(a){over}, where x = a^2"
    yield double(f"j{order}Small", meaning, function, 0, pieces[f"j{order}"][1][0] ** 2)
    meaning = f"What its singular terms leave of y{order}(a){over}, where x = a^2"
    high = pieces[f"y{order}"][1][0] ** 2
    yield double(f"y{order}Small", meaning, of_square(regular_y), 0, high, weight=lambda _: 3)
    meaning = f"Hankel's P{order}(a) / sqrt(pi), where x = a^-2"
    yield double(f"hankelP{order}", meaning, lambda u: hankel(u).real, 0, 1 / 64)
    meaning = f"Hankel's a Q{order}(a) / sqrt(pi), where x = a^-2"
    yield double(
        f"hankelQ{order}", meaning, lambda u: hankel(u).imag / mp.sqrt(u), 0, 1 / 64, weight=mp.sqrt
    )

    function = of_square(lambda x: i(x) / x**order)
    yield double(f"i{order}Small", f"i{order}(a){over}, where x = a^2", function, 0, 16)
    meaning = f"sqrt(a) i{order}(a) / e^a, where x = 1 / a"
    for name, low, high, centre in (("Middle", 0.1, 0.25, 0.1875), ("Large", 1 / 720, 0.1, 0.0625)):
        yield double(
            f"i{order}{name}",
            meaning,
            lambda u: i(1 / u) * mp.exp(-1 / u) / mp.sqrt(u),
            low,
            high,
            centre=centre,
        )


def constant(name: str, value: Real) -> str:
    """A Pair, whose parts are each as near as their format allows."""
    parts: dict[str, list[str]] = {}
    for format_name in PRECISION:
        high = rounded(value, format_name)
        low = rounded(value - high, format_name)
        parts[format_name] = [literal(part, format_name) for part in (high, low)]
    fields = ", ".join(
        f"byFormat<T>({f}, {d})" for f, d in zip(parts["float"], parts["double"], strict=True)
    )
    return f"template <class T>\nconstexpr Pair<T> {name}{{{fields}}};\n"


def main() -> None:
    constants = {
        "pi": mp.pi,
        "twoOverPi": 2 / mp.pi,
        "ln2": mp.ln2,
        "ln10": mp.ln10,
        "log2OfE": 1 / mp.ln2,
        "log10OfE": 1 / mp.ln10,
        "log10Of2": mp.ln2 / mp.ln10,
        "sqrtHalf": mp.sqrt(0.5),
        "twoThirds": mp.mpf(2) / 3,
        "oneMinusEulerGamma": 1 - mp.euler,
        "stirlingConstant": (mp.log(2 * mp.pi) - 1) / 2,
    }
    fits = [
        *exponential_fits(),
        *logarithm_fits(),
        *trigonometric_fits(),
        *error_function_fits(),
        *gamma_fits(),
        *bessel_fits(0),
        *bessel_fits(1),
    ]
    text = "\n".join(
        [
            "// Constants and polynomials, from scripts/fit-maths.py, which says how it fits them.",
            "// An error is the most that a polynomial adds to that of the result it is for.\n",
            '#pragma once\n\n#include "devlib/maths/Pair.h"\n\nnamespace heddle::maths {\n',
            *(constant(name, value) for name, value in constants.items()),
            *(definitions(fit) for fit in fits),
            "} // namespace heddle::maths\n",
        ]
    )
    path = Path(__file__).resolve().parent.parent / "src/devlib/maths/Coefficients.h"
    path.write_text(text)
    subprocess.run(["clang-format-22", "-i", path], check=True)


if __name__ == "__main__":
    main()
