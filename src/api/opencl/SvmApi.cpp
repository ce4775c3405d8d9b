// Shared virtual memory. Kernels reach all of the host's memory, so any address will do.

#include "api/opencl/Memory.h"
#include "support/Sizes.h"

#include <bit>

using namespace heddle;
using namespace heddle::opencl::api;

namespace {

/// Refuses a null address, and a range that runs out of the allocation that it starts in.
void requireRange(const Queue &queue, const void *address, size_t bytes) {
  require(address != nullptr, CL_INVALID_VALUE, "an address is null");
  const std::span<std::byte> allocation = queue.context->findShared(address);
  if (allocation.empty())
    return;
  const size_t offset = static_cast<const std::byte *>(address) - allocation.data();
  if (fits(offset, bytes, allocation.size()))
    return;
  if (device::Witness *witness = theDevice().witness())
    witness->refuseRange(allocation.data(), offset, bytes, allocation.size());
  refuse(CL_INVALID_VALUE, "{} bytes at {} are not inside their allocation of {}", bytes, address,
         allocation.size());
}

} // namespace

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return entry(nullptr, [&] {
    const auto context = unwrap<Context>(handle);
    const cl_svm_mem_flags sharing = flags & ~kernelAccessFlags;
    require(std::popcount(flags & kernelAccessFlags) <= 1 &&
                (sharing == 0 || (sharing & ~CL_MEM_SVM_ATOMICS) == CL_MEM_SVM_FINE_GRAIN_BUFFER),
            CL_INVALID_VALUE, "{:#x} are no flags of shared memory", flags);
    require(size != 0 && size <= maxAllocationBytes(), CL_INVALID_VALUE,
            "an allocation has from 1 to {} bytes, and not {}", maxAllocationBytes(), size);
    require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment {} is no power of two",
            alignment);
    return context->allocateShared(size, std::max(alignment, 1U));
  });
}

void clSVMFree(cl_context context, void *address) {
  entry([&] { unwrap<Context>(context)->freeShared(address); });
}

cl_int clEnqueueSVMFree(cl_command_queue handle, cl_uint addressCount, void *addresses[],
                        void(CL_CALLBACK *callback)(cl_command_queue, cl_uint, void *[], void *),
                        void *data, cl_uint count, const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const std::span given = listOf(addressCount, addresses, CL_INVALID_VALUE, "addresses");
    auto release = [=, list = std::vector(given.begin(), given.end())]() mutable {
      if (callback != nullptr)
        return callback(queue->handle(), list.size(), list.data(), data);
      for (const void *address : list)
        queue->context->freeShared(address);
    };
    queue->enqueue({CL_COMMAND_SVM_FREE, {std::move(release)}}, {count, awaited, event});
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue handle, cl_bool blocks, void *destination,
                          const void *source, size_t size, cl_uint count, const cl_event *awaited,
                          cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    requireRange(*queue, destination, size);
    requireRange(*queue, source, size);
    const device::Copy copy{destination, source, {size}};
    requireDisjoint(copy);
    queue->enqueue({CL_COMMAND_SVM_MEMCPY, {copy}, {}, blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue handle, void *address, const void *pattern,
                           size_t patternBytes, size_t size, cl_uint count, const cl_event *awaited,
                           cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    requireRange(*queue, address, size);
    const device::Fill fill =
        fillOf(address, reinterpret_cast<std::uintptr_t>(address), size, pattern, patternBytes);
    queue->enqueue({CL_COMMAND_SVM_MEMFILL, {fill}}, {count, awaited, event});
  });
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocks, cl_map_flags flags, void *address,
                       size_t size, cl_uint count, const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    requireRange(*queue, address, size);
    require(size != 0, CL_INVALID_VALUE, "the range is empty");
    requireMapFlags(flags);
    queue->enqueue({.type = CL_COMMAND_SVM_MAP, .blocks = blocks != CL_FALSE},
                   {count, awaited, event});
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue handle, void *address, cl_uint count,
                         const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    requireRange(*queue, address, 0);
    queue->enqueue({CL_COMMAND_SVM_UNMAP}, {count, awaited, event});
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue handle, cl_uint addressCount, const void **addresses,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint count,
                              const cl_event *awaited, cl_event *event) {
  return entry([&] {
    const auto queue = hostQueue(handle);
    const std::span list = filledListOf(addressCount, addresses, "addresses");
    for (size_t index = 0; index < list.size(); ++index)
      requireRange(*queue, list[index], sizes != nullptr ? sizes[index] : 0);
    requireMigrationFlags(flags);
    queue->enqueue({CL_COMMAND_SVM_MIGRATE_MEM}, {count, awaited, event});
  });
}
