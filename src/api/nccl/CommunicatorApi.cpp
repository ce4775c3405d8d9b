// Making communicators, asking about them and ending them.

#include "api/cudacore/MathLibrary.h"
#include "api/nccl/Entry.h"
#include "api/nccl/Meeting.h"
#include "support/Process.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <thread>

using namespace heddle;
using namespace heddle::nccl;

namespace {

using Place = Communicator::Place;

bool isBlocking(const ncclConfig_t *config, bool byDefault = true) {
  constexpr ncclConfig_t fresh = NCCL_CONFIG_INITIALIZER;
  const int asked = config != nullptr ? config->blocking : fresh.blocking;
  require(config == nullptr || config->size >= offsetof(ncclConfig_t, cgaClusterSize),
          "the configuration must start as NCCL_CONFIG_INITIALIZER");
  require(asked == 0 || asked == 1 || asked == fresh.blocking, "`blocking` must be 0 or 1");
  if (const std::string_view forced = environmentVariable("NCCL_COMM_BLOCKING"); !forced.empty())
    return forced != "0";
  return asked == fresh.blocking ? byDefault : asked == 1;
}

void requireRanks(int ranks) {
  require(ranks > 0 && ranks <= maxRanks,
          fmt::format("a communicator has 1 to {} ranks, and not {}", maxRanks, ranks));
}

void join(ncclComm_t *handle, cuda::Context &context, const Place &place, bool blocks) {
  required(handle) = nullptr;
  requireRanks(place.ranks);
  require(place.rank >= 0 && place.rank < place.ranks,
          fmt::format("there is no rank {} among {}", place.rank, place.ranks));
  std::ignore = reachesNetwork(place.id);
  addToGroup(Communicator::start(context, blocks, [place](const Patience &) { return place; }),
             *handle);
}

/// Makes a communicator of some of the parent's ranks, once `calls` have told them enough.
void derive(const std::shared_ptr<Communicator> &parent, std::vector<Call> calls,
            std::shared_ptr<const void> memory, std::function<Place()> findPlace,
            ncclComm_t &handle, bool blocks) {
  const std::shared_ptr<device::Event> end =
      launchAside(parent, std::move(calls), std::move(memory));
  addToGroup(Communicator::start(
                 parent->context, blocks,
                 [parent, end, findPlace = std::move(findPlace)](const Patience &patience) {
                   for (; !end->isReached(); patience.check("the parent's other ranks"))
                     std::this_thread::sleep_for(std::chrono::milliseconds(1));
                   parent->requireHealth();
                   return findPlace();
                 }),
             handle);
}

template <typename Plain>
Call callOn(Operation operation, const Plain *input, Plain *output, int peer, const Place &place) {
  return Call::of({.operation = operation, .root = peer, .count = sizeof(Plain)}, input, output,
                  place.rank, place.ranks);
}

/// A rank's wish in a split. Each hosts a meeting, in case it turns out to be its part's first.
struct Wish {
  int color = NCCL_SPLIT_NOCOLOR;
  int key = 0;
  ncclUniqueId id{};
};

Place placeAmong(const std::vector<Wish> &wishes, int rank) {
  const Wish &own = wishes[rank];
  if (own.color == NCCL_SPLIT_NOCOLOR)
    return {};
  std::vector<const Wish *> part;
  for (const Wish &wish : wishes)
    if (wish.color == own.color)
      part.push_back(&wish);
  std::ranges::sort(part, {}, [](const Wish *wish) { return std::pair(wish->key, wish); });
  if (part.front() != &own)
    cancelMeeting(own.id);
  return {part.front()->id, static_cast<int>(std::ranges::find(part, &own) - part.begin()),
          static_cast<int>(part.size())};
}

} // namespace

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
  return entry(__func__, [&] {
    if (!environmentVariable("NCCL_COMM_ID").empty())
      throw Problem{ncclInvalidUsage, "NCCL_COMM_ID is unsupported, as an id holds a secret; unset "
                                      "it, and send one rank's id to the others"};
    ncclUniqueId &result = required(id);
    result = hostMeeting(/*reachesNetwork=*/true);
  });
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank) {
  return groupedEntry(__func__, [&] {
    join(comm, cuda::library::usableContext(), {id, rank, ranks}, isBlocking(nullptr));
  });
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank,
                                    ncclConfig_t *config) {
  return groupedEntry(__func__, [&] {
    join(comm, cuda::library::usableContext(), {id, rank, ranks}, isBlocking(config));
  });
}

ncclResult_t ncclCommInitRankScalable(ncclComm_t *comm, int ranks, int rank, int idCount,
                                      ncclUniqueId *ids, ncclConfig_t *config) {
  return groupedEntry(__func__, [&] {
    require(idCount > 0, "there is no unique id");
    join(comm, cuda::library::usableContext(), {required(ids), rank, ranks}, isBlocking(config));
    std::for_each(ids + 1, ids + idCount, cancelMeeting);
  });
}

ncclResult_t ncclCommInitAll(ncclComm_t *comms, int count, const int *devices) {
  return groupedEntry(__func__, [&] {
    requireRanks(count);
    std::fill_n(&required(comms), count, nullptr);
    const auto deviceOf = [&](int rank) { return devices != nullptr ? devices[rank] : rank; };
    for (int rank = 0; rank < count; ++rank)
      require(deviceOf(rank) >= 0 && deviceOf(rank) < std::ssize(cuda::Context::all()),
              fmt::format("there is no device {}; --gpus gives a program more", deviceOf(rank)));
    const ncclUniqueId id = hostMeeting(/*reachesNetwork=*/false);
    for (int rank = 0; rank < count; ++rank) {
      cuda::Context &context = cuda::Context::of(deviceOf(rank));
      context.holdForRuntime();
      join(comms + rank, context, {id, rank, count}, /*blocks=*/true);
    }
  });
}

ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *part,
                           ncclConfig_t *config) {
  return groupedEntry(__func__, [&] {
    const std::shared_ptr<Communicator> parent = communicatorOf(comm);
    required(part) = nullptr;
    require(color >= 0 || color == NCCL_SPLIT_NOCOLOR, "a color cannot be negative");
    const bool blocks = isBlocking(config, parent->isBlocking);
    const Place &place = parent->place();
    const auto wishes = std::make_shared<std::vector<Wish>>(place.ranks);
    Wish &own = (*wishes)[place.rank];
    if (color != NCCL_SPLIT_NOCOLOR)
      own = {color, key, hostMeeting(reachesNetwork(place.id))};
    std::vector calls{callOn(Operation::AllGather, &own, wishes->data(), 0, place)};
    if (color == NCCL_SPLIT_NOCOLOR)
      std::ignore = launchAside(parent, std::move(calls), wishes);
    else
      derive(
          parent, std::move(calls), wishes,
          [wishes, rank = place.rank] { return placeAmong(*wishes, rank); }, *part, blocks);
  });
}

ncclResult_t ncclCommShrink(ncclComm_t comm, int *excluded, int excludedCount, ncclComm_t *rest,
                            ncclConfig_t *config, int flags) {
  return groupedEntry(__func__, [&] {
    const std::shared_ptr<Communicator> parent = communicatorOf(comm);
    required(rest) = nullptr;
    if (flags != NCCL_SHRINK_DEFAULT)
      throw Problem{ncclInvalidUsage, "NCCL_SHRINK_ABORT is unsupported; abort the communicator, "
                                      "and make another from a new id"};
    const bool blocks = isBlocking(config, parent->isBlocking);
    const Place &place = parent->place();
    std::vector<int> kept(place.ranks);
    std::iota(kept.begin(), kept.end(), 0);
    require(excludedCount > 0, "no rank is excluded");
    for (const int rank : std::span(&required(excluded), excludedCount))
      require(rank != place.rank && std::erase(kept, rank) == 1,
              fmt::format("rank {} cannot be excluded by rank {}", rank, place.rank));

    const auto next = std::make_shared<Place>(
        ncclUniqueId{}, static_cast<int>(std::ranges::find(kept, place.rank) - kept.begin()),
        static_cast<int>(kept.size()));
    std::vector<Call> calls;
    if (next->rank == 0) {
      next->id = hostMeeting(reachesNetwork(place.id));
      for (const int peer : std::span(kept).subspan(1))
        calls.push_back(callOn(Operation::Send, &next->id, &next->id, peer, place));
    } else {
      calls.push_back(callOn(Operation::Receive, &next->id, &next->id, kept.front(), place));
    }
    derive(parent, std::move(calls), next, [next] { return *next; }, *rest, blocks);
  });
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  return entry(__func__, [&] {
    const std::shared_ptr<Communicator> communicator = communicatorOf(comm);
    communicator->finish();
    communicator->requireHealth();
  });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  return comm == nullptr ? ncclSuccess
                         : entry(__func__, [&] { takeCommunicator(comm)->destroy(); });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  return comm == nullptr ? ncclSuccess : entry(__func__, [&] { takeCommunicator(comm)->abort(); });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *error) {
  return entry(__func__, [&] { required(error) = communicatorOf(comm)->tellState(); });
}

ncclResult_t ncclCommCount(ncclComm_t comm, int *count) {
  return entry(__func__, [&] { required(count) = communicatorOf(comm)->place().ranks; });
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int *device) {
  return entry(__func__, [&] { required(device) = communicatorOf(comm)->context.ordinal; });
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank) {
  return entry(__func__, [&] { required(rank) = communicatorOf(comm)->place().rank; });
}
