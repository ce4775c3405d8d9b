"""heddle debug, by scripted runs of gdb on the programs of debugged/."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest
from pathlib import Path

from workspace import BUILD, CHECKOUT, HEDDLE, Workspace

PROGRAMS = Path(__file__).parent / "debugged"
DRIVER = ("--cc=-lcuda", "--cc=-lnvrtc", "strings.cu")
MARK = "@@@"


def line(comment: str, file: str = "tour.cu") -> int:
    """The number of the line that ends in that comment."""
    lines = (PROGRAMS / file).read_text().splitlines()
    (number,) = (at for at, text in enumerate(lines, 1) if text.endswith(f"// {comment}"))
    return number


def at(comment: str, file: str = "tour.cu") -> str:
    return f"{file}:{line(comment, file)}"


def shows(comment: str) -> str:
    """A pattern for an answer that ends in that line of the source."""
    return rf"\t.*// {comment}\n\Z"


class Debugging(Workspace):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(PROGRAMS, self.folder, dirs_exist_ok=True)
        self.environment |= {
            "HEDDLE_CACHE_DIR": str(BUILD / "tests/cache"),
            "HEDDLE_VERIFY": "1",
            "HOME": str(self.folder),
            "ASAN_OPTIONS": "detect_leaks=0",  # It does not work under a debugger.
        }

    def session(self, target: tuple[str, ...], *script: str | tuple[str, str]) -> str:
        """Gives gdb each command. The answer to one with a pattern must match that."""
        steps = [(step, "") if isinstance(step, str) else step for step in script]
        options = [word for text, _ in steps for word in ("-ex", f"echo {MARK}", "-ex", text)]
        transcript = subprocess.run(
            [HEDDLE, "debug", "--batch", *options, *target],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        ).stdout
        self.assertFalse(re.search("Python|Traceback|Error in|internal", transcript), transcript)
        answers = transcript.split(MARK)[1:]
        self.assertEqual(len(answers), len(steps), transcript)
        for (command, pattern), answer in zip(steps, answers, strict=True):
            self.assertTrue(re.search(pattern, answer), f"{command}: {pattern}\n{transcript}")
        return transcript


class Cuda(Debugging):
    def test_the_manuals_session(self) -> None:
        shown = (CHECKOUT / "docs/debugging.md").read_text().split("```\n")[1]
        start, *steps = shown.split("(gdb) ")
        shutil.copytree(CHECKOUT / "examples", self.folder / "examples")
        script = [
            (command, "(?s:.*)".join(map(re.escape, answer)))
            for command, *answer in map(str.splitlines, steps)
        ]
        self.session((start.split()[-1],), *script)

    def test_variables_of_one_thread(self) -> None:
        self.session(
            ("tour.cu", "two words"),
            f"break {at('barrier')} if threadIdx.x == 3 && blockIdx.x == 1",
            ("run", r"tour, block \(1,0,0\), thread \(3,0,0\)(?s:.*)" + shows("barrier")),
            ("info locals", r"tile = \{4096, 4225, 4356, 4489, .*\nid = 67\ndigits = \{0, 6, 7\}"),
            ("info args", r"pair = \{count = 5, weight = 0.25\}"),
            ("print threadIdx", r"\{x = 3, y = 0, z = 0\}"),
            ("print blockDim.x * gridDim.x + warpSize", "= 160"),
            ("print spare", r"\{1.5, 1.5, 1.5, 1.5\}"),
            ("print launches", "= 7"),
            ("print scales", r"\{0.5, 1.5, 2.5\}"),
            ("print tables::primes", r"\{2, 3, 5, 7\}"),
            ("backtrace", r"\A#0  tour \(out=0x\w+, pair=...\) at tour.cu:\d+\n\Z"),
            "set var digits[2] = 1007",
            ("continue", "result 3677 -16521 two words"),
        )

    def test_steps_stay_with_their_thread_while_others_pass_breakpoints(self) -> None:
        self.session(
            ("tour.cu",),
            "break tour",
            f"break {at('barrier in exchange')}",
            ("run", r"pair=...\) at tour.cu:\d+\n\d+" + shows("first line")),
            ("gpu until thread 40", r"thread \(40,0,0\)(?s:.*)" + shows("first line")),
            ("next 2", shows("calls square")),
            ("step", r"square \(side=40\)(?s:.*)" + shows("in square")),
            ("finish", r"Value returned is \$\d+ = 1600"),
            ("next 2", shows("barrier")),
            ("next", shows("shuffle")),
            ("next", shows("after the shuffle")),
            ("print left", "= 39"),
            ("next 2", shows("calls exchange")),
            ("next", r"Breakpoint 2, exchange \(cells=0x\w+, value=39\)"),
            ("backtrace", r"\A#0  exchange .*\n#1  tour .*\n\Z"),
            ("finish", r"Value returned is \$\d+ = 22"),
            ("next", shows("calls heavier")),
            ("step", shows("in heavier")),
            ("print pair", r"\{count = 5, weight = 0.25\}"),
            ("finish", "Cannot determine contents"),
            ("print threadIdx.x", "= 40"),
            ("next 3", r"thread \(40,0,0\) has ended\]\n\[Switching to .*thread \(41,0,0\)"),
            ("info breakpoints", r"\A(?!(?s:.*)only if)"),
            "delete",
            ("continue", "result 3677 -15521"),
        )

    def test_a_breakpoint_on_a_constant_changes_no_result(self) -> None:
        self.write(
            "one.cu",
            "__global__ void fill(float *out) {\n"
            "  float value = 1.5;\n"
            "  out[threadIdx.x] = value;\n"
            "}\n"
            "int main() {\n"
            "  float *out;\n"
            "  cudaMallocManaged(&out, 8);\n"
            "  fill<<<1, 2>>>(out);\n"
            "  cudaDeviceSynchronize();\n"
            '  printf("sum %g\\n", out[0] + out[1]);\n'
            "}\n",
        )
        self.session(
            ("one.cu",), "break one.cu:2 if threadIdx.x == 1", "run", ("continue", "sum 3\n")
        )

    def test_suspended_threads(self) -> None:
        self.session(
            ("tour.cu",),
            f"break {at('barrier in exchange')} if threadIdx.x == 34",
            "run",
            (
                "info gpu threads",
                rf"\(0,0,0\) to \(33,0,0\) +34  at barrier +"
                rf"exchange at {at('barrier in exchange')}\n"
                rf"\* \(34,0,0\) +1  running .*\n"
                rf"  \(35,0,0\) to \(63,0,0\) +29  at barrier +tour at {at('second barrier')}\n",
            ),
            ("gpu thread 9", r"value=8\)(?s:.*)" + shows("barrier in exchange")),
            ("print threadIdx.x", "= 9"),
            ("up", shows("calls exchange")),
            ("print id", "= 9"),
            ("gpu all print threadIdx.x * 2", r"Thread \(63,0,0\): \$\d+ = 126"),
            ("print id", "= 9"),
            ("cuda thread (50,0,0)", shows("second barrier")),
            ("gpu thread 64", r"There is no thread \(64,0,0\)"),
            ("next", shows("calls exchange")),
            ("print id", "= 50"),
            ("gpu until thread 3", r"value=2\)"),
            ("gpu thread 2", "has ended"),
            ("gpu until block 1 thread 5", r"block \(1,0,0\), thread \(5,0,0\)"),
            ("gpu thread 6", "has not started"),
            ("gpu thread 0", shows("barrier")),
            "delete",
            ("continue", "result 3677 -15521"),
        )

    def test_kernels_lines_do_not_stop_the_host(self) -> None:
        transcript = self.session(
            ("--threads", "3", "tour.cu"),
            (f"tbreak {at('in square')} if side == 70", "pending"),
            (f"break {at('in the lambda')} if index == 99", "pending"),
            (f"break {at('on the host')}", f"line {line('on the host')}"),
            ("break main if unknown", 'No symbol "unknown"'),
            "tbreak heavier",
            "condition 5 blockIdx.x == 1 && threadIdx.x == 63",
            ("run", r"square \(side=70\)"),
            ("continue", r"thread \(63,0,0\)(?s:.*)" + shows("in heavier")),
            ("continue", shows("on the host")),
            ("gpu", "No GPU thread is running"),
            ("continue", r"forEach.*block \(3,0,0\), thread \(3,0,0\)(?s:.*)index=99"),
            ("continue", "exited normally"),
        )
        self.assertEqual(len(re.findall("hit .*reakpoint", transcript)), 4)

    def test_stepping_in_a_kernel_that_polls(self) -> None:
        self.session(
            ("faults.cu", "lock"),
            f"break {at('holds the lock', 'faults.cu')}",
            "run",
            "next 2",
            ("info gpu", rf"39  polling +lock at {at('spin', 'faults.cu')}"),
            "delete",
            ("continue", "cudaSuccess 80"),
        )

    def test_faults_stop_at_their_lines(self) -> None:
        for how, said, comment, thread, error in (
            ("null", "SIGSEGV", "bad store", 5, "cudaErrorIllegalAddress"),
            ("trap", "a kernel trapped", "trap", 6, "cudaErrorLaunchFailure"),
            ("assert", "an assertion in a kernel failed", "assertion", 7, "cudaErrorAssert"),
        ):
            with self.subTest(how):
                self.session(
                    ("faults.cu", how),
                    ("run", said + "(?s:.*)" + shows(comment)),
                    ("backtrace", r"#\d  fail \(.*\n\Z"),
                    ("print threadIdx.x", f"= {thread}"),
                    ("continue", error),
                )

    def test_built_programs(self) -> None:
        self.cc("-O2", "tour.cu", "-o", "plain")
        self.session(
            ("./plain",),
            f"break {at('in square')} if threadIdx.x == 2",
            (f"break {at('barrier')}", "pending"),
            (f"break {at('in the lambda')}", "pending"),
            ("break tour if blockIdx.x == 1", "pending"),
            "delete 2 3",
            ("run", "rebuild its source with -G(?s:.*)" + shows("in square")),
            ("backtrace", r"\A#0  square \(\) .*\n#1  tour \(\) .*\n\Z"),
            ("print tile[1] + launches", "= 8"),
            "delete 1",
            ("continue", r"block \(1,0,0\)(?s:.*)" + shows("first line")),
        )
        self.cc("-G", "tour.cu", "-o", "full")
        self.write("start", '#!/bin/sh\nexec ./full "$1"\n').chmod(0o755)
        transcript = self.session(
            ("./start", "-ex"),
            "break square if threadIdx.x == 2",
            ("run", r"square \(side=2\)"),
            "delete",
            ("continue", "result 3677 -15521 -ex"),
        )
        self.assertNotIn("rebuild", transcript)

    def test_at_a_terminal(self) -> None:
        """There gdb runs the program in the background, and a command returns before it stops."""
        ours, theirs = pty.openpty()
        self.environment["TERM"] = "dumb"
        gdb = subprocess.Popen(
            [HEDDLE, "debug", "tour.cu"],
            cwd=self.folder,
            env=self.environment,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        self.addCleanup(gdb.kill)
        self.addCleanup(os.close, ours)
        os.close(theirs)

        def answer_to(command: str) -> str:
            os.write(ours, command.encode())
            text = b""
            while not text.endswith(b"(gdb) "):
                self.assertTrue(select.select([ours], [], [], 120)[0], text)
                text += os.read(ours, 4096)
            return text.decode()

        answer_to("")
        for command, expected in (
            (f"b {at('second barrier')}", "pending"),
            ("r", "thread (0,0,0)"),
            ("n", "// calls exchange"),
            ("", "// calls heavier"),
            ("n 3", "thread (1,0,0)"),
            ("gpu thread 60", "// barrier in exchange"),
            ("fin", "Value returned is $1 = 2"),
            ("c", "block (1,0,0), thread (0,0,0)"),
            ("delete 1", ""),
            ("c", "result 3677 -15521"),
        ):
            self.assertIn(expected, answer_to(command + "\n"))
        os.write(ours, b"quit\n")
        self.assertEqual(gdb.wait(), 0)


class Strings(Debugging):
    def test_opencl(self) -> None:
        self.call(*self.host_linker.split(), "-x", "c", "opencl.c", "-lOpenCL", "-o", "opencl")
        self.session(
            ("./opencl",),
            "tbreak mirror",
            "break program.cl:9 if get_global_id(0) == 7 && get_local_id(0) == 1",
            ("run", r"7\t  int place = get_local_id\(0\);"),
            ("print out != 0 && scratch != 0 && get_global_id(0) == 2", "= true"),
            ("backtrace", r"\A#0  mirror \(out=.*\) at program.cl:7\n\Z"),
            ("continue", r"block \(1,0,0\), thread \(1,0,0\)"),
            ("list 2,3", r"2\tfloat4 spread\(float x\) \{\n3\t  return"),
            ("info locals", r"place = 1\nwide = \{x = 1, y = 2, z = 3, w = 4\}"),
            ("print wide.y + bias[1]", "= 22"),
            ("print get_group_id(0) * 100 + get_num_groups(0) * 10 + get_local_size(0)", "= 134"),
            ("next 2", r"11\t"),
            ("print tile", r"\{6, 7, 8, 9\}"),
            ("print *scratch@4", r"\{6, 7, 8, 9\}"),
            ("gpu until block 2 thread 3", r"7\t"),
            "next",
            ("step", r"spread \(x=3\)"),
            ("continue", "result 30"),
        )

    def test_spirv(self) -> None:
        self.call(*self.host_linker.split(), "-x", "c", "opencl.c", "-lOpenCL", "-o", "opencl")
        lines = re.findall(r'"(.*)\\n"[;\n]', (PROGRAMS / "opencl.c").read_text())
        self.write("mirror.cl", "\n".join(lines))
        for flags, place in ((["-g"], r"at mirror.cl:\d+"), ([], "")):
            self.output(HEDDLE, "compile", *flags, "mirror.cl", "-o", "mirror.spv")
            self.session(
                ("./opencl", "mirror.spv"),
                "tbreak mirror if get_global_id(0) == 7",
                ("run", r"mirror, block \(1,0,0\), thread \(1,0,0\)"),
                ("backtrace", rf"\A#0 .*mirror \(\) {place}.*\n\Z"),
                ("info gpu", r"\A(?!(?s:.*)clang)(?s:.*)at barrier"),
                ("continue", "result 30"),
            )

    def test_nvrtc(self) -> None:
        self.session(
            DRIVER,
            "break made up.cu:3 if threadIdx.x == 2",
            ("run", r"3\t  out\[threadIdx.x\] = doubled;"),
            ("info locals", "doubled = 4"),
            ("continue", "result 6"),
        )

    def test_ptx(self) -> None:
        self.write(
            "twice.cu",
            "__device__ int doubled(int x) {\n"
            "  return 2 * x;\n"
            "}\n"
            'extern "C" __global__ void twice(int *out) {\n'
            "  out[threadIdx.x] = doubled(threadIdx.x + out[0] / 100);\n"
            "}\n",
        )
        self.cc("-ptx", "twice.cu", "-o", "twice.ptx")
        self.session(
            (*DRIVER, "twice.ptx"),
            "break twice.cu:2 if threadIdx.x == 3",
            ("run", r"thread \(3,0,0\)(?s:.*)2\t  return 2 \* x;"),
            ("backtrace", r"\A#0  twice \(\) at .*twice.cu:2\n\Z"),
            ("continue", "result 6"),
        )
        text = (self.folder / "twice.ptx").read_text()
        self.write("bare.ptx", re.sub(r"(?m)^\s*\.(loc|file)\s.*", "", text))
        self.session(
            (*DRIVER, "bare.ptx"),
            "tbreak twice",
            "run",
            ("next", r"\d+\t\s*\w+\.\w+"),
            ("continue", "result 6"),
        )


class Findings(Debugging):
    def test_overrun(self) -> None:
        self.session(
            ("--check", "faults.cu", "overrun"),
            ("run", r"Stopped at a finding: out-of-bounds(?s:.*)" + shows("bad store")),
            ("backtrace", r"\A#0  store \(.*value=7\).*\n#1  fail \(.*\n\Z"),
            ("up", shows("overruns")),
            ("print id * 10 + threadIdx.x", "= 77"),
            ("gpu thread 6", "has ended"),
            ("continue", "1 finding"),
        )

    def test_of_the_host(self) -> None:
        self.write(
            "twice.cu",
            "int main() {\n  int *p;\n  cudaMalloc(&p, 4);\n  cudaFree(p);\n"
            "  cudaFree(p); // again\n}\n",
        )
        self.session(("--check", "twice.cu"), ("run", "use-after-free(?s:.*)" + shows("again")))

    def test_opencl(self) -> None:
        source = (PROGRAMS / "opencl.c").read_text()
        self.write("racy.c", source.replace("barrier(CLK_LOCAL_MEM_FENCE);", ""))
        self.call(*self.host_linker.split(), "-x", "c", "racy.c", "-lOpenCL", "-o", "racy")
        self.environment["HEDDLE_CHECK"] = "races"
        self.session(
            ("--check", "./racy"),
            ("run", r"Stopped at a finding: race(?s:.*)\n\d+\t.*tile\["),
            ("backtrace", r"\A#0  mirror \(out=.*\n\Z"),
            ("print place == get_local_id(0)", "= true"),
            ("continue", "result"),
        )


class CommandLine(Debugging):
    def test_arguments_of_gdb_keep_their_order(self) -> None:
        self.write("two.gdb", "echo 2")
        words = ("-ex", "echo 1", "-x", "two.gdb", "--gdb-arg=-ex", "--gdb-arg", "echo 3")
        self.assertEqual(self.output(HEDDLE, "debug", "--batch", *words, "true"), "123")

    def test_without_a_cache(self) -> None:
        self.environment["HEDDLE_CACHE_SIZE"] = "0"
        self.session(("faults.cu", "trap"), ("run", shows("trap")))

    def test_what_is_missing(self) -> None:
        self.assertIn("cannot run 'absent'", self.failure(2, "debug", "absent"))
        self.assertIn("not gdb 13", self.failure(1, "debug", "--gdb", "false", "tour.cu"))
        self.environment["PATH"] = str(self.scratch)
        self.assertIn("install the package gdb", self.failure(1, "debug", "tour.cu"))


if __name__ == "__main__":
    unittest.main()
