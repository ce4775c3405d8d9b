// The geometric functions, of vectors with up to four elements.

#include "frontend/opencl/builtins/Reals.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

Value *sumOfProducts(IRBuilder<> &builder, Value *a, Value *b) {
  const Values first = elementsOf(builder, a);
  Value *sum = nullptr;
  for (auto [x, y] : zip_equal(first, elementsOf(builder, b)))
    sum = sum ? builder.CreateFMA(x, y, sum) : builder.CreateFMul(x, y);
  return sum;
}

Value *dot(Call &call) { return sumOfProducts(call.builder, call[0], call[1]); }

/// The products do not fuse, so that a vector's product with itself is 0.
Value *cross(Call &call) {
  IRBuilder<> &builder = call.builder;
  if (!is_contained({3U, 4U}, widthOf(call.result)))
    call.refuse();
  const Values a = elementsOf(builder, call[0]);
  const Values b = elementsOf(builder, call[1]);
  Value *result = Constant::getNullValue(call.result);
  for (const unsigned index : seq(3U)) {
    const unsigned next = (index + 1) % 3;
    const unsigned last = (index + 2) % 3;
    Value *forward = builder.CreateFMul(a[next], b[last]);
    Value *element = builder.CreateFSub(forward, builder.CreateFMul(a[last], b[next]));
    result = builder.CreateInsertElement(result, element, index);
  }
  return result;
}

unsigned dimensionsOf(const Call &call) {
  const unsigned dimensions = widthOf(call[0]->getType());
  if (dimensions > 4)
    call.refuse();
  return dimensions;
}

/// The library scales the vector, so that no square overflows or underflows.
Value *length(Call &call) {
  const unsigned dimensions = dimensionsOf(call);
  const Values elements = elementsOf(call.builder, call[0]);
  if (dimensions == 1)
    return call.builder.CreateUnaryIntrinsic(Intrinsic::fabs, elements.front());
  Type *real = elements.front()->getType();
  return callMaths(call.builder, dimensions == 2 ? "hypot" : fmt::format("norm{}d", dimensions),
                   real, real, elements);
}

Value *fastLength(Call &call) {
  return call.builder.CreateUnaryIntrinsic(Intrinsic::sqrt,
                                           sumOfProducts(call.builder, call[0], call[0]));
}

template <Value *(*measure)(Call &)>
Value *ofDifference(Call &call) {
  call.operands = {{call.builder.CreateFSub(call[0], call[1])}};
  return measure(call);
}

Value *normalize(Call &call) {
  IRBuilder<> &builder = call.builder;
  const unsigned dimensions = dimensionsOf(call);
  if (dimensions == 1) {
    Value *unit = builder.CreateCopySign(ConstantFP::get(call.result, 1), call[0]);
    return builder.CreateSelect(builder.CreateFCmpONE(call[0], ConstantFP::getZero(call.result)),
                                unit, call[0]);
  }
  Value *vector = createVariable(builder, call.result);
  builder.CreateStore(call[0], vector);
  callMaths(builder, fmt::format("normalize{}d", dimensions), call.result->getScalarType(),
            builder.getVoidTy(), vector);
  return builder.CreateLoad(call.result, vector);
}

Value *fastNormalize(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *square = sumOfProducts(builder, call[0], call[0]);
  Type *real = square->getType();
  Value *one = ConstantFP::get(real, 1);
  Value *inverse = builder.CreateFDiv(one, builder.CreateUnaryIntrinsic(Intrinsic::sqrt, square));
  Value *isTiny = builder.CreateFCmpOLT(
      square, ConstantFP::get(real, APFloat::getSmallestNormalized(real->getFltSemantics())));
  Value *factor = builder.CreateSelect(isTiny, one, inverse);
  if (call.result->isVectorTy())
    factor = builder.CreateVectorSplat(widthOf(call.result), factor);
  return builder.CreateFMul(call[0], factor);
}

constexpr Builtin table[] = {
    {"dot", "fFF", inFloats<dot>},
    {"cross", "FFF", inFloats<cross>},
    {"length", "fF", inFloats<length>},
    {"distance", "fFF", inFloats<ofDifference<length>>},
    {"normalize", "FF", inFloats<normalize>},
    {"fast_length", "fF", inFloats<fastLength>},
    {"fast_distance", "fFF", inFloats<ofDifference<fastLength>>},
    {"fast_normalize", "FF", inFloats<fastNormalize>},
};

} // namespace

ArrayRef<Builtin> geometricBuiltins() { return table; }

} // namespace heddle::opencl
