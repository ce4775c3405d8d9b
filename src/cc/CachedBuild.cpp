#include "cc/CachedBuild.h"

#include "cc/CommandLines.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <sys/stat.h>

namespace heddle::cc {
namespace {

using Clock = std::chrono::system_clock;

/// None for what is absent, or no plain file.
std::optional<Clock::time_point> lastChangeOf(const std::string &file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return Clock::from_time_t(status.st_ctim.tv_sec) +
         std::chrono::nanoseconds(status.st_ctim.tv_nsec);
}

} // namespace

Digest CachedBuild::keyFor(const Words &files) const {
  DigestBuilder key;
  key.add(command);
  for (const std::string &file : files)
    if (const auto contents = lastChangeOf(file) ? tryReadFile(file) : std::nullopt)
      key.add(file).add(*contents);
  return key.add(fmt::to_string(fmt::join(files, "\n"))).finish();
}

std::optional<Digest> CachedBuild::earlierKey() const {
  const std::optional<std::string> list = cache.read(command);
  return list ? std::optional(keyFor(split(*list, "\n"))) : std::nullopt;
}

std::optional<Digest> CachedBuild::finish(const Words &read, const Words &sought) const {
  const Words files = read + sought;
  const Digest key = keyFor(files);
  if (!std::ranges::all_of(read, [](const auto &file) { return lastChangeOf(file).has_value(); }) ||
      std::ranges::any_of(files, [&](const auto &file) { return lastChangeOf(file) > start; }))
    return std::nullopt;
  cache.write(command, fmt::to_string(fmt::join(files, "\n")));
  return key;
}

} // namespace heddle::cc
