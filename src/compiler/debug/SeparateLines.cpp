// Starts a block at each line. Even unoptimised, LLVM's back end moves code within a block, and a
// line could then begin before the last has stored its result, or before the arguments are in
// place.
//
// Before:
//   store i32 %n, ptr %n.addr
//   %a = load i32, ptr %n.addr     !dbg line 3
//   store i32 %a, ptr %p           !dbg line 4
// After:
//   store i32 %n, ptr %n.addr
//   br label %line                 ; and the same between the other two

#include "compiler/Optimize.h"
#include "compiler/debug/Debugging.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace heddle {

void separateLines(Function &function) {
  if (!isAsWritten(function))
    return;
  BasicBlock &entry = function.getEntryBlock();
  for (Instruction &instruction : make_early_inc_range(drop_begin(entry)))
    if (auto *object = dyn_cast<AllocaInst>(&instruction); object && object->isStaticAlloca())
      object->moveBefore(entry.begin());

  SmallVector<Instruction *> starts;
  for (BasicBlock &block : function) {
    std::optional<unsigned> line = &block == &entry ? std::optional(0U) : std::nullopt;
    for (Instruction &instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      const unsigned next = instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
      if (next == 0 || isa<AllocaInst>(instruction))
        continue;
      if (std::exchange(line, next).value_or(next) != next)
        starts.push_back(&instruction);
    }
  }
  for (Instruction *start : reverse(starts))
    start->getParent()->splitBasicBlock(start, "line");
}

} // namespace heddle
