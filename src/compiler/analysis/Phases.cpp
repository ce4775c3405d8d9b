#include "compiler/analysis/Phases.h"

#include "kernel/KernelForm.h"
#include "kernel/SubGroups.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace heddle {

DenseMap<const Instruction *, Phases> findPhases(const Function &kernel) {
  DenseMap<const Instruction *, Phases> found;
  DenseMap<const Instruction *, unsigned> begun;
  DenseMap<const BasicBlock *, Phases> atStart;
  atStart[&kernel.getEntryBlock()].set(0);
  const ReversePostOrderTraversal order(&kernel);
  for (bool changed = true; std::exchange(changed, false);) {
    for (const BasicBlock *block : order) {
      Phases phases = atStart.lookup(block);
      for (const Instruction &instruction : *block) {
        if (!instruction.mayReadOrWriteMemory())
          continue;
        found[&instruction] = phases;
        if (isBarrier(instruction) && orders(instruction, space::shared)) {
          phases.clear();
          phases.set(begun.try_emplace(&instruction, begun.size() + 1).first->second);
        }
      }
      for (const BasicBlock *next : successors(block))
        changed |= atStart[next] |= phases;
    }
  }
  return found;
}

} // namespace heddle
