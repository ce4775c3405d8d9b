#!/usr/bin/env python3
"""Times CUDA kernels on Heddle, and their OpenCL twins on Heddle, Intel's CPU runtime and PoCL.

docs/performance.md gives the method. The exit status is 1 if Heddle fails or is wrong on a kernel.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from peers import Peer, find_peers
from programs import HERE, Contestant, Footprint, Programs, RunError, footprint

HEDDLE, AS_PTX, ONE_WORKER, TWO_WORKERS = "Heddle", "as PTX", "1 worker", "2 workers"
SPELLINGS = ("size_t", "int", "cuda")  # Of indices: see host/OpenClRuntime.cpp.
AS_OPENCL = {spelling: f"CL {spelling}" for spelling in SPELLINGS}
# A peer's setting gets no more turns once it is this far behind that peer's best.
HOPELESS = 1.5
STARTS = 7
GROWTH = ((1, 1), (1_000, 1), (1_000_000, 1), (1, 1_000), (1, 1_000_000))


@dataclass(frozen=True)
class Entry:
    """One way to run the kernels."""

    team: str
    setting: str
    contestant: Contestant
    spelling: str = "int"


@dataclass
class Result:
    name: str
    bound: str
    seconds: dict[str, float] = field(default_factory=dict)  # By team.
    settings: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    ratio: float | None = None  # Heddle's time over the fastest peer's.
    scaling: float | None = None
    ptx_ratio: float | None = None  # Heddle's time from PTX over its time from source.
    opencl_ratios: dict[str, float] = field(default_factory=dict)  # The twin's, by spelling.


@dataclass
class Report:
    machine: str
    peers: dict[str, str]
    notes: list[str]
    kernels: list[Result] = field(default_factory=list)
    geometric_mean: float | None = None
    small_program: dict[str, Footprint] = field(default_factory=dict)
    cold_seconds: dict[str, float] = field(default_factory=dict)
    peak_mib: dict[str, float] = field(default_factory=dict)


def race(name: str, bound: str, entries: Sequence[Entry], rounds: int) -> Result:
    result = Result(name, bound)
    running = [e for e in entries if bound == "compute" or e.team not in (ONE_WORKER, TWO_WORKERS)]
    if not (HERE / f"kernels/{name}.cl").exists():
        running = [e for e in running if "cuda" in e.contestant.command]
    times: dict[Entry, float] = {}
    for _ in range(rounds):
        for entry in list(running):
            try:
                best, median = entry.contestant.measure(name, entry.spelling)
            except RunError as error:
                result.errors[f"{entry.team} {entry.setting}".strip()] = str(error)
                running.remove(entry)
                times.pop(entry, None)
                continue
            times[entry] = min(times.get(entry, math.inf), median if bound == "launch" else best)
        fastest = {e.team: e for e in sorted(times, key=times.__getitem__, reverse=True)}
        result.seconds = {team: times[entry] for team, entry in fastest.items()}
        result.settings = {team: entry.setting for team, entry in fastest.items() if entry.setting}
        running = [e for e in running if times[e] < HOPELESS * result.seconds[e.team]]

    seconds = result.seconds
    if HEDDLE in seconds and result.settings:
        result.ratio = seconds[HEDDLE] / min(seconds[peer] for peer in result.settings)
    if HEDDLE in seconds and AS_PTX in seconds:
        result.ptx_ratio = seconds[AS_PTX] / seconds[HEDDLE]
    result.opencl_ratios = {
        spelling: seconds[team] / seconds[HEDDLE]
        for spelling, team in AS_OPENCL.items()
        if HEDDLE in seconds and team in seconds
    }
    if ONE_WORKER in seconds and TWO_WORKERS in seconds:
        result.scaling = seconds[ONE_WORKER] / seconds[TWO_WORKERS]
    return result


def entries_for(
    programs: Programs, heddle: dict[str, str], peers: Sequence[Peer], *, brief: bool
) -> list[Entry]:
    program = programs.contestant()
    entries = [Entry(HEDDLE, "", Contestant(program, "cuda", heddle))]
    if not brief:
        from_ptx = programs.contestant(via_ptx=True)
        entries.append(Entry(AS_PTX, "", Contestant(from_ptx, "cuda", heddle)))
    twins = Contestant(program, "opencl", heddle)
    entries += [Entry(team, "", twins, spelling) for spelling, team in AS_OPENCL.items()]
    for team, threads in () if brief else ((ONE_WORKER, "1"), (TWO_WORKERS, "2")):
        contestant = Contestant(program, "cuda", heddle | {"HEDDLE_THREADS": threads})
        entries.append(Entry(team, "", contestant))
    for peer in peers:
        for label, setting in peer.settings.items():
            contestant = Contestant(program, "opencl", peer.environment | setting)
            entries += [
                Entry(peer.name, f"{label} {spelling}".strip(), contestant, spelling)
                for spelling in SPELLINGS
            ]
    return entries


def row(result: Result, teams: Sequence[str]) -> str:
    def cell(value: float | None, form: str) -> str:
        return f"{'-' if value is None else form.format(value):>10}"

    launch = result.bound == "launch"
    scale, form = (1e6, "{:.2f} us") if launch else (1e3, "{:.2f}")
    times = (result.seconds[team] * scale if team in result.seconds else None for team in teams)
    best = min(result.settings, key=result.seconds.__getitem__, default="")
    return (
        f"{result.name:16}{''.join(cell(time, form) for time in times)}"
        f"{cell(result.ratio, '{:.2f}x')}{cell(result.scaling, '{:.2f}x')}"
        f"{cell(result.ptx_ratio, '{:.2f}x')}"
        f"{''.join(cell(result.opencl_ratios.get(one), '{:.2f}x') for one in SPELLINGS)}"
        f"  {best} {result.settings.get(best, '')}"
    ).rstrip()


def summarise_cost(what: str, costs: dict[str, float]) -> None:
    if costs:
        worst = max(costs, key=costs.__getitem__)
        print(
            f"{what}, on {len(costs)} kernels: geometric mean "
            f"{statistics.geometric_mean(costs.values()):.2f}x, "
            f"worst {costs[worst]:.2f}x ({worst})."
        )


def summarise(report: Report) -> None:
    kernels = [result for result in report.kernels if result.bound != "launch"]
    right = sum(HEDDLE in result.seconds for result in kernels)
    print(f"\n{right} of {len(kernels)} kernels ran under --engine vector with right results.")
    if ratios := {result.name: result.ratio for result in kernels if result.ratio}:
        report.geometric_mean = statistics.geometric_mean(ratios.values())
    summarise_cost("Heddle's time over the fastest peer's", ratios)
    costs = {result.name: result.ptx_ratio for result in kernels if result.ptx_ratio}
    summarise_cost("Loaded as PTX over from source", costs)
    for one in SPELLINGS:
        costs = {r.name: r.opencl_ratios[one] for r in kernels if one in r.opencl_ratios}
        summarise_cost(f"OpenCL with the indices spelt `{one}` over CUDA", costs)
    if scalings := {result.name: result.scaling for result in kernels if result.scaling}:
        least = min(scalings, key=scalings.__getitem__)
        print(
            "Two workers over one, on the compute-bound kernels: geometric mean "
            f"{statistics.geometric_mean(scalings.values()):.2f}x, "
            f"least {scalings[least]:.2f}x ({least})."
        )
    for result in report.kernels:
        for who, error in result.errors.items():
            # A peer may refuse a setting, such as a width other than the kernel's sub-group size.
            if who.split()[0] not in result.settings or error.startswith("wrong result"):
                print(f"{result.name} failed on {who}: {error[:300]}")


def cold_start(program: Path, environment: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        caches = dict.fromkeys(("HEDDLE_CACHE_DIR", "XDG_CACHE_HOME"), folder)
        return footprint([program], environment | caches).result_seconds


def measure_small_program(
    report: Report, programs: Programs, heddle: dict[str, str], peers: Sequence[Peer]
) -> None:
    small = programs.small()
    runs: dict[str, tuple[Sequence[Path | str], dict[str, str]]] = {
        HEDDLE: ([small, "1", "1"], heddle),
        "heddle run": ([programs.heddle, "run", HERE / "small/Small.cu", "1", "1"], heddle),
    }
    twins = {"Heddle OpenCL": heddle} | {peer.name: peer.environment for peer in peers}
    runs |= {team: ([programs.small_twin()], settings) for team, settings in twins.items()}
    # The first start fills each contestant's cache.
    starts = [{team: footprint(*run) for team, run in runs.items()} for _ in range(STARTS)][1:]
    print(f"\n{'small program':16}{'result ms':>10}{'exit ms':>10}{'peak MiB':>10}")
    for team in runs:
        best = report.small_program[team] = Footprint(
            min(start[team].result_seconds for start in starts),
            min(start[team].exit_seconds for start in starts),
            max(start[team].peak_mib for start in starts),
        )
        times = f"{best.result_seconds * 1e3:10.1f}{best.exit_seconds * 1e3:10.1f}"
        print(f"{team:16}{times}{best.peak_mib:10.1f}")
    for peer in peers:
        ours, theirs = report.small_program[HEDDLE], report.small_program[peer.name]
        share = ours.exit_seconds / theirs.result_seconds
        print(f"Heddle ends in {share:.2f} of the time that {peer.name} takes to its first result.")

    print(f"\n{'cold cache':16}{'result ms':>10}")
    colds = [
        {team: cold_start(programs.small_twin(), settings) for team, settings in twins.items()}
        for _ in range(STARTS)
    ]
    for team in twins:
        report.cold_seconds[team] = min(cold[team] for cold in colds)
        print(f"{team:16}{report.cold_seconds[team] * 1e3:10.1f}")

    print(f"\n{'blocks':>10}{'launches':>10}{'peak MiB':>10}")
    for blocks, launches in GROWTH:
        peak = footprint([small, str(blocks), str(launches)], heddle).peak_mib
        report.peak_mib[f"{blocks} blocks, {launches} launches"] = peak
        print(f"{blocks:10}{launches:10}{peak:10.1f}")


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} CPUs"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", action="append", metavar="NAME", help="only kernels whose names hold this")
    add("--no-peers", action="store_true", help="Heddle alone")
    add("--brief", action="store_true", help="leave out PTX, scaling and all but the kernels")
    add("--isa", choices=("avx512", "avx2", "sse4"), help="Heddle's vector width; not the peers'")
    add("--rounds", type=int, default=3, help="turns for each contestant (default 3)")
    add("--json", type=Path, metavar="FILE", help="also write the figures there")
    add("--heddle", type=Path, default=HERE.parent / "build/bin/heddle", help="the command to time")
    options = parser.parse_args()
    names = sorted(path.stem for path in HERE.glob("kernels/*.cu"))
    parts = [part.lower() for part in options.only or [""]]
    for part in parts:
        if not any(part in name.lower() for name in names):
            parser.error(f"no kernel's name holds {part!r}; there are {', '.join(names)}")
    options.names = [name for name in names if any(part in name.lower() for part in parts)]
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not options.heddle.is_file():
        parser.error(f"{options.heddle} does not exist; run `make build`")
    return options


def main() -> int:
    options = arguments()
    peers, notes = ([], []) if options.no_peers else find_peers()
    programs = Programs(options.heddle, options.heddle.resolve().parents[1] / "bench")
    heddle = {"HEDDLE_ENGINE": "vector", "HEDDLE_CACHE_DIR": str(programs.folder / "cache")}
    heddle["OCL_ICD_VENDORS"] = str(programs.driver)
    heddle |= {"HEDDLE_ISA": options.isa} if options.isa else {}
    entries = entries_for(programs, heddle, peers, brief=options.brief)
    report = Report(machine(), {peer.name: peer.version for peer in peers}, notes)

    teams = [HEDDLE, *report.peers]
    print("; ".join([report.machine, *(f"{peer.name} {peer.version}" for peer in peers)]))
    print(*notes, sep="\n")
    headings = (*(f"{team} ms" for team in teams), "ratio", "2 over 1", AS_PTX)
    headings += tuple(AS_OPENCL.values())
    print(f"{'kernel':16}{''.join(f'{text:>10}' for text in headings)}  fastest peer")
    try:
        bounds = dict(item.split(":") for item in entries[0].contestant.ask("list"))
        for name in sorted(options.names, key=lambda name: bounds[name] == "launch"):
            report.kernels.append(race(name, bounds[name], entries, options.rounds))
            print(row(report.kernels[-1], teams), flush=True)
        for entry in entries:
            entry.contestant.close()
        summarise(report)
        if not options.only and not options.brief:
            measure_small_program(report, programs, heddle, peers)
    except RunError as error:
        sys.exit(f"error: {error}")
    if options.json:
        options.json.write_text(json.dumps({"version": 1, **asdict(report)}, indent=1) + "\n")
    ours = {HEDDLE, AS_PTX, ONE_WORKER, TWO_WORKERS, *AS_OPENCL.values()}
    return 1 if any(ours & result.errors.keys() for result in report.kernels) else 0


if __name__ == "__main__":
    sys.exit(main())
