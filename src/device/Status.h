// Why a call on a device failed. Each API layer translates these into its own error codes.

#pragma once

#include <cstdint>
#include <exception>

namespace heddle::device {

enum class Status : std::uint8_t {
  Success,

  // Failures of one call, which leave the device as it was.
  InvalidValue,
  OutOfMemory,
  InvalidShape,        ///< A grid or a block is empty, or beyond the device's limits.
  ExceedsLaunchBounds, ///< A block has more threads than its kernel allows.
  ExceedsSharedMemory,
  InvalidModule,
  CompileFailed, ///< The reason has been written to standard error.
  AlreadyRegistered,
  NotRegistered,
  NotPermitted, ///< A host function tried to wait for the device.
  Forked,       ///< The device belongs to the parent process.

  // Faults of a kernel. They are sticky: see Device::fault.
  IllegalAddress,
  StackOverflow,
  IllegalInstruction,
  InvalidFunction, ///< An indirect call's target is no function of that type.
  MissedMeeting,   ///< Lanes in lockstep could not wait for each other.
  PartialWarp,     ///< Some lanes missed an operation that needs them all.
  Deadlock,        ///< Every warp of a block waits at a barrier that cannot open.
  Trap,
  Assertion,
  LaunchOutOfMemory, ///< The host had no memory for a kernel's stacks.
  UnmetEvent,        ///< A task waits for a user's event that has failed, or was never set.
  Abandoned,         ///< Of a Batch alone: what it needed has failed.
};

[[nodiscard]] constexpr bool isFault(Status status) { return status >= Status::IllegalAddress; }

/// What every call of the device layer throws when it fails.
class Failure : public std::exception {
public:
  explicit Failure(Status status) : cause(status) {}
  [[nodiscard]] Status status() const { return cause; }
  [[nodiscard]] const char *what() const noexcept override;

private:
  Status cause;
};

} // namespace heddle::device
