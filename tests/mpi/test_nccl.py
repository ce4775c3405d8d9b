"""NCCL's results in one process and in several, and how its ranks fail."""

import socket
import struct
import subprocess
import unittest
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from jobs import WITHIN_TIME, Jobs
from workspace import CUDA_HOME, HEDDLE

INVALID_USAGE, REMOTE_ERROR = 5, 6
WELL = "0 cudaSuccess"
MISUSED = f"{INVALID_USAGE} cudaErrorLaunchFailure"
ABANDONED = f"{REMOTE_ERROR} cudaErrorLaunchFailure"
ID_BYTES = 128

Ending = tuple[str, str]  # A rank's output and its messages.


class Nccl(Jobs):
    def test_ranks_in_one_process(self) -> None:
        self.mpirun(1, self.collectives(), "1")
        self.mpirun(1, self.collectives(), "3", "with bad arguments")
        self.heddle(1, "run", "--gpus", "4", self.collectives(), "4")

    def test_ranks_in_several_processes(self) -> None:
        self.mpirun(3, self.collectives(), "1")

    def test_the_checker_finds_nothing_in_correct_calls(self) -> None:
        self.heddle(2, "check", "--gpus", "2", self.collectives(), "2")

    def test_the_profiler_names_the_calls(self) -> None:
        self.heddle(1, "profile", "--gpus", "2", "--json", "p.json", self.collectives(), "2")
        self.assertIn("ncclAllReduce", str(self.read_json("p.json")["not_counted"]["routines"]))

    def test_a_real_gpu_has_its_data_copied(self) -> None:
        self.environment["HEDDLE_NVIDIA_DRIVER"] = str(CUDA_HOME / "lib64/libcuda.so.1")
        self.heddle(2, "check", "--no-leaks", "--device", "nvidia", self.collectives(), "1")

    def job(
        self,
        mishap: str,
        tool: Sequence[str] = (),
        meanwhile: Callable[[bytes], None] = lambda _: None,
    ) -> list[Ending]:
        """Runs the three ranks of failures.cu, and waits for them in order."""
        program = self.build("failures", "-lnccl")
        ranks = [
            subprocess.Popen(
                [*WITHIN_TIME, *tool, str(program), mishap, str(rank)],
                env=self.environment,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
            for rank in range(3)
        ]
        assert ranks[0].stdout
        unique_id = ranks[0].stdout.read(ID_BYTES)
        meanwhile(unique_id)
        for rank in ranks[1:]:
            assert rank.stdin
            rank.stdin.write(unique_id)
        endings = [rank.communicate() for rank in ranks]
        return [(output.decode().strip(), messages.decode()) for output, messages in endings]

    def expect(self, cases: dict[str, tuple[list[str], str]]) -> None:
        """For each mishap, the ranks' outputs and some words of rank 0's."""
        self.build("failures", "-lnccl")
        with ThreadPoolExecutor(len(cases)) as pool:  # They mostly wait.
            for mishap, endings in zip(cases, pool.map(self.job, cases), strict=True):
                with self.subTest(mishap):
                    outputs, words = cases[mishap]
                    self.assertEqual([output for output, _ in endings], outputs, endings)
                    self.assertIn(words, endings[0][1])

    def test_what_may_work_on_gpus_is_no_failure(self) -> None:
        self.expect({mishap: ([WELL] * 3, "") for mishap in ("late", "send-first", "overrun")})

    def test_a_rank_that_goes_fails_the_others(self) -> None:
        others = [ABANDONED, ABANDONED, ""]
        self.expect(
            {
                "killed": (others, "rank 2 has ended"),
                "exit": (others, "rank 2 has ended"),
                "destroy": ([MISUSED, MISUSED, ""], "rank 2 has destroyed its communicator"),
                "fault": (others, "its device has the error cudaErrorIllegalAddress"),
                "killed-watched": ([f"{REMOTE_ERROR} cudaSuccess"] * 2 + [""], "rank 2 has ended"),
            }
        )

    def test_mismatched_calls_are_named(self) -> None:
        refused = [f"init {INVALID_USAGE}"] * 3
        self.expect(
            {
                "count": ([MISUSED] * 3, "rank 2 has ncclAllReduce of 1048575 ncclInt32"),
                "type": ([MISUSED] * 3, "ncclFloat32"),
                "reduction": ([MISUSED] * 3, "by ncclMax"),
                "operation": ([MISUSED] * 3, "rank 2 has ncclBroadcast"),
                "root": ([MISUSED] * 3, "with root"),
                "receive-first": ([MISUSED] * 3, "deadlock among ranks 0, 1, 2"),
                "channel": ([MISUSED] * 3, "deadlock among ranks 0, "),
            }
        )
        self.assertIn("ncclSend of 1048575 ncclInt32 to rank 0", self.job("length")[0][1])
        # A rank that comes after the refusal finds nobody.
        for mishap, words in (("same-rank", "claim to be rank 1"), ("more-ranks", "there are 4")):
            endings = self.job(mishap)
            self.assertIn(words, "".join(messages for _, messages in endings))
            self.assertLessEqual({output for output, _ in endings}, {*refused, "init 6"})

    def test_a_fault_is_not_taken_for_a_mismatch(self) -> None:
        self.expect({"fault-destroy": ([ABANDONED, ABANDONED, ""], "cudaErrorIllegalAddress")})

    def test_an_abort_ends_a_split_that_others_never_join(self) -> None:
        self.expect({"lone-split": (["aborted 0", "", ""], "")})

    def test_no_wait_is_endless(self) -> None:
        self.environment["HEDDLE_NCCL_TIMEOUT"] = "5"
        self.expect(
            {
                "silent": ([ABANDONED, ABANDONED, ""], "in vain for rank 2"),
                "absent": ([f"init {REMOTE_ERROR}"] * 2 + [""], "NCCL rank 0 of 3"),
            }
        )

    def test_the_checker_sees_what_a_call_writes(self) -> None:
        endings = self.job("race", (str(HEDDLE), "check"))
        self.assertIn("no findings", endings[0][1])
        self.assertRegex(endings[2][1], r"ncclAllReduce writes .* the kernel 'store' .*\[race\]")
        endings = self.job("overrun", (str(HEDDLE), "check"))
        self.assertRegex(endings[0][1], r"ncclAllReduce writes 8 bytes .*\[out-of-bounds\]")

    def test_only_those_with_the_secret_are_heard(self) -> None:
        def call_without_it(unique_id: bytes) -> None:
            # A mark, the secret and a name come before the socket's address.
            port, address = struct.unpack_from("!2xH4s", unique_id, 32)
            self.assertEqual(socket.inet_ntoa(address), "127.0.0.1")
            self.enterContext(socket.create_connection(("127.0.0.1", port)))  # It stays silent.
            with socket.create_connection(("127.0.0.1", port), timeout=60) as stranger:
                stranger.sendall(struct.pack("<16xii48x", 1, 3))
                self.assertEqual(stranger.recv(1), b"")

        endings = self.job("none", meanwhile=call_without_it)
        self.assertEqual(endings, [(WELL, "")] * 3)

    def test_a_missing_interface_is_named(self) -> None:
        self.environment["NCCL_SOCKET_IFNAME"] = "=l"
        failed = self.call(self.build("failures", "-lnccl"), "none", "0", status=1)
        self.assertIn("NCCL_SOCKET_IFNAME is '=l', and no such interface is up", failed.stderr)


if __name__ == "__main__":
    unittest.main()
