// One launch's dealings with its kernel's tuner: it asks what to run, and reports how long it took.

#pragma once

#include "device/cpu/tuning/Tuner.h"

namespace heddle::device::cpu {

class TunedLaunch {
public:
  /// It was queued with that image. `threads` is the most that will work on it at once.
  TunedLaunch(Tuner &tuner, const abi::KernelImage &queued, const LaunchInputs &inputs,
              unsigned threads)
      : tuner(tuner), queued(queued), inputs(inputs), blockCount(inputs.blockCount()),
        threads(std::min<std::uint64_t>(threads, blockCount)) {}

  /// The first call asks the tuner, and others wait for its answer.
  [[nodiscard]] const Assignment &assignment();
  [[nodiscard]] Duration now() const { return tuner.now(); }
  /// Whoever brings the count to the whole grid's ends the launch.
  void report(std::uint64_t blocks, Duration work);

  /// One thread's part, from when it joins the launch until it leaves.
  class Shift {
  public:
    Shift(TunedLaunch &launch, unsigned seat);
    Shift(const Shift &) = delete;
    Shift &operator=(const Shift &) = delete;
    ~Shift();

    void run(BlockRun blocks, const RunBlocks &runBlocks);

  private:
    void lookAhead();

    TunedLaunch &launch;
    const unsigned seat;
    Duration start;
    std::uint64_t blocksDone = 0;
    unsigned runs = 0;
  };

private:
  [[nodiscard]] Assignment ask(Duration ahead) const;

  Tuner &tuner;
  const abi::KernelImage &queued;
  const LaunchInputs inputs;
  const std::uint64_t blockCount;
  const unsigned threads;

  std::mutex mutex;
  Assignment first;
  Assignment second; ///< A long launch may change its code once.
  std::atomic<const Assignment *> current = nullptr;
  std::atomic<std::uint64_t> blocksDone = 0;
  std::atomic<Duration::rep> work = 0;
};

} // namespace heddle::device::cpu
