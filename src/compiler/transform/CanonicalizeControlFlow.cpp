// Gives a function the form that BlockOrder and Schedule need:
//
//   - its blocks end in br, ret or unreachable, and all can be reached;
//   - it has at most one ret, and a thread that exits from the kernel itself goes there;
//   - each loop has one header, a preheader, exit blocks of its own, and one latch that does
//     nothing but go round;
//   - a value leaves its loop only through a phi in an exit block.

#include "compiler/Optimize.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace heddle {

void canonicalizeControlFlow(Function &function) {
  if (isKernel(function)) {
    for (CallInst *exit : callsOf(function, Operation::Exit)) {
      BasicBlock *block = exit->getParent();
      block->splitBasicBlock(exit);
      ReplaceInstWithInst(block->getTerminator(), ReturnInst::Create(function.getContext()));
    }
  }
  removeUnreachableBlocks(function);
  transformForGpu(function, "lower-switch,mergereturn,fix-irreducible,loop-simplify");

  for (BasicBlock &block : function) {
    auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch && branch->isConditional() && branch->getSuccessor(0) == branch->getSuccessor(1))
      ConstantFoldTerminator(&block);
  }

  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    SplitBlockPredecessors(loop->getHeader(), loop->getLoopLatch(), ".again", &dominators, &loops);
  transformForGpu(function, "lcssa");
}

} // namespace heddle
