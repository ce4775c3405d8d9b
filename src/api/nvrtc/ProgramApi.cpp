// NVRTC's entry points. A program is used by one thread at a time, as the API requires.

#include "api/nvrtc/Compilation.h"
#include "cc/CommandLines.h"
#include "module/CompilerLibrary.h"
#include "module/Container.h"
#include "module/DeviceCode.h"
#include "support/Error.h"
#include "support/UsageError.h"

#include <nvrtc.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <utility>

using namespace heddle;

struct _nvrtcProgram { // NOLINT(bugprone-reserved-identifier, readability-identifier-naming): the
                       // API's.
  struct Result {
    nvrtc::Options options;
    std::map<std::string, std::string> loweredNames;
    Module module; ///< Empty for relocatable code, which is PTX alone.
    /// Written when it is first asked for, because a cubin does not need it.
    std::string ptx;
  };

  nvrtc::Source source;
  std::string log;
  std::optional<Result> result;
};

namespace {

using Program = _nvrtcProgram;

/// All are compiled as 8.0 is.
constexpr int architectures[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80};

template <typename Body>
nvrtcResult guarded(const Body &body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc &) {
    return NVRTC_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return NVRTC_ERROR_INTERNAL_ERROR;
  }
}

nvrtcResult compile(Program &program, const cc::Words &arguments) {
  const auto fail = [&](const std::exception &error, nvrtcResult result) {
    program.log += error.what();
    if (!program.log.ends_with('\n'))
      program.log += '\n';
    return result;
  };
  program.log.clear();
  program.result.reset();
  try {
    nvrtc::Options options = nvrtc::readOptions(arguments);
    nvrtc::Compilation compilation = nvrtc::compile(program.source, options);
    program.log = std::move(compilation.warnings);
    Program::Result result{std::move(options), std::move(compilation.loweredNames), {}, {}};
    if (result.options.shared.relocatable)
      result.ptx = loadCompiler().emitRelocatablePtx(std::move(compilation.bitcode));
    else
      result.module = loadCompiler().describeCuda(std::move(compilation.bitcode));
    program.result = std::move(result);
    return NVRTC_SUCCESS;
  } catch (const UsageError &error) {
    return fail(error, NVRTC_ERROR_INVALID_OPTION);
  } catch (const std::filesystem::filesystem_error &error) {
    return fail(error, NVRTC_ERROR_COMPILATION);
  } catch (const Error &error) {
    return fail(error, error.kind() == Error::Kind::Internal ? NVRTC_ERROR_INTERNAL_ERROR
                                                             : NVRTC_ERROR_COMPILATION);
  }
}

// What a program can be asked for. Text comes with its NUL.

std::string logOf(Program &program) { return program.log + '\0'; }

std::string ptxOf(Program &program) {
  if (!program.result)
    return {'\0'};
  if (program.result->ptx.empty()) {
    program.result->ptx = loadCompiler().emitPtx(program.result->module);
    noteOriginOfPtx(program.result->ptx, program.result->module);
  }
  return program.result->ptx + '\0';
}

std::string cubinOf(Program &program) {
  if (!program.result || !program.result->options.hasRealArchitecture)
    return {};
  return program.result->options.shared.relocatable ? ptxOf(program)
                                                    : writeContainer(program.result->module);
}

std::string linkTimeCodeOf(Program &program) {
  return program.result && program.result->options.linkTimeOptimization ? ptxOf(program)
                                                                        : std::string();
}

/// The option that asks for it is refused.
std::string optixCodeOf(Program &) { return {}; }

using Output = std::string (*)(Program &);

nvrtcResult sizeOf(Output output, Program *program, size_t *size) {
  if (program == nullptr || size == nullptr)
    return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_INVALID_INPUT;
  return guarded([&] {
    *size = output(*program).size();
    return NVRTC_SUCCESS;
  });
}

nvrtcResult copyOut(Output output, Program *program, char *buffer) {
  if (program == nullptr)
    return NVRTC_ERROR_INVALID_PROGRAM;
  return guarded([&] {
    const std::string bytes = output(*program);
    if (buffer == nullptr && !bytes.empty())
      return NVRTC_ERROR_INVALID_INPUT;
    std::ranges::copy(bytes, buffer);
    return NVRTC_SUCCESS;
  });
}

bool areStrings(const char *const *strings, int count) {
  return count == 0 ||
         (count > 0 && strings != nullptr && std::count(strings, strings + count, nullptr) == 0);
}

} // namespace

const char *nvrtcGetErrorString(nvrtcResult result) {
  switch (__builtin_bit_cast(int, result)) {
#define __HEDDLE_RESULT(name, value)                                                               \
  case value:                                                                                      \
    return #name;
#include <heddle/nvrtc_results.def>
  default:
    return "NVRTC_ERROR unknown";
  }
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  if (major == nullptr || minor == nullptr)
    return NVRTC_ERROR_INVALID_INPUT;
  *major = cc::cudaMajorVersion;
  *minor = cc::cudaMinorVersion;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
  if (count == nullptr)
    return NVRTC_ERROR_INVALID_INPUT;
  *count = std::size(architectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supported) {
  if (supported == nullptr)
    return NVRTC_ERROR_INVALID_INPUT;
  std::ranges::copy(architectures, supported);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int numHeaders, const char *const *headers,
                               const char *const *includeNames) {
  if (program == nullptr)
    return NVRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr || !areStrings(headers, numHeaders) ||
      !areStrings(includeNames, numHeaders))
    return NVRTC_ERROR_INVALID_INPUT;
  return guarded([&] {
    auto created = std::make_unique<Program>();
    created->source.name = name != nullptr ? name : "";
    created->source.text = source;
    for (int index = 0; index < numHeaders; ++index)
      created->source.headers.emplace(includeNames[index], headers[index]);
    *program = created.release();
    return NVRTC_SUCCESS;
  });
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  if (program == nullptr || *program == nullptr)
    return NVRTC_ERROR_INVALID_PROGRAM;
  delete std::exchange(*program, nullptr);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  if (program == nullptr || expression == nullptr)
    return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_INVALID_INPUT;
  if (program->result)
    return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  return guarded([&] {
    program->source.nameExpressions.emplace_back(expression);
    return NVRTC_SUCCESS;
  });
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int numOptions, const char *const *options) {
  if (program == nullptr || !areStrings(options, numOptions))
    return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_INVALID_INPUT;
  return guarded([&] { return compile(*program, {options, options + numOptions}); });
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
  if (program == nullptr || expression == nullptr || name == nullptr)
    return program == nullptr ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_INVALID_INPUT;
  if (!program->result)
    return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  return guarded([&] {
    const auto found = program->result->loweredNames.find(expression);
    if (found == program->result->loweredNames.end())
      return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    *name = found->second.c_str();
    return NVRTC_SUCCESS;
  });
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
  return sizeOf(logOf, program, size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  return copyOut(logOf, program, log);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
  return sizeOf(ptxOf, program, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx) { return copyOut(ptxOf, program, ptx); }

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  return sizeOf(cubinOf, program, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  return copyOut(cubinOf, program, cubin);
}

nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *size) {
  return sizeOf(linkTimeCodeOf, program, size);
}

nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char *code) {
  return copyOut(linkTimeCodeOf, program, code);
}

nvrtcResult nvrtcGetNVVMSize(nvrtcProgram program, size_t *size) {
  return sizeOf(linkTimeCodeOf, program, size);
}

nvrtcResult nvrtcGetNVVM(nvrtcProgram program, char *code) {
  return copyOut(linkTimeCodeOf, program, code);
}

nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t *size) {
  return sizeOf(optixCodeOf, program, size);
}

nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char *code) {
  return copyOut(optixCodeOf, program, code);
}
