// Connections between ranks: Unix sockets on one machine, and TCP between machines. No socket
// blocks.

#pragma once

#include "api/nccl/Problem.h"
#include "support/File.h"

#include <array>
#include <list>
#include <netinet/in.h>
#include <poll.h>
#include <span>
#include <vector>

namespace heddle::nccl {

using Secret = std::array<std::uint64_t, 2>;

[[nodiscard]] Secret randomSecret();

/// Where a Listener is.
struct Address {
  std::uint64_t name = 0; ///< Of its Unix socket, in the abstract namespace.
  sockaddr_in6 network{}; ///< Of either family, or of none.
};

/// What a connection begins with.
struct Greeting {
  Secret secret{};
  std::int32_t rank = 0;
  std::int32_t ranks = 0;
  std::int32_t process = 0;
  Address address; ///< Of the sender's own Listener.
};

/// It hears only those who know the secret. Others cannot hold it up.
class Listener {
public:
  struct Guest {
    File socket;
    Greeting greeting{};
    std::size_t bytesRead = 0;
  };

  /// If it `reachesNetwork`, it also listens on the interface that NCCL_SOCKET_IFNAME chooses.
  Listener(const Secret &secret, bool reachesNetwork);

  [[nodiscard]] const Address &address() const { return own; }
  [[nodiscard]] std::optional<Guest> tryAccept();
  /// Sleeps a little, or until it or one of `others` may have something to read.
  void nap(std::vector<pollfd> others) const;

private:
  Secret secret;
  Address own;
  std::vector<File> sockets;
  std::list<Guest> strangers; ///< Their greetings are incomplete.
};

/// `whom` is for messages.
[[nodiscard]] File connectTo(const Address &address, const Greeting &greeting,
                             const Patience &patience, std::string_view whom);

/// The number of bytes, which is 0 if the socket would block; nothing once the other side has gone.
[[nodiscard]] std::optional<std::size_t> receiveSome(const File &socket,
                                                     std::span<std::byte> bytes);
[[nodiscard]] std::optional<std::size_t> sendSome(const File &socket,
                                                  std::span<const std::byte> first,
                                                  std::span<const std::byte> second = {});
/// These return false if the other side has gone.
[[nodiscard]] bool receiveAll(const File &socket, std::span<std::byte> bytes,
                              const Patience &patience, std::string_view whom);
bool sendAll(const File &socket, std::span<const std::byte> bytes, const Patience &patience,
             std::string_view whom);

/// Waits a few seconds at most until another machine has all that was sent. Closing a socket with
/// unread bytes would drop the rest.
void awaitDelivery(const File &socket);

template <typename Plain>
[[nodiscard]] auto bytesOf(Plain &plain) {
  if constexpr (std::is_const_v<Plain>)
    return std::as_bytes(std::span<Plain>(&plain, 1));
  else
    return std::as_writable_bytes(std::span<Plain>(&plain, 1));
}

} // namespace heddle::nccl
