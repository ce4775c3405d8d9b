#include "device/cpu/HostProperties.h"

#include "device/cpu/LaunchPlan.h"
#include "models/Host.h"
#include "support/Digest.h"
#include "support/File.h"
#include "support/Host.h"
#include "support/Text.h"

#include <algorithm>
#include <cstring>
#include <sys/resource.h>
#include <unistd.h>

namespace heddle::device::cpu {
namespace {

/// Half of what the process could use: programs keep a copy of their data on the host.
std::size_t memoryBytes() {
  std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // A container sees its own control group at the root.
  for (const char *path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    for (const std::string &word : split(tryReadFile(path).value_or(""), "\n"))
      bytes = std::min(bytes, parseInteger<std::size_t>(word).value_or(bytes));
  if (rlimit addressSpace{}; getrlimit(RLIMIT_AS, &addressSpace) == 0)
    bytes = std::min<std::size_t>(bytes, addressSpace.rlim_cur / Arena::reservedPerByte);
  return bytes / 2;
}

const models::Model &theHost() {
  static const models::Model &host = *new models::Model(models::hostModel());
  return host;
}

} // namespace

std::size_t hostCacheBytes(unsigned workerCount) {
  // On AMD's CPUs the C library counts all the caches of the package, which a virtual machine may
  // not reach.
  if (const std::optional bytes = cacheBytesOf(std::min(workerCount, usableCpuCount())))
    return std::min<std::size_t>(*bytes, INT32_MAX); // CUDA reports it as an int.
  return std::max<long>({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), mebibyte});
}

Properties propertiesOf(const models::Model &model, unsigned workerCount, unsigned deviceCount) {
  using models::Limits;
  using models::Residency;
  const auto limit = [&](auto Limits::*figure) {
    return (model.limits.*figure).value_or(*(theHost().limits.*figure));
  };
  const auto held = [&](models::Count Residency::*figure) {
    return (model.residency.*figure).value_or((theHost().residency.*figure).value_or(0));
  };
  const auto narrow = [](std::uint64_t number) { return static_cast<unsigned>(number); };
  const std::uint64_t threads = model.residency.warps
                                    ? *model.residency.warps * model.access.warpLanes
                                    : held(&Residency::warps) * abi::warpSize;
  const std::uint64_t sharedOnRequest =
      model.limits.sharedBytesPerBlockOnRequest.value_or(model.limits.sharedBytesPerBlock.value_or(
          std::min(limit(&Limits::sharedBytesPerBlockOnRequest), held(&Residency::sharedBytes))));
  const std::uint64_t multiprocessors = model.units.multiprocessors.value_or(workerCount);
  constexpr double nanosecondClock = 1000; // It is what kernels read, on any model.

  Properties properties{
      .model = &model,
      .name = "Heddle " + model.title,
      .capabilityMajor = narrow(limit(&Limits::capabilityMajor)),
      .capabilityMinor = narrow(limit(&Limits::capabilityMinor)),
      .multiprocessors = narrow(multiprocessors),
      // CUDA's programs index arrays of that length by %smid, which is the worker.
      .workers = model.limits.capabilityMajor ? std::min(workerCount, narrow(multiprocessors))
                                              : workerCount,
      .clockKilohertz =
          static_cast<unsigned>(model.units.clockMegahertz.value_or(nanosecondClock) * 1000),
      .warpSize = abi::warpSize,
      .memoryBytes = std::min<std::size_t>(memoryBytes() / deviceCount,
                                           model.memory.bytes.value_or(SIZE_MAX)) /
                     mebibyte * mebibyte,
      .cacheBytes = model.caches.l2Bytes ? *model.caches.l2Bytes : hostCacheBytes(workerCount),
      .constantBytes = limit(&Limits::constantBytes),
      .maxArgumentBytes = std::min<std::size_t>(limit(&Limits::argumentBytes), maxArgumentBytes),
      .maxGrid = limit(&Limits::grid),
      .maxBlock = limit(&Limits::block),
      .maxThreadsPerBlock = narrow(std::min(limit(&Limits::threadsPerBlock), threads)),
      .registersPerBlock = narrow(limit(&Limits::registersPerBlock)),
      .defaultSharedBytesPerBlock = std::min(limit(&Limits::sharedBytesPerBlock), sharedOnRequest),
      .maxSharedBytesPerBlock = sharedOnRequest,
      .maxThreadsPerMultiprocessor = narrow(threads),
      .maxBlocksPerMultiprocessor =
          narrow(model.residency.blocks.value_or(held(&Residency::warps))),
      .registersPerMultiprocessor = narrow(held(&Residency::registers)),
      .sharedBytesPerMultiprocessor = std::max(held(&Residency::sharedBytes), sharedOnRequest),
  };
  std::memcpy(properties.uuid.data(), Digest::of(properties.name).value.data(),
              properties.uuid.size());
  return properties;
}

Properties hostProperties(unsigned workerCount) { return propertiesOf(theHost(), workerCount); }

} // namespace heddle::device::cpu
