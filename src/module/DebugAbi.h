// What code that is compiled for a debugger adds to KernelAbi.h. Each thread keeps a record of
// itself, which the code's DWARF describes, so gdb's extension (src/debugger) knows no offsets.

#pragma once

#include "module/KernelAbi.h"

namespace heddle::abi {

struct DebugThread {
  enum class State : std::uint32_t { Running, Ready, AtBarrier, AtWarpOperation, Polling, Ended };

  const BlockContext *context;
  std::uint64_t blockSerial; ///< A record with another than its context's is an earlier block's.
  /// For each shared variable that a debugger shows, its address and its number of elements.
  const std::uint64_t *sharedVariables;
  // The registers with which a suspended thread will go on.
  const void *programCounter;
  const void *stackPointer;
  const void *framePointer;
  std::array<std::uint64_t, 3> globalId;
  std::array<std::uint64_t, 3> groupId;
  std::array<std::uint32_t, 3> threadId;
  std::uint32_t index;
  State state;
};

struct DebugRecords {
  DebugThread *threads;      ///< Room for maxThreadsPerBlock, which starts as zeros.
  std::uint64_t blockSerial; ///< Counts, from 1, the blocks that have used `threads`.
};

/// Every BlockContext is the start of one.
struct DebugContext : BlockContext {
  DebugRecords records;
};
inline constexpr std::size_t debugRecordsOffset = sizeof(BlockContext);
static_assert(sizeof(DebugContext) == debugRecordsOffset + sizeof(DebugRecords));

} // namespace heddle::abi
