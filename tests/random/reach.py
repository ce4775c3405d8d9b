#!/usr/bin/env python3
"""Shows which lines of the compiler's passes the random kernels never reach.

It needs a build whose passes count their lines: `make build PRESET=coverage`.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from compare import ROOT, Plan, outcomes
from engines import Engines, host_isas


def line_counts(library: Path, folder: Path) -> dict[str, dict[int, int]]:
    """For each source of the library, how often each of its lines ran."""
    raw = list(folder.glob("*.profraw"))
    if not raw:
        sys.exit(f"error: {library} counts no lines; run `make build PRESET=coverage`")
    merged = folder / "all.profdata"
    subprocess.run(["llvm-profdata-22", "merge", "-o", merged, *raw], check=True)
    export = ["llvm-cov-22", "export", "-format=lcov", f"-instr-profile={merged}", str(library)]
    files: dict[str, dict[int, int]] = {}
    for record in subprocess.check_output(export, text=True).splitlines():
        tag, _, value = record.partition(":")
        if tag == "SF":
            counts = files.setdefault(value.rpartition("src/compiler/")[2], {})
        elif tag == "DA":
            line, count = map(int, value.split(","))
            counts[line] = count
    return {name: counts for name, counts in files.items() if name.endswith(".cpp")}


def gaps(counts: dict[int, int]) -> list[str]:
    runs = (list(run) for ran, run in groupby(sorted(counts), lambda n: counts[n] > 0) if not ran)
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build-coverage", metavar="FOLDER")
    add("--first", type=int, default=0, metavar="SEED", help="the first seed (default 0)")
    add("--count", type=int, default=300, help="how many kernels (default 300)")
    options = parser.parse_args()
    heddle = options.build / "bin/heddle"
    if not heddle.is_file():
        parser.error(f"{heddle} does not exist; run `make build PRESET=coverage`")

    failed = False
    with tempfile.TemporaryDirectory(prefix="heddle-reach-") as folder:
        os.environ["LLVM_PROFILE_FILE"] = f"{folder}/%4m.profraw"
        seeds = range(options.first, options.first + options.count)
        for trial, failure in outcomes(Engines(heddle), Plan(host_isas()), seeds):
            if failure:
                failed = True
                print(f"seed {trial.kernel.seed} with {trial.setting}: {failure.symptom}")
        files = line_counts(options.build / "lib/libheddle-compiler.so", Path(folder))

    print(f"{'file':40} reached  lines that were not")
    for name, counts in sorted(files.items()):
        reached = sum(count > 0 for count in counts.values())
        print(f"{name:40} {reached / len(counts):7.0%}  {' '.join(gaps(counts))}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
