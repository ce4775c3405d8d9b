"""The packages, the manual page, the shells' completions and the CMake helper."""

import os
import pty
import re
import subprocess
import unittest

from workspace import BUILD, CHECKOUT, HEDDLE, PROGRAM, SANITIZER_FLAGS, Workspace

SHARE = BUILD / "share"


class Packages(Workspace):
    @unittest.skipIf(SANITIZER_FLAGS, "a sanitized build is not for packaging")
    def test_both_run_a_program_and_the_deb_displaces_nothing(self) -> None:
        tarball, deb = self.output(CHECKOUT / "packaging/package.sh", BUILD, "out").splitlines()
        self.write("a.cu", PROGRAM)
        moved = self.folder / "moved here"
        moved.mkdir()
        self.call("tar", "-xf", tarball, "--strip-components=1", "-C", moved)
        self.assertEqual(self.output(moved / "bin/heddle", "run", "a.cu"), "100\n")

        root = self.folder / "root"
        self.call("dpkg-deb", "--extract", deb, root)
        self.assertEqual(self.output(root / "usr/bin/heddle", "run", "a.cu"), "100\n")
        exposed = [
            file
            for file in root.rglob("*")
            if (file.is_symlink() or file.is_file())
            and not file.is_relative_to(root / "usr/lib/heddle")
        ]
        self.assertEqual([file for file in exposed if not file.exists()], [])
        self.assertCountEqual(
            [str(file.relative_to(root)) for file in exposed],
            [
                "etc/OpenCL/vendors/heddle.icd",
                "usr/bin/heddle",
                "usr/share/bash-completion/completions/heddle",
                "usr/share/cmake/heddle",
                "usr/share/doc/heddle",
                "usr/share/man/man1/heddle.1",
                "usr/share/zsh/vendor-completions/_heddle",
            ],
        )
        documents = root / "usr/share/doc/heddle"
        self.assertFalse(documents.resolve().is_relative_to(CHECKOUT))
        self.assertNotEqual(list((documents / "licences").iterdir()), [])
        self.assertIn(
            f"are in {documents.resolve()}\n", self.output(root / "usr/bin/heddle", "--help")
        )
        # The contributors' pages may link to the sources.
        pages = [
            p for p in documents.rglob("*.md") if p.stem not in ("architecture", "development")
        ]
        self.output("python3", CHECKOUT / "scripts/check_links.py", *pages)
        self.call("cp", "-r", documents / "examples", ".")
        self.environment["PATH"] = f"{root}/usr/bin:{self.environment['PATH']}"
        self.output("examples/effects/draw.sh", "--size", "16x16")
        checked = self.call("heddle", "check", "examples/checking/reverse.cu", status=1)
        self.assertIn("1 finding", checked.stderr)
        self.assertIn(checked.stderr.splitlines()[0], (documents / "docs/checking.md").read_text())

        driver = (root / "etc/OpenCL/vendors/heddle.icd").read_text().strip()
        self.assertTrue((root / driver.removeprefix("/")).is_file())

        depends = self.output("dpkg-deb", "--field", deb, "Depends")
        for package in ("libllvm22", "libdw1", "clang-22", "lld-22"):
            self.assertIn(package, depends)
        self.assertNotRegex(depends, r"libgl1|mesa|gdb|heddle|\$")


class Manual(Workspace):
    def test_it_has_every_option_and_variable_and_no_mistake(self) -> None:
        page = self.output(
            "groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=400n", SHARE / "man/man1/heddle.1"
        )
        for command in ([], ["check"], ["profile"], ["cc"], ["compile"], ["gen7", "run"]):
            text = self.output(HEDDLE, *command, "--help")
            self.assertEqual(
                set(re.findall(r"--[\w-]+|HEDDLE_\w+", text)) - set(re.findall(r"[\w-]+", page)),
                set(),
            )
        self.assertNotIn(str(BUILD.resolve()), page)
        self.assertRegex(page, r"HEDDLE_NVIDIA_DRIVER\s+The")


class Links(Workspace):
    def test_the_linter_finds_a_missing_file_or_heading(self) -> None:
        self.write("b.md", "# `heddle run`, again\n```\n# code\n```\n")
        self.write("a.md", "[a](b.md#heddle-run-again) `t[i](x)`\n[b](b.md#code)\n[c](c.md)\n")
        result = self.call("python3", CHECKOUT / "scripts/check_links.py", "a.md", status=1)
        self.assertEqual(
            result.stderr, "a.md:2: b.md has no heading for #code\na.md:3: there is no c.md\n"
        )


class Completion(Workspace):
    def bash(self, *words: str) -> list[str]:
        script = """source "$0"; COMP_WORDS=(heddle "$@") COMP_CWORD=$#
            _heddle; echo "${COMPREPLY[@]}" """
        file = SHARE / "bash-completion/completions/heddle"
        return self.output("bash", "-c", script, file, *words).split()

    def zsh(self, line: str) -> str:
        """What the line has become after a tab."""
        self.write(
            ".zshrc",
            """fpath=($FUNCTIONS $fpath); autoload compinit; compinit -u
            finish() { print -r -- $BUFFER >line; BUFFER=exit; zle accept-line }
            zle -N finish; bindkey '^B' finish; PS1=ready""",
        )
        variables = {"ZDOTDIR": str(self.folder), "FUNCTIONS": str(SHARE / "zsh/site-functions")}
        keyboard, terminal = pty.openpty()
        with subprocess.Popen(
            ["setsid", "--ctty", "--wait", "zsh", "--no-globalrcs", "-i"],
            cwd=self.folder,
            env=self.environment | variables | {"TERM": "vt100"},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
        ) as shell:
            os.close(terminal)
            try:
                shown = b""
                while b"ready" not in shown:
                    shown += os.read(keyboard, 4096)
                os.write(keyboard, f"heddle {line}\t\x02".encode())
                shell.wait(timeout=60)
            finally:
                os.close(keyboard)
        return (self.folder / "line").read_text().strip().removeprefix("heddle ")

    def test_bash(self) -> None:
        self.write("saxpy.cu", "")
        self.assertEqual(self.bash("c"), ["check", "cc", "compile", "cache"])
        self.assertEqual(self.bash("gen7", "run", "--tr"), ["--trace"])
        self.assertEqual(self.bash("check", "--threads", "2", "--sar"), ["--sarif"])
        self.assertEqual(self.bash("run", "--engine", ""), ["auto", "vector", "reference"])
        self.assertEqual(self.bash("run", "--gpu", "=", "h1"), ["h100"])
        self.assertEqual(self.bash("cc", "-rdc", ""), ["true", "false"])
        self.assertEqual(self.bash("run", "--explain", "saxp"), ["saxpy.cu"])
        self.assertEqual(self.bash("run", "./app", "--"), [], "those are the program's")

    def test_zsh(self) -> None:
        self.write("saxpy.cu", "")
        for typed, added in {
            "prof": "ile",
            "gen7 run --tr": "ace",
            "check --threads 2 --engine ref": "erence",
            "cc --use_f": "ast_math",
            "compile --spirv-version 1.4 --stag": "e=",
            "run --explain saxp": "y.cu",
            "run ./app --expl": "",
        }.items():
            self.assertEqual(self.zsh(typed), typed + added)


class CMakeHelper(Workspace):
    def test_a_finding_fails_a_test_that_passes_without_the_checker(self) -> None:
        self.write("leaky.cu", PROGRAM)
        self.cc("leaky.cu", "-o", "leaky")
        self.write(
            "CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.16)
            project(Leaky NONE)
            enable_testing()
            find_package(Heddle 0.1 REQUIRED)
            add_executable(leaky IMPORTED)
            set_target_properties(leaky PROPERTIES IMPORTED_LOCATION "${CMAKE_SOURCE_DIR}/leaky")
            add_test(NAME plain COMMAND leaky)
            heddle_add_checked_test(NAME strict COMMAND leaky)
            heddle_add_checked_test(NAME lenient OPTIONS --no-leaks COMMAND leaky argument)
            heddle_add_checked_test(NAME words COMMAND printf <%s> "a;b" "" OPTIONS --no-leaks)
            heddle_add_checked_test(NAME folder WORKING_DIRECTORY /usr COMMAND pwd)
            heddle_add_check_target(none CTEST_OPTIONS -R absent)
            heddle_add_check_target(all-strict CTEST_OPTIONS -R plain)
            heddle_add_check_target(all-lenient OPTIONS --no-leaks CTEST_OPTIONS -R plain)
            """,
        )
        plain_environment = dict(self.environment)
        self.enter_environment()
        self.call("cmake", "-B", "build", "-G", "Ninja")
        self.environment = plain_environment

        ctest = ["ctest", "--test-dir", "build", "--output-on-failure", "-R"]
        self.assertIn("failed out of 2", self.call(*ctest, "plain|lenient").stdout)
        self.assertIn("[leak]", self.call(*ctest, "strict", status=8).stdout)
        shown = self.call(*ctest, "words|folder", "--verbose").stdout
        self.assertIn("<a;b><>", shown)
        self.assertIn(": /usr\n", shown.rpartition("Test timeout")[2])
        self.call("cmake", "--build", "build", "--target", "none", status=1)
        self.call("cmake", "--build", "build", "--target", "all-lenient")
        result = self.call("cmake", "--build", "build", "--target", "all-strict", status=1)
        self.assertIn("leak", result.stderr)


if __name__ == "__main__":
    unittest.main()
