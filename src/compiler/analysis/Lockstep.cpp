#include "compiler/analysis/Lockstep.h"

#include "compiler/analysis/Columns.h"
#include "compiler/analysis/ShapeRules.h"
#include "kernel/KernelForm.h"
#include "kernel/SubGroups.h"
#include "kernel/SyncScopes.h"
#include "module/KernelAbi.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;

namespace heddle {
namespace {

bool hasMembers(const Instruction &instruction) {
  auto operation = operationOf(&instruction);
  return operation && operation != Operation::WarpActive &&
         (operation == Operation::WarpSync || effectsOf(*operation) == Effects::Exchanges);
}

/// Whether a test such as `threadIdx.x == 0` lets at most one lane of a warp into the block.
bool admitsOneLane(const BasicBlock *block, const ShapeAnalysis &shapes) {
  const DominatorTree &dominators = shapes.order().dominators();
  for (const DomTreeNode *node = dominators[block]; node; node = node->getIDom()) {
    const auto *branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    const auto *test =
        branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test || !test->isEquality())
      continue;
    const unsigned whenEqual = test->getPredicate() == ICmpInst::ICMP_EQ ? 0 : 1;
    if (!dominators.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(whenEqual)),
                              block))
      continue;
    const Shape &left = shapes.of(test->getOperand(0));
    const Shape &right = shapes.of(test->getOperand(1));
    if (left.groups() != 1 || right.groups() != 1 || left.isGuarded() || right.isGuarded())
      continue;
    Shape equal = Shape::uniform(left.lanes(), left.bits());
    equal.refine([&](unsigned lane) {
      return SignExtend64(wrappingSubtract(left.offset(lane), right.offset(lane)), left.bits());
    });
    if (equal.isVarying())
      return true;
  }
  return false;
}

/// Whether one lane's `write` may be what another's `read` finds.
bool mayBeSeen(const Instruction &write, const Instruction &read, const ShapeAnalysis &shapes) {
  const Value *target = getUnderlyingObject(MemoryLocation::get(&write).Ptr);
  const Value *source = getUnderlyingObject(MemoryLocation::get(&read).Ptr);
  // Most plain stores are results.
  if (!isSynchronizingAccess(write) && target != source)
    return false;
  const unsigned written = target->getType()->getPointerAddressSpace();
  const unsigned polled = source->getType()->getPointerAddressSpace();
  return (written == polled || written == space::generic || polled == space::generic) &&
         !keepToOwnColumns(read, write, shapes);
}

/// A mask that a vote produced names the lanes that went the same way.
bool comesFromVote(const Value *members, unsigned depth = 4) {
  if (auto operation = operationOf(members))
    return effectsOf(*operation) == Effects::Exchanges;
  const auto *instruction = dyn_cast<Instruction>(members);
  return instruction && depth > 0 && any_of(instruction->operand_values(), [&](const Value *part) {
           return comesFromVote(part, depth - 1);
         });
}

bool mayMeet(const Instruction &first, const Instruction &second) {
  if (isBarrier(first) || isBarrier(second))
    return isBarrier(first) && isBarrier(second);
  if (operationOf(&first) != operationOf(&second))
    return false;
  const Value *ours = first.getOperand(0);
  const Value *theirs = second.getOperand(0);
  if (ours == theirs)
    return true;
  return !(isa<Constant>(ours) && isa<Constant>(theirs)) && !comesFromVote(ours) &&
         !comesFromVote(theirs);
}

/// Whether lanes that went another way may come to a matching operation elsewhere. One that lies
/// where the two ways have joined does not count: the lanes here will execute that one too.
bool mayMeetFromTwoSides(const Instruction &operation, const ShapeAnalysis &shapes) {
  const BlockOrder &order = shapes.order();
  const Schedule &schedule = shapes.schedule();
  const unsigned here = order.positionOf(operation.getParent());
  const Schedule::Positions &waiting = schedule.waiting(here);
  if (waiting.empty())
    return false;

  SmallSetVector<unsigned, 16> ahead;
  ahead.insert(here);
  for (unsigned next = 0; next < ahead.size(); ++next) {
    if (ahead[next] == order.end())
      continue;
    for (unsigned successor : order.successors(ahead[next])) {
      if (successor > ahead[next]) {
        ahead.insert(successor);
        continue;
      }
      // Lanes that go round a loop leave it in the end.
      SmallVector<BasicBlock *> exits;
      order.loops()[order.blocks()[successor]]->getExitBlocks(exits);
      for (const BasicBlock *exit : exits)
        ahead.insert(order.positionOf(exit));
    }
  }

  return canReachAlone(order, waiting, [&](const Instruction &other) {
    const unsigned there = order.positionOf(other.getParent());
    if (there <= here || !mayMeet(operation, other))
      return false;
    const bool branchesAgain = any_of(schedule.waiting(there), [&](unsigned position) {
      return !is_contained(waiting, position);
    });
    return !ahead.contains(there) || (branchesAgain && !isBarrier(operation));
  });
}

/// The size of the aligned runs of lanes that no member mask reaches beyond.
unsigned tileSize(const Shape &members) {
  if (!members.isConstant())
    return abi::warpSize;
  unsigned apart = 0;
  for (const unsigned lane : seq(abi::warpSize))
    for (const unsigned other : seq(abi::warpSize))
      if ((members.offset(lane) >> other & 1) != 0)
        apart |= lane ^ other;
  return std::max(2U, bit_ceil(apart + 1));
}

/// What lanes with one member mask have in common, as the labels that partitioned their warp.
SmallVector<const Value *> labelsOf(const Value *members) {
  using namespace PatternMatch;
  auto votesOn = [](const Value *vote, auto predicate) {
    return operationOf(vote) == Operation::WarpBallot &&
           match(cast<CallInst>(vote)->getArgOperand(1), predicate);
  };
  const Value *label = nullptr;
  const Value *chosen = nullptr;
  const Value *others = nullptr;
  if (operationOf(members) == Operation::WarpMatch) {
    label = cast<CallInst>(members)->getArgOperand(1);
    const Value *narrow = label;
    match(label, m_ZExtOrSExt(m_Value(narrow)));
    return {members, label, narrow};
  }
  if (match(members, m_Select(m_Value(label), m_Value(chosen), m_Value(others))) &&
      (votesOn(chosen, m_Specific(label)) || votesOn(others, m_Not(m_Specific(label))) ||
       votesOn(others, m_Specific(label)) || votesOn(chosen, m_Not(m_Specific(label)))))
    return {members, label};
  return {};
}

/// The function as the members of a warp operation see it. A branch that parts a warp often leaves
/// each of its tiles or partitions whole.
class MembersViews {
public:
  MembersViews(Function &function, const ShapeAnalysis &warp) : function(function), warp(warp) {}

  const ShapeAnalysis &of(const Instruction &operation) {
    if (!hasMembers(operation))
      return warp;
    const Value *members = operation.getOperand(0);
    const unsigned lanes = tileSize(warp.of(members));
    const auto labels = labelsOf(members);
    if (lanes == abi::warpSize && labels.empty())
      return warp;
    GivenShapes given;
    for (const Value *label : labels)
      given.emplace(label, Shape::uniform(lanes, shapeBits(label->getType())));
    return views.try_emplace({lanes, labels.empty() ? nullptr : members}, function, lanes, given)
        .first->second;
  }

private:
  Function &function;
  const ShapeAnalysis &warp;
  std::map<std::pair<unsigned, const Value *>, ShapeAnalysis> views;
};

} // namespace

bool isMeeting(const Instruction &instruction) {
  return hasMembers(instruction) || isBarrier(instruction);
}

bool waitsForWholeWarp(const Instruction &instruction) {
  const auto *members =
      hasMembers(instruction) ? dyn_cast<ConstantInt>(instruction.getOperand(0)) : nullptr;
  return isBarrier(instruction) || (members && members->isMinusOne());
}

bool canReachAlone(const BlockOrder &order, ArrayRef<unsigned> starts,
                   function_ref<bool(const Instruction &)> predicate) {
  SmallSetVector<unsigned, 16> reached(starts.begin(), starts.end());
  for (unsigned next = 0; next < reached.size(); ++next) {
    if (reached[next] == order.end())
      continue;
    const BasicBlock &block = *order.blocks()[reached[next]];
    auto stop = find_if(block, [&](const Instruction &instruction) {
      return predicate(instruction) || waitsForWholeWarp(instruction);
    });
    if (stop == block.end())
      reached.insert_range(order.successors(reached[next]));
    else if (predicate(*stop))
      return true;
  }
  return false;
}

bool mayPollOwnWarp(const PollingLoop &polling, const ShapeAnalysis &shapes) {
  const BlockOrder &order = shapes.order();
  const BasicBlock *entrance = polling.loop->getLoopPreheader();
  // A lone lane leaves nobody waiting at the loop's exits.
  const BasicBlock *block = admitsOneLane(entrance, shapes) ? entrance : polling.loop->getHeader();
  const Schedule::Positions &waiting = shapes.schedule().waiting(order.positionOf(block));
  const bool isFenced = canReachAlone(order, waiting, IsaPred<FenceInst>);
  return canReachAlone(order, waiting, [&](const Instruction &write) {
    return maySignal(write, isFenced) && scopesAllowWait(*polling.read, write) &&
           mayBeSeen(write, *polling.read, shapes);
  });
}

std::optional<Remark> findPollingHazard(const Function &function, const ShapeAnalysis &shapes) {
  const BlockOrder &order = shapes.order();
  for (const PollingLoop &polling : findPollingLoops(order.loops(), order.dominators()))
    if (!polling.isLockFree && (!isKernel(function) || mayPollOwnWarp(polling, shapes)))
      return Remark{placeOf(*polling.read), "a lane may wait here for another lane of its warp"};
  return std::nullopt;
}

std::optional<Remark> findMeetingHazard(Function &function, const ShapeAnalysis &shapes) {
  MembersViews views(function, shapes);
  for (const Instruction &instruction : instructions(function)) {
    if (isMeeting(instruction) && !meetsInPlace(instruction) &&
        mayMeetFromTwoSides(instruction, shapes) &&
        mayMeetFromTwoSides(instruction, views.of(instruction)))
      return Remark{placeOf(instruction),
                    "lanes of one warp may meet here from two sides of a branch"};
    if (!isKernel(function) &&
        (hasMembers(instruction) || operationOf(&instruction) == Operation::Exit))
      return Remark{placeOf(instruction), "lanes meet or exit here, under a recursive call"};
  }
  return std::nullopt;
}

std::vector<Instruction *> findMeetingsAcrossTurns(const ShapeAnalysis &shapes) {
  std::vector<Instruction *> found;
  for (auto [position, block] : enumerate(shapes.order().blocks()))
    for (Instruction &operation : *block)
      if (hasMembers(operation) && waitsForWholeWarp(operation) && !meetsInPlace(operation) &&
          canReachAlone(shapes.order(), shapes.schedule().waiting(position),
                        [&](const Instruction &other) { return &other == &operation; }))
        found.push_back(&operation);
  return found;
}

bool observesWarps(const llvm::Module &module) {
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (hasMembers(instruction) || operationOf(&instruction) == Operation::WarpActive ||
          needsWholeWarp(instruction) || instruction.isVolatile())
        return true;
  return false;
}

} // namespace heddle
