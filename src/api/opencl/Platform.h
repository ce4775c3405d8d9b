// The one platform, its devices, and their limits. The devices are views of one: OpenCL moves a
// context's memory between them unseen.

#pragma once

#include "api/opencl/Entry.h"
#include "device/Device.h"
#include "models/Model.h"

namespace heddle::opencl::api {

namespace limits {
/// These three are the GPU model's, if it has them.
[[nodiscard]] std::size_t localBytes();
[[nodiscard]] std::size_t parameterBytes();
[[nodiscard]] std::size_t constantBytes();
inline constexpr std::size_t privateBytes = 4 << 20;
/// Of sub-buffers, and of long16, the largest type.
inline constexpr std::size_t alignment = 128;

inline constexpr std::size_t imageArguments = 128;
inline constexpr std::size_t planeSide = 32768;
inline constexpr std::size_t volumeSide = 2048;
inline constexpr std::size_t bufferTexels = 1 << 27;
inline constexpr std::size_t layers = 2048;
/// Of the rows and the start of an image that is made from a buffer.
inline constexpr std::size_t texelAlignment = 1;

inline constexpr std::size_t packetBytes = 1 << 20;
inline constexpr std::size_t deviceQueueBytes = 64 << 20;
} // namespace limits

inline constexpr cl_version openClVersion = CL_MAKE_VERSION(3, 0, 0);

[[nodiscard]] cl_platform_id platformHandle();
[[nodiscard]] device::Device &theDevice();
[[nodiscard]] const models::Model &theModel();
/// In the child of a fork the device does not work, and a lock may be held for ever.
[[nodiscard]] bool isForked();
/// Whether kernels can enqueue others.
[[nodiscard]] bool hasDeviceQueues();
/// A device has a handle for each type that it is asked for as. A request finds only one of those.
[[nodiscard]] std::vector<cl_device_id> findDevices(cl_device_type type);
/// These two refuse a handle that is none of those.
cl_device_type typeOf(cl_device_id device);
[[nodiscard]] unsigned slotOf(cl_device_id device);
[[nodiscard]] std::size_t maxAllocationBytes();

/// A null platform is ours.
void requirePlatform(cl_platform_id platform);
void requireDevice(cl_device_id device);

[[nodiscard]] cl_name_version named(std::string_view name, cl_version version);
[[nodiscard]] std::vector<cl_name_version> extensions(cl_device_type type);
[[nodiscard]] std::string extensionNames(cl_device_type type);
/// "OpenCL 3.0", and then Heddle's release.
[[nodiscard]] std::string versionText();

[[nodiscard]] cl_ulong nanosecondsOf(std::chrono::steady_clock::time_point time);

} // namespace heddle::opencl::api
