// Threads of Heddle's own. Unlike std::thread, they have a stack of a chosen size, leave the
// program's signals to the program's threads, and start in the default floating-point mode.

#pragma once

#include <cstddef>
#include <functional>
#include <pthread.h>

namespace heddle {

class Thread {
public:
  /// Throws std::bad_alloc if the system has no room for it.
  Thread(const char *name, std::size_t stackBytes, std::function<void()> body);
  Thread(const Thread &) = delete;
  Thread &operator=(const Thread &) = delete;
  /// Waits for the thread to end.
  ~Thread() { pthread_join(handle, nullptr); }

private:
  const char *name;
  std::function<void()> body;
  pthread_t handle{};
};

/// Tells the core that this thread is spinning.
inline void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

} // namespace heddle
