// Gives a private object a twin that holds its shadow. Both then go to registers together.

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace heddle {

class PrivateMemory {
public:
  /// Makes the twins, and moves what markSource said of unset variables into them.
  PrivateMemory(llvm::Function &function, bool hasShadows);

  /// Null if its address goes where the compiler cannot follow. It then counts as defined.
  [[nodiscard]] llvm::AllocaInst *twinOf(const llvm::Value *object) const {
    return twins.lookup(object);
  }
  [[nodiscard]] bool isTwin(const llvm::Value *object) const { return allTwins.contains(object); }
  /// Whether it begins with no value.
  [[nodiscard]] bool beginsUnset(const llvm::Value *object) const { return unset.contains(object); }
  /// Those that a pointer of unknown origin may reach.
  [[nodiscard]] llvm::ArrayRef<llvm::AllocaInst *> escaping() const { return escapingObjects; }

private:
  llvm::DenseMap<const llvm::Value *, llvm::AllocaInst *> twins;
  llvm::SmallPtrSet<const llvm::Value *, 8> allTwins;
  llvm::SmallPtrSet<const llvm::Value *, 8> unset;
  llvm::SmallVector<llvm::AllocaInst *> escapingObjects;
};

} // namespace heddle
