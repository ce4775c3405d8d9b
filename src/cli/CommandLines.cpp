// They share a file because CLI11 takes long to compile.

#include "cli/CommandLines.h"

#include "cli/Commands.h"
#include "cli/Render.h"
#include "cli/gen7/Gen7.h"
#include "models/Catalogue.h"
#include "support/Error.h"
#include "support/Process.h"
#include "support/UsageError.h"
#include "tools/check/report/Options.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cstdlib>

namespace heddle::cli {
namespace {

Settings checkedSettings() {
  try {
    Settings settings = Settings::fromEnvironment();
    if (!models::load(settings.gpu).isHost()) {
      settings.gpu = models::portableName(settings.gpu);
      setenv("HEDDLE_GPU", settings.gpu.c_str(), 1);
    }
    return settings;
  } catch (const Error &error) {
    throw UsageError(error.what());
  }
}

/// Returns false if it showed the help instead.
bool parse(CLI::App &app, const Arguments &arguments) {
  try {
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
    return true;
  } catch (const CLI::CallForHelp &) {
    fmt::print("{}", app.help());
    return false;
  } catch (const CLI::ParseError &error) {
    usageError(fmt::format("{}; see `{} --help`", error.what(), app.get_name()));
  }
}

/// A list takes one item each time that its option is given, and anything else the last.
template <typename Value>
CLI::Option *addOption(CLI::App &app, const char *name, const char *valueName, Value &value,
                       const char *help) {
  CLI::Option *option = app.add_option(name, value, help)->type_name(valueName);
  if constexpr (std::is_same_v<Value, Arguments>)
    return option->expected(1)->allow_extra_args(false)->take_all();
  else
    return option->take_last();
}

/// Each option sets its variable, which the program and its children inherit.
void addSettingOptions(CLI::App &app, std::initializer_list<std::string_view> only = {}) {
  for (const SettingDefinition &setting : settingDefinitions()) {
    if (!setting.option || (only.size() != 0 && std::ranges::count(only, setting.option) == 0))
      continue;
    auto apply = [&setting](const std::string &value) {
      Settings scratch;
      if (std::optional<std::string> complaint = setting.parse(scratch, value))
        usageError(fmt::format("{}: {}", setting.option, *complaint));
      setenv(setting.variable, value.c_str(), 1);
    };
    if (setting.valueName)
      app.add_option_function<std::string>(setting.option, apply, setting.help)
          ->type_name(setting.valueName)
          ->take_last();
    else
      app.add_flag_callback(setting.option, [apply] { apply("1"); }, setting.help);
  }
}

/// As addSettingOptions, for the checker's.
void addCheckOptions(CLI::App &app) {
  for (const check::OptionDefinition &definition : check::optionDefinitions()) {
    auto apply = [&definition](const Arguments &values) {
      const std::string value = definition.separator
                                    ? fmt::to_string(fmt::join(values, definition.separator))
                                    : values.back();
      check::Options scratch;
      if (std::optional<std::string> complaint = definition.parse(scratch, value))
        usageError(fmt::format("{}: {}", definition.option, *complaint));
      setenv(definition.variable, value.c_str(), 1);
    };
    CLI::Option *option =
        definition.valueName
            ? app.add_option_function<Arguments>(definition.option, apply, definition.help)
                  ->type_name(definition.valueName)
                  ->expected(1)
                  ->allow_extra_args(false)
                  ->take_all()
            : app.add_flag_callback(definition.option, [apply] { apply({"1"}); }, definition.help);
    option->group("What to check");
  }
}

struct Target {
  Arguments command; ///< TARGET and its arguments.
  Arguments compilerArguments;
};

/// For a command that starts a TARGET, and has added its own options. Returns nothing if it showed
/// the help instead.
std::optional<Target> parseTarget(CLI::App &app, const Arguments &arguments) {
  struct Formatter : CLI::Formatter {
    std::string make_usage(const CLI::App *shown, std::string) const override {
      return fmt::format("\nUsage: {} [OPTIONS] TARGET [ARGS...]\n", shown->get_name());
    }
  };
  app.formatter(std::make_shared<Formatter>());
  app.prefix_command();
  addSettingOptions(app);

  Target target;
  auto addCompilerOption = [&](const char *name, const char *valueName, const char *help,
                               bool keepName) {
    app.add_option(name)
        ->description(help)
        ->each([=, &target](const std::string &value) {
          target.compilerArguments.push_back(keepName ? name + value : value);
        })
        ->type_name(valueName)
        ->take_all()
        ->group("For a source");
  };
  addCompilerOption("-I", "DIR", "Look for headers there", true);
  addCompilerOption("-D", "NAME[=VALUE]", "Define a macro", true);
  addCompilerOption("-l", "LIBRARY", "Link that library", true);
  addCompilerOption("-L", "DIR", "Look for libraries there", true);
  addCompilerOption("--cc", "ARGUMENT", "Any other argument of `heddle cc`", false);
  if (!parse(app, arguments))
    return std::nullopt;

  Arguments &command = target.command = app.remaining();
  if (!command.empty() && command[0] == "--")
    command.erase(command.begin());
  else if (!command.empty() && command[0].starts_with('-'))
    usageError(fmt::format("unknown option '{0}'; {1}see `{2} --help`", command[0],
                           command[0].starts_with("--")
                               ? ""
                               : fmt::format("give the compiler's as --cc={}, or ", command[0]),
                           app.get_name()));
  if (command.empty())
    usageError("nothing to run; name a CUDA or Brook source, or a program");
  return target;
}

void addGen7RunOptions(CLI::App &run, Gen7Request &request) {
  const auto addList = [&](const char *name, const char *valueName, Arguments &values,
                           const char *help) { addOption(run, name, valueName, values, help); };
  const auto addNumber = [&](const char *name, unsigned &value, const CLI::Validator &values,
                             const char *help) {
    run.add_option(name, value, help)->type_name("N")->check(values.description(""))->take_last();
  };
  addList("-b,--buffer", "DATA", request.buffers, "The next entry of the binding table, from 0");
  addList("--save", "INDEX=FILE", request.saves, "Write that buffer to FILE, and do not show it");
  CLI::Option *constants =
      run.add_option("--constants", request.constants, "What every thread has from g2 on")
          ->type_name("DATA");
  run.add_option("--curbe", request.curbe,
                 "Registers from g1 on, shared out among a group's threads")
      ->type_name("DATA")
      ->excludes(constants);
  run.add_option("--groups", request.groups, "Thread groups; by default 1")
      ->type_name("X[,Y[,Z]]")
      ->delimiter(',')
      ->allow_extra_args(false);
  addNumber("--group-threads", request.threadsPerGroup, CLI::Range(1, 64),
            "Threads in each group; by default 1");
  addNumber("--simd", request.simdWidth, CLI::IsMember({8, 16, 32}),
            "Channels of each thread: 8, 16 (the default) or 32");
  addNumber("--shared", request.sharedBytes, CLI::Range(0, 65536),
            "Bytes of shared local memory for each group");
  run.add_flag("--trace", request.traces,
               "Show each instruction, and the registers that it writes");
  addSettingOptions(run, {"--threads", "--engine", "--isa", "--seed"});
  run.footer("DATA is a file, or TYPE:COUNT, TYPE=VALUE,... or TYPE:COUNT=VALUE,...|iota.\n"
             "A thread has its group in g0.4, g0.24 and g0.28, and its own number in g1.0.\n"
             "The buffers that have changed are shown.\n\n"
             "Example:\n"
             "  heddle gen7 run add.g7a -b f:64=iota -b f:64=0.5 -b f:64 --groups 4 --trace");
}

} // namespace

void performRun(const Arguments &arguments) {
  CLI::App app(
      "Runs TARGET: a CUDA or Brook source, which is compiled and cached, or any program,\n"
      "with Heddle as its CUDA, OpenCL, Vulkan and OpenGL device.\n"
      "Everything after TARGET belongs to the program.",
      "heddle run");
  app.footer("Examples:\n"
             "  heddle run saxpy.cu 1000000\n"
             "  heddle run -D TILE=32 --cc=--use_fast_math --explain matmul.cu\n"
             "  heddle run --engine reference --seed 7 ./app");
  if (const std::optional<Target> target = parseTarget(app, arguments))
    runCommand(checkedSettings(), target->command, target->compilerArguments);
}

void performDebug(const Arguments &arguments) {
  CLI::App app("Runs TARGET under gdb, which shows its kernels' lines, variables and threads.\n"
               "In gdb, `help gpu` lists the commands for GPU threads.",
               "heddle debug");
  app.footer("Examples:\n"
             "  heddle debug app.cu\n"
             "  heddle debug --batch -ex 'break app.cu:12 if threadIdx.x == 3' -ex run \\\n"
             "    -ex 'info locals' ./app\n"
             "  heddle debug --check -ex run python3 blur.py");
  Debugger debugger;
  const auto pass = [&](const char *name, const char *valueName, const char *help, bool keepName) {
    app.add_option(name)
        ->description(help)
        ->each([=, &debugger](const std::string &value) {
          if (keepName)
            debugger.arguments.emplace_back(name);
          debugger.arguments.push_back(value);
        })
        ->trigger_on_parse() // gdb heeds their order.
        ->type_name(valueName)
        ->take_all()
        ->group("For gdb");
  };
  pass("--ex", "COMMAND", "Have gdb run the command; also -ex", true);
  pass("-x", "FILE", "Have gdb run the file's commands", true);
  pass("--gdb-arg", "ARGUMENT", "Any other argument of gdb", false);
  app.add_flag_callback(
         "--batch", [&] { debugger.arguments.emplace_back("--batch"); }, "End after those commands")
      ->group("For gdb");
  app.add_option("--gdb", debugger.program, "The gdb to start")
      ->type_name("PROGRAM")
      ->group("For gdb");
  app.add_flag("--check", debugger.checks,
               "Check as `heddle check` does, and stop at each finding");

  // CLI11 gives a long option two dashes. The program's own arguments stay as they are.
  Arguments spelt = arguments;
  for (std::string &argument : spelt)
    if (argument == "-ex" || argument == "-batch")
      argument.insert(0, "-");
  if (const std::optional<Target> target = parseTarget(app, spelt))
    debugCommand(checkedSettings(), debugger,
                 {arguments.end() - std::ssize(target->command), arguments.end()},
                 target->compilerArguments);
}

void performEnv(const Arguments &arguments) {
  CLI::App app("Prints the exports that make Heddle a shell's GPU.", "heddle env");
  app.footer("Examples:\n"
             "  eval \"$(heddle env)\"\n"
             "  heddle env --plain >> \"$GITHUB_ENV\"");
  const CLI::Option *plain = app.add_flag("--plain")->description("Write NAME=VALUE, unquoted");
  if (parse(app, arguments))
    envCommand(plain->count() != 0);
}

void performCheck(const Arguments &arguments) {
  CLI::App app("Runs TARGET as `heddle run` does, and reports the bugs that a GPU would hide.\n"
               "It exits with 1 if it finds any, and else with the program's status.",
               "heddle check");
  app.footer("Examples:\n"
             "  heddle check app.cu\n"
             "  heddle check --checks memory --kernel 'blur*' ./app\n"
             "  heddle check --suppressions known.supp --sarif bugs.sarif ctest --test-dir build");
  addCheckOptions(app);
  CheckRequest request;
  const auto addFile = [&](const char *name, std::string &file, const char *help) {
    app.add_option(name, file, help)->type_name("FILE")->take_last()->group("Reports");
  };
  addFile("--json", request.jsonFile,
          "Write the findings as JSON; %p is the process id, %r the rank");
  addFile("--sarif", request.sarifFile, "Write them as SARIF 2.1.0");
  addFile("--write-suppressions", request.newSuppressionsFile, "Write an entry for each of them");
  app.add_option("--error-exitcode", request.errorStatus,
                 "The status if there are findings; 0 keeps the program's")
      ->check(CLI::Range(0, 255).description(""))
      ->type_name("N")
      ->take_last()
      ->group("Reports");
  if (const std::optional<Target> target = parseTarget(app, arguments))
    checkCommand(checkedSettings(), request, target->command, target->compilerArguments);
}

void performProfile(const Arguments &arguments) {
  CLI::App app(
      "Runs TARGET as `heddle run` does, counts what its kernels would cost on a GPU, and\n"
      "shows the lines that waste the most. The GPU is an a100 unless --gpu names another.",
      "heddle profile");
  app.footer("Examples:\n"
             "  heddle profile app.cu\n"
             "  heddle profile --gpu h100 --compare a100,gt200 --html app.html ./app\n"
             "  heddle profile --kernel 'blur*' --trace timeline.json python3 blur.py\n"
             "  heddle profile --json base.json ./app\n"
             "  heddle profile --baseline base.json --threshold 5 ./app");
  ProfileRequest request;
  const auto add = [&](const char *name, const char *valueName, auto &value, const char *help) {
    return addOption(app, name, valueName, value, help)->group("Profile");
  };
  add("--kernel", "GLOB,...", request.kernels, "Count only these kernels; !GLOB leaves some out");
  add("--compare", "MODEL,...", request.otherGpus,
      "Count for these GPUs too; a page has gt200 unless this is none");
  add("--top", "N", request.top, "Show N kernels, and N lines of each; by default 3");
  add("--json", "FILE", request.jsonFile,
      "Write every counter as JSON; %p is the process id, %r the rank");
  add("--html", "FILE", request.htmlFile, "Write a page with the source, pictures and a roofline");
  add("--trace", "FILE", request.traceFile,
      "Write a timeline for Perfetto: streams, copies, kernels and NVTX");
  CLI::Option *baseline = add("--baseline", "FILE", request.baselineFile,
                              "Exit with 1 if a counter has grown since --json wrote FILE");
  add("--threshold", "[COUNTER=]PERCENT", request.thresholds,
      "By how much one may grow; by default 2. COUNTER is a glob, and off is no limit")
      ->needs(baseline);
  const std::optional<Target> target = parseTarget(app, arguments);
  if (!target)
    return;
  const Arguments &command = target->command;
  const bool runsGen7 = command.size() > 1 && command[1] == "gen7" &&
                        std::filesystem::path(command[0]).filename() == "heddle";
  if (environmentVariable("HEDDLE_GPU").empty())
    setenv("HEDDLE_GPU", runsGen7 ? "hd4000" : "a100", 1);
  profileCommand(checkedSettings(), request, command, target->compilerArguments);
}

void performRender(const Arguments &arguments) {
  CLI::App app("Draws a mesh with an effect or a set of shaders, and writes a PNG file.",
               "heddle render");
  app.footer(
      "Examples:\n"
      "  heddle render water.fx --texture ripples=normals.png --set height=0.2 -o water.png\n"
      "  heddle render lit.hlsl --vertex vs --fragment ps --mesh teapot.obj -o teapot.png\n"
      "  heddle render toon.vert toon.frag --frames 60 -o toon.png");
  RenderOptions options;
  render::Request &request = options.request;
  const auto add = [&](const char *name, const char *valueName, auto &value, const char *help) {
    return addOption(app, name, valueName, value, help);
  };
  app.add_option("FILE", request.files, ".fx, .cgfx, .hlsl, .cg, or .vert, .geom and .frag")
      ->type_name("")
      ->required();
  add("-o", "OUT", request.output, "The picture; with %d, a file for each frame")->required();
  add("--vertex", "ENTRY", request.entries[0], "The vertex shader of HLSL or Cg");
  add("--geometry", "ENTRY", request.entries[1], "The geometry shader");
  add("--fragment", "ENTRY", request.entries[2], "The fragment shader");
  add("--technique", "NAME", request.technique, "By default the effect's first");
  add("--mesh", "MESH", request.mesh, "quad, cube, sphere (the default) or FILE.obj");
  add("--size", "WxH", options.size, "By default 512x512");
  add("--clear", "R,G,B,A", options.clearColor, "The background; by default 0,0,0,1");
  add("--set", "NAME=V[,V...]", options.settings, "A uniform's value; a matrix row by row");
  add("--texture", "NAME=FILE[,FILE...]", options.textures, "A picture, or six for a cube map");
  add("--frames", "N", request.frames, "An animation, at 30 frames a second")
      ->check(CLI::Range(1, 100000).description(""));
  add("-D", "NAME[=VALUE]", request.macros, "Define a macro");
  add("-I", "DIR", request.includeFolders, "Look for included files there");
  addSettingOptions(app, {"--threads", "--engine", "--explain", "--dump"});
  if (!parse(app, arguments))
    return;
  checkedSettings();
  renderCommand(options);
}

void performDevices(const Arguments &arguments) {
  CLI::App app("Shows the devices that programs see, and compares the GPU models.",
               "heddle devices");
  app.footer("Examples:\n"
             "  heddle devices a100           One model, with the source of each figure\n"
             "  heddle devices g80 ./my.toml  Several, side by side");
  Arguments names;
  app.add_option("MODEL", names, "A model's name or file")->type_name("");
  app.add_option("--gpu")
      ->description("Show the devices as this model makes them")
      ->each([](const std::string &name) { setenv("HEDDLE_GPU", name.c_str(), 1); })
      ->type_name("MODEL")
      ->take_last();
  const CLI::Option *json = app.add_flag("--json")->description("Write JSON");
  if (!parse(app, arguments))
    return;
  checkedSettings();
  devicesCommand(names, json->count() != 0);
}

void performCache(const Arguments &arguments) {
  CLI::App app("Looks after the cache of compiled programs and kernels.", "heddle cache");
  const CLI::App *info = app.add_subcommand("info", "Show its folder, size and limit");
  app.add_subcommand("clear", "Remove its entries");
  app.require_subcommand(1);
  if (parse(app, arguments))
    (info->parsed() ? cacheInfoCommand : cacheClearCommand)(checkedSettings());
}

void performGen7(const Arguments &arguments) {
  CLI::App app("Works with the code and the commands of the Intel HD Graphics 4000.",
               "heddle gen7");
  app.require_subcommand(1);
  Gen7Request request;
  const auto add = [&](const char *name, const char *help, void (*perform)(const Gen7Request &)) {
    CLI::App *command = app.add_subcommand(name, help);
    command->add_option("FILE", request.file)->type_name("")->required();
    return command->callback([&request, perform] {
      checkedSettings();
      perform(request);
    });
  };
  CLI::App *assembler = add("asm", "Assemble text in intel-gen4asm's syntax", gen7AssembleCommand);
  assembler
      ->add_option("-o", request.output, "Write the raw instructions; else rows of C are shown")
      ->type_name("OUT");
  add("disasm", "Show machine code as text that assembles to the same bytes",
      gen7DisassembleCommand)
      ->add_option("-o", request.output, "Write the text there")
      ->type_name("OUT");
  add("decode", "Show a batch buffer's commands, field by field", gen7DecodeCommand);
  CLI::App *run =
      add("run", "Run a kernel, as text or as machine code, on buffers", gen7RunCommand);
  for (CLI::App *command : {assembler, run}) {
    command->add_flag("-w", request.isQuiet, "Do not warn of what the manual forbids");
    command->add_flag("-a,--advanced", request.advanced,
                      "Sub-registers count elements and not bytes, as with intel-gen4asm -a");
  }
  addGen7RunOptions(*run, request);
  parse(app, arguments);
}

} // namespace heddle::cli
