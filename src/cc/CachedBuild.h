// Finds a build's result in the cache, in two steps. The command names an entry that lists the
// files which its last build depended on; what those files hold then names the result.

#pragma once

#include "cc/Words.h"
#include "support/DiskCache.h"

#include <chrono>

namespace heddle::cc {

class CachedBuild {
public:
  /// Make it before the build starts. `command` covers all that counts but the files.
  CachedBuild(const DiskCache &cache, const Digest &command) : cache(cache), command(command) {}

  /// The key that an earlier result has, if the files are as they were then.
  [[nodiscard]] std::optional<Digest> earlierKey() const;

  /// The key for the new result. There is none if a file has changed since the start, as it may no
  /// longer be what the compiler read. `sought` are files that count even by being absent.
  [[nodiscard]] std::optional<Digest> finish(const Words &read, const Words &sought = {}) const;

private:
  [[nodiscard]] Digest keyFor(const Words &files) const;

  const DiskCache &cache;
  Digest command;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
};

} // namespace heddle::cc
