// What this machine offers the process.

#pragma once

#include "support/Target.h"

#include <filesystem>
#include <optional>
#include <string>

namespace heddle {

/// The CPUs that the process may use: those of its affinity mask, within its container's quota.
/// A job's ranks on one machine get equal shares.
[[nodiscard]] unsigned usableCpuCount();

/// The tightest quota of the process's control groups and their ancestors, in CPUs, rounded up.
/// `root` is the folder that holds proc and sys.
[[nodiscard]] std::optional<unsigned> cpuQuota(const std::filesystem::path &root = "/");

/// The bytes of last-level cache that so many threads reach, on neighbouring CPUs. `root` is the
/// folder that holds sys.
[[nodiscard]] std::optional<std::size_t> cacheBytesOf(unsigned threads,
                                                      const std::filesystem::path &root = "/");

[[nodiscard]] bool hostSupports(Isa isa);

/// For cache keys: bytes that differ between CPUs for which Isa::Native means different code.
[[nodiscard]] const std::string &hostCpuIdentity();

} // namespace heddle
