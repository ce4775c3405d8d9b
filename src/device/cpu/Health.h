// Whether a device can be used: it cannot after a kernel's fault, nor in the child of a fork.

#pragma once

#include "device/Status.h"

#include <atomic>

namespace heddle::device::cpu {

class Health {
public:
  Health();

  [[nodiscard]] Status status() const noexcept { return isForked() ? Status::Forked : fault(); }
  [[nodiscard]] Status fault() const noexcept { return firstFault.load(std::memory_order_relaxed); }
  [[nodiscard]] bool isForked() const noexcept {
    const unsigned owner = owningGeneration->load(std::memory_order_relaxed);
    return owner != 0 && owner != generation.load(std::memory_order_relaxed);
  }

  /// Fails with the status, if there is one.
  void check() const {
    if (const Status now = status(); now != Status::Success)
      throw Failure(now);
  }
  /// Fails in a forked child. Call it before taking a lock, which a thread of the parent may hold.
  void checkProcess() const {
    if (isForked())
      throw Failure(Status::Forked);
  }
  /// As checkProcess, and from now on the device belongs to this process.
  void claim() {
    checkProcess();
    owningGeneration->store(generation.load(std::memory_order_relaxed), std::memory_order_relaxed);
  }

  /// From now on, whoever claims one of the two claims both. `peer` has to outlive this.
  void shareProcessWith(const Health &peer) { owningGeneration = peer.owningGeneration; }

  /// Returns whether this fault is the first.
  bool raise(Status fault) {
    Status none = Status::Success;
    return firstFault.compare_exchange_strong(none, fault);
  }
  void clear() { firstFault = Status::Success; }

private:
  /// One more in a child than in its parent.
  static std::atomic<unsigned> generation;

  std::atomic<unsigned> ownClaim = 0;
  std::atomic<unsigned> *owningGeneration = &ownClaim;
  std::atomic<Status> firstFault = Status::Success;
};

} // namespace heddle::device::cpu
