// Heddle has a libcuda.so.1 of its own, which may be first on the search path and loaded already.
// So the driver is opened by its path, never by its name, and each candidate is looked into first.

#include "device/nvidia/Driver.h"

#include "device/DiscreteDevice.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <dlfcn.h>
#include <fstream>

namespace heddle::device::nvidia {
namespace {

namespace fs = std::filesystem;

constexpr const char *driverName = "libcuda.so.1";
constexpr const char *standInName = "libheddle-stand-in.so";
constexpr int oldestVersion = 12000; // The first that reads PTX 8.0.

[[noreturn]] void refuse(std::string_view cause) {
  throw NoDevice(Error::Kind::User,
                 fmt::format("heddle: error: --device nvidia finds no NVIDIA GPU: {}", cause));
}

/// It names the library that it needs, among the strings near its start.
bool isHeddles(const fs::path &library) {
  std::string head(std::size_t{256} << 10, '\0');
  std::ifstream(library, std::ios::binary).read(head.data(), std::ssize(head));
  return head.find("libheddle-cudacore.so") != std::string::npos;
}

/// A toolkit's folders hold libraries of that name which drive nothing, or only some GPUs.
bool isOfToolkit(const fs::path &library) {
  const fs::path folder = library.parent_path().filename();
  return folder == "stubs" || folder == "compat";
}

fs::path findInstalled() {
  std::error_code missing;
  // On a machine with no display, the driver's first user has nvidia-modprobe make the device.
  constexpr std::array signs{"/dev/nvidiactl", "/dev/dxg", "/proc/driver/nvidia",
                             "/usr/bin/nvidia-modprobe"};
  if (std::ranges::none_of(signs, [&](const char *sign) { return fs::exists(sign, missing); }))
    refuse("there is no /dev/nvidiactl, so NVIDIA's kernel module is not loaded");
  std::vector<std::string> folders = split(environmentVariable("LD_LIBRARY_PATH"), ":");
  folders.insert(folders.end(),
                 {"/usr/lib/wsl/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
                  "/usr/lib64", "/usr/lib", "/usr/local/nvidia/lib64", "/run/opengl-driver/lib"});
  for (const fs::path folder : folders) {
    const fs::path library = fs::canonical(folder / driverName, missing);
    if (missing || isOfToolkit(library))
      continue;
    if (!isHeddles(library))
      return library;
    // The loader gives a name to the first library that has it. The program is to find this one.
    dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
  refuse("NVIDIA's libcuda.so.1 is not in the usual folders; name it with HEDDLE_NVIDIA_DRIVER");
}

void *open(const fs::path &library, bool isStandIn) {
  // The driver's calls of itself must not reach Heddle's functions of the same names.
  const bool isShadowed = !isStandIn && dlsym(RTLD_DEFAULT, "cuInit") != nullptr;
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | (isShadowed ? RTLD_DEEPBIND : 0));
  if (handle == nullptr)
    refuse(fmt::format("its driver cannot be loaded: {}", dlerror()));
  return handle;
}

} // namespace

Driver Driver::load(const fs::path &file) {
  fs::path library = file.empty() ? findInstalled() : file;
  Driver driver;
  // Heddle's own would share this process's devices, and so call itself. The stand-in is the same
  // code with state of its own.
  driver.isStandIn = library.filename() == standInName;
  if (!driver.isStandIn && isHeddles(library)) {
    library = installation::libraryDirectory() / standInName;
    driver.isStandIn = true;
  }
  void *handle = open(library, driver.isStandIn);
  const auto find = [&]<typename Call>(Call &call, const char *name) {
    call = reinterpret_cast<Call>(dlsym(handle, name));
    if (call == nullptr)
      refuse(fmt::format("'{}' has no {}, so it is no driver for CUDA 12", library.string(), name));
  };
#define SPELLING(name) #name
#define CALL(name) find(driver.name, SPELLING(name));
#include "device/nvidia/Calls.def"
#undef SPELLING

  if (const CUresult result = driver.cuInit(0); result != CUDA_SUCCESS)
    refuse(fmt::format("'{}' answers {}", library.string(), driver.nameOf(result)));
  driver.cuDriverGetVersion(&driver.version);
  if (driver.version < oldestVersion)
    refuse(fmt::format("'{}' is for CUDA {}.{}, and Heddle needs 12.0", library.string(),
                       driver.version / 1000, driver.version % 1000 / 10));
  return driver;
}

std::string Driver::nameOf(CUresult result) const {
  const char *name = nullptr;
  cuGetErrorName(result, &name);
  return name != nullptr ? name : fmt::format("the error {}", static_cast<int>(result));
}

} // namespace heddle::device::nvidia
