// The explicit conversions: convert_<type>[_sat][_<rounding mode>].

#include "frontend/opencl/builtins/Reals.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

/// Limits an integer to the range of one with so many bits.
Value *saturate(IRBuilder<> &builder, const Operand &from, unsigned bits, bool toSigned) {
  Value *value = from.value;
  Type *type = value->getType();
  const unsigned width = type->getScalarSizeInBits();
  const unsigned valueBits = bits - (toSigned ? 1 : 0);
  const bool isNarrower = valueBits < width - (from.isSigned ? 1 : 0);
  if (isNarrower)
    value = builder.CreateBinaryIntrinsic(
        from.isSigned ? Intrinsic::smin : Intrinsic::umin, value,
        ConstantInt::get(type, APInt::getLowBitsSet(width, valueBits)));
  if (!from.isSigned || (toSigned && !isNarrower))
    return value;
  const APInt least = toSigned ? APInt::getBitsSetFrom(width, valueBits) : APInt::getZero(width);
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, value, ConstantInt::get(type, least));
}

Value *roundToWhole(IRBuilder<> &builder, Value *real, Rounding mode) {
  switch (mode) {
  case Rounding::Nearest:
    return builder.CreateUnaryIntrinsic(Intrinsic::roundeven, real);
  case Rounding::Up:
    return builder.CreateUnaryIntrinsic(Intrinsic::ceil, real);
  case Rounding::Down:
    return builder.CreateUnaryIntrinsic(Intrinsic::floor, real);
  case Rounding::TowardZero:
    break;
  }
  return real;
}

template <bool toSigned>
Value *toInteger(Call &call) {
  IRBuilder<> &builder = call.builder;
  const Operand &from = call.operands.front();
  const bool saturates = call.name.contains("_sat");
  if (from.value->getType()->isIntOrIntVectorTy()) {
    const unsigned bits = call.result->getScalarSizeInBits();
    return builder.CreateIntCast(saturates ? saturate(builder, from, bits, toSigned) : from.value,
                                 call.result, from.isSigned);
  }
  Value *real = roundToWhole(builder, withoutHalves(builder, from.value),
                             roundingOf(call.name).value_or(Rounding::TowardZero));
  if (!saturates)
    return truncateToInteger(builder, real, call.result, toSigned);
  return builder.CreateIntrinsic(call.result,
                                 toSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, real);
}

Value *toReal(Call &call) {
  return convertToReal(call.builder, call.operands.front(), call.result,
                       roundingOf(call.name).value_or(Rounding::Nearest));
}

constexpr Builtin table[] = {
    {"convert_char*", "IT", toInteger<true>},
    {"convert_short*", "IT", toInteger<true>},
    {"convert_int*", "IT", toInteger<true>},
    {"convert_long*", "IT", toInteger<true>},
    {"convert_uchar*", "IT", toInteger<false>},
    {"convert_ushort*", "IT", toInteger<false>},
    {"convert_uint*", "IT", toInteger<false>},
    {"convert_ulong*", "IT", toInteger<false>},
    {"convert_half*", "FT", toReal},
    {"convert_float*", "FT", toReal},
    {"convert_double*", "FT", toReal},
};

} // namespace

ArrayRef<Builtin> conversionBuiltins() { return table; }

} // namespace heddle::opencl
