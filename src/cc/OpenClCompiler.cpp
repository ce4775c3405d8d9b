// clang reads and writes files in memory, and only embedded headers need a folder.

#include "cc/OpenClCompiler.h"

#include "cc/CachedBuild.h"
#include "cc/CommandLines.h"
#include "cc/HeaderFolder.h"
#include "cc/IntelDeclarations.h"
#include "cc/OpenClDeclarations.h"
#include "cc/OpenClExtensions.h"
#include "models/Catalogue.h"
#include "module/CompilerLibrary.h"
#include "support/CacheClaim.h"
#include "support/DiskCache.h"
#include "support/Error.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Settings.h"
#include "support/Text.h"
#include "support/Tools.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace heddle::opencl {
namespace {

namespace fs = std::filesystem;
using cc::Words;
using cc::operator+; // NOLINT(misc-unused-using-decls): the check misses an operator's uses.

// clang cannot make code for its own null handles. Ours are 0.
constexpr std::string_view nullHandles = R"(
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#define CLK_NULL_EVENT (__builtin_astype(0UL, clk_event_t))
#undef CLK_NULL_QUEUE
#define CLK_NULL_QUEUE (__builtin_astype(0UL, queue_t))
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID (__builtin_astype(0UL, reserve_id_t))
#endif
)";

bool mayNameIntel(std::string_view text) {
  return std::ranges::any_of(std::array{"intel", "include", "import"},
                             [&](const char *word) { return text.find(word) != text.npos; });
}

/// The options' macros come last, so that they cannot spoil a declaration.
std::string preludeFor(const Source &source, const BuildOptions &options) {
  const bool needsIntel = mayNameIntel(source.text) || mayNameIntel(options.macros);
  return fmt::format(R"(# 1 "<built-in>" 3
#include <opencl-c-base.h>
#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200
#define CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE {}
#endif
{}{}{}
# 1 "<command line>" 3
{})",
                     maxVariableBytes, nullHandles, extensionDeclarations,
                     needsIntel ? intelDeclarations() : "", options.macros);
}

Words featureFlags() {
  constexpr bool isInLanguage = true;
  constexpr bool isInApi = false;
  Words flags{"-D__OPENCL_VERSION__=300", "-cl-ext=-all"};
  const models::Features features = models::chosen().features;
  // clang leaves out the macro of an extension that is younger than the language's version.
#define EXTENSION(name, major, minor, where)                                                       \
  if (isIn##where && isOffered(#name, features))                                                   \
    flags = flags + Words{"-cl-ext=+" #name, "-D" #name "=1"};
#define FEATURE(name)                                                                              \
  if (isOffered(#name, features))                                                                  \
    flags.emplace_back("-cl-ext=+" #name);
#include "module/OpenClFeatures.def"
  return flags;
}

fs::path pluginPath() { return installation::libraryDirectory() / "libheddle-opencl-plugin.so"; }

/// All of clang's flags but those that name files. The plugin writes the bitcode, unoptimised.
Words flagsFor(const BuildOptions &options) {
  // -O1 keeps the bodies of inline functions. Kernels pun types freely, so types tell nothing of
  // aliases. Brackets any deeper would overflow clang's stack.
  Words flags =
      split("-triple spir64-unknown-unknown -emit-llvm-bc -O1 -funroll-loops -disable-llvm-passes "
            "-disable-lifetime-markers -relaxed-aliasing -disable-free "
            "-fdebug-compilation-dir=. -fno-temp-file -fbracket-depth 1000 "
            "-debug-info-kind=line-tables-only -cl-std=CL1.2 -cl-kernel-arg-info "
            "-fdeclare-opencl-builtins -fno-use-cxa-atexit -fno-rtti -fno-threadsafe-statics "
            "-nostdsysteminc -ferror-limit 20 -fshow-skipped-includes -Wno-null-character",
            " ");
  // Programs were written for drivers whose older clang only warned of careless conversions.
  if (std::ranges::count(options.compilerArguments, "-Werror") == 0)
    flags = flags + Words{"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion"};
  if (Settings::fromEnvironment().debug)
    flags = flags + Words{"-debug-info-kind=limited", "-gembed-source"};
  // A tool quotes the lines, which are in no file.
  else if (toolLibrary() != nullptr)
    flags.emplace_back("-gembed-source");
  return flags + featureFlags() + options.compilerArguments;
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

constexpr std::string_view crashReport = "PLEASE submit a bug report";

/// Puts a sentence in the place of clang's report of its own crash, at the last place that it
/// names.
std::string explainCrash(std::string log, const std::string &source) {
  const std::size_t report = std::min(log.find(crashReport), log.size());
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

/// What a folder's files' paths begin with.
std::string prefixOf(const fs::path &folder) { return (folder.empty() ? "." : folder) / ""; }

class ClangRun {
public:
  ClangRun(const Source &source, const BuildOptions &options, std::span<const Source> headers);

  [[nodiscard]] Compilation run() const;
  /// The headers on disk that it read.
  [[nodiscard]] Words filesRead() const;
  /// Where else it may have looked for them. A file that appears there could hide one.
  [[nodiscard]] Words filesSought() const;

private:
  [[nodiscard]] Words arguments() const;
  [[nodiscard]] Words included() const;
  [[nodiscard]] bool isEmbedded(const std::string &path) const {
    return !headerPrefix.empty() && path.starts_with(headerPrefix);
  }

  const BuildOptions &options;
  std::string name;
  Words folders;
  File text;
  File prelude;
  File includeList = File::inMemory("heddle-includes");
  std::optional<TemporaryDirectory> scratch;
  std::string headerPrefix; ///< What the paths of the embedded headers begin with.
  Words headerFlags;
};

ClangRun::ClangRun(const Source &source, const BuildOptions &options,
                   std::span<const Source> headers)
    : options(options), name(source.name.empty() ? "program.cl" : source.name),
      folders(options.folders), text(File::inMemory("heddle-source", source.text)),
      prelude(File::inMemory("heddle-prelude", preludeFor(source, options))) {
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
  headerPrefix = prefixOf(folder.path);
  headerFlags = {"-fdebug-prefix-map=" + headerPrefix + "=",
                 "-fmacro-prefix-map=" + headerPrefix + "="};
  for (const std::string &pair : folder.remappings)
    headerFlags = headerFlags + Words{"-remap-file", pair};
  // The source moves in with them, so that no file beside it hides one.
  const fs::path path = name;
  folders.insert(folders.begin(), folder.path);
  folders.push_back(prefixOf(path.parent_path()));
  name = headerPrefix + path.filename().string();
}

Words ClangRun::arguments() const {
  Words words = flagsFor(options) + headerFlags;
  for (const std::string &folder : folders)
    words.push_back("-I" + folder);
  return words + Words{"-load",
                       pluginPath(),
                       "-include",
                       prelude.procPath(),
                       "-header-include-file",
                       includeList.procPath(),
                       "-remap-file",
                       name + ";" + text.procPath().string(),
                       "-x",
                       isCpp(options) ? "clcpp" : "cl",
                       name};
}

Compilation ClangRun::run() const {
  const File output = File::inMemory("heddle-bitcode");
  Process clang(Words{installation::clangPath(), "-cc1", "-o", output.procPath()} + arguments());
  // Linking will need it, and it loads while clang runs.
  std::ignore = loadCompiler();
  auto [status, log] = clang.wait();

  // A program that ignores SIGCHLD hides the status, so the log and the output tell too.
  std::string code = output.read().value_or("");
  if (status > 1 || (code.empty() && (log.empty() || log.find(crashReport) != std::string::npos)))
    log = explainCrash(std::move(log), name);
  if (!headerPrefix.empty())
    log = cc::replaced(std::move(log), headerPrefix, "");
  std::erase(log, '\0');
  if (status != 0 || code.empty())
    return {std::nullopt, std::move(log)};
  return {Unit{.code = std::move(code)}, std::move(log)};
}

Words ClangRun::included() const {
  const Words lines = split(includeList.read().value_or("?"), "\n");
  std::set<std::string> paths(lines.begin(), lines.end());
  paths.erase(prelude.procPath());
  return {paths.begin(), paths.end()};
}

Words ClangRun::filesRead() const {
  Words files = included();
  std::erase_if(files, [&](const std::string &path) { return isEmbedded(path); });
  return files;
}

Words ClangRun::filesSought() const {
  const Words files = included();
  std::set<std::string> prefixes;
  for (const std::string &folder : folders)
    prefixes.insert(prefixOf(folder));
  for (const fs::path includer : files + Words{name})
    prefixes.insert(prefixOf(includer.parent_path()));

  // clang does not tell how a file was named, so each way counts.
  std::set<std::string> sought;
  for (const std::string &file : files)
    for (const std::string &found : prefixes)
      for (const std::string &other : prefixes)
        if (file.starts_with(found) && other != found && !isEmbedded(other))
          sought.insert(other + file.substr(found.size()));
  return {sought.begin(), sought.end()};
}

} // namespace

Compilation compile(const Source &source, const BuildOptions &options,
                    std::span<const Source> headers) {
  static const std::string plugin = installation::buildId(pluginPath());
  DigestBuilder command;
  command.add("opencl-c").add(compilerIdentity()).add(plugin).add(options.folders.size());
  bool isRepeatable = true;
  const auto depend = [&](std::string_view text) {
    command.add(text);
    isRepeatable &= !asksAboutSurroundings(text);
  };
  std::ranges::for_each(options.folders + flagsFor(options), depend);
  depend(preludeFor(source, options));
  for (const std::span<const Source> files : {std::span(&source, 1), headers})
    for (const Source &file : files) {
      depend(file.name);
      depend(file.text);
    }

  // An entry is the log, a NUL and the bitcode.
  const Settings settings = Settings::fromEnvironment();
  const DiskCache cache(settings.cacheDirectory, settings.cacheBytes);
  const CacheClaim claim(settings.cacheDirectory, command.finish());
  const cc::CachedBuild build(cache, command.finish());
  if (const std::optional<Digest> key = build.earlierKey())
    if (const std::optional<std::string> entry = cache.read(*key)) {
      const std::size_t end = entry->find('\0');
      return {Unit{.code = entry->substr(end + 1)}, entry->substr(0, end)};
    }

  const ClangRun clang(source, options, headers);
  Compilation compilation = clang.run();
  const Words files = clang.filesRead();
  for (const std::string &file : files)
    isRepeatable = isRepeatable && fs::is_regular_file(file) &&
                   !asksAboutSurroundings(tryReadFile(file).value_or(""));
  if (compilation.unit && isRepeatable)
    if (const std::optional<Digest> key = build.finish(files, clang.filesSought()))
      cache.write(*key, compilation.log + '\0' + compilation.unit->code);
  return compilation;
}

} // namespace heddle::opencl
