"""Runs each of ffmpeg's OpenCL filters on the OpenCL platform of the environment.

The pictures have to be those of the filter's twin on the CPU, where filters.toml names one, and
those of Debian's PoCL. With --peers, or for a filter that it cannot run, Intel's runtime and the
latest PoCL take its place.
"""

import argparse
import functools
import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[2] / "bench"))

from peers import DEBIAN_POCL, Peer, find_peers  # noqa: E402

FOOTAGE = "size=320x240:rate=6:duration=0.5"
SOURCES = {"picture": f"testsrc2={FOOTAGE}", "bars": f"smptebars={FOOTAGE}"}
LABELS = "abc"
# Two runtimes may round a product in different ways.
PEERS_APART = 1
OLD_POCL = "Debian's PoCL"
# tonemap_opencl reads a buffer that it has never written. This has malloc hand out zeros.
ZEROED = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=255"}


@dataclass(frozen=True)
class Case:
    name: str
    opencl: str
    filter: str = ""
    inputs: Sequence[str] = ("picture,format=yuv420p",)
    format: str = ""
    twin: str = ""
    margin: int = 0
    apart: int = 1
    beyond: str = ""


class Failed(Exception):
    pass


def render(case: Case, environment: Mapping[str, str] | None, margin: int) -> bytes:
    """The frames on the platform of `environment`, or with None those of the twin."""
    command = ["ffmpeg", "-nostdin", "-v", "error"]
    upload = "null" if environment is None else "hwupload"
    graph = []
    for label, source in zip(LABELS, case.inputs, strict=False):
        first, rest = source.split(",", 1)
        graph.append(f"{SOURCES.get(first, first)},{rest},{upload}[{label}]")
    pixels = case.format or re.findall(r"format=(\w+)", case.inputs[0])[-1]
    chain = case.twin if environment is None else f"{case.opencl},hwdownload"
    graph.append(f"{chain},format={pixels},crop=iw-{2 * margin}:ih-{2 * margin}")
    if environment is not None:
        command += ["-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]
    command += ["-filter_complex", ";".join(graph), "-f", "rawvideo", "-"]
    settings = {**os.environ, **ZEROED, **(environment or {})}
    result = subprocess.run(command, cwd=HERE, env=settings, capture_output=True, check=False)
    if result.returncode != 0 or not result.stdout:
        message = result.stderr.decode(errors="replace").strip()
        raise Failed(f"ffmpeg ended with {result.returncode}: {message}")
    return result.stdout


def compare(ours: bytes, theirs: bytes, whose: str, apart: int) -> str:
    """No byte may differ by more than `apart`, and the bytes on average by less than 1."""
    if len(ours) != len(theirs):
        raise Failed(f"it gives {len(ours)} bytes, and {whose} {len(theirs)}")
    differences = [abs(a - b) for a, b in zip(ours, theirs, strict=True)]
    most, mean = max(differences), sum(differences) / len(differences)
    if most > apart or mean >= 1:
        raise Failed(f"it differs from {whose} by up to {most}, and by {mean:.2f} on average")
    return f"{most} from {whose}"


@functools.cache
def latest_peers() -> list[Peer]:
    peers, problems = find_peers()
    if problems:
        sys.exit("\n".join(problems))
    return peers


def peers_for(case: Case, wants_latest: bool) -> list[Peer]:
    if wants_latest or case.beyond == OLD_POCL:
        return [peer for peer in latest_peers() if peer.name != case.beyond]
    if not DEBIAN_POCL.exists():
        sys.exit("the package pocl-opencl-icd is not installed")
    return [Peer(OLD_POCL, "", {"OCL_ICD_VENDORS": str(DEBIAN_POCL)}, {})]


def check(case: Case, peers: Sequence[Peer]) -> list[str]:
    """Returns how far it is from each of the others."""
    ours = render(case, {}, 0)
    notes = [
        compare(ours, render(case, peer.environment, 0), peer.name, PEERS_APART) for peer in peers
    ]
    if case.twin:
        inner = render(case, {}, case.margin) if case.margin else ours
        notes.append(compare(inner, render(case, None, case.margin), "its twin", case.apart))
    return notes


def untried_filters(cases: Sequence[Case]) -> list[str]:
    listing = subprocess.check_output(["ffmpeg", "-hide_banner", "-filters"], text=True)
    tried = {case.filter or f"{case.name}_opencl" for case in cases}
    return sorted(set(re.findall(r"\b\w+_opencl\b|\bopenclsrc\b", listing)) - tried)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the cases to run; all if none is named")
    parser.add_argument("--peers", action="store_true")
    arguments = parser.parse_args()

    table = tomllib.loads((HERE / "filters.toml").read_text())
    cases = [Case(name, **table[name]) for name in arguments.only or table]
    problems = [] if arguments.only else [f"{name} has no case" for name in untried_filters(cases)]
    for case in cases:
        try:
            notes = check(case, peers_for(case, arguments.peers))
            print(f"{case.name}: {', '.join(notes)}", flush=True)
        except Failed as failure:
            problems.append(f"{case.name}: {failure}")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
