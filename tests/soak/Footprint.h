// What the process holds, and the rule by which that is flat.

#pragma once

#include <span>
#include <string>
#include <vector>

namespace soak {

struct Footprint {
  /// Call it while no episode runs.
  [[nodiscard]] static Footprint measure();
  [[nodiscard]] static std::string heading();
  [[nodiscard]] std::string row() const;

  long heapKib = 0; ///< In use, by malloc's own count.
  long residentKib = 0;
  long mappings = 0;
  long descriptors = 0;
  long threads = 0;
  long kernels = 0; ///< The different entries of the cache that are loaded.
};

/// What has grown beyond its allowance, in words. Growth is the median of the last quarter of
/// `samples`, less that of the second quarter. The first quarter warms up.
[[nodiscard]] std::vector<std::string> findGrowth(std::span<const Footprint> samples);

} // namespace soak
