// The functions that compute with values: maths, integers, geometry, comparisons, conversions, and
// the loads and stores of vectors. Most are instructions of the set OpenCL.std.

#include "compiler/spirv/BuiltinCall.h"

#include <spirv/unified1/OpenCL.std.h>

using namespace llvm;

namespace heddle::spirv::out {
namespace {

using enum OpenCLLIB::Entrypoints;
using Entry = OpenCLLIB::Entrypoints;

Object emitFromLibrary(const BuiltinCall &call, Entry entry, const Operands &operands) {
  return call.emit(Op::OpExtInst, {call.writer.assembler.library(), entry, operands});
}

/// The instruction is chosen by the first argument. None takes a scalar in the place of a vector.
template <Entry onSigned, Entry onUnsigned = onSigned, Entry onReals = onSigned>
Object library(BuiltinCall &call) {
  Operands operands;
  for (const unsigned index : seq(call.size())) {
    const Object object = call[index];
    operands.add(object.type->isPointerTy() ? object
                                            : call.writer.spread(object, widthOf(call.result)));
  }
  const Entry onIntegers = call.isSigned(0) ? onSigned : onUnsigned;
  return emitFromLibrary(call, call.typeOf(0)->isFPOrFPVectorTy() ? onReals : onIntegers, operands);
}

/// For an intrinsic whose second argument only says where the result is poison.
template <Entry entry>
Object ofFirst(BuiltinCall &call) {
  return emitFromLibrary(call, entry, call[0]);
}

Object firstArgument(BuiltinCall &call) { return call[0]; }
Object nothing(BuiltinCall &) { return {}; }

Object swapBytes(BuiltinCall &call) {
  Writer &writer = call.writer;
  const auto with = [&](Op op, Object value, std::int64_t number) {
    return call.emit(op, {value, writer.number(call.result, number)});
  };
  const unsigned bits = call.result->getScalarSizeInBits();
  Object result = writer.number(call.result, 0);
  for (unsigned place = 0; place < bits; place += 8) {
    const Object byte = with(Op::OpBitwiseAnd, with(Op::OpShiftRightLogical, call[0], place), 0xff);
    result = call.emit(Op::OpBitwiseOr, {with(Op::OpShiftLeftLogical, result, 8), byte});
  }
  return result;
}

Object rotateBits(BuiltinCall &call) {
  if (call.argument(0) != call.argument(1))
    call.refuse();
  const Object count = call.suffix == "l" ? call[2] : call.emit(Op::OpSNegate, call[2]);
  return emitFromLibrary(call, Rotate, {call[0], count});
}

Object copyMemory(BuiltinCall &call) {
  const auto &copy = cast<MemCpyInst>(call.instruction);
  if (const auto *size = dyn_cast<ConstantInt>(copy.getLength()); size && size->isZero())
    return {};
  using enum spv::MemoryAccessMask;
  const Align alignment =
      std::min(copy.getDestAlign().valueOrOne(), copy.getSourceAlign().valueOrOne());
  return call.emit(Op::OpCopyMemorySized,
                   {call[0], call[1], call[2], copy.isVolatile() ? Aligned | Volatile : Aligned,
                    Lo_32(alignment.value())});
}

template <Op op>
Object ofSigns(BuiltinCall &call) {
  Writer &writer = call.writer;
  const Object signs = writer.emit(Op::OpSLessThan, truthFor(call.typeOf(0)),
                                   {call[0], writer.number(call.typeOf(0), 0)});
  return signs.type->isVectorTy() ? call.test(op, signs) : writer.fromTruth(signs, call.result);
}

template <Op op>
Object bitField(BuiltinCall &call) {
  call.writer.assembler.requireExtension("SPV_KHR_bit_instructions");
  call.writer.assembler.require(Capability::BitInstructions);
  return plain<op>(call);
}

Object dot(BuiltinCall &call) {
  if (call.result->isFloatingPointTy())
    return call.emit(call.typeOf(0)->isVectorTy() ? Op::OpDot : Op::OpFMul, call.from(0));

  // The signs of packed vectors are in the name, as in dot_4x8packed_su_int.
  const StringRef signs = StringRef(call.function.name).split("4x8packed_").second;
  const bool isPacked = !signs.empty();
  const bool isFirstSigned = isPacked ? signs.starts_with("s") : call.isSigned(0);
  const bool isSecondSigned = isPacked ? signs.drop_front().starts_with("s") : call.isSigned(1);
  Assembler &assembler = call.writer.assembler;
  assembler.requireExtension("SPV_KHR_integer_dot_product");
  assembler.require(Capability::DotProduct);
  assembler.require(isPacked ? Capability::DotProductInput4x8BitPacked
                             : Capability::DotProductInput4x8Bit);

  Operands operands =
      isSecondSigned && !isFirstSigned ? Operands(call[1], call[0]) : Operands(call[0], call[1]);
  operands.add(call.from(2));
  if (isPacked)
    operands.add(spv::PackedVectorFormat::PackedVectorFormat4x8Bit);
  constexpr Op ops[][3] = {{Op::OpUDot, Op::OpSUDot, Op::OpSDot},
                           {Op::OpUDotAccSat, Op::OpSUDotAccSat, Op::OpSDotAccSat}};
  return call.emit(ops[call.size() > 2][isFirstSigned + isSecondSigned], operands);
}

std::optional<spv::FPRoundingMode> roundingOf(StringRef name) {
  using enum spv::FPRoundingMode;
  for (const auto &[suffix, mode] :
       {std::pair{"_rte", RTE}, {"_rtz", RTZ}, {"_rtp", RTP}, {"_rtn", RTN}})
    if (name.ends_with(suffix))
      return mode;
  return std::nullopt;
}

Object convert(BuiltinCall &call) {
  const Object value = call[0];
  const bool fromReal = value.type->isFPOrFPVectorTy();
  const bool toReal = call.result->isFPOrFPVectorTy();
  const bool fromSigned = call.isSigned(0);
  const bool toSigned = !call.suffix.starts_with("u");
  const bool saturates = call.suffix.contains("_sat");
  Assembler &assembler = call.writer.assembler;

  if (!fromReal && !toReal) {
    if (saturates && fromSigned != toSigned)
      return call.emit(fromSigned ? Op::OpSatConvertSToU : Op::OpSatConvertUToS, value);
    const Object result = call.writer.resize(value, call.result, fromSigned);
    if (saturates && call.result->getScalarSizeInBits() < value.type->getScalarSizeInBits())
      assembler.decorate(result, Decoration::SaturatedConversion);
    return result;
  }
  if (value.type == call.result)
    return value;
  const Op fromInteger = fromSigned ? Op::OpConvertSToF : Op::OpConvertUToF;
  const Op toInteger = toSigned ? Op::OpConvertFToS : Op::OpConvertFToU;
  const Op betweenKinds = toReal ? fromInteger : toInteger;
  const Object result = call.emit(fromReal && toReal ? Op::OpFConvert : betweenKinds, value);
  if (saturates)
    assembler.decorate(result, Decoration::SaturatedConversion);
  if (const auto mode = roundingOf(call.suffix))
    assembler.decorate(result, Decoration::FPRoundingMode, *mode);
  return result;
}

template <Entry ofVector>
Object loadVector(BuiltinCall &call) {
  if (!call.result->isVectorTy())
    return emitFromLibrary(call, Vload_half, call.from(0));
  return emitFromLibrary(call, ofVector, {call.from(0), widthOf(call.result)});
}

template <Entry ofVector, Entry rounded>
Object storeHalves(BuiltinCall &call) {
  const bool isVector = call.typeOf(0)->isVectorTy();
  if (const auto mode = roundingOf(call.suffix))
    return emitFromLibrary(call, isVector ? rounded : Vstore_half_r, {call.from(0), *mode});
  return emitFromLibrary(call, isVector ? ofVector : Vstore_half, call.from(0));
}

constexpr Spelling table[] = {
    {"acos", library<Acos>},
    {"acosh", library<Acosh>},
    {"acospi", library<Acospi>},
    {"asin", library<Asin>},
    {"asinh", library<Asinh>},
    {"asinpi", library<Asinpi>},
    {"atan", library<Atan>},
    {"atan2", library<Atan2>},
    {"atanh", library<Atanh>},
    {"atanpi", library<Atanpi>},
    {"atan2pi", library<Atan2pi>},
    {"cbrt", library<Cbrt>},
    {"ceil", library<Ceil>},
    {"copysign", library<Copysign>},
    {"cos", library<Cos>},
    {"cosh", library<Cosh>},
    {"cospi", library<Cospi>},
    {"erfc", library<Erfc>},
    {"erf", library<Erf>},
    {"exp", library<Exp>},
    {"exp2", library<Exp2>},
    {"exp10", library<Exp10>},
    {"expm1", library<Expm1>},
    {"fabs", library<Fabs>},
    {"fdim", library<Fdim>},
    {"floor", library<Floor>},
    {"fma", library<Fma>},
    {"fmax", library<Fmax>},
    {"fmin", library<Fmin>},
    {"fmod", library<Fmod>},
    {"fract", library<Fract>},
    {"frexp", library<Frexp>},
    {"hypot", library<Hypot>},
    {"ilogb", library<Ilogb>},
    {"ldexp", library<Ldexp>},
    {"lgamma", library<Lgamma>},
    {"lgamma_r", library<Lgamma_r>},
    {"log", library<Log>},
    {"log2", library<Log2>},
    {"log10", library<Log10>},
    {"log1p", library<Log1p>},
    {"logb", library<Logb>},
    {"mad", library<Mad>},
    {"maxmag", library<Maxmag>},
    {"minmag", library<Minmag>},
    {"modf", library<Modf>},
    {"nan", library<Nan>},
    {"nextafter", library<Nextafter>},
    {"pow", library<Pow>},
    {"pown", library<Pown>},
    {"powr", library<Powr>},
    {"remainder", library<Remainder>},
    {"remquo", library<Remquo>},
    {"rint", library<Rint>},
    {"rootn", library<Rootn>},
    {"round", library<Round>},
    {"rsqrt", library<Rsqrt>},
    {"sin", library<Sin>},
    {"sincos", library<Sincos>},
    {"sinh", library<Sinh>},
    {"sinpi", library<Sinpi>},
    {"sqrt", library<Sqrt>},
    {"tan", library<Tan>},
    {"tanh", library<Tanh>},
    {"tanpi", library<Tanpi>},
    {"tgamma", library<Tgamma>},
    {"trunc", library<Trunc>},
    {"half_cos", library<Half_cos>},
    {"half_divide", library<Half_divide>},
    {"half_exp", library<Half_exp>},
    {"half_exp2", library<Half_exp2>},
    {"half_exp10", library<Half_exp10>},
    {"half_log", library<Half_log>},
    {"half_log2", library<Half_log2>},
    {"half_log10", library<Half_log10>},
    {"half_powr", library<Half_powr>},
    {"half_recip", library<Half_recip>},
    {"half_rsqrt", library<Half_rsqrt>},
    {"half_sin", library<Half_sin>},
    {"half_sqrt", library<Half_sqrt>},
    {"half_tan", library<Half_tan>},
    {"native_cos", library<Native_cos>},
    {"native_divide", library<Native_divide>},
    {"native_exp", library<Native_exp>},
    {"native_exp2", library<Native_exp2>},
    {"native_exp10", library<Native_exp10>},
    {"native_log", library<Native_log>},
    {"native_log2", library<Native_log2>},
    {"native_log10", library<Native_log10>},
    {"native_powr", library<Native_powr>},
    {"native_recip", library<Native_recip>},
    {"native_rsqrt", library<Native_rsqrt>},
    {"native_sin", library<Native_sin>},
    {"native_sqrt", library<Native_sqrt>},
    {"native_tan", library<Native_tan>},
    {"clz", library<Clz>},
    {"ctz", library<Ctz>},
    {"rotate", library<Rotate>},
    {"popcount", library<Popcount>},
    {"degrees", library<Degrees>},
    {"mix", library<Mix>},
    {"radians", library<Radians>},
    {"step", library<Step>},
    {"smoothstep", library<Smoothstep>},
    {"sign", library<Sign>},
    {"cross", library<Cross>},
    {"distance", library<Distance>},
    {"length", library<Length>},
    {"normalize", library<Normalize>},
    {"fast_distance", library<Fast_distance>},
    {"fast_length", library<Fast_length>},
    {"fast_normalize", library<Fast_normalize>},
    {"bitselect", library<Bitselect>},
    {"select", library<Select>},
    {"shuffle", library<Shuffle>},
    {"shuffle2", library<Shuffle2>},
    {"printf", library<Printf>},
    {"prefetch", library<Prefetch>},

    {"abs", library<SAbs, UAbs>},
    {"abs_diff", library<SAbs_diff, UAbs_diff>},
    {"add_sat", library<SAdd_sat, UAdd_sat>},
    {"sub_sat", library<SSub_sat, USub_sat>},
    {"hadd", library<SHadd, UHadd>},
    {"rhadd", library<SRhadd, URhadd>},
    {"mul_hi", library<SMul_hi, UMul_hi>},
    {"mad_hi", library<SMad_hi, UMad_hi>},
    {"mad_sat", library<SMad_sat, UMad_sat>},
    {"mul24", library<SMul24, UMul24>},
    {"mad24", library<SMad24, UMad24>},
    {"upsample", library<S_Upsample, U_Upsample>},
    {"min", library<SMin, UMin, FMin_common>},
    {"max", library<SMax, UMax, FMax_common>},
    {"clamp", library<SClamp, UClamp, FClamp>},
    {"bit_reverse", bitField<Op::OpBitReverse>},
    {"bitfield_insert", bitField<Op::OpBitFieldInsert>},
    {"bitfield_extract_signed", bitField<Op::OpBitFieldSExtract>},
    {"bitfield_extract_unsigned", bitField<Op::OpBitFieldUExtract>},
    {"dot", dot},
    {"dot_4x8packed_*", dot},
    {"dot_acc_sat*", dot},

    {"isequal", plainTest<Op::OpFOrdEqual>},
    {"isnotequal", plainTest<Op::OpFUnordNotEqual>},
    {"isgreater", plainTest<Op::OpFOrdGreaterThan>},
    {"isgreaterequal", plainTest<Op::OpFOrdGreaterThanEqual>},
    {"isless", plainTest<Op::OpFOrdLessThan>},
    {"islessequal", plainTest<Op::OpFOrdLessThanEqual>},
    {"islessgreater", plainTest<Op::OpFOrdNotEqual>},
    {"isordered", plainTest<Op::OpOrdered>},
    {"isunordered", plainTest<Op::OpUnordered>},
    {"isfinite", plainTest<Op::OpIsFinite>},
    {"isinf", plainTest<Op::OpIsInf>},
    {"isnan", plainTest<Op::OpIsNan>},
    {"isnormal", plainTest<Op::OpIsNormal>},
    {"signbit", plainTest<Op::OpSignBitSet>},
    {"any", ofSigns<Op::OpAny>},
    {"all", ofSigns<Op::OpAll>},

    {"convert_*", convert},
    {"vloada_half*", loadVector<Vloada_halfn>},
    {"vload_half*", loadVector<Vload_halfn>},
    {"vload*", loadVector<Vloadn>},
    {"vstorea_half*", storeHalves<Vstorea_halfn, Vstorea_halfn_r>},
    {"vstore_half*", storeHalves<Vstore_halfn, Vstore_halfn_r>},
    {"vstore*", library<Vstoren>},

    // What clang's own code and its __builtin functions need.
    {"llvm.fmuladd", library<Mad>},
    {"llvm.fma", library<Fma>},
    {"llvm.fabs", library<Fabs>},
    {"llvm.sqrt", library<Sqrt>},
    {"llvm.copysign", library<Copysign>},
    {"llvm.minnum", library<Fmin>},
    {"llvm.maxnum", library<Fmax>},
    {"llvm.floor", library<Floor>},
    {"llvm.ceil", library<Ceil>},
    {"llvm.trunc", library<Trunc>},
    {"llvm.rint", library<Rint>},
    {"llvm.round", library<Round>},
    {"llvm.smin", library<SMin>},
    {"llvm.smax", library<SMax>},
    {"llvm.umin", library<UMin>},
    {"llvm.umax", library<UMax>},
    {"llvm.abs", ofFirst<SAbs>},
    {"llvm.ctlz", ofFirst<Clz>},
    {"llvm.cttz", ofFirst<Ctz>},
    {"llvm.ctpop", library<Popcount>},
    {"llvm.bitreverse", bitField<Op::OpBitReverse>},
    {"llvm.bswap", swapBytes},
    {"llvm.fsh*", rotateBits},
    {"llvm.memcpy*", copyMemory},
    {"llvm.expect*", firstArgument},
    {"llvm.assume", nothing},
    {"llvm.prefetch", nothing},
    {"llvm.lifetime*", nothing},
    {"llvm.invariant.start", nothing},
};

} // namespace

ArrayRef<Spelling> mathsSpellings() { return table; }

} // namespace heddle::spirv::out
