#include "Routes.h"

using namespace harness;
using namespace testing;

namespace {

class Enqueue : public OnEachRoute {
protected:
  static Program compile(const std::string &source, const std::string &options = "",
                         const std::string &version = "-cl-std=CL2.0") {
    return OnEachRoute::compile("#define NOW get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT\n"
                                "#define LATER get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL\n"
                                "#define ONE ndrange_1D(1)\n" +
                                    source,
                                options, version);
  }

  /// Runs the kernel `k` as one work-item on `count` zeros.
  static std::vector<int> resultsOf(const Program &program, size_t count, const auto &...more) {
    const Buffer<int> results(count);
    run(program, "k", {{1}}, results, more...);
    return results.read();
  }

  static cl_int statusOf(const Kernel &kernel) {
    cl_event handle = nullptr;
    check(enqueue(queue(), kernel, {{1}}, {}, &handle));
    const Event event = handle;
    clWaitForEvents(1, &handle);
    return ask<cl_int>(clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  const Queue defaultQueue = deviceQueue();
};
RUN_ON_EACH_ROUTE(Enqueue);

TEST_P(Enqueue, BlocksCaptureByValue) {
  const Program program = compile(R"(
    typedef struct { char tag; long16 wide; } Big;
    global int *global target;
    int (^const triple)(int) = ^(int x) { return 3 * x; };
    kernel void k(global int *r) {
      int id = get_global_id(0);
      Big big = {id, (long16)(id * 100)};
      int (^sum)(int) = ^(int x) { return x + big.tag + (int)big.wide.sf; };
      enqueue_kernel(LATER, ONE, ^{ r[id] += big.wide.s7 + big.tag; });
      big.tag = 0;
      r[id] = triple(sum(1));
      if (id != 0) return;
      target = r + 40;
      enqueue_kernel(NOW, ndrange_1D(5), ^{ atomic_inc(target); });
    })",
                                  "", "-cl-std=CL3.0");
  EXPECT_EQ(askText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "k");
  const Buffer<int> results(41);
  run(program, "k", {{40}}, results);
  std::vector<int> expected = countTo(40);
  for (int &value : expected)
    value = (value * 404) + 3;
  expected.push_back(5);
  EXPECT_EQ(results.read(), expected);
}

TEST_P(Enqueue, RangesHaveOffsetsAndSmallerLastGroups) {
  const Program program = compile(R"(
    void note(global int *r) {
      atomic_inc(r);
      for (int d = 0; d < 3; ++d) {
        atomic_max(r + 1 + d, get_global_id(d));
        atomic_max(r + 4 + d, get_num_groups(d) * 100 + get_enqueued_local_size(d));
      }
      atomic_max(r + 7, get_work_dim() * 1000 - get_local_size(0) * get_local_size(1) * get_local_size(2));
    }
    kernel void k(global int *r) {
      const size_t offset[] = {10, 20, 30}, size[] = {7, 5, 3}, group[] = {4, 2, 2};
      for (int i = 0; i < 4; ++i, r += 8) {
        ndrange_t range = ndrange_1D(1000, 70, 32);
        if (i == 1) range = ndrange_2D(size, group);
        if (i == 2) range = ndrange_3D(offset, size, group);
        if (i == 3) range = ndrange_1D(0);
        if (enqueue_kernel(NOW, range, ^{ note(r); }) != CLK_SUCCESS) *r = -1;
      }
    })");
  EXPECT_THAT(
      resultsOf(program, 32),
      ElementsAreArray({70,  1069, 0,  0,  332, 101, 101, 994,  35, 6, 4, 0, 204, 302, 101, 1997,
                        105, 16,   24, 32, 204, 302, 202, 2997, 0,  0, 0, 0, 0,   0,   0,   0}));
}

TEST_P(Enqueue, BlocksTakeLocalMemory) {
  const Program program = compile(R"(
    kernel void reverse(global int *r, local char *first, local int *second) {
      local int own[50];
      int id = get_local_id(0);
      first[id] = id, second[id] = 100 * id, own[id] = 10000 * id;
      barrier(CLK_LOCAL_MEM_FENCE);
      r[get_global_id(0)] += first[49 - id] + second[49 - id] + own[49 - id];
    }
    kernel void k(global int *r, uint n) {
      void (^block)(local void *, local void *) = ^(local void *a, local void *b) { reverse(r, a, b); };
      clk_event_t done;
      enqueue_kernel(NOW, ndrange_1D(100, n), 0, NULL, &done, block, n, 4 * n);
      enqueue_kernel(NOW, ndrange_1D(100, n), 1, &done, NULL, block, n, 4 * n);
      release_event(done);
    })");
  std::vector<int> expected = countTo(100);
  for (int &value : expected)
    value = (49 - (value % 50)) * 2 * 10101;
  EXPECT_EQ(resultsOf(program, 100, 50), expected);
}

TEST_P(Enqueue, WaitsForAllGroupsOfTheParent) {
  const Program program = compile(R"(
    void work(global int *r, int flags) {
      if (get_global_id(0) == 0)
        enqueue_kernel(get_default_queue(), flags, ONE, ^{ r[1] = r[0]; });
      if (flags == CLK_ENQUEUE_FLAGS_WAIT_KERNEL || get_group_id(0) == 0) atomic_inc(r);
    }
    kernel void k(global int *r) {
      work(r, CLK_ENQUEUE_FLAGS_WAIT_KERNEL);
      work(r + 2, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP);
      if (get_global_id(0) == 0)
        enqueue_kernel(NOW, ndrange_1D(5003, 64), ^{ work(r + 4, CLK_ENQUEUE_FLAGS_WAIT_KERNEL); });
    })");
  const Buffer<int> results(6);
  run(program, "k", {{10007}, {64}}, results);
  EXPECT_THAT(results.read(), ElementsAre(10007, 10007, 64, 64, 5003, 5003));
}

TEST_P(Enqueue, AParentMayPollForItsChild) {
  const Program program = compile(R"(
    kernel void k(global atomic_int *r) {
      enqueue_kernel(NOW, ONE, ^{ atomic_store(r, 5); });
      while (atomic_load(r) == 0) {}
      atomic_store(r + 1, atomic_load(r) + 1);
    })");
  EXPECT_THAT(resultsOf(program, 2), ElementsAre(5, 6));
}

constexpr const char *chain = R"(
  void step(global int *r, int left) {
    ++r[0];
    if (left > 1) r[1] |= enqueue_kernel(LATER, ONE, ^{ step(r, left - 1); });
  }
  kernel void k(global int *r, int steps) { step(r, steps); })";

TEST_P(Enqueue, AKernelMayEnqueueItself) {
  EXPECT_THAT(resultsOf(compile(chain), 2, 50'000), ElementsAre(50'000, 0));
}

TEST_P(Enqueue, EventsOrderCommandsAndTheirDescendants) {
  const Program program = compile(R"(
    void log(global int *r, int what) { r[atomic_inc(r) + 1] = what; }
    kernel void k(global int *r, queue_t other) {
      clk_event_t events[2] = {create_user_event()}, both;
      const clk_event_t gate = events[0];
      enqueue_kernel(NOW, ONE, 1, events, events + 1, ^{
        log(r, 2);
        enqueue_kernel(LATER, ONE, ^{
          log(r, 3);
          enqueue_kernel(LATER, ONE, ^{ log(r, 4); });
        });
      });
      enqueue_marker(other, 2, events, &both);
      enqueue_kernel(other, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, 1, &both, NULL, ^{ log(r, 5); });
      release_event(events[1]);
      retain_event(both);
      release_event(both);
      r[6] = is_valid_event(both);
      release_event(both);
      r[7] = is_valid_event(both);
      r[8] = is_valid_event(CLK_NULL_EVENT);
      enqueue_kernel(LATER, ONE, ^{
        log(r, 1);
        set_user_event_status(gate, CL_COMPLETE);
        release_event(gate);
      });
    })");
  EXPECT_THAT(resultsOf(program, 9, deviceQueue(0)), ElementsAre(5, 1, 2, 3, 4, 5, 1, 0, 0));
}

TEST_P(Enqueue, TimesCoverChildrenOnlyWhenComplete) {
  const Program program = compile(R"(
    kernel void k(global ulong *t) {
      clk_event_t gate = create_user_event(), done;
      enqueue_kernel(NOW, ONE, 1, &gate, &done, ^{ enqueue_kernel(LATER, ONE, ^{ t[6] = 1; }); });
      capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, t);
      set_user_event_status(gate, CL_COMPLETE);
      enqueue_kernel(LATER, ONE, 1, &done, NULL, ^{
        t[2] = t[0], t[3] = t[1];
        capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, t + 4);
      });
    })");
  const Queue timed = create(clCreateCommandQueue, context(), device(),
                             cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  const Buffer<cl_ulong> buffer(7);
  cl_event handle = nullptr;
  check(enqueue(timed, kernelOf(program, "k", buffer), {{1}}, {}, &handle));
  const Event event = handle;
  check(clWaitForEvents(1, &handle));
  const std::vector<cl_ulong> times = buffer.read();
  EXPECT_GT(times[2], 0U);
  EXPECT_GT(times[3], times[2]);
  EXPECT_EQ(times[4], times[2]);
  EXPECT_GE(times[5], times[3]);
  EXPECT_EQ(times[6], 1U);
  const auto at = [&](cl_profiling_info stage) {
    return ask<cl_ulong>(clGetEventProfilingInfo, handle, stage);
  };
  EXPECT_LT(at(CL_PROFILING_COMMAND_START), at(CL_PROFILING_COMMAND_END));
  EXPECT_LT(at(CL_PROFILING_COMMAND_END), at(CL_PROFILING_COMMAND_COMPLETE));
}

TEST_P(Enqueue, AnswersQueries) {
  const Program program = compile(R"(
    kernel void k(global int *r) {
      void (^block)(void) = ^{ r[5] = get_num_sub_groups(), r[6] = get_max_sub_group_size(); };
      r[0] = get_kernel_work_group_size(block);
      r[1] = get_kernel_preferred_work_group_size_multiple(^(local void *p) {});
      r[2] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(130, 65), block);
      r[3] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(1 << 14), block);
      r[4] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(1 << 14), block);
      enqueue_kernel(NOW, ndrange_1D(1 << 14), block);
    })");
  const std::vector<int> r = resultsOf(program, 7);
  EXPECT_THAT(r, ElementsAre(1024, 32, 3, r[5], r[6], Gt(0), 32));
}

TEST_P(Enqueue, TellsWhyItFailsWhenDebugging) {
  const std::string source = R"(
    kernel void k(global int *r, queue_t small, uint zero) {
      void (^block)(void) = ^{ atomic_inc(r); };
      global int *code = r + 1;
      clk_event_t none = CLK_NULL_EVENT, gate = create_user_event(), made;
      *code++ = enqueue_kernel(CLK_NULL_QUEUE, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, block);
      *code++ = enqueue_kernel(NOW, ndrange_1D(4096, 2048), block);
      *code++ = enqueue_kernel(NOW, ndrange_1D(-1, 2, 1), block);
      *code++ = enqueue_kernel(NOW, ndrange_1D(10, 3), block);
      *code++ = enqueue_kernel(NOW, ONE, 1, &none, NULL, block);
      *code++ = enqueue_kernel(NOW, ONE, 1, NULL, NULL, block);
      *code++ = enqueue_kernel(NOW, ONE, 0, &gate, NULL, block);
      *code++ = enqueue_marker(small, 0, NULL, &made);
      *code++ = enqueue_kernel(NOW, ONE, ^(local void *p) {}, zero);
      *code++ = enqueue_kernel(NOW, ONE, ^(local void *p) {}, 1u << 20);
      while ((*code = enqueue_kernel(small, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, 1, &gate, NULL, block)) == 0)
        ++code[1];
      set_user_event_status(gate, CL_COMPLETE);
    })";
  const Queue small = deviceQueue(0, 4096);
  std::vector<int> r = resultsOf(compile(source, "-g -cl-uniform-work-group-size"), 13, small, 0);
  EXPECT_THAT(r, ElementsAre(r[12], -102, -160, -160, -160, -57, -57, -57, -57, -51, -5, -161,
                             AllOf(Gt(16), Lt(64))));
  r = resultsOf(compile(source), 13, small, 0);
  EXPECT_THAT(r, ElementsAre(r[12] + 10, -101, -101, -101, 0, -101, -101, -101, -101, -101, -101,
                             -101, Gt(16)));
}

TEST_P(Enqueue, ADescendantsFailureIsTheParents) {
  const Program program = compile(R"(
    kernel void k(global int *r, global int *wild, int how) {
      clk_event_t gate = create_user_event(), done;
      enqueue_kernel(NOW, ONE, 1, &gate, &done, ^{
        enqueue_kernel(LATER, ONE, ^{ *(how == 1 ? wild : r) = 1; });
      });
      if (how == 2) capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, wild);
      if (how != 3) set_user_event_status(gate, how == 4 ? -1 : CL_COMPLETE);
      set_user_event_status(create_user_event(), -1);
    })");
  for (const int how : {1, 2, 3, 4, 0}) {
    const Buffer<int> result(1);
    EXPECT_EQ(statusOf(kernelOf(program, "k", result, cl_mem{}, how)),
              how == 0 ? CL_COMPLETE : CL_OUT_OF_RESOURCES)
        << how;
    EXPECT_THAT(result.read(), ElementsAre(how == 0 || how == 2)) << how;
    if (how >= 3)
      EXPECT_THAT(takeSentence(), Not(IsEmpty()));
  }
}

TEST_P(Enqueue, TheDefaultQueueIsTheContexts) {
  const Program program = compile(R"(
    kernel void k(global int *r, queue_t given) {
      r[0] = get_default_queue() == given;
      r[1] = get_default_queue() == CLK_NULL_QUEUE;
    })");
  {
    const Queue other = deviceQueue(0);
    EXPECT_THAT(resultsOf(program, 2, defaultQueue), ElementsAre(1, 0));
    EXPECT_THAT(resultsOf(program, 2, other), ElementsAre(0, 0));
    check(clSetDefaultDeviceCommandQueue(context(), device(), other));
    EXPECT_THAT(resultsOf(program, 2, other), ElementsAre(1, 0));
  }
  EXPECT_THAT(resultsOf(program, 2, defaultQueue), ElementsAre(0, 1));

  const Kernel kernel = kernelOf(program, "k");
  for (cl_command_queue wrong : {queue(), cl_command_queue{}})
    EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_command_queue), &wrong), CL_INVALID_DEVICE_QUEUE);
}

TEST(EnqueueUnits, MayEachHaveABlockOfOneName) {
  const Queue defaultQueue = deviceQueue();
  const std::string helper = R"(
    static void helper(global int *r) {
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ r[N] = N + 1; });
    })";
  const Program first =
      programOf("#define N 0" + helper + "void other(global int *r) { helper(r); }");
  const Program second = programOf("#define N 1" + helper + R"(
    void other(global int *r);
    kernel void k(global int *r) { helper(r), other(r); })");
  const cl_program units[] = {first, second};
  for (cl_program unit : units)
    check(
        clCompileProgram(unit, 0, nullptr, "-cl-std=CL2.0", 0, nullptr, nullptr, nullptr, nullptr));
  const Program whole =
      create(clLinkProgram, context(), 0, nullptr, "", 2, units, nullptr, nullptr);
  const Buffer<int> results(2);
  run(whole, "k", {{1}}, results);
  EXPECT_THAT(results.read(), ElementsAre(1, 2));
}

TEST(EnqueueUnits, MayBeSpir20) {
  const Queue defaultQueue = deviceQueue();
  const std::string bitcode = outputOf({LLVM_TOOLS "/llvm-as", SPIR_BLOCKS, "-o"});
  cl_device_id only = device();
  const size_t size = bitcode.size();
  const auto *bytes = reinterpret_cast<const unsigned char *>(bitcode.data());
  const Program program =
      build(create(clCreateProgramWithBinary, context(), 1, &only, &size, &bytes, nullptr),
            "-x spir -spir-std=2.0");
  const Memory pipe = pipeOf(4, 4);
  const Buffer<int> results(4);
  run(program, "put", {{1}}, pipe);
  run(program, "k", {{1}}, results, pipe);
  EXPECT_THAT(results.read(), ElementsAre(1 + 3, 4, 1024, 42));
}

} // namespace
