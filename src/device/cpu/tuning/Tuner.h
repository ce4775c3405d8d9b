// Decides which variants of a kernel are worth compiling, and which of them runs a launch. It
// decides when a launch starts to run: only then have the launches before it been timed.

#pragma once

#include "device/cpu/KernelLoader.h"
#include "device/cpu/tuning/LaunchInputs.h"
#include "device/cpu/tuning/Race.h"
#include "device/cpu/tuning/Verdict.h"

#include <list>

namespace heddle::device::cpu {

/// Whether it can run in a job that was made for the other.
[[nodiscard]] bool canStandIn(const abi::KernelImage *image, const abi::KernelImage &other);

/// Serves the launches that one *general* variant, which has no fixed values, could run. Safe to
/// call from many threads at once.
class Tuner {
public:
  /// What runs a launch's blocks: the race if there is one, and otherwise the image.
  struct Assignment {
    const abi::KernelImage *image = nullptr;
    Race *race = nullptr;
  };

  /// Less work than this, over all threads, does not count as a launch.
  static constexpr Duration leastWork = std::chrono::microseconds(50);

  /// Loads the general variant for a first launch of `threads`. Throws Error.
  Tuner(const KernelSource &kernel, KernelVariant variant, std::uint64_t threads,
        KernelLoader &loader, const Settings &settings, Budget &budget);

  /// For a launch that is being queued. Throws Error.
  [[nodiscard]] const abi::KernelImage &generalImage(std::uint64_t threads);
  /// False if the general image is all there will be, so that launches need not ask.
  [[nodiscard]] bool isActive() const { return active; }

  /// For a launch that starts, or that is under way and has about `ahead` to go. It may compile.
  [[nodiscard]] Assignment assign(const LaunchInputs &launch, Duration ahead = {}) noexcept;
  /// For a launch that has ended.
  void record(const LaunchInputs &launch, const Assignment &assignment, Usage usage) noexcept;

  [[nodiscard]] Duration now() const { return budget.now(); }
  [[nodiscard]] bool isFresh() const { return !hasRun.load(std::memory_order_relaxed); }

private:
  /// Launches that have some values in common, and no code for them.
  struct Demand {
    std::vector<FixedValue> values;
    Usage usage;
    Duration blockWork{}; ///< In the last of them.
  };

  /// The code for launches that have some values.
  struct Choice {
    Verdict verdict;
    const abi::KernelImage *leader = nullptr; ///< Null until it is first needed.
    std::vector<Contender> entrants{};
    std::vector<const abi::KernelImage *> images{};
    std::unique_ptr<Race> race{};
    bool isRacing = false;
    unsigned launchesToRematch = 0;
    std::uint64_t blockCount = 0; ///< Of the launch that first needed it.
    Budget::Bet bet{};
  };

  [[nodiscard]] const abi::KernelImage &general() const { return *generalCode; }
  void adopt(const abi::KernelImage &image, Duration loadTime);
  void promote(Duration ahead);

  [[nodiscard]] std::vector<FixedValue> valuesOf(const LaunchInputs &launch) const;
  [[nodiscard]] Choice *choiceFor(const LaunchInputs &launch);
  [[nodiscard]] bool isLongEnough(const LaunchInputs &launch, const Usage &usage);
  void noteDemand(const LaunchInputs &launch, const Usage &usage);
  /// Returns a new choice, if one is worth its cost now.
  [[nodiscard]] Choice *consider(const LaunchInputs &launch, const Choice *current, Duration ahead);
  [[nodiscard]] Duration costOf(std::span<const FixedValue> fixed) const;
  [[nodiscard]] Choice &tune(std::vector<FixedValue> fixed);

  [[nodiscard]] KernelVariant variantOf(const Choice &choice, Contender contender) const;
  /// Loads those that it can, several at once, as the choice's entrants.
  void enter(Choice &choice, std::span<const Contender> contenders);
  [[nodiscard]] Assignment serve(Choice &choice, const LaunchInputs &launch);
  void endRound(Choice &choice);
  void remember(const Verdict &verdict) const;
  void explain(const Choice &choice, std::span<const Race::Standing> standings) const;

  const KernelSource kernel;
  const KernelVariant variant;
  KernelLoader &loader;
  const Settings &settings;
  Budget &budget;
  const Tuning mode;

  std::atomic<const abi::KernelImage *> generalCode = nullptr;
  std::atomic<bool> active = false;
  std::atomic<bool> hasRun = false;
  /// The blocks of the last launch, if it was too short to count.
  std::atomic<std::uint64_t> shortGrid = 0;
  /// While false, every launch gets the general image without taking the mutex.
  std::atomic<bool> hasHistory = false;

  std::mutex mutex;
  Duration compileTime{};
  bool mayPromote = false;
  bool mayTune = false;
  Usage provisionalUsage;
  Budget::Bet promotion;
  /// The values that have stayed the same in all the launches that no choice has served.
  std::optional<Demand> unserved;
  /// Recent launches by all their decisive values, the latest first.
  std::list<Demand> recent;
  std::list<Choice> choices;
  unsigned tunings = 0;
  unsigned bets = 0;
};

} // namespace heddle::device::cpu
