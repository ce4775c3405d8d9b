"""Lets the contestants take turns on one kernel, and keeps each one's best time."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from peers import Peer
from programs import Contestant, RunError

HEDDLE, AS_PTX, ONE_WORKER, TWO_WORKERS = "Heddle", "as PTX", "1 worker", "2 workers"
SPELLINGS = ("size_t", "int", "cuda")  # Of indices: see host/OpenClRuntime.cpp.
AS_OPENCL = {spelling: f"CL {spelling}" for spelling in SPELLINGS}
OURS = {HEDDLE, AS_PTX, ONE_WORKER, TWO_WORKERS, *AS_OPENCL.values()}
# A peer's setting gets no more turns once it is this far behind that peer's best, or any peer's.
HOPELESS, HOPELESS_AMONG_PEERS = 1.5, 3.0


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
    settings: dict[str, str] = field(default_factory=dict)  # By peer.
    errors: dict[str, str] = field(default_factory=dict)
    ratio: float | None = None  # Heddle's time over the fastest peer's.
    opencl_ratio: float | None = None  # The same for the twin, at its best spelling.
    scaling: float | None = None
    ptx_ratio: float | None = None  # Heddle's time from PTX over its time from source.
    opencl_ratios: dict[str, float] = field(default_factory=dict)  # The twin's, by spelling.
    third_seconds: dict[str, float] = field(default_factory=dict)  # From an empty cache, by team.
    later_third_seconds: dict[str, float] = field(default_factory=dict)  # The best of later turns.
    limit: str = ""  # What would bound a perfect kernel: "memory", "float" or "double".
    limit_seconds: float | None = None

    def note_third(self, team: str, seconds: float) -> None:
        times = self.later_third_seconds if team in self.third_seconds else self.third_seconds
        times[team] = min(times.get(team, math.inf), seconds)

    def over(self, team: str, other: str) -> float | None:
        both = team in self.seconds and other in self.seconds
        return self.seconds[team] / self.seconds[other] if both else None

    def fastest(self, teams: Sequence[str]) -> str:
        return min(self.seconds.keys() & teams, key=self.seconds.__getitem__, default="")

    def fastest_peer(self) -> str:
        return self.fastest(list(self.settings))

    def fastest_twin(self) -> str:
        return self.fastest(list(AS_OPENCL.values()))

    def share_of_limit(self, team: str) -> float | None:
        known = self.limit_seconds and team in self.seconds
        return (self.limit_seconds or 0) / self.seconds[team] if known else None


def peer_entries(program: Path, peers: Sequence[Peer], spellings: Sequence[str]) -> list[Entry]:
    entries = []
    for peer in peers:
        for label, setting in peer.settings.items():
            contestant = Contestant(program, "opencl", peer.environment | setting)
            entries += [
                Entry(peer.name, f"{label} {one}".strip() or "default", contestant, one)
                for one in spellings
            ]
    return entries


def prepare(name: str, entries: Sequence[Entry]) -> None:
    """Nothing is timed yet, so the contestants load and build side by side."""

    def get_ready(contestant: Contestant) -> None:
        with suppress(RunError):  # The turn will fail likewise, and is reported.
            for entry in entries:
                if entry.contestant is contestant:
                    contestant.prepare(name, entry.spelling)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(get_ready, dict.fromkeys(entry.contestant for entry in entries)))


def race(
    result: Result, entries: Sequence[Entry], rounds: int, each_round: Callable[[], None]
) -> None:
    prepare(result.name, entries)
    running = list(entries)
    times: dict[Entry, float] = {}
    for _ in range(rounds):
        each_round()
        for entry in list(running):
            try:
                turn = entry.contestant.measure(result.name, entry.spelling)
            except RunError as error:
                result.errors[f"{entry.team} {entry.setting}".strip()] = str(error)
                running.remove(entry)
                times.pop(entry, None)
                continue
            seconds = turn.median if result.bound == "launch" else turn.best
            times[entry] = min(times.get(entry, math.inf), seconds)
            if entry.team in (HEDDLE, *AS_OPENCL.values()):
                result.note_third(entry.team, turn.third)
        fastest = {e.team: e for e in sorted(times, key=times.__getitem__, reverse=True)}
        result.seconds = {team: times[entry] for team, entry in fastest.items()}
        result.settings = {team: e.setting for team, e in fastest.items() if team not in OURS}
        cutoff = HOPELESS_AMONG_PEERS * result.seconds.get(result.fastest_peer(), math.inf)
        running = [
            e
            for e in running
            if e.team in OURS or times[e] < min(HOPELESS * result.seconds[e.team], cutoff)
        ]

    result.ratio = result.over(HEDDLE, result.fastest_peer())
    result.opencl_ratio = result.over(result.fastest_twin(), result.fastest_peer())
    result.ptx_ratio = result.over(AS_PTX, HEDDLE)
    result.scaling = result.over(ONE_WORKER, TWO_WORKERS)
    result.opencl_ratios = {
        spelling: ratio
        for spelling, team in AS_OPENCL.items()
        if (ratio := result.over(team, HEDDLE))
    }
