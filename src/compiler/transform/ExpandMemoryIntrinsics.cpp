// Turns memcpy, memmove and memset into loads and stores, which widen like any others.
//
// Before:
//   memcpy(ptr align 16 %to, ptr align 16 %from, i64 16)
// After:
//   four loads of i32, then four stores
//
// A long or variable length gives a loop. A private array is copied by its own elements, so that
// it can still go to registers or be interleaved.

#include "compiler/transform/Transforms.h"
#include "kernel/KernelForm.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

using namespace llvm;

namespace heddle {
namespace {

constexpr std::uint64_t maxStraightPieces = 32;

/// The size of a private object's first element, or 4.
std::uint64_t naturalPiece(const MemIntrinsic &call) {
  for (const Value *operand : call.args()) {
    const auto *object = operand->getType()->isPointerTy()
                             ? dyn_cast<AllocaInst>(getUnderlyingObject(operand))
                             : nullptr;
    if (!object)
      continue;
    Type *type = object->getAllocatedType();
    while (type->getNumContainedTypes() > 0)
      type = type->getContainedType(0);
    return std::clamp<std::uint64_t>(call.getDataLayout().getTypeAllocSize(type), 4, 8);
  }
  return 4;
}

Align pieceOf(const MemIntrinsic &call) {
  Align piece = std::min(Align(bit_floor(naturalPiece(call))), call.getDestAlign().valueOrOne());
  if (const auto *copy = dyn_cast<MemTransferInst>(&call))
    piece = std::min(piece, copy->getSourceAlign().valueOrOne());
  const unsigned zeros =
      computeKnownBits(call.getLength(), call.getDataLayout()).countMinTrailingZeros();
  return std::min(piece, Align(1U << std::min(zeros, 3U)));
}

void forbidUnrolling(Instruction &latch) {
  LLVMContext &context = latch.getContext();
  MDNode *hint = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
  MDNode *loop = MDNode::getDistinct(context, {nullptr, hint});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(LLVMContext::MD_loop, loop);
}

void expand(MemIntrinsic &call) {
  IRBuilder<> builder(&call);
  const Align piece = pieceOf(call);
  Type *type = builder.getIntNTy(piece.value() * 8);
  // The first piece keeps what the source promises of the whole, which a checker tests.
  auto alignmentAt = [&](Value *index, MaybeAlign whole) {
    return index == builder.getInt64(0) ? whole.valueOrOne() : piece;
  };
  auto read = [&](Value *index) -> Value * {
    if (auto *fill = dyn_cast<MemSetInst>(&call))
      return builder.CreateMul(
          builder.CreateZExt(fill->getValue(), type),
          ConstantInt::get(type, APInt::getSplat(piece.value() * 8, APInt(8, 1))));
    auto &copy = cast<MemTransferInst>(call);
    return builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy.getRawSource(), index),
                                     alignmentAt(index, copy.getSourceAlign()), call.isVolatile());
  };
  auto write = [&](Value *index, Value *value) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, call.getRawDest(), index),
                               alignmentAt(index, call.getDestAlign()), call.isVolatile());
  };

  Value *count =
      builder.CreateLShr(builder.CreateZExt(call.getLength(), builder.getInt64Ty()), Log2(piece));
  if (auto *known = dyn_cast<ConstantInt>(count);
      known && known->getZExtValue() <= maxStraightPieces) {
    auto values = map_to_vector(seq(known->getZExtValue()),
                                [&](std::uint64_t index) { return read(builder.getInt64(index)); });
    for (auto [index, value] : enumerate(values))
      write(builder.getInt64(index), value);
  } else if (auto *move = dyn_cast<MemMoveInst>(&call)) {
    auto generic = [&](Value *address) {
      return builder.CreateAddrSpaceCast(address, builder.getPtrTy());
    };
    auto *flat = cast<MemMoveInst>(builder.CreateMemMove(
        generic(move->getRawDest()), {}, generic(move->getRawSource()), {}, move->getLength()));
    expandMemMoveAsLoop(flat, TargetTransformInfo(call.getDataLayout()));
    flat->eraseFromParent();
  } else {
    Instruction *some = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &call, false);
    auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, some->getIterator());
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    write(index, read(index));
    // Unrolled, a structure's padding is hundreds of scatters, which take seconds to compile.
    if (piece < 4)
      forbidUnrolling(*cast<Instruction>(index)->getParent()->getTerminator());
  }
  call.eraseFromParent();
}

} // namespace

void expandMemoryIntrinsics(Function &function) {
  SmallVector<MemIntrinsic *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<MemIntrinsic>(&instruction))
      calls.push_back(call);
  for (MemIntrinsic *call : calls)
    expand(*call);
}

} // namespace heddle
