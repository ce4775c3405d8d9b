// OpenCL C that is compiled ahead of time and then run, where SPIR-V has no plain spelling for it.

#include "Assembly.h"
#include "support/Installation.h"
#include "support/Process.h"

using namespace harness;
using testing::ElementsAre;

namespace {

std::string compileAhead(const std::string &source, const std::vector<std::string> &options) {
  const heddle::TemporaryDirectory folder;
  heddle::writeFile(folder.path() / "in.cl", source);
  std::vector<std::string> command{"heddle", "compile", folder.path() / "in.cl", "-o",
                                   folder.path() / "out.spv"};
  command.insert(command.end(), options.begin(), options.end());
  if (const heddle::ProcessResult result = heddle::runProcess(command); result.status != 0)
    throw std::runtime_error(result.output);
  return heddle::readFile(folder.path() / "out.spv");
}

Program throughSpirV(const std::string &source, const std::string &standard = "CL3.0") {
  return build(programOfIl(compileAhead(source, {"-cl-std=" + standard})));
}

/// Runs the kernel `k` as one group.
std::vector<int> resultsOf(cl_program program, size_t count, size_t items = 1) {
  const Buffer<int> out(count);
  run(program, "k", {.global = {items}, .local = {items}}, out);
  return out.read();
}

TEST(RoundTrip, OfATableThatNoOneInstructionHolds) {
  std::string numbers;
  for (int index = 0; index < 70'000; ++index)
    numbers += std::to_string(index * 3) + ",";
  const Program program =
      throughSpirV("constant struct { char c; int v[70000]; } t = {9, {" + numbers + R"(}};
    kernel void k(global int *out) { out[get_global_id(0)] = t.v[69999 - 32768 * get_global_id(0)] + t.c; })");
  EXPECT_THAT(resultsOf(program, 3, 3), ElementsAre(210'006, 111'702, 13'398));
}

TEST(RoundTrip, OfAddressesInInitialValuesAndOfStructures) {
  const Program program = throughSpirV(R"(
    typedef struct __attribute__((packed)) { char tag; long value; } Tight;
    typedef union { float real; int3 words; } Either;
    typedef struct { int count; int rest[0]; } Open;
    int cells[4] = {1, 2, 3, 4};
    global int *places[] = {cells, cells + 2};
    constant char *constant names[] = {"ab", "cd"};
    Tight next(Tight t) { ++t.value; return t; }
    kernel void k(global int *out) {
      int i = get_global_id(0) + 1, zeros[2000] = {0};
      Tight t = {1, 40};
      Either e = {1.0f};
      out[0] = *places[i] + zeros[i];
      out[1] = names[i][i];
      out[2] = next(next(t)).value + t.value;
      out[3] = e.words.x;
      out[4] = ((global Open *)cells)->rest[i];
      __builtin_memmove(cells + 1, cells, 12);
      out[5] = cells[3];
    })");
  EXPECT_THAT(resultsOf(program, 6), ElementsAre(3, 'd', 82, 0x3f800000, 3, 3));
}

TEST(RoundTrip, OfTheExtensionsOfGroups) {
  const Program program = throughSpirV(R"(
    __attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out) {
      local int tile[4];
      int id = get_local_id(0);
      int product = work_group_reduce_mul(id < 3 ? id + 2 : 1);
      intel_sub_group_block_write((global uint *)out + 8 * get_sub_group_id(),
                                  intel_sub_group_shuffle_down(id, 100 + id, 1));
      barrier(CLK_GLOBAL_MEM_FENCE);
      event_t copy = async_work_group_copy_2D2D(tile, 0, out, 6, 4, 2, 2, 8, 2, 0);
      wait_group_events(1, &copy);
      out[id] = id < 4 ? tile[id] : product;
    })");
  EXPECT_THAT(resultsOf(program, 16, 16),
              ElementsAre(7, 100, 15, 108, 24, 24, 24, 24, 24, 24, 24, 24, 24, 24, 24, 24));
}

TEST(RoundTrip, OfConstructorsAndTemplates) {
  const Program program = throughSpirV(R"(
    template <typename T> struct Box { T value; Box(T v) : value(v * v) {} ~Box() { value = 0; } };
    int seed = 7;
    Box<int> box(seed);
    kernel void k(global int *out) { out[0] = box.value + Box<float>(2).value; })",
                                       "CLC++");
  EXPECT_THAT(resultsOf(program, 1), ElementsAre(53));
}

TEST(RoundTrip, KeepsWhatIsKnownOfArguments) {
  const Program program = throughSpirV(R"(
    typedef float real;
    kernel void k(global const uint4 *restrict in, local real *tile, write_only image3d_t to) {})");
  const Kernel kernel = kernelOf(program, "k");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "uint4*");
  EXPECT_EQ(ask<cl_bitfield>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_NAME), "real*");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "tile");
  EXPECT_EQ(ask<cl_uint>(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

TEST(RoundTrip, OfUnitsThatCallEachOthersKernels) {
  std::vector<Program> units;
  for (const char *source :
       {"kernel void fill(global int *, int); kernel void k(global int *out) { fill(out, 5); }",
        "kernel void fill(global int *out, int value) { out[0] = value; }"})
    check(clCompileProgram(units.emplace_back(programOfIl(compileAhead(source, {"-c"}))), 0,
                           nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  const std::vector<cl_program> handles(units.begin(), units.end());
  const Program program =
      create(clLinkProgram, context(), 0, nullptr, "", 2, handles.data(), nullptr, nullptr);
  EXPECT_THAT(resultsOf(program, 1), ElementsAre(5));
}

TEST(RoundTrip, ThroughTheBackEndOfLlvm) {
  const heddle::File source = heddle::File::inMemory("source", R"(
    constant float weights[] = {1, 4, 9, 16};
    kernel void k(global int *out) {
      local int total;
      volatile long16 wide = 5;
      int id = get_local_id(0);
      if (id == 0)
        total = (size_t)&wide % 128;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(&total, convert_int_sat(sqrt(weights[id])));
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = total * 100 + max(id, 2) * 10 + wide.sf;
    })");
  for (const char *level : {"-O0", "-O2"}) {
    const heddle::File module = heddle::File::inMemory("module");
    const heddle::ProcessResult result = heddle::runProcess(
        {heddle::installation::clangPath(), "-cc1", "-triple", "spirv64", "-emit-obj", level,
         "-finclude-default-header", "-fdeclare-opencl-builtins", "-fno-temp-file", "-o",
         module.procPath(), "-x", "cl", source.procPath()});
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(resultsOf(build(programOfIl(module.read().value_or(""))), 4, 4),
                ElementsAre(1025, 1025, 1025, 1035));
  }
}

TEST(RoundTrip, OfOneKernelAsABinary) {
  const std::string binary =
      compileAhead("kernel void other() {} kernel void k(global int *out) { out[0] = N; }",
                   {"--target=host", "--entry=k", "-DN=6"});
  const size_t size = binary.size();
  const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  cl_device_id only = device();
  const Program program =
      build(create(clCreateProgramWithBinary, context(), 1, &only, &size, &bytes, nullptr));
  EXPECT_EQ(askText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_THAT(resultsOf(program, 1), ElementsAre(6));
}

} // namespace
