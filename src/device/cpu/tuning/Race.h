// Times variants of a kernel on the blocks of real launches. Any variant may run any block, so a
// race repeats no work.
//
// In a *heat*, one thread gives each variant a slice of the same number of blocks, in a shuffled
// order. A heat goes on in the next launch if the grid is too small for it. Two variants compare by
// the median of their ratios in the heats, which an interruption or a costly block does not move.

#pragma once

#include "device/cpu/BlockClaims.h"
#include "device/cpu/tuning/Budget.h"
#include "module/KernelAbi.h"

#include <functional>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

namespace heddle::device::cpu {

using RunBlocks = std::function<void(const abi::KernelImage &, BlockRun)>;

class Race {
public:
  static constexpr std::size_t maxEntrants = 8;

  struct Standing {
    std::size_t entrant;
    double time; ///< Relative to the leader's.
    bool isOut;  ///< Too slow to be timed again.
  };

  enum class Progress : std::uint8_t {
    Guess, ///< From too few heats to put any entrant out.
    MidRound,
    RoundOver,
  };

  struct Report {
    std::vector<Standing> standings; ///< The leader first.
    Progress progress;
  };

  /// The first entrant leads until another beats it. The first round is open.
  Race(std::vector<const abi::KernelImage *> entrants, unsigned seats, const Budget &clock);

  /// Runs blocks of a grid of `gridBlocks`, and times them while the round lasts.
  void run(unsigned seat, BlockRun blocks, std::uint64_t gridBlocks, const RunBlocks &runBlocks);

  /// For the end of a launch. Ends the round if it has had enough heats. Returns nothing if there
  /// has been no heat since the last report.
  [[nodiscard]] std::optional<Report> report();
  void beginRound();

private:
  /// Zero for an entrant that took no part.
  using Heat = std::array<Duration, maxEntrants>;

  class Ratios;

  /// One seat's place in its heat.
  struct alignas(64) Lane {
    explicit Lane(unsigned seat) : random(seat + 1) {}

    std::minstd_rand random;
    unsigned round = 0;
    std::array<std::uint8_t, maxEntrants> order{};
    unsigned waiting = 0; ///< The entrants of `order` that have not finished; the last one runs.
    std::uint64_t sliceBlocks = 0;
    std::uint64_t blocksLeft = 0;
    Duration blockTime{}; ///< In the last heat. Zero before the round's first.
    Heat heat{};
  };

  void beginHeat(Lane &lane, std::uint64_t gridBlocks) const;
  void noteFirstBlock(std::size_t entrant, Duration time);
  void endHeat(Lane &lane);

  // These need the mutex.
  [[nodiscard]] std::size_t bestIn(std::span<const Heat> sample) const;
  [[nodiscard]] std::vector<Standing> standingsIn(std::span<const Heat> sample,
                                                  std::size_t best) const;
  void rank();

  const std::vector<const abi::KernelImage *> entrants;
  const Budget &clock;
  std::vector<Lane> lanes;

  std::atomic<unsigned> round = 1;
  std::atomic<unsigned> remaining; ///< A bit for each entrant that is not out.
  std::atomic<std::size_t> leader = 0;
  std::atomic<bool> isTiming = true;

  std::mutex mutex;
  std::vector<Heat> heats;
  /// Each entrant's least time for its first block on a thread: all that a small grid's launch
  /// gives.
  Heat firstBlocks{};
  std::size_t firstBlockCount = 0;
  bool hasNews = false;
  std::size_t roundHeats = 0;
  Duration roundTime{};
};

} // namespace heddle::device::cpu
