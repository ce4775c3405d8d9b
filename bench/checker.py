"""Times the benchmark's kernels under the checker, beside plain Heddle and Oclgrind."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from programs import HERE, Contestant, Programs

# Oclgrind would take hours, so it is stopped once it is this far behind all the checks.
OCLGRIND_PATIENCE = 250
# Below this, the checker's own library would be most of its memory.
LEAST_BYTES = 4 << 20


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int


def measure(program: Path, api: str, kernel: str, environment: dict[str, str]) -> Run:
    """In a process of its own, once another has filled the cache. A finding is an error."""
    for _ in range(2):
        with subprocess.Popen(
            [program, api],
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            assert process.stdin
            assert process.stdout
            print(f"load {kernel}\nmeasure int", file=process.stdin, flush=True)
            replies = [process.stdout.readline() for _ in range(2)]
            status = Path(f"/proc/{process.pid}/status").read_text()
            rest, _ = process.communicate()
        if not all(reply.startswith("ok") for reply in replies) or " error: " in rest:
            sys.exit(f"error: {kernel} from {api}:\n{''.join(replies)}{rest}")
    return Run(float(replies[1].split()[1]), 1024 * int(status.split("VmHWM:")[1].split()[0]))


def time_oclgrind(program: Path, kernel: str, limit: float) -> float | None:
    """One run of the twin, or `limit` if it has not ended by then. None if it cannot run it."""
    # It cannot compile OpenCL C 3.0.
    options = ["--data-races", "--build-options", "-cl-std=CL2.0"]
    command: list[str | Path] = ["oclgrind", *options, program, "opencl"]
    pipe = subprocess.PIPE
    start = time.monotonic()
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdin
        assert process.stdout
        print(f"load {kernel}\nprepare int", file=process.stdin, flush=True)
        if not all(process.stdout.readline().startswith("ok") for _ in range(2)):
            return None
        # The run first resets the outputs, which takes less than loading every buffer did.
        loading = time.monotonic() - start
        try:
            reply, _ = process.communicate("once int\n", timeout=loading + limit)
        except subprocess.TimeoutExpired:
            process.kill()
            return limit
    return float(reply.split()[1]) if reply.startswith("ok") else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", type=Path, default=HERE.parent / "build/bin/heddle")
    parser.add_argument("--api", choices=("cuda", "opencl"), default="cuda")
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    parser.add_argument("--no-oclgrind", action="store_true")
    options = parser.parse_args()
    if not options.no_oclgrind and not shutil.which("oclgrind"):
        parser.error("oclgrind is not installed; its package has that name")

    programs = Programs(options.heddle, options.heddle.resolve().parents[1] / "bench")
    program = programs.contestant()
    plain = {"OCL_ICD_VENDORS": str(programs.driver), "OCL_ICD_FILENAMES": ""}
    contestant = Contestant(program, "cuda", plain)
    kernels = options.only or [
        name for name, bound in contestant.bounds().items() if bound != "launch"
    ]
    columns: dict[str, list[float]] = {"memory": [], "all": [], "Oclgrind": [], "extra": []}
    print(f"{'':16}{'plain ms':>10}{'memory':>9}{'all':>9}{'Oclgrind':>10}{'extra memory':>14}")
    for kernel in kernels:
        has_twin = (HERE / f"kernels/{kernel}.cl").exists()
        if options.api == "opencl" and not has_twin:
            continue
        base, memory, everything = (
            measure(program, options.api, kernel, plain | {"HEDDLE_CHECK": checks})
            for checks in ("", "memory", "all")
        )
        contestant.load(kernel)
        touched = int(contestant.ask("once int")[1])
        limit = OCLGRIND_PATIENCE * everything.seconds
        peer = (
            None if options.no_oclgrind or not has_twin else time_oclgrind(program, kernel, limit)
        )
        row = {
            "memory": memory.seconds / base.seconds,
            "all": everything.seconds / base.seconds,
            "Oclgrind": peer and peer / everything.seconds,
            "extra": (everything.peak_bytes - base.peak_bytes) / touched
            if touched >= LEAST_BYTES
            else None,
        }
        cells = {name: "-" if value is None else f"{value:.1f}x" for name, value in row.items()}
        cells["Oclgrind"] = (">" if peer == limit else "") + cells["Oclgrind"]
        print(
            f"{kernel:16}{1e3 * base.seconds:10.2f}{cells['memory']:>9}{cells['all']:>9}"
            f"{cells['Oclgrind']:>10}{cells['extra']:>14}",
            flush=True,
        )
        for name, value in row.items():
            if value is not None:
                columns[name].append(value)
    contestant.close()

    mean = statistics.geometric_mean
    print(f"geometric means: memory checks {mean(columns['memory']):.1f}x the plain time,", end="")
    print(f" all checks {mean(columns['all']):.1f}x")
    if columns["Oclgrind"]:
        print(f"oclgrind --data-races takes at least {mean(columns['Oclgrind']):.0f}x as long")
    if columns["extra"]:
        print(f"the checker's memory is at most {max(columns['extra']):.1f}x that of the buffers")
    return 0


if __name__ == "__main__":
    sys.exit(main())
