// Memory pools. Memory that is there at once is there in a stream's order too, so only freeing
// needs care: a freed block stays in its pool, with the point after which no command uses it. Its
// own stream may have it again at once, and others once that point is reached.

#pragma once

#include "api/cudacore/Draining.h"
#include "api/cudacore/HandleTable.h"
#include "api/cudacore/Peers.h"
#include "support/File.h"

#include <map>

namespace heddle::cuda {

/// The kind of memory that a program means by a place. Fails for a place that there is not.
[[nodiscard]] device::MemoryKind kindAt(const cudaMemLocation &location);
/// Fails for what is neither a file descriptor nor nothing.
[[nodiscard]] bool isExportable(const cudaMemAllocationHandleType &handleTypes);
/// The APIs take a file descriptor in the place of a pointer.
[[nodiscard]] inline int descriptorOf(const void *handle) {
  return static_cast<int>(reinterpret_cast<std::intptr_t>(handle));
}

class Pool {
public:
  enum class Origin : std::uint8_t { Default, Created, Imported };

  Pool(int ordinal, device::Memory &memory, Origin origin, device::MemoryKind kind)
      : ordinal(ordinal), memory(memory), origin(origin), kind(kind),
        grant(std::make_shared<device::Grant>(
            ordinal, "cudaMemPoolSetAccess",
            kind == device::MemoryKind::Device ? deviceBit(ordinal) : everyDevice)) {}

  [[nodiscard]] std::uint64_t attribute(cudaMemPoolAttr attribute);
  void setAttribute(cudaMemPoolAttr attribute, std::uint64_t value);
  /// Releases the blocks that no command uses, as long as `keptBytes` stay reserved.
  void trimTo(std::size_t keptBytes);
  /// Releases what is beyond the threshold. A GPU does that when the host waits; this is called
  /// when the program could tell.
  void settle();

  [[nodiscard]] cudaMemPool_t handle() const { return reinterpret_cast<cudaMemPool_t>(id); }

  const int ordinal;
  device::Memory &memory;
  const std::uintptr_t id = newId();
  const Origin origin;
  const device::MemoryKind kind;
  const std::shared_ptr<device::Grant> grant;
  /// What other processes are given to import it; empty unless it can be exported.
  File token;
  std::uint64_t identity = 0; ///< The same in every process that has it.
  std::size_t maxBytes = SIZE_MAX;

private:
  friend class Pools;

  struct Block {
    void *base = nullptr;
    std::size_t capacity = 0;
    std::size_t size = 0; ///< Of the allocation that it holds.
    std::uintptr_t stream = 0;
    std::shared_ptr<device::Event> freedAt{};

    [[nodiscard]] bool isUnused() const { return !freedAt || hasEnded(*freedAt); }
  };
  using BySize = std::multimap<std::size_t, Block>;

  struct Gauge {
    std::size_t current = 0;
    std::size_t peak = 0;

    void add(std::size_t bytes) { peak = std::max(peak, current += bytes); }
  };

  /// Fails with cudaErrorMemoryAllocation, or the device's OutOfMemory.
  [[nodiscard]] Block take(Stream &stream, std::size_t bytes);
  void giveBack(Block block);

  // The caller of these holds the lock.
  [[nodiscard]] BySize::iterator findReusable(const Stream &stream, std::size_t bytes);
  [[nodiscard]] Block takeFresh(std::size_t bytes);
  void releaseUnusedWhile(const std::function<bool(const Block &)> &mayGo);

  std::mutex mutex;
  BySize idle;
  std::size_t nextSweep = 0;
  Gauge used;
  Gauge reserved;
  std::uint64_t releaseThreshold = 0;
  bool followsEvents = true;
  bool reusesOpportunistically = true;
  bool addsDependencies = true;
};

using PoolTable = HandleTable<cudaMemPool_t, Pool>;

/// One device's pools, and the allocations that came from them.
class Pools {
public:
  Pools(int ordinal, device::Device &device) : ordinal(ordinal), device(device) {}

  [[nodiscard]] std::shared_ptr<Pool> create(Pool::Origin origin, device::MemoryKind kind);
  /// Its allocations stay valid until they are freed.
  void destroy(const std::shared_ptr<Pool> &pool);
  [[nodiscard]] std::shared_ptr<Pool> defaultPool(device::MemoryKind kind);
  [[nodiscard]] std::shared_ptr<Pool> current(device::MemoryKind kind);
  void makeCurrent(const std::shared_ptr<Pool> &pool);

  [[nodiscard]] void *allocate(const std::shared_ptr<Pool> &pool, Stream &stream,
                               std::size_t bytes);
  /// The pool of the allocation that begins at `base`, or null.
  [[nodiscard]] std::shared_ptr<Pool> ownerOf(const void *base);
  /// With no stream, no command uses the allocation any more.
  void free(void *base, Stream *stream);

  void settle();
  [[nodiscard]] bool hasIdleBlocks();
  /// The devices that have access to any of them.
  [[nodiscard]] DeviceSet users();
  /// Releases every block that no command uses, whatever the thresholds.
  void trim();
  /// For when the device has been reset, and has released the blocks.
  void clear();

private:
  struct Lease {
    std::shared_ptr<Pool> pool;
    Pool::Block block;
  };

  [[nodiscard]] std::vector<std::shared_ptr<Pool>> everyPool();

  int ordinal;
  device::Device &device;
  std::recursive_mutex mutex;
  std::vector<std::shared_ptr<Pool>> pools; ///< Destroyed ones too, while they have blocks.
  std::map<device::MemoryKind, std::shared_ptr<Pool>> defaults;
  std::map<device::MemoryKind, std::shared_ptr<Pool>> chosen;
  std::unordered_map<const void *, Lease> leases;
};

// Entry points that the two APIs share but for the width of `flags`.
cudaError_t exportPool(void *handle, cudaMemPool_t pool, const cudaMemAllocationHandleType &type,
                       unsigned long long flags) noexcept;
cudaError_t importPool(cudaMemPool_t *pool, void *handle, const cudaMemAllocationHandleType &type,
                       unsigned long long flags) noexcept;

} // namespace heddle::cuda
