#include "compiler/analysis/Buffers.h"

#include "compiler/analysis/DecisiveValues.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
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

/// Whether an argument is added to the pointer as it is. It may then be the distance to another
/// buffer, or undo a bias that has taken the pointer out of its own.
bool isDisplaced(const Value *address) {
  constexpr unsigned maxTerms = 64;
  SmallSetVector<const Value *, 16> terms;
  terms.insert(address);
  for (unsigned next = 0; next < terms.size(); ++next) {
    const auto *term = dyn_cast<Instruction>(terms[next]);
    if (!term)
      continue;
    if (const auto value = launchValueOf(term);
        next == maxTerms || (value && value->source == LaunchValue::Source::Argument))
      return true;
    BinaryOperator *step = nullptr;
    Value *start = nullptr;
    Value *stride = nullptr;
    const bool scales = term->isShift() || term->getOpcode() == Instruction::Mul;
    if (isa<PHINode>(term) && matchSimpleRecurrence(cast<PHINode>(term), step, start, stride))
      terms.insert(start);
    else if (isa<SelectInst>(term))
      terms.insert_range(drop_begin(term->operand_values()));
    else if (scales ? isa<Constant>(term->getOperand(1))
                    : isa<GetElementPtrInst, CastInst, PHINode, FreezeInst>(term) ||
                          is_contained({Instruction::Add, Instruction::Sub, Instruction::Or},
                                       term->getOpcode()))
      terms.insert_range(term->operand_values());
  }
  return false;
}

} // namespace

std::vector<LaunchValue> buffersOf(const Instruction &access) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access))
    return {};
  const Value *address = MemoryLocation::get(&access).Ptr;
  if (isDisplaced(address))
    return {};
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects);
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
  const bool gains = updates || (readsAfterWrite && found.size() > 1);
  if (!gains || found.size() > maxBuffers)
    return {};
  return {found.begin(), found.end()};
}

bool useDifferentBuffers(const Instruction &first, const Instruction &second) {
  return !ScopedNoAliasAAResult::mayAliasInScopes(first.getMetadata(LLVMContext::MD_alias_scope),
                                                  second.getMetadata(LLVMContext::MD_noalias));
}

} // namespace heddle
