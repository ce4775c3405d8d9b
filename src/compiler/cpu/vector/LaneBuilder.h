// Builds vector code for the lanes of one warp.

#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle {

/// A value in every lane: one vector for each scalar that its type is made of.
using Parts = llvm::SmallVector<llvm::Value *, 1>;

/// The scalar types that a structure, an array or a short vector is made of, in order.
[[nodiscard]] llvm::SmallVector<llvm::Type *, 1> partTypes(llvm::Type *type);

/// The methods that branch need an insertion point at the end of a block with no terminator yet.
class LaneBuilder : public llvm::IRBuilder<> {
public:
  LaneBuilder(llvm::Function &function, unsigned lanes)
      : IRBuilder(function.getContext()), lanes(lanes), function(function) {}

  const unsigned lanes;

  [[nodiscard]] llvm::FixedVectorType *wide(llvm::Type *scalar) const {
    return llvm::FixedVectorType::get(scalar, lanes);
  }
  llvm::Value *splat(llvm::Value *scalar) { return CreateVectorSplat(lanes, scalar); }
  llvm::Constant *perLane(llvm::Type *integer, llvm::function_ref<std::int64_t(unsigned)> value);

  /// A mask as an integer, lane 0 in the lowest bit.
  llvm::Value *bitsOf(llvm::Value *mask);
  llvm::Value *any(llvm::Value *mask) { return CreateIsNotNull(bitsOf(mask)); }
  llvm::Value *all(llvm::Value *mask);
  /// The value of the last lane of `mask`, which must have one.
  llvm::Value *lastActive(llvm::Value *vector, llvm::Value *mask);

  Parts split(llvm::Value *scalar);
  llvm::Value *join(llvm::Type *type, llvm::ArrayRef<llvm::Value *> scalars);

  llvm::BasicBlock *createBlock(const llvm::Twine &name);
  /// Memory whose contents never outlive one instruction of the kernel. See isScratch.
  llvm::AllocaInst *createScratch(llvm::Type *type);

  /// Branches on `condition`, which is expected to hold, and joins the two results.
  Parts choose(llvm::Value *condition, llvm::function_ref<Parts()> usual,
               llvm::function_ref<Parts()> otherwise);

  /// Runs `body` for each lane of `mask` in turn, on that lane's element of each of `vectors`.
  /// Collects what it returns into vectors. `mask` may have any length.
  Parts forEachLane(
      llvm::Value *mask, llvm::ArrayRef<llvm::Value *> vectors,
      llvm::function_ref<Parts(llvm::ArrayRef<llvm::Value *> scalars, llvm::Value *lane)> body);

private:
  llvm::Function &function;
};

/// Whether the mask is known to have every lane.
[[nodiscard]] bool isFull(const llvm::Value *mask);
[[nodiscard]] bool isScratch(const llvm::AllocaInst &memory);

} // namespace heddle
