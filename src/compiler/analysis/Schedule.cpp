#include "compiler/analysis/Schedule.h"

#include "compiler/analysis/Agreement.h"

#include <llvm/IR/CFG.h>

using namespace llvm;

namespace heddle {
namespace {

bool merge(Schedule::Positions &set, ArrayRef<unsigned> more) {
  bool grew = false;
  for (unsigned position : more) {
    auto *place = lower_bound(set, position);
    if (place != set.end() && *place == position)
      continue;
    set.insert(place, position);
    grew = true;
  }
  return grew;
}

} // namespace

Schedule::Schedule(const BlockOrder &order, function_ref<bool(const Value *)> differs)
    : order(&order), steps(order.end() + 1) {
  for (auto [step, block] : zip(steps, order.blocks())) {
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    step.diverges = branch && branch->isConditional() && !requiredAgreement(*branch) &&
                    differs(branch->getCondition());
  }
  while (sweep()) {
  }
}

Schedule::Positions Schedule::after(unsigned position, ArrayRef<unsigned> targets) const {
  Positions occupied = waiting(position);
  merge(occupied, targets);
  return occupied;
}

/// Follows every jump once. Returns whether a loop's header learnt of more waiting lanes.
bool Schedule::sweep() {
  for (Step &step : steps) {
    step.waiting = step.carried;
    step.maySkip = false;
  }

  bool grew = false;
  for (unsigned position = 0; position < order->end(); ++position) {
    auto follow = [&](ArrayRef<unsigned> targets) {
      Positions occupied = after(position, targets);
      Step &next = steps[occupied.front()];
      if (occupied.front() <= position) {
        grew |= merge(next.carried, ArrayRef(occupied).drop_front());
        return;
      }
      merge(next.waiting, ArrayRef(occupied).drop_front());
      next.maySkip |= targets.size() != 1 || targets.front() != occupied.front();
    };

    Step &step = steps[position];
    if (step.waiting.empty() || order->equivalentOf(position))
      step.maySkip = false;
    if (step.maySkip)
      follow({});
    if (step.diverges)
      follow(order->successors(position));
    else
      for (unsigned target : order->successors(position))
        follow(target);
  }
  return grew;
}

bool Schedule::joins(const BasicBlock *block) const {
  return any_of(predecessors(block), [&](const BasicBlock *predecessor) {
    return is_contained(waiting(order->positionOf(predecessor)), order->positionOf(block));
  });
}

} // namespace heddle
