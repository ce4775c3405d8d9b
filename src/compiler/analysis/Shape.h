// What the compiler knows of how a value differs between the lanes of a warp.

#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <string>

namespace heddle {

/// The lanes fall into groups, and in lane n the value is
///
///     base of n's group + offset(n)          (modulo 2^bits)
///
/// where the offsets are constants and each base is a multiple of 2^alignment. A uniform value has
/// one group and equal offsets; threadIdx.x has one group and the offsets 0, 1, 2, ...; in a block
/// 16 wide, `y * n + x` has a group for each row. A varying value has a group for each lane.
///
/// The equation holds in every lane of a group that has an active lane, so a group's first lane,
/// its leader, can stand for it. A *guarded* shape holds only if no lane's value wrapped round on
/// the way, which a scalar test tells at run time; it serves for addresses alone.
class Shape {
public:
  static constexpr unsigned maxLanes = 128;
  using PerLane = llvm::function_ref<std::int64_t(unsigned lane)>;

  static Shape uniform(unsigned lanes, unsigned bits);
  static Shape varying(unsigned lanes, unsigned bits);
  static Shape constant(unsigned lanes, unsigned bits, PerLane value);

  /// The most that both shapes imply.
  static Shape meet(const Shape &first, const Shape &second);

  /// Parts the lanes of a group that differ in `key`.
  void refine(PerLane key);
  /// Parts the lanes that `other` has in different groups.
  void refine(const Shape &other);
  /// Settles a shape whose groups are final. One with too many groups to pay becomes varying.
  Shape &settle(PerLane offset, unsigned alignment, bool guarded = false);

  [[nodiscard]] unsigned lanes() const { return laneCount; }
  [[nodiscard]] unsigned bits() const { return bitWidth; }
  [[nodiscard]] unsigned alignment() const { return alignmentBits; }
  [[nodiscard]] unsigned leader(unsigned lane) const { return leaderOf[lane]; }
  [[nodiscard]] std::int64_t offset(unsigned lane) const { return offsets[lane]; }
  /// The lane's value less its leader's.
  [[nodiscard]] std::int64_t distance(unsigned lane) const;
  /// The least and the greatest distance in a leader's group.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> extent(unsigned leader) const;
  [[nodiscard]] llvm::SmallVector<unsigned, 8> leaders() const;

  [[nodiscard]] bool isVarying() const { return groupCount == laneCount; }
  [[nodiscard]] bool isUniform() const { return groupCount == 1 && !spread && !guard; }
  [[nodiscard]] bool isConstant() const { return alignmentBits >= bitWidth; }
  [[nodiscard]] bool isGuarded() const { return guard; }
  /// Whether any two lanes of one group differ.
  [[nodiscard]] bool hasSpread() const { return spread; }
  [[nodiscard]] unsigned groups() const { return groupCount; }

  [[nodiscard]] std::string text() const;
  bool operator==(const Shape &) const = default;

private:
  Shape(unsigned lanes, unsigned bits) : laneCount(lanes), bitWidth(bits), offsets(lanes) {}

  unsigned laneCount;
  unsigned bitWidth;
  unsigned groupCount = 1;
  unsigned alignmentBits = 0;
  bool spread = false;
  bool guard = false;
  std::array<std::uint8_t, maxLanes> leaderOf{};
  llvm::SmallVector<std::int64_t, 32> offsets;
};

/// Offsets wrap round as the values do.
constexpr std::int64_t wrappingAdd(std::uint64_t first, std::uint64_t second) {
  return static_cast<std::int64_t>(first + second);
}
constexpr std::int64_t wrappingSubtract(std::uint64_t first, std::uint64_t second) {
  return static_cast<std::int64_t>(first - second);
}
constexpr std::int64_t wrappingMultiply(std::uint64_t first, std::uint64_t second) {
  return static_cast<std::int64_t>(first * second);
}

} // namespace heddle
