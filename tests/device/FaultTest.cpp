#include "TestDevice.h"
#include "device/cpu/FaultHandler.h"

#include <csetjmp>
#include <csignal>
#include <sys/wait.h>

namespace heddle::device::cpu {
namespace {

using testing::HasSubstr;

[[gnu::no_sanitize("undefined", "address", "thread"), gnu::noinline]] void touch(void *address) {
  *static_cast<volatile char *>(address) = 1;
}

/// Takes between 32 and 100 bytes of stack a level.
[[clang::disable_sanitizer_instrumentation, gnu::noinline]] unsigned
recurse(std::uint64_t levels, Context context, void (*atEachLevel)(Context) = nullptr) {
  const volatile unsigned one = 1;
  if (atEachLevel != nullptr)
    atEachLevel(context);
  return levels == 0 ? 0 : recurse(levels - 1, context, atEachLevel) + one;
}

using Action = struct sigaction;

Action currentAction() {
  Action action{};
  sigaction(SIGSEGV, nullptr, &action);
  return action;
}

class Faults : public testing::TestWithParam<abi::Unit> {
protected:
  /// Runs `body` in the last of several blocks, first on a worker and then wherever it falls.
  /// Returns what was written to standard error.
  std::string expectFault(Status expected, const std::function<void(Context)> &body) {
    std::string message;
    for (const bool onWorker : {true, false}) {
      testing::internal::CaptureStderr();
      test.launch({GetParam(), false, true}, 3, 33, [&](Context context, unsigned index) {
        if (GetParam() != abi::Unit::Block)
          context->services->barrier(context, 0);
        if (context->blockId[0] == 2 && (index == 1 || GetParam() == abi::Unit::Block))
          body(context);
      });
      spinUntil([&] { return !onWorker || test.device.fault() != Status::Success; });
      EXPECT_EQ(statusOf([&] { test.queue->finish(); }), expected);
      message = testing::internal::GetCapturedStderr();

      EXPECT_EQ(statusOf([&] { test.launch({}, 1, 1, {}); }), expected);
      test.device.reset();
      std::atomic<unsigned> runs = 0;
      test.run({GetParam()}, 4, 1, [&](Context, unsigned) { ++runs; });
      EXPECT_EQ(runs, 4U);
    }
    return message;
  }

  TestDevice test;
};
INSTANTIATE_TEST_SUITE_P(Units, Faults,
                         testing::Values(abi::Unit::Block, abi::Unit::Warp, abi::Unit::Thread));

TEST(Routine, RunsEachPieceOnceAndFaultsLikeAKernel) {
  TestDevice test;
  std::vector<int> runs(100);
  const Routine count{"count", runs.size(), [&](std::size_t piece) { ++runs[piece]; }};
  test.queue->compute(count);
  test.queue->compute(count);
  test.queue->finish();
  EXPECT_THAT(runs, testing::Each(2));

  testing::internal::CaptureStderr();
  test.queue->compute({"stray", 3, [](std::size_t) { touch(reinterpret_cast<void *>(16)); }});
  EXPECT_STATUS(IllegalAddress, test.queue->finish());
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "heddle: error: stray used an illegal address: 0x10\n");
  test.device.reset();
  test.queue->compute(count);
  test.queue->finish();
  EXPECT_THAT(runs, testing::Each(3));
}

TEST_P(Faults, BadAddresses) {
  EXPECT_THAT(
      expectFault(Status::IllegalAddress, [](Context) { touch(reinterpret_cast<void *>(16)); }),
      HasSubstr("block [2,0,0], address 0x10\n"));
  expectFault(Status::IllegalAddress,
              [](Context context) { touch(context->shared - abi::sharedSlackBytes - 1); });
  expectFault(Status::IllegalAddress,
              [](Context context) { touch(context->shared + abi::sharedWindowBytes); });
  expectFault(Status::IllegalAddress, [&](Context) {
    touch(static_cast<char *>(test.device.memory().allocate(mebibyte, MemoryKind::Device)) +
          2 * mebibyte);
  });
  expectFault(Status::IllegalAddress,
              [](Context context) { context->services->release(context, context->shared); });
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
  expectFault(Status::IllegalAddress, [](Context context) {
    const std::uintptr_t wild = 16;
    context->services->print(context, "%s", &wild);
  });
#endif
}

TEST_P(Faults, TrapsAndAssertions) {
  expectFault(Status::IllegalInstruction, [](Context) { __builtin_trap(); });
  expectFault(Status::Trap,
              [](Context context) { context->services->trap(context, abi::Trap::Instruction); });
  EXPECT_EQ(expectFault(Status::Assertion,
                        [](Context context) {
                          context->services->reportAssertion(context, 32, "x > 0", "a.cu", 7,
                                                             "void f()");
                          context->services->trap(context, abi::Trap::Assertion);
                        }),
            "a.cu:7: void f(): block: [2,0,0], thread: [32,0,0] Assertion `x > 0` failed.\n");
}

TEST_P(Faults, RunawayRecursion) {
  expectFault(Status::StackOverflow, [](Context context) { recurse(UINT64_MAX, context); });
  expectFault(Status::StackOverflow, [](Context context) {
    recurse(UINT64_MAX, context, [](Context inner) {
      inner->services->release(inner, inner->services->allocate(inner, 1));
    });
  });
}

TEST(Fault, TheStackLimitMakesRoom) {
  TestDevice test;
  const Body deep = [](Context context, unsigned) { EXPECT_EQ(recurse(20000, context), 20000U); };
  EXPECT_STATUS(StackOverflow, test.run({abi::Unit::Thread, false, true}, 1, 2, deep));
  test.device.reset();
  test.device.setLimit(Limit::StackBytes, 128 * kibibyte);
  test.run({abi::Unit::Thread, false, true}, 1, 2, deep);
}

TEST(Fault, EndsBlocksThatWaitAndDropsLaterCommands) {
  TestDevice test(1);
  std::atomic<bool> isQueued = false;
  test.launch(pollingThreads, 5, 3, [&](Context context, unsigned) {
    pollUntil(context, [&] { return isQueued && context->blockId[0] == 4; });
    touch(nullptr);
  });
  test.launch({}, 1, 1, [](Context, unsigned) { ADD_FAILURE(); });
  Status told = Status::Success;
  test.queue->call([&](Status status) { told = status; });
  isQueued = true;
  EXPECT_STATUS(IllegalAddress, test.device.finish());
  EXPECT_EQ(told, Status::IllegalAddress);
}

/// A program's own handlers: the inner one recovers, and the outer one passes everything on.
class ForeignHandlers : public testing::Test {
protected:
  ForeignHandlers() { install(recover, original); }
  ~ForeignHandlers() override { sigaction(SIGSEGV, &original, nullptr); }

  static void recover(int, siginfo_t *, void *) { siglongjmp(recovery, 1); }
  static void passOn(int signal, siginfo_t *info, void *context) {
    ++passes;
    covered.sa_sigaction(signal, info, context);
  }

  static void install(void (*handler)(int, siginfo_t *, void *), Action &replaced) {
    Action action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &replaced);
  }

  static bool survivesAFault() {
    if (sigsetjmp(recovery, 1) != 0)
      return true;
    touch(nullptr);
    return false;
  }

  void whileAKernelRuns(const auto &action) {
    std::atomic<bool> isDone = false;
    test.launch(pollingThreads, 1, 1, [&](Context context, unsigned) {
      pollUntil(context, [&] { return isDone.load(); });
    });
    action();
    isDone = true;
    test.queue->finish();
  }

  static inline sigjmp_buf recovery;
  static inline Action covered;
  static inline std::atomic<int> passes;
  Action original{};
  TestDevice test;
};

TEST_F(ForeignHandlers, GetTheirOwnFaultsAndTheirPlaceBack) {
  whileAKernelRuns([] {
    EXPECT_NE(currentAction().sa_sigaction, recover);
    EXPECT_TRUE(survivesAFault());
  });
  EXPECT_EQ(currentAction().sa_sigaction, recover);
}

TEST_F(ForeignHandlers, AreBackHoweverTheProgramLearnsOfTheEnd) {
  const auto isBack = [] { return currentAction().sa_sigaction == recover; };
  const std::array<std::function<void()>, 5> waysToLearn{
      [&] { test.queue->finish(); }, [&] { test.device.finish(); },
      [&] { spinUntil([&] { return test.queue->isIdle(); }); },
      [&] { spinUntil([event = test.queue->signal()] { return event->isReached(); }); },
      [&] {
        test.queue->call([&](Status) { EXPECT_TRUE(isBack()); });
        test.queue->finish();
      }};
  for (int round = 0; round < 100; ++round) {
    for (int launch = 0; launch <= round % 3; ++launch)
      test.launch({}, 1, 1, [&](Context, unsigned) { EXPECT_FALSE(isBack()); });
    waysToLearn.at(round % waysToLearn.size())();
    ASSERT_TRUE(isBack()) << "round " << round;
  }
  // Nor does ours stay if the program never asks.
  test.launch({}, 1, 1, [](Context, unsigned) {});
  spinUntil(isBack);
}

TEST_F(ForeignHandlers, MayCoverOursAndCallIt) {
  passes = 0;
  whileAKernelRuns([] { install(passOn, covered); });
  EXPECT_EQ(currentAction().sa_sigaction, passOn);
  whileAKernelRuns([] { EXPECT_TRUE(survivesAFault()); });
  EXPECT_EQ(passes, 1);

  sigaction(SIGSEGV, &covered, nullptr);
  whileAKernelRuns([] { EXPECT_TRUE(survivesAFault()); });
  EXPECT_EQ(passes, 1);
  EXPECT_EQ(currentAction().sa_sigaction, recover);
}

int statusOfChild(const auto &body) {
  const pid_t child = fork();
  if (child == 0)
    _exit(body() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST(Fault, OfTheHostStillEndsTheProcess) {
  const int status = statusOfChild([] {
    std::signal(SIGSEGV, SIG_DFL);
    const FaultHandler handler;
    touch(nullptr);
    return true;
  });
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

TEST(Fork, TheChildsCallsFail) {
  TestDevice test;
  std::atomic<bool> isDone = false;
  test.launch(pollingThreads, 1, 1, [&](Context context, unsigned) {
    pollUntil(context, [&] { return isDone.load(); });
  });
  const std::shared_ptr<Event> event = test.queue->signal();
  const auto fails = [](const auto &call) { return statusOf(call) == Status::Forked; };
  EXPECT_EQ(0, statusOfChild([&] {
              test.device.settle();
              return fails([&] { test.queue->finish(); }) && fails([&] { event->wait(); }) &&
                     fails([&] { test.device.reset(); }) &&
                     fails([&] { return test.queue->signal(); }) &&
                     fails([&] { return test.device.memory().allocate(1, MemoryKind::Device); });
            }));
  isDone = true;
  test.queue->finish();
}

} // namespace
} // namespace heddle::device::cpu
