// Pitched allocations, and asking what a pointer or a symbol is.

#include "api/cudacore/Allocation.h"
#include "api/cudacore/Context.h"
#include "api/cudacore/Peers.h"

using namespace heddle;
using namespace heddle::cuda;

using device::MemoryKind;

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height) {
  return inContext([&](Context &context) {
    require(pitch != nullptr);
    *pitch = allocatePitched(context, devPtr, {width, height, 1});
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pitchedDevPtr, cudaExtent extent) {
  return inContext([&](Context &context) {
    cudaPitchedPtr &result = required(pitchedDevPtr);
    result.pitch = allocatePitched(context, &result.ptr, extent);
    result.xsize = extent.width;
    result.ysize = extent.height;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *ptr) {
  return inContext([&](Context &) {
    void *address = const_cast<void *>(ptr);
    cudaPointerAttributes &result = required(attributes);
    const auto allocation = findMemory(address);
    if (!allocation)
      result = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
    else if (allocation->kind == MemoryKind::Device)
      result = {cudaMemoryTypeDevice, allocation->home->ordinal, address, nullptr};
    else if (allocation->kind == MemoryKind::Managed)
      result = {cudaMemoryTypeManaged, allocation->home->ordinal, address, address};
    else
      result = {cudaMemoryTypeHost, allocation->home->ordinal, address, address};
  });
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol) {
  return inContext(
      [&](Context &context) { required(devPtr) = context.modules.variable(symbol).base; });
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
  return inContext(
      [&](Context &context) { required(size) = context.modules.variable(symbol).size; });
}
