// Has a block's warps take turns in a loop that strides through memory, as they do on a GPU. A warp
// that ran the whole loop would use a line or two of each page, and the CPU could not fetch ahead.
//
// Before:
//   for (i = %first; i < n; i += %stride) A(p[i])
// After (loopOverWarps goes on to the next warp at a yield):
//   for (i = %first; i < n; i += %stride) { A(p[i]); after every eighth turn: yield }
//
// Needs: code from whose loops no access has been hoisted, since warps share memory at a yield.

#include "compiler/analysis/Evolution.h"
#include "compiler/analysis/Strides.h"
#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral yieldMark = "heddle.yield";
/// A CPU follows about twice as many streams of addresses, and a turn often has two.
constexpr unsigned turnsBetweenYields = 8;
constexpr unsigned maxLoops = 4;

bool anyStrides(const Loop &loop, unsigned lanes, ScalarEvolution &evolution) {
  return any_of(loop.blocks(), [&](BasicBlock *block) {
    return any_of(*block, [&](Instruction &one) { return strides(one, loop, lanes, evolution); });
  });
}

void insertYield(BasicBlock &header, BasicBlock &latch) {
  BasicBlock *counting = SplitEdge(&latch, &header);
  IRBuilder<> builder(&header.front());
  PHINode *left = builder.CreatePHI(builder.getInt32Ty(), 2, "turns.left");
  builder.SetInsertPoint(counting->getTerminator());
  Value *fewer = builder.CreateSub(left, builder.getInt32(1));
  Instruction *yielding =
      SplitBlockAndInsertIfThen(builder.CreateIsNull(fewer), builder.GetInsertPoint(), false);
  builder.SetInsertPoint(yielding);
  cast<Instruction>(createOperation(builder, Operation::Barrier))
      ->setMetadata(yieldMark, MDNode::get(header.getContext(), {}));

  BasicBlock *joined = yielding->getSuccessor(0);
  builder.SetInsertPoint(&joined->front());
  PHINode *next = builder.CreatePHI(builder.getInt32Ty(), 2);
  next->addIncoming(fewer, counting);
  next->addIncoming(builder.getInt32(turnsBetweenYields), yielding->getParent());
  for (BasicBlock *source : predecessors(&header))
    left->addIncoming(source == joined ? cast<Value>(next) : builder.getInt32(turnsBetweenYields),
                      source);
}

} // namespace

bool isYield(const Instruction &barrier) { return barrier.hasMetadata(yieldMark); }

bool interleaveWarps(Function &kernel, unsigned lanes, Choices &choices) {
  // A sum is kept from one round of the warps to the next only.
  if (!callsOf(kernel, Operation::BarrierSum).empty())
    return false;

  SmallVector<std::pair<BasicBlock *, BasicBlock *>> backEdges;
  {
    Evolution analyses(kernel);
    for (const Loop *loop : analyses.loops.getLoopsInPreorder()) {
      const unsigned turns = analyses.scalars.getSmallConstantMaxTripCount(loop);
      if (backEdges.size() < maxLoops && loop->isInnermost() && loop->getLoopLatch() &&
          (turns == 0 || turns > turnsBetweenYields) &&
          none_of(loop->blocks(),
                  [](const BasicBlock *block) { return any_of(*block, isBarrier); }) &&
          anyStrides(*loop, lanes, analyses.scalars))
        backEdges.emplace_back(loop->getHeader(), loop->getLoopLatch());
    }
  }
  if (backEdges.empty() || !choices.departs(Departure::InterleavedWarps))
    return false;
  for (auto [header, latch] : backEdges)
    insertYield(*header, *latch);
  return true;
}

} // namespace heddle
