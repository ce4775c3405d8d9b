// Takes out the loops that are faster lane after lane than in lockstep: those in which each lane
// makes its own number of turns and does little but gather, as along a row of a sparse matrix.
// Lockstep would pay for every lane's gathers until the longest row ends. Where such a loop does
// more, as a walk through a tree does, or divides, only a timing can tell.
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
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral scalarMark = "heddle-scalar";
/// With more work than this for each gather, vectors win it back.
constexpr unsigned maxInstructionsPerGather = 6;

/// A loop that could run lane by lane.
struct Candidate {
  const Instruction *cause; ///< A gather, or a division.
  bool surelyGains;
};

/// Lanes may take turns with a read-modify-write; other synchronisation needs them together.
bool needsOtherLanes(const Instruction &instruction) {
  return (isa<LoadInst, StoreInst>(instruction) && isSynchronizingAccess(instruction)) ||
         isa<FenceInst>(instruction) ||
         (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction));
}

std::optional<Candidate> examine(const Loop &loop, const ShapeAnalysis &shapes) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  if (none_of(exiting, [&](const BasicBlock *block) {
        return shapes.schedule().diverges(shapes.order().positionOf(block));
      }))
    return std::nullopt;

  SmallVector<const Instruction *> gathers;
  const Instruction *division = nullptr;
  unsigned size = 0;
  bool suitsVectors = !loop.isInnermost();
  // Where each address waits for the last access, as in a search, lockstep hides the latency.
  bool walks = any_of(loop.getHeader()->phis(), [&](const PHINode &phi) {
    const auto *next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
    return next && shapes.of(&phi).isVarying() &&
           (isa<GetElementPtrInst>(next) || next->getOpcode() == Instruction::Add) &&
           all_of(next->operand_values(),
                  [&](const Value *one) { return one == &phi || loop.isLoopInvariant(one); });
  });
  for (const BasicBlock *block : loop.blocks()) {
    for (const Instruction &instruction : *block) {
      if (needsOtherLanes(instruction))
        return std::nullopt;
      size += isa<PHINode, CastInst, GetElementPtrInst, BranchInst>(instruction) ? 0 : 1;
      if (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)) &&
          shapes.of(&instruction).isVarying())
        division = &instruction;
      const bool updates = isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
      const Value *address =
          updates ? instruction.getOperand(0) : getLoadStorePointerOperand(&instruction);
      if (!address)
        continue;
      // In lockstep, a turn of a retrying loop may let only one lane through.
      walks |= isa<AtomicCmpXchgInst>(instruction);
      // Only the vectoriser makes these plain accesses.
      if (updates && address->getType()->getPointerAddressSpace() == space::shared)
        return std::nullopt;
      if (shapes.of(address).isVarying())
        gathers.push_back(&instruction);
      suitsVectors |= isa<AllocaInst>(getUnderlyingObject(address)) ||
                      (shapes.of(address).hasSpread() && !loop.isLoopInvariant(address));
    }
  }
  if (gathers.empty())
    return division ? std::optional(Candidate{division, false}) : std::nullopt;
  return Candidate{gathers.front(),
                   walks && !suitsVectors && size <= gathers.size() * maxInstructionsPerGather};
}

/// With the phis of its exits, so that it stores each result once.
std::vector<BasicBlock *> regionOf(const Loop &loop) {
  std::vector<BasicBlock *> blocks(loop.block_begin(), loop.block_end());
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits) {
    if (any_of(predecessors(exit), [&](const BasicBlock *from) { return !loop.contains(from); }))
      continue;
    exit->splitBasicBlock(exit->getFirstNonPHIIt());
    blocks.push_back(exit);
  }
  return blocks;
}

} // namespace

bool isScalar(const Function &function) {
  if (function.hasFnAttribute(scalarMark))
    return true;
  return function.hasFnAttribute(Attribute::Cold) && function.doesNotAccessMemory() &&
         none_of(instructions(function), [](const Instruction &instruction) {
           return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
         });
}

void outlineScalarLoops(Function &kernel, unsigned lanes, Choices &choices, Remarks &remarks) {
  std::vector<std::vector<BasicBlock *>> regions;
  {
    const ShapeAnalysis shapes(kernel, lanes);
    SmallVector<const Loop *> chosen;
    for (const Loop *loop : shapes.order().loops().getLoopsInPreorder()) {
      if (!chosen.empty() && chosen.back()->contains(loop))
        continue;
      const std::optional<Candidate> candidate = examine(*loop, shapes);
      if (!candidate || (candidate->surelyGains ? choices.departs(Departure::LockstepLoops)
                                                : !choices.departs(Departure::ScalarLoops)))
        continue;
      remarks.push_back(
          {placeOf(*candidate->cause),
           std::string("this loop runs lane by lane on the CPU, as each lane ") +
               (candidate->cause->isIntDivRem() ? "divides" : "reads its own addresses") +
               " for its own number of turns"});
      chosen.push_back(loop);
    }
    for (const Loop *loop : chosen)
      regions.push_back(regionOf(*loop));
  }
  if (regions.empty())
    return;

  const CodeExtractorAnalysisCache cache(kernel);
  for (const auto &blocks : regions) {
    if (Function *outlined = CodeExtractor(blocks).extractCodeRegion(cache)) {
      outlined->addFnAttr(scalarMark);
      outlined->setCallingConv(CallingConv::C);
    }
  }
  scalarizeAccesses(kernel);
  canonicalizeControlFlow(kernel);
}

void inlineScalarLoops(llvm::Module &code) {
  for (Function *loop : definedFunctions(code)) {
    if (!loop->hasFnAttribute(scalarMark))
      continue;
    for (User *call : to_vector(loop->users())) {
      InlineFunctionInfo inlined;
      InlineFunction(*cast<CallInst>(call), inlined);
    }
    if (loop->use_empty())
      loop->eraseFromParent();
  }
}

} // namespace heddle
