// Symbolic links can lead into a toolkit from folders that a build cannot do without, such as
// /usr/local/include. A toolkit is known by its files' names alone.

#pragma once

#include "cc/Options.h"

#include <filesystem>
#include <set>
#include <string_view>

namespace heddle::cc {

/// Whether the path, with its links resolved, is among a toolkit's programs, headers or libraries.
[[nodiscard]] bool liesInToolkit(const std::filesystem::path &path);

/// The ways into a toolkit from the header folders of a build.
class ToolkitLinks {
public:
  /// Looks at the system's folders, those that the build names, and those of its sources.
  explicit ToolkitLinks(const Options &options);

  /// These write into `scratch`, and return the flags that keep a compiler from the links.
  [[nodiscard]] Words hideFromClang(const std::filesystem::path &scratch) const;
  [[nodiscard]] Words hideFromOtherCompiler(const std::filesystem::path &scratch) const;

  /// The hidden header that clang's messages say it did not find, or nothing.
  [[nodiscard]] std::string missedHeader(std::string_view messages) const;

private:
  struct Link {
    std::filesystem::path folder;
    std::filesystem::path name; ///< As an #include spells it.
  };

  void search(const std::filesystem::path &folder, const std::filesystem::path &below, int levels);

  std::vector<Link> links;
  Words namedFolders;
  std::vector<std::filesystem::path> absentHeaders;
  std::set<std::filesystem::path> toolkits; ///< Those that the links lead to.
};

} // namespace heddle::cc
