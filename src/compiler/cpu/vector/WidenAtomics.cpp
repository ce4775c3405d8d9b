// Widens atomic updates. Lanes take their turns in ascending order.
//
// One worker runs a whole block, so an update of shared memory is a plain load and store. Where
// all lanes update one address, the warp makes one atomic update in all.

#include "compiler/cpu/Lowering.h"
#include "compiler/cpu/vector/LaneScalars.h"
#include "compiler/cpu/vector/Widener.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr unsigned maxUnrolledLanes = 1024;

Intrinsic::ID reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return Intrinsic::vector_reduce_add;
  case AtomicRMWInst::And:
    return Intrinsic::vector_reduce_and;
  case AtomicRMWInst::Or:
    return Intrinsic::vector_reduce_or;
  case AtomicRMWInst::Xor:
    return Intrinsic::vector_reduce_xor;
  case AtomicRMWInst::Max:
    return Intrinsic::vector_reduce_smax;
  case AtomicRMWInst::Min:
    return Intrinsic::vector_reduce_smin;
  case AtomicRMWInst::UMax:
    return Intrinsic::vector_reduce_umax;
  case AtomicRMWInst::UMin:
    return Intrinsic::vector_reduce_umin;
  default:
    return Intrinsic::not_intrinsic;
  }
}

/// Returns the old value.
Value *updatePlainly(IRBuilderBase &builder, AtomicRMWInst::BinOp operation, Value *address,
                     Value *operand) {
  Value *old = builder.CreateLoad(operand->getType(), address);
  builder.CreateStore(buildAtomicRMWValue(operation, builder, old, operand), address);
  return old;
}

/// Replaces the atomic instruction that the builder has just appended.
Value *makePlain(LaneBuilder &builder, Instruction *atomic) {
  Value *result = nullptr;
  if (auto *update = dyn_cast<AtomicRMWInst>(atomic)) {
    result = updatePlainly(builder, update->getOperation(), update->getPointerOperand(),
                           update->getValOperand());
  } else {
    auto *swap = cast<AtomicCmpXchgInst>(atomic);
    auto [old, matched] =
        buildCmpXchgValue(builder, swap->getPointerOperand(), swap->getCompareOperand(),
                          swap->getNewValOperand(), swap->getAlign());
    result = builder.join(swap->getType(), {old, matched});
  }
  atomic->eraseFromParent();
  return result;
}

bool isShared(const Instruction &atomic) {
  return atomic.getOperand(0)->getType()->getPointerAddressSpace() == space::shared;
}

} // namespace

void Widener::widenAtomic(Instruction &atomic) {
  auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  const bool hasOneAddress = update && isUniform(update->getPointerOperand());
  if (hasOneAddress && (reduceAtomic(*update) || scanAtomic(*update)))
    return;
  if (isShared(atomic) || hasOneAddress)
    remark(atomic,
           hasOneAddress
               ? "this atomic update runs lane by lane, as each lane's result depends on the last"
               : "this atomic update runs lane by lane, as lanes may have the same address");
  if (update && !hasOneAddress && isShared(atomic) && isFull(mask) && atomic.use_empty() &&
      !atomic.getType()->isVectorTy() && gatheredLanes + builder.lanes <= maxUnrolledLanes) {
    gatheredLanes += builder.lanes;
    updateInEachLane(*update);
  } else if (isShared(atomic)) {
    defineFromParts(
        &atomic, laneByLane(atomic, [&](Instruction *copy) { return makePlain(builder, copy); }));
  } else if (hasOneAddress && !atomic.getType()->isVectorTy()) {
    combineAtomic(*update);
  } else {
    remark(
        atomic,
        isDeferred(atomic)
            ? "each lane in turn adds to its worker's own tally of this counter"
            : "each lane makes its own atomic update, which takes a locked instruction on the CPU");
    defineFromParts(&atomic, laneByLane(atomic));
  }
}

/// Where nobody wants the old value, integer operands can be reduced first.
bool Widener::reduceAtomic(AtomicRMWInst &atomic) {
  const Intrinsic::ID reduction = reductionFor(atomic.getOperation());
  if (!atomic.use_empty() || reduction == Intrinsic::not_intrinsic)
    return false;
  Instruction *once = atomic.clone();
  once->setOperand(0, scalar(atomic.getPointerOperand()));
  once->setOperand(1, reduceLanes(builder, reduction, vector(atomic.getValOperand()), mask));
  builder.Insert(once);
  if (isShared(atomic))
    makePlain(builder, once);
  return true;
}

/// Lanes that draw numbers from one counter draw them all at once, and share them out.
bool Widener::scanAtomic(AtomicRMWInst &atomic) {
  if (atomic.getOperation() != AtomicRMWInst::Add)
    return false;
  const auto lanes = static_cast<int>(builder.lanes);
  Constant *zeros = Constant::getNullValue(builder.wide(atomic.getType()));
  Value *own = builder.CreateSelect(mask, vector(atomic.getValOperand()), zeros);
  Value *sums = own;
  for (int distance = 1; distance < lanes; distance *= 2)
    sums = builder.CreateAdd(
        sums, builder.CreateShuffleVector(sums, zeros, map_to_vector(seq(lanes), [&](int lane) {
                                            return lane < distance ? lanes : lane - distance;
                                          })));
  Instruction *once = atomic.clone();
  once->setOperand(0, scalar(atomic.getPointerOperand()));
  once->setOperand(1, builder.CreateExtractElement(sums, lanes - 1));
  builder.Insert(once);
  Value *first = isShared(atomic) ? makePlain(builder, once) : once;
  defineFromParts(&atomic, {builder.CreateAdd(builder.splat(first), builder.CreateSub(sums, own))});
  return true;
}

/// For a full warp in shared memory, with no loop round it.
void Widener::updateInEachLane(AtomicRMWInst &atomic) {
  const LaneScalars addressOf = addressesOf(builder, vector(atomic.getPointerOperand()), mask);
  const LaneScalars operandOf = scalarsOf(builder, vector(atomic.getValOperand()), mask);
  for (const unsigned lane : seq(builder.lanes)) {
    Value *address = addressOf(lane);
    updatePlainly(builder, atomic.getOperation(), address, operandOf(lane));
  }
}

/// The lanes update a copy in turn, and one compare-and-swap publishes the outcome.
void Widener::combineAtomic(AtomicRMWInst &atomic) {
  Type *type = atomic.getType();
  Type *word = builder.getIntNTy(atomic.getDataLayout().getTypeSizeInBits(type));
  Value *address = scalar(atomic.getPointerOperand());
  Value *operands = vector(atomic.getValOperand());
  Value *copy = builder.createScratch(word);

  BasicBlock *attempt = builder.createBlock("attempt");
  builder.CreateBr(attempt);
  builder.SetInsertPoint(attempt);
  LoadInst *found = builder.CreateAlignedLoad(word, address, atomic.getAlign());
  found->setAtomic(AtomicOrdering::Monotonic);
  builder.CreateStore(found, copy);
  Parts olds = builder.forEachLane(mask, operands, [&](ArrayRef<Value *> scalars, Value *) {
    Value *old = updatePlainly(builder, atomic.getOperation(), copy, scalars.front());
    return atomic.use_empty() ? Parts() : Parts{old};
  });
  Value *swap =
      builder.CreateAtomicCmpXchg(address, found, builder.CreateLoad(word, copy), atomic.getAlign(),
                                  atomic.getOrdering(), AtomicOrdering::Monotonic);
  BasicBlock *published = builder.createBlock("published");
  builder.CreateCondBr(builder.CreateExtractValue(swap, 1), published, attempt);
  builder.SetInsertPoint(published);
  defineFromParts(&atomic, olds);
}

} // namespace heddle
