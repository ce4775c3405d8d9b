// Initialisation, the version, and the driver API's error codes.

#include "api/cuda/Entry.h"

#include "api/cudacore/ErrorEvents.h"

using namespace heddle::cuda;

namespace {

/// Null for a code that the driver API lacks.
const char *nameOf(int result) {
  switch (result) {
#define __HEDDLE_RESULT(name, value)                                                               \
  case value:                                                                                      \
    return #name;
#include <heddle/driver_results.def>
  default:
    return nullptr;
  }
}

CUresult translate(cudaError_t error) {
  switch (error) {
  case cudaErrorInvalidDeviceFunction:
    return CUDA_ERROR_INVALID_HANDLE;
  case cudaErrorInvalidSymbol:
    return CUDA_ERROR_NOT_FOUND;
  default:
    // The runtime's other codes of its own each name a kind of wrong argument.
    return nameOf(error) != nullptr ? static_cast<CUresult>(error) : CUDA_ERROR_INVALID_VALUE;
  }
}

} // namespace

CUresult driver::resultOf(cudaError_t error) {
  if (error == cudaSuccess)
    return CUDA_SUCCESS;
  const CUresult result = translate(error);
  announceFailure(error, nameOf(result));
  return result;
}

CUresult cuInit(unsigned flags) {
  return driver::anyTime([&] {
    require(flags == 0);
    Context::requireOrdinal(0);
  });
}

CUresult cuDriverGetVersion(int *driverVersion) {
  return driver::anyTime([&] { required(driverVersion) = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  return driver::anyTime([&] {
    required(name) = nameOf(valueOf(error));
    require(*name != nullptr);
  });
}

CUresult cuGetErrorString(CUresult error, const char **description) {
  return driver::anyTime([&] {
    required(description) = nullptr;
    require(nameOf(valueOf(error)) != nullptr);
    *description = textOf(valueOf(error)).description;
  });
}
