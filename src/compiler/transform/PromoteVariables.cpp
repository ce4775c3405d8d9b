// Turns a pass's own variables into registers.
//
// Before:
//   then: store %a, %v
//   else: store %b, %v
//   join: %x = load %v
// After:
//   join: %x = phi [%a, %then], [%b, %else]
//
// LLVM's usual way visits all later blocks for each variable. Where there are many of both, this
// searches back from the loads instead, and so visits only the blocks in which a variable is live.

#include "compiler/transform/Transforms.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace heddle {

void promoteVariables(Function &function, ArrayRef<AllocaInst *> variables) {
  constexpr std::size_t fewBlocks = 500;
  if (function.size() <= fewBlocks) {
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
    return;
  }
  for (AllocaInst *variable : variables) {
    const SmallVector<Instruction *> accesses(map_range(variable->users(), CastTo<Instruction>));
    SSAUpdater updater;
    if (!accesses.empty())
      LoadAndStorePromoter(SmallVector<const Instruction *>(accesses.begin(), accesses.end()),
                           updater, variable->getName())
          .run(accesses);
    variable->eraseFromParent();
  }
}

} // namespace heddle
