// cache-audit FOLDER: fails unless every entry of that cache is whole.

#include "support/DiskCache.h"

#include <fmt/core.h>

int main(int count, char **words) {
  if (count != 2)
    return 2;
  const heddle::DiskCache cache(words[1], UINT64_MAX);
  for (const std::filesystem::path &path : std::filesystem::directory_iterator(words[1])) {
    if (path.extension() != ".heddle-entry")
      continue;
    heddle::Digest key;
    const std::string digits = path.stem();
    for (std::size_t index = 0; index < key.value.size(); ++index)
      key.value.at(index) = static_cast<char>(std::stoi(digits.substr(2 * index, 2), nullptr, 16));
    if (!cache.read(key)) {
      fmt::print(stderr, "'{}' is damaged\n", path.string());
      return 1;
    }
  }
}
