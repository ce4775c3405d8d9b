// The heddle command: its list of subcommands, its help and its exit statuses.

#include "cli/CommandLines.h"
#include "cli/Commands.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/UsageError.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace heddle::cli {
namespace {

constexpr int failureStatus = 1;
constexpr int usageStatus = 2;

struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  void (*perform)(const Arguments &);
};

constexpr auto commands = std::to_array<Command>({
    {"run", "[OPTIONS] TARGET [ARGS...]", "Run a CUDA or Brook source, or a GPU program",
     performRun},
    {"check", "[OPTIONS] TARGET [ARGS...]", "Run it and report its bugs", performCheck},
    {"profile", "[OPTIONS] TARGET [ARGS...]", "Run it and report what it would cost on a GPU",
     performProfile},
    {"debug", "[OPTIONS] TARGET [ARGS...]", "Run it under gdb, with kernels' lines and variables",
     performDebug},
    {"cc", "NVCC-ARGUMENTS...", "Compile and link CUDA C++, as nvcc would", ccCommand},
    {"compile", "[OPTIONS] FILE [-o OUT]", "Check a kernel, or compile it ahead of time",
     compileCommand},
    {"render", "[OPTIONS] FILE... -o OUT", "Draw with an effect or a set of shaders",
     performRender},
    {"gen7", "asm|disasm|decode|run ...", "HD Graphics 4000 code and batch buffers", performGen7},
    {"env", "[--plain]", "Make Heddle this shell's nvcc and GPU", performEnv},
    {"devices", "[--json] [MODEL...]", "Show the devices and the GPU models", performDevices},
    {"cache", "info|clear", "Show or empty the cache of compiled code", performCache},
});

void printHelp(std::FILE *stream) {
  fmt::print(stream, "Heddle is a GPU in software: it runs CUDA, OpenCL, Vulkan, OpenGL and Brook "
                     "programs on the CPU.\n\nUsage:\n");
  for (const Command &command : commands)
    fmt::print(stream, "  heddle {:<8}{:<28}{}\n", command.name, command.usage, command.summary);
  fmt::print(stream, R"-(  heddle COMMAND --help
  heddle --version

Examples:
  heddle run app.cu                        Compile, cache and run
  heddle run --explain --threads 4 app.cu  Say how each kernel runs
  heddle run prog.br                       The same for Brook
  heddle check app.cu                      Find races, overruns, leaks and more
  heddle profile --gpu h100 app.cu         Find the lines that waste bandwidth, banks and lanes
  heddle cc -O2 app.cu util.cpp -o app     Build a program that runs by itself
  heddle run --seed 7 ./app                Shuffle the order of blocks and warps
  heddle compile blur.cl -o blur.spv       Make SPIR-V of OpenCL C
  eval "$(heddle env)"; cmake -B build     Build an existing project, unchanged

Variables, which every program built by Heddle reads:
)-");
  for (const SettingDefinition &setting : settingDefinitions())
    fmt::print(stream, "  {:<22}{}\n", setting.variable, setting.help);
  fmt::print(stream, "\nThe manual and the examples are in {}\n",
             (installation::root() / "share/doc/heddle").native());
}

bool isCommand(const std::string &name) {
  return std::ranges::count(commands, name, &Command::name) != 0;
}

int dispatch(const Arguments &arguments) {
  if (arguments.empty()) {
    printHelp(stderr);
    return usageStatus;
  }
  const std::string &first = arguments[0];
  const auto *command = std::ranges::find(commands, first, &Command::name);
  if (command != commands.end())
    command->perform({arguments.begin() + 1, arguments.end()});
  else if (first == "help" && arguments.size() > 1 && isCommand(arguments[1]))
    return dispatch({arguments[1], "--help"});
  else if (first == "--help" || first == "-h" || first == "help")
    printHelp(stdout);
  else if (first == "--version")
    fmt::print("heddle {}\n", installation::version());
  else if (std::error_code ignored; std::filesystem::is_regular_file(first, ignored))
    usageError(fmt::format("'{}' needs a command before it, such as `heddle run`", first));
  else
    usageError(fmt::format("unknown command '{}'; see `heddle --help`", first));
  return 0;
}

} // namespace
} // namespace heddle::cli

int main(int argc, char **argv) {
  using namespace heddle;
  // Were it left ignored, the compilers' exit statuses would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    return cli::dispatch({argv + 1, argv + argc});
  } catch (const UsageError &error) {
    fmt::print(stderr, "{}\n", error.what());
    return cli::usageStatus;
  } catch (const Error &error) {
    fmt::print(stderr, "{}\n", error.what());
  } catch (const std::exception &error) {
    fmt::print(stderr, "heddle: error: {}\n", error.what());
  }
  return cli::failureStatus;
}
