#include "api/cudacore/Allocation.h"

#include "api/cudacore/Capture.h"
#include "api/cudacore/Draining.h"
#include "api/cudacore/Imports.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Pools.h"

#include <algorithm>

namespace heddle::cuda {

using device::MemoryKind;

void allocate(Context &context, void **result, std::size_t bytes, MemoryKind kind, unsigned flags) {
  required(result) = nullptr;
  if (bytes == 0) {
    require(kind == MemoryKind::Pinned || !DriverCall::isActive());
    return;
  }
  requireUnsafeCallsAllowed();
  withMemory(context, [&] { *result = context.allocate(bytes, kind, flags); });
}

std::size_t allocatePitched(Context &context, void **result, const cudaExtent &extent) {
  constexpr std::size_t pitchAlignment = 512;
  required(result) = nullptr;
  const auto product = [](std::size_t left, std::size_t right) {
    return checkedSize(left, right, 0, cudaErrorMemoryAllocation);
  };
  const std::size_t pitch = product(divideUp(extent.width, pitchAlignment), pitchAlignment);
  allocate(context, result, product(product(pitch, extent.height), extent.depth),
           MemoryKind::Device);
  return pitch;
}

void withMemory(Context &context, const std::function<void()> &attempt) {
  try {
    attempt();
    return;
  } catch (const device::Failure &failure) {
    if (failure.status() != device::Status::OutOfMemory)
      throw;
  }
  if (context.hasPendingReleases() || context.pools.hasIdleBlocks() ||
      context.graphMemory.usage().current != 0)
    context.device.finish();
  context.pools.trim();
  context.graphMemory.trim();
  attempt();
}

namespace {

void releaseOrRefuse(const Context &caller, void *base, std::initializer_list<MemoryKind> kinds,
                     Stream *stream) {
  const std::optional<Located> allocation = findMemory(base);
  if (!allocation)
    throw Refusal{cudaErrorInvalidValue};
  Context &context = *allocation->home;
  const std::shared_ptr<Pool> pool = context.pools.ownerOf(base);
  const bool isPooled = pool != nullptr;
  require(allocation->base == base && !allocation->isVariable &&
          (isPooled || std::ranges::count(kinds, allocation->kind) != 0));
  if (stream == nullptr)
    requireUnsafeCallsAllowed();
  const auto tellWitness = [&] {
    if (device::Witness *witness = context.device.witness())
      witness->freeIn(stream != nullptr ? &stream->next() : nullptr, base);
  };
  const auto awaitUsers = [&](DeviceSet granted) {
    drain(context.device);
    caller.requireUsable();
    awaitVisitors(context, allocation->kind != MemoryKind::Device ? everyDevice : granted);
  };
  const auto complete = [&](const auto &function) {
    if (stream != nullptr) {
      tellWitness();
      return stream->next().call([function](device::Status) { entry(function); });
    }
    awaitUsers(0);
    function();
  };

  if (!isPooled && !allocation->isMapped)
    return context.release(*allocation, complete);
  if (context.imports.holds(Shared::PoolMemory, base))
    return complete([mapping = context.imports.close(Shared::PoolMemory, base)] {});
  const std::shared_ptr<GraphBuffer> buffer = isPooled ? nullptr : context.graphMemory.find(base);
  require(isPooled || buffer);
  if (stream == nullptr)
    awaitUsers((isPooled ? pool->grant : buffer->grant)->devices);
  // A second free is refused below, and the witness has heard of the first.
  tellWitness();
  if (isPooled)
    context.pools.free(base, stream);
  else
    context.graphMemory.free(*buffer, stream != nullptr ? stream->next().signal() : nullptr);
}

} // namespace

void release(Context &context, void *base, std::initializer_list<MemoryKind> kinds,
             Stream *stream) {
  try {
    releaseOrRefuse(context, base, kinds, stream);
  } catch (const Refusal &) {
    if (device::Witness *witness = context.device.witness())
      witness->refuseFree(base);
    throw;
  }
}

} // namespace heddle::cuda
