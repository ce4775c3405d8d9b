// The shape of an instruction's result, from the shapes of its operands.

#pragma once

#include "compiler/analysis/Shape.h"

#include <llvm/IR/Instructions.h>

namespace heddle {

using ShapeOf = llvm::function_ref<const Shape &(const llvm::Value *)>;

/// The width of a shape's offsets. Types that are neither integers nor pointers have no offsets.
[[nodiscard]] unsigned shapeBits(const llvm::Type *type);

/// For any instruction but a phi.
[[nodiscard]] Shape deriveShape(const llvm::Instruction &instruction, unsigned lanes,
                                ShapeOf shapeOf);

/// Whether the instruction only computes, so that lanes with equal operands get equal results.
[[nodiscard]] bool isArithmetic(const llvm::Instruction &instruction);

/// An instruction that keeps the low `bits` of its first operand and extends them. Its shape is
/// guarded by a test that those bits do not wrap round inside a group.
struct Wrap {
  unsigned bits;
  bool isSigned;
};
[[nodiscard]] std::optional<Wrap> wrapOf(const llvm::Instruction &instruction);

/// Lanes with a guarded shape lie less than 2^farBits apart.
inline constexpr unsigned farBits = 29;
/// Notes that in active lanes the operand is at least that far from both ends of its range.
void ruleOutWrap(llvm::SExtInst &extension);
[[nodiscard]] bool cannotWrap(const llvm::Instruction &instruction);

/// Whether `index` only ever selects an element of a shared variable, with little else added. It is
/// then small in every lane that makes the access.
[[nodiscard]] bool isSharedIndex(const llvm::Instruction &index);

} // namespace heddle
