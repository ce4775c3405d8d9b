// Writes the atomic updates that have an ordering, or a scope other than the device. LLVM's back
// end would drop both.
//
// Before:
//   %old = atomicrmw add ptr %p, i32 1 syncscope("block") acq_rel
// After:
//   %old = call i32 asm "atom.acq_rel.cta.add.u32 $0, [$1], $2;"(ptr %p, i32 1)
//
// Leaves: what PTX has no instruction for. That becomes a compare-and-swap, which keeps both.

#include "compiler/nvptx/Lowering.h"

#include <fmt/format.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle::nvptx {
namespace {

/// With the letter of its type.
const char *spellingOf(const AtomicRMWInst &update) {
  const bool isWord = update.getType()->isIntegerTy(32);
  switch (update.getOperation()) {
    // clang-format off
  case AtomicRMWInst::Xchg:     return "exch.b";
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:      return "add.u";
  case AtomicRMWInst::FAdd:     return "add.f";
  case AtomicRMWInst::And:      return "and.b";
  case AtomicRMWInst::Or:       return "or.b";
  case AtomicRMWInst::Xor:      return "xor.b";
  case AtomicRMWInst::Min:      return "min.s";
  case AtomicRMWInst::Max:      return "max.s";
  case AtomicRMWInst::UMin:     return "min.u";
  case AtomicRMWInst::UMax:     return "max.u";
  case AtomicRMWInst::UIncWrap: return isWord ? "inc.u" : nullptr;
  case AtomicRMWInst::UDecWrap: return isWord ? "dec.u" : nullptr;
  default:                      return nullptr;
    // clang-format on
  }
}

const char *semanticsOf(AtomicOrdering ordering) {
  if (isAcquireOrStronger(ordering))
    return isReleaseOrStronger(ordering) ? "acq_rel" : "acquire";
  return isReleaseOrStronger(ordering) ? "release" : "relaxed";
}

void spell(AtomicRMWInst &update) {
  const StringRef scope =
      update.getContext().getSyncScopeName(update.getSyncScopeID()).value_or("");
  const unsigned bits = update.getDataLayout().getTypeSizeInBits(update.getType());
  const char *operation = spellingOf(update);
  if ((scope == "device" && update.getOrdering() == AtomicOrdering::Monotonic) || !operation ||
      (bits != 32 && bits != 64) || update.getType()->isVectorTy())
    return;

  IRBuilder<> builder(&update);
  if (update.getOrdering() == AtomicOrdering::SequentiallyConsistent)
    builder.CreateFence(update.getOrdering(), update.getSyncScopeID());
  Value *operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::Sub)
    operand = builder.CreateNeg(operand);
  const char *level = scope == "block" ? "cta" : scope == "device" ? "gpu" : "sys";
  const std::string text = fmt::format("atom.{}.{}.{}{} $0, [$1], $2;",
                                       semanticsOf(update.getOrdering()), level, operation, bits);
  const char holder =
      update.getType()->isFloatingPointTy() ? (bits == 32 ? 'f' : 'd') : (bits == 32 ? 'r' : 'l');
  auto *type = FunctionType::get(update.getType(), {builder.getPtrTy(), update.getType()}, false);
  Value *address = builder.CreateAddrSpaceCast(update.getPointerOperand(), builder.getPtrTy());
  replaceInstruction(
      update, builder.CreateCall(
                  InlineAsm::get(type, text, fmt::format("={0},l,{0},~{{memory}}", holder), true),
                  {address, operand}));
}

} // namespace

void spellAtomics(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
      spell(*update);
}

} // namespace heddle::nvptx
