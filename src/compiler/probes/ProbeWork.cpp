// Gives each basic block a probe, and charges the block's instructions to it, line by line. A
// conditional branch gets another, which tells when a warp's lanes part.
//
// Before:
//   %s = call float @llvm.fma.f32(float %a, float %b, float %c)
//   br i1 %more, label %loop, label %done
// After (with the charges 2 Instruction, 2 Fp32 and 1 Branch for site 0):
//   call i1 @heddle.probe.run(site 0: Pass)
//   %s = call float @llvm.fma.f32(float %a, float %b, float %c)
//   call i1 @heddle.probe.run(site 1: Part, offset: %more)
//   br i1 %more, label %loop, label %done
//
// Needs: no switches.

#include "compiler/Vectors.h"
#include "compiler/probes/Counts.h"
#include "compiler/transform/Transforms.h"
#include "kernel/MatrixForm.h"
#include "kernel/Spelling.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace heddle {
namespace {

using probe::Work;

/// What one lane does for an instruction.
struct Effort {
  unsigned instructions = 0;
  Work work = Work::Instruction;
  unsigned amount = 0;
};

Effort forEachElement(const Type *type, Work work) {
  return {lengthOf(type), work, lengthOf(type)};
}

Effort ofReals(const Type *type, unsigned operations) {
  const unsigned count = lengthOf(type);
  if (type->getScalarSizeInBits() == 16) // Two share an instruction.
    return {static_cast<unsigned>(divideCeil(count, 2)), Work::Fp16, count * operations};
  return {count, type->getScalarSizeInBits() == 64 ? Work::Fp64 : Work::Fp32, count * operations};
}

Effort ofOperation(const CallInst &call, Operation operation) {
  switch (operation) {
  case Operation::MatrixProduct:
  case Operation::MatrixSparseProduct:
  case Operation::TileProduct: {
    const MatrixForm form(variantOf(call));
    const unsigned operations = (operation == Operation::MatrixSparseProduct ? 1 : 2) * form.m *
                                form.n * form.k / form.teamLanes();
    return {1, Work::Matrix, operations};
  }
  case Operation::Barrier:
  case Operation::BarrierCount:
  case Operation::NamedBarrier:
  case Operation::NamedBarrierCount:
  case Operation::NamedBarrierArrive:
  case Operation::PhaseArrive:
  case Operation::PhaseArriveEarly:
    return {1, Work::Barrier, 1};
  default:
    return effectsOf(operation) == Effects::Exchanges ? Effort{1, Work::Exchange, 1} : Effort{1};
  }
}

Effort ofCall(const CallInst &call) {
  if (const std::optional<Operation> operation = operationOf(&call))
    return ofOperation(call, *operation);
  if (const MDNode *node = call.getCalledFunction()->getMetadata(Spelling::mark))
    return {1, Spelling::of(*node).work, Spelling::of(*node).amount};
  switch (call.getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
    return isFromLibrary(*call.getCalledFunction()) ? Effort{1, Work::Special, 1} : Effort{1};
  case Intrinsic::fma:
    return ofReals(call.getType(), 2);
  case Intrinsic::sqrt:
    return forEachElement(call.getType(), Work::Special);
  case Intrinsic::fabs: // Like a negation, it is a part of the instruction that uses it.
    return {};
  default:
    if (cast<IntrinsicInst>(call).isAssumeLikeIntrinsic())
      return {};
    return call.getType()->isIntOrIntVectorTy() ? forEachElement(call.getType(), Work::Integer)
                                                : Effort{lengthOf(call.getType())};
  }
}

Effort effortOf(const Instruction &instruction) {
  if (isOperand(instruction))
    return {};
  Type *type = instruction.getType();
  switch (instruction.getOpcode()) {
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
    return ofReals(type, 1);
  case Instruction::FDiv:
    return forEachElement(type, Work::Special);
  case Instruction::FPExt:
  case Instruction::FPTrunc:
  case Instruction::FPToSI:
  case Instruction::FPToUI:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return forEachElement(type, Work::Conversion);
  case Instruction::FCmp:
  case Instruction::Select:
    return {lengthOf(type)};
  case Instruction::ICmp:
    return forEachElement(type, Work::Integer);
  case Instruction::GetElementPtr: // An access adds a constant itself.
    return cast<GetElementPtrInst>(instruction).hasAllConstantIndices()
               ? Effort{}
               : forEachElement(type, Work::Integer);
  case Instruction::Br:
    return cast<BranchInst>(instruction).isConditional() ? Effort{1, Work::Branch, 1} : Effort{};
  case Instruction::Call:
    return ofCall(cast<CallInst>(instruction));
  default:
    if (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)))
      return forEachElement(type, Work::Division);
    if (instruction.isBinaryOp())
      return forEachElement(type, Work::Integer);
    return {instruction.mayReadOrWriteMemory() ? 1U : 0U};
  }
}

void probeBlock(BasicBlock &block, ProbeTable &table) {
  SmallMapVector<std::pair<std::uint32_t, Work>, std::uint32_t, 16> amounts;
  for (const Instruction &instruction : block) {
    const Effort effort = effortOf(instruction);
    if (effort.instructions == 0)
      continue;
    const std::uint32_t frame = table.addLineOf(instruction);
    amounts[{frame, Work::Instruction}] += effort.instructions;
    if (effort.amount != 0)
      amounts[{frame, effort.work}] += effort.amount;
  }
  if (amounts.empty())
    return;
  ProbeBuilder builder(&*block.getFirstNonPHIOrDbgOrAlloca(), table);
  const std::uint32_t site = builder.count({.event = probe::Event::Pass});
  for (const auto &[key, amount] : amounts)
    table.charges.push_back({site, key.first, key.second, amount});

  if (auto *branch = dyn_cast<BranchInst>(block.getTerminator()); branch && branch->isConditional())
    table.charges.push_back(
        {ProbeBuilder(branch, table)
             .count({.event = probe::Event::Part}, {.offset = branch->getCondition()}),
         table.addLineOf(*branch), Work::Site, 1});
}

} // namespace

void probeWork(Function &function, ProbeTable &table) {
  for (BasicBlock &block : function)
    if (!retriesUpdate(block))
      probeBlock(block, table);
}

} // namespace heddle
