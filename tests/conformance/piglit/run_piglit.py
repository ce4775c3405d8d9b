"""Runs piglit's `cl` profile on the OpenCL platform of the environment.

It fails unless each test passes, or ends as explained.toml says that it does. With --peers it also
runs Intel's runtime and PoCL, and fails if either passes more tests.
"""

import argparse
import bz2
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS_A_TEST = 900


def run_profile(only: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """Maps each test's name to its result: pass, skip, fail, crash and so on."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["piglit", "run", "cl", folder, "--overwrite", "--all-concurrent"]
        command += ["--log-level=dummy", f"--timeout={SECONDS_A_TEST}"]
        command += [f"--include-tests={pattern}" for pattern in only]
        settings = {**os.environ, **environment, "PIGLIT_COMPRESSION": "bz2"}
        subprocess.run(command, env=settings, stdout=subprocess.DEVNULL, check=True)
        with bz2.open(Path(folder) / "results.json.bz2") as results:
            return {name: test["result"] for name, test in json.load(results)["tests"].items()}


def show(who: str, results: Mapping[str, str]) -> int:
    """Prints the totals, and returns the number of passes."""
    counts = Counter(results.values())
    totals = ", ".join(f"{count} {result}" for result, count in counts.most_common())
    print(f"{who}: {len(results)} tests: {totals}", flush=True)
    return counts["pass"]


def surprises(results: Mapping[str, str]) -> list[str]:
    causes = tomllib.loads((HERE / "explained.toml").read_text())["cause"]
    expected = {name: cause["result"] for cause in causes for name in cause["tests"]}
    return [
        f"{name}: {result}, and not {expected.get(name, 'pass')}"
        for name, result in sorted(results.items())
        if result != expected.get(name, "pass")
    ]


def better_peers(only: Sequence[str], passes: int) -> list[str]:
    sys.path.append(str(HERE.parents[2] / "bench"))
    from peers import find_peers

    peers, problems = find_peers()
    for peer in peers:
        if show(f"{peer.name} {peer.version}", run_profile(only, peer.environment)) > passes:
            problems.append(f"{peer.name} passes more tests")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", default=[], metavar="REGEX")
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()

    results = run_profile(options.only, {})
    passes = show("Heddle", results)
    problems = surprises(results) + (better_peers(options.only, passes) if options.peers else [])
    print(*problems, sep="\n")
    return 1 if problems or passes == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
