// Blocks, in the form that clang gives enqueue_kernel: a *kernel*, and a *literal* that begins with
// a ClosureHeader. The kernel takes a pointer to the literal, and then pointers to local memory.

#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::opencl {

/// OpenCL C's ndrange_t, which is a TaskRange.
[[nodiscard]] llvm::StructType *rangeType(llvm::LLVMContext &context);

[[nodiscard]] bool canBeBlockKernel(const llvm::Function &function);
/// Linking then gives it an entry, whose address takes the place of its own.
void markBlockKernel(llvm::Function &function);
[[nodiscard]] bool isBlockKernel(const llvm::Function &function);

/// A literal around a copy of captured bytes, for SPIR 2.0 and SPIR-V, whose blocks have no header.
struct WrappedCaptures {
  /// Leaves room for three pointers after the header.
  WrappedCaptures(std::uint64_t bytes, std::uint64_t alignment);

  [[nodiscard]] llvm::Value *createLiteral(llvm::IRBuilderBase &builder,
                                           llvm::Value *captures) const;
  /// Emits the body of a block's kernel: a call of `invoked` with the captured bytes.
  void forwardTo(llvm::Function &invoked, llvm::IRBuilderBase &builder) const;

  std::uint64_t bytes;
  std::uint64_t offset; ///< Of the bytes in the literal, which has this alignment.
};

} // namespace heddle::opencl
