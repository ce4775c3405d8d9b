#include "cli/Run.h"

#include "cc/Build.h"
#include "cc/CachedBuild.h"
#include "cc/ObjectFiles.h"
#include "cli/Commands.h"
#include "cli/Environment.h"
#include "device/Device.h"
#include "module/CompilerLibrary.h"
#include "module/Container.h"
#include "support/CacheClaim.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Text.h"
#include "support/UsageError.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace heddle::cli {

namespace fs = std::filesystem;

namespace {

Digest commandKey(const cc::Options &options) {
  DigestBuilder key;
  key.add("run")
      .add(installation::buildId("/proc/self/exe"))
      .add(compilerIdentity())
      .add(installation::root().native())
      .add(fs::current_path().native());
  for (const char *name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    key.add(environmentVariable(name));
  for (const std::string &argument : options.arguments)
    key.add(argument);
  return key.finish();
}

CacheFile executableFor(cc::Options options, const Settings &settings) {
  const DiskCache cache(settings.cacheDirectory, settings.cacheBytes);
  const Digest command = commandKey(options);
  const CacheClaim claim(settings.cacheDirectory, command);
  const cc::CachedBuild build(cache, command);
  if (const std::optional<Digest> key = build.earlierKey())
    if (std::optional<CacheFile> executable = cache.find(*key))
      return std::move(*executable);

  const cc::BuiltProgram program = cc::buildProgram(std::move(options));
  const std::optional<Digest> key = build.finish(program.filesRead);
  return key ? cache.store(*key, program.executable) : CacheFile::inMemory(program.executable);
}

CacheFile buildSource(const Settings &settings, const std::string &source,
                      const std::vector<std::string> &compilerArguments) {
  std::vector<std::string> arguments{"-O2", source.starts_with('-') ? "./" + source : source};
  arguments.insert(arguments.end(), compilerArguments.begin(), compilerArguments.end());
  return executableFor(cc::parseOptions(arguments), settings);
}

fs::path findProgram(const std::string &name) {
  if (name.find('/') == std::string::npos)
    for (const fs::path folder : split(environmentVariable("PATH"), ":"))
      if (access((folder / name).c_str(), X_OK) == 0 && !fs::is_directory(folder / name))
        return folder / name;
  return name;
}

/// What the user may have meant by a file that cannot be started.
std::string_view adviceFor(const fs::path &target) {
  std::error_code ignored;
  if (!fs::is_regular_file(target, ignored))
    return {};
  const auto isOneOf = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, target.extension().native()) != 0;
  };
  if (isOneOf({".c", ".cc", ".cpp", ".cxx"}))
    return "only .cu and .br sources are compiled on the way, so build it first";
  if (isOneOf({".cl", ".clcpp", ".comp", ".ptx", ".spv"}))
    return "a kernel needs a program that launches it; `heddle compile` checks one alone";
  if (isOneOf({".fx", ".cgfx", ".hlsl", ".cg", ".vert", ".geom", ".frag"}))
    return "`heddle render` draws with shaders";
  if (isOneOf({".g7a"}))
    return "`heddle gen7 run` runs it";
  if (access(target.c_str(), X_OK) != 0)
    return "it is not executable; a script needs its interpreter before it, such as python3";
  return target.has_parent_path() ? "" : "a program in this folder needs ./ before its name";
}

} // namespace

bool isSource(const std::string &target) {
  const std::optional<cc::Input::Kind> kind = cc::kindByName(target);
  return kind == cc::Input::Kind::Cuda || kind == cc::Input::Kind::Brook;
}

Program prepareProgram(const Settings &settings, const std::string &target,
                       const std::vector<std::string> &compilerArguments) {
  if (isSource(target)) {
    CacheFile built = buildSource(settings, target, compilerArguments);
    enterHeddleEnvironment();
    return {built.path(), std::move(built)};
  }
  if (!compilerArguments.empty())
    usageError(fmt::format("-I, -D, -l, -L and --cc are for a .cu or .br source, which '{}' is not",
                           target));
  // The program gets this installation's libraries, wherever those that built it were.
  enterHeddleEnvironment();
  const fs::path path = findProgram(target);
  if (isBuiltByNvcc(cc::elfSection(cc::MappedFile(path).bytes(), ".nv_fatbin")))
    unsupported(
        fmt::format("'{}' was built by nvcc, so its kernels are for NVIDIA's GPUs alone", target),
        "rebuild it from source after `eval \"$(heddle env)\"`");
  return {path, std::nullopt};
}

void failToStart(const std::string &target) {
  const std::string cause = lastSystemError();
  if (isSource(target))
    userError(fmt::format("cannot start the program built from '{}': {}", target, cause));
  const std::string_view advice = adviceFor(target);
  usageError(fmt::format("cannot run '{}': {}", target, advice.empty() ? cause : advice));
}

void runCommand(const Settings &settings, const std::vector<std::string> &command,
                const std::vector<std::string> &compilerArguments) {
  // A program that checks no error would go on without the GPU, and seem to succeed.
  if (settings.device == Hardware::Nvidia)
    std::ignore = device::devices();
  const Program program = prepareProgram(settings, command[0], compilerArguments);
  replaceProcess(program.path, command);
  failToStart(command[0]);
}

} // namespace heddle::cli
