// Tells the user's lines from the system's.

#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

namespace heddle {

/// Heddle's headers and the C++ library's: a line inside them helps nobody.
[[nodiscard]] inline bool isSystemHeader(llvm::StringRef path) {
  return path.contains("heddle/cuda/include/") || path.contains("/include/c++/") ||
         path.contains("/lib/clang/");
}

/// Inside a system header, the line that called it.
[[nodiscard]] inline const llvm::DILocation *usersLocation(const llvm::DILocation *location) {
  while (location->getInlinedAt() &&
         (location->getLine() == 0 || isSystemHeader(location->getFilename())))
    location = location->getInlinedAt();
  return location;
}

} // namespace heddle
