#include "api/nccl/Meeting.h"

#include "support/Thread.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <unistd.h>

namespace heddle::nccl {
namespace {

constexpr std::string_view theHost = "the process that made the unique id";

struct Invitation {
  /// Its last character is the version of all that ranks send each other.
  static constexpr std::array<char, 8> ownMark{'h', 'e', 'd', 'd', 'l', 'e', '-', '1'};

  std::array<char, 8> mark = ownMark;
  Secret secret{};
  Address host;

  static Invitation in(const ncclUniqueId &id) {
    Invitation invitation;
    std::memcpy(bytesOf(invitation).data(), &id, sizeof invitation);
    if (invitation.mark != ownMark)
      throw Problem{ncclInvalidArgument,
                    "the unique id is not from ncclGetUniqueId; one rank makes it, and sends all "
                    "its bytes to the others"};
    return invitation;
  }
};
static_assert(sizeof(Invitation) <= sizeof(ncclUniqueId));

/// The host's answer in steps 2 and 4.
struct Verdict {
  std::int32_t result = ncclSuccess;
  std::array<char, 252> text{};
};

class Host {
public:
  Host(const Secret &secret, bool reachesNetwork)
      : listener(std::in_place, secret, reachesNetwork), address(listener->address()) {}

  std::optional<Listener> listener;
  const Address address;
  std::atomic<bool> isCancelled = false;
  std::atomic<bool> hasEnded = false;

private:
  void run();
  void gather();
  void admit(Listener::Guest guest);
  void awaitAllDone();
  void tellAll(const Verdict &verdict, std::span<const Address> addresses = {});
  /// Whether the rank has said that it is done. Fails if it has gone.
  static bool hasSpoken(const Listener::Guest &guest);

  std::vector<Listener::Guest> guests;
  Thread thread{"heddle-nccl", threadStackBytes, [this] { run(); }};
};

void Host::run() {
  Verdict verdict;
  try {
    gather();
    std::vector<Address> addresses(guests.size());
    for (const Listener::Guest &guest : guests)
      addresses.at(guest.greeting.rank) = guest.greeting.address;
    tellAll({}, addresses);
    awaitAllDone();
  } catch (...) {
    const Problem problem = currentProblem();
    verdict.result = problem.result;
    problem.text.copy(verdict.text.data(), verdict.text.size() - 1);
  }
  listener.reset();
  // This process may end as soon as its own ranks have the answer.
  std::ranges::partition(guests,
                         [](const auto &guest) { return guest.greeting.process != getpid(); });
  for (const Listener::Guest &guest : guests)
    std::ignore = sendSome(guest.socket, bytesOf(verdict));
  guests.clear();
  hasEnded = true;
}

void Host::gather() {
  while (guests.empty() || std::ssize(guests) < guests.front().greeting.ranks) {
    if (isCancelled)
      throw Problem{ncclInvalidUsage, "the unique id is no longer valid"};
    if (std::optional<Listener::Guest> guest = listener->tryAccept()) {
      admit(std::move(*guest));
      continue;
    }
    std::vector<pollfd> sockets;
    for (const Listener::Guest &guest : guests)
      if (!hasSpoken(guest))
        sockets.push_back({guest.socket.descriptor(), POLLIN, 0});
    listener->nap(std::move(sockets));
  }
}

void Host::admit(Listener::Guest guest) {
  const Greeting &given = guests.emplace_back(std::move(guest)).greeting;
  const Greeting &first = guests.front().greeting;
  if (given.ranks != first.ranks || given.rank < 0 || given.rank >= given.ranks)
    throw Problem{ncclInvalidUsage,
                  fmt::format("rank {} says that there are {} ranks, and rank {} that there are {}",
                              first.rank, first.ranks, given.rank, given.ranks)};
  if (std::ranges::count(guests, given.rank, [](const auto &each) { return each.greeting.rank; }) >
      1)
    throw Problem{ncclInvalidUsage, fmt::format("two callers claim to be rank {}", given.rank)};
}

bool Host::hasSpoken(const Listener::Guest &guest) {
  std::byte word{};
  const std::optional count = receiveSome(guest.socket, {&word, 1});
  if (!count)
    throw Problem{ncclRemoteError,
                  fmt::format("rank {} has ended or given up", guest.greeting.rank)};
  return *count != 0;
}

void Host::awaitAllDone() {
  std::vector<pollfd> sockets;
  sockets.reserve(guests.size());
  for (const Listener::Guest &guest : guests)
    sockets.push_back({guest.socket.descriptor(), POLLIN, 0});
  for (std::size_t done = 0; done < guests.size();) {
    poll(sockets.data(), sockets.size(), -1);
    for (std::size_t index = 0; index < guests.size(); ++index)
      done += sockets[index].revents != 0 && hasSpoken(guests[index]) ? 1 : 0;
  }
}

void Host::tellAll(const Verdict &verdict, std::span<const Address> addresses) {
  const Patience patience(isCancelled);
  for (const Listener::Guest &guest : guests) {
    sendAll(guest.socket, bytesOf(verdict), patience, "a rank");
    sendAll(guest.socket, std::as_bytes(addresses), patience, "a rank");
  }
}

struct Hosts {
  std::mutex mutex;
  std::map<Secret, Host> bySecret;
};

/// Never destroyed: an id that nobody uses keeps its thread.
Hosts &hosts() {
  static auto *const all = new Hosts;
  return *all;
}

void hear(const File &host, std::span<std::byte> bytes, const Patience &patience) {
  if (!receiveAll(host, bytes, patience, "the other ranks to join"))
    throw Problem{ncclRemoteError,
                  fmt::format("{} has ended, or the id has been used before", theHost)};
}

void hearVerdict(const File &host, const Patience &patience) {
  Verdict verdict;
  hear(host, bytesOf(verdict), patience);
  verdict.text.back() = '\0';
  if (verdict.result != ncclSuccess)
    throw Problem{verdict.result == ncclInvalidUsage ? ncclInvalidUsage : ncclRemoteError,
                  verdict.text.data()};
}

} // namespace

ncclUniqueId hostMeeting(bool reachesNetwork) {
  Invitation invitation{.secret = randomSecret(), .host = {}};
  const std::scoped_lock held(hosts().mutex);
  std::erase_if(hosts().bySecret, [](const auto &item) { return item.second.hasEnded.load(); });
  invitation.host = hosts()
                        .bySecret.try_emplace(invitation.secret, invitation.secret, reachesNetwork)
                        .first->second.address;
  ncclUniqueId id{};
  std::memcpy(&id, &invitation, sizeof invitation);
  return id;
}

void cancelMeeting(const ncclUniqueId &id) {
  const std::scoped_lock held(hosts().mutex);
  if (const auto found = hosts().bySecret.find(Invitation::in(id).secret);
      found != hosts().bySecret.end())
    found->second.isCancelled = true;
}

bool reachesNetwork(const ncclUniqueId &id) {
  return Invitation::in(id).host.network.sin6_family != AF_UNSPEC;
}

std::vector<File> meet(const ncclUniqueId &id, int rank, int ranks, const Patience &patience) {
  const Invitation invitation = Invitation::in(id);
  Listener listener(invitation.secret, reachesNetwork(id));
  const Greeting greeting{invitation.secret, rank, ranks, getpid(), listener.address()};
  const File host = connectTo(invitation.host, greeting, patience, theHost);
  hearVerdict(host, patience);
  std::vector<Address> addresses(ranks);
  hear(host, std::as_writable_bytes(std::span(addresses)), patience);

  std::vector<File> sockets(ranks);
  for (int below = 0; below < rank; ++below)
    sockets[below] = connectTo(addresses[below], greeting, patience, fmt::format("rank {}", below));
  for (int missing = ranks - 1 - rank; missing != 0;) {
    if (std::optional<Listener::Guest> guest = listener.tryAccept()) {
      if (const int above = guest->greeting.rank;
          above > rank && above < ranks && !sockets[above]) {
        sockets[above] = std::move(guest->socket);
        --missing;
      }
      continue;
    }
    pollfd news{host.descriptor(), POLLIN, 0};
    if (poll(&news, 1, 0) > 0) // This early, it can only be bad.
      hearVerdict(host, patience);
    patience.check("the other ranks to connect");
    listener.nap({news});
  }
  const std::byte done{};
  sendAll(host, {&done, 1}, patience, theHost);
  hearVerdict(host, patience);
  return sockets;
}

} // namespace heddle::nccl
