#include "api/nccl/Sockets.h"

#include "support/Process.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ifaddrs.h>
#include <linux/sockios.h>
#include <memory>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/un.h>
#include <thread>

namespace heddle::nccl {
namespace {

using namespace std::chrono_literals;

/// Past this, the stranger who has been silent longest is dropped.
constexpr std::size_t maxStrangers = 256;
constexpr int socketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

template <typename Specific>
auto *generic(Specific &address) {
  return reinterpret_cast<
      std::conditional_t<std::is_const_v<Specific>, const sockaddr, sockaddr> *>(&address);
}

sockaddr_un unixAddress(std::uint64_t name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to(address.sun_path + 1, "heddle-nccl-{:016x}", name);
  return address;
}

/// A process has a socket for each pair of ranks, which soon passes the usual soft limit.
File withDescriptor(const auto &open) {
  File file(open());
  if (rlimit limit{}; !file && errno == EMFILE && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    file = File(open());
  }
  return file;
}

File newSocket(int family) {
  File made = withDescriptor([&] { return socket(family, SOCK_STREAM | socketFlags, 0); });
  if (!made)
    throw systemProblem("make a socket");
  if (family == AF_UNIX)
    return made;
  const auto set = [&](int level, int option, int value) {
    setsockopt(made.descriptor(), level, option, &value, sizeof value);
  };
  // Accepted sockets inherit these. A machine that has vanished is noticed in half a minute.
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 4);
  set(IPPROTO_TCP, TCP_KEEPCNT, 5);
  return made;
}

/// `pattern` lists prefixes. A leading "^" excludes them, and "=" makes them whole names.
bool matches(std::string_view name, std::string_view pattern) {
  const bool excludes = pattern.starts_with('^');
  pattern.remove_prefix(excludes ? 1 : 0);
  const bool isExact = pattern.starts_with('=');
  pattern.remove_prefix(isExact ? 1 : 0);
  return excludes != std::ranges::any_of(split(pattern, ","), [&](const std::string &item) {
           return isExact ? name == item : name.starts_with(item);
         });
}

std::optional<sockaddr_in6> addressOf(const ifaddrs &interface, int family) {
  if (interface.ifa_addr == nullptr || interface.ifa_addr->sa_family != family ||
      (interface.ifa_flags & IFF_RUNNING) == 0)
    return std::nullopt;
  sockaddr_in6 address{};
  std::memcpy(&address, interface.ifa_addr,
              family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
  // Such an address means nothing to another machine without the number of its own interface.
  if (family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&address.sin6_addr))
    return std::nullopt;
  return address;
}

/// Nothing on a machine with no network.
std::optional<sockaddr_in6> chooseInterface() {
  ifaddrs *first = nullptr;
  getifaddrs(&first);
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> list(first, freeifaddrs);
  const std::string_view asked = environmentVariable("NCCL_SOCKET_IFNAME");
  const std::string_view askedFamily = environmentVariable("NCCL_SOCKET_FAMILY");
  const std::vector<std::string_view> patterns =
      asked.empty() ? std::vector<std::string_view>{"^lo,docker,virbr", "^lo", "lo"}
                    : std::vector{asked};
  for (const std::string_view pattern : patterns)
    for (const auto &[family, other] : {std::pair(AF_INET, "AF_INET6"), {AF_INET6, "AF_INET"}})
      for (const ifaddrs *each = first; each != nullptr && askedFamily != other;
           each = each->ifa_next)
        if (const std::optional address = addressOf(*each, family);
            address && matches(each->ifa_name, pattern))
          return address;
  if (asked.empty())
    return std::nullopt;
  throw Problem{ncclInvalidUsage,
                fmt::format("NCCL_SOCKET_IFNAME is '{}', and no such interface is up", asked)};
}

template <typename Specific>
File listenAt(int family, const Specific &address) {
  File socket = newSocket(family);
  if (bind(socket.descriptor(), generic(address), sizeof address) != 0 ||
      listen(socket.descriptor(), SOMAXCONN) != 0)
    throw systemProblem("listen for other ranks");
  return socket;
}

bool isReady(const File &socket, short events) {
  pollfd one{socket.descriptor(), events, 0};
  return poll(&one, 1, Patience::napMilliseconds) > 0;
}

/// Calls `moveSome` each time that the socket is ready, until no byte is left or the other end has
/// gone.
bool moveAll(const File &socket, auto bytes, short readiness, const auto &moveSome,
             const Patience &patience, std::string_view whom) {
  while (!bytes.empty()) {
    while (!isReady(socket, readiness))
      patience.check(whom);
    const std::optional count = moveSome(socket, bytes);
    if (!count)
      return false;
    bytes = bytes.subspan(*count);
  }
  return true;
}

/// The name is found only on the listener's own machine.
File connectNearby(const Address &address, const Patience &patience, std::string_view whom) {
  File socket = newSocket(AF_UNIX);
  const sockaddr_un name = unixAddress(address.name);
  for (; connect(socket.descriptor(), generic(name), sizeof name) != 0; patience.check(whom)) {
    if (errno != EAGAIN)
      return {};
    std::this_thread::sleep_for(1ms);
  }
  return socket;
}

File connectOverNetwork(const sockaddr_in6 &address, const Patience &patience,
                        std::string_view whom) {
  if (address.sin6_family == AF_UNSPEC)
    throw Problem{ncclRemoteError, fmt::format("cannot reach {}, which may have ended", whom)};
  File socket = newSocket(address.sin6_family);
  int error = connect(socket.descriptor(), generic(address), sizeof address) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    while (!isReady(socket, POLLOUT))
      patience.check(whom);
    socklen_t length = sizeof error;
    getsockopt(socket.descriptor(), SOL_SOCKET, SO_ERROR, &error, &length);
  }
  if (error == 0)
    return socket;
  std::array<char, INET6_ADDRSTRLEN> host{};
  getnameinfo(generic(address), sizeof address, host.data(), host.size(), nullptr, 0,
              NI_NUMERICHOST);
  throw Problem{ncclRemoteError,
                fmt::format("cannot reach {} at {}: {}; it may have ended, or NCCL_SOCKET_IFNAME "
                            "must name another interface",
                            whom, host.data(), std::generic_category().message(error))};
}

std::optional<std::size_t> outcomeOf(ssize_t count) {
  if (count > 0)
    return count;
  return count < 0 && (errno == EAGAIN || errno == EINTR) ? std::optional<std::size_t>(0)
                                                          : std::nullopt;
}

} // namespace

Secret randomSecret() {
  Secret secret{};
  if (getentropy(secret.data(), sizeof secret) != 0)
    throw systemProblem("get random numbers");
  return secret;
}

Listener::Listener(const Secret &secret, bool reachesNetwork)
    : secret(secret), own{.name = randomSecret()[0]} {
  sockets.push_back(listenAt(AF_UNIX, unixAddress(own.name)));
  if (const std::optional interface = reachesNetwork ? chooseInterface() : std::nullopt) {
    sockets.push_back(listenAt(interface->sin6_family, *interface));
    socklen_t length = sizeof own.network;
    getsockname(sockets.back().descriptor(), generic(own.network), &length);
  }
}

std::optional<Listener::Guest> Listener::tryAccept() {
  for (const File &socket : sockets) {
    File guest =
        withDescriptor([&] { return accept4(socket.descriptor(), nullptr, nullptr, socketFlags); });
    if (guest)
      strangers.emplace_back(std::move(guest));
    else if (errno == EMFILE || errno == ENFILE)
      throw systemProblem("accept another rank");
  }
  for (auto next = strangers.begin(); next != strangers.end();) {
    const auto guest = next++;
    const std::optional count =
        receiveSome(guest->socket, bytesOf(guest->greeting).subspan(guest->bytesRead));
    guest->bytesRead += count.value_or(0);
    if (count && guest->bytesRead < sizeof(Greeting))
      continue;
    Guest heard = std::move(*guest);
    strangers.erase(guest);
    // The comparison takes the same time wherever they differ.
    const Secret &given = heard.greeting.secret;
    if (count && ((given[0] ^ secret[0]) | (given[1] ^ secret[1])) == 0)
      return heard;
  }
  while (strangers.size() > maxStrangers)
    strangers.pop_front();
  return std::nullopt;
}

void Listener::nap(std::vector<pollfd> others) const {
  for (const File &socket : sockets)
    others.push_back({socket.descriptor(), POLLIN, 0});
  for (const Guest &guest : strangers)
    others.push_back({guest.socket.descriptor(), POLLIN, 0});
  poll(others.data(), others.size(), 5 * Patience::napMilliseconds);
}

File connectTo(const Address &address, const Greeting &greeting, const Patience &patience,
               std::string_view whom) {
  File socket = connectNearby(address, patience, whom);
  if (!socket)
    socket = connectOverNetwork(address.network, patience, whom);
  if (!sendAll(socket, bytesOf(greeting), patience, whom))
    throw Problem{ncclRemoteError, fmt::format("{} has ended", whom)};
  return socket;
}

std::optional<std::size_t> receiveSome(const File &socket, std::span<std::byte> bytes) {
  const ssize_t count = recv(socket.descriptor(), bytes.data(), bytes.size(), 0);
  if (count < 0 && errno == EFAULT)
    throw Problem{ncclInvalidArgument, "a buffer to receive into is not writable memory"};
  return outcomeOf(count);
}

std::optional<std::size_t> sendSome(const File &socket, std::span<const std::byte> first,
                                    std::span<const std::byte> second) {
  std::array<iovec, 2> parts{{{const_cast<std::byte *>(first.data()), first.size()},
                              {const_cast<std::byte *>(second.data()), second.size()}}};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  const ssize_t count = sendmsg(socket.descriptor(), &message, MSG_NOSIGNAL);
  if (count < 0 && errno == EFAULT)
    throw Problem{ncclInvalidArgument, "a buffer to send is not readable memory"};
  return outcomeOf(count);
}

bool receiveAll(const File &socket, std::span<std::byte> bytes, const Patience &patience,
                std::string_view whom) {
  return moveAll(socket, bytes, POLLIN, receiveSome, patience, whom);
}

bool sendAll(const File &socket, std::span<const std::byte> bytes, const Patience &patience,
             std::string_view whom) {
  const auto send = [](const File &to, std::span<const std::byte> rest) {
    return sendSome(to, rest);
  };
  return moveAll(socket, bytes, POLLOUT, send, patience, whom);
}

void awaitDelivery(const File &socket) {
  const auto isUnderWay = [&] {
    tcp_info info{};
    socklen_t length = sizeof info;
    int unsent = 0;
    return getsockopt(socket.descriptor(), IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
           info.tcpi_state == TCP_ESTABLISHED &&
           ioctl(socket.descriptor(), SIOCOUTQ, &unsent) == 0 && unsent != 0;
  };
  for (const auto end = std::chrono::steady_clock::now() + 10s;
       isUnderWay() && std::chrono::steady_clock::now() < end;)
    std::this_thread::sleep_for(1ms);
}

} // namespace heddle::nccl
