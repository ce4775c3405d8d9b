// The stand-in, held to some rules that the references give for a real driver:
//
// - Kernels' output is written after a wait, and not after a query.
// - A module has 64 KiB of constant variables, and no symbol with a name of PTX's own.
// - A kernel has 4,352 bytes of parameters before PTX 8.1, which needs a driver for CUDA 12.1.
//
// STRICT_DRIVER_VERSION is the version that it tells.

#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <sstream>
#include <string>
#include <unistd.h>

#define STAND_IN(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

/// It is for programs with one thread.
FILE *heldOutput() {
  static FILE *const file = std::tmpfile();
  return file;
}

CUresult holdingOutput(const auto &query) {
  std::fflush(stdout);
  const int output = dup(STDOUT_FILENO);
  dup2(fileno(heldOutput()), STDOUT_FILENO);
  const CUresult result = query();
  dup2(output, STDOUT_FILENO);
  close(output);
  return result;
}

CUresult withHeldOutput(CUresult result) {
  static off_t written = 0;
  for (char letter = 0; pread(fileno(heldOutput()), &letter, 1, written) == 1; ++written)
    std::putchar(letter);
  std::fflush(stdout);
  return result;
}

/// Of an array of bytes that the line declares. Scalars are too small to matter.
long bytesOf(const std::string &line) {
  const std::size_t bracket = line.find('[');
  return bracket == std::string::npos ? 0 : std::strtol(&line[bracket + 1], nullptr, 10);
}

const char *faultOf(const std::string &ptx) {
  for (const char *use : {" _ =", " _;", " WARP_SZ =", " WARP_SZ;", " function_name("})
    if (ptx.find(use) != std::string::npos)
      return "a reserved name";
  const bool isPtx80 = ptx.find(".version 8.0") != std::string::npos;
  long constantBytes = 0;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);)
    if (line.find(".const .align") != std::string::npos)
      constantBytes += bytesOf(line);
    else if (isPtx80 && line.starts_with("\t.param") && bytesOf(line) > 4352)
      return "too much parameter space";
  return constantBytes > 65536 ? "too much constant data" : nullptr;
}

} // namespace

CUresult cuDriverGetVersion(int *version) {
  const char *told = std::getenv("STRICT_DRIVER_VERSION");
  *version = told != nullptr ? std::stoi(told) : 12010;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  const std::string ptx(static_cast<const char *>(image));
  int version = 0;
  cuDriverGetVersion(&version);
  if (version < 12010 && ptx.find(".version 8.0") == std::string::npos)
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  const char *fault = faultOf(ptx);
  if (fault == nullptr)
    return STAND_IN(cuModuleLoadDataEx)(module, image, count, options, values);
  for (unsigned index = 0; index < count; ++index)
    if (options[index] == CU_JIT_ERROR_LOG_BUFFER)
      std::snprintf(static_cast<char *>(values[index]), 100, "%s", fault);
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuEventQuery(CUevent event) {
  return holdingOutput([&] { return STAND_IN(cuEventQuery)(event); });
}
CUresult cuStreamQuery(CUstream stream) {
  return holdingOutput([&] { return STAND_IN(cuStreamQuery)(stream); });
}

CUresult cuEventSynchronize(CUevent event) {
  return withHeldOutput(STAND_IN(cuEventSynchronize)(event));
}
CUresult cuStreamSynchronize(CUstream stream) {
  return withHeldOutput(STAND_IN(cuStreamSynchronize)(stream));
}
CUresult cuCtxSynchronize() { return withHeldOutput(STAND_IN(cuCtxSynchronize)()); }
