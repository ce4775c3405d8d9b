// Skips the atomic updates that would change nothing, as most of a minimum's do. A read leaves the
// cache line with the other workers, and takes no lock.
//
// Before:
//   %old = atomicrmw min ptr %p, i32 %v monotonic
//   atomicrmw add ptr %q, i32 %w monotonic
// After:
//   %old = load atomic i32, ptr %p
//   if (min(%old, %v) != %old) %old = atomicrmw min ptr %p, i32 %v monotonic
//   if (%w != 0) atomicrmw add ptr %q, i32 %w monotonic
//
// Leaves: code with a release fence, which orders a later update but not a later load.

#include "compiler/cpu/Lowering.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace heddle {
namespace {

void skipIfIdle(AtomicRMWInst &update) {
  using enum AtomicRMWInst::BinOp;
  IRBuilder<> builder(&update);
  LoadInst *found = nullptr;
  Value *changes = nullptr;
  if (is_contained({Min, Max, UMin, UMax, And, Or}, update.getOperation())) {
    found =
        builder.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
    found->setAtomic(AtomicOrdering::Monotonic);
    changes = builder.CreateICmpNE(
        buildAtomicRMWValue(update.getOperation(), builder, found, update.getValOperand()), found);
  } else if (update.getOperation() == Add && update.use_empty() &&
             !isa<Constant>(update.getValOperand())) {
    changes = builder.CreateIsNotNull(update.getValOperand());
  } else {
    return;
  }

  BasicBlock *before = update.getParent();
  Instruction *needed =
      SplitBlockAndInsertIfThen(builder.CreateFreeze(changes), update.getIterator(), false);
  update.moveBefore(needed->getIterator());
  if (update.use_empty())
    return;
  PHINode *old = PHINode::Create(update.getType(), 2, "old", needed->getSuccessor(0)->begin());
  update.replaceAllUsesWith(old);
  old->addIncoming(found, before);
  old->addIncoming(&update, update.getParent());
}

} // namespace

void skipIdleAtomics(llvm::Module &code) {
  SmallVector<AtomicRMWInst *> updates;
  for (Function &function : code) {
    for (Instruction &instruction : instructions(function)) {
      if (auto *fence = dyn_cast<FenceInst>(&instruction);
          fence && fence->getSyncScopeID() != SyncScope::SingleThread &&
          fence->getOrdering() != AtomicOrdering::SequentiallyConsistent)
        return;
      if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
          update && update->getOrdering() == AtomicOrdering::Monotonic && !update->isVolatile() &&
          update->getType()->isIntegerTy())
        updates.push_back(update);
    }
  }
  for (AtomicRMWInst *update : updates)
    skipIfIdle(*update);
}

} // namespace heddle
