"""heddle check: its options, its reports, and how they outlast the program."""

import os
import pty
import signal
import subprocess
import unittest
from urllib.parse import unquote

from checking import Checking, lines_of, marked_lines
from workspace import HEDDLE

# The driver's errors are findings at once, and the runtime's only if nothing ever fetches them.
ENDINGS = r"""
#include <csignal>
#include <cstring>
#include <cuda.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
void fail() {
  cuInit(1); // at once
  fflush(stdout);
}
void scribble() {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[999], *start;
  while (fgets(line, sizeof line, maps))
    if (strstr(line, "/counts-") && sscanf(line, "%p", &start) == 1)
      memset(start, 0xFF, 1024);
}
int main(int argc, char **words) {
  const std::string how = words[1];
  if (how == "clean")
    return cudaSetDevice(0) == cudaSuccess ? 7 : 8;
  for (int turn = 0; turn < argc + 1; ++turn)
    fail();
  cudaSetDevice(99); // in the end
  printf("%d\n", getpid());
  fflush(stdout);
  if (how == "crash") raise(SIGSEGV);
  if (how == "kill") raise(SIGKILL);
  if (how == "exit") _exit(3);
  if (how == "exec") execlp("true", "true", nullptr);
  if (how == "hang") pause();
  if (how == "scribble") scribble();
  if (how == "fork") {
    if (fork() == 0) {
      fail();
      cudaGetLastError();
      cuInit(2); // in the child
      _exit(0);
    }
    wait(nullptr);
  }
  return 0;
}
"""
AT_ONCE, IN_THE_END, IN_THE_CHILD = (
    marked_lines(ENDINGS, f"// {mark}")[0] for mark in ("at once", "in the end", "in the child")
)


class Command(Checking):
    def build(self, *flags: str) -> None:
        self.write("a.cu", ENDINGS)
        self.cc(*flags, "a.cu", "-lcuda", "-o", "app")

    def counts(self, *arguments: str) -> dict[int, int]:
        findings = self.check(*arguments)["findings"]
        return {finding["locations"][0]["line"]: finding["count"] for finding in findings}

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return self.enterContext(
            subprocess.Popen(
                [HEDDLE, "check", "--json", "report.json", *arguments],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )

    def test_statuses(self) -> None:
        self.build()
        report = self.check("./app", "clean", status=7)
        self.assertEqual((report["version"], report["findings"]), (1, []))
        self.assertRegex(self.shown, r"\Aheddle check: no findings; checked 0 launches .*\n\Z")
        self.check("--error-exitcode", "42", "./app", "exit", status=42)
        report = self.check("--error-exitcode", "0", "./app", "exit", status=3)
        self.assertEqual(report["summary"]["exit_status"], 3)
        report = self.check("sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
        self.assertEqual(report["summary"]["signal"], signal.SIGTERM)
        self.assertIn("nothing was checked", self.shown)

    def test_every_ending_has_its_report(self) -> None:
        self.build()
        self.environment["ASAN_OPTIONS"] = "handle_segv=0:detect_leaks=0"
        for how in ("return", "crash", "kill", "exit", "exec"):
            with self.subTest(how):
                self.assertEqual(self.counts("./app", how), {AT_ONCE: 3, IN_THE_END: 1})
                self.assertEqual(self.shown.count("error: "), 2)
                self.assertIn(f"3 times: api-error at a.cu:{AT_ONCE}:3", self.shown)
        self.assertEqual(self.counts("./app", "fork"), {AT_ONCE: 4, IN_THE_END: 1, IN_THE_CHILD: 1})
        self.assertEqual(self.counts("./app", "scribble")[AT_ONCE], 1)
        self.assertIn("limit: the program overwrote some of the checker's counts", self.shown)

    def test_a_hang_hides_nothing_and_signals_reach_the_program(self) -> None:
        self.build()
        for number in (signal.SIGTERM, signal.SIGHUP):
            process = self.start("./app", "hang")
            assert process.stdout and process.stderr
            process.stdout.readline()
            self.assertIn("error: cuInit failed", process.stderr.readline())
            process.send_signal(number)
            self.assertEqual(process.wait(), 1)
            self.assertEqual(self.read_json()["summary"]["signal"], number)
            self.assertEqual(lines_of(self.read_json()), [AT_ONCE, IN_THE_END])

    def test_a_terminal_has_colour_and_its_keys_work(self) -> None:
        self.build()
        for no_color, has_colour in (("", True), ("1", False)):
            process, terminal = pty.fork()
            if process == 0:
                os.chdir(self.folder)
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                environment = self.environment | {"TERM": "xterm", "NO_COLOR": no_color}
                os.execve(HEDDLE, ["heddle", "check", "./app", "hang"], environment)
            shown = b""
            while b"help: " not in shown:
                shown += os.read(terminal, 4096)
            os.write(terminal, b"\x03")
            while b"; checked" not in shown:
                shown += os.read(terminal, 4096)
            self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]), 1)
            os.close(terminal)
            self.assertIn(b"ended by signal 2", shown)
            self.assertEqual(b"\x1b[1;31merror: " in shown, has_colour)

    def test_children_share_a_report_or_have_one_each(self) -> None:
        self.build()
        script = ["sh", "-c", 'app=$PWD/app; cd /; for i in 1 2; do "$app" exit 2>&- & done; wait']
        self.assertEqual(self.counts(*script), {AT_ONCE: 6, IN_THE_END: 2})
        self.assertEqual(self.shown.count("error: "), 2)
        self.assertIn("in 2 processes", self.shown)
        processes = self.call(HEDDLE, "check", "--json", "%%.%p", *script, status=1).stdout.split()
        self.assertEqual(
            {file.name for file in self.folder.glob("%.*")}, {f"%.{p}" for p in processes}
        )
        self.assertEqual(self.read_json(f"%.{processes[0]}")["findings"][0]["count"], 3)

    def test_the_variable_alone_checks_a_program(self) -> None:
        self.build()
        self.environment["HEDDLE_CHECK"] = "all"
        self.assertEqual(
            self.call("./app", "return").stderr,
            self.call(HEDDLE, "check", "./app", "return", status=1).stderr,
        )
        self.environment["HEDDLE_CHECK"] = "everything"
        self.assertIn(
            "HEDDLE_CHECK: 'everything' is not one of", self.call("./app", "clean", status=8).stderr
        )

    def test_a_program_without_lines_is_placed_by_function(self) -> None:
        self.build("-Xcompiler", "-g0")
        place = self.check("./app", "return")["findings"][0]["locations"][0]
        self.assertEqual((place["file"], place["line"]), ("app", 0))
        self.assertRegex(self.shown, r"\Aapp\(fail\+0x[0-9a-f]+\): error: ")

    def test_suppressions(self) -> None:
        self.build()
        self.check("--write-suppressions", "all.supp", "./app", "return")
        self.assertEqual(
            (self.folder / "all.supp").read_text(),
            "heddle-suppressions 1\n"
            "kind=api-error file=a.cu function=fail\nkind=api-error file=a.cu function=main\n",
        )
        report = self.check("--suppressions", "all.supp", "./app", "return", status=0)
        self.assertEqual((report["findings"], report["summary"]["suppressed"]), ([], 2))
        self.assertIn("no findings, 2 suppressed", self.shown)

        for entry, left in (
            ('function="f?i*"  # café', [IN_THE_END]),
            (f"file=*.cu line={IN_THE_END}", [AT_ONCE]),
            (f"function=main line={AT_ONCE}", [AT_ONCE, IN_THE_END]),
            ("kind=race", [AT_ONCE, IN_THE_END]),
            ("kind=api-* kernel=k", [AT_ONCE, IN_THE_END]),
        ):
            self.write("my: file", f"\ufeff# Ours\r\nheddle-suppressions 1\r\n\r\n{entry}")
            report = self.check("--suppressions", "my: file", "./app", "return")
            self.assertEqual(lines_of(report), left, entry)
        self.write("one", "heddle-suppressions 1\nfunction=fail")
        self.write("two", f"heddle-suppressions 1\nline={IN_THE_END}")
        self.check("--suppressions", "one", "--suppressions", "two", "./app", "return", status=0)

    def test_wrong_suppressions(self) -> None:
        heading = b"heddle-suppressions 1\n"
        for text, message in (
            (b"kind=race", "s:1:1: error: a file of suppressions begins with"),
            (b"heddle-suppressions 2", "s:1:21: unsupported: version 2"),
            ("heddle".encode("utf-16"), "s:1: error: the file is UTF-16"),
            (heading + b"\n kind=rase", "s:3:2: error: 'rase' is not one of out-of-bounds, "),
            (heading + b"name=\x1b", "'name=<U+001B>' is not FIELD=GLOB, where FIELD is one of"),
            (heading + b"file=a file=b", "s:2:8: error: 'file' is given twice"),
            (heading + b'file="a', "s:2:1: error: a quotation mark is not closed"),
            (heading + b"line=x", "'x' is not the number of a line"),
            (heading + b"file=", "'file' has no value"),
            (b"#" * (5 << 20), "larger than 4 MiB"),
        ):
            self.write("s", text)
            self.assertIn(message, self.failure(2, "check", "--suppressions", "s", "echo"))

    def test_wrong_command_lines(self) -> None:
        for arguments, message in (
            ("--checks memroy", "'memroy' is not one of all, memory, bounds, "),
            ("--color red", "'red' is not one of auto, always, never"),
            ("--deadlock-timeout 0", "is not a number of seconds"),
            ("--error-exitcode 256", "--error-exitcode"),
            ("--json no/r.json", "cannot write 'no/r.json': No such file"),
            ("--sarif .", "cannot write '.': Is a directory"),
            ("--suppressions none", "cannot read 'none': No such file"),
            ("--suppressions .", "cannot read '.': Is a directory"),
            ("./missing", "cannot run './missing': No such file"),
        ):
            self.assertIn(message, self.failure(2, "check", *arguments.split(), "echo"))
        self.write("a.cu", "wrong")
        self.assertNotIn("findings", self.failure(1, "check", "a.cu"))

    def test_choosing_checks(self) -> None:
        memory = ["bounds", "uninitialized", "leaks"]
        for options, checks in (
            ("", [*memory, "races", "sync", "device-pointers", "api-errors"]),
            ("--checks memory", memory),
            ("--no-leaks --checks memory --checks sync", ["bounds", "uninitialized", "sync"]),
            (
                "--checks uninitialized --same-value-races",
                [*memory[:2], "races", "same-value-races"],
            ),
            ("--checks no-bounds,no-races --allow-host-access", ["leaks", "sync", "api-errors"]),
        ):
            report = self.check(*options.split(), "true", status=0)
            self.assertEqual(report["summary"]["checks"], checks)

    def test_the_users_text_stays_text(self) -> None:
        name = 'a "b" #%é.cu'
        line = b"\t/* \x1b[2J \xe9 \xe6\xbc\xa2 */ cudaSetDevice(99);"
        self.write(name, b"int main() {\r\n" + line + b"\r\n  return 0;\r\n}\r\n")
        place = self.check("--sarif", "r.sarif", name)["findings"][0]["locations"][0]
        self.assertEqual((place["file"], place["line"], place["column"]), (name, 2, 19))
        self.assertEqual(place["source"], line.decode(errors="replace"))
        self.assertEqual(
            self.shown.splitlines()[1:3],
            [
                "    2 |         /* <U+001B>[2J <E9> 漢 */ cudaSetDevice(99);",
                "      |" + " " * 35 + "^ call: invalid device ordinal",
            ],
        )

        sarif = self.read_json("r.sarif")
        (run,) = sarif["runs"]
        (result,) = run["results"]
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual(
            (sarif["version"], result["ruleId"], rule["id"]), ("2.1.0", *["api-error"] * 2)
        )
        physical = result["locations"][0]["physicalLocation"]
        self.assertEqual(physical["region"], {"startLine": 2, "startColumn": 17})
        artifact = physical["artifactLocation"]
        self.assertEqual(artifact["uri"], "a%20%22b%22%20%23%25%C3%A9.cu")
        base = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"]
        self.assertEqual(unquote(base), f"file://{self.folder.resolve()}/")


if __name__ == "__main__":
    unittest.main()
