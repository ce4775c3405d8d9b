// Cuts a very long function into pieces that it calls. Many of LLVM's passes take time that grows
// with the square of a function's or a block's length, and a call is cheap beside thousands of
// instructions.
//
// Before (each letter is a long stretch of code):
//   for each warp: A; B; for k: { small }; C
// After:
//   for each warp: %a = piece1(...); %b = piece2(%a, ...); piece3(%b, ...)
//
// Leaves: shorter functions, and shorter loops, whole.

#include "compiler/analysis/BlockOrder.h"
#include "compiler/cpu/Lowering.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace heddle {
namespace {

using Piece = ArrayRef<BasicBlock *>;

/// The schedulers compare each access of a block with each other.
unsigned weightOf(const Instruction &instruction) {
  return instruction.mayReadOrWriteMemory() ? 4 : 1;
}

std::uint64_t weightOf(const BasicBlock &block) {
  std::uint64_t weight = 0;
  for (const Instruction &instruction : block)
    weight += weightOf(instruction);
  return weight;
}

/// Leaves only allocas in the entry block, and no other block heavier than about `limit`.
void splitBlocks(Function &function, unsigned limit) {
  BasicBlock &entry = function.getEntryBlock();
  BasicBlock *start = entry.splitBasicBlock(entry.begin(), "start");
  for (Instruction &instruction : make_early_inc_range(*start))
    if (auto *memory = dyn_cast<AllocaInst>(&instruction);
        memory && isa<Constant>(memory->getArraySize()))
      memory->moveBefore(entry.getTerminator()->getIterator());

  SmallVector<Instruction *> cuts;
  for (BasicBlock &block : drop_begin(function)) {
    unsigned weight = 0;
    for (Instruction &instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      if (weight >= limit || isa<ReturnInst>(instruction)) {
        cuts.push_back(&instruction);
        weight = 0;
      }
      weight += weightOf(instruction);
    }
  }
  // From the back, each instruction moves once.
  for (Instruction *cut : reverse(cuts))
    cut->getParent()->splitBasicBlock(cut);
}

class Cutter {
public:
  Cutter(Function &function, const PieceSizes &sizes) : order(function), sizes(sizes) {
    for (const BasicBlock *block : order.blocks()) {
      weights.push_back(weightOf(*block));
      for (const Loop *loop = order.loops()[block]; loop; loop = loop->getParentLoop())
        loopWeights[loop] += weights.back();
    }
  }

  void run(Function &function) {
    // A value then leaves a piece after its loop, and not in every turn.
    SmallVector<Instruction *> inLoops;
    for (BasicBlock *block : order.blocks())
      if (staysWhole(order.loops()[block]))
        append_range(inLoops, make_pointer_range(*block));
    formLCSSAForInstructions(inLoops, order.dominators(), order.loops(), nullptr);

    std::vector<Piece> pieces;
    for (unsigned first = 1; first < order.end();) {
      const Piece piece = pieceFrom(first);
      if (!piece.empty())
        pieces.push_back(piece);
      first += std::max<std::size_t>(piece.size(), 1);
    }
    const CodeExtractorAnalysisCache cache(function);
    for (const Piece piece : pieces)
      CodeExtractor(piece).extractCodeRegion(cache);
  }

private:
  [[nodiscard]] bool staysWhole(const Loop *loop) const {
    return loop && loopWeights.lookup(loop) <= sizes.whole;
  }

  [[nodiscard]] bool canCutBefore(unsigned position) const {
    return position == order.end() ||
           none_of(predecessors(order.blocks()[position]), [&](const BasicBlock *predecessor) {
             const unsigned from = order.positionOf(predecessor);
             return from < position && staysWhole(order.loops()[predecessor]);
           });
  }

  static bool canMove(const BasicBlock &block) {
    return none_of(block, [](const Instruction &instruction) {
      const auto *call = dyn_cast<IntrinsicInst>(&instruction);
      return isa<ReturnInst, AllocaInst>(instruction) ||
             (call && is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                                   call->getIntrinsicID()));
    });
  }

  /// Blocks that follow each other, and are entered only at the first. Empty if they would be few.
  [[nodiscard]] Piece pieceFrom(unsigned first) const {
    Piece piece;
    if (!canCutBefore(first))
      return piece;
    std::uint64_t weight = 0;
    unsigned lastPredecessor = first;
    for (unsigned last = first; last < order.end() && weight <= sizes.whole + sizes.piece; ++last) {
      BasicBlock *block = order.blocks()[last];
      for (const BasicBlock *predecessor : predecessors(block)) {
        const unsigned from = order.positionOf(predecessor);
        if (last != first && from < first)
          return piece;
        if (last != first)
          lastPredecessor = std::max(lastPredecessor, from);
      }
      if (!canMove(*block))
        return piece;
      weight += weights[last];
      if (lastPredecessor > last || !canCutBefore(last + 1) || weight < sizes.piece / 4)
        continue;
      piece = Piece(order.blocks()).slice(first, last + 1 - first);
      if (weight >= sizes.piece)
        break;
    }
    return piece;
  }

  const BlockOrder order;
  const PieceSizes sizes;
  std::vector<std::uint64_t> weights;
  DenseMap<const Loop *, std::uint64_t> loopWeights;
};

} // namespace

bool isVeryLong(const Function &function, const PieceSizes &sizes) {
  std::uint64_t weight = 0;
  for (const BasicBlock &block : function)
    weight += weightOf(block);
  return weight > sizes.whole;
}

void outlinePieces(Function &function, const PieceSizes &sizes) {
  if (!isVeryLong(function, sizes))
    return;
  removeUnreachableBlocks(function);
  splitBlocks(function, sizes.piece / 4);
  Cutter(function, sizes).run(function);
}

} // namespace heddle
