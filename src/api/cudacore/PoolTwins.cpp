// Memory pools, and allocating and freeing in a stream's order.

#include "api/cudacore/Allocation.h"
#include "api/cudacore/Capture.h"
#include "api/cudacore/Imports.h"
#include "api/cudacore/Pools.h"
#include "api/cudacore/Twins.h"

#include <fcntl.h>
#include <sys/stat.h>

using namespace heddle;
using namespace heddle::cuda;
using device::MemoryKind;

namespace {

/// Pools are a device's, so their calls need no current context.
template <typename Body>
cudaError_t inPool(cudaMemPool_t handle, const Body &body) {
  return entry([&] {
    Context::requireOrdinal(0); // A forked child must take no lock.
    const std::shared_ptr<Pool> pool = PoolTable::instance().tryFind(handle);
    require(pool != nullptr);
    body(pool, Context::of(pool->ordinal));
  });
}

Context &ownerAt(const cudaMemLocation &location) {
  return Context::of(kindAt(location) == MemoryKind::Device ? location.id : 0);
}

MemoryKind kindOf(const cudaMemLocation &location, const cudaMemAllocationType &type) {
  const MemoryKind kind = kindAt(location);
  if (valueOf(type) == cudaMemAllocationTypeManaged)
    return MemoryKind::Managed;
  require(valueOf(type) == cudaMemAllocationTypePinned);
  return kind;
}

/// The first three are ints, and the rest have 64 bits.
bool isSwitch(const cudaMemPoolAttr &attribute) {
  require(valueOf(attribute) >= cudaMemPoolReuseFollowEventDependencies);
  requireUpTo(attribute, cudaMemPoolAttrUsedMemHigh);
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

/// Each exported pointer names its own pages, so a pool's descriptor only has to tell it from
/// others.
File makeToken(device::Device &device) {
  return File(device.virtualMemory()
                  .createPages(device::VirtualMemory::granularity, MemoryKind::Device,
                               /*isExportable=*/true)
                  ->exportDescriptor());
}

std::uint64_t identityOf(int token) {
  struct stat status{};
  require(fstat(token, &status) == 0);
  return status.st_ino;
}

void allocateFrom(const std::shared_ptr<Pool> &pool, Stream &stream, void **result,
                  std::size_t bytes) {
  required(result) = nullptr;
  require(pool->origin != Pool::Origin::Imported);
  if (bytes == 0)
    return;
  Context &context = Context::of(pool->ordinal);
  if (Recorder *recorder = stream.recorder) {
    if (pool->kind != MemoryKind::Device)
      recorder->refuse();
    AllocationWork work{.buffer = nullptr, .bytes = bytes};
    work.properties.allocType = cudaMemAllocationTypePinned;
    work.properties.location = {cudaMemLocationTypeDevice, pool->ordinal};
    recorder->add([&](Graph &graph, std::span<const Dependency> dependencies) -> Node & {
      Node &node = graph.addAllocation(context.graphMemory, std::move(work), dependencies);
      const GraphBuffer &buffer = *node.as<AllocationWork>().buffer;
      buffer.grant->devices |= pool->grant->devices;
      *result = buffer.base();
      return node;
    });
  } else {
    withMemory(context, [&] { *result = context.pools.allocate(pool, stream, bytes); });
  }
}

} // namespace

cudaError_t twin::cudaMallocAsync(void **devPtr, size_t size, cudaStream_t stream) {
  return inStream(stream, [&](Stream &found) {
    allocateFrom(found.context.pools.current(MemoryKind::Device), found, devPtr, size);
  });
}

cudaError_t twin::cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t pool,
                                          cudaStream_t stream) {
  return inStream(stream, [&](Stream &found) {
    const std::shared_ptr<Pool> source = PoolTable::instance().tryFind(pool);
    require(source != nullptr);
    allocateFrom(source, found, ptr, size);
  });
}

cudaError_t twin::cudaFreeAsync(void *devPtr, cudaStream_t stream) {
  return inStream(stream, [&](Stream &found) {
    if (devPtr == nullptr)
      return;
    Recorder *recorder = found.recorder;
    if (recorder == nullptr)
      return release(found.context, devPtr, {MemoryKind::Device}, &found);
    recorder->add([&](Graph &graph, std::span<const Dependency> dependencies) -> Node & {
      return graph.addFree(graphBufferAt(devPtr), dependencies);
    });
  });
}

cudaError_t twin::cudaMemGetDefaultMemPool(cudaMemPool_t *pool, cudaMemLocation *location,
                                           cudaMemAllocationType type) {
  return entry([&] {
    Pools &pools = ownerAt(required(location)).pools;
    required(pool) = pools.defaultPool(kindOf(*location, type))->handle();
  });
}

cudaError_t twin::cudaMemGetMemPool(cudaMemPool_t *pool, cudaMemLocation *location,
                                    cudaMemAllocationType type) {
  return entry([&] {
    Pools &pools = ownerAt(required(location)).pools;
    required(pool) = pools.current(kindOf(*location, type))->handle();
  });
}

cudaError_t twin::cudaMemSetMemPool(cudaMemLocation *location, cudaMemAllocationType type,
                                    cudaMemPool_t pool) {
  return inPool(pool, [&](const std::shared_ptr<Pool> &found, Context &owner) {
    require(&ownerAt(required(location)) == &owner && kindOf(*location, type) == found->kind);
    owner.pools.makeCurrent(found);
  });
}

cudaError_t twin::cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
  cudaMemLocation location{cudaMemLocationTypeDevice, device};
  return twin::cudaMemGetDefaultMemPool(pool, &location, cudaMemAllocationTypePinned);
}

cudaError_t twin::cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
  cudaMemLocation location{cudaMemLocationTypeDevice, device};
  return twin::cudaMemGetMemPool(pool, &location, cudaMemAllocationTypePinned);
}

cudaError_t twin::cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  cudaMemLocation location{cudaMemLocationTypeDevice, device};
  return twin::cudaMemSetMemPool(&location, cudaMemAllocationTypePinned, pool);
}

cudaError_t twin::cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *props) {
  return entry([&] {
    require(pool != nullptr && required(props).win32SecurityAttributes == nullptr);
    const MemoryKind kind = kindOf(props->location, props->allocType);
    const bool canExport = isExportable(props->handleTypes);
    require(props->usage == 0 && (!canExport || kind == MemoryKind::Device), cudaErrorNotSupported);
    Context &owner = ownerAt(props->location);
    File token = canExport ? makeToken(owner.device) : File();
    const auto made = owner.pools.create(Pool::Origin::Created, kind);
    made->identity = canExport ? identityOf(token.descriptor()) : 0;
    made->token = std::move(token);
    made->maxBytes = props->maxSize != 0 ? props->maxSize : SIZE_MAX;
    *pool = made->handle();
  });
}

cudaError_t twin::cudaMemPoolDestroy(cudaMemPool_t pool) {
  return inPool(pool, [](const auto &found, Context &owner) { owner.pools.destroy(found); });
}

cudaError_t twin::cudaMemPoolTrimTo(cudaMemPool_t pool, size_t minBytesToKeep) {
  return inPool(pool, [&](const auto &found, Context &) { found->trimTo(minBytesToKeep); });
}

cudaError_t twin::cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attr, void *value) {
  return inPool(pool, [&](const auto &found, Context &) {
    if (isSwitch(attr))
      required(static_cast<int *>(value)) = static_cast<int>(found->attribute(attr));
    else
      required(static_cast<std::uint64_t *>(value)) = found->attribute(attr);
  });
}

cudaError_t twin::cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attr, void *value) {
  return inPool(pool, [&](const auto &found, Context &) {
    const std::uint64_t given = isSwitch(attr)
                                    ? required(static_cast<const unsigned *>(value))
                                    : required(static_cast<const std::uint64_t *>(value));
    found->setAttribute(attr, given);
  });
}

cudaError_t twin::cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                       cudaMemLocation *location) {
  return inPool(pool, [&](const auto &found, Context &) {
    const bool isHost = kindAt(required(location)) != MemoryKind::Device;
    const bool reaches = isHost ? found->kind != MemoryKind::Device
                                : (found->grant->devices & deviceBit(location->id)) != 0;
    required(flags) = reaches ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
}

cudaError_t twin::cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *descs,
                                       size_t count) {
  return inPool(pool, [&](const auto &found, Context &owner) {
    require(count == 0 || descs != nullptr);
    DeviceSet given = 0;
    DeviceSet taken = 0;
    for (const auto &[location, flags] : std::span(descs, count)) {
      const bool isHost = kindAt(location) != MemoryKind::Device;
      require(!isHost || found->kind != MemoryKind::Device);
      const bool gives = valueOf(flags) == cudaMemAccessFlagsProtReadWrite;
      // The pool's own place always has full access, and that cannot be taken from it.
      if (isHost || location.id == owner.ordinal) {
        require(gives);
        continue;
      }
      require(gives || valueOf(flags) == cudaMemAccessFlagsProtNone);
      require(found->kind != MemoryKind::Device || canBePeers(Context::of(location.id), owner),
              cudaErrorInvalidDevice);
      (gives ? given : taken) |= deviceBit(location.id);
    }
    found->grant->devices |= given;
    found->grant->devices &= ~taken;
  });
}

cudaError_t cuda::exportPool(void *handle, cudaMemPool_t pool,
                             const cudaMemAllocationHandleType &type,
                             unsigned long long flags) noexcept {
  return inPool(pool, [&](const auto &found, Context &) {
    require(handle != nullptr && flags == 0 && isExportable(type) && found->token);
    const int copy = fcntl(found->token.descriptor(), F_DUPFD_CLOEXEC, 0);
    require(copy >= 0, cudaErrorOperatingSystem);
    *static_cast<int *>(handle) = copy;
  });
}

cudaError_t cuda::importPool(cudaMemPool_t *pool, void *handle,
                             const cudaMemAllocationHandleType &type,
                             unsigned long long flags) noexcept {
  return inContext([&](Context &context) {
    require(pool != nullptr && flags == 0 && isExportable(type));
    std::ignore = context.device.virtualMemory().importPages(descriptorOf(handle));
    const auto made = context.pools.create(Pool::Origin::Imported, MemoryKind::Device);
    made->identity = identityOf(descriptorOf(handle));
    *pool = made->handle();
  });
}

cudaError_t twin::cudaMemPoolExportPointer(cudaMemPoolPtrExportData *data, void *ptr) {
  return inContext([&](Context &context) {
    Context &home = homeOf(ptr, context);
    const std::shared_ptr<Pool> pool = home.pools.ownerOf(ptr);
    require(data != nullptr && pool && pool->token);
    *data = __builtin_bit_cast(
        cudaMemPoolPtrExportData,
        encodeHandle(Shared::PoolMemory, home.device.share(ptr), pool->identity));
  });
}

cudaError_t twin::cudaMemPoolImportPointer(void **ptr, cudaMemPool_t pool,
                                           cudaMemPoolPtrExportData *data) {
  return inPool(pool, [&](const auto &found, Context &owner) {
    require(ptr != nullptr && found->origin == Pool::Origin::Imported);
    const auto handle = __builtin_bit_cast(IpcHandle, required(data));
    const device::SharedName name = decodeHandle(Shared::PoolMemory, handle, found->identity);
    *ptr = owner.imports.open(Shared::PoolMemory, name);
    if (device::Witness *witness = owner.device.witness())
      witness->govern({static_cast<std::byte *>(*ptr), name.size}, found->grant);
  });
}
