"""heddle run, and the commands that only report."""

import json
import unittest

from workspace import HEDDLE, PROGRAM, Workspace


class Run(Workspace):
    def test_the_program_keeps_its_arguments_streams_and_status(self) -> None:
        self.write(
            "a.cu",
            """int main(int count, char **words) {
              for (int i = 1; i < count; ++i) printf("%s|", words[i]);
              putchar(getchar());
              return 42;
            }""",
        )
        arguments = ["--threads", "[a,b]", "--", "", "-h"]
        result = self.call(HEDDLE, "run", "a.cu", *arguments, status=42, stdin="x")
        self.assertEqual((result.stdout, result.stderr), ("--threads|[a,b]|--||-h|x", ""))

    def test_options_become_variables(self) -> None:
        self.environment["HEDDLE_THREADS"] = "9"
        options = "--threads 3 --engine=vector --isa sse4 --seed 5 --explain --dump kernel"
        self.assertLessEqual(
            {"HEDDLE_THREADS=3", "HEDDLE_ENGINE=vector", "HEDDLE_ISA=sse4", "HEDDLE_SEED=5"}
            | {"HEDDLE_EXPLAIN=1", "HEDDLE_DUMP=kernel"},
            set(self.output(HEDDLE, "run", *options.split(), "env").splitlines()),
        )

    def test_a_warm_start_compiles_nothing_until_something_changes(self) -> None:
        self.write("a.cu", '#ifndef STEP\n#include "step.h"\n#endif\n' + PROGRAM)
        self.write("my include/step.h", "#define STEP 2")
        command = [str(HEDDLE), "run", "-I", "my include", "a.cu"]
        self.assertEqual(self.output(*command), "200\n")

        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # It does not work under strace.
        traced = self.output("strace", "-f", "-o", "trace", "-e", "execve,openat", *command)
        self.assertEqual(traced, "200\n")
        self.assertNotRegex((self.folder / "trace").read_text(), "libLLVM|bin/clang|ld.lld")

        self.write("my include/step.h", "#define STEP 3")
        self.assertEqual(self.output(*command), "300\n")
        self.assertEqual(self.output(HEDDLE, "run", "-DSTEP=4", "a.cu"), "400\n")

    def test_a_plain_kernel_needs_no_linker(self) -> None:
        self.cc(self.write("a.cu", PROGRAM))
        self.assertNotIn("lld", [file.name for file in self.files_used("./a.out")])

    def test_a_changed_library_is_linked_again(self) -> None:
        self.write("a.cu", 'extern "C" int answer(); int main() { return answer(); }')
        for answer in (3, 4):
            self.write("answer.c", f"int answer(void) {{ return {answer}; }}")
            self.cc("-lib", "answer.c", "-o", "libanswer.a")
            self.call(HEDDLE, "run", "-L.", "-lanswer", "a.cu", status=answer)

    def test_a_forgotten_library_is_named(self) -> None:
        self.write("a.cu", "#include <cuda.h>\nint main() { return cuInit(0); }")
        self.assertRegex(self.failure(1, "run", "a.cu"), "note: link with -lcuda\n$")
        self.output(HEDDLE, "run", "-lcuda", "a.cu")
        self.write("a.cu", 'extern "C" int cuNo(); int cuOwn(); int main() { cuNo(); cuOwn(); }')
        self.assertNotIn("link with", self.failure(1, "run", "-lcuda", "a.cu"))

    def test_an_extension_may_be_in_capitals(self) -> None:
        self.write("OLD.BR", "int main() { return 3; }")
        self.call(HEDDLE, "run", "OLD.BR", status=3)
        self.write("OLD.CL", "kernel void k() {}")
        self.output(HEDDLE, "compile", "OLD.CL")

    def test_a_newcomers_mistakes_get_their_cures(self) -> None:
        for name in ("k.cu", "k.cpp", "k.cl", "k.fx", "k.py"):
            self.write(name, "__global__ void k() {}")
        self.write("program", "").chmod(0o755)
        for line, (status, cure) in {
            "k.cu": (2, "such as `heddle run`"),
            "run -O3 k.cu": (2, "--cc=-O3"),
            "run k.cu": (1, "needs a `main`"),
            "cc k.cpp": (1, "-x cu"),
            "run ./k.cpp": (2, "build it first"),
            "check k.cl": (2, "`heddle compile`"),
            "profile k.fx": (2, "`heddle render`"),
            "run k.py": (2, "its interpreter"),
            "run program": (2, "needs ./"),
        }.items():
            with self.subTest(line):
                self.assertIn(cure, self.failure(status, *line.split()))

    def test_exit_statuses(self) -> None:
        self.write("a.cu", "int main() { absent; }")
        self.assertIn("a.cu:1:14: error:", self.failure(1, "run", "a.cu"))
        for line, message in {
            "": "Usage",
            "frobnicate": "unknown command 'frobnicate'",
            "run": "nothing to run",
            "run --fast a.cu": "unknown option '--fast'",
            "run --threads 0 a.cu": "--threads: '0' is not a number",
            "run --dump nowhere a.cu": "'nowhere' is not one of source,",
            "run absent.cu": "cannot read 'absent.cu'",
            "run ./absent": "cannot run './absent'",
            "run -DX true": "are for a .cu or .br source",
            "run --cc=-c a.cu": "use `heddle cc` for that",
            "cache": "heddle cache --help",
        }.items():
            with self.subTest(line):
                self.assertIn(message, self.failure(2, *line.split()))
        self.environment["HEDDLE_ENGINE"] = "jet"
        self.assertIn("HEDDLE_ENGINE: 'jet'", self.failure(2, "run", "true"))


class Reports(Workspace):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.output(HEDDLE, "--version"), r"^heddle \d+\.\d+\.\d+\n$")
        self.assertEqual(self.output(HEDDLE, "help", "run"), self.output(HEDDLE, "run", "--help"))
        for command in ([], ["run"], ["cc"]):
            self.assertIn("Examples:\n  heddle ", self.output(HEDDLE, *command, "--help"))

    def test_devices(self) -> None:
        self.environment["HEDDLE_THREADS"] = "3"
        self.assertRegex(self.output(HEDDLE, "devices"), "^0: Heddle")
        (device,) = json.loads(self.output(HEDDLE, "devices", "--json"))["devices"]
        self.assertEqual(device["multiprocessors"], 3)
        self.assertEqual(device["compute_capability"], "8.0")
        self.assertEqual(device["max_block"], [1024, 1024, 64])

    def test_several_devices(self) -> None:
        def memories(*options: str) -> list[int]:
            report = json.loads(self.output(HEDDLE, "run", *options, HEDDLE, "devices", "--json"))
            return [device["memory_bytes"] for device in report["devices"]]

        (whole,) = memories()
        self.assertEqual(memories("--gpus", "4"), [whole // 4 >> 20 << 20] * 4)
        summary = self.call(HEDDLE, "run", "--gpus", "2", "vulkaninfo", "--summary").stdout
        self.assertEqual(len({line for line in summary.splitlines() if "deviceUUID" in line}), 2)
        for count in ("0", "65", "two"):
            self.assertIn("from 1 to 64", self.failure(2, "run", "--gpus", count, "true"))


if __name__ == "__main__":
    unittest.main()
