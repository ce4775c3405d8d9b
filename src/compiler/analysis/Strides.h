// How a warp's vector code moves through global memory.

#pragma once

#include <llvm/Analysis/ScalarEvolution.h>

namespace heddle {

[[nodiscard]] bool isGlobal(const llvm::Value *address);

/// The address, if the warp accesses neighbouring elements of global memory.
[[nodiscard]] llvm::Value *addressOfRow(llvm::Instruction &instruction);

/// Whether it is such an access, and the loop moves it by more than a warp covers, or by a distance
/// that is not known.
[[nodiscard]] bool strides(llvm::Instruction &instruction, const llvm::Loop &loop, unsigned lanes,
                           llvm::ScalarEvolution &evolution);

} // namespace heddle
