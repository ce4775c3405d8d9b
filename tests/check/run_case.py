"""Runs faulty programs and their mended twins under heddle check: run_case.py HEDDLE FILE...

A case is a CUDA program (.cu), or a host program for OpenCL (.cpp, with opencl.h). It must give
exactly the findings that its comments expect. Built with -DMENDED, it must give none. Both must
exit with 0.

    // expect: KIND [KEY=VALUE...]   a finding that has this line among its locations
    // at: LABEL                     names this line
    // options: WORD...              for heddle check; each such line is a run of its own
    // compile: WORD...              for heddle cc
    // status: N                     the faulty program's exit status, or `any`

The keys are `with`, a label that is among the finding's locations or context; `says`, a part of
its message; and any field of the JSON report, such as `object`, `kernel`, `count` or `offset`.
A line may have several such comments.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DIRECTIVE = re.compile(r"// (expect|at|options|compile|status):(.*?)(?=// |$)")
SECONDS = 120


@dataclass
class Expectation:
    line: int
    kind: str
    wanted: dict[str, str]


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.expectations: list[Expectation] = []
        self.labels: dict[str, int] = {}
        self.runs: list[list[str]] = []
        self.flags = ["-lOpenCL"] if path.suffix == ".cpp" else []
        self.status = "0"
        for number, line in enumerate(path.read_text().splitlines(), 1):
            for name, text in DIRECTIVE.findall(line):
                self.take(number, name, shlex.split(text))

    def take(self, line: int, name: str, words: list[str]) -> None:
        if name == "expect":
            wanted = dict(word.split("=", 1) for word in words[1:])
            self.expectations.append(Expectation(line, words[0], wanted))
        elif name == "at":
            self.labels[words[0]] = line
        elif name == "options":
            self.runs.append(words)
        elif name == "compile":
            self.flags += words
        else:
            self.status = words[0]

    def lines_of(self, sites: list[Json]) -> set[int]:
        """With the lines that called them, so that a case may use helpers."""
        frames = [frame for site in sites for frame in (site, *site.get("callers", []))]
        return {frame["line"] for frame in frames if Path(frame["file"]).name == self.path.name}

    def meets(self, finding: Json, expectation: Expectation) -> bool:
        def holds(key: str, value: str) -> bool:
            if key == "with":
                sites = finding["locations"] + finding["context"]
                return self.labels[value] in self.lines_of(sites)
            if key == "says":
                return value in finding["message"]
            return str(finding.get(key)) == value

        return (
            finding["kind"] == expectation.kind
            and expectation.line in self.lines_of(finding["locations"])
            and all(holds(key, value) for key, value in expectation.wanted.items())
        )

    def faults_of(self, report: Json, is_mended: bool) -> list[str]:
        faults = []
        left = list(report["findings"])
        for expectation in [] if is_mended else self.expectations:
            if found := next((each for each in left if self.meets(each, expectation)), None):
                left.remove(found)
            else:
                faults.append(f"missing: {expectation}")
        faults += [f"unexpected: {each['kind']}: {each['message']}" for each in left]
        status = "0" if is_mended else self.status
        if status not in ("any", str(report["summary"].get("exit_status"))):
            faults.append(f"the program did not exit with {status}")
        return faults


def passes(heddle: str, case: Case, is_mended: bool, folder: Path) -> bool:
    program, report = folder / "program", folder / "report.json"
    flags = ["-g", "-std=c++20", f"-I{Path(__file__).parent}", *["-DMENDED"] * is_mended]
    subprocess.run([heddle, "cc", case.path, *flags, *case.flags, "-o", program], check=True)
    is_good = True
    for options in case.runs or [[]]:
        report.unlink(missing_ok=True)
        result = subprocess.run(
            [heddle, "check", "--json", report, *options, program],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=SECONDS,
            check=False,
        )
        if faults := case.faults_of(json.loads(report.read_bytes()), is_mended):
            print("FAILED:", case.path, *["-DMENDED"] * is_mended, *options)
            print(result.stdout, *faults, sep="\n")
            is_good = False
    return is_good


def main() -> int:
    heddle, *paths = sys.argv[1:]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for case in (Case(Path(path)) for path in paths):
            # A case that expects nothing is its own twin.
            for is_mended in (False, True) if case.expectations else (False,):
                results.append(passes(heddle, case, is_mended, Path(folder)))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
