// What the families of built-in functions share in working with reals and short vectors.

#pragma once

#include "frontend/opencl/Builtins.h"

namespace heddle::opencl {

using Values = llvm::SmallVector<llvm::Value *, 4>;

enum class Rounding : std::uint8_t { Nearest, TowardZero, Up, Down };

/// The mode that a function's name ends in, as vstore_half_rtz does.
[[nodiscard]] std::optional<Rounding> roundingOf(llvm::StringRef name);

/// Converts reals, or integers, to the reals of `type`, and rounds once.
llvm::Value *convertToReal(llvm::IRBuilderBase &builder, const Operand &from, llvm::Type *type,
                           Rounding mode = Rounding::Nearest);

/// Converts as a cast does in the kernel form, where a number out of range saturates.
llvm::Value *truncateToInteger(llvm::IRBuilderBase &builder, llvm::Value *real, llvm::Type *type,
                               bool isSigned);

/// Floats in place of halves. Any other type or value stays as it is.
[[nodiscard]] llvm::Type *withoutHalves(llvm::Type *type);
llvm::Value *withoutHalves(llvm::IRBuilderBase &builder, llvm::Value *value);

/// Has `emit` work on floats where the call has halves, and rounds its result. CPUs have no other
/// way, and a float's 13 more bits leave little but that last rounding's error.
llvm::Value *emitInFloats(const Call &call, llvm::function_ref<llvm::Value *(Call &)> emit);

template <llvm::Value *(*emit)(Call &)>
llvm::Value *inFloats(Call &call) {
  return emitInFloats(call, emit);
}

/// The same bits as integers of the same shape.
llvm::Value *bitsOf(llvm::IRBuilderBase &builder, llvm::Value *value);

Values elementsOf(llvm::IRBuilderBase &builder, llvm::Value *value);
[[nodiscard]] Values valuesOf(const Call &call);

/// Private memory for a value, which goes back to registers unless a loop indexes it.
llvm::Value *createVariable(llvm::IRBuilderBase &builder, llvm::Type *type);

/// Calls the device library's function for floats or doubles, by the name of its double form.
llvm::Value *callMaths(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *real,
                       llvm::Type *result, llvm::ArrayRef<llvm::Value *> operands);

} // namespace heddle::opencl
