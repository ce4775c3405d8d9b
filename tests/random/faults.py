#!/usr/bin/env python3
"""Shows that the random kernels have teeth: plants each fault of faults.toml in a copy of the
tree, rebuilds the copy, and requires a kernel that fails with the fault and passes without it."""

from __future__ import annotations

import argparse
import filecmp
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from compare import ROOT, Plan, outcomes
from engines import Engines, Failure, Trial, host_isas

TARGETS = ("heddle", "heddle-compiler", "heddle-cudart")


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    text: str
    replacement: str


class Scratch:
    """A copy of the tree, which is kept so that the next run builds only what has changed."""

    def __init__(self, folder: Path) -> None:
        self.tree = folder
        self.engines = Engines(folder / "build/bin/heddle")
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            source, copy = ROOT / name, folder / name
            if source.is_file() and not (
                copy.exists() and filecmp.cmp(source, copy, shallow=False)
            ):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, copy)
        self.cmake("--preset", "default")

    def cmake(self, *arguments: str) -> None:
        ran = subprocess.run(
            ["cmake", *arguments], cwd=self.tree, capture_output=True, text=True, check=False
        )
        if ran.returncode != 0:
            sys.exit(f"{ran.stdout}{ran.stderr}error: cmake failed in {self.tree}")

    def build(self) -> None:
        self.cmake("--build", "build", "--target", *TARGETS)

    def first_failure(self, fault: Fault, count: int) -> tuple[Trial, Failure] | None:
        path = self.tree / fault.file
        sound = path.read_text()
        try:
            path.write_text(sound.replace(fault.text, fault.replacement))
            self.build()
            results = outcomes(self.engines, Plan(host_isas()), range(count))
            return next(((trial, failure) for trial, failure in results if failure), None)
        finally:
            path.write_text(sound)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", default="", metavar="TEXT", help="the faults whose names hold this")
    add("--count", type=int, default=600, help="kernels to try on each fault (default 600)")
    add("--scratch", type=Path, default=ROOT / "build/faults", metavar="FOLDER")
    add("--check", action="store_true", help="only check that each fault still fits the source")
    options = parser.parse_args()

    listed = tomllib.loads(Path(__file__).with_name("faults.toml").read_text()).get("fault", [])
    faults = [Fault(**entry) for entry in listed if options.only in entry["name"]]
    if not faults:
        sys.exit("error: there is no such fault in faults.toml")
    for fault in faults:
        if (found := (ROOT / fault.file).read_text().count(fault.text)) != 1:
            sys.exit(f"error: {fault.name}: its text is in {fault.file} {found} times, not once")
    if options.check:
        return 0

    scratch = Scratch(options.scratch)
    witnesses = []
    for fault in faults:
        if caught := scratch.first_failure(fault, options.count):
            trial, failure = caught
            witnesses.append(trial)
            where = f"seed {trial.kernel.seed} with {trial.setting}"
            print(f"caught  {fault.name}: {where}, {failure.symptom}", flush=True)
        else:
            print(f"MISSED  {fault.name}: {options.count} kernels agree", flush=True)

    scratch.build()
    for trial in witnesses:
        if any(scratch.engines.compare([trial])):
            sys.exit(f"error: seed {trial.kernel.seed} fails with no fault planted, too")
    print(f"{len(witnesses)} of {len(faults)} faults caught")
    return 0 if len(witnesses) == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
