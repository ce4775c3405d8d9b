// The stream of frames between two ranks. Collective calls and point-to-point calls each have a
// channel in it, whose messages meet their receives in order.

#pragma once

#include "api/nccl/Call.h"
#include "api/nccl/Sockets.h"

#include <deque>

namespace heddle::nccl {

enum class Channel : std::uint8_t { Collective, PointToPoint };

/// How a stalled rank stands with one other.
struct Standing {
  std::uint64_t sent = 0; ///< Messages, ever.
  std::uint64_t received = 0;
  std::uint64_t awaited = 0;

  bool operator==(const Standing &) const = default;
};

/// No call blocks. They throw Problem if the two sides disagree, or the other has gone too soon.
class Link {
public:
  /// With no socket, the rank talks to itself.
  Link(int rank, int peer, File socket) : rank(rank), peer(peer), socket(std::move(socket)) {}

  /// The bytes are in use until the channel is no longer busy.
  void send(const Shape &shape, std::span<const std::byte> bytes);
  void receive(const Shape &shape, std::span<std::byte> bytes);
  [[nodiscard]] bool isBusy(Channel channel) const;

  /// Returns whether any message has moved. One that no receive awaits stays in the socket, to be
  /// read straight into its buffer later, unless the link `drains`.
  bool progress(bool drains);
  /// What `progress` would have to wait for.
  [[nodiscard]] pollfd interest(bool drains) const;

  [[nodiscard]] Standing standing() const;
  [[nodiscard]] bool isSending() const { return unsent[0] + unsent[1] != 0; }
  /// The first receive that waits, or else the first send; null if there is neither.
  [[nodiscard]] const Shape *firstPending() const;
  void reportStall(std::span<const Standing> standings);
  /// The other side's last report, which may be empty.
  [[nodiscard]] std::span<const Standing> peersStall() const { return stall; }

  /// A message that has come, and that no receive has asked for.
  [[nodiscard]] std::optional<Shape> unreceived();
  /// Tells the other side why, if there is room for that. Only `isOrderly` waits for the delivery
  /// of what has been sent.
  void close(const Problem &reason, bool isOrderly);

private:
  struct Header {
    enum class Kind : std::uint32_t { Message, Stall, Farewell };

    Kind kind = Kind::Message;
    std::uint32_t result = 0; ///< Of a farewell.
    Shape shape{};
    std::uint64_t bytes = 0;
  };
  struct Outgoing {
    Header header;
    std::span<const std::byte> bytes;
    std::vector<std::byte> storage{}; ///< Of all but a message.
    std::size_t done = 0;
  };
  struct Expected {
    Shape shape;
    std::span<std::byte> bytes;
  };
  struct Early {
    Shape shape;
    std::vector<std::byte> bytes;
  };
  struct Incoming {
    Header header;
    std::size_t done = 0;
    std::optional<std::span<std::byte>> target{};
    std::vector<std::byte> storage{};
    bool isDirect = false; ///< The target is a receive's.
  };

  void post(Header::Kind kind, std::span<const std::byte> bytes, ncclResult_t result = ncclSuccess);
  bool write();
  bool read(bool drains);
  [[nodiscard]] bool awaitsAny() const { return !expected[0].empty() || !expected[1].empty(); }
  [[nodiscard]] bool mayReadOn(bool drains) const;
  void chooseTarget();
  void finishFrame();
  void keep(const Shape &shape, std::vector<std::byte> bytes);
  void match(std::size_t channel);
  void requireAgreement(const Expected &own, const Shape &theirs, std::size_t bytes) const;

  int rank;
  int peer;
  File socket;
  std::deque<Outgoing> outgoing;
  Incoming incoming;
  // For each channel.
  std::array<std::size_t, 2> unsent{};
  std::array<std::deque<Expected>, 2> expected;
  std::array<std::deque<Early>, 2> early;
  std::size_t earlyBytes = 0;

  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::vector<Standing> stall;
  bool isWritable = true;
  std::optional<Problem> departure; ///< Nothing more will come.
};

} // namespace heddle::nccl
