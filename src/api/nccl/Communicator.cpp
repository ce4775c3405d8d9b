#include "api/nccl/Communicator.h"

#include "api/nccl/Meeting.h"

#include <fmt/core.h>

namespace heddle::nccl {
namespace {

using namespace std::chrono_literals;

/// After a kernel's fault, a rank may make no further call while others wait for it. This thread
/// tells them. It is never destroyed.
class FaultWatch {
public:
  static void add(const std::shared_ptr<Communicator> &communicator) {
    static auto *const watch = new FaultWatch;
    const std::scoped_lock held(watch->mutex);
    watch->watched.push_back(communicator);
  }

private:
  [[noreturn]] void run() {
    for (;; std::this_thread::sleep_for(250ms)) {
      const std::scoped_lock held(mutex);
      std::erase_if(watched, [](const std::weak_ptr<Communicator> &each) {
        const std::shared_ptr<Communicator> communicator = each.lock();
        return !communicator || hasFailed(*communicator);
      });
    }
  }

  static bool hasFailed(Communicator &communicator) {
    const std::unique_lock lock(communicator.meshMutex, std::try_to_lock);
    try {
      if (lock && communicator.hasMet())
        requireSoundDevice(communicator);
    } catch (const Problem &problem) {
      communicator.fail(problem);
    }
    return communicator.state() != ncclSuccess;
  }

  std::mutex mutex;
  std::vector<std::weak_ptr<Communicator>> watched;
  Thread thread{"heddle-nccl", threadStackBytes, [this] { run(); }};
};

} // namespace

void requireSoundDevice(const Communicator &communicator) {
  if (const device::Status fault = communicator.context.device.fault();
      fault != device::Status::Success)
    throw Problem{ncclUnhandledCudaError, fmt::format("its device has the error {}",
                                                      cuda::textOf(cuda::errorOf(fault)).name)};
}

std::shared_ptr<Communicator> Communicator::start(cuda::Context &context, bool isBlocking,
                                                  FindPlace findPlace) {
  auto made = std::make_shared<Communicator>(context, isBlocking);
  made->meetingThread.emplace("heddle-nccl", threadStackBytes,
                              [self = made.get(), findPlace = std::move(findPlace)]() mutable {
                                self->meetOthers(std::exchange(findPlace, {}));
                              });
  FaultWatch::add(made);
  return made;
}

void Communicator::meetOthers(const FindPlace &findPlace) {
  {
    const std::scoped_lock held(meshMutex);
    try {
      ownPlace = findPlace(Patience(isAborted));
      const auto &[id, rank, ranks] = ownPlace;
      if (ranks != 0)
        ownMesh.emplace(rank, meet(id, rank, ranks, Patience(isAborted)));
    } catch (...) {
      fail(currentProblem());
    }
  }
  meetingEnd.set_value();
}

bool Communicator::hasMet() const { return meeting.wait_for(0s) == std::future_status::ready; }

const Communicator::Place &Communicator::place() const {
  meeting.wait();
  if (ownPlace.ranks == 0)
    requireHealth();
  return ownPlace;
}

void Communicator::requireHealth() const {
  if (const ncclResult_t now = result; now != ncclSuccess)
    throw Problem{now, failureText, true};
}

ncclResult_t Communicator::tellState() {
  if (!hasMet())
    return ncclInProgress;
  const ncclResult_t now = result;
  if (now != ncclSuccess)
    wasFailureTold = true;
  return now;
}

Mesh &Communicator::mesh() {
  requireHealth();
  if (!ownMesh)
    throw Problem{ncclInvalidUsage, "the communicator has been destroyed"};
  return *ownMesh;
}

void Communicator::fail(const Problem &problem) {
  if (result != ncclSuccess)
    return;
  const int rank = ownPlace.rank;
  failureText = ownPlace.ranks == 0
                    ? "NCCL: " + problem.text
                    : fmt::format("NCCL rank {} of {}: {}", rank, ownPlace.ranks, problem.text);
  if (!isAborted)
    announce(failureText);
  result = problem.result;
  if (isAborted)
    close({ncclSuccess, fmt::format("rank {} has aborted its communicator", rank)}, false);
  else if (problem.isRelayed)
    close(problem, false);
  else
    close({ncclRemoteError, fmt::format("rank {} has failed: {}", rank, problem.text)}, false);
}

void Communicator::close(const Problem &reason, bool isOrderly) {
  for (int peer = 0; ownMesh && peer < ownMesh->size(); ++peer)
    ownMesh->to(peer).close(reason, isOrderly);
  ownMesh.reset();
}

void Communicator::finish() {
  meeting.wait();
  std::unique_lock lock(orderMutex);
  const std::shared_ptr<device::Event> last = lastQueued;
  lock.unlock();
  if (last)
    last->wait();
}

void Communicator::destroy() {
  try {
    requireSoundDevice(*this);
    finish();
    const std::scoped_lock held(meshMutex);
    for (int peer = 0; ownMesh && peer < ownMesh->size(); ++peer)
      if (const std::optional<Shape> shape = ownMesh->to(peer).unreceived())
        throw Problem{ncclInvalidUsage,
                      fmt::format("the calls do not match: rank {} has {}, and rank {} has "
                                  "destroyed its communicator",
                                  peer, shape->text(), ownPlace.rank),
                      true};
    close({ncclInvalidUsage, fmt::format("the calls do not match: rank {} has destroyed its "
                                         "communicator, and another still needs it",
                                         ownPlace.rank)},
          true);
  } catch (...) {
    const std::scoped_lock held(meshMutex);
    fail(currentProblem());
  }
  if (!isFailureKnown())
    requireHealth();
}

void Communicator::abort() {
  isAborted = true;
  meeting.wait();
  const std::scoped_lock held(meshMutex);
  fail({ncclInvalidUsage, "the communicator was aborted"});
}

ncclRedOp_t Communicator::addScale(const Scale &scale) {
  const std::scoped_lock held(scaleMutex);
  lastScale = lastScale == ncclMaxRedOp ? ncclNumOps + 1 : lastScale + 1;
  scales[lastScale] = scale;
  return static_cast<ncclRedOp_t>(lastScale);
}

Scale Communicator::scaleOf(ncclRedOp_t operation) const {
  const std::scoped_lock held(scaleMutex);
  const auto found = scales.find(cuda::valueOf(operation));
  if (found == scales.end())
    throw Problem{ncclInvalidArgument, fmt::format("{} is no reduction of this communicator's",
                                                   cuda::valueOf(operation))};
  return found->second;
}

void Communicator::removeScale(ncclRedOp_t operation) {
  std::ignore = scaleOf(operation);
  const std::scoped_lock held(scaleMutex);
  scales.erase(operation);
}

} // namespace heddle::nccl
