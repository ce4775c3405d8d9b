"""kills.py BUILD ROUNDS [SEED]: kills processes that share a cache, and checks what they leave.

A round starts three at once: two small soaks, and a source under `heddle run`. The cache holds a
part of what they make, so they evict each other's entries, and every third round finds it empty.
In every second round they are ranks of one job, which wait for each other's compilations. Each is
killed at a moment of its own, alone or with its children. Chance seldom hits the steps of a write,
so strace then kills a writer at each of them.
"""

import fcntl
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

LIMIT = 600 << 10
OWN_FILES = {"heddle-ledger", "heddle-scratch", "heddle-claims"}
SOURCE = """\
#include <cstdio>
__managed__ int sum;
__global__ void add() { atomicAdd(&sum, threadIdx.x); }
int main() {
  add<<<2, 50>>>();
  return cudaDeviceSynchronize() != cudaSuccess || sum != 2450;
}
"""
# The calls of a write, and the file that each is made on.
STEPS = [
    ("flock", "heddle-ledger"),
    ("pwrite64", "heddle-ledger"),
    ("ftruncate", "heddle-ledger"),
    ("write", "heddle-scratch"),
    ("rename", "heddle-scratch"),
]


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"error: {fault}")


def lives(group: int) -> bool:
    """Whether a process of the group still runs. An orphan may stay a zombie."""
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
            if int(its_group) == group and state != "Z":
                return True
    return False


class Site:
    """A cache and a TMPDIR, and the commands that use them."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.cache = folder / "cache"
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        (folder / "sum.cu").write_text(SOURCE)
        self.source = [str(build / "bin/heddle"), "run", str(folder / "sum.cu")]
        self.environment = os.environ | {
            "HEDDLE_CACHE_DIR": str(self.cache),
            "HEDDLE_CACHE_SIZE": str(LIMIT),
            "HEDDLE_TUNE": "on",
            "TMPDIR": str(self.scratch),
            "ASAN_OPTIONS": "detect_leaks=0",  # It does not work under strace.
        }

    def soak(self, seed: int) -> list[str]:
        program = str(self.build / "tests/soak-test")
        return [*self.source[:2], program, "2000", "--seed", str(seed), "--results-only"]

    def run(self, command: list[str], lifetime: float = 600, with_children: bool = True) -> bool:
        """Returns whether it was killed. If not, it has succeeded."""
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(
                command, env=self.environment, stdout=log, stderr=log, process_group=0
            )
            try:
                process.wait(lifetime)
            except subprocess.TimeoutExpired:
                (os.killpg if with_children else os.kill)(process.pid, signal.SIGKILL)
            status = process.wait()
            while lives(process.pid):
                time.sleep(0.05)
            log.seek(0)
            require(status in (0, -signal.SIGKILL), f"{command} ended with {status}:\n{log.read()}")
        return status != 0

    def complete(self, command: list[str]) -> float:
        """Returns how long it took."""
        start = time.monotonic()
        require(not self.run(command), f"{command} hangs")
        return time.monotonic() - start

    def audit(self) -> int:
        """Checks the cache while nobody uses it. Returns the number of its entries."""
        files = list(self.cache.glob("*"))
        entries = [file for file in files if file.suffix == ".heddle-entry"]
        others = {file.name for file in files} - {entry.name for entry in entries}
        require(others <= OWN_FILES, f"the cache also holds {others}")
        for file in files:
            with file.open("rb") as opened:
                fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
                fcntl.lockf(opened, fcntl.LOCK_SH | fcntl.LOCK_NB)
        if not entries:
            return 0
        size = sum(entry.stat().st_size for entry in entries)
        booked = int((self.cache / "heddle-ledger").read_text())
        require(size <= booked <= LIMIT, f"the cache holds {size} bytes, and has booked {booked}")
        subprocess.run([self.build / "tests/cache-audit", self.cache], check=True)
        return len(entries)

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def require_recovery(self) -> None:
        self.complete(self.soak(0))
        self.complete(self.source)
        require(self.audit() > 0, "the cache takes no entries")
        left = [path.name for path in self.scratch.iterdir()]
        require(not left, f"TMPDIR still holds {left}")


def kill_at_random(site: Site, rounds: int, dice: random.Random) -> int:
    """Returns the number of kills."""
    # Three that run at once are slower, so these moments fall in the part that compiles most.
    soak_time, source_time = site.complete(site.soak(0)), site.complete(site.source)
    kills = 0
    for number in range(rounds):
        if number % 3 == 0:
            site.empty_cache()
        ranks = str(1 + number % 2 * 2)
        site.environment |= {"RANK": "0", "WORLD_SIZE": ranks, "LOCAL_WORLD_SIZE": ranks}
        victims = [
            (command, dice.uniform(0, seconds), dice.random() < 0.5)
            for command, seconds in [
                (site.soak(dice.randrange(1000)), soak_time),
                (site.soak(dice.randrange(1000)), soak_time * 2),
                (site.source, source_time),
            ]
        ]
        with ThreadPoolExecutor(len(victims)) as pool:
            kills += sum(pool.map(lambda victim: site.run(*victim), victims))
        site.audit()
        left = len(list(site.scratch.iterdir()))
        require(left <= 2 * len(victims), f"{left} temporary folders have piled up")
        if number % 3 == 2 or number == rounds - 1:
            site.require_recovery()
    require(kills > 0, "nothing was killed")
    return kills


def kill_at_each_step(site: Site) -> int:
    """Returns the number of kills."""
    kills = 0
    for call, name in STEPS:
        for count in (1, 2):
            site.empty_cache()
            inject = f"inject={call}:signal=KILL:when={count}"
            tracing = ["strace", "-o", os.devnull, "-P", str(site.cache / name), "-e", inject]
            require(site.run([*tracing, *site.source]), f"no {call} of {name} was killed")
            kills += 1
            site.audit()
            site.complete(site.source)
            require(site.audit() > 0, "the cache takes no entries")
    return kills


def main() -> None:
    build, rounds, seed = Path(sys.argv[1]), int(sys.argv[2]), int([*sys.argv, "0"][3])
    with tempfile.TemporaryDirectory(prefix="heddle kills ") as folder:
        site = Site(build.resolve(), Path(folder).resolve())
        at_random = kill_at_random(site, rounds, random.Random(seed))
        at_steps = kill_at_each_step(site)
    print(f"{at_random} kills at random and {at_steps} within writes left the cache whole")


if __name__ == "__main__":
    main()
