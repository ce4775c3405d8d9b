// The mappings of virtual memory management: whose pages each shows, and who may use it. The first
// device's VirtualMemory holds them all, since the address space is the process's.

#pragma once

#include "device/Device.h"

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>

namespace heddle::cuda {

class Mappings {
public:
  /// A device's ordinal, or cudaCpuDeviceId.
  using Place = int;

  /// Never destroyed, because exit handlers may use it.
  [[nodiscard]] static Mappings &instance();
  [[nodiscard]] static device::VirtualMemory &space();

  // These fail as VirtualMemory's calls do.
  void map(std::span<std::byte> range, std::shared_ptr<device::Pages> pages, std::size_t offset,
           int home);
  void unmap(std::span<std::byte> range);
  /// Places that are not named keep what they have.
  void setAccess(std::span<std::byte> range, const std::map<Place, device::Access> &access);
  [[nodiscard]] device::Access accessAt(const void *address, Place place);

  /// The device whose pages are mapped there, if any are.
  [[nodiscard]] std::optional<int> homeAt(const void *address);

private:
  struct Mapping {
    std::span<std::byte> range;
    std::shared_ptr<device::Grant> grant;
    std::map<Place, device::Access> access{};
  };

  /// The caller holds the lock.
  [[nodiscard]] Mapping *find(const void *address);

  std::mutex mutex;
  std::map<const void *, Mapping> byEnd;
};

} // namespace heddle::cuda
