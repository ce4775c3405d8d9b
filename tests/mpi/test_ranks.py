"""Programs under mpirun: building them, what their ranks share, and their reports."""

import itertools
import json
import os
import re
import unittest

from jobs import HALO, WITHIN_TIME, Jobs
from workspace import HEDDLE, PROGRAM

SMALL = ("64", "20")
DYING = """\
#include <mpi.h>
#include <csignal>
#include <cstdlib>
__global__ void store(int *place) { *place = 1; }
int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1 && argv[1][0] == 'k')
    std::raise(SIGKILL);
  store<<<1, 1>>>(rank == 1 ? nullptr : &rank);
  if (cudaDeviceSynchronize() != cudaSuccess)
    return 3;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}
"""
PROJECT = """\
cmake_minimum_required(VERSION 3.25)
project(Halo CXX CUDA)
find_package(MPI REQUIRED)
find_library(NCCL nccl REQUIRED)
add_executable(halo halo.cu)
target_link_libraries(halo MPI::MPI_CXX ${NCCL})
"""


class Ranks(Jobs):
    def test_the_halo_example_has_one_result(self) -> None:
        halo = self.halo()
        runs = [self.mpirun(n, halo, way, *SMALL) for n in (1, 2, 4) for way in ("mpi", "nccl")]
        runs += [self.heddle(4, "check", halo, way, *SMALL) for way in ("mpi", "nccl")]
        runs.append(
            self.call(*WITHIN_TIME, HEDDLE, "run", "mpirun", "-n", "3", halo, "mpi", *SMALL)
        )
        self.assertEqual(len({run.stdout.splitlines()[0] for run in runs}), 1)

    def test_ranks_compile_a_source_and_its_kernel_once(self) -> None:
        def tools_started(ranks: str) -> int:
            self.environment |= {"HEDDLE_CACHE_DIR": str(self.cache / ranks), "HEDDLE_TUNE": "off"}
            files = self.files_used("mpirun", "-n", ranks, HEDDLE, "run", "a.cu")
            return sum(file.name in ("clang", "lld") for file in files)

        self.write("a.cu", PROGRAM)
        alone = tools_started("1")
        self.assertGreater(alone, 3)
        self.assertEqual(tools_started("4"), alone)

    def test_a_source_needs_no_flags(self) -> None:
        self.assertIn("on 2 ranks", self.heddle(2, "run", HALO, "nccl", *SMALL).stdout)

    def test_cmake_finds_mpi_and_nccl(self) -> None:
        if self.is_sanitized:
            self.skipTest("the project is built with GCC")
        self.write("CMakeLists.txt", PROJECT)
        self.write("halo.cu", HALO.read_text())
        self.enter_environment()
        self.call("cmake", "-B", "out", "-G", "Ninja")
        self.call("cmake", "--build", "out")
        self.assertIn("libheddle-nccl", self.output("readelf", "-d", "out/halo"))
        self.mpirun(2, "out/halo", "nccl", *SMALL)

    def workers(self, *launcher: str) -> list[int]:
        listed = self.call(*launcher, HEDDLE, "devices", "--json").stdout
        return [
            int(count) for count in re.findall(r'(?s)"devices".*?"multiprocessors": (\d+)', listed)
        ]

    def test_there_is_a_device_for_each_rank_of_the_machine(self) -> None:
        rank = ("env", "PMI_RANK=0", "PMI_SIZE=8", "MPI_LOCALNRANKS=3")
        for variables, count in ((), 3), (("HEDDLE_GPUS=1",), 1):
            listed = self.call(*rank, *variables, HEDDLE, "devices", "--json").stdout
            self.assertEqual(len(json.loads(listed)["devices"]), count)

    def test_ranks_share_the_cores(self) -> None:
        (alone,) = self.workers()
        half = max(alone // 2, 1)
        self.assertEqual(self.workers("mpirun", "-n", "2", "--bind-to", "none"), [half] * 2)
        self.assertEqual(self.workers("mpirun", "-n", "1", "--bind-to", "hwthread"), [1])
        self.assertEqual(self.workers("mpirun", "-n", "2", "-x", "HEDDLE_THREADS=3"), [3, 3])
        slurm = "SLURM_PROCID=4 SLURM_STEP_NUM_TASKS=5 SLURM_STEP_TASKS_PER_NODE=2(x2),1"
        for variables, count in (
            (f"{slurm} SLURM_NODEID=1", half),
            (f"{slurm} SLURM_NODEID=2", alone),
            ("PMI_RANK=0 PMI_SIZE=8 MPI_LOCALNRANKS=2", half),
            (f"PMI_RANK=0 PMI_SIZE=9999 MPI_LOCALNRANKS={2 * (os.cpu_count() or 1)}", 1),
            ("PMI_RANK=0 PMI_SIZE=8 MPI_LOCALNRANKS=0", alone),
            ("RANK=high WORLD_SIZE=8 LOCAL_WORLD_SIZE=8", alone),
        ):
            self.assertEqual(self.workers("env", *variables.split()), [count], variables)

    def test_each_rank_has_its_report(self) -> None:
        problem = (self.halo(), "mpi", "65", "2")
        self.heddle(2, "check", "--json", "c.json", "--sarif", "%r.sarif", *problem)
        files = ("--json", "p.json", "--html", "p.html", "--trace", "trace")
        shown = self.heddle(2, "profile", *files, *problem).stderr
        self.heddle(2, "profile", "--baseline", "p.json", *problem)
        for tool in ("check", "profile"):
            around = (tool, "--json", f"{tool}%r.json", "mpirun", "-n", "2", *problem)
            self.call(*WITHIN_TIME, HEDDLE, *around)
        names = "c.rank{}.json {}.sarif p.rank{}.json p.rank{}.html trace.rank{} check{}.json"
        for name in names.split():
            for rank in (0, 1):
                self.assertTrue((self.folder / name.format(rank)).exists(), name)
        for name in ("c.rank1.json", "check1.json"):
            self.assertEqual(self.read_json(name)["summary"]["rank"], 1)
        for name in ("p.rank1.json", "profile1.json"):
            self.assertEqual(self.read_json(name)["rank"], 1)
        counts = [
            self.read_json(name.format(rank))["kernels"][0]["counters"]["global_store_requests"]
            for name in ("p.rank{}.json", "profile{}.json")
            for rank in (0, 1)
        ]
        # The ranks have 31 and 32 rows of two warps.
        self.assertEqual(counts, [124, 128, 124, 128])
        speakers = [line[: len("[rank 0]")] for line in shown.splitlines()]
        turns = sorted(speaker for speaker, _ in itertools.groupby(speakers))
        self.assertEqual(turns, ["[rank 0]", "[rank 1]"])

    def test_the_checker_lets_mpi_use_device_memory(self) -> None:
        self.mpirun(3, self.device_buffers())
        self.heddle(3, "check", self.device_buffers())
        self.environment |= {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        self.environment["OMPI_MCA_osc"] = "pt2pt"
        self.heddle(2, "check", self.device_buffers())

    def test_a_plain_fill_is_done_before_mpi_can_tell(self) -> None:
        self.mpirun(2, self.device_buffers(), "unawaited-fill")

    def test_the_checker_finds_bugs_around_mpi(self) -> None:
        for bug, kind, words in (
            ("unawaited-kernel", "race", "MPI_Sendrecv reads"),
            ("unawaited-request", "race", "with MPI_Irecv"),
            ("unawaited-fill", "race", "with a fill"),
            ("overrun", "out-of-bounds", "MPI_Sendrecv reads 32 bytes at offset 4"),
            ("between-rows", "uninitialized", "offset 4"),
            ("no-sender", "uninitialized", "offset 0"),
            ("dereference", "device-pointer", "the host reads"),
        ):
            with self.subTest(bug):
                options = ("--error-exitcode", "0", "--json", f"{bug}.json")
                self.heddle(2, "check", *options, self.device_buffers(), bug)
                self.assertEqual(self.read_json(f"{bug}.rank0.json")["findings"], [])
                (finding,) = self.read_json(f"{bug}.rank1.json")["findings"]
                self.assertEqual(finding["kind"], kind)
                self.assertIn(words, finding["message"])

    def test_a_rank_reads_the_suppressions_that_it_wrote(self) -> None:
        faulty = (self.device_buffers(), "overrun")
        self.heddle(2, "check", "--error-exitcode", "0", "--write-suppressions", "k.supp", *faulty)
        self.heddle(2, "check", "--suppressions", "k.supp", *faulty)

    def test_a_dying_rank_ends_the_job_and_no_report_is_lost(self) -> None:
        self.write("dying.cu", DYING)
        self.cc("dying.cu", "-o", "dying")
        self.assertIn("illegal address", self.heddle(2, "run", "./dying", "fault", status=3).stderr)
        self.heddle(2, "profile", "--json", "r.json", "./dying", "kill", status=128 + 9)
        for rank in (0, 1):
            json.loads((self.folder / f"r.rank{rank}.json").read_text())


if __name__ == "__main__":
    unittest.main()
