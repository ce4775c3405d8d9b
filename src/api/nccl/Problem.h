// Why a call or a communicator has failed, and how long one waits for other ranks.

#pragma once

#include <atomic>
#include <chrono>
#include <nccl.h>
#include <string>

namespace heddle::nccl {

struct Problem {
  ncclResult_t result = ncclInternalError;
  std::string text;
  bool isRelayed = false; ///< The text is another rank's, and names it.
};

/// For a failed system call: `attempt` is as in "make a socket".
[[nodiscard]] Problem systemProblem(std::string_view attempt);
/// The exception that is being handled.
[[nodiscard]] Problem currentProblem();

/// Writes `text` to standard error, and keeps it for ncclGetLastError.
void announce(const std::string &text);
/// It lasts until the thread's next call.
[[nodiscard]] const char *lastAnnouncement();

/// One wait for other ranks.
class Patience {
public:
  /// How long a wait may sleep before it calls `check` again.
  static constexpr int napMilliseconds = 20;

  /// Fails for a bad HEDDLE_NCCL_TIMEOUT.
  explicit Patience(const std::atomic<bool> &isAborted);

  void renew() { start = std::chrono::steady_clock::now(); }
  [[nodiscard]] std::chrono::steady_clock::duration waited() const {
    return std::chrono::steady_clock::now() - start;
  }
  /// Fails after an abort, or if the time is up. `awaited` is as in "rank 2".
  void check(std::string_view awaited) const;

private:
  const std::atomic<bool> *isAborted;
  std::chrono::seconds limit;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

} // namespace heddle::nccl
