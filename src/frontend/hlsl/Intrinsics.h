// The library of intrinsic functions, as one table.

#pragma once

#include "frontend/hlsl/Values.h"

namespace heddle::hlsl {

/// The arguments of a call, in their formal types. The meaning assigns to those that are `out`.
struct Arguments {
  Values &values;
  std::vector<Value> list;
  const Type *result;
  Language language;

  Value &operator[](std::size_t index) { return list[index]; }
};

struct Intrinsic {
  enum class Where : std::uint8_t { Anywhere, Fragment, Geometry, Compute, OnlyCg };

  std::string_view name;
  /// The result and then each parameter, apart by spaces. Each is a scalar and a shape.
  ///
  /// Scalars that the arguments decide together: `f` single precision or less, `r` any floating,
  /// `n` any but bool, `i` integer, `a` any. Fixed ones: `B`, `I`, `U`, `F`, `D`.
  /// Shapes: `*` the arguments' common shape, with a matrix taken row by row; `v` their common
  /// vector; `1` to `4`; `m` the argument's own. `>` marks an output, and `&` memory that is
  /// updated atomically. The result `-` is void, and `?` comes from `resultOf`.
  std::string_view signature;
  Value (*meaning)(Arguments &);
  Where where = Where::Anywhere;
  /// Also adjusts the formal types. Null if they do not fit.
  const Type *(*resultOf)(std::vector<const Type *> &formals) = nullptr;
};

/// Every row with the name; they differ in their parameters, or the first is only Cg's.
[[nodiscard]] std::span<const Intrinsic> findIntrinsics(std::string_view name);
/// The word of a signature for a parameter, or for -1 the result. Empty past the last.
[[nodiscard]] std::string_view signatureWord(std::string_view signature, int parameter);

/// Ends the fragment if the condition holds.
void discardIf(const Value &condition);

} // namespace heddle::hlsl
