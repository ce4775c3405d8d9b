"""One Vulkan program, timed on Heddle and on lavapipe in turns."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from peers import Peer, find_lavapipe
from programs import RunError, Setup, empty_cache, output_of
from report import Report


class Outcome(NamedTuple):
    seconds: float
    mib: float
    result: bytes


def lavapipe_for(report: Report, subject: str) -> Peer | None:
    """The report gets its version, or why `subject` is left out."""
    lavapipe = find_lavapipe()
    if isinstance(lavapipe, str):
        report.notes.append(f"{subject} are left out: {lavapipe}.")
        print(report.notes[-1])
        return None
    report.peers[lavapipe.name] = lavapipe.version
    return lavapipe


def run_on(
    device: str, environment: Mapping[str, str], start: Sequence[Path | str], rest: Sequence[str]
) -> Outcome:
    """One run, with an empty cache. A file for its result goes between `start` and `rest`."""
    with empty_cache(environment) as settings, tempfile.NamedTemporaryFile() as result:
        seconds, kib, found = output_of([*start, result.name, *rest], settings).split(maxsplit=2)
        if device not in found:
            message = f"{start[-1]} ran on {found.strip()}, not on {device}"
            raise RunError(message)
        return Outcome(float(seconds), int(kib) / 1024, result.read())


def duel(
    setup: Setup, lavapipe: Peer, start: Sequence[Path | str], rest: Sequence[str] = ()
) -> tuple[Outcome, Outcome]:
    """The best of each. `start` and `rest` are as for run_on."""
    ours, theirs = [], []
    for _ in range(setup.rounds):
        ours.append(run_on("Heddle", setup.heddle, [setup.programs.heddle, "run", *start], rest))
        theirs.append(run_on("llvmpipe", lavapipe.environment, start, rest))
    return min(ours), min(theirs)
