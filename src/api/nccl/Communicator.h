// One rank of a communicator. Its first failure is final: it closes its links, and so every rank
// that waits for it fails in turn.

#pragma once

#include "api/cudacore/Context.h"
#include "api/cudacore/Event.h"
#include "api/nccl/Mesh.h"
#include "support/Thread.h"

#include <future>
#include <map>

namespace heddle::nccl {

/// Safe to call from many threads at once.
class Communicator {
public:
  struct Place {
    ncclUniqueId id{};
    int rank = 0;
    int ranks = 0; ///< With none, there is nobody to meet.
  };

  using FindPlace = std::function<Place(const Patience &)>;

  /// It calls `findPlace`, and meets the other ranks, on a thread of its own.
  [[nodiscard]] static std::shared_ptr<Communicator> start(cuda::Context &context, bool isBlocking,
                                                           FindPlace findPlace);
  Communicator(cuda::Context &context, bool isBlocking)
      : context(context), isBlocking(isBlocking) {}

  [[nodiscard]] bool hasMet() const;
  /// Waits for the meeting, and fails if that has.
  [[nodiscard]] const Place &place() const;

  /// Throws the failure, if there is one.
  void requireHealth() const;
  [[nodiscard]] ncclResult_t state() const { return result; }
  /// As `state`, for the program, which from then on is trusted to deal with a failure.
  [[nodiscard]] ncclResult_t tellState();
  /// Whether calls that could not complete may end quietly.
  [[nodiscard]] bool isFailureKnown() const { return isAborted || wasFailureTold; }

  /// Waits for the calls that have been queued.
  void finish();
  void destroy();
  void abort();

  [[nodiscard]] ncclRedOp_t addScale(const Scale &scale);
  [[nodiscard]] Scale scaleOf(ncclRedOp_t operation) const;
  void removeScale(ncclRedOp_t operation);

  /// Whoever runs calls holds `meshMutex`, and needs it for these two. `mesh` fails once it is
  /// closed.
  [[nodiscard]] Mesh &mesh();
  void fail(const Problem &problem);
  std::mutex meshMutex;

  /// Calls run in the order in which they were queued, whatever their streams. It guards the next
  /// two, which are the end of the last call in a queue and in a capture.
  std::mutex orderMutex;
  std::shared_ptr<device::Event> lastQueued;
  std::shared_ptr<cuda::Event> lastCaptured;

  cuda::Context &context;
  const bool isBlocking;
  std::atomic<bool> isAborted = false;

private:
  void meetOthers(const FindPlace &findPlace);
  void close(const Problem &reason, bool isOrderly);

  Place ownPlace;
  std::optional<Mesh> ownMesh;
  std::string failureText; ///< It is set before `result`.
  std::atomic<ncclResult_t> result = ncclSuccess;
  std::atomic<bool> wasFailureTold = false;

  mutable std::mutex scaleMutex;
  std::map<int, Scale> scales;
  int lastScale = ncclNumOps;

  std::promise<void> meetingEnd;
  std::shared_future<void> meeting = meetingEnd.get_future();
  std::optional<Thread> meetingThread;
};

/// Fails if the communicator's device has a fault.
void requireSoundDevice(const Communicator &communicator);

} // namespace heddle::nccl
