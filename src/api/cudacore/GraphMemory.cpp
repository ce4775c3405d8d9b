#include "api/cudacore/GraphMemory.h"

#include "api/cudacore/Draining.h"
#include "api/cudacore/Peers.h"

#include <utility>

namespace heddle::cuda {

std::shared_ptr<GraphBuffer> GraphMemory::create(std::size_t bytes) {
  auto buffer = std::make_shared<GraphBuffer>(
      *this, device.virtualMemory().createLazyBuffer(bytes),
      std::make_shared<device::Grant>(ordinal, "the allocation node's accessDescs",
                                      deviceBit(ordinal)));
  if (device::Witness *witness = device.witness())
    witness->govern(buffer->storage->bytes(), buffer->grant);
  const std::scoped_lock lock(mutex);
  if (buffers.size() >= nextSweep) {
    sweep(/*trims=*/false);
    nextSweep = 2 * buffers.size();
  }
  buffers.emplace(buffer->base(), buffer);
  return buffer;
}

std::shared_ptr<GraphBuffer> GraphMemory::find(const void *base) {
  const std::scoped_lock lock(mutex);
  const auto found = buffers.find(base);
  return found != buffers.end() ? found->second : nullptr;
}

void GraphMemory::beginLaunch(std::span<const BufferChange> changes, bool freesFirst) {
  const std::scoped_lock lock(mutex);
  std::unordered_map<GraphBuffer *, bool> isAllocated;
  for (const auto &[buffer, allocates] : changes) {
    const bool before = buffer->isAllocated && !(freesFirst && allocates);
    bool &state = isAllocated.try_emplace(buffer.get(), before).first->second;
    require(state != allocates);
    state = allocates;
  }
  for (const auto &[buffer, allocates] : changes) {
    if (buffer->isCommitted)
      continue;
    buffer->storage->commit();
    buffer->isCommitted = true;
    committed.current += buffer->size();
    committed.peak = std::max(committed.peak, committed.current);
  }
  for (const auto &[buffer, allocates] : changes) {
    buffer->isAllocated = allocates;
    buffer->isInLaunch = true;
  }
}

void GraphMemory::endLaunch(std::span<const BufferChange> changes,
                            const std::shared_ptr<device::Event> &end) {
  const std::scoped_lock lock(mutex);
  for (const BufferChange &change : changes) {
    change.buffer->isInLaunch = false;
    if (end)
      change.buffer->lastUse = end;
  }
}

void GraphMemory::free(GraphBuffer &buffer, std::shared_ptr<device::Event> after) {
  const std::scoped_lock lock(mutex);
  require(buffer.isAllocated);
  buffer.isAllocated = false;
  if (after)
    buffer.lastUse = std::move(after);
}

void GraphMemory::trim() {
  const std::scoped_lock lock(mutex);
  sweep(/*trims=*/true);
}

GraphMemory::Usage GraphMemory::usage() {
  const std::scoped_lock lock(mutex);
  return committed;
}

DeviceSet GraphMemory::users() {
  const std::scoped_lock lock(mutex);
  DeviceSet users = 0;
  for (const auto &[base, buffer] : buffers)
    users |= buffer->grant->devices;
  return users;
}

void GraphMemory::resetPeak() {
  const std::scoped_lock lock(mutex);
  committed.peak = committed.current;
}

void GraphMemory::clear() {
  const std::scoped_lock lock(mutex);
  for (const auto &[base, buffer] : buffers) {
    buffer->isAllocated = false;
    buffer->lastUse = nullptr;
  }
  sweep(/*trims=*/true);
  committed = {};
}

void GraphMemory::sweep(bool trims) {
  std::erase_if(buffers, [&](const auto &item) {
    GraphBuffer &buffer = *item.second;
    const bool isOrphan = item.second.use_count() == 1;
    if ((!trims && !isOrphan) || buffer.isAllocated || buffer.isInLaunch ||
        (buffer.lastUse && !hasEnded(*buffer.lastUse)))
      return false;
    buffer.storage->discard();
    committed.current -= std::exchange(buffer.isCommitted, false) ? buffer.size() : 0;
    return isOrphan;
  });
}

std::shared_ptr<GraphBuffer> graphBufferAt(const void *base) {
  const std::optional<Located> allocation = findMemory(base);
  return allocation ? allocation->home->graphMemory.find(base) : nullptr;
}

} // namespace heddle::cuda
