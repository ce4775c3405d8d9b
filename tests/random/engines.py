"""Builds kernels, runs them on both engines, and shrinks those on which the engines disagree."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from generator import Kernel, program
from syntax import Code, unused_declarations

ISAS = ("avx512", "avx2", "sse4")


def host_isas() -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    needs = {"avx512": "avx512vl", "avx2": "avx2", "sse4": "sse4_2"}
    return [isa for isa in ISAS if needs[isa] in flags] or ["native"]


@dataclass(frozen=True)
class Failure:
    symptom: str  # Shrinking keeps this.
    detail: str


@dataclass(frozen=True)
class Setting:
    """How the vector engine compiles a kernel."""

    isa: str
    tune: str

    def __str__(self) -> str:
        return f"--isa {self.isa} --tune {self.tune}"

    def environment(self, engine: str) -> dict[str, str]:
        chosen = {"HEDDLE_ENGINE": engine, "HEDDLE_ISA": self.isa, "HEDDLE_TUNE": self.tune}
        if engine == "reference":
            # Shuffled, so that a race in a kernel would show.
            chosen |= {"HEDDLE_SEED": "1", "HEDDLE_TUNE": "quick"}
        return chosen


@dataclass(frozen=True)
class Trial:
    kernel: Kernel
    setting: Setting


Result = list[str] | Failure  # A digest of each output buffer, if the kernel ran.


class Engines:
    def __init__(self, heddle: Path, *, via_ptx: bool = False, checked: bool = False) -> None:
        self.heddle = heddle
        self.via_ptx = via_ptx  # Whether the vector engine gets the kernels by way of PTX.
        self.checked = checked  # Whether it runs them under the checker, which must find nothing.

    def compare(self, trials: Sequence[Trial]) -> list[Failure | None]:
        with tempfile.TemporaryDirectory(prefix="heddle-random-") as folder:
            source, executable = Path(folder, "kernels.cu"), Path(folder, "kernels")
            source.write_text(program([trial.kernel for trial in trials]))
            built = self.build(source, executable)
            if built.returncode == 0:
                reference = self.results(executable, "reference", trials)
                if self.via_ptx:
                    built = self.build(source, executable, "--via-ptx")
            if built.returncode == 0:
                vector = self.results(executable, "vector", trials)
                return list(map(self.verdict, reference, vector))
        if len(trials) == 1:
            return [Failure("heddle cc failed", built.stderr)]
        half = len(trials) // 2
        return self.compare(trials[:half]) + self.compare(trials[half:])

    def build(self, source: Path, output: Path, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.heddle), "cc", "-w", *flags, str(source), "-o", str(output)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def results(self, executable: Path, engine: str, trials: Sequence[Trial]) -> list[Result]:
        """Neighbours with one setting share a process. If a kernel ends it, another follows."""
        cache = {"HEDDLE_CACHE_DIR": str(executable.with_name("cache"))}
        is_checked = self.checked and engine == "vector"
        checker = [str(self.heddle), "check", "--checks", "bounds,uninitialized,races"] * is_checked
        results: list[Result] = []
        for environment, group in groupby(trial.setting.environment(engine) for trial in trials):
            end = len(results) + len(list(group))
            while len(results) < end:
                ran = subprocess.run(
                    [*checker, executable, *map(str, range(len(results), end))],
                    env=os.environ | environment | cache,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    check=False,
                )
                results += [line.split()[1:] for line in ran.stdout.splitlines()]
                if ran.returncode != 0 or len(results) < end:
                    ending = (ran.stderr.splitlines() or [f"status {ran.returncode}"])[-1]
                    if ran.returncode < 0:
                        ending = signal.Signals(-ran.returncode).name
                    del results[end - 1 :]
                    results.append(Failure(f"the {engine} engine ended with {ending}", ran.stderr))
        return results

    @staticmethod
    def verdict(reference: Result, vector: Result) -> Failure | None:
        if isinstance(reference, Failure):
            return reference
        if isinstance(vector, Failure):
            return vector
        pairs = enumerate(zip(reference, vector, strict=True))
        differing = [f"outputs[{number}]" for number, (a, b) in pairs if a != b]
        return Failure("the engines disagree", ", ".join(differing)) if differing else None

    def shrink(self, trial: Trial, failure: Failure, seconds: float) -> Kernel:
        """Cuts statements and then expressions, a few trials a build, while the symptom stays."""
        kernel = trial.kernel
        deadline = time.monotonic() + seconds
        needed: set[Code] = set()

        def still_failing(kernels: Sequence[Kernel]) -> list[bool]:
            failures = self.compare([Trial(each, trial.setting) for each in kernels])
            return [f is not None and f.symptom == failure.symptom for f in failures]

        while time.monotonic() < deadline:
            gone = kernel.cut | unused_declarations(kernel.code, kernel.cut)
            nodes = [
                node
                for node in kernel.code.walk(gone)
                if node.simplest is not None and not node.declares and node not in needed
            ]
            nodes = sorted(nodes, key=lambda node: node.simplest != "")[:8]
            if not nodes:
                break
            outcomes = still_failing([replace(kernel, cut=kernel.cut | {node}) for node in nodes])
            spare = [node for node, fails in zip(nodes, outcomes, strict=True) if fails]
            needed |= set(nodes) - set(spare)
            together = replace(kernel, cut=kernel.cut | set(spare))
            if len(spare) > 1 and not still_failing([together])[0]:
                together = replace(kernel, cut=kernel.cut | {spare[0]})
            kernel = together
        return kernel
