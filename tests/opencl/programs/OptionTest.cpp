#include "Programs.h"
#include "Routes.h"

using namespace harness;
using testing::HasSubstr;

namespace {

TEST(Options, DefineMacros) {
  EXPECT_EQ(resultOf(build(kernelGiving("A + B + C(3) + sizeof(D)"),
                           "-D A\t-DB=10\n-D \"C(x)=x * 100\" -DD=\\\"abc\\\"")),
            315);
  EXPECT_EQ(resultOf(build(kernelGiving("__FAST_RELAXED_MATH__"), "-cl-fast-relaxed-math")), 1);
  EXPECT_EQ(resultOf(build(kernelGiving("sizeof 1.0"), "-cl-single-precision-constant")), 4);
}

TEST(Options, AllOfTheSpecificationsAreTaken) {
  const std::string maths =
      "-cl-denorms-are-zero -cl-no-signed-zeros -cl-finite-math-only "
      "-cl-unsafe-math-optimizations -cl-fast-relaxed-math -cl-no-subgroup-ifp";
  const Program object =
      compiled("global int seven = 7; float half_of(float x) { float y[1] = {x}; return *y / 2; }" +
                   kernelGiving("half_of(seven) * 4"),
               maths + " -cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable -cl-mad-enable -g "
                       "-cl-strict-aliasing -cl-uniform-work-group-size -cl-kernel-arg-info -w "
                       "-Werror -cl-std=CL2.0");
  EXPECT_EQ(resultOf(linked({object}, maths.c_str())), 14);
}

TEST(Options, KeepTheQuotesOfACharacter) {
  EXPECT_EQ(resultOf(build(kernelGiving("A + B + C"), R"(-DA='a' -D B='\n' -DC='1 + 2')")), 110);
}

TEST(Options, WrongOnesAreNamed) {
  for (const char *option : {"-cl-fastest", "-D", "-I", "-cl-std=CL2.5", "-create-library", "-x",
                             "-load", "-Wl,-z", "@file", "-spir-std=9"}) {
    const Program program = programOf(kernelGiving("1"));
    EXPECT_EQ(tryBuild(program, option), CL_INVALID_BUILD_OPTIONS) << option;
    EXPECT_THAT(logOf(program), HasSubstr(option));
  }
  for (const char *option : {"-DA", "-cl-opt-disable", "-enable-link-options"}) {
    cl_int error = CL_SUCCESS;
    tryLink({compiled(kernelGiving("1"))}, option, error);
    EXPECT_EQ(error, CL_INVALID_LINKER_OPTIONS) << option;
  }
}

TEST(Options, ControlWarnings) {
  const std::string source = "#warning mind\n" + kernelGiving("1");
  // The second comes from the cache.
  for (int turn = 0; turn < 2; ++turn)
    EXPECT_THAT(logOf(build(source)), HasSubstr(":1:2: warning: mind"));
  EXPECT_EQ(logOf(build(source, "-w")), "");
  EXPECT_THAT(failureOf(programOf(source), "-Werror"), HasSubstr(":1:2: error: mind"));
}

TEST(Options, TheSystemsHeadersAreNotSearched) {
  EXPECT_THAT(failureOf(programOf("#include <stdio.h>")), HasSubstr("'stdio.h' file not found"));
}

TEST(Options, MacrosMayHaveAnyName) {
  EXPECT_EQ(resultOf(build(kernelGiving("half + sizeof(float) + M_PI + event_t + sizeof A"),
                           "-Werror -Dhalf=100 -Dfloat=double -DM_PI=10 -DA=\\\\ -UA -DA=1L "
                           "-Devent_t=1000")),
            1126);
}

TEST(Options, MixedPointersOnlyWarn) {
  const std::string source = "kernel void k(global int *out) { global float *f = out; *f = 2; }";
  const Program program = build(source);
  EXPECT_EQ(resultOf(program), 0x40000000);
  EXPECT_THAT(logOf(program), HasSubstr("warning: incompatible pointer types"));
  EXPECT_THAT(failureOf(programOf(source), "-Werror"), HasSubstr("error: incompatible pointer"));
}

TEST(Options, UniformGroupsStayInTheBinary) {
  const std::pair<const char *, cl_int> cases[] = {
      {"", CL_INVALID_WORK_GROUP_SIZE},
      {"-cl-std=CL2.0", CL_SUCCESS},
      {"-cl-std=CL3.0", CL_SUCCESS},
      {"-cl-std=CL3.0 -cl-uniform-work-group-size", CL_INVALID_WORK_GROUP_SIZE}};
  for (const auto &[options, outcome] : cases) {
    const Program program = build(loaded(binaryOf(build("kernel void k() {}", options))));
    EXPECT_EQ(enqueue(queue(), kernelOf(program, "k"), {{5}, {2}}), outcome) << options;
    check(clFinish(queue()));
  }
}

TEST(Options, ThoseOfAnObjectOrTheCommandStayInTheBinary) {
  const std::string source = kernelGiving("1");
  const auto describes = [](const Program &program) {
    return clGetKernelArgInfo(kernelOf(program, "k"), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr);
  };
  const heddle::File file = heddle::File::inMemory("source", source);
  for (const auto &[option, outcome] :
       {std::pair("-cl-kernel-arg-info", CL_SUCCESS), {"-w", CL_KERNEL_ARG_INFO_NOT_AVAILABLE}}) {
    EXPECT_EQ(describes(linked({loaded(binaryOf(compiled(source, option)))})), outcome);
    const std::string binary =
        outputOf({HEDDLE_COMMAND, "compile", option, "-x", "cl", file.procPath(), "-o"});
    EXPECT_EQ(describes(build(loaded(binary))), outcome);
  }
}

} // namespace
