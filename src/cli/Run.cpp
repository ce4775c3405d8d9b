// heddle run

#include "cc/Build.h"
#include "cc/CachedBuild.h"
#include "cc/ObjectFiles.h"
#include "cli/Commands.h"
#include "cli/Environment.h"
#include "module/CompilerLibrary.h"
#include "module/Container.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Text.h"
#include "support/UsageError.h"

#include <fmt/format.h>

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

CacheFile executableFor(cc::Options options, const DiskCache &cache) {
  const cc::CachedBuild build(cache, commandKey(options));
  if (const std::optional<Digest> key = build.earlierKey())
    if (std::optional<CacheFile> executable = cache.find(*key))
      return std::move(*executable);

  const cc::BuiltProgram program = cc::buildProgram(std::move(options));
  const std::optional<Digest> key = build.finish(program.filesRead);
  return key ? cache.store(*key, program.executable) : CacheFile::inMemory(program.executable);
}

[[noreturn]] void runSource(const Settings &settings, const std::vector<std::string> &command,
                            const std::vector<std::string> &compilerArguments) {
  const std::string &source = command[0];
  std::vector<std::string> arguments{"-O2", source.starts_with('-') ? "./" + source : source};
  arguments.insert(arguments.end(), compilerArguments.begin(), compilerArguments.end());
  CacheFile executable = executableFor(cc::parseOptions(arguments),
                                       DiskCache(settings.cacheDirectory, settings.cacheBytes));
  enterHeddleEnvironment();
  replaceProcess(executable.path(), command);
  userError(fmt::format("cannot start the program built from '{}': {}", source, lastSystemError()));
}

fs::path findProgram(const std::string &name) {
  if (name.find('/') == std::string::npos)
    for (const fs::path folder : split(environmentVariable("PATH"), ":"))
      if (access((folder / name).c_str(), X_OK) == 0)
        return folder / name;
  return name;
}

[[noreturn]] void runProgram(const std::vector<std::string> &command) {
  // The program gets this installation's libraries, wherever those that built it were.
  enterHeddleEnvironment();
  if (isBuiltByNvcc(cc::elfSection(cc::MappedFile(findProgram(command[0])).bytes(), ".nv_fatbin")))
    unsupported(fmt::format("'{}' was built by nvcc, so its kernels are for NVIDIA's GPUs alone",
                            command[0]),
                "rebuild it from source after `eval \"$(heddle env)\"`");
  replaceProcess(command[0], command);
  std::string cause = lastSystemError();
  bool needsPath = command[0].find('/') == std::string::npos && fs::exists(command[0]);
  usageError(fmt::format("cannot run '{}': {}{}", command[0], cause,
                         needsPath ? "; a program in this folder needs ./ before its name, and "
                                     "a source must end in .cu"
                                   : ""));
}

} // namespace

void runCommand(const Settings &settings, const std::vector<std::string> &command,
                const std::vector<std::string> &compilerArguments) {
  if (cc::kindByName(command[0]) == cc::Input::Kind::Cuda)
    runSource(settings, command, compilerArguments);
  if (!compilerArguments.empty())
    usageError(fmt::format("-I, -D and --cc are for a .cu source, which '{}' is not", command[0]));
  runProgram(command);
}

} // namespace heddle::cli
