// The sources are tried under Vulkan's rules, and then as OpenGL's.

#include "frontend/glsl/Dialect.h"
#include "frontend/glsl/Log.h"
#include "frontend/glsl/Uniforms.h"
#include "support/Encoding.h"
#include "support/Error.h"
#include "support/File.h"

#include <fmt/format.h>
#include <glslang/MachineIndependent/iomapper.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/SPIRV/spirv.hpp>
#include <spirv-tools/linker.hpp>

#include <deque>
#include <utility>

namespace heddle::glsl {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t maxSourceBytes = 4 << 20;
constexpr std::size_t maxIncludeDepth = 100;
constexpr std::array languages{EShLangVertex, EShLangGeometry, EShLangFragment, EShLangCompute};

enum class Rules : std::uint8_t { Vulkan, OpenGlForVulkan, OpenGl };

std::string checkedText(std::string_view text, const std::string &path) {
  if (text.size() > maxSourceBytes)
    unsupported(fmt::format("GLSL of more than {} bytes", maxSourceBytes), "divide it", {path});
  if (isUtf16(text))
    userError(fmt::format("'{}' is in UTF-16; save it as UTF-8", path));
  return std::string(withoutByteOrderMark(text));
}

class Includer final : public glslang::TShader::Includer {
public:
  explicit Includer(const Options &options) : options(options) {}

  IncludeResult *includeLocal(const char *name, const char *from, std::size_t depth) override {
    return open(fs::path(from).parent_path() / name, depth);
  }

  IncludeResult *includeSystem(const char *name, const char * /*from*/,
                               std::size_t depth) override {
    for (const fs::path folder : options.includeFolders)
      if (IncludeResult *found = open(folder / name, depth))
        return found;
    return nullptr;
  }

  void releaseInclude(IncludeResult * /*result*/) override {}

private:
  IncludeResult *open(const fs::path &path, std::size_t depth) {
    std::error_code absent;
    std::optional<std::string> text =
        fs::is_regular_file(path, absent) ? tryReadFile(path) : std::nullopt;
    if (!text)
      return nullptr;
    if (depth > maxIncludeDepth)
      userError(fmt::format("'{}' is included more than {} deep", path.string(), maxIncludeDepth));
    const std::string &kept = texts.emplace_back(checkedText(*text, path));
    return &results.emplace_back(path.lexically_normal(), kept.data(), kept.size(), nullptr);
  }

  const Options &options;
  std::deque<std::string> texts;
  std::deque<IncludeResult> results;
};

/// The sources under one set of rules.
class Attempt {
public:
  Attempt(const std::vector<Source> &sources, const Options &options, Rules rules, unsigned version,
          unsigned minor)
      : options(options), rules(rules), version(version), minor(minor) {
    while (parsed < sources.size() && parse(sources[parsed]))
      ++parsed;
    isSound = parsed == sources.size() && (rules == Rules::OpenGl || link());
  }

  /// How far it came before an error.
  [[nodiscard]] std::pair<std::size_t, unsigned> progress() const {
    return {parsed, log.firstWrongLine};
  }

  [[nodiscard]] std::vector<const glslang::TIntermSymbol *> initializedUniforms() const;
  [[nodiscard]] Program finish(const std::vector<const glslang::TIntermSymbol *> &initialized);

  Log log;
  bool isSound = false;

private:
  struct Unit {
    explicit Unit(const Source &source)
        : name(source.path.c_str()), shader(languages.at(static_cast<std::size_t>(source.stage))) {}

    Adapted adapted;
    const char *text = nullptr;
    const char *name;
    int length = 0;
    glslang::TShader shader;
  };

  [[nodiscard]] EShMessages messages() const {
    return static_cast<EShMessages>(
        EShMsgCascadingErrors | (options.withLines ? EShMsgDebugInfo : 0) |
        (rules == Rules::OpenGl ? 0 : EShMsgSpvRules | EShMsgVulkanRules));
  }
  void prepare(Unit &unit, Adapted adapted) const;
  [[nodiscard]] std::string preprocess(const Source &source, const Adapted &adapted) const;
  bool parse(const Source &source);
  bool link();

  const Options &options;
  const Rules rules;
  const unsigned version; ///< The least that OpenGL's sources get.
  const unsigned minor;
  std::size_t parsed = 0;
  std::deque<Unit> units;
  glslang::TProgram program; ///< It must end before its shaders do.
};

void Attempt::prepare(Unit &unit, Adapted adapted) const {
  unit.adapted = std::move(adapted);
  std::string first;
  if (unit.adapted.text.find("include") != std::string::npos)
    first = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string &macro : options.macros)
    first += macro + "\n";
  unit.adapted.preamble.insert(0, first);
  unit.text = unit.adapted.text.data();
  unit.length = static_cast<int>(unit.adapted.text.size());

  glslang::TShader &shader = unit.shader;
  shader.setStringsWithLengthsAndNames(&unit.text, &unit.length, &unit.name, 1);
  shader.setPreamble(unit.adapted.preamble.c_str());
  if (rules != Rules::OpenGl) {
    constexpr std::array vulkanMinors{0, 1, 1, 1, 2, 2, 3};
    shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, static_cast<glslang::EShTargetClientVersion>(
                                                      1 << 22 | vulkanMinors.at(minor) << 12));
    shader.setEnvTarget(glslang::EShTargetSpv,
                        static_cast<glslang::EShTargetLanguageVersion>(1 << 16 | minor << 8));
  }
  if (rules == Rules::OpenGlForVulkan) {
    shader.setEnvInputVulkanRulesRelaxed();
    shader.setAutoMapBindings(true);
    shader.setAutoMapLocations(true);
  }
}

/// If that fails it gives the text as it is, and parsing will say why.
std::string Attempt::preprocess(const Source &source, const Adapted &adapted) const {
  Unit unit(source);
  prepare(unit, adapted);
  Includer includer(options);
  std::string code;
  return unit.shader.preprocess(GetDefaultResources(), 110, ENoProfile, false, false, messages(),
                                &code, includer)
             ? code
             : adapted.text;
}

bool Attempt::parse(const Source &source) {
  const auto expand = [&](const Adapted &adapted) { return preprocess(source, adapted); };
  Unit &unit = units.emplace_back(source);
  prepare(unit, rules == Rules::Vulkan ? Adapted{"", source.text}
                                       : adaptFromOpenGl(source, version, expand));
  log.textsOfFiles[source.path] = source.text;
  std::string &files = log.filesOfStages[source.stage];
  files += (files.empty() ? "" : ", ") + source.path;

  glslang::TShader &shader = unit.shader;
  Includer includer(options);
  const bool isRight = shader.parse(GetDefaultResources(), 110, false, messages(), includer);
  log.add(shader.getInfoLog());
  program.addShader(&shader);
  return isRight;
}

bool Attempt::link() {
  bool isLinked = program.link(messages());
  if (isLinked && rules == Rules::OpenGlForVulkan) {
    glslang::TDefaultGlslIoResolver resolver(
        *program.getIntermediate(units.front().shader.getStage()));
    glslang::TGlslIoMapper mapper;
    isLinked = program.mapIO(&resolver, &mapper);
  }
  log.add(program.getInfoLog());
  return isLinked;
}

std::vector<const glslang::TIntermSymbol *> Attempt::initializedUniforms() const {
  std::vector<const glslang::TIntermSymbol *> found;
  for (const Unit &unit : units)
    for (const glslang::TIntermSymbol *variable : variablesOf(*unit.shader.getIntermediate()))
      if (variable->getQualifier().isUniform() && !variable->getConstArray().empty())
        found.push_back(variable);
  return found;
}

std::string bytesOf(const Words &words) {
  return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof words.front()};
}

Words restoreNames(const Words &words) {
  constexpr std::size_t headerWords = 5;
  Words restored(words.begin(), words.begin() + headerWords);
  for (auto rest = std::span(words).subspan(headerWords); !rest.empty();) {
    const auto instruction = rest.first(rest.front() >> spv::WordCountShift);
    rest = rest.subspan(instruction.size());
    const std::uint32_t opcode = instruction.front() & spv::OpCodeMask;
    const std::size_t start = restored.size();
    const std::size_t before = opcode == spv::OpName         ? 2
                               : opcode == spv::OpMemberName ? 3
                                                             : instruction.size();
    restored.insert(restored.end(), instruction.data(), instruction.data() + before);
    if (before == instruction.size())
      continue;
    const std::string name = withSourceNames(reinterpret_cast<const char *>(&instruction[before]));
    restored.resize(restored.size() + (name.size() / 4) + 1);
    name.copy(reinterpret_cast<char *>(&restored[start + before]), name.size());
    restored[start] = (restored.size() - start) << spv::WordCountShift | opcode;
  }
  return restored;
}

Words join(const std::vector<Words> &modules) {
  if (modules.size() == 1)
    return modules.front();
  std::string faults;
  spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  context.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                 const char *message) { faults += message; });
  Words joined;
  if (spvtools::Link(context, modules, &joined) != SPV_SUCCESS)
    userError("the stages do not fit in one SPIR-V module: " + faults);
  return joined;
}

Program Attempt::finish(const std::vector<const glslang::TIntermSymbol *> &initialized) {
  Program made{.isForOpenGl = rules != Rules::Vulkan, .warnings = log.text};
  std::vector<Words> modules;
  for (std::size_t index = 0; index < languages.size(); ++index) {
    const glslang::TIntermediate *stage = program.getIntermediate(languages[index]);
    if (!stage)
      continue;
    for (const glslang::TIntermSymbol *variable : variablesOf(*stage))
      if (const auto &qualifier = variable->getQualifier();
          modules.empty() && qualifier.isPipeInput() && qualifier.hasLocation())
        made.inputs.push_back({withSourceNames(variable->getName()), qualifier.layoutLocation});
    describeUniforms(*stage, initialized, made);

    glslang::SpvOptions form{.generateDebugInfo = options.withLines};
    Words words;
    glslang::GlslangToSpv(*stage, words, &form);
    modules.push_back(restoreNames(words));
    made.stages.push_back({static_cast<shader::Stage>(index), bytesOf(modules.back())});
  }
  made.module = bytesOf(join(modules));
  return made;
}

std::unique_ptr<Attempt> attempt(const std::vector<Source> &sources, const Options &options,
                                 Rules rules, unsigned version) {
  for (unsigned minor = options.spirVMinor.value_or(0);;) {
    auto made = std::make_unique<Attempt>(sources, options, rules, version, minor);
    if (made->isSound || options.spirVMinor || made->log.neededMinor <= minor ||
        made->log.neededMinor > 6)
      return made;
    minor = made->log.neededMinor;
  }
}

[[noreturn]] void refuse(const Attempt &attempt) {
  const std::string &text = attempt.log.text;
  throw Error(Error::Kind::User, text.empty() ? "heddle: error: the shaders do not link"
                                              : text.substr(0, text.size() - 1));
}

} // namespace

void heddleCompileGlsl(const std::vector<Source> &given, const Options &options, Program &program) {
  [[maybe_unused]] static const bool isReady = glslang::InitializeProcess();
  std::vector<Source> sources = given;
  for (Source &source : sources)
    source.text = checkedText(source.text, source.path);

  const auto asVulkan = attempt(sources, options, Rules::Vulkan, 0);
  if (asVulkan->isSound) {
    program = asVulkan->finish({});
    return;
  }
  // Drivers give old versions most later features as extensions, many of which glslang lacks.
  unsigned version = 330;
  auto asOpenGl = attempt(sources, options, Rules::OpenGlForVulkan, version);
  if (!asOpenGl->isSound)
    if (auto newest = attempt(sources, options, Rules::OpenGlForVulkan, version = 460);
        newest->isSound || asOpenGl->progress() < newest->progress())
      asOpenGl = std::move(newest);
  if (!asOpenGl->isSound)
    refuse(asOpenGl->progress() < asVulkan->progress() ? *asVulkan : *asOpenGl);
  if (!asOpenGl->log.dropsInitializers) {
    program = asOpenGl->finish({});
    return;
  }
  const auto plain = attempt(sources, options, Rules::OpenGl, version);
  if (!plain->isSound)
    refuse(*plain);
  program = asOpenGl->finish(plain->initializedUniforms());
}

} // namespace heddle::glsl
