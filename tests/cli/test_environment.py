"""heddle env, and the build systems that find Heddle through it."""

import shlex
import sys
import unittest

from workspace import BUILD, CUDA_HOME, HEDDLE, KERNEL, MAIN, PROGRAM, Workspace


class Variables(Workspace):
    def test_a_shell_gets_each_value_unharmed(self) -> None:
        odd = '/it\'s $(touch made) `here`\n"too"'
        self.environment["CPATH"] = odd
        script = f'eval "$({shlex.quote(str(HEDDLE))} env)"; printf %s "$CPATH"'
        self.assertEqual(self.output("sh", "-c", script), f"{CUDA_HOME}/include:{odd}")
        self.assertFalse((self.folder / "made").exists())
        self.assertIn("line break", self.failure(1, "env", "--plain"))

    def test_a_second_time_changes_nothing(self) -> None:
        first = self.output(HEDDLE, "env")
        self.enter_environment()
        self.assertEqual(self.output("heddle", "env"), first)

    def test_run_sets_the_same(self) -> None:
        wanted = set(self.output(HEDDLE, "env", "--plain").splitlines())
        self.assertLessEqual(wanted, set(self.output(HEDDLE, "run", "env").splitlines()))

    def test_other_toolkits_leave_the_search_paths(self) -> None:
        for name in ("include/cuda_runtime.h", "bin/nvcc", "lib64/libcudart.so"):
            self.write(f"toolkit/{name}", "")
        toolkit = self.folder / "toolkit"
        self.environment["PATH"] = f"{toolkit}/bin:/old/lib/heddle/cuda/bin:/usr/bin"
        self.environment["LD_LIBRARY_PATH"] = f"/mine:{toolkit}/lib64"
        self.enter_environment()
        self.assertEqual(self.environment["PATH"], f"{CUDA_HOME}/bin:/usr/bin")
        libraries = f"{CUDA_HOME}/lib64:{CUDA_HOME.with_name('opencl')}:/mine"
        self.assertEqual(self.environment["LD_LIBRARY_PATH"], libraries)

    def test_python_loads_the_runtime_by_nvidias_name(self) -> None:
        self.write("which.py", "import ctypes\nctypes.CDLL('libcudart.so.12').cudaFree\n")
        if self.is_sanitized:
            self.output(HEDDLE, "run", "test", "-e", CUDA_HOME / "lib64/libcudart.so.12")
            return
        used = self.files_used(HEDDLE, "run", sys.executable, "which.py")
        self.assertIn((BUILD / "lib/libheddle-cudart.so.1").resolve(), used)


class Nvcc(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.enter_environment()

    def test_scripts_can_read_its_version(self) -> None:
        lines = self.output("nvcc", "--version").splitlines()
        self.assertEqual(lines[3].split()[4:], ["12.8,", "V12.8.0"])
        self.assertIn("sm_80\n", self.output("nvcc", "--list-gpu-code"))

    def test_the_toolkits_other_programs_are_heddles_too(self) -> None:
        self.assertIn("Heddle", self.output(CUDA_HOME / "bin/nvlink", "--version"))
        refusal = self.call(CUDA_HOME / "bin/ptxas", "a.ptx", status=1)
        self.assertIn("unsupported: the toolkit's ptxas", refusal.stderr)

    def test_flags_come_from_variables_and_files(self) -> None:
        self.write("a.cu", PROGRAM)
        self.write("flags", "-DB=3")
        self.environment |= {"NVCC_PREPEND_FLAGS": "-DA=2", "NVCC_APPEND_FLAGS": "-DSTEP=A*B"}
        self.assertEqual(self.output("nvcc", "a.cu", "@flags", "-run"), "600\n")

    def test_a_makefile_may_name_a_toolkit_that_is_not_there(self) -> None:
        self.write("kernel.cu", KERNEL)
        self.write("main.cpp", "#include <cuda_runtime.h>\n" + MAIN)
        self.write(
            "Makefile",
            "app: main.cpp kernel.o\n"
            f"\t{self.host_linker} -I/absent/include $^ -L/absent/lib64 -lcudart -lcusparse -o $@\n"
            "kernel.o: kernel.cu\n"
            "\t$(CUDA_HOME)/bin/nvcc -arch sm_20 -c $<\n",
        )
        self.output("make")
        self.assertEqual(self.output("./app"), "100\n")

    def test_a_static_link_by_the_host_compiler_needs_no_run_path(self) -> None:
        self.write("a.cu", PROGRAM)
        self.output("nvcc", "-c", "a.cu")
        self.output(*self.host_linker.split(), "a.o", "-lcudart_static")
        self.environment = {}
        self.assertEqual(self.output("./a.out"), "100\n")

    def test_the_host_compiler_can_finish_a_source(self) -> None:
        self.write("a.cu", PROGRAM)
        self.output("nvcc", "-cuda", "-O2", "a.cu")
        self.output(*self.host_linker.split(), "a.cu.cpp.ii", "-lcudart")
        self.assertEqual(self.output("./a.out"), "100\n")

    def test_both_compilers_openmp_has_one_team(self) -> None:
        team = (
            "#include <omp.h>\n"
            "int OWN() { return omp_get_thread_num(); }\nint OTHER();\n"
            "int TEAM() {\n  int sum = 0;\n"
            "#pragma omp parallel num_threads(3) reduction(+ : sum)\n"
            "  sum += 10 * OWN() + OTHER();\n  return sum;\n}\n"
        )
        self.write("a.cu", team + "int gnuTeam();\nint main() { return TEAM() + gnuTeam(); }")
        self.write("b.cpp", team)
        self.output("nvcc", "-c", "a.cu", "-Xcompiler", "-fopenmp", "-DOWN=llvm,OTHER=gnu")
        self.output("g++", "-c", "b.cpp", "-fopenmp", "-DOWN=gnu", "-DOTHER=llvm", "-DTEAM=gnuTeam")
        for link in (["nvcc", "-lgomp"], [*self.host_linker.split(), "-fopenmp"]):
            self.output(*link, "a.o", "b.o", "-lcudart")
            self.call("./a.out", status=66)

    def test_a_program_from_nvidias_compiler_is_refused(self) -> None:
        self.write(
            "a.c",
            '__attribute__((section(".nv_fatbin"))) unsigned header[4] = {0xba55ed50, 0x100001};\n'
            "int main(void) { return 0; }",
        )
        self.output("gcc", "a.c")
        self.assertRegex(self.failure(1, "run", "./a.out"), "^[^\n]*built by nvcc.*rebuild it.*\n$")


if __name__ == "__main__":
    unittest.main()
