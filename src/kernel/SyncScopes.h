// A scope of atomics besides "block", "device" and the system's.

#pragma once

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace heddle {

/// As wide as the system's, for an object through which a kernel talks to others. It promises that
/// no lane is parted from its warp with such a write still to make that another kernel needs, and
/// that such a read waits, through that kernel, for no write to another object.
inline constexpr llvm::StringLiteral betweenKernelsScope = "kernels";

[[nodiscard]] inline bool isBetweenKernels(const llvm::Instruction &access) {
  const std::optional<llvm::SyncScope::ID> scope = llvm::getAtomicSyncScopeID(&access);
  return scope && access.getContext().getSyncScopeName(*scope) == betweenKernelsScope;
}

/// Whether that promise lets one lane's `read` wait for another's `write`.
[[nodiscard]] inline bool scopesAllowWait(const llvm::Instruction &read,
                                          const llvm::Instruction &write) {
  const auto objectOf = [](const llvm::Instruction &access) {
    return llvm::getUnderlyingObject(llvm::MemoryLocation::get(&access).Ptr);
  };
  return !isBetweenKernels(write) && (!isBetweenKernels(read) || objectOf(read) == objectOf(write));
}

} // namespace heddle
