#include "api/opencl/ErrorEvents.h"
#include "api/opencl/Program.h"
#include "support/Error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ranges>

using namespace heddle;
using namespace heddle::opencl::api;

namespace {

using Origin = Program::Origin;
using Callback = void(CL_CALLBACK *)(cl_program, void *);

void begin(Program &program, cl_uint deviceCount, const cl_device_id *devices, const char *options,
           Callback callback, const void *data) {
  const std::span targets = listOf(deviceCount, devices, CL_INVALID_VALUE, "devices");
  program.context->requireOwn(targets);
  require(callback != nullptr || data == nullptr, CL_INVALID_VALUE,
          "there is data for a callback, and no callback");
  program.aimAt(targets, options);
}

/// A build has ended before its call returns, and the callback comes then.
void conclude(const Program &program, cl_int failure, Callback callback, void *data) {
  const auto build = program.latest();
  if (callback != nullptr)
    callback(program.handle(), data);
  require(build->status == CL_BUILD_SUCCESS, failure, "the build has failed:\n{}", build->log);
}

opencl::Program readBinary(std::string_view bytes) {
  try {
    opencl::Program binary = opencl::readProgram(bytes);
    // An object may be SPIR or SPIR-V as it came, which has no checksum.
    if (binary.kind == opencl::Program::Kind::Object)
      for (const opencl::Unit &unit : binary.units)
        opencl::checkUnit(unit);
    return binary;
  } catch (const Error &error) {
    refuse(CL_INVALID_BINARY, "{}", error.what());
  }
}

std::string binaryOf(const Program::Build &build) {
  return build.binary ? opencl::writeProgram(*build.binary) : "";
}

cl_program_binary_type binaryTypeOf(const Program::Build &build) {
  constexpr std::array<cl_program_binary_type, 3> types{CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                                        CL_PROGRAM_BINARY_TYPE_LIBRARY,
                                                        CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
  if (build.isIntermediate)
    return CL_PROGRAM_BINARY_TYPE_INTERMEDIATE;
  return build.binary ? types.at(static_cast<std::size_t>(build.binary->kind))
                      : CL_PROGRAM_BINARY_TYPE_NONE;
}

std::string kernelNamesOf(const LoadedProgram &loaded) {
  const auto names = std::views::transform(loaded.kernels, &opencl::Kernel::name);
  return fmt::to_string(fmt::join(names, ";"));
}

std::size_t variableBytesOf(const Program::Build &build) {
  std::size_t bytes = 0;
  if (build.loaded)
    for (const Variable &variable : build.loaded->module->description().variables)
      bytes += variable.space == Variable::Space::Global ? variable.size : 0;
  return bytes;
}

} // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error) {
  return entry(error, [&] {
    auto context = unwrap<Context>(handle);
    std::string source;
    for (size_t index = 0; const char *string : filledListOf(count, strings, "strings")) {
      require(string != nullptr, CL_INVALID_VALUE, "string {} of the source is null", index);
      // Programs count the NUL at a string's end, or the whole of the array that holds it.
      const size_t length = lengths != nullptr && lengths[index] != 0 ? lengths[index] : SIZE_MAX;
      source.append(string, strnlen(string, length));
      ++index;
    }
    return std::make_shared<Program>(std::move(context), Origin::Source, std::move(source))
        ->publish();
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void *il, size_t length, cl_int *error) {
  return entry(error, [&] {
    auto context = unwrap<Context>(handle);
    require(il != nullptr && length != 0, CL_INVALID_VALUE, "the IL is empty");
    std::string code(static_cast<const char *>(il), length);
    return std::make_shared<Program>(std::move(context), Origin::Il, std::move(code))->publish();
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error) {
  return entry(error, [&] {
    auto context = unwrap<Context>(handle);
    context->requireOwn(filledListOf(count, devices, "devices"));
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE,
            "the binaries or their lengths are null");
    opencl::Program binary;
    bool isSpir = false;
    std::optional<Refusal> refusal;
    for (cl_uint index = 0; index < count; ++index) {
      cl_int status = CL_SUCCESS;
      try {
        require(lengths[index] != 0 && binaries[index] != nullptr, CL_INVALID_VALUE,
                "the binary is empty");
        const std::string_view bytes(reinterpret_cast<const char *>(binaries[index]),
                                     lengths[index]);
        binary = readBinary(bytes);
        isSpir = opencl::languageOf(bytes) == opencl::Unit::Language::Spir;
      } catch (const Refusal &thrown) {
        refusal = thrown;
        status = thrown.code;
      }
      if (statuses != nullptr)
        statuses[index] = status;
    }
    if (refusal)
      refuse(refusal->code, "{}", refusal->cause);
    for (cl_uint index = 1; index < count; ++index)
      if (!std::ranges::equal(std::span(binaries[0], lengths[0]),
                              std::span(binaries[index], lengths[index])))
        Program::refuseDifference("binaries");
    return std::make_shared<Program>(std::move(context), std::span(devices, count),
                                     std::move(binary), isSpir)
        ->publish();
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                             const cl_device_id *devices, const char * /*names*/,
                                             cl_int *error) {
  return entry(error, [&]() -> cl_program {
    unwrap<Context>(context)->requireOwn(filledListOf(count, devices, "devices"));
    refuse(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return retainEntry<Program>(program); }
cl_int clReleaseProgram(cl_program program) { return releaseEntry<Program>(program); }

cl_int clSetProgramReleaseCallback(cl_program program, Callback callback, void *data) {
  return destructorEntry<Program>(program, callback, data);
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                          const void *value) {
  return entry([&] {
    const auto program = unwrap<Program>(handle);
    require(program->origin == Origin::Il, CL_INVALID_PROGRAM, "the program was not made from IL");
    require(value != nullptr, CL_INVALID_VALUE, "the value is null");
    program->specialize(id, {static_cast<const char *>(value), size});
  });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id *devices,
                      const char *options, Callback callback, void *data) {
  return entry([&] {
    const auto program = unwrap<Program>(handle);
    begin(*program, count, devices, options, callback, data);
    program->build(options);
    conclude(*program, CL_BUILD_PROGRAM_FAILURE, callback, data);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id *devices,
                        const char *options, cl_uint headerCount, const cl_program *headers,
                        const char **names, Callback callback, void *data) {
  return entry([&] {
    const auto program = unwrap<Program>(handle);
    begin(*program, count, devices, options, callback, data);
    listOf(headerCount, headers, CL_INVALID_VALUE, "headers");
    std::vector<opencl::Source> sources;
    for (const char *name : listOf(headerCount, names, CL_INVALID_VALUE, "headers' names")) {
      require(name != nullptr, CL_INVALID_VALUE, "a header's name is null");
      const auto header = unwrap<Program>(headers[sources.size()]);
      require(header->origin == Origin::Source, CL_INVALID_OPERATION,
              "the header '{}' has no source", name);
      sources.push_back({name, header->code});
    }
    program->compile(options, sources);
    conclude(*program, CL_COMPILE_PROGRAM_FAILURE, callback, data);
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint count, const cl_device_id *devices,
                         const char *options, cl_uint inputCount, const cl_program *inputHandles,
                         Callback callback, void *data, cl_int *error) {
  // A link that fails still gives its program, for the sake of the log.
  cl_program result = nullptr;
  entry(error, [&] {
    const auto program = std::make_shared<Program>(unwrap<Context>(handle), Origin::Link);
    begin(*program, count, devices, options, callback, data);
    std::vector<std::shared_ptr<Program>> inputs;
    for (cl_program input : filledListOf(inputCount, inputHandles, "programs"))
      inputs.push_back(unwrap<Program>(input));
    program->link(options, inputs);
    result = program->publish();
    conclude(*program, CL_LINK_PROGRAM_FAILURE, callback, data);
    return result;
  });
  return result;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info query, size_t room, void *value,
                        size_t *size) {
  return entry([&] {
    const auto program = unwrap<Program>(handle);
    const auto build = program->latest();
    const std::vector<cl_device_id> &devices = program->devices;
    const Answer answer(room, value, size);
    switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return answer.value<cl_uint>(program->references());
    case CL_PROGRAM_CONTEXT:
      return answer.value<cl_context>(program->context->handle());
    case CL_PROGRAM_NUM_DEVICES:
      return answer.value<cl_uint>(devices.size());
    case CL_PROGRAM_DEVICES:
      return answer.list<cl_device_id>(devices);
    case CL_PROGRAM_SOURCE:
      return answer.text(program->origin == Origin::Source ? program->code : "");
    case CL_PROGRAM_IL:
      return answer.bytes(program->code.data(),
                          program->origin == Origin::Il ? program->code.size() : 0);
    case CL_PROGRAM_BINARY_SIZES:
      return answer.list<size_t>(std::vector(devices.size(), binaryOf(*build).size()));
    case CL_PROGRAM_BINARIES: {
      // The caller's list says where the binary goes, and stays as it is.
      std::vector<char *> destinations(devices.size());
      if (value != nullptr && room >= destinations.size() * sizeof(char *))
        std::copy_n(static_cast<char **>(value), destinations.size(), destinations.begin());
      for (char *destination : destinations)
        if (destination != nullptr)
          std::ranges::copy(binaryOf(*build), destination);
      return answer.list<char *>(destinations);
    }
    case CL_PROGRAM_NUM_KERNELS:
      return answer.value<size_t>(program->attach()->loaded->kernels.size());
    case CL_PROGRAM_KERNEL_NAMES:
      return answer.text(kernelNamesOf(*program->attach()->loaded));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      return answer.value<cl_bool>(!program->attach()->loaded->constructor.empty());
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return answer.value<cl_bool>(!program->attach()->loaded->destructor.empty());
    default:
      Answer::unknown(query);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info query,
                             size_t room, void *value, size_t *size) {
  return entry([&] {
    const auto program = unwrap<Program>(handle);
    program->context->requireOwn(device);
    announceBuildQuery(*program->context);
    const auto build = program->latest();
    const Answer answer(room, value, size);
    switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
      return answer.value<cl_build_status>(program->wasBuiltFor(device) ? build->status
                                                                        : CL_BUILD_NONE);
    case CL_PROGRAM_BUILD_OPTIONS:
      return answer.text(build->options);
    case CL_PROGRAM_BUILD_LOG:
      return answer.text(build->log);
    case CL_PROGRAM_BINARY_TYPE:
      return answer.value<cl_program_binary_type>(binaryTypeOf(*build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return answer.value<size_t>(variableBytesOf(*build));
    default:
      Answer::unknown(query);
    }
  });
}
