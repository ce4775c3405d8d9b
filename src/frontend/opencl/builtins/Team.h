// What the functions of sub-groups and of work-groups are made of.

#pragma once

#include "frontend/opencl/Builtins.h"

namespace heddle::opencl {

// These leave the builder before the instruction that it stood before.
void createIf(llvm::IRBuilder<> &builder, llvm::Value *condition, llvm::function_ref<void()> body);
/// for (index = first; index < end; index += step), without signs.
void createLoop(llvm::IRBuilder<> &builder, llvm::Value *first, llvm::Value *end, llvm::Value *step,
                llvm::function_ref<void(llvm::Value *index)> body);

llvm::CallInst *createBarrier(llvm::IRBuilderBase &builder);

/// Whether it is integers or reals of at most 64 bits, or a vector of them.
[[nodiscard]] bool isNumeric(const llvm::Type *type);

enum class Fold : std::uint8_t { Reduce, Inclusive, Exclusive };

/// The operator that ends the name of a reduction or a scan. It works on whole words: narrower
/// operands are widened first.
class Combiner {
public:
  /// Refuses the call if the operator is unknown, or not for the first operand's type.
  explicit Combiner(const Call &call);

  /// Gives the call's result, from what `fold` makes of each widened element of the first operand.
  llvm::Value *apply(llvm::function_ref<llvm::Value *(llvm::Value *)> fold) const;
  llvm::Value *operator()(llvm::Value *first, llvm::Value *second) const;
  [[nodiscard]] llvm::Value *identity() const;

private:
  enum class Kind : std::uint8_t { Add, Multiply, Min, Max, And, Or, Xor, Unknown };

  llvm::Value *widen(llvm::Value *element) const;

  const Call &call;
  llvm::Type *element;
  Kind kind;
  bool isLogical;
  bool isSigned;
};

/// Which work-items of a sub-group come to a function.
enum class Attendance : std::uint8_t { All, Some };

/// An aligned run of a warp's lanes, at one place in the code. Ranks and masks count from its
/// first.
class Team {
public:
  static Team subGroup(llvm::IRBuilder<> &builder, Attendance attendance);
  static Team warp(llvm::IRBuilder<> &builder);

  void wait();
  llvm::Value *ballot(llvm::Value *predicate);
  /// The `value` of another rank, which is taken modulo the size.
  llvm::Value *shuffle(llvm::Value *value, llvm::Value *from);
  /// The least rank that has come.
  llvm::Value *leader();

  struct Folded {
    llvm::Value *total;
    llvm::Value *prefix; ///< Null for a reduction.
  };
  /// Folds within each aligned `cluster` of ranks. The order depends only on who has come, so the
  /// engines round alike.
  Folded fold(llvm::Value *value, const Combiner &combine, Fold how, llvm::Value *cluster);

  llvm::Value *const size;
  llvm::Value *const rank;

private:
  Team(llvm::IRBuilder<> &builder, llvm::Value *size, Attendance attendance);

  llvm::Value *exchange(llvm::Value *value, llvm::Value *sourceLane);
  /// A lane that has come among the `count` beside this lane's own `count`, and whether any has.
  std::pair<llvm::Value *, llvm::Value *> neighbour(unsigned count);

  llvm::IRBuilder<> &builder;
  Attendance attendance;
  llvm::Value *lane;
  llvm::Value *firstLane;
  llvm::Value *members; ///< Lanes of the warp. Where only some come, also those of other teams.
};

/// A work-item's index in its run of `size`.
llvm::Value *createRank(llvm::IRBuilderBase &builder, llvm::Value *size);
/// A word whose lowest `count` bits are set.
llvm::Value *createLowBits(llvm::IRBuilderBase &builder, llvm::Value *count);

} // namespace heddle::opencl
