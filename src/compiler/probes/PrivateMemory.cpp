#include "compiler/probes/PrivateMemory.h"

#include "compiler/probes/Probes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace heddle {
namespace {

struct Uses {
  bool escapes = false;
  SmallVector<Instruction *> writes;
  SmallVector<Instruction *> lifetimes;
};

Uses usesOf(AllocaInst &object) {
  Uses uses;
  SmallSetVector<Value *, 16> addresses;
  addresses.insert(&object);
  for (unsigned next = 0; next < addresses.size(); ++next) {
    for (Use &use : addresses[next]->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        addresses.insert(user);
      else if (user->isLifetimeStartOrEnd())
        uses.lifetimes.push_back(user);
      else if ((isa<StoreInst>(user) && use.getOperandNo() == 1) ||
               (isa<MemIntrinsic>(user) && use.getOperandNo() == 0))
        uses.writes.push_back(user);
      else if (!isa<LoadInst, ICmpInst, MemIntrinsic>(user))
        uses.escapes = true;
    }
  }
  for (Value *address : addresses)
    if (isa<PHINode, SelectInst>(address))
      uses.escapes |= any_of(cast<Instruction>(address)->operands(), [&](Value *other) {
        return other->getType()->isPointerTy() && !addresses.contains(other);
      });
  return uses;
}

/// A structure that the kernel takes by value and never changes needs no copy in each thread.
bool readInPlace(AllocaInst &object, const Uses &uses) {
  auto *copy = uses.writes.size() == 1 ? dyn_cast<MemCpyInst>(uses.writes.front()) : nullptr;
  if (!copy || uses.escapes || !isKernel(*object.getFunction()) || copy->getRawDest() != &object ||
      !copy->getParent()->isEntryBlock() ||
      !isa<Argument>(getUnderlyingObject(copy->getSource())) ||
      copy->getLengthInBytes() != object.getAllocationSize(object.getDataLayout())->getFixedValue())
    return false;
  APInt offset(64, 0);
  Value *arguments =
      copy->getRawSource()->stripAndAccumulateConstantOffsets(object.getDataLayout(), offset, true);
  if (!isa<Argument>(arguments))
    return false;
  IRBuilder<> builder(&object);
  Value *original = builder.CreateAddrSpaceCast(
      builder.CreatePtrAdd(arguments, builder.getInt(offset)), object.getType());
  copy->eraseFromParent();
  for (Instruction *lifetime : uses.lifetimes)
    lifetime->eraseFromParent();
  replaceInstruction(object, original);
  return true;
}

} // namespace

PrivateMemory::PrivateMemory(Function &function, bool hasShadows) {
  SmallVector<AllocaInst *> objects;
  for (Instruction &instruction : instructions(function))
    if (auto *object = dyn_cast<AllocaInst>(&instruction))
      (object->isStaticAlloca() ? objects : escapingObjects).push_back(object);

  for (AllocaInst *object : objects) {
    const Uses uses = usesOf(*object);
    if (readInPlace(*object, uses))
      continue;
    if (uses.escapes)
      escapingObjects.push_back(object);
    AllocaInst *twin = nullptr;
    if (hasShadows && !uses.escapes) {
      IRBuilder<> builder(object);
      twin = twins[object] = builder.Insert(cast<AllocaInst>(object->clone()), "shadow");
      allTwins.insert(twin);
      builder.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      if (!twin->comesBefore(&*builder.GetInsertPoint()))
        builder.SetInsertPoint(object);
      builder.CreateMemSet(twin, builder.getInt8(probe::Defined),
                           *object->getAllocationSize(function.getDataLayout()), twin->getAlign());
    }
    for (Instruction *write : uses.writes) {
      auto *copy = dyn_cast<MemCpyInst>(write);
      APInt offset(64, 0);
      if (!copy || !unsetContentsAt(copy->getRawSource()) ||
          copy->getRawDest()->stripAndAccumulateConstantOffsets(function.getDataLayout(), offset,
                                                                true) != object)
        continue;
      if (twin) {
        IRBuilder<> builder(copy);
        builder.CreateMemSet(builder.CreatePtrAdd(twin, builder.getInt(offset)),
                             builder.getInt8(probe::OnChip), copy->getLength(),
                             copy->getDestAlign());
        unset.insert(object);
      }
      copy->eraseFromParent();
    }
  }
}

} // namespace heddle
