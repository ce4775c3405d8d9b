// Advice about managed memory, prefetches, and the questions that read them back.

#include "api/cudacore/Context.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Twins.h"

#include <algorithm>

using namespace heddle;
using namespace heddle::cuda;

namespace {

using Hints = MemoryHints::Hints;

/// Hints hold for whole pages.
constexpr std::size_t pageBytes = 4096;

struct Pages {
  MemoryHints::Range range;
  MemoryHints &hints; ///< Those of the device that allocated them.
};

/// The pages of a managed allocation that hold a range. Nothing for the host's pageable memory,
/// which takes hints too, because kernels can reach it.
std::optional<Pages> pagesOf(const void *start, std::size_t bytes) {
  require(start != nullptr && bytes != 0);
  const auto allocation = findMemory(start);
  if (!allocation) {
    require(!isReserved(start));
    return std::nullopt;
  }
  const std::size_t offset = static_cast<const std::byte *>(start) - allocation->base;
  require(allocation->kind == device::MemoryKind::Managed && fits(offset, bytes, allocation->size));
  const std::size_t begin = offset / pageBytes * pageBytes;
  const std::size_t end =
      std::min(divideUp(offset + bytes, pageBytes) * pageBytes, allocation->size);
  return Pages{{allocation->base + begin, end - begin}, allocation->home->memoryHints};
}

void changeHints(const void *start, std::size_t bytes, const std::function<void(Hints &)> &change) {
  if (const auto pages = pagesOf(start, bytes))
    pages->hints.change(pages->range, change);
}

cudaMemLocation locationOf(int device) {
  if (device == cudaCpuDeviceId)
    return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}

int deviceOf(const cudaMemLocation &location) {
  requireUpTo(location.type, cudaMemLocationTypeHostNumaCurrent);
  require(location.type != cudaMemLocationTypeInvalid);
  return location.type == cudaMemLocationTypeDevice ? Context::of(location.id).ordinal
                                                    : cudaCpuDeviceId;
}

int typeOf(int device) {
  return device == cudaInvalidDeviceId ? cudaMemLocationTypeInvalid : locationOf(device).type;
}

std::function<void(Hints &)> changeFor(int advice, const cudaMemLocation &location) {
  switch (advice) {
  case cudaMemAdviseSetReadMostly:
    return [](Hints &hints) { hints.readMostly = true; };
  case cudaMemAdviseUnsetReadMostly:
    return [](Hints &hints) { hints.readMostly = false; };
  case cudaMemAdviseSetPreferredLocation:
    return [device = deviceOf(location)](Hints &hints) { hints.preferredLocation = device; };
  case cudaMemAdviseUnsetPreferredLocation:
    return [](Hints &hints) { hints.preferredLocation = cudaInvalidDeviceId; };
  case cudaMemAdviseSetAccessedBy:
    return [device = deviceOf(location)](Hints &hints) { hints.accessedBy.insert(device); };
  case cudaMemAdviseUnsetAccessedBy:
    return [device = deviceOf(location)](Hints &hints) { hints.accessedBy.erase(device); };
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

int scalarAttribute(const Hints &hints, int attribute) {
  switch (attribute) {
  case cudaMemRangeAttributeReadMostly:
    return hints.readMostly ? 1 : 0;
  case cudaMemRangeAttributePreferredLocation:
  case cudaMemRangeAttributePreferredLocationId:
    return hints.preferredLocation;
  case cudaMemRangeAttributePreferredLocationType:
    return typeOf(hints.preferredLocation);
  case cudaMemRangeAttributeLastPrefetchLocation:
  case cudaMemRangeAttributeLastPrefetchLocationId:
    return hints.lastPrefetchLocation;
  case cudaMemRangeAttributeLastPrefetchLocationType:
    return typeOf(hints.lastPrefetchLocation);
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

void writeAttribute(const Hints &hints, int attribute, void *data, std::size_t bytes) {
  require(data != nullptr && bytes != 0 && bytes % sizeof(int) == 0);
  const std::span values(static_cast<int *>(data), bytes / sizeof(int));
  if (attribute == cudaMemRangeAttributeAccessedBy) {
    std::ranges::fill(values, cudaInvalidDeviceId);
    std::copy_n(hints.accessedBy.begin(), std::min(values.size(), hints.accessedBy.size()),
                values.begin());
  } else {
    require(values.size() == 1);
    values[0] = scalarAttribute(hints, attribute);
  }
}

} // namespace

cudaError_t twin::cudaMemAdvise(const void *devPtr, size_t count, cudaMemoryAdvise advice,
                                int device) {
  return inContext([&](Context &) {
    changeHints(devPtr, count, changeFor(valueOf(advice), locationOf(device)));
  });
}

cudaError_t twin::cudaMemAdvise_v2(const void *devPtr, size_t count, cudaMemoryAdvise advice,
                                   cudaMemLocation location) {
  return inContext(
      [&](Context &) { changeHints(devPtr, count, changeFor(valueOf(advice), location)); });
}

cudaError_t twin::cudaMemPrefetchAsync(const void *devPtr, size_t count, int dstDevice,
                                       cudaStream_t stream) {
  return twin::cudaMemPrefetchAsync_v2(devPtr, count, locationOf(dstDevice), 0, stream);
}

cudaError_t twin::cudaMemPrefetchAsync_v2(const void *devPtr, size_t count,
                                          cudaMemLocation location, unsigned flags,
                                          cudaStream_t stream) {
  return inStream(stream, [&](Stream &found) {
    require(flags == 0);
    const int device = deviceOf(location);
    changeHints(devPtr, count, [&](Hints &hints) { hints.lastPrefetchLocation = device; });
    // Nothing moves, but the prefetch still takes its turn with the default stream.
    static_cast<void>(found.next());
  });
}

cudaError_t twin::cudaMemRangeGetAttribute(void *data, size_t dataSize,
                                           cudaMemRangeAttribute attribute, const void *devPtr,
                                           size_t count) {
  return twin::cudaMemRangeGetAttributes(&data, &dataSize, &attribute, 1, devPtr, count);
}

cudaError_t twin::cudaMemRangeGetAttributes(void **data, size_t *dataSizes,
                                            cudaMemRangeAttribute *attributes, size_t numAttributes,
                                            const void *devPtr, size_t count) {
  return inContext([&](Context &) {
    const auto pages = pagesOf(devPtr, count);
    require(pages && data != nullptr && dataSizes != nullptr && attributes != nullptr &&
            numAttributes != 0);
    const Hints hints = pages->hints.common(pages->range);
    for (std::size_t index = 0; index < numAttributes; ++index)
      writeAttribute(hints, valueOf(attributes[index]), data[index], dataSizes[index]);
  });
}

cudaError_t twin::cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length,
                                           unsigned flags) {
  // Every stream and the host can always reach the memory, so there is only the call to check.
  return inStream(stream, [&](Stream &found) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && found.kind != Stream::Kind::Legacy));
    if (const auto allocation = findMemory(devPtr))
      require(allocation->kind == device::MemoryKind::Managed && allocation->base == devPtr &&
              (length == 0 || length == allocation->size));
    else
      pagesOf(devPtr, length);
  });
}
