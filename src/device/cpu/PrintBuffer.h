// Holds what kernels print until the host waits, as a GPU does, so that it never lands in the
// middle of the host's own output. A full buffer is written out early; nothing is lost.

#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>

namespace heddle::device::cpu {

class PrintBuffer {
public:
  static constexpr std::size_t defaultCapacity = std::size_t{1} << 20;

  void append(std::string_view text) {
    const std::scoped_lock held(mutex);
    pending += text;
    hasText = true;
    if (!holdsText || pending.size() > capacity)
      write();
  }

  void flush() {
    if (!hasText)
      return;
    const std::scoped_lock held(mutex);
    write();
  }

  std::atomic<std::size_t> capacity = defaultCapacity;
  bool holdsText = true; ///< If not, as under a debugger, each text is written as it comes.

private:
  void write() {
    std::fwrite(pending.data(), 1, pending.size(), stdout);
    std::fflush(stdout);
    pending.clear();
    hasText = false;
  }

  std::mutex mutex;
  std::string pending;
  std::atomic<bool> hasText = false;
};

} // namespace heddle::device::cpu
