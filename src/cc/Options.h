// nvcc's command line, as `heddle cc` understands it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle::cc {

using Words = std::vector<std::string>;

/// What the user asks in place of a build.
enum class Question : std::uint8_t { None, Help, Version, VirtualArchitectures, RealArchitectures };

/// From the one that takes the most steps to the one that takes the fewest.
enum class Goal : std::uint8_t {
  Link,
  DeviceLink,
  Archive,
  Compile,
  HostSource, ///< C++ that any compiler makes the object from.
  // Device code alone. The first two are both Heddle's container.
  Fatbin,
  Cubin,
  Ptx,
  Preprocess,
  ListDependencies,
};

/// Something to compile or link. Their order is the linker's.
struct Input {
  enum class Kind : std::uint8_t { Cuda, Brook, Cxx, C, Ptx, Object, Library, LinkerFlag };

  Kind kind;
  std::string text; ///< A path, a library's name as after -l, or the flag.

  [[nodiscard]] bool isSource() const { return kind <= Kind::Ptx; }
};

enum class Runtime : std::uint8_t { None, Shared, Static };

struct DependencyOptions {
  bool wanted = false;
  bool systemHeaders = true;
  bool phonyTargets = false;
  std::string file;
  std::string target;
};

struct Options {
  Words arguments; ///< The command line, then the words of its options files.

  Goal goal = Goal::Link;
  std::vector<Input> inputs;
  std::string output;
  std::string outputDirectory;
  bool shared = false;
  Runtime runtime = Runtime::Static;
  bool relocatable = false;
  std::optional<bool> linkDeviceCode; ///< Set by -dlink and -nodlink.
  std::optional<Input::Kind> language;
  bool run = false;
  Words runArguments;
  DependencyOptions dependencies;

  // Flags in clang's spelling, by who gets them.
  Words commonFlags;   ///< Every pass over every source.
  Words cudaFlags;     ///< Both passes over a CUDA source.
  Words hostFlags;     ///< Every compilation of host code, and the link.
  Words clangMask;     ///< Hides a toolkit's headers from clang.
  Words absentHeaders; ///< Those that Heddle lacks, and `__has_include` must not find.
  Words otherMask;     ///< The same for `hostCompiler`.

  std::string standard;
  std::string hostCompiler; ///< For C, C++ and linking, in place of clang.
  bool fuseMultiplyAdd = true;
  bool fastMath = false;
  std::optional<bool> flushDenormals;
  bool deviceDebug = false;
  bool viaPtx = false;
  bool strictSpaces = false; ///< What nvcc only warns of stays an error.

  bool verbose = false;
  bool dryRun = false;
  Question question = Question::None;
};

// These throw UsageError for a command line that is wrong or asks for what Heddle lacks.
[[nodiscard]] Options readOptions(const Words &arguments);
/// Also gives each file its kind.
void checkInputs(Options &options);
/// Both.
[[nodiscard]] Options parseOptions(const Words &arguments);

/// What a file's extension says that it is.
[[nodiscard]] std::optional<Input::Kind> kindByName(const std::string &file);

[[nodiscard]] std::string helpText();

} // namespace heddle::cc
