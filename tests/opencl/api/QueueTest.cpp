// The order of commands, events, callbacks and profiling.

#include "Commands.h"

#include <thread>

using namespace harness;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr cl_command_queue_properties outOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

Event userEvent() { return create(clCreateUserEvent, context()); }

void CL_CALLBACK post(cl_event /*event*/, cl_int status, void *box) {
  Mailbox<cl_int>::put(box, status);
}

TEST(InOrder, HoldsEveryCommandBehindAUsersEvent) {
  const Queue own = queueWith(0);
  const Buffer<cl_int> value(1);
  const Event gate = userEvent();
  const Event first = setFirst(own, value, 1, {gate});
  // More than the device lets wait when nothing holds it up.
  Event last;
  for (cl_int step = 2; step <= 20000; ++step)
    last = setFirst(own, value, step);
  EXPECT_EQ(statusOf(gate), CL_SUBMITTED);
  EXPECT_EQ(statusOf(last), CL_SUBMITTED);
  EXPECT_THAT(value.read(), ElementsAre(0));

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(last));
  EXPECT_EQ(statusOf(first), CL_COMPLETE);
  EXPECT_THAT(value.read(), ElementsAre(20000));
}

TEST(InOrder, RunsItsCommandsAfterItIsReleased) {
  const Buffer<cl_int> value(1);
  const Event gate = userEvent();
  const Event done = setFirst(queueWith(0), value, 5, {gate});
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(waitFor(done));
  EXPECT_THAT(value.read(), ElementsAre(5));
}

TEST(OutOfOrder, LetsACommandPassOneThatWaits) {
  const Queue own = queueWith(outOfOrder);
  const Buffer<cl_int> slow(1), quick(1), fenced(1);
  const Event gate = userEvent();
  const Event held = setFirst(own, slow, 1, {gate});
  cl_event marked = nullptr;
  check(clEnqueueMarkerWithWaitList(own, 0, nullptr, &marked));
  const Event marker = marked;
  check(waitFor(setFirst(own, quick, 2)));
  check(clEnqueueBarrierWithWaitList(own, 0, nullptr, nullptr));
  const Event behind = setFirst(own, fenced, 3), further = setFirst(own, quick, 4);
  for (const Event &event : {held, marker, behind, further})
    EXPECT_EQ(statusOf(event), CL_SUBMITTED);
  EXPECT_THAT(quick.read(), ElementsAre(2));

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));
  for (const Event &event : {held, marker, behind, further})
    EXPECT_EQ(statusOf(event), CL_COMPLETE);
}

TEST(OutOfOrder, KeepsEveryEdgeOfARandomGraph) {
  const Program program = build(R"(
    kernel void stamp(global int *order, global int *clock, int node) {
      order[node] = atomic_inc(clock) + 1;
    })");
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed)
  constexpr cl_int nodes = 500;
  const Buffer<cl_int> order(nodes), clock(1);
  const Queue queues[] = {queueWith(outOfOrder), queueWith(outOfOrder), queueWith(0)};
  const Event gate = userEvent();
  std::vector<Event> events;
  std::vector<std::pair<cl_int, cl_int>> edges;
  for (cl_int node = 0; node < nodes; ++node) {
    std::vector<cl_event> awaited;
    if (random() % 20 == 0)
      awaited.push_back(gate);
    for (unsigned count = node == 0 ? 0 : random() % 3; count != 0; --count)
      awaited.push_back(events[edges.emplace_back(random() % node, node).first]);
    cl_event event = nullptr;
    check(enqueue(queues[random() % 3], kernelOf(program, "stamp", order, clock, node), {{1}},
                  awaited, &event));
    events.emplace_back(event);
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  for (const Queue &own : queues)
    check(clFinish(own));
  EXPECT_THAT(clock.read(), ElementsAre(nodes));
  const std::vector<cl_int> stamps = order.read();
  for (const auto &[before, after] : edges)
    EXPECT_LT(stamps[before], stamps[after]);
}

TEST(Queue, ServesManyThreads) {
  const Program program = build("kernel void add(global int *sum) { atomic_inc(sum); }");
  const Buffer<cl_int> sum(1);
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int index = 0; index < 4; ++index)
      threads.emplace_back([&] {
        for (int launch = 0; launch < 200; ++launch)
          run(program, "add", {{8}}, sum);
      });
  }
  EXPECT_THAT(sum.read(), ElementsAre(4 * 200 * 8));
}

TEST(Queue, ChecksAndKeepsItsProperties) {
  const auto errorWith = [](std::vector<cl_queue_properties> list) {
    list.push_back(0);
    return errorOf(clCreateCommandQueueWithProperties, context(), device(), list.data());
  };
  EXPECT_EQ(errorWith({0x7777, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith({CL_QUEUE_PROPERTIES, 1 << 20}), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE}), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith({CL_QUEUE_SIZE, 4096}), CL_INVALID_VALUE);

  const std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, outOfOrder, 0};
  const Queue own = create(clCreateCommandQueueWithProperties, context(), device(), list.data());
  EXPECT_EQ(askList<cl_properties>(clGetCommandQueueInfo, own.get(), CL_QUEUE_PROPERTIES_ARRAY),
            list);
  EXPECT_EQ(ask<cl_bitfield>(clGetCommandQueueInfo, own.get(), CL_QUEUE_PROPERTIES), outOfOrder);
}

TEST(UserEvent, AnErrorAbandonsOnlyWhatNeedsIt) {
  const Queue own = queueWith(0);
  const Buffer<cl_int> needy(1), other(1);
  const Event gate = userEvent();
  const Event abandoned = setFirst(own, needy, 1, {gate}), next = setFirst(own, other, 2);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
  EXPECT_EQ(clSetUserEventStatus(next, CL_COMPLETE), CL_INVALID_EVENT);
  check(clSetUserEventStatus(gate, -42));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);

  EXPECT_EQ(waitFor(abandoned), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(waitFor(next), CL_SUCCESS);
  EXPECT_EQ(statusOf(gate), -42);
  EXPECT_THAT(needy.read(), ElementsAre(0));
  EXPECT_THAT(other.read(), ElementsAre(2));

  cl_int value = 0;
  cl_event failed = gate;
  EXPECT_EQ(clEnqueueReadBuffer(own, other, CL_TRUE, 0, sizeof value, &value, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST(Callback, ComesAtItsStageOrWithTheError) {
  const Buffer<cl_int> value(1);
  const Event gate = userEvent(), broken = userEvent();
  Mailbox<cl_int> submitted, running, complete, failed, late;
  {
    // The callbacks outlive the program's references.
    const Event event = setFirst(queue(), value, 1, {gate});
    check(clSetEventCallback(event, CL_SUBMITTED, post, &submitted));
    check(clSetEventCallback(event, CL_RUNNING, post, &running));
    check(clSetEventCallback(event, CL_COMPLETE, post, &complete));
    EXPECT_EQ(clSetEventCallback(event, CL_QUEUED, post, &late), CL_INVALID_VALUE);
  }
  check(clSetEventCallback(broken, CL_COMPLETE, post, &failed));
  EXPECT_EQ(submitted.take(), CL_SUBMITTED);
  EXPECT_FALSE(running.isFilled() || complete.isFilled());

  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clSetUserEventStatus(broken, -3));
  EXPECT_EQ(running.take(), CL_RUNNING);
  EXPECT_EQ(complete.take(), CL_COMPLETE);
  EXPECT_EQ(failed.take(), -3);
  check(clSetEventCallback(gate, CL_COMPLETE, post, &late));
  EXPECT_EQ(late.take(), CL_COMPLETE);
}

TEST(Callback, MayReleaseAnotherCommand) {
  const Buffer<cl_int> value(1);
  const Event gate = userEvent();
  const Event first = setFirst(queue(), value, 1), second = setFirst(queue(), value, 2, {gate});
  const auto open = [](cl_event, cl_int, void *event) {
    clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE);
  };
  check(clSetEventCallback(first, CL_COMPLETE, open, gate.get()));
  EXPECT_THAT(value.read(), ElementsAre(2));
}

TEST(Callback, MayWaitForACommand) {
  static const Buffer<cl_int> value({8});
  Mailbox<cl_int> box;
  const Event gate = userEvent();
  const auto read = [](cl_event, cl_int, void *to) { Mailbox<cl_int>::put(to, value.read()[0]); };
  check(clSetEventCallback(gate, CL_COMPLETE, read, &box));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(box.take(), 8);
}

TEST(Callback, MayUseAQueueThatIsFarBehind) {
  const Queue own = queueWith(0);
  const Buffer<cl_int> value(1);
  const auto flush = [](cl_command_queue queue, auto...) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    clFlush(queue);
  };
  check(clEnqueueSVMFree(own, 0, nullptr, flush, nullptr, 0, nullptr, nullptr));
  for (cl_int step = 1; step <= 5000; ++step)
    setFirst(own, value, step);
  check(clFinish(own));
  EXPECT_THAT(value.read(), ElementsAre(5000));
}

TEST(OutOfOrder, FreesTheMemoryOfCommandsThatPassOneThatWaits) {
  const Queue own = queueWith(outOfOrder);
  const Buffer<cl_int> slow(1);
  const Event gate = userEvent();
  setFirst(own, slow, 1, {gate});
  const auto most = ask<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  for (int round = 0; round < 8; ++round) {
    const Memory huge = create(clCreateBuffer, context(), 0, most / 2, nullptr);
    EXPECT_EQ(waitFor(setFirst(own, huge, round)), CL_SUCCESS);
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));
}

TEST(Profiling, GivesOrderedTimesOnTheDevicesClock) {
  const Queue own = queueWith(CL_QUEUE_PROFILING_ENABLE);
  const Buffer<cl_int> value(1);
  const Event gate = userEvent();
  std::vector<cl_ulong> times(1);
  check(clGetHostTimer(device(), times.data()));
  const Event event = setFirst(own, value, 1, {gate});
  const auto errorFor = [](cl_event asked) {
    return clGetEventProfilingInfo(asked, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr);
  };
  EXPECT_EQ(errorFor(event), CL_PROFILING_INFO_NOT_AVAILABLE);
  cl_ulong opened = 0;
  check(clGetHostTimer(device(), &opened));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(own));
  for (cl_uint query = CL_PROFILING_COMMAND_QUEUED; query <= CL_PROFILING_COMMAND_COMPLETE; ++query)
    times.push_back(ask<cl_ulong>(clGetEventProfilingInfo, event.get(), query));
  check(clGetHostTimer(device(), &times.emplace_back()));
  EXPECT_TRUE(std::ranges::is_sorted(times)) << testing::PrintToString(times);
  EXPECT_GE(ask<cl_ulong>(clGetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_START),
            opened);

  const Event unprofiled = setFirst(queue(), value, 2);
  check(waitFor(unprofiled));
  EXPECT_EQ(errorFor(unprofiled), CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_EQ(errorFor(gate), CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST(WaitList, IsChecked) {
  cl_event event = nullptr;
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 0, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);

  cl_device_id only = device();
  const Context other = create(clCreateContext, nullptr, 1, &only, nullptr, nullptr);
  const Event foreign = create(clCreateUserEvent, other.get());
  event = foreign;
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue(), 1, &event, nullptr), CL_INVALID_CONTEXT);
  EXPECT_THAT(takeSentence(), HasSubstr("an event is of another context"));
}

} // namespace
