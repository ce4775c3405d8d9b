// Moves the tests of a function's loops to their ends, ahead of LLVM's pass for that. For each
// loop, that pass updates what it knows of all the blocks and values that follow.
//
// Before:
//   while (%c) A
// After:
//   if (%c) do A while (%c)

#include "compiler/Optimize.h"
#include "compiler/transform/Transforms.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>

using namespace llvm;

namespace heddle {

void rotateLoops(Function &function) {
  constexpr unsigned maxHeaderSize = 16; // As in LLVM's pass.
  if (isAsWritten(function))
    return;
  optimizeForGpu(function, "loop-simplify,lcssa");
  LoopInfo loops{DominatorTree(function)};
  const TargetTransformInfo target(function.getDataLayout());
  AssumptionCache assumptions(function);
  const auto outerFirst = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst))
    LoopRotation(loop, &loops, &target, &assumptions, nullptr, nullptr, nullptr,
                 function.getDataLayout(), /*RotationOnly=*/false, maxHeaderSize,
                 /*IsUtilMode=*/false);
}

} // namespace heddle
