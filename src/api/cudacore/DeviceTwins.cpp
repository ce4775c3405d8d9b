// A context's limits and hints, waiting for it, and the devices' peers.

#include "api/cudacore/Capture.h"
#include "api/cudacore/Context.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Twins.h"

using namespace heddle;
using namespace heddle::cuda;

namespace {

device::Limit deviceLimit(int limit) {
  switch (limit) {
  case cudaLimitStackSize:
    return device::Limit::StackBytes;
  case cudaLimitPrintfFifoSize:
    return device::Limit::PrintBytes;
  case cudaLimitMallocHeapSize:
    return device::Limit::HeapBytes;
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

/// Where a limit is kept that changes nothing; null for the others.
std::size_t Context::Hints::*hintedLimit(int limit) {
  switch (limit) {
  case cudaLimitMaxL2FetchGranularity:
    return &Context::Hints::fetchGranularity;
  case cudaLimitPersistingL2CacheSize:
    return &Context::Hints::persistingCacheBytes;
  case cudaLimitDevRuntimeSyncDepth:
    return &Context::Hints::syncDepth;
  case cudaLimitDevRuntimePendingLaunchCount:
    return &Context::Hints::pendingLaunches;
  default:
    return nullptr;
  }
}

} // namespace

cudaError_t twin::cudaGetDeviceCount(int *count) {
  return entry([&] {
    required(count) = 0;
    Context::requireOrdinal(0);
    *count = static_cast<int>(Context::all().size());
  });
}

cudaError_t twin::cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  return inContext([&](Context &context) {
    if (const auto hint = hintedLimit(valueOf(limit)))
      required(value) = context.hints().*hint;
    else
      required(value) = context.device.limit(deviceLimit(valueOf(limit)));
  });
}

cudaError_t twin::cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return inContext([&](Context &context) {
    const auto hint = hintedLimit(valueOf(limit));
    if (hint == nullptr)
      return context.device.setLimit(deviceLimit(valueOf(limit)), value);
    require(limit != cudaLimitMaxL2FetchGranularity || value <= 128);
    require(limit != cudaLimitDevRuntimeSyncDepth || value <= 24);
    if (limit == cudaLimitPersistingL2CacheSize)
      value = std::min(value, maxPersistingBytes(context.device.properties()));
    context.changeHints([&](Context::Hints &hints) { hints.*hint = value; });
  });
}

cudaError_t twin::cudaDeviceGetCacheConfig(cudaFuncCache *cacheConfig) {
  return inContext([&](Context &context) { required(cacheConfig) = context.hints().cacheConfig; });
}

cudaError_t twin::cudaDeviceSetCacheConfig(cudaFuncCache cacheConfig) {
  return inContext([&](Context &context) {
    requireUpTo(cacheConfig, cudaFuncCachePreferEqual);
    context.changeHints([&](Context::Hints &hints) { hints.cacheConfig = cacheConfig; });
  });
}

cudaError_t twin::cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) {
  return inContext([&](Context &) { required(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t twin::cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  // On a device whose banks have one size, this is defined to do nothing.
  return inContext([&](Context &) { requireUpTo(config, cudaSharedMemBankSizeEightByte); });
}

cudaError_t twin::cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
  return inContext([&](Context &) {
    if (leastPriority != nullptr)
      *leastPriority = leastStreamPriority;
    if (greatestPriority != nullptr)
      *greatestPriority = greatestStreamPriority;
  });
}

cudaError_t twin::cudaCtxResetPersistingL2Cache() {
  return inContext([](Context &) {}); // No line of the cache ever persists.
}

cudaError_t twin::cudaDeviceSynchronize() {
  return inContext([](Context &context) {
    requireNoCaptureIn(context);
    context.device.finish();
  });
}

cudaError_t twin::cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice) {
  return entry([&] {
    required(canAccessPeer) = canBePeers(Context::of(device), Context::of(peerDevice)) ? 1 : 0;
  });
}

cudaError_t twin::cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attr, int srcDevice,
                                            int dstDevice) {
  return entry([&] {
    require(&Context::of(srcDevice) != &Context::of(dstDevice), cudaErrorInvalidDevice);
    require(valueOf(attr) >= cudaDevP2PAttrPerformanceRank &&
            valueOf(attr) <= cudaDevP2PAttrCudaArrayAccessSupported);
    // Every link is as good as any other, and carries all kinds of access.
    const bool isLinked = canBePeers(Context::of(srcDevice), Context::of(dstDevice));
    required(value) = isLinked && attr != cudaDevP2PAttrPerformanceRank ? 1 : 0;
  });
}

// With no profiler attached, these are defined to do nothing.

cudaError_t twin::cudaProfilerStart() {
  return inContext([](Context &) {});
}

cudaError_t twin::cudaProfilerStop() {
  return inContext([](Context &) {});
}
