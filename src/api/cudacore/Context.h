// A context: the streams, events and memory that end together. Each device has a primary one, which
// the runtime API takes when a thread has no other; the driver API can make more.

#pragma once

#include "api/cudacore/Entry.h"
#include "api/cudacore/MemoryHints.h"
#include "api/cudacore/Modules.h"
#include "api/cudacore/Streams.h"
#include "device/Device.h"

#include <unordered_set>

struct CUctx_st;

namespace heddle::cuda {

class GraphMemory;
class Imports;
class Pools;

/// Never destroyed, because exit handlers and other threads may still name one. A context that the
/// program has destroyed is inactive, and is used again by a later `create`.
class Context {
  struct DeviceState;

public:
  /// What a program may set and read back. None of it changes how commands run.
  struct Hints {
    unsigned flags = cudaDeviceScheduleAuto;
    cudaFuncCache cacheConfig = cudaFuncCachePreferNone;
    std::size_t fetchGranularity = 64;
    std::size_t persistingCacheBytes = 0;
    std::size_t syncDepth = 2;
    std::size_t pendingLaunches = 2048;
  };

  /// Who made an allocation.
  struct Origin {
    Context *context;
    std::uintptr_t id;
  };

  /// The primary contexts, one for each device.
  [[nodiscard]] static std::span<Context *const> all();
  /// Whether any call has asked for them yet.
  [[nodiscard]] static bool isInitialized();
  /// With those that the program made, too.
  [[nodiscard]] static std::vector<Context *> everyOne();
  /// A device's primary context. Fails with cudaErrorInvalidDevice.
  [[nodiscard]] static Context &of(int ordinal);
  static void requireOrdinal(int ordinal) { static_cast<void>(of(ordinal)); }
  /// Fails with cudaErrorDeviceUninitialized, or cudaErrorContextIsDestroyed.
  [[nodiscard]] static Context &find(CUctx_st *handle);
  [[nodiscard]] CUctx_st *handle() { return reinterpret_cast<CUctx_st *>(this); }

  /// The calling thread's.
  [[nodiscard]] static Context &current();
  /// The top of the thread's stack of contexts; null if that is empty.
  [[nodiscard]] static Context *bound();
  /// Replaces the top.
  void makeCurrent();
  void push();
  /// Returns what was the top.
  static Context *pop();

  /// Another context on this one's device.
  [[nodiscard]] Context &create();
  [[nodiscard]] bool isPrimary() const { return &primary == this; }
  [[nodiscard]] bool isActive() const { return users != 0 || isUsedByRuntime; }
  /// The runtime API holds a primary context from its first use until a reset.
  void holdForRuntime();
  void retain();
  /// Undoes `retain` or `create`. With its last user gone, the context is reset.
  void dismiss();
  void reset();

  /// A forked child may have inherited locks from threads that it lacks, so it must take none.
  [[nodiscard]] bool isForked() const { return device.fault() == device::Status::Forked; }
  /// Fails with the device's fault, if it has one.
  void requireUsable() const;

  [[nodiscard]] Hints hints() const;
  template <typename Change>
  void changeHints(const Change &change) {
    const std::scoped_lock lock(mutex);
    change(currentHints);
  }
  static void requireValidFlags(unsigned flags);
  void setFlags(unsigned flags);

  /// Memory that is freed when the context ends, if not before.
  [[nodiscard]] void *allocate(std::size_t bytes, device::MemoryKind kind, unsigned flags);
  /// The same for the host's own memory, which is then only forgotten.
  void registerHost(void *base, std::size_t bytes, unsigned flags);
  void unregisterHost(void *base);
  /// Nothing for memory that came from neither.
  [[nodiscard]] std::optional<Origin> originOf(const device::Allocation &allocation) const;

  /// Gives `schedule` the function that frees the allocation, to call now or later. Meanwhile the
  /// allocation is as good as freed: releasing it again fails.
  template <typename Schedule>
  void release(const device::Allocation &allocation, const Schedule &schedule) {
    beginRelease(allocation);
    try {
      schedule([this, allocation] { endRelease(allocation); });
    } catch (...) {
      cancelRelease(allocation);
      throw;
    }
  }
  [[nodiscard]] bool hasPendingReleases() const;

  const int ordinal;
  /// The ordinal that it would have without CUDA_VISIBLE_DEVICES.
  const unsigned slot;
  device::Device &device;
  Context &primary;
  /// Changes when the context ends.
  std::atomic<std::uintptr_t> id = newId();
  Streams streams{*this};
  // A device's contexts share these, as they share its address space.
  Modules &modules;
  MemoryHints &memoryHints;
  Pools &pools;
  GraphMemory &graphMemory;
  Imports &imports;
  /// The device's fault, once some call has returned it.
  std::atomic<cudaError_t> reportedFault = cudaSuccess;

private:
  Context(int ordinal, DeviceState &state, Context *primary);

  [[nodiscard]] bool isAlone() const;
  /// Whether the device holds memory that every other can use.
  [[nodiscard]] bool hasCommonMemory() const;
  /// Needs the device's lifeMutex.
  void end();
  void releaseOwnMemory();
  void abandon(const device::Allocation &allocation);
  void beginRelease(const device::Allocation &allocation);
  void endRelease(const device::Allocation &allocation);
  void cancelRelease(const device::Allocation &allocation);

  DeviceState &state;
  /// The device's contexts are a list from its primary one. It only grows, so it needs no lock.
  std::atomic<Context *> next = nullptr;
  std::atomic<unsigned> users = 0;
  std::atomic<bool> isUsedByRuntime = false;

  mutable std::mutex mutex;
  Hints currentHints;
};

/// An entry point that needs the current device, and so fails once that has a fault.
template <typename Body>
cudaError_t inContext(const Body &body) noexcept {
  return entry([&] {
    Context &context = Context::current();
    context.requireUsable();
    return body(context);
  });
}

/// An entry point that acts on a stream.
template <typename Body>
cudaError_t inStream(cudaStream_t handle, const Body &body) noexcept {
  return inContext([&](Context &context) { return body(*Stream::find(context, handle)); });
}

} // namespace heddle::cuda
