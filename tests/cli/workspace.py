"""A scratch folder in which a test uses the heddle command as a user would."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["TEST_BUILD"])
CHECKOUT = Path(__file__).resolve().parents[2]
HEDDLE = BUILD / "bin/heddle"
CUDA_HOME = BUILD.resolve() / "lib/heddle/cuda"
# What a program needs in order to load a sanitized runtime.
SANITIZER_FLAGS = os.environ["TEST_LINK_FLAG"].split()

KERNEL = """\
__global__ void add(int *sum, int step) { atomicAdd(sum, step); }
int sumOf(int step) {
  int *sum, result = -1;
  cudaMalloc(&sum, sizeof *sum);
  cudaMemset(sum, 0, sizeof *sum);
  add<<<2, 50>>>(sum, step);
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}
"""
MAIN = """\
#include <cstdio>
#ifndef STEP
#define STEP 1
#endif
int sumOf(int step);
int main() { std::printf("%d\\n", sumOf(STEP)); }
"""
# Prints 100 times STEP.
PROGRAM = KERNEL + MAIN

Result = subprocess.CompletedProcess[str]


class Workspace(unittest.TestCase):
    is_sanitized = bool(SANITIZER_FLAGS)
    # GCC's sanitizers cannot host a runtime that was built with clang's.
    host_linker = " ".join(["clang++-22", *SANITIZER_FLAGS]) if SANITIZER_FLAGS else "g++"

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="heddle test ")))
        self.cache = self.folder / "cache"
        self.scratch = self.folder / "tmp"
        self.scratch.mkdir()
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HEDDLE_")
        } | {"HEDDLE_CACHE_DIR": str(self.cache), "TMPDIR": str(self.scratch)}

    def tearDown(self) -> None:
        self.assertEqual(list(self.scratch.iterdir()), [], "temporary files were left behind")

    def write(self, name: str, contents: str | bytes) -> Path:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return file

    def read_json(self, name: str = "report.json") -> dict[str, Any]:
        document: dict[str, Any] = json.loads((self.folder / name).read_bytes())
        return document

    def call(self, *command: str | Path, status: int = 0, stdin: str = "") -> Result:
        result = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}{result.stderr}")
        return result

    def output(self, *command: str | Path) -> str:
        """The output of a command that succeeds and has nothing to say on standard error."""
        result = self.call(*command)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def cc(self, *arguments: str | Path) -> str:
        return self.output(HEDDLE, "cc", *arguments)

    def failure(self, status: int, *arguments: str | Path) -> str:
        result = self.call(HEDDLE, *arguments, status=status)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def files_used(self, *command: str | Path, status: int = 0) -> list[Path]:
        """Runs a command, and returns each file that it or a child opened or started."""
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # It does not work under strace.
        tracing = ["strace", "-f", "-z", "-xx", "-o", "trace", "-e", "open,openat,openat2,execve"]
        self.call(*tracing, *command, status=status)
        names = re.findall(r'^[^"]*"([^"]+)"', (self.folder / "trace").read_text(), re.MULTILINE)
        return [
            (self.folder / os.fsdecode(bytes.fromhex(name.replace(r"\x", "")))).resolve()
            for name in names
        ]

    def enter_environment(self, heddle: Path = HEDDLE) -> None:
        for line in self.output(heddle, "env", "--plain").splitlines():
            name, _, value = line.partition("=")
            self.environment[name] = value
