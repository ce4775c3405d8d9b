// Takes out the loops that are faster lane after lane than in lockstep: those in which each lane
// makes its own number of turns and does little but gather, as along a row of a sparse matrix.
// Lockstep would pay for every lane's gathers until the longest row ends.
//
// Before:
//   for (i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]]
// After (the vectoriser leaves such a function as it is, and calls it for each active lane):
//   call void @kernel.loop(starts[row], starts[row + 1], ..., ptr %sum) "heddle-scalar"

#include "compiler/analysis/Polling.h"
#include "compiler/analysis/ShapeAnalysis.h"
#include "compiler/cpu/vector/Vectorize.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace heddle {
namespace {

/// With more work than this for each gather, vectors win it back.
constexpr unsigned maxInstructionsPerGather = 6;

/// Returns one of the loop's gathers if it is better run lane by lane.
const Instruction *findDominantGather(const Loop &loop, const ShapeAnalysis &shapes) {
  const BasicBlock *exiting = loop.getExitingBlock();
  if (!loop.isInnermost() || !exiting ||
      !shapes.schedule().diverges(shapes.order().positionOf(exiting)))
    return nullptr;

  SmallVector<const Instruction *> gathers;
  unsigned size = 0;
  for (const BasicBlock *block : loop.blocks()) {
    for (const Instruction &instruction : *block) {
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (isSynchronizingAccess(instruction) || isa<FenceInst>(instruction) ||
          (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction)) ||
          (address && isa<AllocaInst>(getUnderlyingObject(address))))
        return nullptr;
      if (address && shapes.of(address).hasSpread())
        return nullptr;
      if (address && shapes.of(address).isVarying())
        gathers.push_back(&instruction);
      size += isa<PHINode, CastInst, GetElementPtrInst, BranchInst>(instruction) ? 0 : 1;
    }
  }
  return !gathers.empty() && size <= gathers.size() * maxInstructionsPerGather ? gathers.front()
                                                                               : nullptr;
}

} // namespace

bool isScalar(const Function &function) {
  if (function.hasFnAttribute("heddle-scalar"))
    return true;
  return function.hasFnAttribute(Attribute::Cold) && function.doesNotAccessMemory() &&
         none_of(instructions(function), [](const Instruction &instruction) {
           return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
         });
}

void outlineScalarLoops(Function &kernel, unsigned lanes, Choices &choices, Remarks &remarks) {
  std::vector<std::vector<BasicBlock *>> loops;
  {
    const ShapeAnalysis shapes(kernel, lanes);
    for (const Loop *loop : shapes.order().loops().getLoopsInPreorder()) {
      const Instruction *gather = findDominantGather(*loop, shapes);
      if (gather && !choices.departs(Departure::LockstepLoops)) {
        remarks.push_back({placeOf(*gather),
                           "this loop runs lane by lane on the CPU, as each lane reads its own "
                           "addresses for its own number of turns"});
        loops.emplace_back(loop->block_begin(), loop->block_end());
      }
    }
  }
  if (loops.empty())
    return;

  const CodeExtractorAnalysisCache cache(kernel);
  for (const auto &blocks : loops) {
    if (Function *outlined = CodeExtractor(blocks).extractCodeRegion(cache)) {
      outlined->addFnAttr("heddle-scalar");
      outlined->setCallingConv(CallingConv::C);
    }
  }
  scalarizeAccesses(kernel);
  canonicalizeControlFlow(kernel);
}

} // namespace heddle
