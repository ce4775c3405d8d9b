// Lets the arithmetic of addresses have the shapes that it usually has: see analysis/Guesses.h. An
// access then tests a few scalars, and gathers only if they tell it to.
//
// Before (%i counts up from lane to lane, so both results vary):
//   %row    = udiv i32 %i, %width
//   %column = urem i32 %i, %width
//   %v      = load float, (%image + %row * %pitch + %column)
// After (%row is guarded and equal in all lanes, and %column is guarded and counts up):
//   %row    = udiv i32 %i, %width, !heddle.guess
//   %column = urem i32 %i, %width, !heddle.guess

#include "compiler/analysis/Guesses.h"
#include "compiler/cpu/vector/Vectorize.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {

void guessShapes(Function &function) {
  SmallSetVector<Instruction *, 32> sources;
  auto add = [&](Value *value) {
    if (auto *source = dyn_cast_or_null<Instruction>(value);
        source && (isArithmetic(*source) || isa<PHINode>(source)))
      sources.insert(source);
  };
  for (Instruction &instruction : instructions(function))
    add(getLoadStorePointerOperand(&instruction));
  for (unsigned next = 0; next < sources.size();) {
    Instruction *source = sources[next++];
    if (!source->getType()->isIntOrPtrTy())
      continue;
    allowGuess(*source);
    for_each(source->operand_values(), add);
  }
}

} // namespace heddle
