// A layer of OpenCL's loader, for OPENCL_LAYERS. With it any program tests the writer and the
// reader of SPIR-V: its source goes through `heddle compile` and spirv-val, and the driver gets the
// IL.
//
// The program keeps the handle of its source, and the calls about its code go to a *twin*.

#define CL_TARGET_OPENCL_VERSION 300

#include "cc/Words.h"
#include "support/Process.h"

#include <CL/cl_layer.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>

using namespace heddle;

namespace {

using Callback = void(CL_CALLBACK *)(cl_program, void *);

const cl_icd_dispatch *driver = nullptr;
cl_icd_dispatch layer;

std::mutex mutex;
std::map<cl_program, cl_program> twins;

cl_program twinOf(cl_program program) {
  const std::scoped_lock held(mutex);
  const auto found = twins.find(program);
  return found == twins.end() ? program : found->second;
}

void setTwin(cl_program program, cl_program twin) {
  std::unique_lock held(mutex);
  const auto earlier = twins.extract(program);
  if (twin != nullptr)
    twins[program] = twin;
  held.unlock();
  if (earlier)
    driver->clReleaseProgram(earlier.mapped());
}

template <typename Value>
Value ask(cl_program program, cl_program_info query) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
  driver->clGetProgramInfo(program, query, sizeof value, &value, nullptr);
  return value;
}

/// Empty for a program that is not made of source.
std::string sourceOf(cl_program program) {
  std::size_t bytes = 0;
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &bytes);
  std::string text(bytes, '\0');
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, bytes, text.data(), nullptr);
  text.resize(std::strlen(text.c_str()));
  return text;
}

struct Request {
  cl_program program;
  const char *options;
  cc::Words extra{};
  TemporaryDirectory folder{};
};

/// Null if there is no valid SPIR-V, and `log` says why.
cl_program makeTwin(const Request &request, std::string &log) {
  const std::string source = request.folder.path() / "program.cl";
  const std::string module = request.folder.path() / "program.spv";
  writeFile(source, sourceOf(request.program));
  cc::Words compile = cc::splitWords(request.options != nullptr ? request.options : "");
  compile.insert(compile.begin(), {"heddle", "compile", source, "-o", module});
  compile.insert(compile.end(), request.extra.begin(), request.extra.end());
  for (const cc::Words &command : {compile, cc::Words{"spirv-val", module}})
    if (const ProcessResult result = runProcess(command); result.status != 0) {
      log = result.output;
      return nullptr;
    }
  const std::string code = readFile(module);
  log = "the driver refuses the IL\n";
  return driver->clCreateProgramWithIL(ask<cl_context>(request.program, CL_PROGRAM_CONTEXT),
                                       code.data(), code.size(), nullptr);
}

/// `work` builds or compiles the program that it is given.
cl_int throughSpirV(const Request &request, Callback callback, void *data, cl_int failure,
                    const auto &work) {
  std::string log;
  cl_program twin = makeTwin(request, log);
  setTwin(request.program, twin);
  // Faulty source gets the driver's own code and log. Sound source must not get by without IL.
  cl_int result = work(twinOf(request.program));
  if (twin == nullptr && result == CL_SUCCESS) {
    std::fprintf(stderr, "the source builds, but not through SPIR-V:\n%s", log.c_str());
    result = failure;
  }
  if (callback != nullptr && (result == CL_SUCCESS || result == failure))
    callback(request.program, data);
  return result;
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, Callback callback, void *data) {
  if (sourceOf(program).empty())
    return driver->clBuildProgram(program, count, devices, options, callback, data);
  return throughSpirV(
      {program, options}, callback, data, CL_BUILD_PROGRAM_FAILURE, [&](cl_program code) {
        return driver->clBuildProgram(code, count, devices, options, nullptr, nullptr);
      });
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint headerCount, const cl_program *headers,
                      const char **names, Callback callback, void *data) {
  if (sourceOf(program).empty() || (headerCount != 0 && (headers == nullptr || names == nullptr)))
    return driver->clCompileProgram(program, count, devices, options, headerCount, headers, names,
                                    callback, data);
  const Request request{program, options, {"-c"}};
  // Of two headers with one name, the first counts.
  for (cl_uint index = headerCount; index-- > 0;) {
    const auto path =
        request.folder.path() /
        std::filesystem::path("/" + std::string(names[index])).lexically_normal().relative_path();
    create_directories(path.parent_path());
    writeFile(path, sourceOf(headers[index]));
  }
  return throughSpirV(request, callback, data, CL_COMPILE_PROGRAM_FAILURE, [&](cl_program code) {
    return driver->clCompileProgram(code, count, devices, options, headerCount, headers, names,
                                    nullptr, nullptr);
  });
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                       const char *options, cl_uint inputCount, const cl_program *inputs,
                       Callback callback, void *data, cl_int *error) {
  std::vector<cl_program> code;
  for (cl_uint index = 0; inputs != nullptr && index < inputCount; ++index)
    code.push_back(twinOf(inputs[index]));
  return driver->clLinkProgram(context, count, devices, options, inputCount,
                               code.empty() ? inputs : code.data(), callback, data, error);
}

cl_int releaseProgram(cl_program program) {
  if (ask<cl_uint>(program, CL_PROGRAM_REFERENCE_COUNT) == 1)
    setTwin(program, nullptr);
  return driver->clReleaseProgram(program);
}

cl_int getProgramInfo(cl_program program, cl_program_info query, size_t room, void *value,
                      size_t *size) {
  const bool isOwn =
      query == CL_PROGRAM_SOURCE || query == CL_PROGRAM_IL || query == CL_PROGRAM_REFERENCE_COUNT;
  return driver->clGetProgramInfo(isOwn ? program : twinOf(program), query, room, value, size);
}

template <auto entry>
void sendToTwin() {
  layer.*entry = [](cl_program program, auto... rest) {
    return (driver->*entry)(twinOf(program), rest...);
  };
}

} // namespace

#pragma GCC visibility push(default)

cl_int clGetLayerInfo(cl_layer_info query, size_t room, void *value, size_t *size) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (query != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof version))
    return CL_INVALID_VALUE;
  if (value != nullptr)
    std::memcpy(value, &version, sizeof version);
  if (size != nullptr)
    *size = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *next, cl_uint *ownEntries,
                   const cl_icd_dispatch **own) {
  *ownEntries = sizeof layer / sizeof layer.clBuildProgram;
  if (entries < *ownEntries)
    return CL_INVALID_VALUE;
  driver = next;
  *own = &layer;
  layer.clBuildProgram = buildProgram;
  layer.clCompileProgram = compileProgram;
  layer.clLinkProgram = linkProgram;
  layer.clReleaseProgram = releaseProgram;
  layer.clGetProgramInfo = getProgramInfo;
  sendToTwin<&cl_icd_dispatch::clGetProgramBuildInfo>();
  sendToTwin<&cl_icd_dispatch::clCreateKernel>();
  sendToTwin<&cl_icd_dispatch::clCreateKernelsInProgram>();
  return CL_SUCCESS;
}

#pragma GCC visibility pop
