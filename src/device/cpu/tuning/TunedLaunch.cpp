#include "device/cpu/tuning/TunedLaunch.h"

#include <bit>

namespace heddle::device::cpu {
namespace {

using namespace std::chrono_literals;

/// What a thread's first block of a new kernel may spend on page faults.
constexpr Duration coldStart = 300us;
/// Sooner than this, a launch's pace says little about its length.
constexpr Duration shortestForecast = 20ms;

} // namespace

Assignment TunedLaunch::ask(Duration ahead) const {
  const Assignment answer = tuner.assign(inputs, ahead);
  return canStandIn(answer.image, queued) ? answer : Assignment{&queued};
}

const Assignment &TunedLaunch::assignment() {
  if (current.load(std::memory_order_acquire) == nullptr) {
    const std::scoped_lock held(mutex);
    if (current.load(std::memory_order_relaxed) == nullptr) {
      first = ask({});
      current.store(&first, std::memory_order_release);
    }
  }
  return *current.load(std::memory_order_acquire);
}

void TunedLaunch::report(std::uint64_t blocks, Duration time) {
  work += time.count();
  if (blocks == 0 || blocksDone.fetch_add(blocks) + blocks != blockCount)
    return;
  time = Duration(work);
  tuner.record(inputs, assignment(), {time, time / threads});
}

TunedLaunch::Shift::Shift(TunedLaunch &launch, unsigned seat) : launch(launch), seat(seat) {
  std::ignore = launch.assignment();
  start = launch.now();
}

TunedLaunch::Shift::~Shift() {
  if (blocksDone != 0)
    launch.report(blocksDone, launch.now() - start);
}

void TunedLaunch::Shift::run(BlockRun blocks, const RunBlocks &runBlocks) {
  const Assignment &assignment = launch.assignment();
  if (assignment.race != nullptr)
    assignment.race->run(seat, blocks, launch.blockCount, runBlocks);
  else
    runBlocks(*assignment.image, blocks);
  blocksDone += blocks.last - blocks.first;

  if (++runs == 1 && launch.tuner.isFresh())
    start = std::min(start + coldStart, launch.now());
  // A launch of few blocks has few runs. A look is cheap beside one, but not beside a tiny launch.
  if (blocksDone * launch.threads < launch.blockCount && std::has_single_bit(runs))
    lookAhead();
}

void TunedLaunch::Shift::lookAhead() {
  const Duration before = launch.now();
  if (before - start < shortestForecast)
    return;
  const std::unique_lock held(launch.mutex, std::try_to_lock);
  if (!held || launch.current != &launch.first || launch.first.race != nullptr)
    return;
  const double share =
      static_cast<double>(blocksDone * launch.threads) / static_cast<double>(launch.blockCount);
  const auto ahead = std::chrono::ceil<Duration>((before - start) * ((1 - share) / share));
  launch.second = launch.ask(ahead);
  if (launch.second.image != launch.first.image || launch.second.race != nullptr)
    launch.current = &launch.second;
  start += launch.now() - before;
}

} // namespace heddle::device::cpu
