// What holds for the tasks (module/TaskCommand.h) that a range enqueues, and for theirs in turn.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace heddle::device {

struct TaskRules {
  struct Queue {
    std::uint64_t handle = 0; ///< What kernels know it by.
    std::size_t bytes = 0;    ///< Its room for the commands that have not started.
  };

  std::vector<Queue> queues;
  std::uint64_t defaultQueue = 0;
  std::size_t maxSharedBytes = 0;
  bool needsWholeBlocks = false; ///< A block's size has to divide its range's.
  bool tellsCauses = false;      ///< Or else every refusal is Result::Failure.
};

} // namespace heddle::device
