"""The figures of one run, which --json writes, and the pieces that its tables are printed from."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from programs import Footprint
from race import Result

# The compiler was first tuned on these. The added kernels are summed up apart, to show whether
# what it gained carries over.
FIRST = frozenset(
    """BitonicSort BlackScholes Collatz Convolution GridStride Hash Histogram Mandelbrot
    MatmulBlocked MatmulNaive MatmulTiled NBody Particles Reduction Saxpy Scan Softmax SparseMatvec
    Stencil Strided Transcendental Transpose WarpMatvec""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Summary:
    """Of ratios, where less is better."""

    count: int
    geometric_mean: float
    worst: float
    worst_name: str


@dataclass(frozen=True)
class SceneResult:
    bound: str
    seconds: float
    peer_seconds: float
    mib: float
    peer_mib: float


@dataclass
class Report:
    machine: str
    peers: dict[str, str]
    notes: list[str]
    isa: str | None = None
    kernels: list[Result] = field(default_factory=list)
    geometric_mean: float | None = None
    against_peers: dict[str, Summary] = field(default_factory=dict)
    peak_flops: dict[str, float] = field(default_factory=dict)
    small_program: dict[str, Footprint] = field(default_factory=dict)
    cold_seconds: dict[str, float] = field(default_factory=dict)
    peak_mib: dict[str, float] = field(default_factory=dict)
    # The seconds for one size, and for ten times that.
    data_growth: dict[str, tuple[float, float]] = field(default_factory=dict)
    compile_growth: dict[str, tuple[float, float]] = field(default_factory=dict)
    brook_over_cuda: dict[str, float] = field(default_factory=dict)
    brook_memory: float | None = None  # What streams take, over what their elements need.
    dispatches: dict[str, SceneResult] = field(default_factory=dict)
    scenes: dict[str, SceneResult] = field(default_factory=dict)
    hd4000: dict[str, SceneResult] = field(default_factory=dict)  # Its peer is our own engine.
    halo_seconds: dict[str, tuple[float, float]] = field(default_factory=dict)  # 1 and 2 ranks.
    clblast: list[Result] = field(default_factory=list)
    clpeak: dict[str, dict[str, float]] = field(default_factory=dict)  # By row, then by team.


def set_of(kernel: str) -> str:
    return "first" if kernel in FIRST else "added"


def summarise(ratios: Mapping[str, float | None]) -> Summary | None:
    known = {name: ratio for name, ratio in ratios.items() if ratio}
    if not known:
        return None
    worst = max(known, key=known.__getitem__)
    return Summary(len(known), statistics.geometric_mean(known.values()), known[worst], worst)


def print_summary(what: str, summary: Summary | None) -> None:
    if summary:
        print(
            f"{what}, on {summary.count}: geometric mean {summary.geometric_mean:.2f}x, "
            f"worst {summary.worst:.2f}x ({summary.worst_name})."
        )


def cells(form: str, *values: float | str | None) -> str:
    return "".join(f"{'-' if value is None else form.format(value):>10}" for value in values)


def print_errors(results: Sequence[Result]) -> None:
    for result in results:
        for who, error in result.errors.items():
            # A peer may refuse a setting, such as a width other than the kernel's sub-group size.
            if who.split()[0] not in result.settings or error.startswith("wrong result"):
                print(f"{result.name} failed on {who}: {error[:300]}")
