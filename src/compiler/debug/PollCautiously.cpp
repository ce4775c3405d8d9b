// Lets other threads run in each turn of any loop that might be waiting for them. In code as it was
// written, values pass through variables and calls, so nothing tells which reads decide a loop's
// end.
//
// Before:
//   wait:  %taken = call i1 @tryLock(ptr %lock)         ; has a compare-and-swap
//          br %taken, label %go, label %again
//   again: br label %wait
// After:
//   again: call void @heddle.poll()
//          br label %wait

#include "compiler/analysis/Polling.h"
#include "compiler/analysis/Reach.h"
#include "compiler/debug/Debugging.h"
#include "kernel/KernelForm.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

bool watchesOthers(const Instruction &instruction) {
  const std::optional<Operation> operation = operationOf(&instruction);
  return (isSynchronizingAccess(instruction) && !instruction.use_empty()) ||
         isa<FenceInst>(instruction) || operation == Operation::Sleep ||
         operation == Operation::Nanoseconds;
}

bool callsWatcher(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && any_of(findReachable(callee, {}), [](const GlobalValue *reached) {
           const auto *function = dyn_cast<Function>(reached);
           return function && any_of(instructions(function), watchesOthers);
         });
}

} // namespace

bool pollCautiously(Function &function) {
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (any_of(loop->blocks(), [](const BasicBlock *block) {
          return any_of(*block, watchesOthers) || any_of(*block, callsWatcher);
        })) {
      IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
      createOperation(builder, Operation::Poll);
    }
  }
  return !callsOf(function, Operation::Poll).empty() ||
         !callsOf(function, Operation::AwaitEnqueued).empty();
}

} // namespace heddle
