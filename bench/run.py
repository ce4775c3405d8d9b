#!/usr/bin/env python3
"""Times CUDA kernels on Heddle, and their OpenCL twins on Heddle, Intel's CPU runtime and PoCL.

docs/performance.md gives the method. The exit status is 1 if Heddle fails or is wrong on a kernel.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
import time
from dataclasses import asdict
from pathlib import Path

import brook
import dispatches
import growth
import hd4000
import outside
import ranks
import scenes
import starts
import suite
from peers import find_peers
from programs import HERE, Programs, RunError, Setup, empty_cache
from race import OURS
from report import Report

OTHER_PARTS = {
    "brook": brook.measure,
    "dispatches": dispatches.measure,
    "scenes": scenes.measure,
    "hd4000": hd4000.measure,
    "ranks": ranks.measure,
    "starts": starts.measure,
    "data": growth.measure_data,
    "compile": growth.measure_compiling,
    "clblast": outside.measure_clblast,
    "clpeak": outside.measure_clpeak,
}
PARTS = ("kernels", *OTHER_PARTS)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} CPUs"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", action="append", metavar="NAME", help="only kernels whose names hold this")
    add("--no-peers", action="store_true", help="Heddle alone")
    add("--brief", action="store_true", help="only kernels, without PTX, scaling or retries")
    add("--part", action="append", choices=PARTS, help="only this part of the benchmark")
    add("--isa", choices=("avx512", "avx2", "sse4"), help="the widest vectors for all")
    add("--rounds", type=int, default=3, help="turns for each contestant (default 3)")
    add("--json", type=Path, metavar="FILE", help="also write the figures there")
    add("--heddle", type=Path, default=HERE.parent / "build/bin/heddle", help="the command to time")
    options = parser.parse_args()
    names = sorted(path.stem for path in HERE.glob("kernels/*.cu"))
    parts = [part.lower() for part in options.only or [""]]
    for part in parts:
        if not any(part in name.lower() for name in names):
            parser.error(f"no kernel's name holds {part!r}; there are {', '.join(names)}")
    options.names = [name for name in names if any(part in name.lower() for part in parts)]
    options.part = options.part or (["kernels"] if options.only or options.brief else PARTS)
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not options.heddle.is_file():
        parser.error(f"{options.heddle} does not exist; run `make build`")
    return options


def main() -> int:
    options = arguments()
    start = time.monotonic()
    peers, notes = ([], []) if options.no_peers else find_peers(options.isa)
    programs = Programs(options.heddle, options.heddle.resolve().parents[1] / "bench")
    heddle = {"HEDDLE_ENGINE": "vector", "OCL_ICD_VENDORS": str(programs.driver)}
    heddle |= {"HEDDLE_ISA": options.isa} if options.isa else {}
    report = Report(machine(), {peer.name: peer.version for peer in peers}, notes, options.isa)
    versions = (f"{peer.name} {peer.version}" for peer in peers)
    print("; ".join([report.machine, *versions]), *notes, sep="\n")
    try:
        with empty_cache(heddle) as environment:
            setup = Setup(programs, environment, peers, options.isa, options.rounds)
            if "kernels" in options.part:
                suite.measure(report, setup, options.names, brief=options.brief)
            for part, measure in OTHER_PARTS.items():
                if part in options.part:
                    measure(report, setup)
    except RunError as error:
        sys.exit(f"error: {error}")
    finally:
        if options.json:
            options.json.write_text(json.dumps({"version": 1, **asdict(report)}, indent=1) + "\n")
    print(f"\nThe run took {time.monotonic() - start:.0f} s.")
    results = [*report.kernels, *report.clblast]
    return 1 if any(OURS & result.errors.keys() for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
