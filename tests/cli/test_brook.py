"""Brook through the commands: builds of several files, the tools, and files as users save them."""

import unittest

from workspace import CUDA_HOME, HEDDLE, Workspace

KERNELS = """\
typedef struct { float2 at; float mass; } Body;
kernel void scale(float a<>, float factor, out float b<>) {
  b = a * factor;
}
reduce void sum(float a<>, reduce float r<>) { r += a; }
kernel void weigh(Body b<>, out float m<>) { m = b.mass; }
"""
MAIN = """\
int main() {
  float data[4] = {1, 2, 3, 4}, total;
  float values<4>, scaled<4>;
  streamRead(values, data);
  scale(values, FACTOR, scaled);
  sum(scaled, total);
  printf("%g\\n", total);
}
"""
PROGRAM = KERNELS + MAIN.replace("FACTOR", "2")
CALLER = """\
#include "kernels.hpp"
int main() {
  const Body bodies[] = {{float2(0, 0), 3}, {float2(1, 1), 4}};
  brook::stream b = brook::stream::create<Body>(2), m = brook::stream::create<float>(2);
  float total;
  b.read(bodies);
  weigh(b, m);
  scale(m, 3, m.domain(0, 2));
  sum(m, total);
  std::cout << total << std::endl;
}
"""


class Building(Workspace):
    def test_a_program_runs_by_itself(self) -> None:
        self.cc("-Xcompiler=-Wall,-Wextra", "-DFACTOR=3", self.write("a.br", KERNELS + MAIN))
        self.assertEqual(self.output("./a.out"), "30\n")

    def test_macros_with_short_names_leave_the_headers_alone(self) -> None:
        letters = [f"-D{letter}=3" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
        self.cc(*letters, "-DFACTOR=T", self.write("a.br", KERNELS + MAIN))
        self.assertEqual(self.output("./a.out"), "30\n")

    def test_operators_that_are_absent_are_named(self) -> None:
        for name in ("streamStencil", "streamGroup", "streamDomain"):
            self.write("a.br", f"int main() {{ float a<4>, b<4>; {name}(a, b, 1); }}\n")
            self.assertIn(f"unsupported: {name}", self.failure(1, "cc", "-c", "a.br"))

    def test_objects_are_reproducible(self) -> None:
        self.write("a.br", PROGRAM)
        for name in ("1.o", "2.o"):
            self.cc("-g", "-G", "-c", "a.br", "-o", name)
        self.assertEqual((self.folder / "1.o").read_bytes(), (self.folder / "2.o").read_bytes())

    def test_sources_and_objects_call_each_others_kernels(self) -> None:
        self.write("kernels.br", KERNELS)
        self.write(
            "kernels.brh",
            "kernel void scale(float a<>, float, out float b<>);\n"
            "reduce void sum(float <>, reduce float r<>);\n",
        )
        self.write("factor.c", "float factor(void) { return 5; }\n")
        self.write(
            "main.br",
            '#include "kernels.brh"\nextern "C" float factor();\n#define FACTOR factor()\n' + MAIN,
        )
        self.cc("-c", "kernels.br", "factor.c")
        self.cc("-MMD", "-c", "main.br")
        self.assertIn("kernels.brh", (self.folder / "main.d").read_text())
        self.cc("main.o", "kernels.o", "factor.o", "-o", "app")
        self.assertEqual(self.output("./app"), "50\n")

    def test_cxx_calls_kernels_through_a_header(self) -> None:
        self.write("kernels.br", KERNELS)
        self.write("caller.cpp", CALLER)
        self.output(HEDDLE, "compile", "kernels.br", "-o", "kernels.hpp")
        self.cc("-shared", "kernels.br", "-o", "libkernels.so")
        self.cc("caller.cpp", self.folder / "libkernels.so", "-o", "app")
        self.assertEqual(self.output("./app"), "21\n")

        self.cc("-c", "kernels.br")
        libraries = CUDA_HOME / "lib64"
        flags = [f"-I{CUDA_HOME}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lbrook"]
        self.output(*self.host_linker.split(), "-Wall", "caller.cpp", "kernels.o", *flags)
        self.assertEqual(self.output("./a.out"), "21\n")

    def test_directives_kept_for_a_second_pass(self) -> None:
        self.write("a.bri", "#define POUND #\nPOUND include <stdio.h>\n" + PROGRAM)
        self.assertEqual(self.output(HEDDLE, "run", "a.bri"), "20\n")

    def test_files_as_editors_save_them(self) -> None:
        text = ("// caf\xe9\n" + PROGRAM).replace("\n", "\r\n").encode("latin-1")
        name = 'my "first"/prög ram.br'
        self.write(name, b"\xef\xbb\xbf" + text)
        self.assertEqual(self.output(HEDDLE, "run", name), "20\n")
        self.write(name, b"\xef\xbb\xbf" + text.replace(b"b = a *", b"b  =  a /* x */ *  &"))
        self.assertIn(f"{name}:4:22: error: ", self.failure(1, "run", name))

    def test_an_error_of_the_hosts_has_its_place(self) -> None:
        self.write("a.br", PROGRAM.replace("scale(values, 2,", "scale(data, 2,"))
        said = self.failure(1, "cc", "-c", "a.br")
        self.assertIn("a.br:11:3: error: no matching function for call to 'scale'", said)
        self.assertIn("a.br:2:6: note: candidate", said)
        self.assertFalse((self.folder / "a.o").exists())

    def test_a_packed_structure_is_refused(self) -> None:
        self.write(
            "a.br",
            "#pragma pack(1)\ntypedef struct { char c; float f; } S;\n"
            "kernel void k(S s<>, out float f<>) { f = s.f; }\n",
        )
        self.assertIn("no packing", self.failure(1, "cc", "-c", "a.br"))

    def test_deep_nesting_is_refused(self) -> None:
        for body in (
            "b = " + "(" * 9999 + "1" + ")" * 9999,
            "b = 1" + "+b" * 9999,
            "if (b) " * 9999,
        ):
            self.write("a.br", f"kernel void k(out float b<>) {{ {body}; }}\n")
            self.assertIn("at most", self.failure(1, "compile", "a.br"))

    def test_compile_writes_one_kernels_ptx(self) -> None:
        self.write("a.br", KERNELS)
        ptx = self.output(HEDDLE, "compile", "--entry", "sum", "--target", "ptx", "a.br", "-o", "-")
        self.assertIn(".entry _Z3sum", ptx)
        self.assertNotIn("scale", ptx)


class Tools(Workspace):
    def test_check_names_the_stream_and_the_lines(self) -> None:
        self.write("a.br", PROGRAM.replace("streamRead(values, data);", ""))
        self.call(HEDDLE, "check", "--json", "found.json", "a.br", status=1)
        finding = self.read_json("found.json")["findings"][0]
        self.assertEqual(
            (finding["kind"], finding["kernel"], finding["object"]),
            ("uninitialized", "scale", "values"),
        )
        self.assertEqual(finding["locations"][0]["line"], 2)

    def test_streams_that_exit_leaves_are_no_leaks(self) -> None:
        self.write("a.br", PROGRAM.replace("total);\n}", "total); exit(0); }"))
        self.assertEqual(self.call(HEDDLE, "check", "a.br").stdout, "20\n")

    def test_profile_counts_at_the_kernels_lines(self) -> None:
        self.write("a.br", PROGRAM)
        self.assertEqual(self.call(HEDDLE, "profile", "--json", "p.json", "a.br").stdout, "20\n")
        kernels = {k["name"]: k for k in self.read_json("p.json")["kernels"]}
        self.assertEqual(kernels.keys(), {"scale", "sum"})
        self.assertEqual(kernels["scale"]["counters"]["global_load_requests"], 1)
        places = {(line["file"].split("/")[-1], line["line"]) for line in kernels["scale"]["lines"]}
        self.assertLessEqual({("a.br", 2), ("a.br", 3)}, places)

    @unittest.skipIf(Workspace.is_sanitized, "a sanitizer does not work under gdb")
    def test_debug_stops_at_an_element(self) -> None:
        self.write("a.br", PROGRAM)
        commands = ["break scale if indexof.x == 2", "break a.br:13", "run", "backtrace"]
        commands += ["continue", "stream scaled"]
        arguments = [word for command in commands for word in ("-ex", command)]
        said = self.call(HEDDLE, "debug", "--batch", *arguments, "a.br").stdout
        self.assertRegex(said, r"#0  scale \(a=3, factor=2, b=.*a\.br:3\n")
        self.assertNotIn("#1 ", said)
        self.assertIn("2.00 4.00 6.00 8.00", said)


if __name__ == "__main__":
    unittest.main()
