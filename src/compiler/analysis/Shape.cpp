#include "compiler/analysis/Shape.h"

#include <fmt/format.h>
#include <llvm/ADT/bit.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace heddle {
namespace {

/// Below this, a scalar for each group costs more than it saves.
constexpr unsigned minLanesPerGroup = 4;

} // namespace

Shape Shape::uniform(unsigned lanes, unsigned bits) { return {lanes, bits}; }

Shape Shape::varying(unsigned lanes, unsigned bits) {
  Shape shape(lanes, bits);
  shape.groupCount = lanes;
  for (unsigned lane = 0; lane < lanes; ++lane)
    shape.leaderOf[lane] = lane;
  return shape;
}

Shape Shape::constant(unsigned lanes, unsigned bits, PerLane value) {
  return uniform(lanes, bits).settle(value, bits);
}

Shape Shape::meet(const Shape &first, const Shape &second) {
  auto difference = [&](unsigned lane) {
    return SignExtend64(wrappingSubtract(first.offset(lane), second.offset(lane)), first.bits());
  };
  Shape shape = first;
  shape.refine(second);
  shape.refine(difference);
  unsigned alignment = std::min(first.alignment(), second.alignment());
  for (unsigned lane = 0; lane < first.lanes(); ++lane)
    alignment = std::min<unsigned>(alignment, countr_zero<std::uint64_t>(difference(lane)));
  return shape.settle([&](unsigned lane) { return first.offset(lane); }, alignment,
                      first.guard || second.guard);
}

void Shape::refine(PerLane key) {
  if (isVarying())
    return;
  SmallVector<std::int64_t, maxLanes> keys(laneCount);
  SmallVector<unsigned, maxLanes> found;
  auto before = leaderOf;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    keys[lane] = key(lane);
    const auto *match = llvm::find_if(found, [&](unsigned other) {
      return before[other] == before[lane] && keys[other] == keys[lane];
    });
    leaderOf[lane] = match == found.end() ? found.emplace_back(lane) : *match;
  }
  groupCount = found.size();
}

void Shape::refine(const Shape &other) {
  if (other.groupCount > 1)
    refine([&](unsigned lane) { return other.leader(lane); });
}

Shape &Shape::settle(PerLane offset, unsigned alignment, bool guarded) {
  if (!guarded && alignment >= bitWidth) {
    leaderOf = {};
    groupCount = 1;
  }
  if (groupCount > std::max(1U, laneCount / minLanesPerGroup))
    return *this = varying(laneCount, bitWidth);
  guard = guarded;
  alignmentBits = guarded ? 0 : std::min(alignment, bitWidth);
  spread = false;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    offsets[lane] = SignExtend64(offset(lane), bitWidth);
    spread |= offsets[lane] != offsets[leader(lane)];
  }
  return *this;
}

std::int64_t Shape::distance(unsigned lane) const {
  return SignExtend64(wrappingSubtract(offset(lane), offset(leader(lane))), bitWidth);
}

std::pair<std::int64_t, std::int64_t> Shape::extent(unsigned leader) const {
  std::int64_t least = 0;
  std::int64_t greatest = 0;
  for (unsigned lane = leader; lane < laneCount; ++lane) {
    if (leaderOf[lane] != leader)
      continue;
    least = std::min(least, distance(lane));
    greatest = std::max(greatest, distance(lane));
  }
  return {least, greatest};
}

SmallVector<unsigned, 8> Shape::leaders() const {
  SmallVector<unsigned, 8> result;
  for (unsigned lane = 0; lane < laneCount; ++lane)
    if (leader(lane) == lane)
      result.push_back(lane);
  return result;
}

std::string Shape::text() const {
  if (isVarying())
    return "varying";
  if (isUniform())
    return "uniform";
  std::string result = guard ? "guarded " : "";
  result += isConstant() ? "constant" : fmt::format("groups={}", groupCount);
  for (unsigned lane = 0; spread && lane < laneCount; ++lane)
    result += fmt::format(" {}", isConstant() ? offset(lane) : distance(lane));
  return result;
}

} // namespace heddle
