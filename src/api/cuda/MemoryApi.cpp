// Pitched allocations, and asking what a pointer is.

#include "api/cuda/Entry.h"
#include "api/cudacore/Allocation.h"
#include "api/cudacore/Peers.h"
#include "api/cudacore/Pools.h"

#include <cstring>

using namespace heddle;
using namespace heddle::cuda;
using device::MemoryKind;

namespace {

device::Allocation allocationAt(CUdeviceptr pointer, cudaError_t error = cudaErrorInvalidValue) {
  const auto allocation = findMemory(pointerOf(pointer));
  if (!allocation)
    throw Refusal{error};
  return *allocation;
}

/// Of a pointer that CUDA does not know, every attribute is zero, and the device is invalid.
void writeAttribute(void *data, int attribute, CUdeviceptr pointer) {
  require(data != nullptr);
  const auto found = findMemory(pointerOf(pointer));
  const Located allocation = found.value_or(Located{{}, &Context::of(0)});
  // What has no origin belongs to all the device's contexts, and so to the current one.
  Context *const bound = Context::bound();
  Context &context =
      bound != nullptr && &bound->primary == allocation.home ? *bound : *allocation.home;
  const Context::Origin origin =
      context.originOf(allocation).value_or(Context::Origin{&context, addressOf(allocation.base)});
  const auto write = [&]<typename T>(T value, T otherwise = {}) {
    std::memcpy(data, static_cast<const void *>(found ? &value : &otherwise),
                sizeof(T)); // NOLINT(bugprone-sizeof-expression)
  };
  const bool isHost =
      allocation.kind == MemoryKind::Pinned || allocation.kind == MemoryKind::Registered;
  const bool isManaged = allocation.kind == MemoryKind::Managed;

  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    return write(origin.context->handle());
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return write(unsigned{isHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE});
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return write(pointer);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return write(isHost || isManaged ? pointer : 0);
  case CU_POINTER_ATTRIBUTE_BUFFER_ID:
  case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
    return write(origin.id);
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return write(context.ordinal, CU_DEVICE_INVALID);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
  case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
    return write(allocation.base);
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
  case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
    return write(allocation.size);
  case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
    return write(allocation.isReadOnly ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                       : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE);
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: {
    const std::shared_ptr<Pool> pool = context.pools.ownerOf(allocation.base);
    return write(pool ? pool->handle() : nullptr);
  }
  case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    return write(allocation.kind == MemoryKind::Device && !allocation.isMapped &&
                         !allocation.isVariable
                     ? 1
                     : 0);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    return write(isManaged ? 1 : 0);
  case CU_POINTER_ATTRIBUTE_MAPPED:
    return write(1);
  case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
  case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    return write(0);
  default:
    require(attribute > 0 && attribute <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE);
    refuseUnsupported("pointer attribute " + std::to_string(attribute),
                      "the program must do without it");
  }
}

} // namespace

CUresult cuMemAllocPitch(CUdeviceptr *pointer, size_t *pitch, size_t widthBytes, size_t height,
                         unsigned elementBytes) {
  return driver::inContext([&](Context &context) {
    require(pitch != nullptr && (elementBytes == 4 || elementBytes == 8 || elementBytes == 16));
    *pitch = allocatePitched(context, reinterpret_cast<void **>(pointer), {widthBytes, height, 1});
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *bytes, CUdeviceptr pointer) {
  return driver::inContext([&](Context &) {
    const device::Allocation allocation = allocationAt(pointer, cudaErrorSymbolNotFound);
    if (base != nullptr)
      *base = addressOf(allocation.base);
    if (bytes != nullptr)
      *bytes = allocation.size;
  });
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr pointer) {
  return driver::entry([&] {
    const device::Allocation allocation = allocationAt(pointer);
    require(valueOf(attribute) != CU_POINTER_ATTRIBUTE_HOST_POINTER ||
            allocation.kind != MemoryKind::Device);
    writeAttribute(data, valueOf(attribute), pointer);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr pointer) {
  return driver::entry([&] {
    require(count != 0 && attributes != nullptr && data != nullptr);
    for (unsigned index = 0; index < count; ++index)
      writeAttribute(data[index], valueOf(attributes[index]), pointer);
  });
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
                               CUdeviceptr pointer) {
  return driver::entry([&] {
    allocationAt(pointer);
    require(value != nullptr && valueOf(attribute) == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    if (*static_cast<const unsigned char *>(value) != 0)
      refuseUnsupported("CU_POINTER_ATTRIBUTE_SYNC_MEMOPS", "wait for the stream after each copy");
  });
}
