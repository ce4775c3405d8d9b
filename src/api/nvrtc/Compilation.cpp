// NVRTC has none of the host's headers, and programs count on that: they define uint64_t or
// INFINITY their own way. So a source is first compiled freestanding, over a precompiled prelude.
// If it then asks for a header that is missing, it is compiled again as `heddle cc` would, with the
// host's.

#include "api/nvrtc/Compilation.h"

#include "api/nvrtc/Prelude.h"
#include "cc/CommandLines.h"
#include "cc/Diagnostics.h"
#include "cc/Dialect.h"
#include "cc/HeaderFolder.h"
#include "cc/ToolkitLinks.h"
#include "support/Error.h"
#include "support/File.h"
#include "support/Process.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace heddle::nvrtc {
namespace {

namespace fs = std::filesystem;
using cc::Words;
using cc::operator+; // NOLINT(misc-unused-using-decls): the check misses an operator's uses.

constexpr std::string_view nameVariable = "__heddle_name_";

// The host's headers have variables that could not be the device's.
constexpr std::string_view beginDefaultDevice = R"(
#pragma clang diagnostic ignored "-Wpragma-clang-attribute"
#pragma clang force_cuda_host_device begin
#ifdef __HEDDLE_FREESTANDING__
#pragma clang attribute __heddle.push(__attribute__((device)), apply_to = variable(is_global))
#endif
)";
constexpr std::string_view endDefaultDevice = R"(

#ifdef __HEDDLE_FREESTANDING__
#pragma clang attribute __heddle.pop
#endif
#pragma clang force_cuda_host_device end
)";

/// Libraries learn which header to supply from NVRTC's words for one that is missing.
std::string missingHeaderLine(const std::string &log) {
  static const std::regex form(R"((.+):(\d+):\d+: fatal error: '(.+)' file not found.*)");
  constexpr std::size_t longestLine = 2000; // std::regex recurses on each character.
  for (const std::string &line : split(log, "\n"))
    if (std::smatch parts; line.size() < longestLine && std::regex_match(line, parts, form))
      return parts.format("$1($2): catastrophic error: cannot open source file \"$3\"\n");
  return {};
}

/// The host's side takes each address, which makes templates be instantiated. For a listing, so
/// does a variable of the device, whose first value then shows the symbol.
std::string nameUses(const std::vector<std::string> &expressions) {
  std::string text = "\n\n";
  for (std::size_t index = 0; index < expressions.size(); ++index)
    text += fmt::format("#line 1 \"name expression {0}\"\n"
                        "void __heddle_use_{0}() {{ auto use = {1}; static_cast<void>(use); }}\n"
                        "#ifdef __HEDDLE_LIST_NAMES__\n"
                        "extern \"C\" {{ __device__ auto {2}{0} = {1}; }}\n"
                        "#endif\n",
                        index, expressions[index], nameVariable);
  return text;
}

std::map<std::string, std::string> readLoweredNames(const std::string &listing,
                                                    const std::vector<std::string> &expressions) {
  std::map<std::string, std::string> names;
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    const std::size_t start = listing.find(fmt::format("\n@{}{} = ", nameVariable, index));
    const std::string line = start == std::string::npos
                                 ? ""
                                 : listing.substr(start + 2, listing.find('\n', start + 1) - start);
    const std::size_t symbol = line.find('@');
    if (symbol == std::string::npos)
      userError(fmt::format("'{}' names neither a kernel nor the address of a device variable",
                            expressions[index]));
    names[expressions[index]] = split(line.substr(symbol + 1), "\", )").front();
  }
  return names;
}

class Compiling {
public:
  Compiling(const Source &source, const Options &options) : source(source), options(options) {
    writeHeaders();
    writeSource();
  }

  Compilation run();

private:
  void writeHeaders();
  void writeSource();
  /// A temporary folder is shown to the user as `shown`.
  void disguise(const fs::path &folder, const std::string &shown);
  [[nodiscard]] Words command() const;
  [[nodiscard]] ProcessResult clang(const Words &arguments);
  [[nodiscard]] std::string logOf(const std::string &output) const;

  const Source &source;
  const Options &options;
  TemporaryDirectory scratch;
  Words inputFlags;
  std::vector<std::pair<std::string, std::string>> disguises;
  std::optional<Words> hostedFlags;
};

void Compiling::disguise(const fs::path &folder, const std::string &shown) {
  disguises.emplace_back(folder / "", shown);
  inputFlags.push_back(fmt::format("-ffile-prefix-map={}={}", disguises.back().first, shown));
}

void Compiling::writeHeaders() {
  const cc::HeaderFolder folder = cc::writeHeaders(scratch.path(), source.headers);
  disguise(folder.path, "");
  inputFlags = inputFlags + Words{"-iquote", folder.path, "-I", folder.path};
  for (const std::string &pair : folder.remappings)
    inputFlags = inputFlags + Words{"-Xclang", "-remap-file", "-Xclang", pair};
}

void Compiling::writeSource() {
  const fs::path name = source.name;
  const fs::path folder = scratch.path() / "source";
  fs::create_directory(folder);
  disguise(folder, name.has_parent_path() ? (name.parent_path() / "").string() : "");
  if (options.searchBesideSource)
    inputFlags = inputFlags + Words{"-iquote", name.has_parent_path() ? name.parent_path() : "."};

  inputFlags = inputFlags + options.preprocessor;
  std::string text = source.text;
  if (options.defaultDevice) {
    writeFile(scratch.path() / "default-device.h", beginDefaultDevice);
    inputFlags = Words{"-include", scratch.path() / "default-device.h"} + inputFlags;
    text += endDefaultDevice;
  }
  if (!source.nameExpressions.empty())
    text += nameUses(source.nameExpressions);

  constexpr std::size_t longestName = 200;
  const std::string file = name.filename().string().substr(0, longestName);
  inputFlags.push_back(
      folder / (file.find_first_not_of('.') == std::string::npos ? "default_program" : file));
  writeFile(inputFlags.back(), text);
}

Words Compiling::command() const {
  // The variables that add folders of headers are for the host's compilers.
  Words words =
      Words{"/usr/bin/env", "-u", "CPATH", "-u", "CPLUS_INCLUDE_PATH"} +
      cc::deviceCommand(options.shared) +
      Words{"-fno-color-diagnostics", "-D__CUDACC_RTC__", "-D__CUDACC_RTC_INT128__", "-U__NVCC__"};
  if (options.shared.relocatable)
    words = words + Words{"-Xclang", "-fgpu-rdc"};
  return words + hostedFlags.value_or(Words{"-nostdlibinc", "-D__HEDDLE_FREESTANDING__"});
}

ProcessResult Compiling::clang(const Words &arguments) {
  return hostedFlags ? runProcess(command() + arguments) : runOverPrelude(command(), arguments);
}

std::string Compiling::logOf(const std::string &output) const {
  std::string log = cc::DiagnosticFilter().unseen(output);
  for (const auto &[folder, shown] : disguises)
    log = cc::replaced(std::move(log), folder, shown);
  return log;
}

Compilation Compiling::run() {
  cc::Options searched = options.shared;
  searched.commonFlags = options.preprocessor;
  const auto mask = [&] { return cc::ToolkitLinks(searched).hideFromClang(scratch.path()); };
  Words flags = std::ranges::count(options.preprocessor, "-I") != 0 ? mask() : Words();

  const std::string output = scratch.path() / "output";
  std::string firstMissing;
  for (cc::DialectTranslator translator;;) {
    const Words input =
        flags + translator.writeCopies(scratch.path()) + inputFlags + Words{"-o", output};
    ProcessResult result = clang(input + Words{"-c"});
    // A program that ignores SIGCHLD hides the status, so the output has to be there too.
    if (const auto bitcode = tryReadFile(output); result.status == 0 && bitcode) {
      Compilation compilation{*bitcode, logOf(result.output), {}};
      if (source.nameExpressions.empty())
        return compilation;
      result = clang(input + Words{"-S", "-D__HEDDLE_LIST_NAMES__"});
      if (result.status == 0) {
        compilation.loweredNames = readLoweredNames(readFile(output), source.nameExpressions);
        return compilation;
      }
    } else if (!hostedFlags && result.output.find("' file not found") != std::string::npos) {
      // The program's own headers may clash with the host's. Then this is what it has to mend.
      if (!source.headers.empty())
        firstMissing = missingHeaderLine(logOf(result.output));
      hostedFlags.emplace();
      flags = mask();
      continue;
    } else if (translator.translate(result.output)) {
      continue;
    }
    const std::string log = logOf(result.output);
    throw Error(Error::Kind::User,
                log + '\n' + (firstMissing.empty() ? missingHeaderLine(log) : firstMissing));
  }
}

} // namespace

Compilation compile(const Source &source, const Options &options) {
  return Compiling(source, options).run();
}

} // namespace heddle::nvrtc
