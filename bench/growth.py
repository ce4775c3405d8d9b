"""How Heddle's times grow with ten times the data, and with a kernel ten times as long."""

from __future__ import annotations

import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from programs import RunError, Setup, empty_cache, output_of
from report import Report, cells

THREADS = 64  # As in small/Compile.cpp.
STEPS = 50
WORD = 2**32


@dataclass(frozen=True)
class Style:
    """One step of a generated kernel, with two constants: as source, and on all threads' x."""

    source: str
    step: Callable[[list[int], int, int], list[int]]


STYLES = {
    "straight": Style(
        "x = (x ^ x >> {b}) * {a}u + t;",
        lambda xs, a, b: [(x ^ x >> b) * a + t for t, x in enumerate(xs)],
    ),
    "branches": Style(
        "if (x >> {b} & 1) out[t] = x = x * {a}u + 1; else x += in[t] + {a}u;",
        lambda xs, a, b: [x * a + 1 if x >> b & 1 else x + t + a for t, x in enumerate(xs)],
    ),
    "loops": Style(
        "for (uint n = x >> {b} & 7; n > 0; --n) x = x * {a}u + n; x += {a}u;",
        lambda xs, a, b: [
            x * a ** (n := x >> b & 7) + sum(k * a ** (k - 1) for k in range(1, n + 1)) + a
            for x in xs
        ],
    ),
    "barriers": Style(
        "s[t] = x; barrier(CLK_LOCAL_MEM_FENCE); x = x * {a}u + s[t ^ {b}];"
        " barrier(CLK_LOCAL_MEM_FENCE);",
        lambda xs, a, b: [x * a + xs[t ^ b] for t, x in enumerate(xs)],
    ),
    "gathers": Style(
        "x = x * {a}u + in[x >> {b} & 63] + 1;",
        lambda xs, a, b: [x * a + (x >> b & 63) + 1 for x in xs],
    ),
}


def generate(style: Style, steps: int) -> tuple[str, list[int]]:
    """A kernel's source, and its results."""
    numbers = random.Random(steps)
    lines = [
        "__kernel void generated(__global const uint *in, __global uint *out) {",
        f"__local uint s[{THREADS}];",
        "uint t = get_local_id(0), x = in[t];",
    ]
    values = list(range(THREADS))
    for _ in range(steps):
        a, b = numbers.randrange(1, WORD, 2), numbers.randrange(1, 24)
        lines.append(style.source.format(a=a, b=b))
        values = [value % WORD for value in style.step(values, a, b)]
    return "\n".join([*lines, "out[t] = x; }"]), values


def compile_seconds(setup: Setup, name: str, steps: int) -> float:
    source, expected = generate(STYLES[name], steps)
    with empty_cache(setup.heddle) as environment:
        seconds, *values = output_of([setup.programs.compile()], environment, source).split()
    if list(map(int, values)) != expected:
        message = f"the generated kernel `{name}` of {steps} steps gave a wrong result"
        raise RunError(message)
    return float(seconds)


def print_growth(what: str, times: dict[str, tuple[float, float]]) -> None:
    print(f"\n{what:17}{cells('{}', 'ms', '10x ms', 'ratio')}")
    for name, (small, large) in times.items():
        print(f"{name:17}{cells('{:.1f}', small * 1e3, large * 1e3, large / small)}", flush=True)


def measure_compiling(report: Report, setup: Setup) -> None:
    for name in STYLES:
        short = min(compile_seconds(setup, name, STEPS) for _ in range(2))
        report.compile_growth[name] = (short, compile_seconds(setup, name, 10 * STEPS))
    print_growth(f"compile {STEPS} steps", report.compile_growth)


def measure_data(report: Report, setup: Setup) -> None:
    caches = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    cache = max((int(path.read_text().strip("K\n")) << 10 for path in caches), default=32 << 20)
    # At twice the cache, a plain loop on the host still runs a tenth faster than on more data.
    # The large size has an input and an output, which must fit in half of the memory.
    size = min(4 * cache, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 40)
    for line in output_of([setup.programs.growth(), str(size)], setup.heddle).splitlines():
        name, small, large = line.split()
        report.data_growth[name] = (float(small), float(large))
    print_growth(f"read {size >> 20} MiB", report.data_growth)
