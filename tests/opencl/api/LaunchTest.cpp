// Ranges, work-groups, arguments and faults.

#include "Commands.h"

using namespace harness;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr const char *indices = R"(
  kernel void indices(global ulong *out) {
    global ulong *row = out + 25 * get_global_linear_id();
    *row++ += get_work_dim();
    for (uint axis = 0; axis < 3; ++axis) {
      *row++ = get_global_id(axis);
      *row++ = get_global_size(axis);
      *row++ = get_global_offset(axis);
      *row++ = get_group_id(axis);
      *row++ = get_num_groups(axis);
      *row++ = get_local_id(axis);
      *row++ = get_local_size(axis);
      *row++ = get_enqueued_local_size(axis);
    }
  })";

std::vector<cl_ulong> expectedIndices(Range range) {
  const size_t dimensions = range.global.size();
  range.global.resize(3, 1);
  range.local.resize(3, 1);
  range.offset.resize(3, 0);
  std::vector<cl_ulong> rows;
  for (size_t item = 0; item < range.global[0] * range.global[1] * range.global[2]; ++item) {
    rows.push_back(dimensions);
    for (size_t axis = 0, rest = item; axis < 3; rest /= range.global[axis++]) {
      const size_t global = range.global[axis], local = range.local[axis], id = rest % global;
      rows.insert(rows.end(), {range.offset[axis] + id, global, range.offset[axis], id / local,
                               (global + local - 1) / local, id % local,
                               std::min(local, global - id / local * local), local});
    }
  }
  return rows;
}

TEST(Launch, GivesEachWorkItemItsIndices) {
  const Program program = build(indices, "-cl-std=CL3.0");
  std::vector<Range> ranges{{{64}, {32}},
                            {{100}, {32}, {1ULL << 40}},
                            {{5}, {64}},
                            {{1, 70000}, {1, 1}},
                            {{1, 2, 131073}, {1, 1, 2}, {7, 8, 9}}};
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  while (ranges.size() < 40) {
    Range &range = ranges.emplace_back();
    for (unsigned axes = 1 + (random() % 3); axes != 0; --axes) {
      range.global.push_back(1 + (random() % 20));
      range.local.push_back(1 + (random() % 9));
      range.offset.push_back(random() % 3 * 1000);
    }
  }
  for (const Range &range : ranges) {
    const std::vector<cl_ulong> expected = expectedIndices(range);
    const Buffer<cl_ulong> out(expected.size());
    run(program, "indices", range, out);
    EXPECT_TRUE(out.read() == expected) << testing::PrintToString(range.global) << " in groups of "
                                        << testing::PrintToString(range.local);
  }
}

TEST(Launch, ChoosesAWorkGroupThatFillsTheLanes) {
  const auto chosen = [](const char *options, const std::vector<size_t> &global) {
    const Buffer<cl_uint> out(3);
    run(build(R"(kernel void k(global uint *out) {
                   if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
                     for (int axis = 0; axis < 3; ++axis) out[axis] = get_local_size(axis);
                 })",
              options),
        "k", {global}, out);
    return out.read();
  };
  EXPECT_THAT(chosen("", {1 << 24}), ElementsAre(256, 1, 1));
  EXPECT_THAT(chosen("", {1920, 4096}), ElementsAre(240, 1, 1));
  EXPECT_THAT(chosen("", {4, 8, 1 << 17}), ElementsAre(4, 8, 8));
  // A prime. Only OpenCL C 2.0 lets the last group be smaller.
  EXPECT_THAT(chosen("", {4000037}), ElementsAre(1, 1, 1));
  EXPECT_THAT(chosen("-cl-std=CL2.0", {4000037}), ElementsAre(256, 1, 1));
}

TEST(Launch, RunsEachWorkItemOnceInGroupsThatTheKernelCannotSee) {
  const Program program = build(R"(
    kernel void blind(global uint *out) { out[get_global_id(0) - 5] += get_global_size(0); }
    kernel void meets(global uint *out) {
      local uint members;
      members = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&members);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = members;
    })");
  constexpr cl_uint prime = 100003;
  const Buffer<cl_uint> out(prime);
  run(program, "blind", {{prime}, {}, {5}}, out);
  EXPECT_THAT(out.read(), Each(prime));
  run(program, "meets", {{prime}}, out);
  EXPECT_THAT(out.read(), Each(1));
}

TEST(Launch, RefusesWrongRanges) {
  const Program program = build(R"(
    kernel void any(void) {}
    __attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed(void) {})");
  const Kernel any = kernelOf(program, "any"), fixed = kernelOf(program, "fixed");
  EXPECT_EQ(enqueue(queue(), any, {{1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(queue(), any, {{8}, {}, {SIZE_MAX - 4}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(queue(), any, {{8}, {0}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(queue(), any, {{64, 64}, {64, 64}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(queue(), any, {{1, 1, 128}, {1, 1, 128}}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(enqueue(queue(), any, {{1, 1ULL << 60}, {1, 1}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue(queue(), any, {{10}, {4}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_THAT(takeSentence(), HasSubstr("clEnqueueNDRangeKernel: in dimension 0 the local size 4 "
                                        "does not divide the global size 10"));
  EXPECT_EQ(enqueue(queue(), fixed, {{8, 8}, {2, 4}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(queue(), fixed, {{8, 8}}), CL_SUCCESS);
  EXPECT_EQ(enqueue(queue(), any, {{0}}), CL_SUCCESS);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
}

TEST(Launch, RefusesTooMuchPrivateMemory) {
  const Program program = build("kernel void k(int n) { volatile int x[50000000]; x[n] = 1; }");
  EXPECT_EQ(enqueue(queue(), kernelOf(program, "k", 1), {{64}}), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(takeSentence(), HasSubstr("needs 200000000 bytes of private memory"));
}

constexpr const char *withArguments = R"(
  typedef struct { char tag; double value; } Pair;
  kernel void k(global long *out, char small, Pair pair, int3 three, local int *first,
                local long *second, constant int *table) {
    first[0] = small;
    second[0] = table ? table[1] : -1;
    out[0] = first[0];
    out[1] = pair.tag + pair.value;
    out[2] = three.z;
    out[3] = second[0];
  })";

struct Pair {
  cl_char tag;
  cl_double value;
};

TEST(Arguments, ArriveAsTheyWereAtTheLaunch) {
  const Buffer<cl_long> out(4), cloned(4);
  const Buffer<cl_int> table({10, 20});
  const Kernel kernel = kernelOf(build(withArguments), "k", out, cl_char{-3}, Pair{1, 4.0},
                                 cl_int3{{7, 8, 9}}, Local{4}, Local{8}, table);
  const Event gate = create(clCreateUserEvent, context());
  check(enqueue(queue(), kernel, {{1}}, {gate}));

  const Kernel clone = create(clCloneKernel, kernel.get());
  setArgument(kernel, 1, cl_char{99});
  setArgument(clone, 0, cloned);
  check(clSetKernelArg(clone, 6, sizeof(cl_mem), nullptr));
  check(clEnqueueTask(queue(), clone, 0, nullptr, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(out.read(), ElementsAre(-3, 5, 9, 20));
  EXPECT_THAT(cloned.read(), ElementsAre(-3, 5, 9, -1));
  EXPECT_EQ(
      ask<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), device(), CL_KERNEL_LOCAL_MEM_SIZE),
      12U);
}

TEST(Arguments, AreChecked) {
  const Kernel kernel = kernelOf(build(withArguments), "k");
  const cl_long word = 12345;
  EXPECT_EQ(clSetKernelArg(kernel, 7, 8, &word), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 8, &word), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 1, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 4, 8, &word), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 4, 0, nullptr), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 4, &word), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(takeSentence(),
            "clSetKernelArg: argument 1 of 'k' (char small) has 1 bytes, and not 4");
  EXPECT_EQ(enqueue(queue(), kernel, {{1}}), CL_INVALID_KERNEL_ARGS);

  const Buffer<cl_long> out(4);
  const Kernel greedy = kernelOf(build(withArguments), "k", out, cl_char{}, Pair{}, cl_int3{},
                                 Local{SIZE_MAX}, Local{8}, out);
  EXPECT_EQ(enqueue(queue(), greedy, {{1}}), CL_OUT_OF_RESOURCES);
  setArgument(greedy, 4, Local{4});
  setArgument(greedy, 6, Buffer<cl_int>(2));
  EXPECT_EQ(enqueue(queue(), greedy, {{1}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_THAT(takeSentence(), HasSubstr("argument 6 of 'k' has been released"));
}

TEST(Arguments, AreDescribed) {
  const Kernel kernel = kernelOf(
      build("kernel void k(const global float4 *restrict in, local volatile uint *scratch) {}",
            "-cl-kernel-arg-info"),
      "k");
  const auto word = [&](cl_uint index, cl_kernel_arg_info query) {
    return ask<cl_uint>(clGetKernelArgInfo, kernel.get(), index, query);
  };
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_NAME), "in");
  EXPECT_EQ(askText(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(ask<cl_bitfield>(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            cl_bitfield{CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT});
  EXPECT_EQ(word(1, CL_KERNEL_ARG_ADDRESS_QUALIFIER), cl_uint{CL_KERNEL_ARG_ADDRESS_LOCAL});
  EXPECT_EQ(word(1, CL_KERNEL_ARG_ACCESS_QUALIFIER), cl_uint{CL_KERNEL_ARG_ACCESS_NONE});

  const Kernel silent = kernelOf(build("kernel void k(int n) {}"), "k");
  EXPECT_EQ(clGetKernelArgInfo(silent, 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

constexpr const char *poke =
    "kernel void poke(global int *out, long far) { out[get_global_id(0) + far] = 1; }";
constexpr cl_long wild = 1LL << 44;

TEST(Fault, FailsItsEventAndThoseThatNeedIt) {
  const Program program = build(poke);
  const Buffer<cl_int> needy(64), free(64);
  cl_event failed = nullptr, abandoned = nullptr;
  check(enqueue(queue(), kernelOf(program, "poke", needy, wild), {{64}}, {}, &failed));
  check(
      enqueue(queue(), kernelOf(program, "poke", needy, cl_long{}), {{64}}, {failed}, &abandoned));
  const Event owners[] = {failed, abandoned};
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
  EXPECT_THAT(takeSentence(), HasSubstr("illegal address"));
  EXPECT_EQ(clWaitForEvents(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(statusOf(failed), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(statusOf(abandoned), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(needy.read(), Each(0));

  run(program, "poke", {{64}}, free, cl_long{});
  EXPECT_THAT(free.read(), Each(1));
}

TEST(Fault, WithoutAnEventFailsTheNextWaitOnce) {
  const Buffer<cl_int> out(64);
  check(enqueue(queue(), kernelOf(build(poke), "poke", out, wild), {{64}}));
  EXPECT_EQ(clFinish(queue()), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);

  // So it is with an event that the program drops unseen.
  cl_event event = nullptr;
  check(enqueue(queue(), kernelOf(build(poke), "poke", out, wild), {{64}}, {}, &event));
  check(clReleaseEvent(event));
  EXPECT_THROW(std::ignore = out.read(), std::runtime_error);
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS);
}

TEST(NativeKernel, GetsACopyOfItsArgumentsWithAddresses) {
  struct Arguments {
    void *out;
    int value;
  };
  const Buffer<cl_int> out(1);
  cl_mem handle = out;
  Arguments arguments{handle, 7};
  const void *place = static_cast<const void *>(&arguments.out);
  const auto function = [](void *given) {
    const auto [address, value] = *static_cast<Arguments *>(given);
    *static_cast<int *>(address) = value;
  };
  check(clEnqueueNativeKernel(queue(), function, &arguments, sizeof arguments, 1, &handle, &place,
                              0, nullptr, nullptr));
  arguments.value = 0;
  EXPECT_THAT(out.read(), ElementsAre(7));
}

} // namespace
