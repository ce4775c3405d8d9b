"""Builds the benchmark's programs with `heddle cc`, and talks to them."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from peers import Peer

HERE = Path(__file__).resolve().parent
# Kernels share a few translation units: each unit pays for the headers once, and a change to one
# kernel builds only its own again.
UNITS = 5
LEVELS = {"avx512": "x86-64-v4", "avx2": "x86-64-v3", "sse4": "x86-64-v2"}


class Programs:
    def __init__(self, heddle: Path, folder: Path) -> None:
        self.heddle = heddle
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        sdk = heddle.resolve().parents[1] / "lib/heddle"
        self.compiler = sdk.with_name("libheddle-compiler.so")
        self.driver = sdk.with_name("libheddle-opencl.so")
        # A program carries bitcode, which is compiled as it runs, so it outlives the compiler.
        self.common = [*sdk.rglob("*.h"), *HERE.rglob("*.h")]

    def build(self, name: str, *arguments: Path | str, needs: Sequence[Path] = ()) -> Path:
        """Runs `heddle cc` if the result is older than anything that it is made from."""
        output = self.folder / name
        inputs = [*self.common, *needs, *(path for path in arguments if isinstance(path, Path))]
        if not output.exists() or output.stat().st_mtime < max(p.stat().st_mtime for p in inputs):
            command = [self.heddle, "cc", "-std=c++17", "-O2", *arguments, "-o", output]
            if subprocess.run(command, check=False).returncode != 0:
                sys.exit(f"error: could not build {output}")
        return output

    def unit(self, number: int, kernels: Sequence[Path]) -> Path:
        """A source that holds each kernel in a namespace of its own, after all their headers."""
        sources = "".join(path.read_text() for path in kernels)
        lines = sorted(set(re.findall(r"^#include <.*>", sources, re.MULTILINE)))
        lines += [f'#include "{HERE}/host/Workload.h"']
        lines += [f'namespace bench::of{path.stem} {{\n#include "{path}"\n}}' for path in kernels]
        text = "\n".join(lines) + "\n"
        unit = self.folder / f"Kernels{number}.cu"
        if not unit.exists() or unit.read_text() != text:
            unit.write_text(text)
        return unit

    def contestant(self, *, via_ptx: bool = False) -> Path:
        suffix, flags, tools = ("-ptx", ["--via-ptx"], [self.compiler]) if via_ptx else ("", [], [])
        everything = sorted(HERE.glob("kernels/*.cu"))
        objects = []
        for number in range(UNITS):
            kernels = [p for p in everything if zlib.crc32(p.stem.encode()) % UNITS == number]
            unit = self.unit(number, kernels)
            name = f"{unit.stem}{suffix}.o"
            objects.append(self.build(name, "-c", *flags, unit, needs=[*kernels, *tools]))
        return self.build(f"contestant{suffix}", *objects, *self.host(), "-lOpenCL")

    def host(self) -> list[Path]:
        return [self.build(f"{p.stem}.o", "-c", p) for p in sorted(HERE.glob("host/*.cpp"))]

    def clblast(self) -> Path:
        routines = HERE / "clblast/Routines.cpp"
        return self.build("contestant-clblast", routines, *self.host(), "-lclblast", "-lOpenCL")

    def limits(self, isa: str | None) -> Path:
        level = LEVELS[isa] if isa else "native"
        flags = f"-Xcompiler=-fopenmp,-ffp-contract=fast,-march={level}"
        return self.build(f"limits-{level}", HERE / "small/Limits.cpp", flags)

    def growth(self) -> Path:
        return self.build("growth", HERE / "small/Growth.cu")

    def compile(self) -> Path:
        return self.build("compile", HERE / "small/Compile.cpp", "-lOpenCL")

    def small(self) -> Path:
        return self.build("small", HERE / "small/Small.cu")

    def small_twin(self) -> Path:
        return self.build("small-twin", HERE / "small/SmallTwin.cpp", "-lOpenCL")


class RunError(Exception):
    """A program failed, or gave a wrong result."""


@dataclass(frozen=True)
class Setup:
    """What every part of the benchmark works with."""

    programs: Programs
    heddle: dict[str, str]  # Its environment.
    peers: Sequence[Peer]
    isa: str | None
    rounds: int


@contextmanager
def empty_cache(environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """That environment, with a new cache folder for Heddle and for the peers."""
    with tempfile.TemporaryDirectory() as folder:
        yield {**environment, "HEDDLE_CACHE_DIR": folder, "XDG_CACHE_HOME": folder}


def output_of(command: Sequence[Path | str], environment: Mapping[str, str], text: str = "") -> str:
    settings = {**os.environ, **environment}
    run = subprocess.run(
        command, env=settings, input=text, stdout=subprocess.PIPE, text=True, check=False
    )
    if run.returncode != 0:
        message = f"{command[0]} ended with status {run.returncode}"
        raise RunError(message)
    return run.stdout


@dataclass(frozen=True)
class Turn:
    """The seconds that runs took. The third is the first that is timed."""

    best: float
    median: float
    third: float


@dataclass(frozen=True)
class Demand:
    """What one run asks of the machine."""

    read: int
    written: int
    flops: float
    precision: str


class Contestant:
    """A process of host/Main.cpp. One that fails is replaced, as its errors may be sticky."""

    def __init__(self, program: Path, api: str, environment: Mapping[str, str]) -> None:
        self.program = program
        self.api = api
        self.environment = {**os.environ, **environment}
        self.process: subprocess.Popen[str] | None = None
        self.loaded = ""

    def ask(self, request: str) -> list[str]:
        if not self.process:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(
                [self.program, self.api], env=self.environment, stdin=pipe, stdout=pipe, text=True
            )
        assert self.process.stdin
        assert self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        status, _, reply = self.process.stdout.readline().strip().partition(" ")
        if status != "ok":
            ending = self.close()
            raise RunError(reply or f"it ended with status {ending}")
        return reply.split()

    def bounds(self) -> dict[str, str]:
        """Each kernel, and what limits it."""
        return dict(item.split(":") for item in self.ask("list"))

    def load(self, kernel: str) -> None:
        if self.loaded != kernel:
            self.ask(f"load {kernel}")
            self.loaded = kernel

    def demand(self, kernel: str) -> Demand:
        self.load(kernel)
        read, written, flops, precision = self.ask("demand")
        return Demand(int(read), int(written), float(flops), precision)

    def prepare(self, kernel: str, spelling: str) -> None:
        self.load(kernel)
        self.ask(f"prepare {spelling}")

    def measure(self, kernel: str, spelling: str) -> Turn:
        self.load(kernel)
        return Turn(*map(float, self.ask(f"measure {spelling}")))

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
