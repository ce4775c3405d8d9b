#include "Model.h"

namespace harness {
namespace {

using testing::Each;

/// Groups of 105, 42, 35 and 14.
const Range nonUniform{.global = {7, 7, 4}, .local = {7, 5, 3}};

std::vector<Trial> trialsOf(const std::vector<Type> &chosen, bool allOperations = false) {
  std::vector<Trial> trials;
  for (const Type &type : chosen) {
    for (const std::string &operation :
         allOperations ? operationsOn(type) : std::vector<std::string>{"add", "min", "max"})
      addFolds(trials, "work_group", type, operation);
    trials.push_back(
        {type, "work_group_broadcast(x, 3 * one)", [](const Member &own) { return own.at(3); }});
  }
  return trials;
}

TEST(WorkGroups, Folds) {
  expectTrials(trialsOf(types({"int"}), true), {{.global = {210}, .local = {70}}, 0});
  expectTrials(trialsOf(types({"float"})), {nonUniform, 0});
  expectTrials(trialsOf(types({"ulong", "half"})), {{.global = {1024}, .local = {1024}}, 0});
  expectTrials(trialsOf(types({"double"})), {{.global = {15}, .local = {5}}, 0});
}

TEST(WorkGroupSweep, EveryTypeAndShape) {
  for (const Type &type : types({"int", "uint", "long", "ulong", "half", "float", "double"}))
    for (const Range &range : {nonUniform, Range{{512}, {256}}})
      expectTrials(trialsOf({type}, true), {range, 0});
}

TEST(WorkGroups, VotesAndBroadcastsInEachDimension) {
  const Type type = types({"int"}).front();
  const auto vote = [&](const std::string &call, const std::string &operation) {
    return Trial{type, call,
                 [=](const Member &own) { return own.fold(type, operation, 0, SIZE_MAX); },
                 operation};
  };
  expectTrials(
      {vote("work_group_any(x)", "logical_or"),
       vote("work_group_all(x)", "logical_and"),
       {type, "work_group_any(!one) + 2 * work_group_all(one)", [](const Member &) { return 2; }},
       {type, "work_group_broadcast(x, 4, one)",
        [](const Member &own) { return own.at(4 + own.group.size[0]); }},
       {type, "work_group_broadcast(x, 2, one, get_local_size(2) - 1)",
        [](const Member &own) {
          const auto [width, height, depth] = own.group.size;
          return own.at(2 + (width * (1 + (height * (depth - 1)))));
        }}},
      {nonUniform, 0});
}

TEST(WorkGroups, LeaveAllOfLocalMemoryToTheKernel) {
  const auto bytes = ask<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE);
  const Program program = build(R"(
    kernel void full(global int *out, local int *more) {
      local int own[HALF];
      const int id = get_local_id(0);
      for (int at = id; at < HALF; at += 64)
        own[at] = more[at] = 1;
      int sum = work_group_scan_exclusive_add(5) - 5 * id;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int at = 63 - id; at < HALF; at += 64)
        sum += own[at] + more[at];
      out[id] = work_group_reduce_add(sum);
    })",
                                fmt::format("{} -DHALF={}", version3, bytes / 8));
  const Buffer<int> out(64);
  const Kernel kernel = kernelOf(program, "full", out, Local{bytes / 2});
  EXPECT_EQ(ask<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device(), CL_KERNEL_LOCAL_MEM_SIZE),
            bytes);
  check(enqueue(queue(), kernel, {.global = {64}, .local = {64}}));
  EXPECT_THAT(out.read(), Each(bytes / 4));
}

TEST(WorkGroups, FunctionsOfSeveralUnitsShareTheirScratch) {
  std::vector<Program> units{programOf("int total(int x) { return work_group_reduce_add(x); }"),
                             programOf(R"(
        int total(int x);
        kernel void k(global int *out) { out[get_global_id(0)] = total(work_group_reduce_add(1)); })")};
  for (const Program &unit : units)
    check(clCompileProgram(unit, 0, nullptr, version3.c_str(), 0, nullptr, nullptr, nullptr,
                           nullptr));
  const std::array<cl_program, 2> handles{units[0], units[1]};
  const Program program =
      create(clLinkProgram, context(), 0, nullptr, "", 2, handles.data(), nullptr, nullptr);
  const Buffer<int> out(40);
  run(program, "k", {.global = {40}, .local = {40}}, out);
  EXPECT_THAT(out.read(), Each(1600));
  EXPECT_EQ(ask<cl_ulong>(clGetKernelWorkGroupInfo, kernelOf(program, "k"), device(),
                          CL_KERNEL_LOCAL_MEM_SIZE),
            0U);
}

// The compiler cannot see that a group's work-items all go one way.
TEST(Barriers, OnBothSidesOfABranch) {
  const Program program = build(R"(
    kernel void mirror(global int *values, global const int *turns) {
      local int tile[45];
      const size_t id = get_local_id(0), last = get_local_size(0) - 1, own = get_global_id(0);
      for (int turn = 0; turn < turns[own]; ++turn) {
        if ((turn + turns[own]) % 2 == 0) {
          tile[id] = values[own];
          barrier(CLK_LOCAL_MEM_FENCE);
          values[own] = tile[last - id] + 1000;
          work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        } else {
          const int other = values[own - id + last - id];
          work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
          values[own] = other + 1;
          work_group_barrier(CLK_GLOBAL_MEM_FENCE, (memory_scope)(turn % 2 + 1));
        }
      }
    })",
                                version3);
  std::vector<int> values(100);
  std::vector<int> turns(100);
  std::vector<int> expected(100);
  for (int own = 0; own < 100; ++own) {
    values[own] = own;
    turns[own] = (own / 45) + 1;
    expected[own] = own < 45 ? 44 - own + 1 : own < 90 ? own + 1001 : 189 - own + 1002;
  }
  const Buffer<int> buffer(values);
  run(program, "mirror", {.global = {100}, .local = {45}}, buffer, Buffer<int>(turns));
  EXPECT_EQ(buffer.read(), expected);
}

} // namespace
} // namespace harness
