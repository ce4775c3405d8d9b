// clang reads and writes files in memory, and only embedded headers need a folder.

#include "cc/OpenClCompiler.h"

#include "cc/CommandLines.h"
#include "cc/HeaderFolder.h"
#include "cc/OpenClDeclarations.h"
#include "module/CompilerLibrary.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Settings.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace heddle::opencl {
namespace {

namespace fs = std::filesystem;
using cc::Words;
using cc::operator+; // NOLINT(misc-unused-using-decls): the check misses an operator's uses.

// clang cannot make code for its own null handles. Ours are 0.
constexpr std::string_view prelude = R"(# 1 "<built-in>" 3
#include <opencl-c-base.h>
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#define CLK_NULL_EVENT (__builtin_astype(0UL, clk_event_t))
#undef CLK_NULL_QUEUE
#define CLK_NULL_QUEUE (__builtin_astype(0UL, queue_t))
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID (__builtin_astype(0UL, reserve_id_t))
#endif
)";

Words featureFlags() {
  constexpr bool isInLanguage = true;
  constexpr bool isInApi = false;
  Words flags{"-D__OPENCL_VERSION__=300", "-cl-ext=-all"};
  // clang leaves out the macro of an extension that is younger than the language's version.
#define EXTENSION(name, major, minor, where)                                                       \
  if (isIn##where)                                                                                 \
    flags = flags + Words{"-cl-ext=+" #name, "-D" #name "=1"};
#define FEATURE(name) flags.emplace_back("-cl-ext=+" #name);
#include "module/OpenClFeatures.def"
  return flags;
}

/// All of the command but its files.
Words commandFor(const BuildOptions &options) {
  // -O1 keeps the bodies of inline functions. Kernels pun types freely, so types tell nothing of
  // aliases. The verifier would refuse clang's own comparisons of handles, which readSpir mends.
  // Programs were written for drivers whose older clang only warned of careless conversions.
  return Words{installation::clangPath(), "-cc1"} +
         split("-triple spir64-unknown-unknown -emit-llvm-bc -O1 -disable-llvm-passes "
               "-disable-lifetime-markers -relaxed-aliasing -discard-value-names -disable-free "
               "-debug-info-kind=line-tables-only -fdebug-compilation-dir=. -cl-std=CL1.2 "
               "-cl-kernel-arg-info -fdeclare-opencl-builtins -fno-use-cxa-atexit -fno-rtti "
               "-fno-threadsafe-statics -nostdsysteminc -ferror-limit 20 -fno-temp-file "
               "-disable-llvm-verifier -Wno-null-character -Wno-error=int-conversion "
               "-Wno-error=incompatible-pointer-types",
               " ") +
         featureFlags() + options.compilerArguments;
}

bool isCpp(const BuildOptions &options) {
  bool result = false;
  for (const std::string &argument : options.compilerArguments)
    if (argument.starts_with("-cl-std="))
      result = argument.starts_with("-cl-std=CLC++");
  return result;
}

/// Whether the same text may compile to something else another time, with no file read.
bool asksAboutSurroundings(std::string_view text) {
  return std::ranges::any_of(
      std::array{"__DATE__", "__TIME", "__has_include", "__has_embed", "#embed"},
      [&](const char *word) { return text.find(word) != text.npos; });
}

/// Puts a sentence in the place of clang's report of its own crash, at the last place that it
/// names.
std::string explainCrash(std::string log, const std::string &source) {
  const std::size_t report = std::min(log.find("PLEASE submit a bug report"), log.size());
  std::string place = source;
  for (const std::string &line : split(std::string_view(log).substr(report), "\n")) {
    const std::size_t start = line.find(".\t");
    const std::size_t end = line.find(": ", start);
    if (end != std::string::npos && std::isdigit(static_cast<unsigned char>(line[end - 1])))
      place = line.substr(start + 2, std::min(end, line.find(" <Spelling=")) - start - 2);
  }
  log.resize(report);
  return log + place + ": unsupported: code that clang fails on; write it more simply\n";
}

class ClangRun {
public:
  ClangRun(const Source &source, std::span<const Source> headers);

  Compilation run(const Words &command, bool asCpp);
  [[nodiscard]] bool readOtherFiles() const;

private:
  std::string name;
  File text;
  File preludeText =
      File::inMemory("heddle-prelude", std::string(prelude).append(extensionDeclarations));
  File bitcode = File::inMemory("heddle-bitcode");
  File included = File::inMemory("heddle-includes");
  std::optional<TemporaryDirectory> scratch;
  std::string headerPrefix; ///< What the paths of the embedded headers begin with.
  Words headerFlags;
  Words lastFlags;
};

ClangRun::ClangRun(const Source &source, std::span<const Source> headers)
    : name(source.name.empty() ? "program.cl" : source.name),
      text(File::inMemory("heddle-source", source.text)) {
  // To clang these would be an option, a file of options, and the end of the name.
  if (name.front() == '-' || name.front() == '@')
    name.insert(0, "./");
  std::ranges::replace(name, ';', '_');
  if (headers.empty())
    return;

  // Of two headers with one name, the first counts.
  cc::NamedTexts texts;
  for (const Source &header : headers)
    texts.emplace(header.name, header.text);
  const cc::HeaderFolder folder = cc::writeHeaders(scratch.emplace().path(), texts);
  headerPrefix = folder.path / "";
  headerFlags = {"-I", folder.path, "-fdebug-prefix-map=" + headerPrefix + "=",
                 "-fmacro-prefix-map=" + headerPrefix + "="};
  for (const std::string &pair : folder.remappings)
    headerFlags = headerFlags + Words{"-remap-file", pair};
  // The source moves in with them, so that no file beside it hides one.
  const fs::path path = name;
  lastFlags = {"-I", path.has_parent_path() ? path.parent_path() : "."};
  name = headerPrefix + path.filename().string();
}

Compilation ClangRun::run(const Words &command, bool asCpp) {
  Process clang(Words(command.begin(), command.begin() + 2) + headerFlags +
                Words(command.begin() + 2, command.end()) + lastFlags +
                Words{"-include", preludeText.procPath(), "-header-include-file",
                      included.procPath(), "-o", bitcode.procPath(), "-remap-file",
                      name + ";" + text.procPath().string(), "-x", asCpp ? "clcpp" : "cl", name});
  // Linking will need it, and it loads while clang runs.
  std::ignore = loadCompiler();
  ProcessResult result = clang.wait();

  Compilation compilation{.unit = {}, .log = std::move(result.output)};
  if (result.status > 1)
    compilation.log = explainCrash(std::move(compilation.log), name);
  if (!headerPrefix.empty())
    compilation.log = cc::replaced(std::move(compilation.log), headerPrefix, "");
  // A program that ignores SIGCHLD hides the status, so the output has to be there too.
  if (std::string code = bitcode.read().value_or(""); result.status == 0 && !code.empty())
    compilation.unit = Unit{.code = std::move(code)};
  return compilation;
}

bool ClangRun::readOtherFiles() const {
  return std::ranges::any_of(split(included.read().value_or("?"), "\n"), [&](const auto &path) {
    return path != preludeText.procPath() &&
           (headerPrefix.empty() || !path.starts_with(headerPrefix));
  });
}

} // namespace

Compilation compile(const Source &source, const BuildOptions &options,
                    std::span<const Source> headers) {
  const Words command = commandFor(options);
  DigestBuilder key;
  key.add("opencl-c").add(compilerIdentity()).add(prelude).add(extensionDeclarations);
  key.add(command.size());
  bool isRepeatable = true;
  const auto depend = [&](std::string_view text) {
    key.add(text);
    isRepeatable &= !asksAboutSurroundings(text);
  };
  std::ranges::for_each(command, depend);
  for (const std::span<const Source> files : {std::span(&source, 1), headers})
    for (const Source &file : files) {
      depend(file.name);
      depend(file.text);
    }

  // An entry is the log, a NUL and the bitcode.
  const Settings settings = Settings::fromEnvironment();
  const DiskCache cache(settings.cacheDirectory, settings.cacheBytes);
  if (const std::optional<std::string> entry = cache.read(key.finish())) {
    const std::size_t end = entry->find('\0');
    return {Unit{.code = entry->substr(end + 1)}, entry->substr(0, end)};
  }
  ClangRun clang(source, headers);
  Compilation compilation = clang.run(command, isCpp(options));
  std::erase(compilation.log, '\0');
  if (compilation.unit && isRepeatable && !clang.readOtherFiles())
    cache.write(key.finish(), compilation.log + '\0' + compilation.unit->code);
  return compilation;
}

} // namespace heddle::opencl
