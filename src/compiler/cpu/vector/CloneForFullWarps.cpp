// Gives the code under a test of indices a copy for the warps whose lanes all pass it. Most do, and
// in the copy they need no mask.
//
// Before (%c compares an index with a bound):
//   if (%c) A
//   do B while (%c)
// After (`all` makes a branch uniform: see requireAgreement):
//   if (all !%c) {} else if (all %c) A else if (%c) A
//   do B while (all %c); if (%c) do B while (%c)
//
// The copy is treated in the same way, and the original is not.
// Leaves: code with a barrier, which all warps must share.

#include "compiler/analysis/Agreement.h"
#include "compiler/analysis/ShapeAnalysis.h"
#include "compiler/cpu/vector/Vectorize.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr StringLiteral partialMark = "heddle.partial";
/// The instructions that the copies together may add, and the branches that are treated.
constexpr std::size_t growthLimit = 1200;
constexpr unsigned maxBranches = 48;

using Blocks = SmallVector<BasicBlock *>;

/// For each value of its condition, whether a branch's lanes tend to agree on it.
using Tendency = std::array<bool, 2>;

BasicBlock *successorFor(const BranchInst &branch, bool value) {
  return branch.getSuccessor(value ? 0 : 1);
}

Value *copyOf(Value *value, const ValueToValueMapTy &copies) {
  Value *copy = copies.lookup(value);
  return copy ? copy : value;
}

class Cloner {
public:
  Cloner(Function &kernel, unsigned lanes);
  bool run();

private:
  void treatBranch(BranchInst &branch, Tendency tendency);
  void treatLoop(const Loop &loop, BranchInst &branch, bool staying);
  bool admit(const Blocks &blocks);
  void copy(const Blocks &blocks, ValueToValueMapTy &copies);
  void leaveToPartialWarps(const Blocks &blocks);

  Function &kernel;
  /// A copy's branch enters after those of the code round it.
  SmallVector<BranchInst *> queue;
  DenseMap<const BranchInst *, Tendency> tendencies;
  DenseSet<const Value *> maskedAccesses;
  std::size_t growth = 0;
};

Cloner::Cloner(Function &kernel, unsigned lanes) : kernel(kernel) {
  const ShapeAnalysis shapes(kernel, lanes);
  auto shapeOf = [&](const Value *value) -> const Shape & { return shapes.of(value); };
  for (auto [position, block] : enumerate(shapes.order().blocks())) {
    for (const Instruction &instruction : *block)
      if (const Value *address = getLoadStorePointerOperand(&instruction);
          isa<AtomicRMWInst>(instruction) || (address && !shapes.of(address).isUniform()))
        maskedAccesses.insert(&instruction);
    if (!shapes.schedule().diverges(position))
      continue;
    auto *branch = cast<BranchInst>(block->getTerminator());
    const Tendency tendency{lanesTendToAgree(branch->getCondition(), false, shapeOf),
                            lanesTendToAgree(branch->getCondition(), true, shapeOf)};
    if (tendency[0] || tendency[1])
      tendencies[queue.emplace_back(branch)] = tendency;
  }
}

/// Whether a copy would gain, and there is room for it.
bool Cloner::admit(const Blocks &blocks) {
  std::size_t size = 0;
  bool gains = false;
  for (const BasicBlock *block : blocks) {
    if (any_of(*block, isBarrier))
      return false;
    size += block->size();
    gains |= any_of(*block, [&](const Instruction &one) { return maskedAccesses.contains(&one); });
  }
  if (!gains || growth + size > growthLimit)
    return false;
  growth += size;
  return true;
}

/// The copy leaves as the original does. Nothing enters it yet.
void Cloner::copy(const Blocks &blocks, ValueToValueMapTy &copies) {
  const Blocks fresh = map_to_vector(blocks, [&](BasicBlock *block) {
    BasicBlock *copy = CloneBasicBlock(block, copies, ".full", &kernel);
    copies[block] = copy;
    return copy;
  });
  remapInstructionsInBlocks(fresh, copies);
  for (auto [block, copy] : zip(blocks, fresh)) {
    for (auto [original, ours] : zip(*block, *copy))
      if (maskedAccesses.contains(&original))
        maskedAccesses.insert(&ours);
    for (BasicBlock *successor : successors(block))
      if (!copies.count(successor))
        for (PHINode &phi : successor->phis())
          phi.addIncoming(copyOf(phi.getIncomingValueForBlock(block), copies), copy);
  }

  for (BranchInst *branch : to_vector(queue)) {
    if (!tendencies.contains(branch) || !copies.count(branch))
      continue;
    const Tendency tendency = tendencies.at(branch);
    tendencies[queue.emplace_back(cast<BranchInst>(copies[branch]))] = tendency;
  }
}

void Cloner::leaveToPartialWarps(const Blocks &blocks) {
  for (BasicBlock *block : blocks) {
    tendencies.erase(dyn_cast<BranchInst>(block->getTerminator()));
    for (Instruction &instruction : *block)
      if (maskedAccesses.contains(&instruction))
        instruction.setMetadata(partialMark, MDNode::get(kernel.getContext(), {}));
  }
}

/// Puts a uniform branch before `branch`, by which warps that agree on `value` go to `target`.
/// Returns the block that it ends.
BasicBlock *divert(BranchInst &branch, bool value, BasicBlock *target) {
  BasicBlock *before = branch.getParent();
  BasicBlock *rest = before->splitBasicBlock(&branch, "mixed");
  before->getTerminator()->eraseFromParent();
  requireAgreement(*BranchInst::Create(value ? target : rest, value ? rest : target,
                                       branch.getCondition(), before),
                   value);
  return before;
}

void Cloner::treatBranch(BranchInst &branch, Tendency tendency) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const Loop *loop = loops[branch.getParent()];
  if (loop && loop->isLoopExiting(branch.getParent())) {
    const bool staying = loop->contains(successorFor(branch, true));
    if (tendency.at(staying ? 1 : 0) && successorFor(branch, staying) == loop->getLoopLatch())
      treatLoop(*loop, branch, staying);
    return;
  }

  std::array<Blocks, 2> sides;
  for (const bool value : {false, true}) {
    BasicBlock *start = successorFor(branch, value);
    if (!tendency.at(value ? 1 : 0))
      continue;
    if (start->getSinglePredecessor()) {
      dominators.getDescendants(start, sides.at(value ? 1 : 0));
      continue;
    }
    // This side only skips the other, which a scalar test then does.
    BasicBlock *from = divert(branch, value, start);
    for (PHINode &phi : start->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(branch.getParent()), from);
  }

  for (const bool value : {false, true}) {
    const Blocks &side = sides.at(value ? 1 : 0);
    const bool staysInTurn = !loop || all_of(side, [&](const BasicBlock *block) {
      return loop->contains(block) && !loop->isLoopLatch(block);
    });
    if (!staysInTurn || !admit(side))
      continue;
    BasicBlock *start = successorFor(branch, value);
    ValueToValueMapTy copies;
    copy(side, copies);
    auto *entrance = cast<BasicBlock>(copies[start]);
    BasicBlock *old = branch.getParent();
    entrance->replacePhiUsesWith(old, divert(branch, value, entrance));
    leaveToPartialWarps(side);
  }
}

void Cloner::treatLoop(const Loop &loop, BranchInst &branch, bool staying) {
  const Blocks blocks(loop.blocks());
  BasicBlock *header = loop.getHeader();
  BasicBlock *preheader = loop.getLoopPredecessor();
  if (!preheader || !loop.getExitingBlock() || isa<PHINode>(loop.getLoopLatch()->front()) ||
      !admit(blocks))
    return;
  ValueToValueMapTy copies;
  copy(blocks, copies);
  auto *latch = cast<BasicBlock>(copies[loop.getLoopLatch()]);
  auto &ourBranch = *cast<BranchInst>(copies[&branch]);
  preheader->getTerminator()->replaceSuccessorWith(header, cast<BasicBlock>(copies[header]));

  // Once some lanes leave, the others go on in the original, by a second copy of the latch.
  ValueToValueMapTy again;
  BasicBlock *resume = CloneBasicBlock(latch, again, ".resume", &kernel);
  remapInstructionsInBlocks({resume}, again);
  resume->getTerminator()->setSuccessor(0, header);
  for (PHINode &phi : header->phis()) {
    Value *next = cast<PHINode>(copies[&phi])->getIncomingValueForBlock(latch);
    phi.replaceIncomingBlockWith(preheader, resume);
    phi.setIncomingValueForBlock(resume, copyOf(next, again));
  }
  ourBranch.replaceSuccessorWith(latch, resume);
  tendencies.erase(&ourBranch);
  divert(ourBranch, staying, latch);
  leaveToPartialWarps(blocks);
}

bool Cloner::run() {
  unsigned treated = 0;
  for (unsigned next = 0; next < queue.size() && treated < maxBranches; ++next) {
    const auto found = tendencies.find(queue[next]);
    if (found == tendencies.end())
      continue;
    const Tendency tendency = found->second;
    tendencies.erase(found);
    treatBranch(*queue[next], tendency);
    ++treated;
  }
  return treated != 0;
}

} // namespace

bool isForPartialWarps(const Instruction &access) { return access.hasMetadata(partialMark); }

void cloneForFullWarps(Function &kernel, unsigned lanes) {
  if (Cloner(kernel, lanes).run())
    canonicalizeControlFlow(kernel);
}

} // namespace heddle
