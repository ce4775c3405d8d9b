// Work that several threads can share: the blocks of a launch, or the pieces of a copy.

#pragma once

#include <cstddef>

namespace heddle::device::cpu {

class Seat;

class Job {
public:
  enum class Outcome {
    Drained, ///< This thread has done its part, and may come back if there is demand.
    Stalled, ///< What is left waits for something else, which should have a turn.
  };

  virtual ~Job() = default;

  /// How many more threads it could use now, given that `working` are inside `work`. The job has
  /// ended when both numbers are zero.
  [[nodiscard]] virtual std::size_t demand(unsigned working) const = 0;
  virtual Outcome work(Seat &seat) noexcept = 0;

  /// Whether the fault handler has to be in place while it runs.
  [[nodiscard]] virtual bool catchesFaults() const { return true; }
  /// The memory that it holds while it is queued.
  [[nodiscard]] virtual std::size_t heldBytes() const = 0;
};

} // namespace heddle::device::cpu
