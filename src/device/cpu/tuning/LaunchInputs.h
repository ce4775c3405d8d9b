// Where a launch has its LaunchValues.

#pragma once

#include "device/Memory.h"
#include "module/KernelVariant.h"

#include <span>

namespace heddle::device::cpu {

/// All that tuning knows of a launch.
struct LaunchValues {
  std::vector<FixedValue> decisive;
  std::uint64_t blockCount = 0;

  [[nodiscard]] bool has(const FixedValue &value) const;
  [[nodiscard]] bool hasAll(std::span<const FixedValue> values) const;
  /// Those of the values that it has.
  [[nodiscard]] std::vector<FixedValue> among(std::vector<FixedValue> values) const;
};

struct LaunchInputs {
  std::span<const std::byte> arguments;
  std::array<std::uint32_t, 3> gridSize{1, 1, 1};
  std::uint32_t dynamicSharedBytes = 0;
  const Memory *memory = nullptr; ///< Without it, no buffer is known.
  std::size_t cacheBytes = 0;     ///< Of the host's last level.

  [[nodiscard]] LaunchValues read(std::span<const LaunchValue> decisive) const;
  [[nodiscard]] std::uint64_t blockCount() const {
    return std::uint64_t{gridSize[0]} * gridSize[1] * gridSize[2];
  }

private:
  [[nodiscard]] std::uint64_t bitsOf(LaunchValue which) const;
  [[nodiscard]] const std::byte *pointerAt(std::size_t offset) const;
  [[nodiscard]] std::optional<Allocation> allocationAt(std::size_t offset) const;
  [[nodiscard]] std::size_t firstPointerInto(const Allocation &allocation, std::size_t known) const;
  [[nodiscard]] std::uint64_t numberBuffer(std::size_t offset) const;
  [[nodiscard]] bool outgrowsCache() const;
};

} // namespace heddle::device::cpu
