// Turns the code of one warp into the code of a block. A *region* is all that a warp can execute
// from the start, or from one barrier, up to its next barriers.
//
// Before:
//   %v = A(%thread); barrier; B(%v)
// After, where all warps pass the same barriers:
//   for each warp: slot[warp] = A(warp * 32)
//   for each warp: B(slot[warp])
// After, otherwise:
//   until all have ended, for each warp: next[warp] = run region next[warp]
// While any warp has only yielded, those at a barrier sit the rounds out.
//
// A value that is live across a barrier is computed again if that is cheap, is kept once if it is
// the same for all warps, and otherwise gets a slot for each warp. The values of a phi share a
// slot where they can, so that one which a region does not change is not copied.

#include "compiler/cpu/BarrierLiveness.h"
#include "compiler/cpu/Lowering.h"
#include "compiler/cpu/vector/LaneBuilder.h"
#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace heddle {
namespace {

/// Regions overlap where a barrier can be passed by. This bounds their size in all.
constexpr std::uint64_t maxGrowthFactor = 4;
constexpr std::uint64_t freeGrowth = 4000;

class BlockBuilder {
public:
  BlockBuilder(Function &kernel, unsigned lanes, const KernelVariant &variant)
      : kernel(kernel), lanes(lanes), variant(variant), builder(kernel.getContext()),
        thread(kernel.getArg(1)) {}

  bool run();

private:
  struct Region {
    BasicBlock *start;
    CallInst *barrier; ///< The one before `start`; null for the first region.
    SmallVector<BasicBlock *> blocks;
    /// Variables of the whole block: before any warp runs, the first is set from the second.
    SmallVector<std::pair<AllocaInst *, AllocaInst *>> handedOver;
  };

  struct WarpLoop {
    PHINode *warp;
    PHINode *next; ///< The region that the warp goes on to. It is in the loop's latch.
    BasicBlock *exit;
  };

  AllocaInst *createVariable(Type *type, const Twine &name);
  AllocaInst *createSlots(Type *type, Align alignment, const Twine &name);
  Value *slotOfWarp(AllocaInst *slots);

  bool findRegions();
  void replicatePrivateMemory();
  void sumAcrossBarriers();
  void keepLiveValues();
  DenseMap<Instruction *, AllocaInst *> assignSlots(const LiveValues &slotted);
  Value *recompute(ArrayRef<Instruction *> steps);

  WarpLoop createWarpLoop();
  void beginRound(const Region *region);
  BasicBlock *copyRegion(const Region &region, const WarpLoop &loop);
  void runRegionsInTurn(BasicBlock *end);
  void runRegionsByWarp(BasicBlock *end);
  void dropUnchangedStores();

  Function &kernel;
  unsigned lanes;
  const KernelVariant &variant;
  IRBuilder<> builder;
  Argument *thread;
  Value *warps = nullptr;
  std::vector<Region> regions;  ///< Their count stands for "the warp has ended".
  unsigned firstAfterYield = 0; ///< Those regions come last.
  DenseMap<const BasicBlock *, unsigned> regionAfter; ///< By the block that ends in its barrier.
  std::optional<DenseSet<const Value *>> warpDependent;
  AllocaInst *runningSum = nullptr;
  AllocaInst *finishedSum = nullptr;
  SmallVector<AllocaInst *> variables;
  SmallPtrSet<const Value *, 16> valueSlots;
};

bool BlockBuilder::run() {
  const bool hasBarriers = any_of(instructions(kernel), isBarrier);
  if (hasBarriers)
    canonicalizeControlFlow(kernel);
  if (!findRegions())
    return false;

  warpDependent.emplace();
  if (hasBarriers) {
    replicatePrivateMemory();
    warpDependent = findWarpDependentValues(kernel);
    sumAcrossBarriers();
    keepLiveValues();
  }

  BasicBlock &entry = kernel.getEntryBlock();
  entry.getTerminator()->eraseFromParent();
  builder.SetInsertPoint(&entry);
  Value *threads = createBlockThreads(builder, variant.blockSize);
  warps = builder.CreateLShr(builder.CreateAdd(builder.CreateZExt(threads, builder.getInt64Ty()),
                                               builder.getInt64(lanes - 1)),
                             Log2_32(lanes));
  auto *end = BasicBlock::Create(kernel.getContext(), "end", &kernel);
  ReturnInst::Create(kernel.getContext(), end);
  if (warpDependent)
    runRegionsInTurn(end);
  else
    runRegionsByWarp(end);

  removeUnreachableBlocks(kernel);
  promoteVariables(kernel, variables);
  dropUnchangedStores();
  return true;
}

AllocaInst *BlockBuilder::createVariable(Type *type, const Twine &name) {
  return variables.emplace_back(new AllocaInst(type, 0, name, kernel.getEntryBlock().begin()));
}

AllocaInst *BlockBuilder::createSlots(Type *type, Align alignment, const Twine &name) {
  const auto &extents = variant.blockSize;
  const unsigned threads = extents[0] * extents[1] * extents[2];
  Type *slots =
      ArrayType::get(type, divideCeil(threads ? threads : abi::maxThreadsPerBlock, lanes));
  return new AllocaInst(slots, 0, nullptr, alignment, name, kernel.getEntryBlock().begin());
}

Value *BlockBuilder::slotOfWarp(AllocaInst *slots) {
  Value *warp =
      builder.CreateLShr(builder.CreateZExt(thread, builder.getInt64Ty()), Log2_32(lanes));
  return builder.CreateInBoundsGEP(slots->getAllocatedType()->getArrayElementType(), slots, warp);
}

/// Leaves only allocas in the entry block, and ends a block at each barrier.
bool BlockBuilder::findRegions() {
  BasicBlock &entry = kernel.getEntryBlock();
  regions.push_back({entry.splitBasicBlock(entry.begin(), "start"), nullptr, {}, {}});
  for (Instruction &instruction : make_early_inc_range(*regions.front().start))
    if (isa<AllocaInst>(instruction))
      instruction.moveBefore(entry.getTerminator()->getIterator());

  for (Operation operation : {Operation::Barrier, Operation::BarrierSum})
    for (CallInst *barrier : callsOf(kernel, operation))
      regions.push_back({nullptr, barrier, {}, {}});
  // From the back, few instructions move more than once.
  for (Region &region : reverse(drop_begin(regions)))
    region.start =
        region.barrier->getParent()->splitBasicBlock(region.barrier->getNextNode(), "resume");
  firstAfterYield = std::partition(regions.begin() + 1, regions.end(),
                                   [](Region &region) { return !isYield(*region.barrier); }) -
                    regions.begin();
  for (auto [index, region] : enumerate(regions))
    if (region.barrier)
      regionAfter[region.barrier->getParent()] = index;

  const std::uint64_t limit = (kernel.getInstructionCount() * maxGrowthFactor) + freeGrowth;
  std::uint64_t size = 0;
  for (Region &region : regions) {
    SmallSetVector<BasicBlock *, 16> reached;
    reached.insert(region.start);
    for (unsigned next = 0; next < reached.size(); ++next) {
      size += reached[next]->size();
      if (!regionAfter.contains(reached[next]))
        reached.insert_range(successors(reached[next]));
    }
    if (size > limit)
      return false;
    region.blocks.assign(reached.begin(), reached.end());
  }
  return true;
}

void BlockBuilder::replicatePrivateMemory() {
  builder.SetInsertPoint(regions.front().start->begin());
  for (Instruction &instruction : make_early_inc_range(kernel.getEntryBlock())) {
    auto *memory = dyn_cast<AllocaInst>(&instruction);
    if (!memory || isScratch(*memory))
      continue;
    const std::uint64_t bytes = alignTo(
        memory->getAllocationSize(kernel.getDataLayout())->getFixedValue(), memory->getAlign());
    AllocaInst *slots = createSlots(ArrayType::get(builder.getInt8Ty(), bytes), memory->getAlign(),
                                    memory->getName());
    replaceInstruction(*memory, slotOfWarp(slots));
  }
}

void BlockBuilder::sumAcrossBarriers() {
  runningSum = createVariable(builder.getInt32Ty(), "sum");
  finishedSum = createVariable(builder.getInt32Ty(), "sum.finished");
  for (Region &region : drop_begin(regions)) {
    if (region.barrier->arg_empty())
      continue;
    builder.SetInsertPoint(region.barrier);
    Value *earlier = builder.CreateLoad(builder.getInt32Ty(), runningSum);
    builder.CreateStore(builder.CreateAdd(earlier, region.barrier->getArgOperand(0)), runningSum);
    builder.SetInsertPoint(region.start->begin());
    region.barrier->replaceAllUsesWith(builder.CreateLoad(builder.getInt32Ty(), finishedSum));
    region.barrier->setArgOperand(0, builder.getInt32(0));
  }
}

Value *BlockBuilder::recompute(ArrayRef<Instruction *> steps) {
  ValueToValueMapTy copies;
  for (Instruction *step : steps) {
    Instruction *copy = builder.Insert(step->clone(), step->getName());
    RemapInstruction(copy, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    copies[step] = copy;
  }
  return copies[steps.back()];
}

DenseMap<Instruction *, AllocaInst *> BlockBuilder::assignSlots(const LiveValues &slotted) {
  EquivalenceClasses<Instruction *> sharers;
  DenseMap<Instruction *, SmallBitVector> occupied(slotted.begin(), slotted.end());
  for (Instruction &instruction : instructions(kernel)) {
    if (!isa<PHINode>(instruction))
      continue;
    for (Value *incoming : instruction.operands()) {
      if (!isa<Instruction>(incoming))
        continue;
      Instruction *ours = sharers.getOrInsertLeaderValue(&instruction);
      Instruction *theirs = sharers.getOrInsertLeaderValue(cast<Instruction>(incoming));
      SmallBitVector both = occupied.lookup(ours);
      if (ours == theirs || both.anyCommon(occupied.lookup(theirs)))
        continue;
      both |= occupied.lookup(theirs);
      occupied[*sharers.unionSets(ours, theirs)] = both;
    }
  }

  DenseMap<Instruction *, AllocaInst *> slots;
  for (Instruction *value : make_first_range(slotted)) {
    AllocaInst *&shared = slots[sharers.getOrInsertLeaderValue(value)];
    if (!shared) {
      shared =
          createSlots(value->getType(), kernel.getDataLayout().getABITypeAlign(value->getType()),
                      value->getName() + ".slots");
      valueSlots.insert(shared);
    }
    slots[value] = static_cast<AllocaInst *>(shared);
  }
  return slots;
}

/// Saves each live value before its barriers and restores it after them. It becomes a variable, so
/// that every copy of a use finds whichever definition reaches it.
void BlockBuilder::keepLiveValues() {
  LiveValues live =
      findLiveValues(kernel, map_to_vector(regions, [](Region &region) { return region.start; }));
  DenseMap<const BasicBlock *, SmallVector<unsigned, 1>> regionsOf;
  for (auto [index, region] : enumerate(regions))
    for (const BasicBlock *block : region.blocks)
      regionsOf[block].push_back(index);

  DenseMap<Instruction *, SmallVector<Instruction *>> recomputed;
  LiveValues slotted;
  for (auto &[value, where] : live) {
    if (auto steps = findRecomputation(*value)) {
      recomputed[value] = *steps;
      // Only the regions that use it need it.
      SmallBitVector users(where.size());
      for (const Use &use : value->uses())
        for (const unsigned index : regionsOf.lookup(blockOfUse(use)))
          users.set(index);
      where &= users;
    } else if (!warpDependent || warpDependent->contains(value)) {
      slotted[value] = where;
    }
  }
  const auto slots = assignSlots(slotted);

  DenseMap<Instruction *, SmallVector<Instruction *>> restored;
  for (const auto &[value, where] : live) {
    Type *type = value->getType();
    AllocaInst *slot = slots.lookup(value);
    const bool keptOnce = !slot && !recomputed.contains(value);
    AllocaInst *saved = keptOnce ? createVariable(type, value->getName() + ".saved") : nullptr;
    AllocaInst *current = keptOnce ? createVariable(type, value->getName()) : nullptr;

    for (unsigned index : where.set_bits()) {
      Region &region = regions[index];
      builder.SetInsertPoint(region.barrier);
      if (slot || keptOnce)
        builder.CreateStore(value, slot ? slotOfWarp(slot) : saved);
      if (keptOnce)
        region.handedOver.emplace_back(current, saved);
      builder.SetInsertPoint(region.start->begin());
      restored[value].push_back(cast<Instruction>(
          slot || keptOnce ? builder.CreateLoad(type, slot ? slotOfWarp(slot) : current)
                           : recompute(recomputed.at(value))));
    }
  }

  for (Instruction *value : make_first_range(live)) {
    AllocaInst *variable = DemoteRegToStack(*value, false, kernel.getEntryBlock().begin());
    variables.push_back(variable);
    for (Instruction *copy : restored.lookup(value))
      new StoreInst(copy, variable, std::next(copy->getIterator()));
  }
}

/// Leaves the builder in the loop's header, which the caller ends.
BlockBuilder::WarpLoop BlockBuilder::createWarpLoop() {
  BasicBlock *before = builder.GetInsertBlock();
  auto *header = BasicBlock::Create(kernel.getContext(), "warp", &kernel);
  auto *latch = BasicBlock::Create(kernel.getContext(), "warp.done", &kernel);
  auto *exit = BasicBlock::Create(kernel.getContext(), "warps.done", &kernel);
  builder.CreateBr(header);

  builder.SetInsertPoint(header);
  PHINode *warp = builder.CreatePHI(builder.getInt64Ty(), 2, "warp");
  builder.SetInsertPoint(latch);
  PHINode *next = builder.CreatePHI(builder.getInt32Ty(), 2, "next");
  Value *following = builder.CreateAdd(warp, builder.getInt64(1), "", true, true);
  builder.CreateCondBr(builder.CreateICmpULT(following, warps), header, exit);
  warp->addIncoming(builder.getInt64(0), before);
  warp->addIncoming(following, latch);
  builder.SetInsertPoint(header);
  return {warp, next, exit};
}

void BlockBuilder::beginRound(const Region *region) {
  auto copy = [&](AllocaInst *to, AllocaInst *from) {
    builder.CreateStore(builder.CreateLoad(from->getAllocatedType(), from), to);
  };
  if (runningSum) {
    copy(finishedSum, runningSum);
    builder.CreateStore(builder.getInt32(0), runningSum);
  }
  if (region)
    for (auto [current, saved] : region->handedOver)
      copy(current, saved);
}

/// Returns the start of a copy that runs in `loop`.
BasicBlock *BlockBuilder::copyRegion(const Region &region, const WarpLoop &loop) {
  ValueToValueMapTy copies;
  auto blocks = map_to_vector(region.blocks, [&](BasicBlock *block) {
    BasicBlock *copy = CloneBasicBlock(block, copies, "", &kernel);
    copies[block] = copy;
    return copy;
  });

  IRBuilder<> edit(&blocks.front()->front());
  copies[thread] = edit.CreateShl(edit.CreateTrunc(loop.warp, edit.getInt32Ty(), "", true, true),
                                  Log2_32(lanes), "thread", true, true);
  for (auto [block, copy] : zip(region.blocks, blocks)) {
    for (PHINode &phi : copy->phis())
      phi.removeIncomingValueIf(
          [&](unsigned index) { return !copies.count(phi.getIncomingBlock(index)); }, false);

    const auto next = regionAfter.find(block);
    if (next == regionAfter.end() && !isa<ReturnInst>(block->getTerminator()))
      continue;
    copy->getTerminator()->eraseFromParent();
    if (next != regionAfter.end())
      copy->back().eraseFromParent();
    BranchInst::Create(loop.next->getParent(), copy);
    loop.next->addIncoming(edit.getInt32(next == regionAfter.end() ? regions.size() : next->second),
                           copy);
  }
  remapInstructionsInBlocks(blocks, copies);
  return blocks.front();
}

void BlockBuilder::runRegionsInTurn(BasicBlock *end) {
  auto rounds = map_to_vector(regions, [&](Region &) {
    return BasicBlock::Create(kernel.getContext(), "region", &kernel);
  });
  builder.CreateBr(rounds.front());
  for (auto [region, round] : zip(regions, rounds)) {
    builder.SetInsertPoint(round);
    beginRound(&region);
    const WarpLoop loop = createWarpLoop();
    builder.CreateBr(copyRegion(region, loop));

    SmallSetVector<ConstantInt *, 4> outcomes;
    for (Value *next : loop.next->incoming_values())
      outcomes.insert(cast<ConstantInt>(next));
    auto blockOf = [&](ConstantInt *next) {
      return next->uge(rounds.size()) ? end : rounds[next->getZExtValue()];
    };
    builder.SetInsertPoint(loop.exit);
    SwitchInst *choice =
        builder.CreateSwitch(loop.next, outcomes.empty() ? end : blockOf(outcomes.pop_back_val()));
    for (ConstantInt *next : outcomes)
      choice->addCase(next, blockOf(next));
  }
}

void BlockBuilder::runRegionsByWarp(BasicBlock *end) {
  Type *word = builder.getInt32Ty();
  ConstantInt *ended = builder.getInt32(regions.size());
  AllocaInst *nextOf = createSlots(word, Align(4), "next");
  AllocaInst *anyWaits = createVariable(builder.getInt1Ty(), "any.waits");
  AllocaInst *anyYields = createVariable(builder.getInt1Ty(), "any.yields");
  builder.CreateStore(builder.getFalse(), anyYields);
  builder.CreateMemSet(nextOf, builder.getInt8(0),
                       *nextOf->getAllocationSize(kernel.getDataLayout()), Align(4));
  auto *round = BasicBlock::Create(kernel.getContext(), "round", &kernel);
  builder.CreateBr(round);

  builder.SetInsertPoint(round);
  beginRound(nullptr);
  Value *firstToRun = builder.CreateSelect(builder.CreateLoad(builder.getInt1Ty(), anyYields),
                                           builder.getInt32(firstAfterYield), builder.getInt32(0));
  builder.CreateStore(builder.getFalse(), anyWaits);
  builder.CreateStore(builder.getFalse(), anyYields);
  const WarpLoop loop = createWarpLoop();
  BasicBlock *latch = loop.next->getParent();
  Value *ours = builder.CreateInBoundsGEP(word, nextOf, loop.warp);
  Value *current = builder.CreateLoad(word, ours);
  SwitchInst *choice = builder.CreateSwitch(
      builder.CreateSelect(builder.CreateICmpULT(current, firstToRun), ended, current), latch);
  loop.next->addIncoming(current, choice->getParent());
  for (auto [index, region] : enumerate(regions))
    choice->addCase(builder.getInt32(index), copyRegion(region, loop));

  builder.SetInsertPoint(latch->getTerminator());
  builder.CreateStore(loop.next, ours);
  auto note = [&](AllocaInst *flag, Value *holds) {
    builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt1Ty(), flag), holds),
                        flag);
  };
  note(anyWaits, builder.CreateICmpNE(loop.next, ended));
  if (firstAfterYield != regions.size())
    note(anyYields,
         builder.CreateICmpULT(builder.CreateSub(loop.next, builder.getInt32(firstAfterYield)),
                               builder.getInt32(regions.size() - firstAfterYield)));
  builder.SetInsertPoint(loop.exit);
  builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), anyWaits), round, end);
}

void BlockBuilder::dropUnchangedStores() {
  for (BasicBlock &block : kernel)
    if (block.getSinglePredecessor())
      FoldSingleEntryPHINodes(&block);
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    auto *load = store ? dyn_cast<LoadInst>(store->getValueOperand()) : nullptr;
    if (!load)
      continue;
    const Value *slots = getUnderlyingObject(store->getPointerOperand());
    if (valueSlots.contains(slots) && slots == getUnderlyingObject(load->getPointerOperand()))
      store->eraseFromParent();
  }
}

} // namespace

bool loopOverWarps(Function &kernel, unsigned lanes, const KernelVariant &variant) {
  return BlockBuilder(kernel, lanes, variant).run();
}

} // namespace heddle
