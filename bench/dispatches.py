"""Compute shaders through Vulkan, beside lavapipe, with robust access to buffers and without."""

from __future__ import annotations

import math
import re
from array import array
from pathlib import Path

from duel import duel, lavapipe_for
from programs import HERE, Programs, RunError, Setup, output_of
from report import Report, SceneResult, cells, print_summary, summarise

# Drivers round and fuse differently, and a fractal's edge shows that.
TOLERANCE = 1e-3
MOST_DIFFERING = 0.002
MOST_COMPARED = 100_000


def share_differing(ours: bytes, theirs: bytes) -> float:
    """Small integers are subnormal floats, which must be equal."""
    step = len(ours) // 4 // MOST_COMPARED | 1
    pairs = list(zip(array("f", ours)[::step], array("f", theirs)[::step], strict=True))
    return sum(
        not math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=1e-5 if abs(other) > 1e-30 else 0)
        for one, other in pairs
    ) / len(pairs)


def build_dispatcher(programs: Programs) -> Path:
    sources = HERE / "dispatches/Main.cpp", HERE / "scenes/Gpu.cpp"
    return programs.build("dispatches", *sources, "-lvulkan")


def compile_shader(programs: Programs, shader: Path) -> tuple[Path, list[str]]:
    """Its SPIR-V, and its second line's numbers: the groups, the push constant and the buffers."""
    code = programs.folder / f"{shader.stem}.spv"
    output_of([programs.heddle, "compile", shader, "-o", code], {})
    return code, re.findall(r"\d+", shader.read_text().splitlines()[1])


def measure(report: Report, setup: Setup) -> None:
    if not (lavapipe := lavapipe_for(report, "The compute shaders")):
        return
    program = build_dispatcher(setup.programs)

    columns = cells("{}", "access", "Heddle ms", "peer ms", "ratio", "Heddle MiB", "peer MiB")
    print(f"\nCompute shaders beside lavapipe {lavapipe.version}\n{'':17}{columns}")
    for shader in sorted(HERE.glob("dispatches/*.comp")):
        code, numbers = compile_shader(setup.programs, shader)
        for access in ("plain", "robust"):
            ours, theirs = duel(setup, lavapipe, [program, code], [access, *numbers])
            (seconds, mib, result), (peer_seconds, peer_mib, expected) = ours, theirs
            if not any(result) or share_differing(result, expected) > MOST_DIFFERING:
                message = f"the result of {shader.stem} differs from lavapipe's"
                raise RunError(message)
            report.dispatches[f"{shader.stem}, {access}"] = SceneResult(
                access, seconds, peer_seconds, mib, peer_mib
            )
            times = cells("{:.2f}", seconds * 1e3, peer_seconds * 1e3)
            ratio = cells("{:.2f}x", seconds / peer_seconds)
            memory = cells("{:.0f}", mib, peer_mib)
            print(f"{shader.stem:17}{cells('{}', access)}{times}{ratio}{memory}")

    results = report.dispatches.items()
    for access in ("plain", "robust"):
        ratios = {
            key: one.seconds / one.peer_seconds for key, one in results if one.bound == access
        }
        print_summary(f"Time, {access}", summarise(ratios))
    print_summary("Memory", summarise({name: one.mib / one.peer_mib for name, one in results}))
