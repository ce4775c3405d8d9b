// Does gathers and scatters with scalar accesses, on CPUs where those are faster or are all that
// there is. LLVM's own expansion branches on each lane, and takes each address from a register.
//
// Before:
//   %p = getelementptr float, ptr %base, (sext <32 x i32> %i)
//   %v = masked.gather %p, %mask
// After (an inactive lane repeats the last active one's access, which is harmless):
//   store (select %mask, %i, splat(last active %i)), ptr %table
//   %v.0 = load float, (%base + sext (load i32, %table[0]))
//   ...
//
// Needs: masks that have at least one lane, as the vectoriser's do.

#include "compiler/Vectors.h"
#include "compiler/cpu/Lowering.h"
#include "compiler/cpu/vector/LaneScalars.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace heddle {

void expandGathers(Function &function, const Machine &machine, Choices &choices) {
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *access = dyn_cast<IntrinsicInst>(&instruction);
    const Intrinsic::ID id = access ? access->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (id != Intrinsic::masked_gather && id != Intrinsic::masked_scatter)
      continue;
    const unsigned addressIndex = id == Intrinsic::masked_gather ? 0 : 1;
    Type *type = addressIndex == 0 ? access->getType() : access->getOperand(0)->getType();
    const unsigned bytes = function.getDataLayout().getTypeStoreSize(type->getScalarType());
    Value *addresses = access->getOperand(addressIndex);
    const bool isCached = is_contained({space::shared, space::constant},
                                       addresses->getType()->getPointerAddressSpace());
    if (machine.hasGather(bytes) &&
        machine.hasFastGather(bytes, isCached) != choices.departs(Departure::OtherGathers))
      continue;

    const Align alignment = access->getParamAlign(addressIndex).valueOrOne();
    Value *mask = access->getOperand(addressIndex + 1);
    LaneBuilder builder(function, lengthOf(type));
    builder.SetInsertPoint(access);
    const LaneScalars addressOf = addressesOf(builder, addresses, mask);
    if (id == Intrinsic::masked_gather) {
      // LLVM may have folded a blend into the gather.
      Value *result = gatherScalars(builder, addressOf, type->getScalarType(), alignment);
      if (!isa<UndefValue>(access->getOperand(2)))
        result = builder.CreateSelect(mask, result, access->getOperand(2));
      access->replaceAllUsesWith(result);
    } else {
      scatterScalars(builder, addressOf, scalarsOf(builder, access->getOperand(0), mask),
                     alignment);
    }
    access->eraseFromParent();
    unused.emplace_back(addresses);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace heddle
