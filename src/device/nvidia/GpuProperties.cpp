#include "device/nvidia/GpuProperties.h"

#include "device/DiscreteDevice.h"
#include "models/Host.h"
#include "module/PtxSymbols.h"

#include <fmt/core.h>

namespace heddle::device::nvidia {

unsigned attributeOf(const Gpu &gpu, CUdevice_attribute attribute) {
  int value = 0;
  gpu.driver.cuDeviceGetAttribute(&value, attribute, gpu.device);
  return value;
}

Properties propertiesOf(Gpu &gpu) {
  const bool readsPtx81 = gpu.driver.version >= 12010;
  const auto read = std::bind_front(attributeOf, std::cref(gpu));
  std::array<char, 200> name{};
  CUuuid uuid{};
  std::size_t memoryBytes = 0;
  gpu.check(gpu.driver.cuDeviceGetName(name.data(), name.size() - 1, gpu.device));
  gpu.check(gpu.driver.cuDeviceGetUuid_v2(&uuid, gpu.device));
  gpu.check(gpu.driver.cuDeviceTotalMem(&memoryBytes, gpu.device));
  if (const unsigned major = read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR); major < 8)
    throw NoDevice(Error::Kind::Unsupported,
                   fmt::format("heddle: unsupported: {}, whose compute capability is {}.{}; "
                               "--device nvidia needs 8.0 or later",
                               name.data(), major,
                               read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));

  // The host's rules are those of compute capability 8.0, for which kernels are compiled. Programs
  // choose their code by that number, so it is also what a later GPU shows.
  auto *model = new models::Model(models::hostModel());
  model->title = name.data();
  model->memory.isIntegrated = false;
  const unsigned multiprocessors = read(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return {
      .model = model,
      .name = "Heddle on " + model->title,
      .uuid = std::bit_cast<decltype(Properties::uuid)>(uuid),
      .capabilityMajor = 8,
      .capabilityMinor = 0,
      .multiprocessors = multiprocessors,
      .workers = multiprocessors,
      .clockKilohertz = read(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .warpSize = read(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .memoryBytes = memoryBytes,
      .cacheBytes = read(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .constantBytes = read(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
      .maxArgumentBytes = readsPtx81 ? 32764 : smallArgumentBytes,
      .reachesHostMemory = false,
      .maxGrid = {read(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                  read(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                  read(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .maxBlock = {read(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                   read(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                   read(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .maxThreadsPerBlock = read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .registersPerBlock = read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .defaultSharedBytesPerBlock = read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .maxSharedBytesPerBlock = read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .maxThreadsPerMultiprocessor = read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .maxBlocksPerMultiprocessor = read(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      .registersPerMultiprocessor = read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .sharedBytesPerMultiprocessor =
          read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
  };
}

} // namespace heddle::device::nvidia
