// One access, in the 64 bits that a Ledger keeps of it.

#pragma once

#include "module/Probes.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::check {

enum class AccessClass : std::uint8_t {
  Read,
  Write,
  VolatileWrite,
  Signal,   ///< A volatile write after a fence, as programs set a flag.
  FlagRead, ///< An atomic read, or a volatile one that decides a branch.
  BlockFlagRead,
  Atomic, ///< It writes.
  BlockAtomic,
};

[[nodiscard]] constexpr bool writes(AccessClass kind) {
  return kind != AccessClass::Read && kind != AccessClass::FlagRead &&
         kind != AccessClass::BlockFlagRead;
}
[[nodiscard]] constexpr bool isAtomic(AccessClass kind) { return kind >= AccessClass::FlagRead; }

/// From the top: the block, the block's time, the thread, the class and the site. 0 is no access.
/// The fewer blocks a grid has, the more bits are left for the time.
using Record = std::uint64_t;

namespace record {

inline constexpr unsigned classShift = 15;
inline constexpr unsigned threadShift = 18;
inline constexpr unsigned timeShift = 28;
inline constexpr std::size_t maxSites = 1U << classShift;
inline constexpr Record oneThread = Record{1} << threadShift;
inline constexpr Record classBits = oneThread - maxSites;
inline constexpr Record threadBits = (Record{1} << timeShift) - oneThread;

[[nodiscard]] constexpr std::uint32_t siteOf(Record access) { return access % maxSites; }
[[nodiscard]] constexpr AccessClass classOf(Record access) {
  return static_cast<AccessClass>(access % oneThread >> classShift);
}
[[nodiscard]] constexpr unsigned threadOf(Record access) {
  return (access & threadBits) >> threadShift;
}
[[nodiscard]] constexpr Record withClass(Record access, AccessClass kind) {
  return (access & ~classBits) | Record{static_cast<std::uint8_t>(kind)} << classShift;
}

} // namespace record

class RecordLayout {
public:
  explicit RecordLayout(std::uint64_t blocks)
      : blockShift(64 - std::clamp<unsigned>(std::bit_width(blocks - 1), 5, 28)) {}

  [[nodiscard]] Record firstOf(std::uint64_t block) const { return block << blockShift; }
  /// What the records of one block span.
  [[nodiscard]] Record span() const { return Record{1} << blockShift; }
  [[nodiscard]] std::uint32_t blockOf(Record access) const { return access >> blockShift; }
  [[nodiscard]] std::uint32_t timeOf(Record access) const {
    return access % span() >> record::timeShift;
  }
  [[nodiscard]] std::uint32_t lastTime() const { return timeOf(~Record{0}); }

private:
  unsigned blockShift;
};

} // namespace heddle::check
