// Lets lanes that poll for each other run in lockstep. A lane that would go round its polling loop
// steps aside instead, until the rest of its warp has made every write that it may be waiting for
// (ElTantawy and Aamodt, MICRO 2016).
//
// Before:
//   lock:  %held = atomicrmw xchg ptr %p, i32 1
//          br (%held == 0), label %owner, label %lock
//   owner: ...
//          store volatile i32 0, ptr %p
//          ret void
// After:
//   lock:  %held = atomicrmw xchg ptr %p, i32 1
//          br (%held == 0), label %owner, label %aside
//   owner: ...
//          store volatile i32 0, ptr %p
//   aside: %again = phi [true, %lock], [false, %owner]
//          br %again, label %retry, label %done
//   retry: call void @heddle.poll()
//          br label %lock
//
// Leaves: a kernel in which lanes must meet between such a loop and those writes.

#include "compiler/Optimize.h"
#include "compiler/analysis/Lockstep.h"
#include "compiler/cpu/Lowering.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"
#include "kernel/SubGroups.h"
#include "kernel/SyncScopes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace heddle {
namespace {

/// The code from a polling loop to the place where its lanes can step aside.
struct Stretch {
  const PollingLoop *polling;
  unsigned endPosition;
  Instruction *end;
  SmallSetVector<unsigned, 16> positions;
};

/// Whether its members are just the lanes that have come to it together.
bool meetsWhoeverIsHere(const Instruction &meeting) {
  return meetsInPlace(meeting) && !isBarrier(meeting) &&
         operationOf(meeting.getOperand(0)) == Operation::WarpActive;
}

bool needsOtherLanes(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return (isMeeting(instruction) && !meetsWhoeverIsHere(instruction)) ||
         (callee && !callee->isDeclaration() && !callee->doesNotRecurse());
}

/// The blocks between `start` and `end`, if every lane gets from one to the other alone, and with
/// no turn of a loop that holds `end`.
std::optional<SmallSetVector<unsigned, 16>> blocksBetween(const BlockOrder &order, unsigned start,
                                                          unsigned end) {
  const Loop *around = order.loops()[order.blocks()[end]];
  if (around && !around->contains(order.blocks()[start]))
    return std::nullopt;
  SmallSetVector<unsigned, 16> reached;
  reached.insert(start);
  for (unsigned next = 0; next < reached.size(); ++next) {
    const unsigned position = reached[next];
    if (position > end || any_of(*order.blocks()[position], needsOtherLanes))
      return std::nullopt;
    for (const unsigned successor : order.successors(position)) {
      if (around && successor <= order.positionOf(around->getHeader()))
        return std::nullopt;
      if (successor != end)
        reached.insert(successor);
    }
  }
  return reached;
}

/// The shortest stretch after which no lane can signal without the rest of its warp.
std::optional<Stretch> findStretch(const PollingLoop &polling, const ShapeAnalysis &shapes) {
  const BlockOrder &order = shapes.order();
  const unsigned start = order.positionOf(polling.loop->getHeader());
  const bool isFenced = canReachAlone(order, shapes.schedule().waiting(start), IsaPred<FenceInst>);
  auto maySignalFrom = [&](ArrayRef<unsigned> positions) {
    return canReachAlone(order, positions, [&](const Instruction &write) {
      return maySignal(write, isFenced) && scopesAllowWait(*polling.read, write);
    });
  };

  for (unsigned position = start + polling.loop->getNumBlocks(); position < order.end();
       ++position) {
    auto between = blocksBetween(order, start, position);
    if (!between || maySignalFrom(shapes.schedule().waiting(position)))
      continue;
    BasicBlock &block = *order.blocks()[position];
    Instruction &first = *find_if(block, [](const Instruction &instruction) {
      return needsOtherLanes(instruction) || instruction.isTerminator();
    });
    if (!maySignalFrom(position))
      return Stretch{&polling, position, &*block.getFirstNonPHIIt(), std::move(*between)};
    if (isa<ReturnInst>(first) || waitsForWholeWarp(first))
      return Stretch{&polling, position, &first, std::move(*between)};
  }
  return std::nullopt;
}

/// The latches of the loops that step aside at each place.
using Plan = MapVector<Instruction *, SmallSetVector<BasicBlock *, 2>>;

std::optional<Plan> plan(ArrayRef<PollingLoop> loops, const ShapeAnalysis &shapes) {
  std::vector<Stretch> stretches;
  for (const PollingLoop &polling : loops) {
    if (polling.isLockFree || !mayPollOwnWarp(polling, shapes))
      continue;
    std::optional<Stretch> stretch = findStretch(polling, shapes);
    if (!stretch)
      return std::nullopt;
    stretches.push_back(std::move(*stretch));
  }

  // No lane may spin while others stand aside, so a stretch takes in every loop that lies in it.
  sort(stretches, [](const Stretch &a, const Stretch &b) { return a.endPosition > b.endPosition; });
  Plan places;
  for (const PollingLoop &polling : loops) {
    const auto stretch = find_if(stretches, [&](const Stretch &candidate) {
      return candidate.positions.contains(shapes.order().positionOf(polling.loop->getHeader()));
    });
    if (!polling.isLockFree && stretch != stretches.end())
      places[stretch->end].insert(polling.loop->getLoopLatch());
  }
  return places;
}

/// The blocks from `starts` to `aside`, both included.
SmallSetVector<BasicBlock *, 16> blocksUpTo(ArrayRef<BasicBlock *> starts, BasicBlock &aside) {
  SmallSetVector<BasicBlock *, 16> blocks;
  blocks.insert(&aside);
  blocks.insert_range(starts);
  for (unsigned next = 1; next < blocks.size(); ++next)
    blocks.insert_range(successors(blocks[next]));
  return blocks;
}

/// Makes one loop with one header of the whole stretch. Nested ones would let the lanes of the
/// inner spin while the others wait. No value may be live in a register across the stretch's edges.
void stepAside(ArrayRef<BasicBlock *> latches, BasicBlock &aside) {
  Function &kernel = *aside.getParent();
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  Value *resume = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "resume");
  auto startBlock = [&](StringRef name) {
    builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), name, &kernel));
    return builder.GetInsertBlock();
  };

  SmallSetVector<BasicBlock *, 4> targets;
  auto divert = [&](BasicBlock *from, BasicBlock *target, BasicBlock *by) {
    targets.insert(target);
    from->getTerminator()->replaceSuccessorWith(target, startBlock("divert"));
    builder.CreateStore(builder.getInt32(find(targets, target) - targets.begin() + 1), resume);
    builder.CreateBr(by);
  };
  for (BasicBlock *latch : latches)
    divert(latch, latch->getSingleSuccessor(), &aside);
  BasicBlock *turn = startBlock("turn");
  const auto stretch = blocksUpTo(targets.getArrayRef(), aside);
  for (BasicBlock *block : stretch)
    for (BasicBlock *from : SmallSetVector<BasicBlock *, 4>(from_range, predecessors(block)))
      if (!stretch.contains(from))
        divert(from, block, turn);

  builder.SetInsertPoint(turn);
  Value *chosen = builder.CreateLoad(builder.getInt32Ty(), resume);
  builder.CreateStore(builder.getInt32(0), resume);
  SwitchInst *choice = builder.CreateSwitch(chosen, targets.front());
  for (auto [index, target] : drop_begin(enumerate(targets)))
    choice->addCase(builder.getInt32(index + 1), target);

  BasicBlock *retry = startBlock("retry");
  createOperation(builder, Operation::Poll);
  builder.CreateBr(turn);

  Instruction *onward = aside.getTerminator();
  builder.SetInsertPoint(onward);
  builder.CreateCondBr(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), resume)),
                       retry, onward->getSuccessor(0));
  onward->eraseFromParent();
}

} // namespace

bool takeTurns(Function &kernel) {
  std::optional<Plan> places;
  {
    const ShapeAnalysis shapes(kernel, abi::warpSize);
    places = plan(findPollingLoops(shapes.order().loops(), shapes.order().dominators()), shapes);
  }
  if (!places)
    return false;

  // Two splits leave an empty block. Demotion then puts its stores before it and its loads after.
  SmallVector<BasicBlock *> asides;
  for (Instruction *end : places->keys()) {
    asides.push_back(end->getParent()->splitBasicBlock(end, "aside"));
    asides.back()->splitBasicBlock(end);
  }
  optimizeForGpu(kernel, "reg2mem");
  for (auto [latches, aside] : zip(places->values(), asides))
    stepAside(latches.getArrayRef(), *aside);
  optimizeForGpu(kernel, "mem2reg");
  canonicalizeControlFlow(kernel);
  return true;
}

} // namespace heddle
