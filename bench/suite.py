"""Times the kernels of kernels/ on every contestant, and prints their table and its summary."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from functools import partial

from limits import Limits
from programs import HERE, Contestant, Setup, empty_cache
from race import (
    AS_OPENCL,
    AS_PTX,
    HEDDLE,
    ONE_WORKER,
    SPELLINGS,
    TWO_WORKERS,
    Entry,
    Result,
    peer_entries,
    race,
)
from report import Report, Summary, cells, print_errors, print_summary, set_of, summarise

STREAMING = ("Saxpy", "GridStride", "Strided", "Particles")
# One launch is a noisy sample, so a third launch that is slower than this is tried again.
SUSPECT = 1.2


def entries_for(setup: Setup, *, brief: bool) -> list[Entry]:
    program = setup.programs.contestant()
    entries = [Entry(HEDDLE, "", Contestant(program, "cuda", setup.heddle))]
    twins = Contestant(program, "opencl", setup.heddle)
    entries += [Entry(team, "", twins, spelling) for spelling, team in AS_OPENCL.items()]
    if not brief:
        from_ptx = setup.programs.contestant(via_ptx=True)
        entries.append(Entry(AS_PTX, "", Contestant(from_ptx, "cuda", setup.heddle)))
        for team, threads in ((ONE_WORKER, "1"), (TWO_WORKERS, "2")):
            contestant = Contestant(program, "cuda", setup.heddle | {"HEDDLE_THREADS": threads})
            entries.append(Entry(team, "", contestant))
    return entries + peer_entries(program, setup.peers, SPELLINGS)


def takes_part(entry: Entry, result: Result) -> bool:
    if entry.team in (ONE_WORKER, TWO_WORKERS):
        return result.bound == "compute"
    return entry.contestant.api == "cuda" or (HERE / f"kernels/{result.name}.cl").exists()


def third_launch(result: Result, team: str) -> float | None:
    known = team in result.seconds and result.bound != "launch"
    return result.third_seconds[team] / result.seconds[team] if known else None


def third_over_later_third(result: Result, team: str) -> float | None:
    """The CPU's caches take several launches to fill, whatever the code. This leaves that out."""
    known = team in result.later_third_seconds and result.bound != "launch"
    return result.third_seconds[team] / result.later_third_seconds[team] if known else None


def retry_third_launch(result: Result, entry: Entry) -> None:
    if (third_launch(result, entry.team) or 0) < SUSPECT:
        return
    with empty_cache(entry.contestant.environment) as environment:
        fresh = Contestant(entry.contestant.program, entry.contestant.api, environment)
        third = fresh.measure(result.name, entry.spelling).third
        fresh.close()
    result.third_seconds[entry.team] = min(result.third_seconds[entry.team], third)


def row(result: Result, peers: Sequence[str]) -> str:
    scale, form = (1e6, "{:.2f} us") if result.bound == "launch" else (1e3, "{:.2f}")
    times = (result.seconds.get(team) for team in (HEDDLE, result.fastest_twin(), *peers))
    best = result.fastest_peer()
    return (
        f"{result.name:17}{cells(form, *(time and time * scale for time in times))}"
        + cells("{:.2f}x", result.ratio, result.opencl_ratio)
        + cells("{:.0%} " + result.limit[:3], result.share_of_limit(HEDDLE))
        + cells("{:.2f}x", third_launch(result, HEDDLE), result.scaling, result.ptx_ratio)
        + cells("{:.2f}x", *(result.opencl_ratios.get(one) for one in SPELLINGS))
        + f"  {best} {result.settings.get(best, '')}"
    ).rstrip()


def against_peers(kernels: Sequence[Result]) -> dict[str, Summary]:
    summaries = {}
    for group in ("first", "added", "all"):
        members = [one for one in kernels if group in (set_of(one.name), "all")]
        summaries[f"CUDA, {group}"] = summarise({r.name: r.ratio for r in members})
        summaries[f"OpenCL, {group}"] = summarise({r.name: r.opencl_ratio for r in members})
    for spelling, team in AS_OPENCL.items():
        ratios = {r.name: r.over(team, r.fastest_peer()) for r in kernels}
        summaries[f"OpenCL spelt `{spelling}`, all"] = summarise(ratios)
    return {name: summary for name, summary in summaries.items() if summary}


def conclude(report: Report) -> None:
    kernels = [result for result in report.kernels if result.bound != "launch"]
    right = sum(HEDDLE in result.seconds for result in kernels)
    print(f"\n{right} of {len(kernels)} kernels ran under --engine vector with right results.")
    report.against_peers = against_peers(kernels)
    if report.against_peers:
        print("Heddle's time over the fastest peer's:")
    for name, summary in report.against_peers.items():
        print_summary(f"  {name}", summary)
    if overall := report.against_peers.get("CUDA, all"):
        report.geometric_mean = overall.geometric_mean

    costs = {"Loaded as PTX over from source": {r.name: r.ptx_ratio for r in kernels}}
    for one in SPELLINGS:
        what = f"OpenCL with the indices spelt `{one}` over CUDA"
        costs[what] = {r.name: r.opencl_ratios.get(one) for r in kernels}
    for api, team in (("CUDA", HEDDLE), ("OpenCL", AS_OPENCL["int"])):
        what = f"Third launch from an empty cache over the best, {api}"
        costs[what] = {r.name: third_launch(r, team) for r in kernels}
        what = f"The same over the third launch of a later turn, {api}"
        costs[what] = {r.name: third_over_later_third(r, team) for r in kernels}
    for what, ratios in costs.items():
        print_summary(what, summarise(ratios))
    if scalings := {result.name: result.scaling for result in kernels if result.scaling}:
        least = min(scalings, key=scalings.__getitem__)
        print(
            "Two workers over one, on the compute-bound kernels: geometric mean "
            f"{statistics.geometric_mean(scalings.values()):.2f}x, "
            f"least {scalings[least]:.2f}x ({least})."
        )
    if report.peak_flops["float"]:
        peaks = (f"{flops / 1e9:.0f} in {kind}" for kind, flops in report.peak_flops.items())
        print(f"The FMA peak, in GFLOP/s, is {' and '.join(peaks)}.")
    for result in kernels:
        if result.name in (*STREAMING, "MatmulBlocked"):
            shares = map(result.share_of_limit, (HEDDLE, result.fastest_twin()))
            cuda, opencl = (cells("{:.0%}", share).strip() for share in shares)
            limit = "the bandwidth" if result.limit == "memory" else "the FMA peak"
            print(f"{result.name} reaches {cuda} of {limit} from CUDA, and {opencl} from OpenCL.")
    print_errors(report.kernels)


def measure(report: Report, setup: Setup, names: Sequence[str], *, brief: bool) -> None:
    entries = entries_for(setup, brief=brief)
    limits = Limits(setup.programs, setup.isa)
    peers = [peer.name for peer in setup.peers]
    headings = [f"{team} ms" for team in ("CUDA", "OpenCL", *peers)]
    headings += ["ratio", "CL ratio", "of limit", "3rd/best", "2 over 1", AS_PTX]
    print(f"\n{'kernel':17}{cells('{}', *headings, *AS_OPENCL.values())}  fastest peer")
    first = entries[0].contestant
    bounds = first.bounds()
    for name in sorted(names, key=lambda name: bounds[name] == "launch"):
        result = Result(name, bounds[name])
        running = [entry for entry in entries if takes_part(entry, result)]
        if result.bound == "launch":
            race(result, running, setup.rounds, lambda: None)
        else:
            demand = first.demand(name)
            race(result, running, setup.rounds, partial(limits.measure, demand))
            result.limit_seconds, result.limit = limits.least_time(demand)
        for entry in running:
            if entry.team in (HEDDLE, AS_OPENCL["int"]) and not brief:
                retry_third_launch(result, entry)
        report.kernels.append(result)
        print(row(result, peers), flush=True)
    for entry in entries:
        entry.contestant.close()
    report.peak_flops = limits.flops
    conclude(report)
