// Puts in the values that the variant has fixed. Products have fused by now, so the values have no
// say in the rounding.
//
// Before:
//   %n = load i32, ptr addrspace(4) %arguments
//   %g = call i32 @heddle.grid.size(i32 0)
//   %b = call i32 @heddle.block.id(i32 0)
// After, for an argument of 4096 and a grid of 16:
//   %n = 4096
//   %g = 16
//   %b = call range(i32 0, 16) i32 @heddle.block.id(i32 0)
//
// With the range, LLVM can prove that every thread passes `if (i < n)`.

#include "compiler/analysis/DecisiveValues.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

/// The author of `#pragma unroll` did not reckon with a count that only a launch gives, and it may
/// be thousands. The usual limits on size decide instead.
void dropUnrollRequests(Function &function) {
  DenseMap<MDNode *, MDNode *> replacements;
  for (BasicBlock &block : function) {
    Instruction *branch = block.getTerminator();
    MDNode *loop = branch->getMetadata(LLVMContext::MD_loop);
    if (!loop)
      continue;
    MDNode *&plain = replacements[loop];
    if (!plain)
      plain = makePostTransformationMetadata(
          function.getContext(), loop,
          {"llvm.loop.unroll.enable", "llvm.loop.unroll.full", "llvm.loop.unroll.count"}, {});
    branch->setMetadata(LLVMContext::MD_loop, plain);
  }
}

} // namespace

void specializeArguments(Function &function, const KernelVariant &variant) {
  const auto bitsOf = [&](std::optional<LaunchValue> which) -> std::optional<std::uint64_t> {
    for (const FixedValue &value : variant.fixed)
      if (value.which == which)
        return value.bits;
    return std::nullopt;
  };

  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (const auto bits = bitsOf(launchValueOf(&instruction));
        bits && instruction.getType()->isIntegerTy()) {
      const APInt value = APInt(64, *bits).trunc(instruction.getType()->getIntegerBitWidth());
      replaceInstruction(instruction, ConstantInt::get(instruction.getType(), value));
    }

  for (CallInst *call : callsOf(function, Operation::BlockId)) {
    const auto axis =
        static_cast<std::uint16_t>(cast<ConstantInt>(call->getOperand(0))->getZExtValue());
    const auto blocks = bitsOf(LaunchValue{LaunchValue::Source::GridSize, 4, axis});
    if (blocks == 1U)
      replaceInstruction(*call, ConstantInt::get(call->getType(), 0));
    else if (blocks)
      call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, *blocks)));
  }
  dropUnrollRequests(function);
}

} // namespace heddle
