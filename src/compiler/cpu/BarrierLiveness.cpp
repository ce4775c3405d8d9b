#include "compiler/cpu/BarrierLiveness.h"

#include "compiler/analysis/Schedule.h"
#include "compiler/analysis/ShapeRules.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

/// Whether the instruction gives the same result whenever it has the same operands.
bool isRepeatable(const Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  if (!load)
    return isArithmetic(instruction);
  return load->hasMetadata(LLVMContext::MD_invariant_load) ||
         load->getPointerAddressSpace() == space::constant;
}

bool collectRecomputation(Instruction &value, SmallVector<Instruction *> &steps, int &budget) {
  if (isa<AllocaInst>(value) || is_contained(steps, &value))
    return true;
  // Scalar work is mostly folded into addresses, or hoisted out of the loop over warps.
  budget -= value.getType()->isVectorTy() ? 4 : 1;
  if (budget < 0 || !isRepeatable(value) || value.isIntDivRem())
    return false;
  for (Value *operand : value.operands())
    if (auto *source = dyn_cast<Instruction>(operand);
        source && !collectRecomputation(*source, steps, budget))
      return false;
  steps.push_back(&value);
  return true;
}

} // namespace

const BasicBlock *blockOfUse(const Use &use) {
  const auto *phi = dyn_cast<PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
}

LiveValues findLiveValues(Function &function, ArrayRef<BasicBlock *> resumes) {
  DenseMap<const BasicBlock *, unsigned> resumeIndex;
  for (auto [index, resume] : enumerate(resumes))
    resumeIndex[resume] = index;

  LiveValues live;
  for (Instruction &value : instructions(function)) {
    if (isa<AllocaInst>(value))
      continue;
    SmallPtrSet<const BasicBlock *, 16> visited{value.getParent()};
    SmallVector<const BasicBlock *> stack;
    for (const Use &use : value.uses())
      stack.push_back(blockOfUse(use));
    while (!stack.empty()) {
      const BasicBlock *block = stack.pop_back_val();
      if (!visited.insert(block).second)
        continue;
      if (auto resume = resumeIndex.find(block); resume != resumeIndex.end())
        live.try_emplace(&value, resumes.size()).first->second.set(resume->second);
      append_range(stack, predecessors(block));
    }
  }
  return live;
}

/// The question that ShapeAnalysis answers for a warp's lanes, asked of a block's warps.
std::optional<DenseSet<const Value *>> findWarpDependentValues(Function &kernel) {
  const BlockOrder order(kernel);
  DenseSet<const Value *> dependent{kernel.getArg(1)};
  auto depends = [&](const Value *value) { return dependent.contains(value); };
  for (bool grew = true; grew;) {
    grew = false;
    const Schedule schedule(order, depends);
    for (auto [position, block] : enumerate(order.blocks())) {
      const bool joins = schedule.joins(block);
      for (const Instruction &instruction : *block) {
        if (isBarrier(instruction) && !schedule.waiting(position).empty())
          return std::nullopt;
        if (isBarrier(instruction) || isa<AllocaInst>(instruction))
          continue;
        if ((isa<PHINode>(instruction) ? joins : !isRepeatable(instruction)) ||
            any_of(instruction.operand_values(), depends))
          grew |= dependent.insert(&instruction).second;
      }
    }
  }
  return dependent;
}

std::optional<SmallVector<Instruction *>> findRecomputation(Instruction &value) {
  SmallVector<Instruction *> steps;
  int budget = 16;
  if (!collectRecomputation(value, steps, budget))
    return std::nullopt;
  return steps;
}

} // namespace heddle
