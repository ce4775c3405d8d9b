"""How much faster the halo example is on two ranks than on one, with one worker each."""

from __future__ import annotations

from programs import HERE, RunError, Setup, output_of
from report import Report, cells

EXAMPLE = HERE.parent / "examples/mpi/halo.cu"
PROBLEM = ("2048", "500")
AS_ANYONE = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def solve(setup: Setup, way: str, ranks: int) -> tuple[str, float]:
    """The line with the result's digest, and the seconds that the steps took."""
    heddle = [str(setup.programs.heddle), "run", "--threads", "1", str(EXAMPLE)]
    command = ["mpirun", "-n", str(ranks), "--use-hwthread-cpus", *heddle, way, *PROBLEM]
    result, timing = output_of(command, setup.heddle | AS_ANYONE).splitlines()
    return result, float(timing.split()[-2])


def measure(report: Report, setup: Setup) -> None:
    print(f"\n{'halo exchange':17}{cells('{}', '1 rank s', '2 ranks s', 'speed-up')}")
    expected, _ = solve(setup, "mpi", 1)
    for way in ("mpi", "nccl"):
        turns = [[solve(setup, way, ranks) for ranks in (1, 2)] for _ in range(setup.rounds + 1)]
        if any(result != expected for turn in turns for result, _ in turn):
            message = f"the halo example's result changes with the ranks, through {way}"
            raise RunError(message)
        # The first turn fills the cache.
        one, two = (min(turn[index][1] for turn in turns[1:]) for index in (0, 1))
        report.halo_seconds[way] = (one, two)
        print(f"{way:17}{cells('{:.2f}', one, two, one / two)}")
