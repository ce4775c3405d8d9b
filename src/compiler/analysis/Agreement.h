// Branches on which a warp's lanes seldom differ, such as a test of an index against a bound.

#pragma once

#include "compiler/analysis/Shape.h"

#include <llvm/IR/Instructions.h>

#include <optional>

namespace heddle {

/// Whether `condition` only compares indices, and may have `value` in all lanes at once.
[[nodiscard]] bool lanesTendToAgree(const llvm::Value *condition, bool value,
                                    llvm::function_ref<const Shape &(const llvm::Value *)> shapeOf);

/// Makes the branch uniform. A warp takes the side for `value` only if all its lanes would. The
/// other side must be right for any lane, so the code means the same without the mark.
void requireAgreement(llvm::BranchInst &branch, bool value);
[[nodiscard]] std::optional<bool> requiredAgreement(const llvm::Instruction &branch);

} // namespace heddle
