// The calls of OpenCL's built-in functions and LLVM's intrinsics, which SPIR-V has instructions
// for.

#pragma once

#include "compiler/spirv/Writer.h"
#include "frontend/opencl/Mangling.h"

namespace heddle::spirv::out {

/// A call that is being written. Its arguments are counted as in the source.
struct BuiltinCall {
  Writer &writer;
  const llvm::CallInst &instruction;
  opencl::MangledFunction function;
  llvm::Type *result = instruction.getType();
  llvm::StringRef suffix{}; ///< What the * of its row stands for.

  [[nodiscard]] unsigned size() const;
  [[nodiscard]] const llvm::Value *argument(unsigned index) const;
  [[nodiscard]] llvm::Type *typeOf(unsigned index) const { return argument(index)->getType(); }
  [[nodiscard]] bool isSigned(unsigned index) const;
  /// A pointer has the pointee that the function declares.
  [[nodiscard]] Object operator[](unsigned index) const;
  [[nodiscard]] Operands from(unsigned first) const;
  /// Whether the argument is not 0.
  [[nodiscard]] Object truthOf(unsigned index) const;

  Object emit(Op op, const Operands &operands) const { return writer.emit(op, result, operands); }
  /// For an instruction that gives a truth. OpenCL C has 1 for it, and -1 in a vector.
  Object test(Op op, const Operands &operands) const;
  /// Throws the error that SPIR-V has no such function.
  [[noreturn]] void refuse() const;
};

/// A row of a family's table. The first whose name fits is used; one that ends in * is a prefix.
struct Spelling {
  llvm::StringLiteral name;
  Object (*write)(BuiltinCall &call);
};

/// For a function whose arguments and result are those of an instruction.
template <Op op>
Object plain(BuiltinCall &call) {
  return call.emit(op, call.from(0));
}
template <Op op>
Object plainTest(BuiltinCall &call) {
  return call.test(op, call.from(0));
}

/// One that SPIR-V has no instruction for is imported by its symbol, as other producers have it.
[[nodiscard]] bool isBuiltin(const llvm::Function &function);
Object writeBuiltin(Writer &writer, const llvm::CallInst &instruction);

// The families, each in a file of its own.
[[nodiscard]] llvm::ArrayRef<Spelling> mathsSpellings();
[[nodiscard]] llvm::ArrayRef<Spelling> syncSpellings();
[[nodiscard]] llvm::ArrayRef<Spelling> groupSpellings();
[[nodiscard]] llvm::ArrayRef<Spelling> imageSpellings();
[[nodiscard]] llvm::ArrayRef<Spelling> enqueueSpellings();

} // namespace heddle::spirv::out
