// A language whose programs never see the windows of the address spaces may do without them. In its
// modules a pointer as an integer is the host's address in every space, so a null one is 0.

#pragma once

#include <llvm/IR/Module.h>

namespace heddle {

inline constexpr llvm::StringLiteral flatAddressesFlag = "heddle.flat-addresses";

inline void setFlatAddresses(llvm::Module &code) {
  code.setModuleFlag(llvm::Module::Max, flatAddressesFlag, 1U);
}

[[nodiscard]] inline bool hasFlatAddresses(const llvm::Module &code) {
  return code.getModuleFlag(flatAddressesFlag) != nullptr;
}

} // namespace heddle
