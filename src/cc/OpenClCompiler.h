// Compiles OpenCL C and C++ for OpenCL, for clBuildProgram and for `heddle compile` alike.

#pragma once

#include "module/OpenClProgram.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::opencl {

/// What is promised for one variable of a program.
inline constexpr std::size_t maxVariableBytes = 128 << 20;

/// The call that options are given to.
enum class Step : std::uint8_t { Compile, Link, Build };

struct BuildOptions {
  std::vector<std::string> compilerArguments; ///< For clang.
  std::vector<std::string> folders;           ///< Of -I.
  std::string macros;                         ///< -D and -U, as directives.
  bool createsLibrary = false;
  Traits traits;

  /// These throw Error, naming the option that is unknown, malformed or out of place.
  [[nodiscard]] static BuildOptions parse(std::string_view text, Step step);
  [[nodiscard]] static BuildOptions parse(std::span<const std::string> words, Step step);
};

struct Source {
  std::string name; ///< What diagnostics call it, or for a header what #include does.
  std::string text;
};

struct Compilation {
  std::optional<Unit> unit; ///< None if the source has an error.
  std::string log;
};

/// The cache keeps the result for as long as the files that it includes stay the same.
[[nodiscard]] Compilation compile(const Source &source, const BuildOptions &options,
                                  std::span<const Source> headers = {});

} // namespace heddle::opencl
