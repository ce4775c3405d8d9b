#include "api/cudacore/Pools.h"

#include "api/cudacore/Context.h"

#include <algorithm>
#include <utility>

namespace heddle::cuda {

using device::MemoryKind;

MemoryKind kindAt(const cudaMemLocation &location) {
  switch (valueOf(location.type)) {
  case cudaMemLocationTypeDevice:
    Context::requireOrdinal(location.id);
    return MemoryKind::Device;
  case cudaMemLocationTypeHostNuma:
    require(location.id == 0);
    return MemoryKind::Pinned;
  case cudaMemLocationTypeHost:
    return MemoryKind::Pinned;
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

bool isExportable(const cudaMemAllocationHandleType &handleTypes) {
  requireUpTo(handleTypes, cudaMemHandleTypePosixFileDescriptor, cudaErrorNotSupported);
  return handleTypes != cudaMemHandleTypeNone;
}

std::uint64_t Pool::attribute(cudaMemPoolAttr attribute) {
  settle();
  const std::scoped_lock lock(mutex);
  switch (attribute) {
  case cudaMemPoolReuseFollowEventDependencies:
    return followsEvents ? 1 : 0;
  case cudaMemPoolReuseAllowOpportunistic:
    return reusesOpportunistically ? 1 : 0;
  case cudaMemPoolReuseAllowInternalDependencies:
    return addsDependencies ? 1 : 0;
  case cudaMemPoolAttrReleaseThreshold:
    return releaseThreshold;
  case cudaMemPoolAttrReservedMemCurrent:
    return reserved.current;
  case cudaMemPoolAttrReservedMemHigh:
    return reserved.peak;
  case cudaMemPoolAttrUsedMemCurrent:
    return used.current;
  case cudaMemPoolAttrUsedMemHigh:
    return used.peak;
  }
  throw Refusal{cudaErrorInvalidValue};
}

void Pool::setAttribute(cudaMemPoolAttr attribute, std::uint64_t value) {
  settle();
  const std::scoped_lock lock(mutex);
  switch (attribute) {
  case cudaMemPoolReuseFollowEventDependencies:
    followsEvents = value != 0;
    break;
  case cudaMemPoolReuseAllowOpportunistic:
    reusesOpportunistically = value != 0;
    break;
  case cudaMemPoolReuseAllowInternalDependencies:
    addsDependencies = value != 0;
    break;
  case cudaMemPoolAttrReleaseThreshold:
    releaseThreshold = value;
    break;
  case cudaMemPoolAttrReservedMemHigh:
  case cudaMemPoolAttrUsedMemHigh: {
    require(value == 0);
    Gauge &gauge = attribute == cudaMemPoolAttrUsedMemHigh ? used : reserved;
    gauge.peak = gauge.current;
    break;
  }
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

void Pool::trimTo(std::size_t keptBytes) {
  settle();
  const std::scoped_lock lock(mutex);
  releaseUnusedWhile(
      [&](const Block &block) { return reserved.current - block.capacity >= keptBytes; });
}

void Pool::settle() {
  const std::scoped_lock lock(mutex);
  if (reserved.current > releaseThreshold)
    releaseUnusedWhile([&](const Block &) { return reserved.current > releaseThreshold; });
}

Pool::Block Pool::take(Stream &stream, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  // A tool can tell a stale pointer from a new one only if their addresses differ.
  device::Witness *const witness = stream.context.device.witness();
  auto found = witness == nullptr ? findReusable(stream, bytes) : idle.end();
  const device::MemoryUsage usage = memory.usage();
  const bool isFull = bytes > std::min(usage.free, maxBytes - reserved.current);
  if (witness != nullptr && isFull)
    found = findReusable(stream, bytes);
  if (found == idle.end() && addsDependencies && isFull) {
    // There is no room for another block, so the stream waits for one.
    found = idle.lower_bound(bytes);
    if (found != idle.end() && found->second.freedAt)
      stream.next().waitFor(*found->second.freedAt);
  }
  Block block = found != idle.end() ? std::move(idle.extract(found).mapped()) : takeFresh(bytes);
  memory.resize(block.base, bytes);
  block.size = bytes;
  used.add(bytes);
  if (witness != nullptr) {
    const std::span allocated(static_cast<std::byte *>(block.base), bytes);
    witness->govern(allocated, grant);
    witness->allocateIn(stream.next(), allocated);
  }
  return block;
}

void Pool::giveBack(Block block) {
  const std::scoped_lock lock(mutex);
  memory.resize(block.base, 0);
  used.current -= block.size;
  const std::size_t capacity = block.capacity;
  // The latest comes first among its equals: it is the likeliest to be this stream's, and cached.
  idle.emplace_hint(idle.lower_bound(capacity), capacity, std::move(block));
}

Pool::BySize::iterator Pool::findReusable(const Stream &stream, std::size_t bytes) {
  constexpr unsigned maxCandidates = 32;
  auto candidate = idle.lower_bound(bytes);
  for (unsigned tried = 0; tried < maxCandidates && candidate != idle.end() &&
                           candidate->first - bytes <= bytes + device::Memory::alignment;
       ++tried, ++candidate) {
    const Block &block = candidate->second;
    if (block.stream == stream.id || !block.freedAt ||
        (reusesOpportunistically && block.isUnused()))
      return candidate;
  }
  return idle.end();
}

Pool::Block Pool::takeFresh(std::size_t bytes) {
  // However high the threshold, blocks of sizes that never recur must not pile up. Sweeping only
  // when the pool has grown by half keeps the cost of each allocation constant.
  if (reserved.current >= nextSweep || bytes > maxBytes - reserved.current) {
    const std::size_t kept = std::min({releaseThreshold, 2 * used.peak, maxBytes - bytes});
    releaseUnusedWhile([&](const Block &) { return reserved.current > kept; });
    nextSweep = reserved.current + reserved.current / 2;
  }
  if (bytes > maxBytes - reserved.current)
    throw device::Failure(device::Status::OutOfMemory);
  void *base = memory.allocate(bytes, kind);
  reserved.add(bytes);
  return {.base = base, .capacity = bytes};
}

void Pool::releaseUnusedWhile(const std::function<bool(const Block &)> &mayGo) {
  std::erase_if(idle, [&](const auto &item) {
    const Block &block = item.second;
    if (!mayGo(block) || !block.isUnused())
      return false;
    memory.release(block.base);
    reserved.current -= block.capacity;
    return true;
  });
  nextSweep = std::min(nextSweep, reserved.current + reserved.current / 2);
}

std::shared_ptr<Pool> Pools::create(Pool::Origin origin, MemoryKind kind) {
  auto pool = std::make_shared<Pool>(ordinal, device.memory(), origin, kind);
  const std::scoped_lock lock(mutex);
  pools.push_back(pool);
  std::ignore = PoolTable::instance().add(pool);
  return pool;
}

void Pools::destroy(const std::shared_ptr<Pool> &pool) {
  require(pool->origin != Pool::Origin::Default);
  PoolTable::instance().remove(pool->handle());
  pool->setAttribute(cudaMemPoolAttrReleaseThreshold, 0);
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(chosen, [&](const auto &item) { return item.second == pool; });
  }
  settle();
}

std::shared_ptr<Pool> Pools::defaultPool(MemoryKind kind) {
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Pool> &pool = defaults[kind];
  if (!pool)
    pool = create(Pool::Origin::Default, kind);
  return pool;
}

std::shared_ptr<Pool> Pools::current(MemoryKind kind) {
  const std::scoped_lock lock(mutex);
  const auto found = chosen.find(kind);
  return found != chosen.end() ? found->second : defaultPool(kind);
}

void Pools::makeCurrent(const std::shared_ptr<Pool> &pool) {
  require(pool->origin != Pool::Origin::Imported);
  const std::scoped_lock lock(mutex);
  chosen[pool->kind] = pool;
}

void *Pools::allocate(const std::shared_ptr<Pool> &pool, Stream &stream, std::size_t bytes) {
  const Pool::Block block = pool->take(stream, bytes);
  const std::scoped_lock lock(mutex);
  leases.emplace(block.base, Lease{pool, block});
  return block.base;
}

std::shared_ptr<Pool> Pools::ownerOf(const void *base) {
  const std::scoped_lock lock(mutex);
  const auto found = leases.find(base);
  return found != leases.end() ? found->second.pool : nullptr;
}

void Pools::free(void *base, Stream *stream) {
  std::shared_ptr<device::Event> freedAt = stream != nullptr ? stream->next().signal() : nullptr;
  std::unique_lock lock(mutex);
  auto node = leases.extract(base);
  lock.unlock();
  require(!node.empty());
  auto &[pool, block] = node.mapped();
  block.stream = stream != nullptr ? stream->id : 0;
  block.freedAt = std::move(freedAt);
  pool->giveBack(std::move(block));
}

std::vector<std::shared_ptr<Pool>> Pools::everyPool() {
  const std::scoped_lock lock(mutex);
  // A pool that is only in this list has been destroyed, and has no allocations.
  std::erase_if(pools, [](const std::shared_ptr<Pool> &pool) {
    return pool.use_count() == 1 && pool->attribute(cudaMemPoolAttrReservedMemCurrent) == 0;
  });
  return pools;
}

void Pools::settle() {
  for (const std::shared_ptr<Pool> &pool : everyPool())
    pool->settle();
}

bool Pools::hasIdleBlocks() {
  return std::ranges::any_of(everyPool(), [](const std::shared_ptr<Pool> &pool) {
    const std::scoped_lock lock(pool->mutex);
    return !pool->idle.empty();
  });
}

DeviceSet Pools::users() {
  DeviceSet users = 0;
  for (const std::shared_ptr<Pool> &pool : everyPool())
    users |= pool->grant->devices;
  return users;
}

void Pools::trim() {
  for (const std::shared_ptr<Pool> &pool : everyPool())
    pool->trimTo(0);
}

void Pools::clear() {
  const std::scoped_lock lock(mutex);
  for (const std::shared_ptr<Pool> &pool : std::exchange(pools, {}))
    if (PoolTable::instance().tryFind(pool->handle()))
      PoolTable::instance().remove(pool->handle());
  leases.clear();
  defaults.clear();
  chosen.clear();
}

} // namespace heddle::cuda
