// Shapes that an index usually has. Neighbouring threads mostly lie in one row of a flat index, and
// on one side of a clamp; where they do, `i / n` is the same in all and `min(i, n)` counts up.

#pragma once

#include "compiler/analysis/ShapeRules.h"

namespace heddle {

/// Lets the instruction have a guarded shape where it would have none.
void allowGuess(llvm::Instruction &instruction);
[[nodiscard]] bool allowsGuess(const llvm::Instruction &instruction);

struct Guess {
  enum class Kind : std::uint8_t {
    Flat,      ///< No operand differs within a group, if its own guard holds.
    Monotone,  ///< A quotient or a comparison: equal at both ends of a group, so throughout.
    Unequal,   ///< A test for equality that no lane meets.
    Clamp,     ///< A minimum or a maximum that changes no lane.
    Remainder, ///< All lanes have one quotient.
    KeepsBits, ///< A mask has all the bits in which lanes differ.
    DropsBits, ///< A mask has none of them.
    Chosen,    ///< A select takes `operand`.
  };
  Kind kind;
  unsigned operand; ///< The one that differs within a group.

  [[nodiscard]] bool keepsOffsets() const {
    return kind == Kind::Clamp || kind == Kind::Remainder || kind == Kind::KeepsBits ||
           kind == Kind::Chosen;
  }
};

/// For an instruction with no varying operand.
[[nodiscard]] std::optional<Guess> findGuess(const llvm::Instruction &instruction, ShapeOf shapeOf);
[[nodiscard]] Shape shapeOfGuess(const llvm::Instruction &instruction, Guess guess,
                                 ShapeOf shapeOf);

/// Replaces a shape that tells little, if there is a guess.
std::optional<Guess> improveByGuess(const llvm::Instruction &instruction, Shape &shape,
                                    ShapeOf shapeOf);

} // namespace heddle
