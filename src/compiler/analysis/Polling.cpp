#include "compiler/analysis/Polling.h"

#include "kernel/KernelForm.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace heddle {
namespace {

using Instructions = SmallSetVector<const Instruction *, 16>;

bool contains(const Loop &loop, function_ref<bool(const Instruction &)> predicate) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, predicate); });
}

const Value *addressOf(const Instruction &access) {
  const Value *address = MemoryLocation::get(&access).Ptr;
  const auto *moved = dyn_cast<GetElementPtrInst>(address);
  return moved && operationOf(moved->getOperand(1)) == Operation::Diversion
             ? moved->getPointerOperand()
             : address;
}

/// Threads tell each other what they have found through a variable, most often a shared one.
bool mayPassValue(const Instruction &store, const Instruction &load) {
  return getUnderlyingObject(addressOf(store)) == getUnderlyingObject(addressOf(load));
}

/// Whether what `read` finds decides if the loop goes round again.
bool decidesExit(const Instruction &read, const Loop &loop, const DominatorTree &dominators) {
  if (loop.hasNoExitBlocks())
    return true;
  Instructions affected;
  affected.insert(&read);
  for (unsigned next = 0; next < affected.size(); ++next) {
    const Instruction *instruction = affected[next];
    for (const User *user : instruction->users())
      if (loop.contains(cast<Instruction>(user)))
        affected.insert(cast<Instruction>(user));
    if (isa<StoreInst>(instruction))
      for (const BasicBlock *block : loop.blocks())
        for (const Instruction &load : *block)
          if (isa<LoadInst>(load) && mayPassValue(*instruction, load))
            affected.insert(&load);
    if (!instruction->isTerminator())
      continue;

    // A branch also decides the phis where its sides meet, and the exits and stores on one side
    // only.
    const BasicBlock *branch = instruction->getParent();
    if (loop.isLoopExiting(branch))
      return true;
    for (const BasicBlock *block : loop.blocks()) {
      if (!dominators.properlyDominates(branch, block))
        continue;
      if (!dominators.dominates(block, loop.getLoopLatch())) {
        if (loop.isLoopExiting(block))
          return true;
        for (const Instruction &store : *block)
          if (isa<StoreInst>(store))
            affected.insert(&store);
      }
      if (dominators[block]->getIDom()->getBlock() == branch)
        for (const PHINode &phi : block->phis())
          affected.insert(&phi);
    }
  }
  return false;
}

/// The instructions of the loop that `value` is computed from in one turn, or only those whose
/// result it may be.
Instructions sourcesOf(const Value *value, const Loop &loop, bool onlyUnchanged) {
  Instructions sources;
  auto add = [&](const Value *source) {
    if (const auto *instruction = dyn_cast<Instruction>(source);
        instruction && loop.contains(instruction))
      sources.insert(instruction);
  };
  add(value);
  for (unsigned next = 0; next < sources.size();) {
    const Instruction *source = sources[next++];
    if (isa<PHINode>(source) && source->getParent() == loop.getHeader())
      continue;
    if (const auto *select = dyn_cast<SelectInst>(source); select && onlyUnchanged) {
      add(select->getTrueValue());
      add(select->getFalseValue());
    } else if (!onlyUnchanged || isa<PHINode, BitCastInst, ExtractValueInst, FreezeInst>(source)) {
      for_each(source->operand_values(), add);
    }
  }
  return sources;
}

/// Whether `value` comes from a variable that gets a new value in every turn.
bool movesEachTurn(const Value *value, const Loop &loop) {
  return any_of(sourcesOf(value, loop, false), [&](const Instruction *source) {
    const auto *phi = dyn_cast<PHINode>(source);
    return phi && phi->getParent() == loop.getHeader() &&
           !sourcesOf(phi->getIncomingValueForBlock(loop.getLoopLatch()), loop, true).contains(phi);
  });
}

/// A compare-and-swap, tried in every turn, that expects just what was last found at its address.
/// It fails only if another succeeded. Returns the reads whose values it expects.
Instructions readsBehindRetry(const Instruction &instruction, const Loop &loop,
                              const DominatorTree &dominators) {
  const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (!swap || !dominators.dominates(swap->getParent(), loop.getLoopLatch()))
    return {};
  Instructions sources = sourcesOf(swap->getCompareOperand(), loop, true);
  for (const PHINode &phi : loop.getHeader()->phis())
    if (sources.contains(&phi))
      sources.insert_range(
          sourcesOf(phi.getIncomingValueForBlock(loop.getLoopLatch()), loop, true));
  sources.remove_if([](const Instruction *source) { return !source->mayReadFromMemory(); });
  return sources;
}

bool isLockFree(const Instruction &read, const Loop &loop, const DominatorTree &dominators) {
  const Value *address = addressOf(read);
  if (movesEachTurn(address, loop) || contains(loop, [&](const Instruction &swap) {
        const Instructions reads = readsBehindRetry(swap, loop, dominators);
        return &swap == &read ? !reads.empty() : reads.contains(&read);
      }))
    return true;

  // A counter makes its own progress, unless the loop waits for one value of it, as a lock does, or
  // takes the step back, as a semaphore does.
  const auto *update = dyn_cast<AtomicRMWInst>(&read);
  if (!update || !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::UIncWrap,
                                AtomicRMWInst::UDecWrap},
                               update->getOperation()))
    return false;
  if (any_of(update->users(), [&](const User *user) {
        const auto *test = dyn_cast<ICmpInst>(user);
        return test && test->isEquality() && any_of(test->users(), [&](const User *branch) {
                 return isa<BranchInst>(branch) && loop.contains(cast<Instruction>(branch)) &&
                        loop.isLoopExiting(cast<Instruction>(branch)->getParent());
               });
      }))
    return false;
  const auto *step = dyn_cast<Constant>(update->getValOperand());
  return !(step && step->isNullValue()) && !contains(loop, [&](const Instruction &other) {
    return &other != &read && isa<AtomicRMWInst>(other) && addressOf(other) == address;
  });
}

} // namespace

bool isSynchronizingAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
         (instruction.isVolatile() || instruction.isAtomic());
}

bool maySignal(const Instruction &instruction, bool isFenced) {
  return (isSynchronizingAccess(instruction) && !isa<LoadInst>(instruction)) ||
         (isFenced && isa<StoreInst>(instruction));
}

std::vector<PollingLoop> findPollingLoops(const LoopInfo &loops, const DominatorTree &dominators) {
  std::vector<PollingLoop> found;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    // A fence makes the compiler read again, so programs also poll plain variables behind one.
    const bool rereads = contains(*loop, [](const Instruction &instruction) {
      return isa<FenceInst>(instruction) || operationOf(&instruction) == Operation::Sleep;
    });
    const bool meetsBlock = contains(*loop, isBarrier);

    for (const BasicBlock *block : loop->blocks()) {
      for (const Instruction &read : *block) {
        if (read.getType()->isVoidTy() ||
            !(isSynchronizingAccess(read) || (rereads && isa<LoadInst>(read))))
          continue;
        // Only this block can write its shared memory, and the barrier lets it.
        if (meetsBlock && addressOf(read)->getType()->getPointerAddressSpace() == space::shared)
          continue;
        if (decidesExit(read, *loop, dominators))
          found.push_back({loop, &read, isLockFree(read, *loop, dominators)});
      }
    }
  }
  return found;
}

std::vector<const Loop *> findTimedLoops(const LoopInfo &loops, const DominatorTree &dominators) {
  std::vector<const Loop *> found;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (contains(*loop, [&](const Instruction &clock) {
          return operationOf(&clock) == Operation::Nanoseconds &&
                 decidesExit(clock, *loop, dominators);
        }))
      found.push_back(loop);
  return found;
}

} // namespace heddle
