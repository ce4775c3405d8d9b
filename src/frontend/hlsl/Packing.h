// Where Direct3D puts the parts of a value in a buffer. All sizes are in bytes.

#pragma once

#include "frontend/hlsl/Types.h"

namespace heddle::hlsl {

inline constexpr unsigned registerBytes = 16;

struct Packing {
  /// A constant buffer's rules: no vector crosses a register, and each element, structure and row
  /// or column of a matrix begins one. A structured buffer has no padding.
  bool usesRegisters = true;
  bool isRowMajor = false;

  [[nodiscard]] static unsigned scalarBytes(const Type *type) {
    return type->scalar == Scalar::Double ? 8 : 4;
  }
  [[nodiscard]] Packing with(const Qualifiers &qualifiers) const {
    return {usesRegisters, qualifiers.has(Qualifiers::RowMajor)};
  }

  /// Without padding after its last scalar.
  [[nodiscard]] unsigned sizeOf(const Type *type) const;
  /// The first offset from `end` on at which it may lie.
  [[nodiscard]] unsigned place(const Type *type, unsigned end) const;
  [[nodiscard]] unsigned strideOf(const Type *element) const;
  [[nodiscard]] unsigned offsetOf(const Type *structure, unsigned field) const;
  [[nodiscard]] unsigned rowStride(const Type *numeric) const;
  [[nodiscard]] unsigned columnStride(const Type *numeric) const;
};

} // namespace heddle::hlsl
