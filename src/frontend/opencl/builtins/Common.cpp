// The common functions: limits, blends and steps of reals.

#include "frontend/opencl/builtins/Reals.h"

#include <numbers>

using namespace llvm;

namespace heddle::opencl {
namespace {

Constant *number(const Call &call, double value) { return ConstantFP::get(call.result, value); }

// Unlike fmin and fmax, these two need not mind NaNs, and so are one instruction each.
Value *minimum(Call &call) {
  return call.builder.CreateSelect(call.builder.CreateFCmpOLT(call[1], call[0]), call[1], call[0]);
}

Value *maximum(Call &call) {
  return call.builder.CreateSelect(call.builder.CreateFCmpOLT(call[0], call[1]), call[1], call[0]);
}

Value *between(IRBuilder<> &builder, Value *x, Value *low, Value *high) {
  return builder.CreateMinimumNum(builder.CreateMaximumNum(x, low), high);
}

Value *clamp(Call &call) { return between(call.builder, call[0], call[1], call[2]); }

Value *degrees(Call &call) {
  return call.builder.CreateFMul(call[0], number(call, 180 / std::numbers::pi));
}

Value *radians(Call &call) {
  return call.builder.CreateFMul(call[0], number(call, std::numbers::pi / 180));
}

Value *mix(Call &call) {
  return call.builder.CreateFMA(call.builder.CreateFSub(call[1], call[0]), call[2], call[0]);
}

Value *step(Call &call) {
  return call.builder.CreateSelect(call.builder.CreateFCmpOLT(call[1], call[0]), number(call, 0),
                                   number(call, 1));
}

Value *smoothStep(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *span = builder.CreateFSub(call[1], call[0]);
  Value *ratio = builder.CreateFDiv(builder.CreateFSub(call[2], call[0]), span);
  Value *t = between(builder, ratio, number(call, 0), number(call, 1));
  Value *square = builder.CreateFMul(t, t);
  return builder.CreateFMul(square, builder.CreateFMA(t, number(call, -2), number(call, 3)));
}

Value *sign(Call &call) {
  IRBuilder<> &builder = call.builder;
  Value *zero = number(call, 0);
  Value *otherwise = builder.CreateSelect(builder.CreateFCmpUNO(call[0], zero), zero, call[0]);
  Value *unit = builder.CreateCopySign(number(call, 1), call[0]);
  return builder.CreateSelect(builder.CreateFCmpONE(call[0], zero), unit, otherwise);
}

constexpr Builtin table[] = {
    {"min", "FFf", inFloats<minimum>},    {"max", "FFf", inFloats<maximum>},
    {"clamp", "FFff", inFloats<clamp>},   {"degrees", "FF", inFloats<degrees>},
    {"radians", "FF", inFloats<radians>}, {"mix", "FFFf", inFloats<mix>},
    {"step", "FfF", inFloats<step>},      {"smoothstep", "FffF", inFloats<smoothStep>},
    {"sign", "FF", inFloats<sign>},
};

} // namespace

ArrayRef<Builtin> commonBuiltins() { return table; }

} // namespace heddle::opencl
