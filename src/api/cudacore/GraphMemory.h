// The memory of graphs' allocation nodes. A buffer has its address from when its node is made,
// takes memory at its first launch, and keeps that until it is trimmed or memory runs short.

#pragma once

#include "device/Device.h"

#include <mutex>
#include <unordered_map>
#include <vector>

namespace heddle::cuda {

class GraphMemory;

struct GraphBuffer {
  GraphMemory &home;
  std::unique_ptr<device::LazyBuffer> storage;
  std::shared_ptr<device::Grant> grant;

  // The graph lock guards these.
  std::uintptr_t owner = 0; ///< The graph that allocates it.
  bool isFreedByOwner = false;

  // GraphMemory guards these. They follow the order of the program's calls.
  bool isAllocated = false;
  bool isCommitted = false;
  bool isInLaunch = false;
  std::shared_ptr<device::Event> lastUse{};

  [[nodiscard]] std::byte *base() const { return storage->bytes().data(); }
  [[nodiscard]] std::size_t size() const { return storage->bytes().size(); }
};

/// What one node of a launch does to a buffer.
struct BufferChange {
  std::shared_ptr<GraphBuffer> buffer;
  bool allocates = false;
};

class GraphMemory {
public:
  struct Usage {
    std::size_t current = 0;
    std::size_t peak = 0;
  };

  GraphMemory(int ordinal, device::Device &device) : ordinal(ordinal), device(device) {}

  [[nodiscard]] std::shared_ptr<GraphBuffer> create(std::size_t bytes);
  /// Null unless a buffer begins at `base`.
  [[nodiscard]] std::shared_ptr<GraphBuffer> find(const void *base);

  /// Checks that each change finds its buffer in the other state, makes the changes, and commits
  /// the buffers. With `freesFirst`, what an earlier launch left allocated is freed before.
  void beginLaunch(std::span<const BufferChange> changes, bool freesFirst);
  /// `end` is null if the launch failed.
  void endLaunch(std::span<const BufferChange> changes, const std::shared_ptr<device::Event> &end);
  /// Frees a buffer that a launch left allocated. `after` may be null.
  void free(GraphBuffer &buffer, std::shared_ptr<device::Event> after);

  /// Gives up the memory of the buffers that are neither allocated nor in use.
  void trim();
  [[nodiscard]] Usage usage();
  /// The devices that have access to any buffer.
  [[nodiscard]] device::DeviceSet users();
  void resetPeak();
  void clear();

  const int ordinal;

private:
  /// Forgets the idle buffers that no graph has; with `trims`, also discards the other idle ones.
  void sweep(bool trims);

  device::Device &device;
  std::mutex mutex;
  std::unordered_map<const void *, std::shared_ptr<GraphBuffer>> buffers;
  std::size_t nextSweep = 0;
  Usage committed;
};

/// GraphMemory::find, on any device.
[[nodiscard]] std::shared_ptr<GraphBuffer> graphBufferAt(const void *base);

} // namespace heddle::cuda
