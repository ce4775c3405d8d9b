// Allocating, registering and freeing memory.

#include "api/cudacore/Allocation.h"
#include "api/cudacore/Context.h"
#include "api/cudacore/Draining.h"
#include "api/cudacore/Limits.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Pools.h"
#include "api/cudacore/Twins.h"
#include "models/Model.h"

#include <atomic>
#include <cstdio>

using namespace heddle;
using namespace heddle::cuda;
using device::MemoryKind;

namespace {

cudaError_t releaseNow(void *base, std::initializer_list<MemoryKind> kinds) {
  return inContext([&](Context &context) {
    if (base != nullptr)
      release(context, base, kinds, nullptr);
  });
}

Located pinnedAllocation(const void *address) {
  const auto allocation = findMemory(address);
  require(allocation &&
          (allocation->kind == MemoryKind::Pinned || allocation->kind == MemoryKind::Registered));
  return *allocation;
}

} // namespace

cudaError_t twin::cudaMalloc(void **devPtr, size_t size) {
  return inContext([&](Context &context) { allocate(context, devPtr, size, MemoryKind::Device); });
}

cudaError_t twin::cudaMallocManaged(void **devPtr, size_t size, unsigned flags) {
  return inContext([&](Context &context) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    // It has no bearing on what kernels do, so a program may still be tried on such a GPU.
    static std::atomic_flag hasWarned;
    if (const models::Model &model = *context.device.properties().model;
        model.features.managedMemory == false && !hasWarned.test_and_set())
      std::fprintf(
          stderr,
          "heddle: warning: the GPU model %s lacks managed memory; Heddle gives it all the same\n",
          model.name.c_str());
    allocate(context, devPtr, size, MemoryKind::Managed, flags);
  });
}

cudaError_t twin::cudaFree(void *devPtr) {
  return releaseNow(devPtr, {MemoryKind::Device, MemoryKind::Managed});
}

cudaError_t twin::cudaMallocHost(void **ptr, size_t size) {
  return twin::cudaHostAlloc(ptr, size, cudaHostAllocDefault);
}

cudaError_t twin::cudaHostAlloc(void **ptr, size_t size, unsigned flags) {
  return inContext([&](Context &context) {
    requireFlags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    allocate(context, ptr, size, MemoryKind::Pinned, flags);
  });
}

cudaError_t twin::cudaFreeHost(void *ptr) { return releaseNow(ptr, {MemoryKind::Pinned}); }

cudaError_t twin::cudaHostRegister(void *ptr, size_t size, unsigned flags) {
  return inContext([&](Context &context) {
    requireFlags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                            cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
    require(ptr != nullptr && size != 0 && !isReserved(ptr) &&
            fits(reinterpret_cast<std::uintptr_t>(ptr), size, UINTPTR_MAX));
    // The device knows only its own ranges, and all of them are every device's.
    require(!findMemory(ptr) && !findMemory(static_cast<std::byte *>(ptr) + size - 1),
            cudaErrorHostMemoryAlreadyRegistered);
    context.registerHost(ptr, size, flags & (cudaHostRegisterPortable | cudaHostRegisterMapped));
  });
}

cudaError_t twin::cudaHostUnregister(void *ptr) {
  return inContext([&](Context &context) {
    require(ptr != nullptr);
    Context &home = homeOf(ptr, context);
    drain(home.device);
    context.requireUsable();
    awaitVisitors(home, everyDevice);
    home.unregisterHost(ptr);
  });
}

cudaError_t twin::cudaHostGetDevicePointer(void **devPtr, void *hostPtr, unsigned flags) {
  return inContext([&](Context &) {
    const auto allocation = findMemory(hostPtr);
    require(flags == 0 && allocation && allocation->kind != MemoryKind::Device);
    required(devPtr) = hostPtr;
  });
}

cudaError_t twin::cudaHostGetFlags(unsigned *flags, void *hostPtr) {
  return inContext([&](Context &) {
    // With unified addressing, all pinned memory is mapped.
    required(flags) = pinnedAllocation(hostPtr).flags | cudaHostAllocMapped;
  });
}

cudaError_t twin::cudaMemGetInfo(size_t *freeBytes, size_t *totalBytes) {
  return inContext([&](Context &context) {
    context.pools.settle();
    const device::MemoryUsage usage = context.device.memory().usage();
    if (freeBytes != nullptr)
      *freeBytes = usage.free;
    if (totalBytes != nullptr)
      *totalBytes = usage.total;
  });
}
