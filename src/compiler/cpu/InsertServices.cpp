// Adds the calls of the runtime that a GPU's hardware makes needless.
//
// Before:
//   wait: %flag = load volatile i32, ptr %p
//         br (%flag == 0), label %wait, label %go
// After:
//   wait:  %flag = load volatile i32, ptr %p
//          call void @heddle.step()              ; reference engine: the other lanes catch up
//          br (%flag == 0), label %again, label %go
//   again: call void @heddle.poll()              ; whoever is awaited gets to run
//          br label %wait

#include "compiler/analysis/BlockOrder.h"
#include "compiler/analysis/Polling.h"
#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

/// The scheduler lets the lanes at the earliest WarpActive go on first. With the blocks in a warp's
/// order, and one at the end of each turn of a loop, lanes come together as in the vector engine.
void gatherActiveLanes(Function &function) {
  const auto questions = callsOf(function, Operation::WarpActive);
  if (questions.empty())
    return;
  const BlockOrder order(function);
  SmallSetVector<BasicBlock *, 4> latches;
  for (const CallInst *question : questions)
    for (const Loop *loop = order.loops()[question->getParent()]; loop;
         loop = loop->getParentLoop())
      latches.insert(loop->getLoopLatch());
  for (BasicBlock *latch : latches) {
    IRBuilder<> builder(latch->getTerminator());
    createOperation(builder, Operation::WarpActive);
  }
  for (auto [earlier, later] : zip(order.blocks(), drop_begin(order.blocks())))
    later->moveAfter(earlier);
}

} // namespace

/// Every thread that fails reports before the launch ends.
void reportAssertions(Function &function) {
  for (CallInst *failure : callsOf(function, Operation::AssertFail)) {
    IRBuilder<> builder(failure);
    SmallVector<Value *> operands{createOperation(builder, Operation::ThreadIndex)};
    append_range(operands, failure->args());
    createOperation(builder, Operation::ReportAssertion, operands);
    createOperation(builder, Operation::Trap,
                    builder.getInt32(static_cast<unsigned>(abi::Trap::Assertion)));
    failure->eraseFromParent();
  }
}

bool insertPolls(Function &function, bool inLockFreeLoops) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallSetVector<BasicBlock *, 4> latches;
  for (const PollingLoop &polling : findPollingLoops(loops, dominators))
    if (inLockFreeLoops || !polling.isLockFree)
      latches.insert(polling.loop->getLoopLatch());
  // A block's warps wait out their time together, as on a GPU.
  for (const Loop *loop : findTimedLoops(loops, dominators))
    latches.insert(loop->getLoopLatch());
  for (BasicBlock *latch : latches) {
    IRBuilder<> builder(latch->getTerminator());
    createOperation(builder, Operation::Poll);
  }
  return !callsOf(function, Operation::Poll).empty() ||
         !callsOf(function, Operation::AwaitEnqueued).empty();
}

void insertSteps(Function &function) {
  gatherActiveLanes(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isVolatile())
      continue;
    IRBuilder<> builder(instruction.getNextNode());
    createOperation(builder, Operation::Step);
  }
}

} // namespace heddle
