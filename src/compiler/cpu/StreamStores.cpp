// Writes results past the cache, where a launch has more data than that holds. A plain store first
// reads its line from memory, only to overwrite it.
//
// Before:
//   store <16 x float> %v, ptr addrspace(1) %p, align 4
// After:
//   if (%p is a multiple of 64) store <16 x float> %v, ptr addrspace(1) %p, align 64, !nontemporal
//   else the same as before
//
// Needs: vectors that are split into registers. LLVM's optimiser would join the two stores again.
// Leaves: arrays that the kernel reads too, and kernels that publish data before they end, as only
// the worker's fence after a job puts such stores in order.

#include "compiler/analysis/Polling.h"
#include "compiler/analysis/Strides.h"
#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr std::size_t maxStores = 256;

/// The plain stores to arrays in global memory that are not read.
SmallVector<StoreInst *> findResults(Function &kernel) {
  SmallPtrSet<const Value *, 8> read;
  SmallVector<StoreInst *> stores;
  for (Instruction &instruction : instructions(kernel)) {
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      read.insert(getUnderlyingObject(load->getPointerOperand()));
    else if (auto *store = dyn_cast<StoreInst>(&instruction);
             store && store->isSimple() && isGlobal(store->getPointerOperand()))
      stores.push_back(store);
  }
  erase_if(stores, [&](const StoreInst *store) {
    return read.contains(getUnderlyingObject(store->getPointerOperand()));
  });
  return stores;
}

bool mayPublish(const Instruction &instruction) {
  return isSynchronizingAccess(instruction) || isa<FenceInst>(instruction) ||
         operationOf(&instruction) == Operation::Enqueue;
}

void stream(StoreInst &store, unsigned bytes) {
  IRBuilder<> builder(&store);
  // Neighbouring registers share one test.
  APInt offset(64, 0);
  Value *base = store.getPointerOperand()->stripAndAccumulateConstantOffsets(store.getDataLayout(),
                                                                             offset, true);
  Value *rest = builder.CreateAnd(builder.CreatePtrToInt(base, builder.getInt64Ty()), bytes - 1);
  Instruction *aligned = nullptr;
  Instruction *otherwise = nullptr;
  SplitBlockAndInsertIfThenElse(
      builder.CreateICmpEQ(rest, builder.getInt64(-offset.getZExtValue() & (bytes - 1))),
      store.getIterator(), &aligned, &otherwise);
  store.moveBefore(otherwise->getIterator());
  builder.SetInsertPoint(aligned);
  builder.CreateAlignedStore(store.getValueOperand(), store.getPointerOperand(), Align(bytes))
      ->setMetadata(LLVMContext::MD_nontemporal,
                    MDNode::get(store.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
}

} // namespace

bool mayStreamStores(Function &kernel) {
  return !findResults(kernel).empty() && none_of(*kernel.getParent(), [](Function &function) {
    return any_of(instructions(function), mayPublish);
  });
}

void streamStores(Function &kernel, const Machine &machine) {
  SmallVector<StoreInst *> stores = findResults(kernel);
  erase_if(stores, [&](const StoreInst *store) {
    Type *type = store->getValueOperand()->getType();
    return !type->isVectorTy() ||
           store->getDataLayout().getTypeStoreSize(type) % machine.vectorBytes() != 0;
  });
  if (stores.size() > maxStores)
    return;
  for (StoreInst *store : stores)
    stream(*store, machine.vectorBytes());
}

} // namespace heddle
