#include "TestDevice.h"
#include "support/Host.h"

#include <future>
#include <numeric>
#include <random>

namespace heddle::device::cpu {
namespace {

/// Holds a queue up until it is opened.
class Gate {
public:
  explicit Gate(Queue &queue) {
    queue.call([opened = promise.get_future().share()](Status) { opened.wait(); });
  }
  void open() { promise.set_value(); }

private:
  std::promise<void> promise;
};

TEST(Queue, RunsInOrderAndApartFromTheHostAndOtherQueues) {
  TestDevice test(1);
  std::string log;
  Gate gate(*test.queue);
  test.launch({}, 1, 1, [&](Context, unsigned) { log += "a"; });
  const std::shared_ptr<Event> event = test.queue->signal();
  Gate secondGate(*test.queue);
  test.queue->call([&](Status) { log += "c"; });

  std::shared_ptr<Queue> other = test.device.createQueue();
  other->call([&](Status) { log += "0"; });
  other->finish();
  other->waitFor(*event);
  other->call([&](Status) { log += "b"; });
  const std::shared_ptr<Event> later = other->signal();
  other->waitFor(*test.queue);
  other->call([&](Status) { log += "d"; });
  other.reset();

  EXPECT_FALSE(event->isReached());
  EXPECT_STATUS(InvalidValue, event->time());
  gate.open();
  later->wait();
  EXPECT_EQ(log, "0ab");
  EXPECT_LT(event->time(), later->time());
  secondGate.open();
  test.device.finish();
  EXPECT_EQ(log, "0abcd");
  EXPECT_TRUE(test.queue->isIdle());
}

TEST(Queue, RepeatsAStepThatFillsAnotherQueue) {
  TestDevice test(1);
  const std::shared_ptr<Queue> body = test.device.createQueue();
  std::string log;
  test.queue->repeat([&]() -> std::shared_ptr<Event> {
    if (log == "aaa")
      return nullptr;
    test.launch(*body, {}, {1, 1, 1}, {1, 1, 1}, [&](Context, unsigned) { log += "a"; });
    return body->signal();
  });
  test.run({}, 1, 1, [&](Context, unsigned) { log += "b"; });
  EXPECT_EQ(log, "aaab");

  // Only the fault ends this loop.
  test.queue->repeat([&] {
    body->call([](Status) {});
    log += "c";
    if (log.size() == 6)
      throw Failure(Status::OutOfMemory);
    return body->signal();
  });
  EXPECT_STATUS(LaunchOutOfMemory, test.queue->finish());
}

TEST(Queue, RunsWithoutAWait) {
  TestDevice test;
  std::atomic<int> runs = 0;
  for (int round = 1; round <= 60; ++round) {
    // Workers are caught spinning, falling asleep and sleeping.
    std::this_thread::sleep_for(std::chrono::microseconds(round % 20 * 10));
    test.launch({}, 1, 1, [&](Context, unsigned) { ++runs; });
    spinUntil([&] { return runs == round; });
  }
  test.queue->finish();
  EXPECT_EQ(runs, 60);
}

TEST(Queue, WorkersThatMadeWayForTheHostComeBack) {
  const unsigned workers = usableCpuCount() + 1;
  TestDevice test(workers);
  for (int round = 0; round < 20; ++round) {
    for (int launch = 0; launch < 20 * round; ++launch)
      test.launch({}, 2, 1, [](Context, unsigned) {});
    std::atomic<unsigned> started = 0;
    const auto haveAllCome = [&] { return started == workers; };
    test.launch({}, workers, 1, [&](Context, unsigned) {
      ++started;
      spinUntil(haveAllCome);
    });
    spinUntil(haveAllCome);
    test.queue->finish();
  }
}

TEST(Queue, AHostFunctionMayNotWait) {
  TestDevice test;
  test.queue->call([&](Status) { EXPECT_STATUS(NotPermitted, test.device.finish()); });
  test.queue->finish();
}

TEST(Queue, HoldsTheHostBackWhenFarBehind) {
  TestDevice test;
  Gate gate(*test.queue);
  std::atomic<int> added = 0;
  std::jthread producer([&] {
    for (; added < 10000; ++added)
      std::ignore = test.queue->signal();
  });
  spinUntil([&] { return added >= 4000; });
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  EXPECT_LT(added, 5000);
  gate.open();
}

TEST(Queue, ServesManyHostThreads) {
  TestDevice test(3);
  unsigned sharedCount = 0;
  {
    std::vector<std::jthread> hosts;
    hosts.reserve(4);
    for (unsigned seed = 0; seed < 4; ++seed)
      hosts.emplace_back([&, seed] {
        std::mt19937 random(seed);
        const std::shared_ptr<Queue> own = test.device.createQueue();
        std::array<unsigned, 5> counts{};
        for (unsigned round = 1; round <= 300; ++round) {
          test.launch(*own, {}, {5, 1, 1}, {1, 1, 1},
                      [&](Context context, unsigned) { ++counts[context->blockId[0]]; });
          test.launch({}, 1, 1, [&](Context, unsigned) { ++sharedCount; });
          if (random() % 4 == 0)
            own->waitFor(*test.queue);
          if (random() % 4 == 0)
            test.queue->waitFor(*own->signal());
          if (random() % 4 == 0)
            own->call([&, round](Status) { EXPECT_EQ(counts[0], round); });
          if (random() % 3 == 0 || round == 300) {
            own->finish();
            EXPECT_THAT(counts, testing::Each(round));
          }
        }
      });
  }
  test.device.finish();
  EXPECT_EQ(sharedCount, 1200U);
}

TEST(Transfer, CopiesAndFillsRandomBoxes) {
  TestDevice test;
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed)
  for (unsigned round = 0; round < 24; ++round) {
    const std::array pattern{std::byte{1}, std::byte(round % 3 == 0 ? 1 : 2), std::byte{1}};
    const Extent extent{3 * (1 + random() % (round < 4 ? 40000 : 30)), 1 + random() % 7,
                        1 + random() % 4};
    const auto randomPitch = [&] {
      const std::size_t row = extent.bytes + random() % 2 * 5;
      return Pitch{row, row * (extent.rows + random() % 2)};
    };
    const Pitch from = randomPitch();
    const Pitch to = randomPitch();
    std::vector<std::byte> source(from.slice * extent.slices);
    std::ranges::generate(source, [&] { return std::byte(random()); });
    std::vector<std::byte> copied(to.slice * extent.slices);
    auto filled = copied, expectedCopy = copied, expectedFill = copied;
    for (std::size_t z = 0; z < extent.slices; ++z)
      for (std::size_t y = 0; y < extent.rows; ++y)
        for (std::size_t x = 0; x < extent.bytes; ++x) {
          expectedCopy[z * to.slice + y * to.row + x] = source[z * from.slice + y * from.row + x];
          expectedFill[z * to.slice + y * to.row + x] = pattern[x % 3];
        }

    const bool captures = round % 2 == 1;
    test.queue->fill({filled.data(), pattern, extent, to});
    test.queue->copy({copied.data(), source.data(), extent, to, from, captures});
    if (captures)
      std::ranges::fill(source, std::byte{});
    test.queue->finish();
    ASSERT_TRUE(copied == expectedCopy) << round;
    ASSERT_TRUE(filled == expectedFill) << round;
  }
}

TEST(Transfer, CopiesMoreThanTheCacheHoldsAtAnyAlignment) {
  TestDevice test;
  constexpr std::size_t bytes = 33 * mebibyte + 5;
  std::vector<std::uint32_t> numbers(bytes / 4 + 64);
  std::iota(numbers.begin(), numbers.end(), 0x01020304);
  const auto source = std::as_bytes(std::span(numbers)).subspan(3, bytes);
  std::vector<std::byte> copied(bytes + 64);
  const auto holdsSourceAt = [&](std::size_t offset) {
    return std::memcmp(&copied[offset], source.data(), bytes) == 0;
  };
  test.queue->copy({&copied[1], source.data(), {bytes}});
  test.queue->finish();
  EXPECT_TRUE(holdsSourceAt(1));
  EXPECT_EQ(copied[0] | copied[bytes + 1], std::byte{});
  test.queue->copy({&copied[40], &copied[1], {bytes}});
  test.queue->finish();
  EXPECT_TRUE(holdsSourceAt(40));
}

TEST(Transfer, ACapturedSourceWaitsItsTurn) {
  TestDevice test;
  Gate gate(*test.queue);
  int source = 1;
  int destination = 0;
  test.queue->copy({&destination, &source, {sizeof source}, {}, {}, true});
  source = 2;
  EXPECT_EQ(destination, 0);
  gate.open();
  test.queue->finish();
  EXPECT_EQ(destination, 1);
}

} // namespace
} // namespace heddle::device::cpu
