// Copies between global and local memory. The group's work-items share the work and do it at once,
// so waiting for any copy is a barrier, and an event stands for nothing.

#include "frontend/opencl/Builtins.h"
#include "frontend/opencl/builtins/Team.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

/// The operands begin with the destination, the source and the count, and end with the event.
/// `stride`, if there is one, is that of the side in global memory.
Value *copy(Call &call, Value *stride) {
  IRBuilder<> &builder = call.builder;
  Type *element = call.operands[0].pointee;
  if (!element || !element->isSized())
    call.refuse();

  // Neighbouring work-items take neighbouring pieces, which makes a vector's accesses consecutive.
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  const Align pieceBytes = std::min(layout.getABITypeAlign(element), Align(8));
  Type *piece = builder.getIntNTy(pieceBytes.value() * 8);
  Value *perElement = builder.getInt64(layout.getTypeAllocSize(element) / pieceBytes.value());
  const auto addressOf = [&](Value *base, Value *index) {
    if (stride && base->getType()->getPointerAddressSpace() != space::shared) {
      Value *first = builder.CreateMul(builder.CreateUDiv(index, perElement),
                                       builder.CreateMul(stride, perElement));
      index = builder.CreateAdd(first, builder.CreateURem(index, perElement));
    }
    return builder.CreateGEP(piece, base, index);
  };

  Type *size = builder.getInt64Ty();
  Value *own = builder.CreateZExt(createOperation(builder, Operation::ThreadIndex), size);
  Value *threads = builder.CreateZExt(createBlockThreads(builder, {}), size);
  createLoop(builder, own, builder.CreateMul(call[2], perElement), threads, [&](Value *index) {
    Value *bits = builder.CreateAlignedLoad(piece, addressOf(call[1], index), pieceBytes);
    builder.CreateAlignedStore(bits, addressOf(call[0], index), pieceBytes);
  });
  Value *event = call.operands.back().value;
  return builder.CreateSelect(builder.CreateIsNull(event), builder.getInt64(1), event);
}

Value *wait(Call &call) {
  createBarrier(call.builder);
  return nullptr;
}

constexpr Builtin table[] = {
    {"async_work_group_copy", "zppzz", [](Call &call) { return copy(call, nullptr); }},
    {"async_work_group_strided_copy", "zppzzz", [](Call &call) { return copy(call, call[3]); }},
    {"wait_group_events", "vwp", wait},
    // A hint for a GPU's caches changes no result.
    {"prefetch", "vpz", [](Call &) -> Value * { return nullptr; }},
};

} // namespace

ArrayRef<Builtin> asyncCopyBuiltins() { return table; }

} // namespace heddle::opencl
