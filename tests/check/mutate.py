"""Breaks the benchmark's kernels one place at a time, and requires `heddle check` to notice.

A mutant lacks one barrier, or has one index shifted by one. Some are no bug that a checker could
see: the barrier was needless, or the shifted access stays among elements that are the thread's to
use. harmless.toml lists those, each with its reason, and they must be clean.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BENCH = HERE.parents[1] / "bench"
BARRIER = re.compile(r"__syncthreads\(\)|__syncwarp\(\)|\bbarrier\([^()]*\)")
ELEMENT = re.compile(r"\b(\w+)\[")
DECLARATION = re.compile(r"\b(float\d?|double|int|uint|unsigned|__half|half)\s+(\w+\[[^;=]*, )*$")


@dataclass(frozen=True)
class Mutant:
    file: str
    name: str
    text: str


def end_of_index(text: str, start: int) -> int:
    depth = 0
    for position in range(start, len(text)):
        depth += {"[": 1, "]": -1}.get(text[position], 0)
        if depth < 0:
            return position
    raise ValueError(text[start:])


def mutants_of(path: Path) -> Iterator[Mutant]:
    text = path.read_text()
    # The host's code follows the last kernel.
    last = max(text.rfind("__global__"), text.rfind("KERNEL"))
    device = text[:last] + text[last:].split("const Benchmark")[0].split("\n}\n")[0]
    for number, match in enumerate(BARRIER.finditer(device), 1):
        yield Mutant(path.name, f"barrier {number}", text[: match.start()] + text[match.end() :])
    seen: Counter[str] = Counter()
    for match in ELEMENT.finditer(device):
        line = device[: match.start()].rpartition("\n")[2]
        if "//" in line or DECLARATION.search(line):
            continue
        end = end_of_index(text, match.end())
        seen[match[1]] += 1
        shifted = f"{text[: match.end()]}({text[match.end() : end]}) + 1{text[end:]}"
        yield Mutant(path.name, f"{match[1]} {seen[match[1]]}", shifted)


class Trial:
    def __init__(self, heddle: Path, folder: Path) -> None:
        self.heddle = heddle
        self.folder = folder
        self.host = [self.build(folder / f"{p.stem}.o", "-c", p) for p in BENCH.glob("host/*.cpp")]

    def build(self, output: Path, *arguments: Path | str) -> Path:
        command = [self.heddle, "cc", "-std=c++17", "-O1", "-w", *arguments, "-o", output]
        subprocess.run(command, check=True)
        return output

    def contestant(self, source: Path) -> Path:
        """It reads the OpenCL twin that lies beside `source` each time that it runs."""
        lines = re.findall(r"^#include <.*>", source.read_text(), re.MULTILINE)
        lines += [f'#include "{BENCH}/host/Workload.h"', "namespace bench {"]
        lines += [f'#include "{source}"', "}"]
        unit = source.with_name("unit.cu")
        unit.write_text("\n".join(lines) + "\n")
        return self.build(source.with_name("contestant"), unit, *self.host, "-lOpenCL")

    def kinds_found(self, program: Path, path: Path) -> set[str]:
        report = path.with_name("report.json")
        api = "cuda" if path.suffix == ".cu" else "opencl"
        subprocess.run(
            [self.heddle, "check", "--threads", "1", "--no-leaks", "--json", report, program, api],
            input=f"load {path.stem}\nonce int\n",
            capture_output=True,
            errors="replace",
            check=False,
        )
        written = json.loads(report.read_bytes())
        if written["summary"]["launches"] == 0:
            sys.exit(f"error: {path.name} launched nothing")
        return {finding["kind"] for finding in written["findings"]}

    def run(self, original: Path, mutants: list[Mutant]) -> list[tuple[Mutant, set[str]]]:
        folder = self.folder / original.name
        folder.mkdir()
        path = folder / original.name
        source = Path(shutil.copy(original.with_suffix(".cu"), folder))
        program = None if path == source or not mutants else self.contestant(source)
        results = []
        for mutant in mutants:
            path.write_text(mutant.text)
            results.append((mutant, self.kinds_found(program or self.contestant(source), path)))
        return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heddle", type=Path)
    parser.add_argument("files", nargs="+", help="patterns for the files of bench/kernels")
    parser.add_argument("--only", default="", help="how the mutants' names begin")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    harmless = tomllib.loads((HERE / "harmless.toml").read_text())
    paths = sorted(path for files in options.files for path in BENCH.glob(f"kernels/{files}"))

    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        trial = Trial(options.heddle, Path(folder))

        def run(path: Path) -> list[tuple[Mutant, set[str]]]:
            return trial.run(path, [m for m in mutants_of(path) if m.name.startswith(options.only)])

        for results in pool.map(run, paths):
            for mutant, kinds in results:
                is_harmless = any(mutant.name in n for n in harmless.get(mutant.file, {}).values())
                good, bad = ("harmless", "FALSE ALARM") if is_harmless else ("caught", "MISSED")
                outcome = good if bool(kinds) != is_harmless else bad
                outcomes[outcome] += 1
                print(f"{mutant.file}: {mutant.name}: {outcome}", *sorted(kinds), flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 0 if outcomes and outcomes.keys() <= {"caught", "harmless"} else 1


if __name__ == "__main__":
    sys.exit(main())
