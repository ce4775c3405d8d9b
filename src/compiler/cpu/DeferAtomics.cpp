// Lets a worker add up its additions to a counter that the kernel never reads, and make them later
// as one. Workers would otherwise pass the counter's cache line to and fro for each.
//
// Before (no other access uses %p's buffer, and nothing is published):
//   atomicrmw add ptr %p, i32 %v monotonic
// After (see abi::Tally):
//   if (tallies[slot of %p].key == %p) tallies[slot of %p].amount += %v
//   else services.tally(%p, %v)
//
// Integers only: a sum of floats depends on its order.

#include "compiler/analysis/Buffers.h"
#include "compiler/cpu/ContextBuilder.h"
#include "compiler/cpu/Lowering.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral deferredMark = "heddle.deferred";

bool onlyAdds(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->use_empty() && !update->isVolatile() &&
         update->getOrdering() == AtomicOrdering::Monotonic &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
         (update->getType()->isIntegerTy(32) || update->getType()->isIntegerTy(64));
}

/// Whether nothing outside the block can tell that it has happened, and it reads no buffer.
bool staysInBlock(const Instruction &instruction) {
  if (const std::optional<Operation> operation = operationOf(&instruction))
    return isBarrier(instruction) || effectsOf(*operation) == Effects::Exchanges ||
           effectsOf(*operation) == Effects::Pure || operation == Operation::WarpSync;
  if (const auto *fence = dyn_cast<FenceInst>(&instruction))
    return fence->getContext().getSyncScopeName(fence->getSyncScopeID()) == "block";
  if (const auto place = MemoryLocation::getOrNone(&instruction))
    return is_contained({space::shared, space::constant, space::local},
                        place->Ptr->getType()->getPointerAddressSpace()) ||
           isa<AllocaInst>(getUnderlyingObject(place->Ptr));
  return !instruction.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&instruction);
}

bool isOrdered(const Instruction &access) {
  const auto *store = dyn_cast<StoreInst>(&access);
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  const auto *swap = dyn_cast<AtomicCmpXchgInst>(&access);
  return (store && isStrongerThanMonotonic(store->getOrdering())) ||
         (update && isStrongerThanMonotonic(update->getOrdering())) ||
         (swap && isStrongerThanMonotonic(swap->getSuccessOrdering()));
}

void defer(AtomicRMWInst &update) {
  ContextBuilder builder(&update);
  Type *word = builder.getInt64Ty();
  Value *amount = builder.CreateZExt(update.getValOperand(), word);
  if (update.getOperation() == AtomicRMWInst::Sub)
    amount = builder.CreateNeg(amount);
  Value *key = builder.CreateOr(builder.CreatePtrToInt(update.getPointerOperand(), word),
                                update.getType() == word ? abi::Tally::wide : 0);
  Value *tally =
      builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), sizeof(abi::Tally)),
                        builder.read(offsetof(abi::BlockContext, tallies), builder.getPtrTy()),
                        builder.CreateAnd(builder.CreateLShr(key, 2), abi::Tally::slots - 1));

  Instruction *known = nullptr;
  Instruction *unknown = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(builder.CreateLoad(word, tally), key),
                                update.getIterator(), &known, &unknown,
                                MDBuilder(builder.getContext()).createBranchWeights(15, 1));
  builder.SetInsertPoint(known);
  Value *sum = builder.CreatePtrAdd(tally, builder.getInt64(offsetof(abi::Tally, amount)));
  builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, sum), amount), sum);
  builder.SetInsertPoint(unknown);
  builder.callService(offsetof(abi::Services, tally), builder.getVoidTy(), {key, amount});
  update.eraseFromParent();
}

} // namespace

void findDeferrableAtomics(Function &kernel) {
  SmallVector<Instruction *> additions;
  // One for each set of buffers.
  SmallDenseMap<const MDNode *, const Instruction *> others;
  for (Instruction &instruction : instructions(kernel)) {
    if (staysInBlock(instruction))
      continue;
    const MDNode *buffers = instruction.getMetadata(LLVMContext::MD_alias_scope);
    if (!buffers || isOrdered(instruction))
      return;
    if (onlyAdds(instruction))
      additions.push_back(&instruction);
    else
      others[buffers] = &instruction;
  }
  for (Instruction *addition : additions)
    if (all_of(others, [&](auto other) { return useDifferentBuffers(*other.second, *addition); }))
      addition->setMetadata(deferredMark, MDNode::get(kernel.getContext(), {}));
}

void deferAtomics(Function &kernel) {
  SmallVector<AtomicRMWInst *> updates;
  for (Instruction &instruction : instructions(kernel))
    if (isDeferred(instruction))
      updates.push_back(cast<AtomicRMWInst>(&instruction));
  for (AtomicRMWInst *update : updates)
    defer(*update);
}

bool isDeferred(const Instruction &atomic) {
  return isa<AtomicRMWInst>(atomic) && atomic.hasMetadata(deferredMark);
}

} // namespace heddle
