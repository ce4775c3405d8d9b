// Ends a loop over warps at the first that has nothing to do, if no later one can have either.
//
// Before:
//   for each warp: if (%thread < %active) A
// After:
//   for each warp, while (%thread < %active): A

#include "compiler/analysis/Evolution.h"
#include "compiler/cpu/Lowering.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace heddle {
namespace {

/// Whether a test that has `value` in one turn has it in all that follow.
bool staysSo(const ICmpInst &test, bool value, const Loop &loop, ScalarEvolution &evolution) {
  CmpInst::Predicate predicate = value ? test.getPredicate() : test.getInversePredicate();
  const SCEV *counter = evolution.getSCEV(test.getOperand(0));
  const SCEV *bound = evolution.getSCEV(test.getOperand(1));
  if (!evolution.isLoopInvariant(bound, &loop)) {
    std::swap(counter, bound);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  const auto *steps = dyn_cast<SCEVAddRecExpr>(counter);
  if (!steps || steps->getLoop() != &loop || !evolution.isLoopInvariant(bound, &loop))
    return false;
  if (predicate == CmpInst::ICMP_NE && steps->getStart() == bound)
    predicate = CmpInst::ICMP_UGT;
  return evolution.getMonotonicPredicateType(steps, predicate) ==
         ScalarEvolution::MonotonicallyIncreasing;
}

bool onlyCounts(const BasicBlock &block) {
  return none_of(block, std::mem_fn(&Instruction::mayHaveSideEffects));
}

/// The header's branch, if the loop could end where it goes to the latch.
BranchInst *findLastingSkip(const Loop &loop, ScalarEvolution &evolution) {
  BasicBlock *latch = loop.getLoopLatch();
  BasicBlock *exit = loop.getExitBlock();
  auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (!latch || !exit || loop.getExitingBlock() != latch || latch == loop.getHeader() || !branch ||
      !branch->isConditional() || count(branch->successors(), latch) != 1 ||
      !onlyCounts(*loop.getHeader()) || !onlyCounts(*latch) ||
      !evolution.hasLoopInvariantBackedgeTakenCount(&loop))
    return nullptr;
  const bool leavesValues = any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      return any_of(instruction.users(),
                    [&](const User *user) { return !loop.contains(cast<Instruction>(user)); });
    });
  });
  const auto *test = dyn_cast<ICmpInst>(branch->getCondition());
  return !leavesValues && test && staysSo(*test, branch->getSuccessor(0) == latch, loop, evolution)
             ? branch
             : nullptr;
}

} // namespace

void boundWarpLoops(Function &kernel) {
  SmallVector<std::tuple<BranchInst *, BasicBlock *, BasicBlock *>> skips;
  {
    Evolution analyses(kernel);
    for (const Loop *loop : analyses.loops.getLoopsInPreorder())
      if (BranchInst *branch = findLastingSkip(*loop, analyses.scalars))
        skips.emplace_back(branch, loop->getLoopLatch(), loop->getExitBlock());
  }
  for (auto [branch, latch, exit] : skips) {
    latch->removePredecessor(branch->getParent());
    branch->replaceSuccessorWith(latch, exit);
    for (PHINode &phi : exit->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(latch), branch->getParent());
  }
}

} // namespace heddle
