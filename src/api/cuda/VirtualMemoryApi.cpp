// Virtual memory management: addresses, the memory behind them, and who may reach it.

#include "api/cuda/Entry.h"
#include "api/cudacore/Allocation.h"
#include "api/cudacore/Mappings.h"
#include "api/cudacore/Pools.h"

using namespace heddle;
using namespace heddle::cuda;
using device::Access;

namespace {

/// The allocations that the program has made or imported, while it holds or maps them. A handle is
/// the address of the pages. These outlive contexts, as on a GPU.
class Allocations {
public:
  using Handle = CUmemGenericAllocationHandle;

  static Allocations &instance() {
    static auto *const allocations = new Allocations;
    return *allocations;
  }

  Handle add(const std::shared_ptr<device::Pages> &pages, const CUmemAllocationProp &properties) {
    const std::scoped_lock lock(mutex);
    if (records.size() >= nextSweep) {
      std::erase_if(records, [](const auto &item) { return item.second.pages.expired(); });
      nextSweep = 2 * records.size();
    }
    records[addressOf(pages.get())] = {pages, pages, 1, properties};
    return addressOf(pages.get());
  }

  Handle retain(const std::shared_ptr<device::Pages> &pages) {
    const std::scoped_lock lock(mutex);
    Record &record = records.at(addressOf(pages.get()));
    record.programsShare = pages;
    ++record.references;
    return addressOf(pages.get());
  }

  void release(Handle handle) {
    const std::scoped_lock lock(mutex);
    if (Record &record = held(handle); --record.references == 0)
      record.programsShare = nullptr;
  }

  std::shared_ptr<device::Pages> pagesOf(Handle handle) {
    const std::scoped_lock lock(mutex);
    return held(handle).programsShare;
  }

  CUmemAllocationProp propertiesOf(Handle handle) {
    const std::scoped_lock lock(mutex);
    return held(handle).properties;
  }

private:
  struct Record {
    std::weak_ptr<device::Pages> pages;
    std::shared_ptr<device::Pages> programsShare;
    std::size_t references = 0;
    CUmemAllocationProp properties{};
  };

  Record &held(Handle handle) {
    const auto found = records.find(handle);
    require(found != records.end() && found->second.references != 0);
    return found->second;
  }

  std::mutex mutex;
  std::unordered_map<Handle, Record> records;
  std::size_t nextSweep = 0;
};

/// The address space is the process's, so these calls need no current context.
template <typename Body>
CUresult inAddressSpace(const Body &body) {
  return driver::entry([&] { body(Mappings::space()); });
}

std::span<std::byte> rangeOf(CUdeviceptr address, std::size_t size) {
  return {static_cast<std::byte *>(pointerOf(address)), size};
}

device::MemoryKind kindOf(const CUmemLocation &location) {
  return kindAt(twinCast<cudaMemLocation>(location));
}

device::MemoryKind kindOf(const CUmemAllocationProp &properties) {
  require(valueOf(properties.type) == CU_MEM_ALLOCATION_TYPE_PINNED);
  return kindOf(properties.location);
}

Mappings::Place placeOf(const CUmemLocation &location) {
  return kindOf(location) == device::MemoryKind::Device ? location.id : cudaCpuDeviceId;
}

/// The device that the memory counts against.
Context &homeOf(const CUmemAllocationProp &properties) {
  return Context::of(std::max(placeOf(properties.location), 0));
}

const cudaMemAllocationHandleType &twinOf(const CUmemAllocationHandleType &type) {
  return reinterpret_cast<const cudaMemAllocationHandleType &>(type);
}

bool isDescriptor(const CUmemAllocationHandleType &type) { return isExportable(twinOf(type)); }

Access accessOf(const CUmemAccess_flags &flags) {
  switch (valueOf(flags)) {
  case CU_MEM_ACCESS_FLAGS_PROT_NONE:
    return Access::None;
  case CU_MEM_ACCESS_FLAGS_PROT_READ:
    return Access::Read;
  case CU_MEM_ACCESS_FLAGS_PROT_READWRITE:
    return Access::ReadWrite;
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

} // namespace

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                       CUmemAllocationGranularity_flags option) {
  return driver::entry([&] {
    requireUpTo(option, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    std::ignore = kindOf(required(prop));
    required(granularity) = device::VirtualMemory::granularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
  return inAddressSpace([&](device::VirtualMemory &space) {
    require(ptr != nullptr && flags == 0);
    *ptr = addressOf(space.reserve(size, alignment, pointerOf(addr)).data());
  });
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  return inAddressSpace([&](device::VirtualMemory &space) { space.unreserve(rangeOf(ptr, size)); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags) {
  return inAddressSpace([&](device::VirtualMemory &) {
    require(handle != nullptr && flags == 0);
    const device::MemoryKind kind = kindOf(required(prop));
    const bool canExport = isDescriptor(prop->requestedHandleTypes);
    require(prop->allocFlags.usage == 0, cudaErrorNotSupported);
    // These are wishes, and the properties tell the program that they were not granted.
    CUmemAllocationProp granted = *prop;
    granted.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_NONE;
    granted.allocFlags.gpuDirectRDMACapable = 0;
    Context &home = homeOf(*prop);
    withMemory(home, [&] {
      *handle = Allocations::instance().add(
          home.device.virtualMemory().createPages(size, kind, canExport), granted);
    });
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return inAddressSpace([&](device::VirtualMemory &) { Allocations::instance().release(handle); });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *addr) {
  return inAddressSpace([&](device::VirtualMemory &space) {
    require(handle != nullptr);
    *handle = Allocations::instance().retain(space.viewAt(addr).pages);
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *prop,
                                                CUmemGenericAllocationHandle handle) {
  return inAddressSpace([&](device::VirtualMemory &) {
    required(prop) = Allocations::instance().propertiesOf(handle);
  });
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return inAddressSpace([&](device::VirtualMemory &) {
    require(flags == 0);
    Allocations &allocations = Allocations::instance();
    Mappings::instance().map(rangeOf(ptr, size), allocations.pagesOf(handle), offset,
                             homeOf(allocations.propertiesOf(handle)).ordinal);
  });
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
  return inAddressSpace(
      [&](device::VirtualMemory &) { Mappings::instance().unmap(rangeOf(ptr, size)); });
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *descs, size_t count) {
  return inAddressSpace([&](device::VirtualMemory &) {
    require(descs != nullptr && count != 0);
    std::map<Mappings::Place, Access> access;
    for (const CUmemAccessDesc &description : std::span(descs, count))
      access[placeOf(description.location)] = accessOf(description.flags);
    Mappings::instance().setAccess(rangeOf(ptr, size), access);
  });
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr ptr) {
  return inAddressSpace([&](device::VirtualMemory &) {
    const Access access =
        Mappings::instance().accessAt(pointerOf(ptr), placeOf(required(location)));
    required(flags) = access == Access::ReadWrite ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE
                      : access == Access::Read    ? CU_MEM_ACCESS_FLAGS_PROT_READ
                                                  : CU_MEM_ACCESS_FLAGS_PROT_NONE;
  });
}

CUresult cuMemExportToShareableHandle(void *shareable, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return inAddressSpace([&](device::VirtualMemory &) {
    require(shareable != nullptr && flags == 0 && isDescriptor(type));
    *static_cast<int *>(shareable) = Allocations::instance().pagesOf(handle)->exportDescriptor();
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *shareable,
                                        CUmemAllocationHandleType type) {
  return inAddressSpace([&](device::VirtualMemory &space) {
    require(handle != nullptr && isDescriptor(type));
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.requestedHandleTypes = type;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = Context::bound() != nullptr ? Context::bound()->ordinal : 0;
    *handle = Allocations::instance().add(space.importPages(descriptorOf(shareable)), properties);
  });
}

CUresult cuMemPoolExportToShareableHandle(void *handle, CUmemoryPool pool,
                                          CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  return driver::entry([&] { return exportPool(handle, pool, twinOf(type), flags); });
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *pool, void *handle,
                                            CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  return driver::entry([&] { return importPool(pool, handle, twinOf(type), flags); });
}
