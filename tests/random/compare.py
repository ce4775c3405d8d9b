#!/usr/bin/env python3
"""Runs random kernels on the reference and the vector engine, and compares them bit for bit.

examples:
  compare.py --count 5000                  seeds 0 to 4999, at each vector width in turn
  compare.py --first 71 --count 1 --isa avx2 --tune fix,16
  compare.py --first 71 --count 1 --print  the kernel's source
"""

from __future__ import annotations

import argparse
import os
import random
import sys
import textwrap
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from engines import ISAS, Engines, Failure, Setting, Trial, host_isas
from generator import Generator, Kernel, program
from statements import KINDS

ROOT = Path(__file__).resolve().parents[2]
# Building a program, and starting one, each cost as much as a few kernels.
KERNELS_PER_PROGRAM = 30
KERNELS_PER_SETTING = 5
# How often each is drawn. The costly ones are rare: `fix` compiles two variants, `race` several,
# and code grows with the registers that a warp's value takes. 0 leaves them to the compiler.
TUNE_MODES = {"off": 54, "fix": 25, "quick": 20, "race": 1}
REGISTERS = {0: 8, 1: 6, 2: 2, 4: 3, 8: 1}
WORDS = {"avx512": 16, "avx2": 8, "sse4": 4}

Choice = TypeVar("Choice")


def draw(rng: random.Random, weights: dict[Choice, int]) -> Choice:
    return rng.choices(list(weights), list(weights.values()))[0]


@dataclass(frozen=True)
class Plan:
    """What is tried for each seed. It depends on no other seed, so a failure can be repeated."""

    isas: Sequence[str]
    tunes: Sequence[str] = ()  # Values of HEDDLE_TUNE; with none, they are left to chance.
    without: Collection[str] = ()

    def trial(self, seed: int) -> Trial:
        rng = random.Random(seed // KERNELS_PER_SETTING)
        # SSE4's code takes the longest to compile, so it gets every other turn.
        isas = [*self.isas, *(isa for isa in self.isas if isa != "sse4")]
        isa = isas[seed // KERNELS_PER_PROGRAM % len(isas)]
        tune = draw(rng, TUNE_MODES)
        if tune != "race":
            lanes = draw(rng, REGISTERS) * WORDS.get(isa, 4)
            tune += f",{lanes},{rng.choice((0, rng.randrange(256)))}"
        setting = Setting(isa, rng.choice(self.tunes or [tune]))
        return Trial(Generator(seed, self.without).kernel(), setting)


def outcomes(engines: Engines, plan: Plan, seeds: range) -> Iterator[tuple[Trial, Failure | None]]:
    """Compares the engines on each seed, in order."""

    def batch(start: int) -> list[tuple[Trial, Failure | None]]:
        trials = [plan.trial(seed) for seed in seeds[start : start + KERNELS_PER_PROGRAM]]
        return list(zip(trials, engines.compare(trials), strict=True))

    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for results in pool.map(batch, range(0, len(seeds), KERNELS_PER_PROGRAM)):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def write_reproducer(kernel: Kernel, setting: Setting, failure: Failure, folder: Path) -> Path:
    path = folder / f"seed{kernel.seed}.cu"
    comments = [f"Seed {kernel.seed}: {failure.symptom}."]
    for engine in ("reference", "vector"):
        variables = " ".join(map("=".join, setting.environment(engine).items()))
        comments.append(f"  {variables} heddle run {path.name} --words > {engine}.txt")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"// {line}\n" for line in comments) + "\n" + program([kernel]))
    return path


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--heddle", type=Path, default=ROOT / "build/bin/heddle", help="the command to test")
    add("--first", type=int, default=0, metavar="SEED", help="the first seed (default 0)")
    add("--count", type=int, default=60, help="how many kernels (default 60)")
    add("--isa", choices=ISAS, action="append", help="default: all that this CPU has")
    add("--tune", action="append", default=[], help="a value of HEDDLE_TUNE; default: by chance")
    kinds = [*(name for name in KINDS if name != "assignment"), "recursion"]
    add("--without", choices=kinds, nargs="+", default=[], metavar="KIND", help=", ".join(kinds))
    add("--via-ptx", action="store_true", help="give the vector engine the kernels as PTX")
    add("--check", action="store_true", help="run the vector engine under the checker")
    add("--max-failures", type=int, default=3, metavar="N", help="stop after N (default 3)")
    add("--shrink", type=float, default=30, metavar="SECONDS", help="for each failure (default 30)")
    add("--reproducers", type=Path, default=ROOT / "build/random", metavar="FOLDER")
    add("--print", action="store_true", help="print the kernels and run nothing")
    options = parser.parse_args()
    if options.first < 0 or options.count < 1:
        parser.error("--first must be 0 or more, and --count 1 or more")
    if not options.print and not options.heddle.is_file():
        parser.error(f"{options.heddle} does not exist; run `make build`")
    return options


def main() -> int:
    options = arguments()
    seeds = range(options.first, options.first + options.count)
    if options.print:
        print(program([Generator(seed, options.without).kernel() for seed in seeds]), end="")
        return 0

    agreed = 0
    failures: list[tuple[Trial, Failure]] = []
    engines = Engines(options.heddle, via_ptx=options.via_ptx, checked=options.check)
    plan = Plan(options.isa or host_isas(), options.tune, options.without)
    for trial, failure in outcomes(engines, plan, seeds):
        if failure:
            failures.append((trial, failure))
            print(f"seed {trial.kernel.seed} with {trial.setting}: {failure.symptom}")
            print(textwrap.indent(failure.detail[:1500].rstrip(), "    "), flush=True)
            if len(failures) >= options.max_failures:
                break
        elif (agreed := agreed + 1) % 500 == 0:
            print(f"{agreed} kernels agree so far", flush=True)

    for trial, failure in failures:
        kernel = engines.shrink(trial, failure, options.shrink)
        path = write_reproducer(kernel, trial.setting, failure, options.reproducers)
        print("wrote", path, flush=True)
    print(f"{agreed} kernels agree, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
