// Kernels' arguments, and what the API tells of them.

#include "Harness.h"

using namespace harness;
using testing::ElementsAre;

namespace {

TEST(Kernels, TakeValuesOfEveryShape) {
  struct Mixed {
    cl_char tag;
    cl_double4 wide;
    cl_short3 narrow;
  };
  const Program program = build(R"(
    typedef struct { char tag; double4 wide; short3 narrow; } Mixed;
    kernel void take(char a, long16 b, uchar3 c, Mixed d, short e, float3 f, constant int *g,
                     global long *out) {
      d.tag += get_global_id(0);
      if (get_global_id(0) == 2)
        vstore8((long8)(a, b.sf, c.z, d.tag + d.wide.w, d.narrow.z, e, f.z, g[c.x]), 0, out);
    })");
  const Buffer<cl_long> out(8);
  cl_long16 longs{};
  longs.s[15] = 1LL << 50;
  run(program, "take", {{4}}, cl_char{-1}, longs, cl_uchar3{{1, 2, 200}},
      Mixed{10, {{1, 2, 3, 4}}, {{5, 6, -7}}}, cl_short{-300}, cl_float3{{1, 2, 3}},
      Buffer<int>({8, 9}), out);
  EXPECT_THAT(out.read(), ElementsAre(-1, 1LL << 50, 200, 16, -7, -300, 3, 9));
}

TEST(Kernels, LocalArgumentsLieApartAndAligned) {
  const Program program = build(R"(
    kernel void fill(local char *bytes, local long16 *wide, global int *out) {
      local char own[3];
      int id = get_local_id(0);
      own[id] = 1; bytes[id] = 10 + id; wide[id] = 100 * id;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = own[2 - id] + bytes[2 - id] + wide[2 - id].s7 + (size_t)wide % 128;
    })");
  const Buffer<int> out(3);
  run(program, "fill", {{3}, {3}}, Local{3}, Local{3 * 128}, out);
  EXPECT_THAT(out.read(), ElementsAre(213, 112, 11));
}

TEST(Kernels, CallEachOtherAndMayHaveAnyName) {
  const Program program = build(R"(
    typedef struct { int step[2]; } Steps;
    kernel void memset(global float *v, local float *t, Steps s) {
      t[get_local_id(0)] = s.step[1]++;
      barrier(CLK_LOCAL_MEM_FENCE);
      v[get_global_id(0)] += t[0];
    }
    kernel void fmaf(global float *v, local float *t, Steps s) {
      memset(v, t, s);
      memset(v, t + 2, s);
      v[get_global_id(0)] = fma(v[get_global_id(0)], t[0], 1);
    })");
  const Buffer<float> values({1, 2});
  run(program, "memset", {{2}, {2}}, values, Local{16}, cl_int2{{0, 10}});
  run(program, "fmaf", {{2}, {2}}, values, Local{16}, cl_int2{{0, 2}});
  EXPECT_THAT(values.read(), ElementsAre(31, 33));
}

TEST(Kernels, DescribeThemselves) {
  const Program program = build(R"(
    typedef read_write image2d_array_t Stack;
    __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
    kernel void k(global const float4 *restrict in, local volatile unsigned int *tile, Stack stack,
                  write_only pipe int sink, constant char *text, sampler_t how) {})",
                                "-cl-std=CL3.0 -cl-kernel-arg-info");
  const Kernel kernel = kernelOf(program, "k");
  EXPECT_EQ(askText(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
  EXPECT_THAT(askList<size_t>(clGetKernelWorkGroupInfo, kernel, device(),
                              CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
              ElementsAre(4, 2, 1));
  const auto qualifiers = [&](cl_uint index) {
    return ask<cl_ulong>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  };
  const auto number = [&](cl_uint index, cl_uint query) {
    return ask<cl_uint>(clGetKernelArgInfo, kernel, index, query);
  };
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_NAME), "uint*");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel, 5, CL_KERNEL_ARG_NAME), "how");
  EXPECT_EQ(qualifiers(0), CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(qualifiers(1), CL_KERNEL_ARG_TYPE_VOLATILE);
  EXPECT_EQ(qualifiers(3), CL_KERNEL_ARG_TYPE_PIPE);
  EXPECT_EQ(number(1, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_LOCAL);
  EXPECT_EQ(number(4, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EXPECT_EQ(number(2, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_READ_WRITE);
  EXPECT_EQ(number(3, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

} // namespace
