#include "Programs.h"

using namespace harness;
using testing::HasSubstr;

namespace {

TEST(Linking, JoinsObjectsAndLibraries) {
  const std::string shared = "typedef struct { int a[3]; } S; inline int one() { return 1; }";
  const Program library =
      linked({compiled(shared + "constant int base = 100; static int own() { return 20; }"
                                "S grow(S s) { s.a[2] += own() + one(); return s; }"),
              compiled("kernel void add(global int *out, int more) { *out += more; }",
                       "-cl-std=CL1.1 -g")},
             "-create-library -enable-link-options");
  const Program object = compiled(shared + R"(
    extern constant int base; S grow(S); kernel void add(global int *, int);
    static int own() { return 3000; }
    kernel void k(global int *out) { S s = {{0, 0, base}}; *out = grow(s).a[2] + one(); add(out, own()); })");
  EXPECT_EQ(resultOf(linked({object, library})), 3122);
  const Program program = linked({loaded(binaryOf(library)), loaded(binaryOf(object))});
  EXPECT_EQ(resultOf(program), 3122);
  EXPECT_EQ(askText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "add;k");
}

TEST(Linking, EmbeddedHeadersIncludeEachOther) {
  const Program outer = programOf("#include \"../inner.h\"\n#define OUTER (INNER + 1)");
  const Program other = programOf("#define INNER 0");
  const char *names[] = {"a/outer.h", "inner.h", "inner.h"};
  for (const int value : {10, 20}) {
    const Program inner = programOf("#define INNER " + std::to_string(value));
    const Program program = programOf("#include <a/outer.h>\n" + kernelGiving("OUTER"));
    cl_program headers[] = {outer, inner, other};
    check(clCompileProgram(program, 0, nullptr, nullptr, 3, headers, names, nullptr, nullptr));
    EXPECT_EQ(resultOf(linked({program})), value + 1);
  }
}

TEST(Linking, AnotherUnitsFunctionWinsOverABuiltIn) {
  const std::string declared = "struct S { int a; }; int max(S); int mul24(int, int);";
  const Program user =
      compiled(declared + kernelGiving("max(S{5}) + mul24(2, 3)"), "-cl-std=CLC++");
  const Program own =
      compiled(declared + "int max(S s) { return s.a; } int mul24(int, int) { return 100; }",
               "-cl-std=CLC++");
  EXPECT_EQ(resultOf(linked({user, own})), 105);
}

TEST(Linking, ConstructsEveryUnitsVariables) {
  const std::string counter =
      "struct C { int n; C(int n) : n(n + 1) {} }; template <int n> int t() { return n; }";
  EXPECT_EQ(resultOf(linked(
                {compiled(counter + "C a(t<1>());", "-cl-std=CLC++"),
                 compiled(counter + "extern C a; C b(20 * t<1>());" + kernelGiving("a.n * b.n"),
                          "-cl-std=CLC++")})),
            42);
}

TEST(Linking, FaultsHavePlaces) {
  const Program user = compiled("int f(int);\n" + kernelGiving("f(1)"));
  const Program first = compiled("int f(int x) { return x; }");
  EXPECT_THAT(linkFailureOf({user}),
              HasSubstr("<source>:2:41: error: the function 'f' is used, and not defined"));
  EXPECT_THAT(
      linkFailureOf({user, first, compiled("\n\nint f(int x) { return 0; }")}),
      HasSubstr(
          "<source>:3:1: error: the function 'f' is defined twice; it is also at <source>:1:1"));
  EXPECT_THAT(linkFailureOf({user, user, first}), HasSubstr("the function 'k' is defined twice"));
  EXPECT_THAT(linkFailureOf({user, compiled("int f(float x) { return x; }")}),
              HasSubstr("<source>:2:41: error: the function 'f' is defined with another type"));
  EXPECT_THAT(linkFailureOf({user, compiled("constant int f = 1;")}),
              HasSubstr("<source>:2:41: error: the function 'f' is defined with another type"));
}

} // namespace
