// Widens the operations in which lanes exchange values. The lanes that take part are the active
// members: findMeetingHazard has ruled out that others might still come.
//
// Before (%from is known in each lane):
//   %v = call i32 @heddle.warp.shuffle(i32 -1, i32 %x, i32 %from)
//   %b = call i32 @heddle.warp.ballot(i32 -1, i1 %c)
// After:
//   %v = shufflevector <32 x i32> %x, poison, <1, 0, 3, 2, ...>
//   %b = bitcast (and <32 x i1> %mask, %c) to i32

#include "compiler/Vectors.h"
#include "compiler/cpu/vector/Widener.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace heddle {
namespace {

Intrinsic::ID reductionFor(Operation operation) {
  switch (operation) {
  case Operation::WarpAdd:
    return Intrinsic::vector_reduce_add;
  case Operation::WarpSignedMin:
    return Intrinsic::vector_reduce_smin;
  case Operation::WarpSignedMax:
    return Intrinsic::vector_reduce_smax;
  case Operation::WarpUnsignedMin:
    return Intrinsic::vector_reduce_umin;
  case Operation::WarpUnsignedMax:
    return Intrinsic::vector_reduce_umax;
  case Operation::WarpAnd:
    return Intrinsic::vector_reduce_and;
  case Operation::WarpOr:
    return Intrinsic::vector_reduce_or;
  case Operation::WarpXor:
    return Intrinsic::vector_reduce_xor;
  default:
    internalError("not a reduction");
  }
}

/// AVX2 picks from one register, so each result is a choice among picks from all.
Value *permuteByEights(LaneBuilder &builder, Value *values, Value *indices) {
  constexpr unsigned words = 8;
  auto eight = [&](Value *vector, unsigned first) {
    return sliceOf(builder, vector, first, words);
  };
  Parts results;
  for (unsigned first = 0; first < builder.lanes; first += words) {
    Value *own = eight(indices, first);
    Value *result = nullptr;
    for (unsigned source = 0; source < builder.lanes; source += words) {
      Value *picked =
          builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {eight(values, source), own});
      result = !result ? picked
                       : builder.CreateSelect(
                             builder.CreateICmpSGE(own, ConstantInt::get(own->getType(), source)),
                             picked, result);
    }
    results.push_back(result);
  }
  return joinSlices(builder, results);
}

} // namespace

Value *reduceLanes(LaneBuilder &builder, Intrinsic::ID reduction, Value *vector, Value *mask) {
  Value *identity = getReductionIdentity(reduction, vector->getType()->getScalarType(), {});
  return builder.CreateUnaryIntrinsic(reduction,
                                      builder.CreateSelect(mask, vector, builder.splat(identity)));
}

void Widener::widenWarpOperation(CallInst &call, Operation operation) {
  if (operation == Operation::WarpActive) {
    define(&call, {{}, {builder.bitsOf(mask)}});
    return;
  }

  Value *members = call.getOperand(0);
  if (operation == Operation::WarpMatch && isUniform(members) && isUniform(call.getOperand(1))) {
    define(&call, {{}, {builder.CreateAnd(builder.bitsOf(mask), scalar(members))}});
    return;
  }
  Value *operands = builder.CreateFreeze(vector(call.getOperand(1)));
  if (operation == Operation::WarpShuffle || operation == Operation::WarpBallot)
    operands = builder.CreateSelect(mask, operands, Constant::getNullValue(operands->getType()));

  if (operation == Operation::WarpShuffle) {
    defineFromParts(&call, {permute(operands, call.getOperand(2))});
  } else if (operation == Operation::WarpBallot) {
    defineFromParts(&call,
                    {builder.CreateAnd(builder.splat(builder.bitsOf(operands)), vector(members))});
  } else if (operation == Operation::WarpMatch) {
    remark(call, "this match runs lane by lane, as no instruction compares all pairs of lanes");
    Parts equal = builder.forEachLane(mask, operands, [&](ArrayRef<Value *> own, Value *) {
      Value *same = builder.CreateICmpEQ(operands, builder.splat(own.front()));
      return Parts{builder.bitsOf(builder.CreateAnd(same, mask))};
    });
    defineFromParts(&call, {builder.CreateAnd(equal.front(), vector(members))});
  } else {
    auto reduce = [&](Value *bits) {
      Value *present = builder.CreateAnd(builder.CreateBitCast(bits, mask->getType()), mask);
      return Parts{reduceLanes(builder, reductionFor(operation), operands, present)};
    };
    if (isUniform(members)) {
      define(&call, {{}, reduce(scalar(members))});
      return;
    }
    remark(call, "this reduction runs lane by lane, as the lanes' member masks may differ");
    defineFromParts(&call,
                    builder.forEachLane(mask, vector(members), [&](ArrayRef<Value *> own, Value *) {
                      return reduce(own.front());
                    }));
  }
}

/// Gives each lane the element of `values` that the original value `sources` names.
Value *Widener::permute(Value *values, Value *sources) {
  const unsigned lanes = builder.lanes;
  const Shape &shape = shapes.of(sources);
  if (shape.isConstant())
    return builder.CreateShuffleVector(values, map_to_vector(seq(lanes), [&](unsigned lane) {
                                         return static_cast<int>(shape.offset(lane) & (lanes - 1));
                                       }));
  if (shape.isUniform())
    return builder.splat(
        builder.CreateExtractElement(values, builder.CreateAnd(scalar(sources), lanes - 1)));

  Value *indices = builder.CreateAnd(builder.CreateFreeze(vector(sources)), lanes - 1);
  if (setting.machine.vectorBytes() == 32)
    return permuteByEights(builder, values, indices);
  if (!setting.machine.hasMaskRegisters()) {
    AllocaInst *table = builder.createScratch(values->getType());
    builder.CreateAlignedStore(values, table, table->getAlign());
    return builder.CreateMaskedGather(
        values->getType(), builder.CreateGEP(builder.getInt32Ty(), table, indices), Align(4));
  }

  // One instruction picks 16 words from two registers.
  auto half = [&](Value *vector, unsigned index) {
    return sliceOf(builder, vector, index * lanes / 2, lanes / 2);
  };
  auto pick = [&](unsigned index) -> Value * {
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                   {half(values, 0), half(indices, index), half(values, 1)});
  };
  return concatenateVectors(builder, {pick(0), pick(1)});
}

} // namespace heddle
