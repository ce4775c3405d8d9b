// Headers that a program hands over as texts, written where clang can include them.

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle::cc {

using NamedTexts = std::map<std::string, std::string>;

struct HeaderFolder {
  std::filesystem::path path;
  std::vector<std::string> remappings; ///< For clang's -remap-file: those with absolute names.
};

/// Whatever their names, the files lie under `scratch`.
[[nodiscard]] HeaderFolder writeHeaders(const std::filesystem::path &scratch,
                                        const NamedTexts &headers);

/// For taking temporary folders out of a log.
[[nodiscard]] std::string replaced(std::string text, std::string_view from, std::string_view to);

} // namespace heddle::cc
