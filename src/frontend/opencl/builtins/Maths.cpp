// The maths functions. Each is an instruction, or a call of the device library for each element.

#include "frontend/opencl/builtins/Reals.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace heddle::opencl {
namespace {

/// A wider vector gets a loop, which the optimiser unrolls only if the function is short. Sixteen
/// copies of a long one take seconds to compile, and run no faster.
constexpr unsigned widestWithoutLoop = 4;

void forEachElement(IRBuilder<> &builder, unsigned width, function_ref<void(Value *index)> emit) {
  if (width <= widestWithoutLoop) {
    for (const unsigned index : seq(width))
      emit(builder.getInt64(index));
    return;
  }
  const BasicBlock::iterator next = builder.GetInsertPoint();
  const DebugLoc line = builder.getCurrentDebugLocation();
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(width), next);
  builder.SetInsertPoint(body->getParent(), body->getIterator());
  emit(index);
  builder.SetInsertPoint(next->getParent(), next);
  builder.SetCurrentDebugLocation(line);
}

/// Applies a function of the library to the elements of `operands`. It returns the first of its
/// results, unless `returns` is false, and stores the others through its last parameters.
Values mapLibrary(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> operands,
                  ArrayRef<Type *> results, bool returns = true) {
  const auto inputs = map_to_vector(operands, [&](Value *operand) {
    Value *variable = createVariable(builder, operand->getType());
    builder.CreateStore(operand, variable);
    return variable;
  });
  const auto outputs =
      map_to_vector(results, [&](Type *type) { return createVariable(builder, type); });

  Type *reals = operands.front()->getType();
  forEachElement(builder, widthOf(reals), [&](Value *index) {
    Values arguments;
    for (auto [operand, input] : zip_equal(operands, inputs)) {
      Type *element = operand->getType()->getScalarType();
      // What is the same for all elements stays in sight, as the 2 of a square must.
      Value *common = getSplatValue(operand);
      arguments.push_back(
          common ? common
                 : builder.CreateLoad(element, builder.CreateInBoundsGEP(element, input, index)));
    }
    Values places;
    for (auto [type, output] : zip_equal(results, outputs))
      places.push_back(builder.CreateInBoundsGEP(type->getScalarType(), output, index));
    append_range(arguments, drop_begin(places, returns ? 1 : 0));
    Type *returned = returns ? results.front()->getScalarType() : builder.getVoidTy();
    Value *value = callMaths(builder, name, reals->getScalarType(), returned, arguments);
    if (returns)
      builder.CreateStore(value, places.front());
  });

  Values values;
  for (auto [type, output] : zip_equal(results, outputs))
    values.push_back(builder.CreateLoad(type, output));
  return values;
}

Value *library(const Call &call, const Twine &name) {
  return emitInFloats(call, [&](Call &wide) {
    return mapLibrary(wide.builder, name.str(), valuesOf(wide), wide.result).front();
  });
}

Value *precise(Call &call) { return library(call, call.name); }

/// For a function whose fast form is within what OpenCL allows of relaxed maths.
Value *relaxable(Call &call) {
  const bool isFast = call.isRelaxed && call.result->getScalarType()->isFloatTy();
  return library(call, (isFast ? "fast_" : "") + call.name);
}

// These two drop the name's prefix, half_ or native_.
Value *fast(Call &call) { return library(call, "fast_" + call.name.split('_').second); }
Value *unhurried(Call &call) { return library(call, call.name.split('_').second); }

template <Intrinsic::ID id>
Value *instruction(Call &call) {
  return emitInFloats(call, [](Call &wide) {
    return wide.builder.CreateIntrinsic(id, wide.result, valuesOf(wide));
  });
}

Value *divide(Call &call) { return call.builder.CreateFDiv(call[0], call[1]); }

Value *reciprocal(Call &call) {
  return call.builder.CreateFDiv(ConstantFP::get(call.result, 1), call[0]);
}

Value *powerOfInteger(Call &call) { return library(call, "powi"); }

Value *fusedMultiplyAdd(Call &call) {
  IRBuilder<> &builder = call.builder;
  if (!call.result->getScalarType()->isHalfTy())
    return instruction<Intrinsic::fma>(call);
  // Rounded to a float, the sum could land halfway between two halves. As a double it cannot.
  Type *doubles = call.result->getWithNewType(builder.getDoubleTy());
  const auto wide = [&](unsigned index) {
    return convertToReal(builder, call.operands[index], doubles);
  };
  return convertToReal(builder, {builder.CreateFMA(wide(0), wide(1), wide(2))}, call.result);
}

/// OpenCL's FP_ILOGBNAN is the highest integer, and the library's the lowest.
Value *exponent(Call &call) {
  Value *isNan = call.builder.CreateFCmpUNO(call[0], call[0]);
  return call.builder.CreateSelect(isNan, ConstantInt::get(call.result, INT32_MAX), precise(call));
}

Value *notANumber(Call &call) { return ConstantFP::getQNaN(call.result); }

Value *nextAfter(Call &call) {
  IRBuilder<> &builder = call.builder;
  if (!call.result->getScalarType()->isHalfTy())
    return precise(call);
  // The next half is the next float, rounded further the same way.
  Value *from = withoutHalves(builder, call[0]);
  Value *toward = withoutHalves(builder, call[1]);
  const Operand next{mapLibrary(builder, call.name, {from, toward}, from->getType()).front()};
  Value *up = convertToReal(builder, next, call.result, Rounding::Up);
  Value *down = convertToReal(builder, next, call.result, Rounding::Down);
  return builder.CreateSelect(builder.CreateFCmpOLT(from, toward), up, down);
}

/// For a function that stores a result of the type `second` through its last operand.
Value *withSecond(Call &call, Type *second, bool returns = true) {
  IRBuilder<> &builder = call.builder;
  Value *place = call.operands.pop_back_val().value;
  return emitInFloats(call, [&](Call &wide) {
    const Values results = mapLibrary(builder, call.name, valuesOf(wide),
                                      {wide.result, withoutHalves(second)}, returns);
    builder.CreateStore(
        second->isFPOrFPVectorTy() ? builder.CreateFPCast(results[1], second) : results[1], place);
    return results[0];
  });
}

Value *andInteger(Call &call) {
  return withSecond(call, call.result->getWithNewType(call.builder.getInt32Ty()));
}

Value *andReal(Call &call) { return withSecond(call, call.result); }

Value *sineAndCosine(Call &call) { return withSecond(call, call.result, false); }

Value *fraction(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *result = andReal(call);
  if (!call.result->getScalarType()->isHalfTy())
    return result;
  // The float was below 1, and may have been rounded up to it.
  Value *one = bitsOf(builder, ConstantFP::get(call.result, 1));
  return builder.CreateSelect(builder.CreateICmpEQ(bitsOf(builder, result), one),
                              ConstantFP::get(call.result, 0x1.ffcp-1), result);
}

constexpr Builtin table[] = {
    {"fabs", "FF", instruction<Intrinsic::fabs>},
    {"copysign", "FFF", instruction<Intrinsic::copysign>},
    {"fmin", "FFf", instruction<Intrinsic::minimumnum>},
    {"fmax", "FFf", instruction<Intrinsic::maximumnum>},
    {"minmag", "FFF", precise},
    {"maxmag", "FFF", precise},
    {"fdim", "FFF", precise},
    {"fma", "FFFF", fusedMultiplyAdd},
    {"mad", "FFFF", instruction<Intrinsic::fmuladd>},
    {"nextafter", "FFF", nextAfter},
    {"nan", "FU", notANumber},

    {"floor", "FF", instruction<Intrinsic::floor>},
    {"ceil", "FF", instruction<Intrinsic::ceil>},
    {"trunc", "FF", instruction<Intrinsic::trunc>},
    {"rint", "FF", instruction<Intrinsic::roundeven>},
    {"round", "FF", precise},
    {"modf", "FFp", andReal},
    {"fract", "FFp", fraction},

    {"frexp", "FFp", andInteger},
    {"ldexp", "FFn", precise},
    {"logb", "FF", precise},
    {"ilogb", "NF", inFloats<exponent>},

    {"fmod", "FFF", precise},
    {"remainder", "FFF", precise},
    {"remquo", "FFFp", andInteger},

    {"sqrt", "FF", instruction<Intrinsic::sqrt>},
    {"rsqrt", "FF", precise},
    {"cbrt", "FF", precise},
    {"hypot", "FFF", precise},

    {"exp", "FF", relaxable},
    {"exp2", "FF", relaxable},
    {"exp10", "FF", relaxable},
    {"expm1", "FF", precise},
    {"log", "FF", relaxable},
    {"log2", "FF", relaxable},
    {"log10", "FF", precise},
    {"log1p", "FF", precise},
    {"pow", "FFF", precise},
    {"powr", "FFF", relaxable},
    {"pown", "FFN", powerOfInteger},
    {"rootn", "FFN", precise},

    {"sin", "FF", relaxable},
    {"cos", "FF", relaxable},
    {"tan", "FF", precise},
    {"sincos", "FFp", sineAndCosine},
    {"sinpi", "FF", precise},
    {"cospi", "FF", precise},
    {"tanpi", "FF", precise},
    {"asin", "FF", precise},
    {"acos", "FF", precise},
    {"atan", "FF", precise},
    {"atan2", "FFF", precise},
    {"asinpi", "FF", precise},
    {"acospi", "FF", precise},
    {"atanpi", "FF", precise},
    {"atan2pi", "FFF", precise},

    {"sinh", "FF", precise},
    {"cosh", "FF", precise},
    {"tanh", "FF", precise},
    {"asinh", "FF", precise},
    {"acosh", "FF", precise},
    {"atanh", "FF", precise},

    {"erf", "FF", precise},
    {"erfc", "FF", precise},
    {"lgamma", "FF", precise},
    {"lgamma_r", "FFp", andInteger},
    {"tgamma", "FF", precise},

    {"native_divide", "SSS", divide},
    {"native_recip", "SS", reciprocal},
    {"native_sqrt", "SS", instruction<Intrinsic::sqrt>},
    {"native_rsqrt", "SS", unhurried},
    {"native_exp", "SS", fast},
    {"native_exp2", "SS", fast},
    {"native_exp10", "SS", fast},
    {"native_log", "SS", fast},
    {"native_log2", "SS", fast},
    {"native_log10", "SS", fast},
    {"native_powr", "SSS", fast},
    {"native_sin", "SS", fast},
    {"native_cos", "SS", fast},
    {"native_tan", "SS", fast},

    {"half_divide", "SSS", divide},
    {"half_recip", "SS", reciprocal},
    {"half_sqrt", "SS", instruction<Intrinsic::sqrt>},
    {"half_rsqrt", "SS", unhurried},
    {"half_exp", "SS", fast},
    {"half_exp2", "SS", fast},
    {"half_exp10", "SS", fast},
    {"half_log", "SS", fast},
    {"half_log2", "SS", fast},
    {"half_log10", "SS", fast},
    {"half_powr", "SSS", fast},
    // These need ten right bits next to their roots too, where the fast forms have none.
    {"half_sin", "SS", unhurried},
    {"half_cos", "SS", unhurried},
    {"half_tan", "SS", unhurried},
};

} // namespace

ArrayRef<Builtin> mathsBuiltins() { return table; }

} // namespace heddle::opencl
