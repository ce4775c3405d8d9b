"""Builds the benchmark's programs with `heddle cc`, and talks to them."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


class Programs:
    def __init__(self, heddle: Path, folder: Path) -> None:
        self.heddle = heddle
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        sdk = heddle.resolve().parents[1] / "lib/heddle"
        compiler = sdk.with_name("libheddle-compiler.so")
        self.driver = sdk.with_name("libheddle-opencl.so")
        self.common = [heddle, compiler, *sdk.rglob("*.h"), *HERE.rglob("*.h")]

    def build(self, name: str, *arguments: Path | str, needs: Sequence[Path] = ()) -> Path:
        """Runs `heddle cc` if the result is older than anything that it is made from."""
        output = self.folder / name
        inputs = [*self.common, *needs, *(path for path in arguments if isinstance(path, Path))]
        if not output.exists() or output.stat().st_mtime < max(p.stat().st_mtime for p in inputs):
            command = [self.heddle, "cc", "-std=c++17", "-O2", *arguments, "-o", output]
            if subprocess.run(command, check=False).returncode != 0:
                sys.exit(f"error: could not build {output}")
        return output

    def contestant(self, *, via_ptx: bool = False) -> Path:
        # One translation unit spares each kernel the cost of the headers.
        kernels = sorted(HERE.glob("kernels/*.cu"))
        text = f'#include "{HERE}/host/Workload.h"\n' + "".join(
            f'namespace bench::of{path.stem} {{\n#include "{path}"\n}}\n' for path in kernels
        )
        unit = self.folder / "Kernels.cu"
        if not unit.exists() or unit.read_text() != text:
            unit.write_text(text)
        suffix, flags = ("-ptx", ["--via-ptx"]) if via_ptx else ("", [])
        objects = [self.build(f"Kernels{suffix}.o", "-c", *flags, unit, needs=kernels)]
        objects += [self.build(f"{p.stem}.o", "-c", p) for p in sorted(HERE.glob("host/*.cpp"))]
        return self.build(f"contestant{suffix}", *objects, "-lOpenCL")

    def small(self) -> Path:
        return self.build("small", HERE / "small/Small.cu")

    def small_twin(self) -> Path:
        return self.build("small-twin", HERE / "small/SmallTwin.cpp", "-lOpenCL")


class RunError(Exception):
    """A program failed, or gave a wrong result."""


class Contestant:
    """A process of host/Main.cpp. One that fails is replaced, as its errors may be sticky."""

    def __init__(self, program: Path, api: str, environment: Mapping[str, str]) -> None:
        self.command = [str(program), api]
        self.environment = {**os.environ, **environment}
        self.process: subprocess.Popen[str] | None = None
        self.loaded = ""

    def ask(self, request: str) -> list[str]:
        if not self.process:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdin=pipe, stdout=pipe, text=True
            )
        assert self.process.stdin
        assert self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        status, _, reply = self.process.stdout.readline().strip().partition(" ")
        if status != "ok":
            ending = self.close()
            raise RunError(reply or f"it ended with status {ending}")
        return reply.split()

    def measure(self, kernel: str, spelling: str) -> tuple[float, float]:
        """The best and the median time of one turn."""
        if self.loaded != kernel:
            self.ask(f"load {kernel}")
            self.loaded = kernel
        best, median = self.ask(f"measure {spelling}")
        return float(best), float(median)

    def close(self) -> int:
        process, self.process, self.loaded = self.process, None, ""
        if not process:
            return 0
        process.communicate()
        return process.returncode


@dataclass(frozen=True)
class Footprint:
    result_seconds: float
    exit_seconds: float
    peak_mib: float


def footprint(command: Sequence[Path | str], environment: Mapping[str, str]) -> Footprint:
    """Runs one of the programs in small/."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, env={**os.environ, **environment}, stdout=subprocess.PIPE
    ) as run:
        assert run.stdout
        line = run.stdout.readline()
        result = time.perf_counter()
    end = time.perf_counter()
    if run.returncode != 0:
        message = f"{command[0]} ended with status {run.returncode}"
        raise RunError(message)
    return Footprint(result - start, end - start, int(line.split()[1]) / 1024)
