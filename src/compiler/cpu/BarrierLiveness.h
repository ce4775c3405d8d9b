// What a warp must keep while it waits at a barrier, and what is the same for all warps.

#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace heddle {

/// A phi uses a value at the end of the block that it comes from.
[[nodiscard]] const llvm::BasicBlock *blockOfUse(const llvm::Use &use);

/// For each value that is live on entry to any of `resumes`, which of them.
using LiveValues = llvm::MapVector<llvm::Instruction *, llvm::SmallBitVector>;
[[nodiscard]] LiveValues findLiveValues(llvm::Function &function,
                                        llvm::ArrayRef<llvm::BasicBlock *> resumes);

/// The values of a bound, canonical kernel that may differ between warps. There is no answer
/// unless all of a block's warps pass the same barriers in the same order.
[[nodiscard]] std::optional<llvm::DenseSet<const llvm::Value *>>
findWarpDependentValues(llvm::Function &kernel);

/// The few instructions, operands first, that compute `value` afresh from the kernel's parameters.
[[nodiscard]] std::optional<llvm::SmallVector<llvm::Instruction *>>
findRecomputation(llvm::Instruction &value);

} // namespace heddle
