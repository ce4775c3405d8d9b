// Splits a loop that carries more sums than there are registers into loops that each carry some.
// They read their operands again, which costs less than a load and a store for each sum in each
// turn.
//
// Before (with room for two sums):
//   for k: s00 += a0[k] * b0[k]; s01 += a0[k] * b1[k]; s10 += a1[k] * b0[k]; s11 += a1[k] * b1[k]
// After:
//   for k: s00 += a0[k] * b0[k]; s01 += a0[k] * b1[k]
//   for k: s10 += a1[k] * b0[k]; s11 += a1[k] * b1[k]
//
// Needs: a loop of one block that writes nothing, and whose end does not depend on the sums.

#include "compiler/cpu/Lowering.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr unsigned maxLoopSize = 4000;

/// Some of a loop's instructions, with all that they depend on.
struct Slice {
  BitVector instructions;
  unsigned registers = 0; ///< That its phis carry.
};

class LoopSplitter {
public:
  LoopSplitter(BasicBlock &body, const Machine &machine) : body(body), machine(machine) {
    for (Instruction &instruction : body) {
      numbers[&instruction] = instructions.size();
      instructions.push_back(&instruction);
    }
  }

  void run();

private:
  [[nodiscard]] BitVector dependenciesOf(Instruction &root) const;
  [[nodiscard]] unsigned registersOf(const BitVector &slice) const;
  [[nodiscard]] unsigned costOf(const BitVector &slice) const;
  [[nodiscard]] std::vector<Slice> findSums() const;
  [[nodiscard]] std::vector<Slice> gather(std::vector<Slice> sums, unsigned capacity) const;
  void emit(ArrayRef<Slice> slices);

  BasicBlock &body;
  const Machine &machine;
  std::vector<Instruction *> instructions;
  DenseMap<const Value *, unsigned> numbers;
};

BitVector LoopSplitter::dependenciesOf(Instruction &root) const {
  BitVector found(instructions.size());
  SmallVector<Value *> stack{&root};
  while (!stack.empty()) {
    const auto number = numbers.find(stack.pop_back_val());
    if (number == numbers.end() || found[number->second])
      continue;
    found.set(number->second);
    append_range(stack, instructions[number->second]->operand_values());
  }
  return found;
}

unsigned LoopSplitter::registersOf(const BitVector &slice) const {
  unsigned registers = 0;
  for (const PHINode &phi : body.phis())
    if (phi.getType()->isVectorTy() && slice[numbers.at(&phi)])
      registers +=
          divideCeil(body.getDataLayout().getTypeStoreSize(phi.getType()), machine.vectorBytes());
  return registers;
}

/// Addresses, and the broadcast of a load, come free with the access.
unsigned LoopSplitter::costOf(const BitVector &slice) const {
  return count_if(slice.set_bits(), [&](unsigned number) {
    const Instruction *instruction = instructions[number];
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(instruction))
      return getSplatIndex(shuffle->getShuffleMask()) < 0;
    return isa<LoadInst>(instruction) ||
           (instruction->getType()->isVectorTy() && !isa<PHINode, InsertElementInst>(instruction));
  });
}

/// A slice for each value that is used after the loop.
std::vector<Slice> LoopSplitter::findSums() const {
  std::vector<Slice> sums;
  for (Instruction *instruction : instructions) {
    if (!instruction->isUsedOutsideOfBlock(&body))
      continue;
    BitVector slice = dependenciesOf(*instruction);
    const unsigned registers = registersOf(slice);
    sums.push_back({std::move(slice), registers});
  }
  return sums;
}

/// Each group takes the sum that adds the least to it, until it is full.
std::vector<Slice> LoopSplitter::gather(std::vector<Slice> sums, unsigned capacity) const {
  std::vector<Slice> groups;
  while (!sums.empty()) {
    Slice group{dependenciesOf(*body.getTerminator())};
    for (bool isEmpty = true; !sums.empty(); isEmpty = false) {
      auto *best = min_element(MutableArrayRef(sums), [&](const Slice &left, const Slice &right) {
        auto added = [&](BitVector slice) { return slice.reset(group.instructions).count(); };
        return added(left.instructions) < added(right.instructions);
      });
      BitVector both = best->instructions;
      both |= group.instructions;
      const unsigned registers = registersOf(both);
      if (!isEmpty && registers > std::max(capacity, group.registers))
        break;
      group = {std::move(both), registers};
      sums.erase(sums.begin() + (best - sums.data()));
    }
    groups.push_back(std::move(group));
  }
  return groups;
}

/// A sum's first value is read as its loop starts, and so needs no register until then.
void sinkFirstValues(BasicBlock &loop, BasicBlock &start, const BasicBlock &preheader) {
  for (PHINode &phi : loop.phis()) {
    auto *first = dyn_cast<LoadInst>(phi.getIncomingValueForBlock(&start));
    if (first && first->isSimple() && first->hasOneUse() && first->getParent() == &preheader &&
        none_of(make_range(first->getIterator(), first->getParent()->end()),
                std::mem_fn(&Instruction::mayWriteToMemory)))
      first->moveBefore(start.getTerminator()->getIterator());
  }
}

void LoopSplitter::emit(ArrayRef<Slice> slices) {
  auto other = [&](auto blocks) {
    return *find_if(blocks, [&](auto *one) { return one != &body; });
  };
  BasicBlock *preheader = other(predecessors(&body));
  BasicBlock *exit = other(successors(&body));
  Function &function = *body.getParent();

  SmallVector<std::pair<BasicBlock *, BasicBlock *>> loops;
  BasicBlock *start = BasicBlock::Create(function.getContext(), "sums", &function, &body);
  preheader->getTerminator()->replaceSuccessorWith(&body, start);
  for (const Slice &slice : slices) {
    ValueToValueMapTy copies;
    BasicBlock *copy = CloneBasicBlock(&body, copies, ".sums", &function);
    copy->moveBefore(&body);
    BasicBlock *next = BasicBlock::Create(function.getContext(), "sums", &function, &body);
    copies[&body] = copy;
    remapInstructionsInBlocks({copy}, copies);
    copy->replacePhiUsesWith(preheader, start);
    copy->getTerminator()->replaceSuccessorWith(exit, next);
    BranchInst::Create(copy, start);
    loops.emplace_back(copy, std::exchange(start, next));

    SmallVector<Instruction *> unused;
    for (auto [number, instruction] : enumerate(instructions)) {
      auto *ours = cast<Instruction>(copies[instruction]);
      if (slice.instructions[number])
        instruction->replaceUsesOutsideBlock(ours, &body);
      else
        unused.push_back(ours);
    }
    for_each(unused, std::mem_fn(&Instruction::dropAllReferences));
    for_each(unused, std::mem_fn(&Instruction::eraseFromParent));
  }
  BranchInst::Create(exit, start);
  exit->replacePhiUsesWith(&body, start);
  body.dropAllReferences();
  body.eraseFromParent();
  for (auto [loop, before] : loops)
    sinkFirstValues(*loop, *before, *preheader);
}

void LoopSplitter::run() {
  const BitVector whole(instructions.size(), true);
  const unsigned carried = registersOf(whole);
  // Operands need the rest.
  const unsigned room = machine.vectorRegisters() * 3 / 4;
  if (carried <= room || registersOf(dependenciesOf(*body.getTerminator())) != 0)
    return;

  // Half of the registers hide the latency of the sums, and leave room for their operands.
  const std::vector<Slice> slices = gather(findSums(), machine.vectorRegisters() / 2);
  unsigned cost = 0;
  for (const Slice &slice : slices)
    cost += costOf(slice.instructions) + (2 * (std::max(slice.registers, room) - room));
  if (slices.size() > 1 && cost < costOf(whole) + (2 * (carried - (room / 2))))
    emit(slices);
}

bool isReadingLoop(BasicBlock &block) {
  return block.hasNPredecessors(2) && succ_size(&block) == 2 &&
         count(successors(&block), &block) == 1 && block.size() <= maxLoopSize &&
         none_of(block, std::mem_fn(&Instruction::mayHaveSideEffects));
}

} // namespace

void splitLoops(Function &function, const Machine &machine) {
  for (BasicBlock *block : to_vector(make_pointer_range(function)))
    if (isReadingLoop(*block))
      LoopSplitter(*block, machine).run();
}

} // namespace heddle
