// Splits a shuffle that fills a register from more than two others into a chain of shuffles of two.
// LLVM would move the elements one at a time.
//
// Before (every third element, with four elements to a register):
//   %v = shufflevector <12 x float> %a, poison, <0, 3, 6, 9>
// After:
//   %t = shufflevector %a.0, %a.1, <0, 3, 6, poison>
//   %v = shufflevector %t, %a.2, <0, 1, 2, 5>
//
// It also leaves no gaps in a shuffle of bytes, since LLVM 22 gets some of those wrong for AVX2.

#include "compiler/Vectors.h"
#include "compiler/cpu/Lowering.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

void split(ShuffleVectorInst &shuffle, int perRegister) {
  const int length = lengthOf(shuffle.getOperand(0));
  if (length % perRegister != 0)
    return;
  SmallVector<int> picks(shuffle.getShuffleMask());
  picks.resize(alignTo(picks.size(), perRegister), PoisonMaskElem);
  std::vector<SmallSetVector<int, 8>> sources(picks.size() / perRegister);
  for (auto [index, pick] : enumerate(picks))
    if (pick >= 0)
      sources[index / perRegister].insert(pick / perRegister);
  if (all_of(sources, [](const auto &registers) { return registers.size() <= 2; }))
    return;

  IRBuilder<> builder(&shuffle);
  SmallVector<Value *> results;
  for (auto [index, registers] : enumerate(sources)) {
    const auto ours = ArrayRef(picks).slice(index * perRegister, perRegister);
    Value *result =
        PoisonValue::get(FixedVectorType::get(shuffle.getType()->getScalarType(), perRegister));
    // Where in `result` each element is, once its register has been taken.
    SmallVector<int> places(perRegister, PoisonMaskElem);
    for (int source : registers) {
      const int first = source * perRegister;
      Value *taken =
          sliceOf(builder, shuffle.getOperand(first / length), first % length, perRegister);
      const bool isFirst = source == registers.front();
      for (auto [place, pick] : zip(places, ours))
        if (pick >= first && pick < first + perRegister)
          place = pick - first + (isFirst ? 0 : perRegister);
      if (isFirst && registers.size() > 1) {
        result = taken;
        continue;
      }
      result = builder.CreateShuffleVector(isFirst ? taken : result, taken, places);
      for (auto [element, place] : enumerate(places))
        if (place >= 0)
          place = static_cast<int>(element);
    }
    results.push_back(result);
  }
  Value *whole = joinSlices(builder, results);
  replaceInstruction(shuffle, sliceOf(builder, whole, 0, shuffle.getShuffleMask().size()));
}

/// <0, poison, poison, 1> becomes <0, 0, 0, 1>. A mere change of length has no gaps.
void fillGaps(ShuffleVectorInst &shuffle) {
  SmallVector<int> picks(shuffle.getShuffleMask());
  const auto isGap = [](int pick) { return pick < 0; };
  if (std::ranges::is_partitioned(picks, isGap) ||
      std::ranges::is_partitioned(picks, std::not_fn(isGap)))
    return;
  int last = *find_if_not(picks, isGap);
  for (int &pick : picks)
    last = pick = isGap(pick) ? last : pick;
  shuffle.setShuffleMask(picks);
}

} // namespace

void splitShuffles(Function &function, const Machine &machine) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
    if (!shuffle)
      continue;
    const unsigned bits =
        function.getDataLayout().getTypeSizeInBits(shuffle->getType()->getScalarType());
    if (bits >= 8 && bits <= 64 && isPowerOf2_32(bits))
      split(*shuffle, static_cast<int>(machine.vectorBytes() * 8 / bits));
  }
  for (Instruction &instruction : instructions(function))
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
        shuffle && shuffle->getType()->getScalarType()->isIntegerTy(8))
      fillGaps(*shuffle);
}

} // namespace heddle
