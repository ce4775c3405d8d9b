// What the handles of samplers and pipes are, between OpenCL's API and its built-in functions. An
// image's is the address of its Descriptor. The device library has no standard headers, and so
// neither has this.

#pragma once

namespace heddle::opencl {

/// A sampler's handle is the sum of its settings, with the values that they have in OpenCL C.
namespace sampler {
inline constexpr unsigned normalized = 1;

inline constexpr unsigned addressingBits = 14;
inline constexpr unsigned clampToEdge = 2;
inline constexpr unsigned clamp = 4;
inline constexpr unsigned repeat = 6;
inline constexpr unsigned mirroredRepeat = 8;

inline constexpr unsigned nearest = 16;
inline constexpr unsigned linear = 32;
} // namespace sampler

/// A pipe's handle is the address of this. A word for each slot follows it, and then the slots.
/// All but the sizes start as zeros. A slot's word counts the writes and reads committed there.
struct PipeHeader {
  static constexpr unsigned maxSlots = 1U << 30;

  /// Where the next reservation begins: the lap round the ring in the high half, then the slot.
  struct alignas(64) End {
    unsigned long long next = 0;
  };

  unsigned packetBytes = 0;
  unsigned slots = 0;
  End writing{};
  End reading{};

  [[nodiscard]] constexpr unsigned long long offsetOfSlot(unsigned slot) const {
    return sizeof(PipeHeader) + ((slots + 15ULL) / 16 * 64) + (1ULL * slot * packetBytes);
  }
};

} // namespace heddle::opencl
