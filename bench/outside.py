"""Other people's OpenCL code on Heddle and on the peers: CLBlast's routines, and clpeak."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from programs import Contestant, Setup, output_of
from race import HEDDLE, Entry, Result, peer_entries, race
from report import Report, cells, print_errors, print_summary, summarise

# The other tests, of halves, 24-bit products and transfers, would take a minute more.
CLPEAK_TESTS = ("--global-bandwidth", "--compute-sp", "--compute-dp", "--compute-integer")


def measure_clblast(report: Report, setup: Setup) -> None:
    if not Path("/usr/include/clblast.h").exists():
        report.notes.append("CLBlast is left out: install Debian's libclblast-dev.")
        print(f"\n{report.notes[-1]}")
        return
    program = setup.programs.clblast()
    entries = [Entry(HEDDLE, "", Contestant(program, "opencl", setup.heddle))]
    entries += peer_entries(program, setup.peers, [""])
    teams = [HEDDLE, *report.peers]
    print(f"\n{'CLBlast':17}{cells('{} ms', *teams)}{'ratio':>10}")
    for name, bound in entries[0].contestant.bounds().items():
        result = Result(name, bound)
        race(result, entries, setup.rounds, lambda: None)
        report.clblast.append(result)
        times = (result.seconds[team] * 1e3 if team in result.seconds else None for team in teams)
        print(f"{name:17}{cells('{:.2f}', *times)}{cells('{:.2f}x', result.ratio)}", flush=True)
    for entry in entries:
        entry.contestant.close()
    ratios = {result.name: result.ratio for result in report.clblast}
    print_summary("Heddle's time over the fastest peer's", summarise(ratios))
    print_errors(report.clblast)


def clpeak_rates(environment: dict[str, str]) -> dict[str, float]:
    """Each kernel's GB/s or billions of operations a second."""
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder) / "clpeak.xml"
        output_of(["clpeak", *CLPEAK_TESTS, "--enable-xml-dump", "--xml-file", dump], environment)
        tests = ElementTree.parse(dump).findall("platform/device/*")
    return {
        f"{test.tag.removesuffix('_compute')} {row.tag}": float(row.text or 0)
        for test in tests
        for row in test
    }


def measure_clpeak(report: Report, setup: Setup) -> None:
    if not shutil.which("clpeak"):
        report.notes.append("clpeak is left out: install Debian's clpeak.")
        print(f"\n{report.notes[-1]}")
        return
    teams = {HEDDLE: setup.heddle} | {peer.name: peer.environment for peer in setup.peers}
    for team, environment in teams.items():
        for row, rate in clpeak_rates(environment).items():
            report.clpeak.setdefault(row, {})[team] = rate
    print(f"\n{'clpeak, billions a second':34}{cells('{}', *teams, 'ratio')}")
    ratios = {}
    for row, rates in report.clpeak.items():
        best = max((rate for team, rate in rates.items() if team != HEDDLE), default=None)
        ratios[row] = best and best / rates[HEDDLE] if rates.get(HEDDLE) else None
        print(f"{row:34}{cells('{:.1f}', *map(rates.get, teams))}{cells('{:.2f}x', ratios[row])}")
    print_summary("Heddle's time over the fastest peer's", summarise(ratios))
