// A stream of the driver, and the commands that cannot go into it yet.
//
// A stream never waits for the host: the driver would then hang in each call that waits for the
// whole GPU, and its own host functions may neither block nor call it. So a host function, and what
// comes after one or after a closed gate, is held back here and issued by a thread of the lane's.
// While nothing is held back, the caller issues its command itself.

#pragma once

#include "device/nvidia/Gpu.h"

#include <deque>

namespace heddle::device::nvidia {

class Lane : public std::enable_shared_from_this<Lane> {
public:
  /// It is given the lane, for which it has the turn. It throws nothing.
  using Step = std::function<void(Lane &)>;

  explicit Lane(Gpu &gpu) : gpu(gpu) {}

  /// Calls `issue` with the turn, unless something is held back. Returns whether it did.
  bool tryNow(const auto &issue) {
    if (!takeTurn())
      return false;
    const std::unique_ptr<Lane, void (*)(Lane *)> turn(this, [](Lane *own) { own->endTurn(); });
    issue(*this);
    return true;
  }
  void defer(Step step);
  /// Waits if thousands of steps are held back.
  void keepPace();
  /// No more steps will come, so its thread need not stay for them.
  void close();

  /// For whoever has the turn.
  [[nodiscard]] CUstream stream();

  /// Waits until the steps that it has now have been issued.
  void awaitIssue();
  /// These two fail with the device's fault. Anyone may call them.
  [[nodiscard]] bool isIdle();
  void awaitStream();

  /// Whether this thread is a lane's own, and so may be running a host function.
  [[nodiscard]] static bool isOwnThread();

private:
  [[nodiscard]] bool takeTurn();
  void endTurn();
  void wakeThread();
  void serve();
  [[nodiscard]] std::shared_ptr<CUstream_st> liveStream();

  Gpu &gpu;
  // The GPU's mutex guards the rest.
  std::shared_ptr<CUstream_st> ownStream;
  unsigned streamEpoch = 0;
  std::deque<Step> held;
  std::uint64_t added = 0;
  std::uint64_t issued = 0;
  bool isTurnTaken = false;
  bool hasThread = false;
  bool isClosed = false;
  std::condition_variable work;
};

} // namespace heddle::device::nvidia
