// The frame around NCCL's entry points, and the thread's group. A call outside a group is a group
// of its own.

#pragma once

#include "api/nccl/Launch.h"

namespace heddle::nccl {

/// Fails with ncclInvalidArgument.
inline void require(bool condition, std::string_view complaint) {
  if (!condition)
    throw Problem{ncclInvalidArgument, std::string(complaint)};
}

template <typename T>
T &required(T *pointer) {
  require(pointer != nullptr, "a pointer is null");
  return *pointer;
}

ncclResult_t entry(const char *name, const std::function<void()> &body) noexcept;
/// For a call that adds to the group. Its failure is the group's too.
ncclResult_t groupedEntry(const char *name, const std::function<void()> &body) noexcept;

void addToGroup(Request request);
/// The group's end waits for its meeting, unless it is not blocking. If that fails, so does the
/// group, and `handle` is null again.
void addToGroup(std::shared_ptr<Communicator> communicator, ncclComm_t &handle);

[[nodiscard]] std::shared_ptr<Communicator> communicatorOf(ncclComm_t handle);
/// The handle is no longer valid.
[[nodiscard]] std::shared_ptr<Communicator> takeCommunicator(ncclComm_t handle);

} // namespace heddle::nccl
