"""What the tests of heddle profile share."""

import subprocess
import tempfile
from pathlib import Path
from typing import ClassVar

from checking import Json, marked_lines
from workspace import HEDDLE, Workspace

PROGRAMS = Path(__file__).resolve().parent / "profiled"
APP_SOURCE = PROGRAMS / "app.cu"


def line_of(mark: str) -> int:
    (line,) = marked_lines(APP_SOURCE.read_text(), f"// {mark}")
    return line


def kernels_of(profile: Json) -> dict[str, Json]:
    return {kernel["name"]: kernel for kernel in profile["kernels"]}


def launches_of(profile: Json) -> dict[str, int]:
    return {kernel["name"]: kernel["launches"] for kernel in profile["kernels"]}


class Profiling(Workspace):
    """A class's tests share a cache, and one build of `source`, which they find as ./app."""

    source = APP_SOURCE
    common: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.common = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([HEDDLE, "cc", cls.source, "-lcublas", "-o", cls.common / "app"], check=True)

    def setUp(self) -> None:
        super().setUp()
        self.environment["HEDDLE_CACHE_DIR"] = str(self.common / "cache")
        (self.folder / "app").symlink_to(self.common / "app")

    def profile(self, *arguments: str | Path, status: int = 0) -> Json:
        """Returns the JSON report. It keeps the terminal's in `shown`, and the program's output."""
        (self.folder / "profile.json").unlink(missing_ok=True)
        result = self.call(HEDDLE, "profile", "--json", "profile.json", *arguments, status=status)
        self.shown, self.printed = result.stderr, result.stdout
        return self.read_json("profile.json")

    def build_opencl(self) -> str:
        self.call(*self.host_linker.split(), PROGRAMS / "opencl.cpp", "-lOpenCL", "-o", "opencl")
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        return "./opencl"
