"""Runs piglit's program tests with their source compiled to SPIR-V first, and loaded as IL.

Each must end as it does from source, and of those that piglit does not skip, 98% must pass.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from run_piglit import run_profile, show, surprises

LEAST_PASSING = 0.98
PROBE = "^program@execute@get-global-id$"


def is_in_force(layer: dict[str, str]) -> bool:
    """A loader may ignore a layer. With this one, a test fails if spirv-val does."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "spirv-val").symlink_to("/bin/false")
        path = {"PATH": folder + os.pathsep + os.environ["PATH"]}
        return list(run_profile([PROBE], layer | path).values()) == ["fail"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layer", type=Path, help="the library opencl-through-spirv")
    parser.add_argument("--only", action="append", metavar="REGEX")
    options = parser.parse_args()

    layer = {"OPENCL_LAYERS": str(options.layer.resolve())}
    if not is_in_force(layer):
        print(f"OpenCL's loader does not use the layer {options.layer}")
        return 1
    results = run_profile(options.only or ["^program@"], layer)
    passes = show("Heddle, through SPIR-V", results)
    problems = surprises(results)
    if passes == 0 or passes < LEAST_PASSING * sum(each != "skip" for each in results.values()):
        problems.append(f"fewer than {LEAST_PASSING:.0%} pass")
    print(*problems, sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
