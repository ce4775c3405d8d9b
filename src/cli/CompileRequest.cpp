// CLI11 would take OpenCL's options, such as -cl-std=CL2.0, for runs of short ones.

#include "cli/CompileRequest.h"

#include "frontend/glsl/Glsl.h"
#include "module/SpirVFeatures.h"
#include "support/Characters.h"
#include "support/UsageError.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <span>
#include <utility>

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using Language = CompileRequest::Language;
using Target = CompileRequest::Target;

constexpr std::string_view help = R"(Compiles or checks a kernel or a shader, with no host program.

Usage: heddle compile [OPTIONS] FILE [-o OUT]

FILE is OpenCL C (.cl), C++ for OpenCL (.clcpp), CUDA (.cu), Brook (.br), PTX (.ptx),
SPIR-V (.spv), SPIR's bitcode (.bc, .spir), GLSL (.vert, .geom, .frag, .comp, .glsl),
HLSL (.hlsl, .fx) or Cg (.cg, .cgfx). Several files of GLSL are linked into one module,
and so are an effect's shaders. Without -o it is only checked.

Options:
  -o OUT           The output, or - for standard output
  --target TARGET  spirv, from OpenCL C or a shader; glsl or hlsl, from a shader;
                   ptx, from CUDA, OpenCL or Brook; header, which declares Brook's
                   kernels for C++; or host, a binary that
                   clCreateProgramWithBinary or cuModuleLoad loads from Heddle.
                   By default spirv for OUT.spv, ptx for OUT.ptx, glsl for OUT.glsl,
                   hlsl for OUT.hlsl, header for OUT.h or OUT.hpp, and else host
  -x LANGUAGE      cl, clcpp, cu, br, ptx, spv, spir, glsl, hlsl or cg, whatever FILE's
                   extension is
  --entry NAME     Keep only this kernel or shader
  --stage STAGE    vertex, geometry, fragment or compute, whatever the extension is
  --profile NAME   For HLSL and Cg: a profile, such as ps_3_0 or arbvp1
  --technique NAME Keep only this technique of an effect
  --reflect [FILE] Write the parameters, shaders and techniques of HLSL or Cg as
                   JSON, by default to standard output
  --gpu MODEL      Report what each kernel takes of that GPU; see `heddle devices`.
                   For Intel's, the figures of OpenCL's kernels are those of ocloc
  --json [FILE]    Write that report as JSON, by default to standard output
  -c               For OpenCL: leave what is not defined to clLinkProgram
  -g               Keep the source's lines in SPIR-V
  --spirv-version 1.N
                   By default the lowest that can say the code. From 1.4 on it
                   also says that signed integers do not wrap, for faster code
  -D NAME[=VALUE]  Define a macro
  -I DIR           Look for headers there

Other options are clBuildProgram's for OpenCL, such as -cl-std=CL3.0 and -Werror, and
those of `heddle cc` for CUDA and Brook, such as -std=c++20 and --use_fast_math.

Examples:
  heddle compile blur.cl
  heddle compile -cl-std=CL3.0 -D RADIUS=3 blur.cl -o blur.spv
  heddle compile --entry saxpy kernels.cu -o saxpy.ptx
  heddle compile water.vert water.frag -o water.spv
  heddle compile --entry PS ocean.fx -o ocean.glsl
  heddle compile --gpu xe-hpc gemm.cl
)";

struct LanguageRow {
  std::string_view name; ///< After -x, and as an extension.
  Language language;
  std::string_view title;
  Target other; ///< The one besides Host that it can be compiled to.
};

constexpr LanguageRow languages[] = {
    {"cl", Language::OpenClC, "OpenCL C", Target::SpirV},
    {"clcpp", Language::OpenClCpp, "C++ for OpenCL", Target::SpirV},
    {"cu", Language::Cuda, "CUDA", Target::Ptx},
    {"br", Language::Brook, "Brook", Target::Ptx},
    {"ptx", Language::Ptx, "PTX", Target::Ptx},
    {"spv", Language::SpirV, "SPIR-V", Target::SpirV},
    {"spir", Language::Spir, "SPIR", Target::Host},
    {"bc", Language::Spir, "SPIR", Target::Host},
    {"glsl", Language::Glsl, "GLSL", Target::SpirV},
    {"hlsl", Language::Hlsl, "HLSL", Target::SpirV},
    {"fx", Language::Hlsl, "HLSL", Target::SpirV},
    {"cg", Language::Cg, "Cg", Target::SpirV},
    {"cgfx", Language::Cg, "Cg", Target::SpirV},
};

/// By Target.
constexpr std::string_view targetNames[] = {"host", "spirv", "ptx", "header", "glsl", "hlsl"};

[[noreturn]] void lacking(const std::string &feature, const std::string &remedy) {
  throw UsageError(fmt::format("heddle: unsupported: {}; {}", feature, remedy));
}

const LanguageRow &languageOf(const std::string &input, const std::optional<std::string> &given) {
  std::string name = lowerCase(given ? *given : fs::path(input).extension().string().erase(0, 1));
  // BrookGPU's names for sources and headers that need the preprocessor.
  if (name == "bri" || name == "brh" || name == "brhi")
    name = "br";
  if (std::ranges::count(std::array{"vert", "geom", "frag", "comp", "tesc", "tese"}, name) != 0)
    name = "glsl";
  if (name == "hlsli" || name == "fxh")
    name = "hlsl";
  const auto *row = std::ranges::find(languages, name, &LanguageRow::name);
  if (row != std::end(languages))
    return *row;
  usageError(fmt::format("the language {}'{}' is unknown; name one with -x: {}", given ? "" : "of ",
                         given.value_or(input),
                         fmt::join(std::views::transform(languages, &LanguageRow::name), ", ")));
}

Target targetOf(const std::optional<std::string> &output, const std::optional<std::string> &given) {
  if (!given) {
    const fs::path extension = fs::path(output.value_or("")).extension();
    if (extension == ".spv")
      return Target::SpirV;
    if (extension == ".h" || extension == ".hpp")
      return Target::Header;
    if (extension == ".glsl" || glsl::stageOfFile(output.value_or("")))
      return Target::Glsl;
    if (extension == ".hlsl")
      return Target::Hlsl;
    return extension == ".ptx" ? Target::Ptx : Target::Host;
  }
  const auto *name = std::ranges::find(targetNames, *given);
  if (name == std::end(targetNames))
    usageError(fmt::format("the target '{}' is none of {}", *given, fmt::join(targetNames, ", ")));
  return static_cast<Target>(name - std::begin(targetNames));
}

unsigned minorOf(const std::string &version) {
  for (unsigned minor = 0; minor <= opencl::lastSpirVMinor; ++minor)
    if (version == fmt::format("1.{}", minor))
      return minor;
  usageError(fmt::format("the version '{}' of SPIR-V is not from 1.0 to 1.{}", version,
                         opencl::lastSpirVMinor));
}

shader::Stage stageOf(const std::string &name) {
  using enum shader::Stage;
  for (const shader::Stage stage : {Vertex, Geometry, Fragment, Compute})
    if (name == nameOf(stage))
      return stage;
  usageError(fmt::format("the stage '{}' is none of vertex, geometry, fragment, compute", name));
}

void check(const CompileRequest &request, const LanguageRow &row) {
  const auto nameOf = [](Target target) { return targetNames[static_cast<int>(target)]; };
  const bool isDeclared = request.target == Target::Header && request.language == Language::Brook;
  if (isDeclared && request.entry)
    usageError("a header declares every kernel, so --entry is not for it");
  if (isDeclared && request.gpu)
    usageError("a header has no code, so --gpu is not for it");
  const bool isOpenClAsPtx = request.target == Target::Ptx && request.language < Language::Cuda;
  if (isOpenClAsPtx && request.leavesUnlinked)
    usageError("the target ptx needs a whole program, and -c compiles a part");
  const bool isShader = request.language >= Language::Glsl || request.language == Language::SpirV;
  if (request.target != Target::Host && request.target != row.other && !isDeclared &&
      !isOpenClAsPtx && (!isShader || request.target < Target::Glsl))
    lacking(fmt::format("the target {} from {}", nameOf(request.target), row.title),
            row.other == Target::Host ? "use --target host"
                                      : fmt::format("use --target {} or host", nameOf(row.other)));
  if (request.spirVMinor &&
      (request.target != Target::SpirV || request.language == Language::SpirV))
    usageError("--spirv-version is for the target spirv, from source");
  if (request.stage && request.language != Language::SpirV && request.language < Language::Glsl)
    usageError(fmt::format("--stage is for shaders, not for {}", row.title));
  if ((request.profile || request.technique || request.reflection) &&
      request.language < Language::Hlsl)
    usageError(fmt::format("--profile, --technique and --reflect are for HLSL and Cg, not for {}",
                           row.title));
  if (request.language >= Language::Hlsl && request.target == Target::Host)
    usageError("a shader is loaded as SPIR-V, so use --target spirv");
  if (request.reflection && request.reflection == request.output)
    usageError("-o and --reflect both write to one place");
  if (request.entry && request.language == Language::Spir)
    lacking("--entry for SPIR", "choose the kernel in its source");
  if (request.leavesUnlinked && request.language >= Language::Cuda &&
      request.language <= Language::Ptx)
    usageError(fmt::format("-c is for OpenCL; for {} use `heddle cc -rdc=true`", row.title));
  if (request.leavesUnlinked && request.entry)
    usageError("--entry needs a whole program, and -c compiles a part");
  if (request.leavesUnlinked && request.gpu)
    usageError("--gpu needs a whole program, and -c compiles a part");
  if (request.json && !request.gpu)
    usageError("--json is for the report of --gpu MODEL");
  if (request.json && request.json == request.output)
    usageError(fmt::format("-o and --json both write to {}",
                           request.json == "-" ? "standard output" : "one file"));
  std::vector<std::string> inputs = request.otherInputs;
  inputs.push_back(request.input);
  for (const std::optional<std::string> &output :
       {request.output, request.json, request.reflection})
    for (const std::string &input : inputs)
      if (std::error_code absent; output && fs::equivalent(input, *output, absent))
        usageError(fmt::format("the output would overwrite the input '{}'", input));
}

class Parser {
public:
  explicit Parser(std::span<const std::string> arguments) : rest(arguments) {}

  std::optional<CompileRequest> parse();

private:
  const std::string &next() {
    const std::string &word = rest.front();
    rest = rest.subspan(1);
    return word;
  }

  /// Takes the option if it is next. Its value is in its word, after `joint`, or is the next word.
  bool take(std::string_view name, std::string_view joint, std::optional<std::string> &value);

  /// The next word is no value of the option if it is an option or a source.
  bool takeReport(const std::string &name, std::optional<std::string> &value);

  std::span<const std::string> rest;
};

bool Parser::take(std::string_view name, std::string_view joint,
                  std::optional<std::string> &value) {
  if (rest.front() == name) {
    next();
    value = rest.empty() ? "" : next();
  } else if (rest.front().starts_with(std::string(name).append(joint))) {
    value = next().substr(name.size() + joint.size());
  } else {
    return false;
  }
  if (value->empty())
    usageError(fmt::format("the option '{}' needs a value", name));
  return true;
}

bool Parser::takeReport(const std::string &name, std::optional<std::string> &value) {
  const auto isValue = [](const std::string &word) {
    const std::string extension = fs::path(word).extension().string().erase(0, 1);
    return (word == "-" || !word.starts_with('-')) &&
           std::ranges::count(languages, extension, &LanguageRow::name) == 0;
  };
  if (rest.front() != name || (rest.size() > 1 && isValue(rest[1])))
    return take(name, "=", value);
  next();
  value = "-";
  return true;
}

std::optional<CompileRequest> Parser::parse() {
  CompileRequest request;
  std::optional<std::string> language;
  std::optional<std::string> target;
  std::optional<std::string> version;
  std::optional<std::string> stage;
  std::vector<std::string> files;
  while (!rest.empty()) {
    if (take("-o", "=", request.output) || take("-x", "", language) ||
        take("--target", "=", target) || take("--entry", "=", request.entry) ||
        take("--spirv-version", "=", version) || take("--gpu", "=", request.gpu) ||
        take("--stage", "=", stage) || take("--profile", "=", request.profile) ||
        take("--technique", "=", request.technique) || takeReport("--json", request.json) ||
        takeReport("--reflect", request.reflection))
      continue;
    if (std::ranges::any_of(std::array{"-D", "-U", "-I"}, [&](const char *name) {
          std::optional<std::string> value;
          if (take(name, "", value))
            request.options.push_back(name + *value);
          return value.has_value();
        }))
      continue;
    const std::string &word = next();
    if (word == "--help" || word == "-h") {
      fmt::print("{}", help);
      return std::nullopt;
    }
    if (word == "--")
      while (!rest.empty())
        files.push_back(next());
    else if (word == "-c")
      request.leavesUnlinked = true;
    else
      (word.starts_with('-') ? request.options : files).push_back(word);
  }

  if (files.empty())
    usageError("nothing to compile; see `heddle compile --help`");
  const auto isGlsl = [&](const std::string &file) {
    return language == "glsl" || glsl::stageOfFile(file) || file.ends_with(".glsl");
  };
  if (files.size() > 1 && !std::ranges::all_of(files, isGlsl))
    usageError(fmt::format("one file is compiled at a time, not '{}'; an option's value may need "
                           "an = before it",
                           fmt::join(files, "' and '")));
  request.input = files[0];
  request.otherInputs.assign(files.begin() + 1, files.end());
  if (request.input.starts_with('-'))
    request.input.insert(0, "./");
  const LanguageRow &row = languageOf(request.input, language);
  request.language = row.language;
  if (request.reflection == "-" && !target && request.output.value_or("").ends_with(".json"))
    request.reflection = std::exchange(request.output, std::nullopt);
  request.target = targetOf(request.output, target);
  if (row.language >= Language::Glsl && !target && request.target == Target::Host)
    request.target = Target::SpirV;
  if (stage)
    request.stage = stageOf(*stage);
  if (version)
    request.spirVMinor = minorOf(*version);
  check(request, row);
  return request;
}

} // namespace

std::optional<CompileRequest> parseCompileRequest(const std::vector<std::string> &arguments) {
  return Parser(arguments).parse();
}

} // namespace heddle::cli
