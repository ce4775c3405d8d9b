// What makes it safe to compile and load code on a thread that the program knows nothing of.

#pragma once

#include <shared_mutex>

namespace heddle::device::cpu {

/// A thread that runs a library's constructor or destructor holds the dynamic linker's lock, and
/// may be waiting for a launch. Throws Error if that lock does not come free soon.
void requireIdleLinker();

/// A program may exit while a worker compiles for it, and exit destroys LLVM's variables. So it
/// first waits for whoever holds one of these.
class ExitDelay {
public:
  /// Loads the compiler. Throws Error if the program is ending already.
  ExitDelay();
  ExitDelay(const ExitDelay &) = delete;
  ExitDelay &operator=(const ExitDelay &) = delete;
  ~ExitDelay();

private:
  std::shared_lock<std::shared_mutex> held;
};

} // namespace heddle::device::cpu
