#include "Programs.h"

using namespace harness;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace {

TEST(Diagnostics, EveryFaultHasItsPlace) {
  const std::pair<const char *, const char *> cases[] = {
      {"kernel void k() {\n  int a = b;\n}", "2:11: error: use of undeclared identifier 'b'"},
      {"int f(int);\nkernel void k() {\n  f(1);\n}",
       "3:3: error: the function 'f' is used, and not defined"},
      {"extern constant int v;\nkernel void k(global int *o) { *o = v; }",
       "2:37: error: the variable 'v' is used"},
      {"kernel void k() {\n  __asm__(\"nop\");\n}", "2:3: error: OpenCL has no inline assembly"},
      {"kernel void k() {\n  __builtin_readcyclecounter();\n}",
       "2:3: error: OpenCL has no operation"},
      {"float __heddle_f(void);\nkernel void k() { __heddle_f(); }",
       "2:19: error: the name '__heddle_f' is reserved"},
      {"kernel void k(global int *o) {\n  *o = dot(o, 1);\n}", "2:8: error: no matching function"},
      {"kernel void k(global int *o) {\n  __bf16 b = *o;\n}", "2:10: error: OpenCL has no reals"},
      {"\nvoid f(long double x) {}", "2:1: error: OpenCL has no reals"},
      {"kernel void k(long a) {\n  *(__attribute__((address_space(9))) int *)a = 1;\n}",
       "2:4: error: OpenCL has no address space 9"},
      {"\n__attribute__((intel_reqd_sub_group_size(5))) kernel void k() {}",
       "2:1: unsupported: sub-groups of 5"},
  };
  for (const auto &[source, message] : cases)
    EXPECT_THAT(failureOf(programOf(source)), StartsWith(std::string("<source>:") + message));
}

TEST(Diagnostics, ReadWriteImagesNeedVersionTwoAndNoSampler) {
  const auto reading = [](const std::string &sampler) {
    return programOf(
        "kernel void k(__read_write image2d_t image, sampler_t s, global float4 *o) {\n"
        "  *o = read_imagef(image, " +
        sampler + "(int2)0);\n}");
  };
  EXPECT_THAT(failureOf(reading("")), StartsWith("<source>:1:15: error: access qualifier"));
  for (const char *version : {"-cl-std=CL2.0", "-cl-std=CL3.0"}) {
    EXPECT_THAT(failureOf(reading("s, "), version), StartsWith("<source>:2:8: error: no matching"));
    EXPECT_EQ(tryBuild(reading(""), version), CL_SUCCESS);
  }
}

TEST(Diagnostics, NameNoTemporaryFile) {
  const Program header = programOf("\nint broken = ;");
  const Program program = programOf("#include \"in/a.h\"\nkernel void k() { FLT_MAX = 1; }");
  cl_program headers[] = {header};
  const char *names[] = {"in/a.h"};
  EXPECT_EQ(clCompileProgram(program, 0, nullptr, "", 1, headers, names, nullptr, nullptr),
            CL_COMPILE_PROGRAM_FAILURE);
  EXPECT_THAT(logOf(program),
              AllOf(HasSubstr("from <source>:1:\nin/a.h:2:"), HasSubstr("\n<source>:2:27: error"),
                    Not(HasSubstr("/tmp")), Not(HasSubstr("/proc"))));
}

TEST(Diagnostics, DeepNestingIsAnError) {
  EXPECT_THAT(
      failureOf(programOf(kernelGiving(std::string(5000, '(') + "1" + std::string(5000, ')')))),
      HasSubstr("bracket nesting level exceeded"));
  // This overflows clang's stack.
  EXPECT_THAT(failureOf(programOf(kernelGiving(std::string(200'000, '!') + "1"))),
              AllOf(HasSubstr("<source>:1:"), HasSubstr("code that clang fails on"),
                    Not(HasSubstr("/proc"))));
}

TEST(Sources, MayComeFromAnyEditor) {
  const std::string text = "\xef\xbb\xbf// caf\xe9\r\n#define TWO \\\r\n  2\r\n/* \xff */\r\n";
  EXPECT_EQ(resultOf(build(text + kernelGiving("TWO + __LINE__") + '\0', "-Werror")), 7);
  EXPECT_THAT(failureOf(programOf(text + "  oops")), StartsWith("<source>:5:3: error"));
}

TEST(Sources, MayHaveNoKernel) {
  EXPECT_EQ(ask<size_t>(clGetProgramInfo, build("// Nothing.\n"), CL_PROGRAM_NUM_KERNELS), 0U);
}

} // namespace
