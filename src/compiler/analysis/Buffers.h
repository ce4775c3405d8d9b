// Tells which of a kernel's pointer arguments an access goes through.

#pragma once

#include "module/KernelVariant.h"

#include <optional>
#include <vector>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace heddle {

/// For a load, a store or an atomic update in a simplified kernel. Empty if it may use any other
/// pointer.
[[nodiscard]] std::vector<LaunchValue> buffersOf(const llvm::Instruction &access);

/// The kernel's buffers, if it would gain from knowing that they lie apart.
[[nodiscard]] std::vector<LaunchValue> findDecisiveBuffers(llvm::Function &kernel);

/// Whether separateBuffers has found that the two use different buffers.
[[nodiscard]] bool useDifferentBuffers(const llvm::Instruction &first,
                                       const llvm::Instruction &second);

} // namespace heddle
