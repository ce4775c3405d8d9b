#include "api/nccl/Entry.h"

#include "api/cudacore/MathLibrary.h"

#include <fmt/core.h>

namespace heddle::nccl {
namespace {

using Table = cuda::library::Handles<Communicator, ncclInvalidArgument>;

struct Newcomer {
  std::shared_ptr<Communicator> communicator;
  std::uintptr_t number;
  ncclComm_t *place; ///< Where the program has the handle; null once its call has returned.
};

struct Group {
  std::size_t depth = 0;
  ncclResult_t failure = ncclSuccess;
  std::vector<Request> requests;
  std::vector<Newcomer> newcomers;
};

thread_local Group group;

ncclResult_t endGroup(const char *name) {
  if (--group.depth != 0)
    return ncclSuccess;
  const Group ended = std::exchange(group, {});
  ncclResult_t result = ended.failure;
  bool isInProgress = false;
  for (const auto &[communicator, number, place] : ended.newcomers) {
    // The others may be waiting for the one that could not start.
    if (ended.failure != ncclSuccess)
      communicator->abort();
    if (ended.failure == ncclSuccess && !communicator->isBlocking) {
      isInProgress = true;
      continue;
    }
    communicator->finish();
    if (communicator->state() == ncclSuccess)
      continue;
    result = result != ncclSuccess ? result : communicator->state();
    if (place != nullptr) {
      *place = nullptr;
      Table::remove(number);
    }
  }
  if (result == ncclSuccess)
    result = entry(name, [&] { launch(ended.requests); });
  return result == ncclSuccess && isInProgress ? ncclInProgress : result;
}

} // namespace

ncclResult_t entry(const char *name, const std::function<void()> &body) noexcept {
  try {
    body();
    return ncclSuccess;
  } catch (...) {
    const Problem problem = currentProblem();
    if (!problem.isRelayed) // A communicator announces its failure once.
      announce(fmt::format("{}: {}", name, problem.text));
    return problem.result;
  }
}

ncclResult_t groupedEntry(const char *name, const std::function<void()> &body) noexcept {
  ++group.depth;
  const ncclResult_t own = entry(name, body);
  if (group.failure == ncclSuccess)
    group.failure = own;
  const ncclResult_t ofGroup = endGroup(name);
  for (Newcomer &newcomer : group.newcomers)
    newcomer.place = nullptr;
  return own != ncclSuccess ? own : ofGroup;
}

void addToGroup(Request request) { group.requests.push_back(std::move(request)); }

void addToGroup(std::shared_ptr<Communicator> communicator, ncclComm_t &handle) {
  const std::uintptr_t number = Table::add(communicator);
  handle = reinterpret_cast<ncclComm_t>(number);
  group.newcomers.push_back({std::move(communicator), number, &handle});
}

std::shared_ptr<Communicator> communicatorOf(ncclComm_t handle) {
  try {
    std::shared_ptr<Communicator> found = Table::find(reinterpret_cast<std::uintptr_t>(handle));
    if (found->context.isForked())
      throw Problem{ncclInvalidUsage, "the communicator belongs to the parent process"};
    return found;
  } catch (const cuda::library::Refused<ncclResult_t> &) {
    throw Problem{ncclInvalidArgument, "the communicator was never made, or has been destroyed"};
  }
}

std::shared_ptr<Communicator> takeCommunicator(ncclComm_t handle) {
  std::shared_ptr<Communicator> found = communicatorOf(handle);
  try {
    Table::remove(reinterpret_cast<std::uintptr_t>(handle));
  } catch (const cuda::library::Refused<ncclResult_t> &) {
    throw Problem{ncclInvalidArgument, "another thread has just destroyed the communicator"};
  }
  return found;
}

} // namespace heddle::nccl

using namespace heddle::nccl;

ncclResult_t ncclGroupStart() {
  ++group.depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (group.depth != 0)
    return endGroup(__func__);
  announce("ncclGroupEnd: this thread has started no group");
  return ncclInvalidUsage;
}

ncclResult_t ncclGetVersion(int *version) {
  return entry(__func__, [&] { required(version) = NCCL_VERSION_CODE; });
}

const char *ncclGetErrorString(ncclResult_t result) {
  constexpr std::array<const char *, ncclNumResults> texts{
      "no error",
      "unhandled cuda error",
      "unhandled system error",
      "internal error",
      "invalid argument",
      "invalid usage",
      "a remote process has ended, or the network has failed",
      "in progress"};
  const auto number = static_cast<std::size_t>(heddle::cuda::valueOf(result));
  return number < texts.size() ? texts.at(number) : "unknown result code";
}

const char *ncclGetLastError(ncclComm_t /*comm*/) { return lastAnnouncement(); }
