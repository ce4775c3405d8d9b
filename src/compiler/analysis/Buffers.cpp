#include "compiler/analysis/Buffers.h"

#include "compiler/analysis/DecisiveValues.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <set>

using namespace llvm;

namespace heddle {
namespace {

/// The runtime looks each up for every launch.
constexpr std::size_t maxBuffers = 16;

} // namespace

std::vector<LaunchValue> buffersOf(const Instruction &access) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access))
    return {};
  SmallVector<const Value *> objects;
  getUnderlyingObjects(MemoryLocation::get(&access).Ptr, objects);
  std::vector<LaunchValue> buffers;
  for (const Value *object : objects) {
    const std::optional<LaunchValue> buffer = launchValueOf(object);
    if (!buffer || buffer->source != LaunchValue::Source::Buffer)
      return {};
    buffers.push_back(*buffer);
  }
  return buffers;
}

std::vector<LaunchValue> findDecisiveBuffers(Function &kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  std::set<LaunchValue> found;
  bool hasWritten = false;
  bool readsAfterWrite = false;
  bool updates = false;
  for (const BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel)) {
    for (const Instruction &instruction : *block) {
      const std::vector<LaunchValue> buffers = buffersOf(instruction);
      if (buffers.empty())
        continue;
      found.insert(buffers.begin(), buffers.end());
      const bool writes = instruction.mayWriteToMemory();
      hasWritten |= writes;
      readsAfterWrite |= writes ? loops[block] != nullptr : hasWritten;
      updates |= isa<AtomicRMWInst>(instruction) && instruction.use_empty();
    }
  }
  if (found.size() > maxBuffers || !(updates || (readsAfterWrite && found.size() > 1)))
    return {};
  return {found.begin(), found.end()};
}

bool useDifferentBuffers(const Instruction &first, const Instruction &second) {
  return !ScopedNoAliasAAResult::mayAliasInScopes(first.getMetadata(LLVMContext::MD_alias_scope),
                                                  second.getMetadata(LLVMContext::MD_noalias));
}

} // namespace heddle
