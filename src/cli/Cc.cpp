// heddle cc

#include "cc/Build.h"
#include "cc/CommandLines.h"
#include "cc/Identity.h"
#include "cc/Words.h"
#include "cli/Commands.h"
#include "support/Error.h"
#include "support/Process.h"

#include <fmt/core.h>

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

[[noreturn]] void runBuiltProgram(const cc::Options &options) {
  const std::string program =
      std::filesystem::absolute(options.output.empty() ? "a.out" : options.output);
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
  cc::checkInputs(options);
  cc::build(options);
  if (options.run && options.goal == cc::Goal::Link && !options.dryRun)
    runBuiltProgram(options);
}

} // namespace heddle::cli
