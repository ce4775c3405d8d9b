"""The least time that the machine's FMA units and memory allow a kernel."""

from __future__ import annotations

from programs import Demand, Programs, output_of


class Limits:
    """Keeps the best of all its measurements, as the contestants do."""

    def __init__(self, programs: Programs, isa: str | None) -> None:
        self.program = programs.limits(isa)
        self.flops = {"float": 0.0, "double": 0.0}
        self.bandwidths: dict[tuple[int, int], float] = {}

    def measure(self, demand: Demand) -> None:
        if demand.flops:
            peaks = output_of([self.program, "fma"], {}).split()
            for kind, peak in zip(self.flops, peaks, strict=True):
                self.flops[kind] = max(self.flops[kind], float(peak))
        traffic = (demand.read, demand.written)
        bandwidth = float(output_of([self.program, *map(str, traffic)], {}))
        self.bandwidths[traffic] = max(self.bandwidths.get(traffic, 0), bandwidth)

    def least_time(self, demand: Demand) -> tuple[float, str]:
        """The seconds, and what sets them."""
        moving = (demand.read + demand.written) / self.bandwidths[demand.read, demand.written]
        computing = demand.flops and demand.flops / self.flops[demand.precision]
        return max((moving, "memory"), (computing, demand.precision))
