// Copies between global and local memory. The group's work-items share the work and do it at once,
// so waiting for any copy is a barrier, and an event stands for nothing.

#include "frontend/opencl/Builtins.h"
#include "frontend/opencl/builtins/Team.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

/// Has the work-items take the indices below `count` in turn.
void share(IRBuilder<> &builder, Value *count, function_ref<void(Value *index)> body) {
  Type *size = builder.getInt64Ty();
  Value *own = builder.CreateZExt(createOperation(builder, Operation::ThreadIndex), size);
  createLoop(builder, own, count, builder.CreateZExt(createBlockThreads(builder, {}), size), body);
}

/// Copies a piece from operand `source` to the first operand. The indices count pieces.
void movePiece(Call &call, Align bytes, Value *to, unsigned source, Value *from) {
  IRBuilder<> &builder = call.builder;
  Type *piece = builder.getIntNTy(bytes.value() * 8);
  Value *bits =
      builder.CreateAlignedLoad(piece, builder.CreateGEP(piece, call[source], from), bytes);
  builder.CreateAlignedStore(bits, builder.CreateGEP(piece, call[0], to), bytes);
}

Value *eventOf(Call &call) {
  Value *given = call.operands.back().value;
  return call.builder.CreateSelect(call.builder.CreateIsNull(given), call.builder.getInt64(1),
                                   given);
}

/// `stride`, if there is one, is that of the side in global memory.
Value *copy(Call &call, Value *stride) {
  IRBuilder<> &builder = call.builder;
  Type *element = call.operands[0].pointee;
  if (!element || !element->isSized())
    call.refuse();

  // Neighbouring work-items take neighbouring pieces, which makes a vector's accesses consecutive.
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  const Align pieceBytes = std::min(layout.getABITypeAlign(element), Align(8));
  Value *perElement = builder.getInt64(layout.getTypeAllocSize(element) / pieceBytes.value());
  share(builder, builder.CreateMul(call[2], perElement), [&](Value *index) {
    const auto indexIn = [&](const Value *base) {
      if (!stride || base->getType()->getPointerAddressSpace() == space::shared)
        return index;
      Value *step = builder.CreateMul(stride, perElement);
      Value *first = builder.CreateMul(builder.CreateUDiv(index, perElement), step);
      return builder.CreateAdd(first, builder.CreateURem(index, perElement));
    };
    Value *to = indexIn(call[0]);
    movePiece(call, pieceBytes, to, 1, indexIn(call[1]));
  });
  return eventOf(call);
}

/// The operands are: destination, offset, source, offset, an element's bytes, the box's extents,
/// and the pitches of the source and then of the destination. All but the bytes count elements.
template <unsigned dimensions>
Value *copyBox(Call &call) {
  constexpr unsigned extents = 5;
  constexpr unsigned sourcePitches = extents + dimensions;
  constexpr unsigned targetPitches = sourcePitches + dimensions - 1;
  IRBuilder<> &builder = call.builder;
  Value *lineBytes = builder.CreateMul(call[extents], call[4]);
  Value *lines =
      dimensions == 3 ? builder.CreateMul(call[extents + 1], call[extents + 2]) : call[extents + 1];

  // Nothing is known of the alignment.
  createLoop(builder, builder.getInt64(0), lines, builder.getInt64(1), [&](Value *line) {
    const auto startIn = [&](Value *offset, unsigned pitches) {
      Value *row = line;
      if (dimensions == 3) {
        Value *plane = builder.CreateUDiv(line, call[extents + 1]);
        offset = builder.CreateAdd(offset, builder.CreateMul(plane, call[pitches + 1]));
        row = builder.CreateURem(line, call[extents + 1]);
      }
      return builder.CreateMul(builder.CreateAdd(offset, builder.CreateMul(row, call[pitches])),
                               call[4]);
    };
    Value *target = startIn(call[1], targetPitches);
    Value *source = startIn(call[3], sourcePitches);
    share(builder, lineBytes, [&](Value *index) {
      Value *to = builder.CreateAdd(target, index);
      movePiece(call, Align(1), to, 2, builder.CreateAdd(source, index));
    });
  });
  return eventOf(call);
}

Value *wait(Call &call) {
  createBarrier(call.builder);
  return nullptr;
}

constexpr Builtin table[] = {
    {"async_work_group_copy", "zppzz", [](Call &call) { return copy(call, nullptr); }},
    {"async_work_group_strided_copy", "zppzzz", [](Call &call) { return copy(call, call[3]); }},
    {"async_work_group_copy_2D2D", "zpzpzzzzzzz", copyBox<2>},
    {"async_work_group_copy_3D3D", "zpzpzzzzzzzzzz", copyBox<3>},
    {"async_work_group_copy_fence", "vw", wait},
    {"wait_group_events", "vwp", wait},
    // A hint for a GPU's caches changes no result.
    {"prefetch", "vpz", [](Call &) -> Value * { return nullptr; }},
};

} // namespace

ArrayRef<Builtin> asyncCopyBuiltins() { return table; }

} // namespace heddle::opencl
