// A CUDA source becomes an object in three steps:
//
//   clang, for the device -> bitcode -> Compiler::describeCuda -> container
//                                                                    |
//   clang, for the host  ------------------------------------------> embeds it -> object
//
// The passes run side by side. The host's needs the container only once it has parsed the source,
// and then reads it from a pipe. Relocatable code goes another way: see DeviceLink.h.
//
// A Brook source is first preprocessed, and translated into a source for each pass. Its container
// is embedded in a unit, which also describes the kernels' parameters.

#include "cc/Build.h"

#include "cc/CommandLines.h"
#include "cc/DeviceLink.h"
#include "cc/Diagnostics.h"
#include "cc/Dialect.h"
#include "cc/Hints.h"
#include "cc/MakeRules.h"
#include "cc/Mpi.h"
#include "cc/OtherSideCalls.h"
#include "cc/Toolkit.h"
#include "cc/ToolkitLinks.h"
#include "cc/Words.h"
#include "frontend/brook/Translate.h"
#include "module/CompilerLibrary.h"
#include "module/Container.h"
#include "module/DeviceCode.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/UsageError.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <functional>
#include <map>
#include <unistd.h>
#include <unordered_set>

namespace heddle::cc {

namespace fs = std::filesystem;

namespace {

/// Holds a signal back while it lives, so that files are cleaned up first. Children still get it.
template <int Number>
class DeferredSignal {
public:
  DeferredSignal() : previous(std::signal(Number, [](int) { arrived = 1; })) {}
  DeferredSignal(const DeferredSignal &) = delete;
  DeferredSignal &operator=(const DeferredSignal &) = delete;
  ~DeferredSignal() {
    std::signal(Number, previous);
    if (arrived)
      std::raise(Number);
  }

private:
  static inline volatile std::sig_atomic_t arrived = 0;
  void (*previous)(int);
};

/// A reader may end without reading: a source with no kernel embeds nothing.
void offer(File pipe, std::string_view bytes) {
  auto previous = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = pipe.write(bytes);
  std::signal(SIGPIPE, previous);
}

/// After a failure. The host's pass may have ended well, and make would take its object for good.
void discard(const std::string &object) {
  if (std::error_code ignored; fs::is_regular_file(object, ignored))
    fs::remove(object, ignored);
}

Words withoutRepeats(Words words) {
  std::unordered_set<std::string> seen;
  std::erase_if(words, [&](const std::string &word) { return !seen.insert(word).second; });
  return words;
}

/// A relocatable module may lack what it uses, so only its link can check it.
std::string readPtxFile(const std::string &file, bool isRelocatable) {
  try {
    std::string text = readFile(file);
    if (!isRelocatable)
      std::ignore = loadCompiler().describePtx(text);
    return text;
  } catch (const Error &error) {
    const std::string message = error.what();
    throw Error(error.kind(), message.starts_with("ptx:") ? file + message.substr(3) : message);
  }
}

class Builder {
public:
  explicit Builder(Options given)
      : options(std::move(given)), missingLibraries(leaveOutToolkit(options)),
        toolkitLinks(options) {
    options.clangMask = toolkitLinks.hideFromClang(scratch.path());
    if (!options.hostCompiler.empty() &&
        std::ranges::any_of(options.inputs, [](const Input &input) {
          return input.kind == Input::Kind::C || input.kind == Input::Kind::Cxx;
        }))
      options.otherMask = toolkitLinks.hideFromOtherCompiler(scratch.path());
  }

  void build();
  BuiltProgram buildProgram();
  std::string declareBrook() { return translateBrook(options.inputs.at(0)).header; }

private:
  /// Returns the linker's inputs, with an object in the place of each source.
  Words compileSources();
  void compile(const Input &source, const std::string &object);
  /// `host` embeds what `wrap` makes of the container.
  void compileEmbedding(const Words &device, const std::string &bitcode, const Words &host,
                        const std::function<std::string(std::string)> &wrap = std::identity());
  brook::Translation translateBrook(const Input &source);
  /// The command that makes `bitcode` from the translation's device code.
  Words brookDevicePass(const brook::Translation &translation, const std::string &bitcode);
  void compileBrook(const Input &source, const std::string &object);
  void compileRelocatable(const Words &device, const Words &host);
  void writeHostSource(const Input &source);
  void compileDeviceCode(const Input &source);
  void writeDeviceCode(const Module &module, const std::string &file);
  std::string &textOutput(const std::string &file) { return textOutputs[file == "-" ? "" : file]; }
  [[nodiscard]] std::string containerOf(const Module &module) const;
  [[nodiscard]] std::string codeOfPtx(const std::string &text) const;
  /// Calls `attempt` with more flags for clang, until the source is in a dialect that it takes.
  void translating(const std::function<void(const Words &)> &attempt);
  void compileRegistration(const DeviceLink &linked, const std::string &object);
  void preprocess(const Input &source);
  void link(Words inputs);
  void linkDeviceCodeAlone();
  void archive(const Words &objects);

  /// What follows a pass's own flags.
  Words passArguments(const char *action, const Input &source, const std::string &output);
  void recordDependencies(const Input &source);
  void writeRule(const Input &source, const Words &files);
  [[nodiscard]] std::string objectName(const Input &source) const;
  [[nodiscard]] std::string outputOr(const std::string &name) const;
  [[nodiscard]] std::string_view extension() const;
  std::string scratchFile(const fs::path &name);

  /// Shows the command if the user asked for that, and says whether to run it.
  [[nodiscard]] bool announce(const Words &command) const;
  void run(const Words &command);
  void report(const Words &command, const ProcessResult &result);

  DeferredSignal<SIGINT> interrupt;
  Options options;
  Words missingLibraries;
  ToolkitLinks toolkitLinks;
  TemporaryDirectory scratch;
  unsigned scratchCount = 0;
  DiagnosticFilter diagnostics;
  Words ruleFiles; ///< Written by the passes over the current source.
  Words filesRead;
  std::vector<LinkedFile> linkedFiles;
  bool trackFiles = options.dependencies.wanted;
  /// What goes to each file, or to standard output under the empty name.
  std::map<std::string, std::string> textOutputs;
};

void Builder::build() {
  Words inputs = compileSources();
  if (options.goal == Goal::Link)
    link(inputs);
  else if (options.goal == Goal::Archive)
    archive(inputs);
  else if (options.linkDeviceCode == true)
    linkDeviceCodeAlone();
  for (const auto &[file, text] : textOutputs) {
    if (file.empty())
      fmt::print("{}", text);
    else
      writeFile(file, text);
  }
}

BuiltProgram Builder::buildProgram() {
  if (options.goal != Goal::Link || options.shared || options.dryRun || !options.output.empty() ||
      options.dependencies.wanted)
    usageError("--cc cannot choose what is built or where; use `heddle cc` for that");
  trackFiles = true;
  options.output = scratchFile("program");
  // Including a library's header is enough.
  const Words inputs =
      compileSources() + Words{"-Wl,--push-state,--as-needed,--library=cublas,"
                               "--library=cufft,--library=curand,--library=nccl,--pop-state"};
  // The system's own libraries are large, so the linker is asked only if the user added some.
  if (!std::ranges::all_of(options.inputs, &Input::isSource)) {
    std::string rules = scratchFile("link.d");
    link(inputs + Words{"-Xlinker", "--dependency-file=" + rules});
    for (const std::string &file : readPrerequisites(readFile(rules)))
      if (!file.starts_with(scratch.path().native()) && file.find(".so") == std::string::npos)
        filesRead.push_back(file);
  } else {
    link(inputs);
  }
  return {readFile(options.output), withoutRepeats(filesRead)};
}

Words Builder::compileSources() {
  const Words folders = libraryFolders(options);
  Words linkerInputs;
  for (const Input &input : options.inputs) {
    if (input.kind == Input::Kind::Object) {
      linkerInputs.push_back(input.text);
      linkedFiles.push_back({input.text, input.text});
    } else if (!input.isSource()) {
      linkerInputs = std::move(linkerInputs) + (input.kind == Input::Kind::Library
                                                    ? Words{"-l" + input.text}
                                                    : Words{"-Xlinker", input.text});
      const fs::path library = linkedFile(input, folders);
      linkedFiles.push_back({library, library});
    } else if (options.goal >= Goal::Preprocess) {
      preprocess(input);
    } else if (options.goal == Goal::HostSource) {
      writeHostSource(input);
    } else if (options.goal > Goal::Compile && options.linkDeviceCode != true) {
      compileDeviceCode(input);
    } else {
      linkerInputs.push_back(options.goal == Goal::Compile && options.linkDeviceCode != true
                                 ? objectName(input)
                                 : scratchFile(fs::path(input.text).stem() += ".o"));
      compile(input, linkerInputs.back());
      linkedFiles.push_back({linkerInputs.back(), input.text});
    }
    if (!ruleFiles.empty())
      recordDependencies(input);
  }
  return linkerInputs;
}

void Builder::compile(const Input &source, const std::string &object) {
  if (source.kind == Input::Kind::Brook)
    return compileBrook(source, object);
  if (source.kind != Input::Kind::Cuda)
    return run(hostCommand(options, source.kind) + passArguments("-c", source, object));
  const std::string bitcode = scratchFile("device.bc");
  const std::string hostObject = options.relocatable ? scratchFile("host.o") : object;
  const Words unit = relocatableFlags(options, source);
  const Words host =
      hostCommand(options, source.kind) + unit +
      passArguments(options.goal == Goal::HostSource ? "-S" : "-c", source, hostObject);
  const Words device = deviceCommand(options) + unit + passArguments("-c", source, bitcode);
  try {
    translating([&](const Words &flags) {
      if (options.relocatable)
        compileRelocatable(device + flags, host + flags);
      else
        compileEmbedding(device + flags, bitcode, host + flags);
    });
    if (options.relocatable && !options.dryRun)
      run(attachDeviceCode(hostObject, readFile(bitcode), object));
  } catch (const Error &) {
    discard(object);
    throw;
  }
}

brook::Translation Builder::translateBrook(const Input &source) {
  const std::string text = scratchFile("preprocessed");
  const BrookCommands commands = brookCommands(options);
  run(commands.preprocess + passArguments("-E", source, text));
  if (options.dryRun)
    return {};
  // BrookGPU's makefiles preprocessed twice, and sources kept directives for the second time with
  // `#define POUND #`.
  if (brook::hasDeferredDirective(readFile(text))) {
    const std::string expanded = scratchFile("expanded");
    run(commands.expand + Words{"-E", source.text, "-o", expanded});
    run(commands.preprocess + Words{"-Wno-gnu-line-marker", "-iquote",
                                    fs::absolute(source.text).parent_path(), "-E", expanded, "-o",
                                    text});
  }
  brook::Translation translation = brook::translate(readFile(text), [](const std::string &file) {
    // A #line may name anything, a pipe too.
    std::error_code ignored;
    return fs::is_regular_file(file, ignored) ? tryReadFile(file) : std::nullopt;
  });
  const Words flags = options.commonFlags + options.cudaFlags + options.hostFlags;
  if (!translation.warnings.empty() && std::ranges::count(flags, "-w") == 0) {
    fmt::print(stderr, "{}", translation.warnings);
    if (std::ranges::count(flags, "-Werror") != 0)
      userError("-Werror makes these warnings errors");
  }
  return translation;
}

Words Builder::brookDevicePass(const brook::Translation &translation, const std::string &bitcode) {
  const std::string file = scratchFile("kernels.cu");
  writeFile(file, translation.device);
  // As the main file, its temporary name would be in the bitcode, and so in the cache's keys.
  return brookCommands(options).device + Words{"-include", file, "-c", "/dev/null", "-o", bitcode};
}

void Builder::compileBrook(const Input &source, const std::string &object) {
  try {
    const brook::Translation translation = translateBrook(source);
    const std::string file = scratchFile("host.ii");
    writeFile(file, translation.host);
    const Words host = brookCommands(options).host + Words{"-c", file, "-o", object};
    if (translation.kernels.empty() && !options.dryRun)
      return run(host);
    const std::string bitcode = scratchFile("device.bc");
    compileEmbedding(brookDevicePass(translation, bitcode), bitcode, host,
                     [&](std::string container) {
                       return brook::writeUnit({translation.kernels, std::move(container)});
                     });
  } catch (const Error &) {
    discard(object);
    throw;
  }
}

void Builder::translating(const std::function<void(const Words &)> &attempt) {
  const DiagnosticFilter saidBefore = diagnostics;
  OtherSideCalls calls;
  for (DialectTranslator translator;; diagnostics = saidBefore) {
    try {
      attempt(translator.writeCopies(scratch.path()) + calls.flags());
      break;
    } catch (const Error &error) {
      if (!translator.translate(error.what()) &&
          (options.strictSpaces || !calls.allow(error.what())))
        throw;
    }
  }
  if (std::ranges::count(options.commonFlags + options.hostFlags, "-w") == 0)
    fmt::print(stderr, "{}", calls.warnings());
}

void Builder::compileRelocatable(const Words &device, const Words &host) {
  std::ignore = announce(device);
  if (!announce(host))
    return;
  Process hostPass(host);
  report(device, runProcess(device));
  report(host, hostPass.wait());
}

/// Other compilers cannot read what clang makes of a launch, so the C++ is the object's assembly.
void Builder::writeHostSource(const Input &source) {
  const std::string assembly = scratchFile("host.s");
  compile(source, assembly);
  if (!options.dryRun)
    textOutputs[objectName(source)] = fmt::format(
        "__asm__(R\"heddle-assembly(\n{}\n.text\n)heddle-assembly\");\n", readFile(assembly));
}

void Builder::compileDeviceCode(const Input &source) {
  if (source.kind == Input::Kind::Ptx) {
    if (!options.dryRun)
      textOutput(objectName(source)) = codeOfPtx(readPtxFile(source.text, options.relocatable));
    return;
  }
  const std::string bitcode = scratchFile("device.bc");
  const bool isBrook = source.kind == Input::Kind::Brook;
  if (isBrook) {
    run(brookDevicePass(translateBrook(source), bitcode));
  } else {
    const Words device = deviceCommand(options) + relocatableFlags(options, source) +
                         passArguments("-c", source, bitcode);
    translating([&](const Words &flags) { run(device + flags); });
  }
  if (options.dryRun)
    return;
  const Compiler &compiler = loadCompiler();
  if (options.relocatable && !isBrook)
    textOutput(objectName(source)) = codeOfPtx(compiler.emitRelocatablePtx(readFile(bitcode)));
  else
    writeDeviceCode(compiler.describeCuda(readFile(bitcode)), objectName(source));
}

std::string Builder::codeOfPtx(const std::string &text) const {
  return options.goal == Goal::Ptx ? text : containerOfPtx({text});
}

void Builder::writeDeviceCode(const Module &module, const std::string &file) {
  textOutput(file) =
      options.goal == Goal::Ptx ? loadCompiler().emitPtx(module) : containerOf(module);
}

std::string Builder::containerOf(const Module &module) const {
  return options.viaPtx ? containerOfPtx({loadCompiler().emitPtx(module)}) : writeContainer(module);
}

void Builder::compileEmbedding(const Words &device, const std::string &bitcode, const Words &host,
                               const std::function<std::string(std::string)> &wrap) {
  std::ignore = announce(device);
  if (!announce(host))
    return;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    userError(fmt::format("cannot make a pipe: {}", lastSystemError()));
  File pipe(ends[1]);
  Process hostPass(host, File(ends[0]));
  Process devicePass(device);
  const Compiler &compiler = loadCompiler();

  report(device, devicePass.wait());
  offer(std::move(pipe), wrap(containerOf(compiler.describeCuda(readFile(bitcode)))));
  report(host, hostPass.wait());
}

void Builder::preprocess(const Input &source) {
  std::string text = scratchFile("preprocessed");
  bool isCuda = source.kind == Input::Kind::Cuda;
  if (source.kind == Input::Kind::Brook)
    run(brookCommands(options).preprocess + passArguments("-E", source, text));
  else if (!isCuda || trackFiles)
    run(hostCommand(options, source.kind) + passArguments("-E", source, text));
  if (isCuda)
    run(deviceCommand(options) + passArguments("-E", source, text));
  if (options.goal == Goal::Preprocess && !options.dryRun)
    textOutputs[options.output] += readFile(text);
}

void Builder::compileRegistration(const DeviceLink &linked, const std::string &object) {
  const std::string container = scratchFile("container");
  const std::string source = scratchFile("registration.c");
  if (linked.module)
    writeFile(container, containerOf(*linked.module));
  writeFile(source, linked.registration);
  run(registrationCommand(container) + Words{"-c", source, "-o", object});
}

void Builder::linkDeviceCodeAlone() {
  const DeviceLink linked = linkDeviceCode(linkedFiles);
  const std::string output = outputOr(fmt::format("a_dlink{}", extension()));
  if (options.goal <= Goal::Compile)
    compileRegistration(linked, output);
  else if (!linked.module && !options.dryRun)
    userError("no input has relocatable device code; compile the sources with -dc");
  else if (!options.dryRun)
    writeDeviceCode(*linked.module, output);
}

void Builder::link(Words inputs) {
  const DeviceLink linked =
      options.linkDeviceCode.value_or(true) ? linkDeviceCode(linkedFiles) : DeviceLink();
  if (linked.module) {
    inputs.insert(inputs.begin(), scratchFile("device-link.o"));
    compileRegistration(linked, inputs.front());
  }
  try {
    run(linkCommand(options, inputs) + Words{"-o", outputOr("a.out")});
  } catch (const Error &error) {
    for (const auto &[symbol, why] : linked.refusals)
      if (std::string_view(error.what()).find(symbol) != std::string_view::npos)
        throw Error(Error::Kind::User, why);
    // Makefiles name libraries that they do not use, so these matter only once the link fails.
    if (missingLibraries.empty())
      throw;
    fmt::print(stderr, "{}\n", error.what());
    unsupported(fmt::format("NVIDIA's library {}", fmt::join(missingLibraries, ", ")),
                "the program must do without it");
  }
}

void Builder::archive(const Words &objects) {
  Words command{"ar", "qcs", "--", outputOr("a.a")};
  if (!options.dryRun)
    fs::remove(command.back());
  std::ranges::copy_if(objects, std::back_inserter(command), [](const std::string &input) {
    return input.ends_with(".o") || input.ends_with(".obj");
  });
  run(command);
}

Words Builder::passArguments(const char *action, const Input &source, const std::string &output) {
  Words arguments{action, source.text, "-o", output};
  if (!trackFiles)
    return arguments;
  ruleFiles.push_back(scratchFile("rule.d"));
  return arguments + Words{options.dependencies.systemHeaders ? "-MD" : "-MMD", "-MT", "object",
                           "-MF", ruleFiles.back()};
}

/// Each pass may read headers that the other does not.
void Builder::recordDependencies(const Input &source) {
  Words rules = std::exchange(ruleFiles, {});
  if (options.dryRun)
    return;
  Words files;
  for (const std::string &rule : rules)
    files = std::move(files) + readPrerequisites(readFile(rule));
  files = withoutRepeats(std::move(files));
  if (options.dependencies.wanted)
    writeRule(source, files);
  filesRead = std::move(filesRead) + files;
}

void Builder::writeRule(const Input &source, const Words &files) {
  const DependencyOptions &wanted = options.dependencies;
  std::string file = wanted.file;
  if (file.empty())
    file = options.goal == Goal::ListDependencies
               ? options.output
               : fs::path(objectName(source)).replace_extension(".d").string();
  textOutputs[file] +=
      cc::writeRule(wanted.target.empty() ? escapeForMake(objectName(source)) : wanted.target,
                    files, wanted.phonyTargets);
}

/// What the user knows the source's result as.
std::string Builder::objectName(const Input &source) const {
  if (options.goal <= Goal::Ptx && !options.output.empty())
    return options.output;
  return options.outputDirectory / (fs::path(source.text).stem() += extension());
}

std::string Builder::outputOr(const std::string &name) const {
  return options.output.empty() ? name : options.output;
}

std::string_view Builder::extension() const {
  switch (options.goal) {
  case Goal::HostSource:
    return ".cu.cpp.ii";
  case Goal::Fatbin:
    return ".fatbin";
  case Goal::Cubin:
    return ".cubin";
  case Goal::Ptx:
    return ".ptx";
  default:
    return ".o";
  }
}

std::string Builder::scratchFile(const fs::path &name) {
  return scratch.path() / fmt::format("{}-{}", scratchCount++, name.string());
}

bool Builder::announce(const Words &command) const {
  if (options.verbose || options.dryRun)
    fmt::print(stderr, "#$ {}\n", quoteCommand(command));
  return !options.dryRun;
}

void Builder::run(const Words &command) {
  if (announce(command))
    report(command, runProcess(command));
}

void Builder::report(const Words &command, const ProcessResult &result) {
  std::string text = diagnostics.unseen(result.output);
  if (result.status == 0)
    return fmt::print(stderr, "{}", text);
  if (text.empty())
    userError(fmt::format("'{}' ended with status {}", command[0], result.status));
  if (std::string_view feature = missingFeature(text); !feature.empty())
    text += fmt::format("heddle: unsupported: {}; the program must do without it", feature);
  else if (std::string header = toolkitLinks.missedHeader(text); !header.empty())
    text += fmt::format("heddle: unsupported: NVIDIA's header <{}>; the program must do without it",
                        header);
  else if (std::string hint = hintFor(command, text); !hint.empty())
    text += "heddle: note: " + hint;
  if (text.ends_with('\n'))
    text.pop_back();
  throw Error(Error::Kind::User, text);
}

/// The header of NVIDIA's whose stand-in has stopped a build, or nothing.
std::string refusedHeader(std::string_view messages) {
  constexpr std::string_view lead = "unsupported: Heddle has no <";
  const std::size_t at = messages.find(lead);
  if (at == std::string_view::npos)
    return {};
  messages.remove_prefix(at + lead.size());
  return std::string(messages.substr(0, messages.find('>')));
}

/// The build starts again with MPI's flags if it turns out to need them; without those of
/// -Xcompiler's that were meant for GCC alone; and without the stand-in of a header that the
/// program may include only if it exists.
auto withMendedFlags(Options options, const auto &action) {
  bool hasMpi = isMpiWrapper(options.hostCompiler) && addMpi(options);
  std::exception_ptr refusal;
  while (true) {
    try {
      Builder builder(options);
      return action(builder);
    } catch (const Error &error) {
      const std::string_view messages = error.what();
      if (refusal &&
          messages.find(fmt::format("'{}' file not found", options.absentHeaders.back())) !=
              std::string_view::npos)
        std::rethrow_exception(refusal);
      if (const std::string header = refusedHeader(messages);
          !header.empty() && std::ranges::count(options.absentHeaders, header) == 0) {
        options.absentHeaders.push_back(header);
        refusal = std::current_exception();
        continue;
      }
      if (!hasMpi && missesMpi(error.what())) {
        hasMpi = addMpi(options);
        if (hasMpi)
          continue;
        throw Error(error.kind(),
                    fmt::format("{}\nheddle: note: MPI's flags come from mpicxx, which is not on "
                                "PATH; Debian has it in libopenmpi-dev",
                                error.what()));
      }
      const Words unknown = unknownFlags(error.what());
      if (std::erase_if(options.hostFlags, [&](const std::string &flag) {
            return std::ranges::count(unknown, flag) != 0;
          }) == 0)
        throw;
      fmt::print(stderr, "heddle: warning: left out {}, which clang does not know\n",
                 fmt::join(unknown, " "));
    }
  }
}

} // namespace

void build(Options options) {
  withMendedFlags(std::move(options), [](Builder &builder) { builder.build(); });
}

std::string declareBrook(Options options) {
  return withMendedFlags(std::move(options),
                         [](Builder &builder) { return builder.declareBrook(); });
}

BuiltProgram buildProgram(Options options) {
  return withMendedFlags(std::move(options),
                         [](Builder &builder) { return builder.buildProgram(); });
}

} // namespace heddle::cc
