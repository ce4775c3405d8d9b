// Turns the signals that a kernel raises into calls. The process belongs to someone else, so the
// handler is in place only while kernels are in flight, and passes on every signal that is not
// theirs.

#pragma once

#include <atomic>

namespace heddle::device::cpu {

/// The handler is installed while any of these exists.
class FaultHandler {
public:
  FaultHandler();
  FaultHandler(const FaultHandler &) = delete;
  FaultHandler &operator=(const FaultHandler &) = delete;
  ~FaultHandler();

  /// Gives the calling thread a stack for signals, unless it has one. Returns false if the thread
  /// cannot survive a fault, because it blocks those signals or memory is short.
  [[nodiscard]] static bool prepareThread();

  /// A tool's FaultFilter, or null.
  static inline std::atomic<bool (*)(void *address, void *context)> filter = nullptr;
};

class FaultCatcher {
public:
  /// Runs in the signal handler, which it must leave by switching stacks.
  [[noreturn]] virtual void onSignal(int signal, const void *address) = 0;

  /// Whoever answers for the code that this thread runs now; null outside kernels.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local FaultCatcher *current;

protected:
  ~FaultCatcher() = default;
};

} // namespace heddle::device::cpu
