// heddle cc

#include "cc/Build.h"
#include "cc/CommandLines.h"
#include "cc/Identity.h"
#include "cc/Words.h"
#include "cli/Commands.h"
#include "support/Error.h"
#include "support/Process.h"

#include <fmt/core.h>

#include <unistd.h>

namespace heddle::cli {
namespace {

using cc::operator+; // NOLINT(misc-unused-using-decls): the check misses an operator's uses.

cc::Words withFlagsOfVariables(const cc::Words &arguments) {
  cc::Words hostCompiler;
  if (std::string_view program = environmentVariable("NVCC_CCBIN"); !program.empty())
    hostCompiler = {"-ccbin", std::string(program)};
  return hostCompiler + cc::splitWords(environmentVariable("NVCC_PREPEND_FLAGS")) + arguments +
         cc::splitWords(environmentVariable("NVCC_APPEND_FLAGS"));
}

/// With --run, the one input may be a program that needs no building.
std::optional<std::string> programAmongInputs(const cc::Options &options) {
  if (!options.run || options.dryRun || options.language || options.inputs.size() != 1 ||
      options.inputs[0].kind != cc::Input::Kind::Object)
    return std::nullopt;
  std::string file = options.inputs[0].text;
  // Meson counts on the shell with which nvcc starts it.
  if (file.size() > 2 && file.starts_with('"') && file.ends_with('"'))
    file = file.substr(1, file.size() - 2);
  if (cc::kindByName(file) || access(file.c_str(), X_OK) != 0)
    return std::nullopt;
  return file;
}

[[noreturn]] void runProgram(const std::string &file, const cc::Options &options) {
  const std::string program = std::filesystem::absolute(file);
  replaceProcess(program, cc::Words{program} + options.runArguments);
  userError(fmt::format("cannot start '{}': {}", program, lastSystemError()));
}

} // namespace

void ccCommand(const std::vector<std::string> &arguments) {
  cc::Options options = cc::readOptions(withFlagsOfVariables(arguments));
  switch (options.question) {
  case cc::Question::Help:
    return fmt::print("{}", cc::helpText());
  case cc::Question::Version:
    return fmt::print("{}", cc::versionText());
  case cc::Question::VirtualArchitectures:
    return fmt::print("{}", cc::architectureList("compute"));
  case cc::Question::RealArchitectures:
    return fmt::print("{}", cc::architectureList("sm"));
  case cc::Question::None:
    break;
  }
  // CMake asks for the layout with an input that does not exist.
  if (options.verbose || options.dryRun)
    fmt::print(stderr, "{}", cc::layoutText());
  if (const std::optional<std::string> program = programAmongInputs(options))
    runProgram(*program, options);
  cc::checkInputs(options);
  cc::build(options);
  if (options.run && options.goal == cc::Goal::Link && !options.dryRun)
    runProgram(options.output.empty() ? "a.out" : options.output, options);
}

} // namespace heddle::cli
