// The ranks of a job miss the same entry of the cache at the same time. One of them claims it and
// compiles, and the others wait and look again.

#pragma once

#include "support/Digest.h"
#include "support/File.h"

namespace heddle {

/// A claim only saves work, so nothing depends on getting it. It ends with its process.
class CacheClaim {
public:
  /// Waits up to a minute while another process has it. Does nothing unless other ranks are on this
  /// machine.
  CacheClaim(const std::filesystem::path &cacheDirectory, const Digest &key);
  CacheClaim(const CacheClaim &) = delete;
  CacheClaim &operator=(const CacheClaim &) = delete;
  ~CacheClaim();

private:
  File file;
};

} // namespace heddle
