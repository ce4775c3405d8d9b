// Fetches ahead for the blocks that come next, where a block reads a short piece of many rows: as a
// tile, or in a loop that strides over the grid. The CPU follows only a few rows by itself.
//
// Before:
//   %v = load <16 x float>, ptr addrspace(1) %p
// After:
//   prefetch (%p + 1024)
//   %v = load <16 x float>, ptr addrspace(1) %p
//
// Needs: vectors that are split into registers.

#include "compiler/analysis/Evolution.h"
#include "compiler/analysis/Strides.h"
#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr unsigned leastDistance = 1024;
constexpr std::int64_t lineBytes = 64;
/// With more rows, what is fetched would leave the cache again before the next block came.
constexpr unsigned maxTurns = 128;

void prefetch(LoadInst &load, unsigned distance) {
  IRBuilder<> builder(&load);
  Value *ahead = builder.CreatePtrAdd(load.getPointerOperand(), builder.getInt64(distance));
  // For reading, into the second level, as data.
  builder.CreateIntrinsic(Intrinsic::prefetch, {ahead->getType()},
                          {ahead, builder.getInt32(0), builder.getInt32(2), builder.getInt32(1)});
}

} // namespace

void prefetchRows(Function &kernel, unsigned lanes, const KernelVariant &variant) {
  const bool readsTiles = variant.blockSize[1] > 1;
  const unsigned distance = std::max<unsigned>(leastDistance, variant.blockSize[0] * sizeof(float));
  Evolution analyses(kernel);
  for (BasicBlock &block : kernel) {
    const Loop *loop = analyses.loops[&block];
    const unsigned turns = loop ? analyses.scalars.getSmallConstantMaxTripCount(loop) : 1;
    if (turns == 0 || turns > maxTurns)
      continue;
    DenseSet<std::pair<const Value *, std::int64_t>> lines;
    for (Instruction &instruction : block) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || !addressOfRow(*load) ||
          !(readsTiles || (loop && strides(*load, *loop, lanes, analyses.scalars))))
        continue;
      APInt offset(64, 0);
      const Value *base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
          kernel.getDataLayout(), offset, true);
      if (lines.insert({base, divideFloorSigned(offset.getSExtValue(), lineBytes)}).second)
        prefetch(*load, distance);
    }
  }
}

} // namespace heddle
