// What `heddle run` shares with the other commands that start a TARGET.

#pragma once

#include "support/DiskCache.h"
#include "support/Settings.h"

namespace heddle::cli {

[[nodiscard]] bool isSource(const std::string &target);

struct Program {
  std::filesystem::path path;     ///< A bare name if PATH has no such program.
  std::optional<CacheFile> built; ///< Holds a source's executable.
};

/// Builds a source, or finds a program, and gives this process the environment that it needs.
[[nodiscard]] Program prepareProgram(const Settings &settings, const std::string &target,
                                     const std::vector<std::string> &compilerArguments);

/// Throws what errno says.
[[noreturn]] void failToStart(const std::string &target);

} // namespace heddle::cli
