// Small questions about LLVM's vectors, and small things to do with them.

#pragma once

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>

namespace heddle {

/// 1 for a scalar.
[[nodiscard]] inline unsigned lengthOf(const llvm::Type *type) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

[[nodiscard]] inline unsigned lengthOf(const llvm::Value *value) {
  return lengthOf(value->getType());
}

/// `length` neighbouring elements, as a vector.
inline llvm::Value *sliceOf(llvm::IRBuilderBase &builder, llvm::Value *vector, unsigned first,
                            unsigned length) {
  return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, length, 0));
}

/// The inverse of taking slices. There may be only one.
inline llvm::Value *joinSlices(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> slices) {
  return slices.size() == 1 ? slices.front() : llvm::concatenateVectors(builder, slices);
}

} // namespace heddle
