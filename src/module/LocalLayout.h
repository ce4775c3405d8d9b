// Where a launch's local arguments lie in dynamic shared memory, whether the host or a kernel
// enqueues it.

#pragma once

#include "module/OpenClProgram.h"

#include <algorithm>

namespace heddle::opencl {

class LocalLayout {
public:
  explicit LocalLayout(const KernelDescription &kernel) : used(kernel.staticSharedBytes) {}

  /// Adds an argument after the others, and returns its value: the offset, and above it the size,
  /// which only a checker reads.
  std::uint64_t place(std::uint64_t bytes) {
    // Still beyond every limit, and no sum overflows.
    bytes = std::min<std::uint64_t>(bytes, UINT32_MAX);
    const std::uint64_t offset = (end + localAlignment - 1) / localAlignment * localAlignment;
    end = offset + bytes;
    used += bytes;
    return (offset & UINT32_MAX) | (bytes << 32);
  }

  /// What counts against the device's limit: the kernel's variables and arguments, without gaps.
  [[nodiscard]] std::size_t usedBytes() const { return used; }
  /// What the launch has to ask for.
  [[nodiscard]] std::size_t dynamicBytes() const { return end; }

private:
  std::size_t used;
  std::size_t end = 0;
};

} // namespace heddle::opencl
