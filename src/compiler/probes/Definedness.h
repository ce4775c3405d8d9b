// Computes beside each value whether it is undefined. A value that has only been moved has a shadow
// of its own size, with a probe::Undefined in each byte; a computed one has a flag.

#pragma once

#include "compiler/probes/ProbeTable.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace heddle {

class Definedness {
public:
  /// `sources` are the instructions that will be given to `define`, and the shuffles.
  explicit Definedness(llvm::ArrayRef<llvm::Instruction *> sources);

  /// An integer, or a vector of them, of that size. Null for a type that only has a flag.
  [[nodiscard]] static llvm::Type *shadowTypeOf(llvm::Type *type);
  [[nodiscard]] static llvm::Constant *fill(llvm::Type *shadowType, probe::Undefined state);

  // An instruction's operands must come to these two before it does, but for a phi's.
  void define(llvm::Value *value, llvm::Value *shadow);
  void propagate(llvm::Instruction &instruction);
  /// Completes the phis.
  void finish();

  /// Null if the value is always defined.
  llvm::Value *flagOf(llvm::Value *value);
  llvm::Value *shadowOf(llvm::Value *value);
  llvm::Value *shadowOrZeroOf(llvm::Value *value);

private:
  struct State {
    llvm::Value *shadow = nullptr;
    llvm::Value *flag = nullptr;
    /// The flags that `flag` is the union of, while they are few.
    llvm::SmallSetVector<llvm::Value *, 4> causes;
  };

  llvm::Value *move(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);
  llvm::Value *moveBits(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);
  llvm::Value *flagOrFalseOf(llvm::Value *value);
  State compute(llvm::IRBuilderBase &builder, llvm::Instruction &instruction);

  llvm::DenseSet<const llvm::Value *> mayBeUndefined;
  llvm::DenseSet<const llvm::Value *> mayBeMoved;
  llvm::DenseMap<const llvm::Value *, State> states;
  llvm::SmallVector<std::pair<llvm::PHINode *, llvm::PHINode *>> phis;
};

} // namespace heddle
