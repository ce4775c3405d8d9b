// Finds the shape of every value of a function, and with them the warp's schedule. The two depend
// on each other: a branch diverges if its condition is not uniform, and a phi varies if lanes come
// to it at different times.

#pragma once

#include "compiler/analysis/Guesses.h"
#include "compiler/analysis/Schedule.h"
#include "compiler/analysis/Shape.h"

#include <unordered_map>

namespace heddle {

using GivenShapes = std::unordered_map<const llvm::Value *, Shape>;

/// What all the calls of each function have in common: one group of lanes with exact offsets, or
/// nothing. The functions must be canonical, and the kernel must reach them all.
[[nodiscard]] GivenShapes findArgumentShapes(llvm::Function &kernel, unsigned lanes);

class ShapeAnalysis {
public:
  /// A kernel's arguments are uniform, and any other function's vary. `given` overrides what would
  /// be found, for arguments and for instructions.
  ShapeAnalysis(llvm::Function &function, unsigned lanes, const GivenShapes &given = {});
  ShapeAnalysis(const ShapeAnalysis &) = delete;
  ShapeAnalysis &operator=(const ShapeAnalysis &) = delete;

  [[nodiscard]] const Shape &of(const llvm::Value *value) const;
  /// What the instruction's own guard must test, if its shape is a guess.
  [[nodiscard]] std::optional<Guess> guessOf(const llvm::Instruction &instruction) const;
  [[nodiscard]] const BlockOrder &order() const { return blockOrder; }
  [[nodiscard]] const Schedule &schedule() const { return warpSchedule; }
  [[nodiscard]] unsigned lanes() const { return laneCount; }

private:
  bool sweep(const GivenShapes &given);
  [[nodiscard]] Shape ofPhi(const llvm::PHINode &phi, bool joins) const;

  unsigned laneCount;
  BlockOrder blockOrder;
  Schedule warpSchedule;
  llvm::DenseMap<const llvm::Instruction *, std::optional<Guess>> guesses;
  /// Constants enter on first use. Node-based, so that references stay valid.
  mutable std::unordered_map<const llvm::Value *, Shape> shapes;
};

} // namespace heddle
