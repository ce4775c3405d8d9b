// Decides who keeps the named barriers. Where the whole block waits at each, their numbers do not
// matter, and they are plain barriers. Otherwise the runtime keeps them all, the plain ones as
// number 0, and each warp needs a fiber.
//
// Before:
//   call void @heddle.named.barrier.arrive(i32 1, i32 64)
//   call void @heddle.barrier()
// After (number, threads, whether it waits, the warp's votes):
//   call i32 @heddle.barrier.among(i32 1, i32 64, i32 0, i32 0)
//   call i32 @heddle.barrier.among(i32 0, i32 0, i32 1, i32 0)

#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace heddle {
namespace {

bool isNamed(const Instruction &instruction) {
  const auto operation = operationOf(&instruction);
  return operation == Operation::NamedBarrier || operation == Operation::NamedBarrierCount ||
         operation == Operation::NamedBarrierArrive;
}

/// The last operand of a barrier that counts.
Value *voteOf(const CallInst &barrier) {
  return barrier.getType()->isVoidTy() ? nullptr : barrier.getArgOperand(barrier.arg_size() - 1);
}

bool holdsWholeBlock(const CallInst &barrier, const KernelVariant &variant) {
  if (!isNamed(barrier))
    return true;
  // Warps that wait at different numbers are a bug, which a checker has to see.
  if (variant.probes.synchronization)
    return false;
  const auto *threads = dyn_cast<ConstantInt>(barrier.getArgOperand(1));
  return operationOf(&barrier) != Operation::NamedBarrierArrive && threads &&
         (threads->isZero() || threads->equalsInt(alignTo(variant.blockThreads(), abi::warpSize)));
}

void makePlain(CallInst &barrier) {
  IRBuilder<> builder(&barrier);
  Value *vote = voteOf(barrier);
  replaceInstruction(barrier, vote ? createOperation(builder, Operation::BarrierCount, vote)
                                   : createOperation(builder, Operation::Barrier));
}

void handToRuntime(CallInst &barrier) {
  IRBuilder<> builder(&barrier);
  Value *zero = builder.getInt32(0);
  Value *votes = zero;
  if (Value *vote = voteOf(barrier))
    votes = builder.CreateUnaryIntrinsic(
        Intrinsic::ctpop,
        createOperation(builder, Operation::WarpBallot, {builder.getInt32(~0U), vote}));
  const bool waits = operationOf(&barrier) != Operation::NamedBarrierArrive;
  replaceInstruction(barrier, createOperation(builder, Operation::BarrierAmong,
                                              {isNamed(barrier) ? barrier.getArgOperand(0) : zero,
                                               isNamed(barrier) ? barrier.getArgOperand(1) : zero,
                                               builder.getInt32(waits ? 1 : 0), votes}));
}

} // namespace

bool lowerNamedBarriers(llvm::Module &code, const KernelVariant &variant) {
  SmallVector<CallInst *> barriers;
  for (Function &function : code)
    for (Instruction &instruction : instructions(function))
      if (isNamed(instruction) || isBarrier(instruction))
        barriers.push_back(cast<CallInst>(&instruction));

  const bool arePlain =
      all_of(barriers, [&](CallInst *barrier) { return holdsWholeBlock(*barrier, variant); });
  for (CallInst *barrier : barriers) {
    if (!arePlain)
      handToRuntime(*barrier);
    else if (isNamed(*barrier))
      makePlain(*barrier);
  }
  return !arePlain;
}

} // namespace heddle
