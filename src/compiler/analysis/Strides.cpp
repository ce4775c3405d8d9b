#include "compiler/analysis/Strides.h"

#include "kernel/KernelForm.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace heddle {

bool isGlobal(const Value *address) {
  return address->getType()->getPointerAddressSpace() == space::global;
}

Value *addressOfRow(Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  const bool stores = isa<StoreInst>(instruction) || id == Intrinsic::masked_store;
  if (!stores && !isa<LoadInst>(instruction) && id != Intrinsic::masked_load)
    return nullptr;
  Value *address = instruction.getOperand(stores ? 1 : 0);
  const bool isRow = (stores ? instruction.getOperand(0) : &instruction)->getType()->isVectorTy();
  return isRow && isGlobal(address) ? address : nullptr;
}

bool strides(Instruction &instruction, const Loop &loop, unsigned lanes,
             ScalarEvolution &evolution) {
  Value *address = addressOfRow(instruction);
  return address && SCEVExprContains(evolution.getSCEV(address), [&](const SCEV *part) {
           const auto *walk = dyn_cast<SCEVAddRecExpr>(part);
           if (!walk || walk->getLoop() != &loop)
             return false;
           // It counts elements, or bytes.
           const auto *step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
           return !step ||
                  step->getAPInt().abs().ugt(walk->getType()->isPointerTy() ? 8 * lanes : lanes);
         });
}

} // namespace heddle
