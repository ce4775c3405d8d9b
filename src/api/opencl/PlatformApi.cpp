// The platform, and finding its devices.

#include "api/opencl/Platform.h"

using namespace heddle::opencl::api;

namespace {

template <typename Handle>
void give(const std::vector<Handle> &all, cl_uint room, Handle *list, cl_uint *count) {
  require(list != nullptr ? room != 0 : count != nullptr, CL_INVALID_VALUE,
          "there is no room for the answer");
  if (list != nullptr)
    std::copy_n(all.begin(), std::min<std::size_t>(room, all.size()), list);
  if (count != nullptr)
    *count = all.size();
}

} // namespace

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  return entry([&] { give({platformHandle()}, room, platforms, count); });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  return clGetPlatformIDs(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void *value,
                         size_t *size) {
  return entry([&] {
    requirePlatform(platform);
    const Answer answer(room, value, size);
    switch (query) {
    case CL_PLATFORM_PROFILE:
      return answer.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
      return answer.text(versionText());
    case CL_PLATFORM_NUMERIC_VERSION:
      return answer.value<cl_version>(openClVersion);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
      return answer.text("Heddle");
    case CL_PLATFORM_EXTENSIONS:
      return answer.text(extensionNames(typeOf(findDevices(CL_DEVICE_TYPE_ALL).front())));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return answer.list<cl_name_version>(
          extensions(typeOf(findDevices(CL_DEVICE_TYPE_ALL).front())));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return answer.value<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return answer.text("HEDDLE");
    default:
      Answer::unknown(query);
    }
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count) {
  return entry([&] {
    requirePlatform(platform);
    give({}, room, devices, count); // A request that finds none still has its count.
    give(findDevices(type), room, devices, count);
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return entry([&] { requireDevice(device); });
}

cl_int clReleaseDevice(cl_device_id device) {
  return entry([&] { requireDevice(device); });
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property * /*properties*/,
                          cl_uint /*room*/, cl_device_id * /*devices*/, cl_uint * /*count*/) {
  return entry([&] {
    requireDevice(device);
    refuse(CL_INVALID_VALUE, "the device cannot be partitioned; HEDDLE_THREADS sets its size");
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *hostTime) {
  return clGetDeviceAndHostTimer(device, hostTime, hostTime);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *deviceTime, cl_ulong *hostTime) {
  return entry([&] {
    requireDevice(device);
    require(deviceTime != nullptr && hostTime != nullptr, CL_INVALID_VALUE,
            "there is no room for the time");
    *hostTime = nanosecondsOf(std::chrono::steady_clock::now());
    *deviceTime = *hostTime;
  });
}

// These are hints, and LLVM cannot be unloaded.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == platformHandle() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
