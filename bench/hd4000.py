"""Compute shaders through crocus on the emulated HD 4000, beside the same on Heddle's Vulkan."""

from __future__ import annotations

import re
from pathlib import Path

from dispatches import MOST_DIFFERING, build_dispatcher, compile_shader, share_differing
from duel import run_on
from programs import HERE, RunError, Setup
from report import Report, SceneResult, cells, print_summary, summarise

SHADERS = ("matmul", "naive-matmul", "reduce")
# crocus keeps compute shaders from this chip unless it is told otherwise.
OPENGL = {"MESA_GL_VERSION_OVERRIDE": "4.3", "MESA_GLSL_VERSION_OVERRIDE": "430"}


def for_opengl(source: str) -> str:
    source = source.replace("#version 450", "#version 430")
    return re.sub(r"layout\(push_constant\) uniform \w+ \{(.*)\};", r"uniform\1", source)


def measure(report: Report, setup: Setup) -> None:
    programs = setup.programs
    vulkan: list[Path | str] = [programs.heddle, "run", build_dispatcher(programs)]
    opengl: list[Path | str] = [programs.heddle, "run", "--gpu", "hd4000"]
    opengl.append(programs.build("hd4000", HERE / "hd4000/Main.cpp", "-lEGL", "-lOpenGL"))

    columns = cells("{}", "HD 4000 ms", "Vulkan ms", "ratio", "data MiB", "other MiB")
    print(f"\nCompute shaders through crocus, beside Heddle's own engine\n{'':17}{columns}")
    for name in SHADERS:
        shader = HERE / f"dispatches/{name}.comp"
        code, numbers = compile_shader(programs, shader)
        text = programs.folder / shader.name
        text.write_text(for_opengl(shader.read_text()))
        ours, own = [], []
        for _ in range(setup.rounds):
            ours.append(run_on("HD Graphics 4000", setup.heddle | OPENGL, [*opengl, text], numbers))
            own.append(run_on("Heddle", setup.heddle, [*vulkan, code], ["plain", *numbers]))
        (seconds, mib, result), (own_seconds, own_mib, expected) = min(ours), min(own)
        if not any(result) or share_differing(result, expected) > MOST_DIFFERING:
            message = f"the HD 4000's result of {name} differs from Vulkan's"
            raise RunError(message)
        report.hd4000[name] = SceneResult("plain", seconds, own_seconds, mib, own_mib)
        data = sum(map(int, numbers[3:])) * 4 / 2**20
        times = cells("{:.2f}", seconds * 1e3, own_seconds * 1e3)
        ratio = cells("{:.1f}x", seconds / own_seconds)
        print(f"{name:17}{times}{ratio}{cells('{:.0f}', data, mib - data)}")
    ratios = {name: one.seconds / one.peer_seconds for name, one in report.hd4000.items()}
    print_summary("Time", summarise(ratios))
