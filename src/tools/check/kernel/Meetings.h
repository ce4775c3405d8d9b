// Follows a block's threads through its barriers and warp operations: who meets whom, and who is
// missing. In CUDA a thread that leaves by a `return` of its own is not missed. One that only skips
// the meeting is, even if it does nothing more.

#pragma once

#include "tools/check/kernel/Findings.h"

namespace heddle::check {

class Meetings {
public:
  /// `order` is null unless races are checked.
  Meetings(const Sites &sites, Findings &findings, BlockOrder *order, unsigned threadCount,
           bool checks);

  void beginBlock();
  void endBlock();

  void arriveAtBarrier(const Lanes &lanes);
  void leaveBarrier(const Lanes &lanes);
  void arriveInWarp(const Lanes &lanes);
  void leaveInWarp(const Lanes &lanes);
  void returnEarly(const Lanes &lanes) { warps[lanes.warp()].returned |= lanes.inWarp(); }

  /// A thread at each barrier where some wait.
  [[nodiscard]] std::vector<Presence> waiting() const;

private:
  struct Warp {
    LaneMask launched = 0;
    LaneMask returned = 0;
    // Lanes that have come to a meeting, and those that it has let go and have yet to say so.
    LaneMask atBarrier = 0;
    LaneMask pastBarrier = 0;
    LaneMask atOperation = 0;
    LaneMask pastOperation = 0;
    std::optional<Presence> atNamed;
    std::array<LaneMask, probe::lanes> members{};
  };

  /// Lanes that missed a meeting, and may yet be about to return.
  struct Absence {
    Presence present;
    unsigned warp;
    LaneMask lanes;
    LaneMask members; ///< 0 for a barrier.
  };

  void openBarrier();
  void miss(const Absence &absence);

  const Sites &sites;
  Findings &findings;
  BlockOrder *const order;
  const bool checks;
  std::vector<Warp> warps;
  std::optional<Presence> firstAtBarrier;
  std::vector<Absence> absences;
  /// After one such bug, the block's later meetings mean nothing.
  bool hasDiverged = false;
};

} // namespace heddle::check
