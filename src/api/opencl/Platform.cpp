#include "api/opencl/Platform.h"

#include "api/opencl/Object.h"
#include "cc/OpenClExtensions.h"
#include "device/DiscreteDevice.h"
#include "support/Installation.h"
#include "support/Settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace heddle::opencl::api {
namespace {

constexpr std::array<cl_device_type, 2> types{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};

/// For each device, one of each of `types`.
const std::vector<cl_device_id> &handles() {
  static const auto &all = *[] {
    auto *made = new std::vector<cl_device_id>(types.size() * Settings::fromEnvironment().gpus);
    for (cl_device_id &handle : *made)
      handle = reinterpret_cast<cl_device_id>(new Cell{&dispatchTable()});
    return made;
  }();
  return all;
}

std::size_t placeOf(cl_device_id device) {
  const auto found = std::ranges::find(handles(), device);
  require(found != handles().end(), CL_INVALID_DEVICE, "{} is not Heddle's device",
          static_cast<const void *>(device));
  return found - handles().begin();
}

/// The host's limits as a model are CUDA's.
std::size_t limitOr(models::Count models::Limits::*limit, std::size_t ofHost) {
  return theModel().isHost() ? ofHost : (theModel().limits.*limit).value_or(ofHost);
}

} // namespace

std::size_t limits::localBytes() {
  // A real GPU gives a kernel's variables no more than the default.
  if (device::DiscreteDevice::of(theDevice()) != nullptr)
    return theDevice().properties().defaultSharedBytesPerBlock;
  return std::min(limitOr(&models::Limits::sharedBytesPerBlock, 64 << 10),
                  theDevice().properties().maxSharedBytesPerBlock);
}
std::size_t limits::parameterBytes() { return limitOr(&models::Limits::argumentBytes, 4096); }
std::size_t limits::constantBytes() { return limitOr(&models::Limits::constantBytes, 128 << 20); }

cl_platform_id platformHandle() {
  static Cell cell{&dispatchTable()};
  return reinterpret_cast<cl_platform_id>(&cell);
}

device::Device &theDevice() { return device::separateDevice(); }

const models::Model &theModel() { return *theDevice().properties().model; }

bool isForked() { return theDevice().fault() == device::Status::Forked; }

bool hasDeviceQueues() { return device::DiscreteDevice::of(theDevice()) == nullptr; }

std::size_t maxAllocationBytes() { return theDevice().properties().memoryBytes / 2; }

void requirePlatform(cl_platform_id platform) {
  require(platform == nullptr || platform == platformHandle(), CL_INVALID_PLATFORM,
          "{} is not Heddle's platform", static_cast<const void *>(platform));
}

void requireDevice(cl_device_id device) { typeOf(device); }

cl_device_type typeOf(cl_device_id device) { return types.at(placeOf(device) % types.size()); }

unsigned slotOf(cl_device_id device) { return placeOf(device) / types.size(); }

std::vector<cl_device_id> findDevices(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                   CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                   CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~known) == 0), CL_INVALID_DEVICE_TYPE,
          "{:#x} is no type of device", type);
  try {
    std::ignore = theDevice();
  } catch (const device::NoDevice &error) {
    std::fprintf(stderr, "%s\n", error.what());
    refuse(CL_DEVICE_NOT_FOUND, "{}", error.what());
  }
  static const bool isGpu = Settings::fromEnvironment().openClIsGpu;
  const bool findsGpu = isGpu && (type & (CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU)) != 0;
  require(findsGpu || (type & (CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU)) != 0,
          CL_DEVICE_NOT_FOUND,
          "there is no device of the type {:#x}; HEDDLE_OPENCL_TYPE=gpu makes Heddle a GPU", type);
  const cl_device_type given = findsGpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  std::vector<cl_device_id> found = handles();
  std::erase_if(found, [&](cl_device_id device) { return typeOf(device) != given; });
  if ((type & given) == 0)
    found.resize(1); // Only the first is the default.
  return found;
}

cl_name_version named(std::string_view name, cl_version version) {
  cl_name_version result{version, {}};
  name.copy(result.name, sizeof result.name - 1);
  return result;
}

std::vector<cl_name_version> extensions(cl_device_type type) {
  std::vector<cl_name_version> all{
#define EXTENSION(name, major, minor, where) named(#name, CL_MAKE_VERSION(major, minor, 0)),
#define FEATURE(name)
#include "module/OpenClFeatures.def"
  };
  std::erase_if(all, [](const cl_name_version &extension) {
    models::Features features = theModel().features;
    // These are Intel's, whose shapes no other GPU has.
    if (device::DiscreteDevice::of(theDevice()) != nullptr)
      features.matrices = false;
    return !isOffered(extension.name, features);
  });
  // Programs take a GPU that has it for one of Intel's, and count on sub-groups of 8. They
  // look for the name as a substring.
  if (type == CL_DEVICE_TYPE_GPU)
    std::erase_if(all, [](const cl_name_version &extension) {
      return std::string_view(extension.name).starts_with("cl_intel_subgroups");
    });
  return all;
}

std::string extensionNames(cl_device_type type) {
  const std::vector<cl_name_version> all = extensions(type);
  const auto nameOf = [](const cl_name_version &one) { return std::string_view(one.name); };
  return fmt::to_string(fmt::join(std::views::transform(all, nameOf), " "));
}

std::string versionText() { return fmt::format("OpenCL 3.0 Heddle {}", installation::version()); }

cl_ulong nanosecondsOf(std::chrono::steady_clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

} // namespace heddle::opencl::api
