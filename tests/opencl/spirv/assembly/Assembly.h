// Modules that are written by hand, in the language of spirv-as.

#pragma once

#include "Harness.h"

namespace harness {

/// These throw if the text does not assemble, and the second also if spirv-val would refuse it.
[[nodiscard]] std::string assemble(const std::string &text);
[[nodiscard]] std::string assembleValid(const std::string &text);

[[nodiscard]] Program programOfIl(const std::string &bytes);

/// What may be added to a module with `kernel void main(global uint *%out)`, the types %void,
/// %bool, %u8, %u32, %u64, %f32, %u32x2 and %global_u32, and the %u32 constants %zero and %one.
struct Parts {
  std::string capabilities{}; ///< And extensions and imports.
  std::string interface{};
  std::string modes{};   ///< And then names and decorations.
  std::string globals{}; ///< And then other functions.
  std::string body{};
};
[[nodiscard]] std::string moduleOf(const Parts &parts);

} // namespace harness
