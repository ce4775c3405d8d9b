// The functions that construct and destroy a module's variables.

#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <map>

namespace heddle {

/// The functions of llvm.global_ctors or llvm.global_dtors, by their priority.
[[nodiscard]] inline llvm::SmallVector<llvm::Function *> functionsListedIn(const llvm::Module &code,
                                                                           llvm::StringRef name) {
  std::multimap<std::uint64_t, llvm::Function *> entries;
  if (const llvm::GlobalVariable *list = code.getNamedGlobal(name))
    for (const llvm::Value *entry : list->getInitializer()->operand_values())
      if (const auto *fields = dyn_cast<llvm::ConstantStruct>(entry))
        if (auto *function = dyn_cast<llvm::Function>(fields->getOperand(1)->stripPointerCasts()))
          entries.emplace(fields->getOperand(0)->getUniqueInteger().getZExtValue(), function);
  return to_vector(llvm::make_second_range(entries));
}

} // namespace heddle
