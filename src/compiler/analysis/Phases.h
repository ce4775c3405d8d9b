// A *phase* is what a block runs from one barrier, or from the start, up to its next. Two accesses
// to shared memory can race only if one phase has both.

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/Function.h>

namespace heddle {

using Phases = llvm::SparseBitVector<>;

/// For each instruction that accesses memory, the phases that may have it.
[[nodiscard]] llvm::DenseMap<const llvm::Instruction *, Phases>
findPhases(const llvm::Function &kernel);

} // namespace heddle
