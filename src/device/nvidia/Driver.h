// NVIDIA's driver, or what stands in for it, as a table of calls.

#pragma once

#include <cuda.h>

#include <filesystem>
#include <string>

namespace heddle::device::nvidia {

struct Driver {
  /// Loads and initialises the library `file`, or with none the machine's. Throws NoDevice.
  [[nodiscard]] static Driver load(const std::filesystem::path &file);

  [[nodiscard]] std::string nameOf(CUresult result) const;

  bool isStandIn = false;
  int version = 0;                                   ///< 12010 for CUDA 12.1.
#define CALL(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
#include "device/nvidia/Calls.def"
};

[[nodiscard]] inline CUdeviceptr numberOf(const void *address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

} // namespace heddle::device::nvidia
