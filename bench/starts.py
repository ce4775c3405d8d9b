"""How soon a small program has its result, with full and empty caches, and the memory it takes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from programs import HERE, Footprint, Setup, empty_cache, footprint
from race import HEDDLE
from report import Report, cells

STARTS = 7
GROWTH = ((1, 1), (1_000, 1), (1_000_000, 1), (1, 1_000), (1, 1_000_000))

Run = tuple[Sequence[Path | str], dict[str, str]]


def warm_starts(report: Report, runs: dict[str, Run]) -> None:
    # The first start fills each contestant's cache.
    starts = [{team: footprint(*run) for team, run in runs.items()} for _ in range(STARTS)][1:]
    print(f"\n{'small program':17}{cells('{}', 'result ms', 'exit ms', 'peak MiB')}")
    for team in runs:
        best = report.small_program[team] = Footprint(
            min(start[team].result_seconds for start in starts),
            min(start[team].exit_seconds for start in starts),
            max(start[team].peak_mib for start in starts),
        )
        figures = (best.result_seconds * 1e3, best.exit_seconds * 1e3, best.peak_mib)
        print(f"{team:17}{cells('{:.1f}', *figures)}")
    for peer in report.peers:
        ours, theirs = report.small_program[HEDDLE], report.small_program[peer]
        share = ours.exit_seconds / theirs.result_seconds
        print(f"Heddle ends in {share:.2f} of the time that {peer} takes to its first result.")


def cold_start(run: Run) -> float:
    with empty_cache(run[1]) as environment:
        return footprint(run[0], environment).result_seconds


def cold_starts(report: Report, runs: dict[str, Run]) -> None:
    print(f"\n{'cold cache':17}{'result ms':>10}")
    starts = [{team: cold_start(run) for team, run in runs.items()} for _ in range(STARTS)]
    for team in runs:
        report.cold_seconds[team] = min(start[team] for start in starts)
        print(f"{team:17}{report.cold_seconds[team] * 1e3:10.1f}")


def measure(report: Report, setup: Setup) -> None:
    small, twin = setup.programs.small(), setup.programs.small_twin()
    runs: dict[str, Run] = {HEDDLE: ([small, "1", "1"], setup.heddle)}
    runs["Heddle OpenCL"] = ([twin], setup.heddle)
    runs |= {peer.name: ([twin], peer.environment) for peer in setup.peers}
    from_source: Run = (
        [setup.programs.heddle, "run", HERE / "small/Small.cu", "1", "1"],
        setup.heddle,
    )
    warm_starts(report, runs | {"heddle run": from_source})
    cold_starts(report, runs)

    print(f"\n{cells('{}', 'blocks', 'launches', 'peak MiB')}")
    for blocks, launches in GROWTH:
        peak = footprint([small, str(blocks), str(launches)], setup.heddle).peak_mib
        report.peak_mib[f"{blocks} blocks, {launches} launches"] = peak
        print(f"{blocks:10}{launches:10}{peak:10.1f}")
