"""heddle cc: its command lines, its outputs and its messages."""

import shlex
import unittest

from workspace import BUILD, HEDDLE, KERNEL, MAIN, PROGRAM, Workspace


class CommandLine(Workspace):
    def plan(self, line: str) -> list[list[str]]:
        """The commands that it would run, without the scratch folder's changing name."""
        result = self.call(HEDDLE, "cc", "--dryrun", *shlex.split(line))
        return [
            [word for word in shlex.split(command.removeprefix("#$")) if "/tmp/heddle-" not in word]
            for command in result.stderr.splitlines()
            if "=" not in command.split()[1]
        ]

    def test_spellings_agree(self) -> None:
        short = self.plan(
            "a.cu -o app -Ione -Itwo -DA=1 -DB -include pre.h -Llib -lm -O3 -g -G -std=c++14 "
            "-Xcompiler -Wall -Xcompiler -fPIC -Xlinker -z -Xlinker now -use_fast_math -shared"
        )
        long = (
            "a.cu --output-file=app --include-path one,two --define-macro=A=1,B --pre-include "
            "pre.h --library-path lib --library=m --optimize 3 --debug --device-debug --std c++14 "
            "--compiler-options '-Wall -fPIC' --linker-options=-z,now --use_fast_math --shared"
        )
        self.assertEqual(len(short), 3)
        self.assertEqual(self.plan(long), short)
        self.write("options.txt", "\ufeff" + long.replace(" --", "\r\n--"))
        self.assertEqual(self.plan("--options-file options.txt"), short)

    def test_flags_for_nvidias_tools_change_nothing(self) -> None:
        self.assertEqual(
            self.plan(
                "a.cu -arch=sm_90a -arch native -code sm_52,compute_52 -lineinfo -m64 -rdc=false "
                "-gencode 'arch=compute_70,code=[sm_70,compute_70]' -Xptxas -v,-O3 --threads 0 "
                "--generate-code=arch=compute_80,code=sm_80 -cudart static "
                "-prec-div=false -lcudart -Wno-deprecated-gpu-targets"
            ),
            self.plan("a.cu"),
        )

    def test_commas_inside_a_value_stay(self) -> None:
        device, host, _ = self.plan(
            r"""a.cu '-DT=pair<a,b>,S="x,y",E=1\,2' -Xcompiler -fsanitize=a,b,-Wl,-z,now"""
        )
        self.assertLessEqual({"-DT=pair<a,b>", '-DS="x,y"', "-DE=1,2"}, set(device))
        self.assertLessEqual({"-fsanitize=a,b", "-Wl,-z,now"}, set(host))

    def test_wrong_ones_are_named(self) -> None:
        self.write("a.cu", PROGRAM)
        self.write("loop.txt", "-optf loop.txt")
        for line, message in {
            "a.cu --frobnicate": "error: unknown option '--frobnicate'",
            "a.cu -fPIC": "goes after -Xcompiler",
            "a.cu -o": "'-o' needs a value",
            "a.cu -c=1": "takes no value",
            "a.cu -std=c++18": "'c++18' is not one of",
            "a.cu -arch=gfx90": "'gfx90' is not a GPU architecture",
            "a.cu -gencode sm_80": "is not of the form",
            "a.cu -o ./a.cu": "would overwrite the input",
            "a.cu a.cu -c -o a.o": "-o can name only one",
            "a.cu -optf loop.txt": "does one name itself",
            "absent.cu": "cannot read 'absent.cu'",
            "loop.txt": "name it with -x",
            "-O2": "nothing to compile",
            "a.cu --optix-ir": "unsupported: the option '--optix-ir'",
        }.items():
            with self.subTest(line):
                self.assertIn(message, self.failure(2, "cc", *line.split()))
        self.assertEqual((self.folder / "a.cu").read_text(), PROGRAM)


class Outputs(Workspace):
    def test_every_kind_of_input_links_and_runs_by_itself(self) -> None:
        self.write("kernel.cu", KERNEL)
        self.write("other/kernel.cu", "int two() { return 2; }")
        self.write("three.c", "int three(void) { int class = 3; return class; }")
        self.write("five.cpp", '#include <string>\nint five() { return std::stoi("5"); }')
        self.write("seven.cpp", "int seven() { return 7; }")
        declarations = 'int two(), five(), seven(); extern "C" int three();\n'
        self.write("main.cpp", "#include <cuda_runtime.h>\n" + declarations + MAIN)
        self.call("g++", "-c", "five.cpp", "seven.cpp")
        self.cc("-lib", "seven.o", "-o", "libseven.a")
        self.cc(
            *["main.cpp", "kernel.cu", "other/kernel.cu", "three.c", "five.o", "-L.", "-lseven"],
            *["-DSTEP=two()*three()*five()*seven()", "-std=c++11"],
        )
        self.environment = {}
        self.assertEqual(self.output("./a.out"), "21000\n")

    def test_others_link_its_objects_and_libraries(self) -> None:
        self.write("kernel.cpp", KERNEL)
        self.write("main.cpp", MAIN)
        self.cc("-x", "cu", "-c", "kernel.cpp", "-Xcompiler", "-fPIC")
        self.cc("-shared", "kernel.o", "-o", "libkernel.so")
        runtime = [f"-L{BUILD}/lib/heddle/cuda/lib64", "-lcudart", f"-Wl,-rpath,{BUILD}/lib"]
        for inputs in (["kernel.o", *runtime], ["./libkernel.so"]):
            self.call(*self.host_linker.split(), "main.cpp", *inputs)
            self.assertEqual(self.output("./a.out"), "100\n")

    def test_rules_name_the_headers_of_both_passes(self) -> None:
        self.write("on device.h", "")
        self.write("host.h", "")
        self.write(
            "a.cu", '#ifdef __CUDA_ARCH__\n#include "on device.h"\n#else\n#include "host.h"\n#endif'
        )
        self.cc("-c", "a.cu", "-o", "out$.o", "-MMD", "-MP", "-MF", "rule")
        self.assertEqual(
            (self.folder / "rule").read_text(),
            "out$$.o: a.cu \\\n  host.h \\\n  on\\ device.h\n\nhost.h:\n\non\\ device.h:\n",
        )
        self.assertRegex(self.cc("-M", "a.cu"), r"(?s)^a\.o: a\.cu .*/cuda_runtime\.h.* host\.h")

    def test_preprocessing_shows_the_macros(self) -> None:
        self.write("a.cu", "RESULT __CUDA_ARCH__ __CUDACC__ MINE THEIRS\n")
        text = self.cc("-E", "a.cu", "-DMINE=5", "-Xcompiler", "-DTHEIRS=6")
        self.assertIn("RESULT 800 1 5 6\n", text)

    def test_every_dialect_compiles_without_a_warning(self) -> None:
        self.write("a.cu", PROGRAM)
        for year in ("03", "14", "20"):
            self.cc("-c", "a.cu", f"-std=c++{year}", "-Xcompiler", "-Wall,-Wextra,-pedantic")

    def test_fmad_decides_whether_products_fuse(self) -> None:
        self.write(
            "a.cu",
            """__global__ void k(float a) { printf("%a\\n", a * a - 1); }
            int main() { k<<<1, 1>>>(1 + 0x1p-12f); return cudaDeviceSynchronize(); }""",
        )
        self.assertEqual(self.output(HEDDLE, "run", "a.cu"), "0x1.0008p-11\n")
        self.assertEqual(self.output(HEDDLE, "run", "--cc=-fmad=false", "a.cu"), "0x1p-11\n")

    def test_sources_as_users_save_them(self) -> None:
        text = "// Jos\xe9\n#define STEP \\\n 3\n" + PROGRAM
        name = "my files/it's $x #1.CU"
        self.write(name, b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1"))
        self.cc(name, "-o", "my app")
        self.assertEqual(self.output("./my app"), "300\n")
        self.assertEqual(self.output(HEDDLE, "run", name), "300\n")


class Messages(Workspace):
    def test_an_error_shows_once_at_its_line_and_leaves_no_object(self) -> None:
        for body, message in {
            "__global__ void k() { absent = 1; }": r"a\.cu:2:23: error: .*'absent'",
            "#ifndef __CUDA_ARCH__\n#error host\n#endif": r"a\.cu:3:2: error: host",
            "#ifdef __CUDA_ARCH__\n#error device\n#endif": r"a\.cu:3:2: error: device",
            '__global__ void k() { asm("frob.b32;"); }': r"a\.cu:2:\d+: .*frob",
            "#include <cudnn.h>": r"(?s)a\.cu:2:.*unsupported: Heddle has no <cudnn.h>",
        }.items():
            with self.subTest(body):
                self.write("a.cu", f"\n{body}\n")
                text = self.failure(1, "cc", "-c", "a.cu")
                self.assertRegex(text, message)
                self.assertEqual(text.count("a.cu:"), 1, text)
                self.assertFalse((self.folder / "a.o").exists())

    def test_a_program_may_ask_for_a_header_that_heddle_lacks(self) -> None:
        asking = "#if __has_include(<{0}>)\n#include <{0}>\n#endif\n"
        self.write("a.cu", asking.format("nvml.h") + asking.format("cudnn.h"))
        self.cc("-c", "a.cu")

    def test_a_warning_shows_once(self) -> None:
        self.write("a.cu", "#warning both\n#ifndef __CUDA_ARCH__\n#warning host\n#endif\n")
        text = self.call(HEDDLE, "cc", "-c", "a.cu").stderr
        places = [line.split(" ")[0] for line in text.splitlines() if not line.startswith(" ")]
        self.assertEqual(places, ["a.cu:1:2:", "a.cu:3:2:"])
        self.cc("-c", "-w", "a.cu")
        self.assertIn("error: both", self.failure(1, "cc", "-c", "-Werror", "all-warnings", "a.cu"))

    def test_a_failed_link_names_the_library_that_heddle_lacks(self) -> None:
        self.write("a.c", "int cusparseInit(void); int main(void) { return cusparseInit(); }")
        self.assertRegex(
            self.failure(1, "cc", "a.c", "-lcusparse"),
            "(?s)undefined symbol: cusparseInit.*unsupported: NVIDIA's library cusparse",
        )


if __name__ == "__main__":
    unittest.main()
