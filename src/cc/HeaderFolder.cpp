#include "cc/HeaderFolder.h"

#include "support/File.h"

#include <algorithm>

namespace heddle::cc {

namespace fs = std::filesystem;

HeaderFolder writeHeaders(const fs::path &scratch, const NamedTexts &headers) {
  // The folder lies so deep that no name leads out of the scratch folder.
  std::ptrdiff_t depth = 0;
  for (const auto &[name, text] : headers) {
    const fs::path path = fs::path(name).lexically_normal();
    depth = std::max(depth, std::count(path.begin(), path.end(), ".."));
  }
  HeaderFolder folder{.path = scratch / "headers", .remappings = {}};
  while (depth-- > 0)
    folder.path /= "_";
  fs::create_directories(folder.path);

  for (const auto &[name, text] : headers) {
    const fs::path path = fs::path(name).lexically_normal();
    const fs::path file = (folder.path / path.relative_path()).lexically_normal();
    std::error_code unreported; // writeFile says what is wrong.
    fs::create_directories(file.parent_path(), unreported);
    writeFile(file, text);
    if (path.is_absolute())
      folder.remappings.push_back(name + ";" + file.string());
  }
  return folder;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

} // namespace heddle::cc
