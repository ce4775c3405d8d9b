#include "api/nccl/Link.h"

#include "support/Sizes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sys/socket.h>

namespace heddle::nccl {
namespace {

/// Past this, a rank that runs ahead has to wait.
constexpr std::size_t maxEarlyBytes = std::size_t{256} << 20;
constexpr std::size_t maxReportBytes = std::size_t{1} << 20;

std::size_t channelOf(const Shape &shape) {
  return static_cast<std::size_t>(shape.isCollective() ? Channel::Collective
                                                       : Channel::PointToPoint);
}

} // namespace

void Link::send(const Shape &shape, std::span<const std::byte> bytes) {
  ++sent;
  if (rank == peer) {
    ++received;
    return keep(shape, {bytes.begin(), bytes.end()});
  }
  outgoing.push_back({{.shape = shape, .bytes = bytes.size()}, bytes});
  ++unsent.at(channelOf(shape));
}

void Link::receive(const Shape &shape, std::span<std::byte> bytes) {
  expected.at(channelOf(shape)).push_back({shape, bytes});
  match(channelOf(shape));
}

bool Link::isBusy(Channel channel) const {
  const auto index = static_cast<std::size_t>(channel);
  return unsent.at(index) != 0 || !expected.at(index).empty();
}

void Link::post(Header::Kind kind, std::span<const std::byte> bytes, ncclResult_t result) {
  Outgoing &frame = outgoing.emplace_back(Header{kind, result, {}, bytes.size()});
  frame.storage.assign(bytes.begin(), bytes.end());
  frame.bytes = frame.storage;
}

bool Link::progress(bool drains) {
  if (!socket)
    return false;
  const bool wasSending = isSending();
  bool hasMoved = write();
  if (drains || wasSending || awaitsAny())
    hasMoved |= read(drains);
  if (const Shape *pending = departure ? firstPending() : nullptr) {
    Problem problem = *departure;
    if (!problem.isRelayed)
      problem.text = fmt::format("{} cannot complete, as {}", pending->text(), problem.text);
    throw Problem(std::move(problem));
  }
  return hasMoved;
}

bool Link::write() {
  bool hasMoved = false;
  while (isWritable && !outgoing.empty()) {
    Outgoing &frame = outgoing.front();
    const std::size_t ofHeader = std::min(frame.done, sizeof(Header));
    const std::optional count = sendSome(socket, bytesOf(frame.header).subspan(ofHeader),
                                         frame.bytes.subspan(frame.done - ofHeader));
    // What the other side said before it went may still be read.
    isWritable = count.has_value();
    const bool isMessage = frame.header.kind == Header::Kind::Message;
    hasMoved |= isMessage && count.value_or(0) != 0;
    frame.done += count.value_or(0);
    if (frame.done < sizeof(Header) + frame.bytes.size())
      break;
    unsent.at(channelOf(frame.header.shape)) -= isMessage ? 1 : 0;
    outgoing.pop_front();
  }
  return hasMoved;
}

bool Link::mayReadOn(bool drains) const {
  if (departure)
    return false;
  return incoming.done < sizeof(Header) || incoming.target ||
         incoming.header.kind != Header::Kind::Message || awaitsAny() || !isWritable ||
         (drains && fits(earlyBytes, incoming.header.bytes, maxEarlyBytes));
}

bool Link::read(bool drains) {
  bool hasMoved = false;
  while (mayReadOn(drains)) {
    if (incoming.done == sizeof(Header) && !incoming.target)
      chooseTarget();
    const std::span rest = incoming.target
                               ? incoming.target->subspan(incoming.done - sizeof(Header))
                               : bytesOf(incoming.header).subspan(incoming.done);
    const bool isMessage = incoming.target && incoming.header.kind == Header::Kind::Message;
    if (rest.empty() && incoming.target->size() < incoming.header.bytes) {
      // Memory is taken as the bytes come, and not on the header's word.
      std::vector<std::byte> &storage = incoming.storage;
      storage.resize(std::min(incoming.header.bytes, std::max(2 * storage.size(), maxReportBytes)));
      incoming.target = storage;
      continue;
    }
    if (rest.empty()) {
      hasMoved |= isMessage;
      finishFrame();
      continue;
    }
    const std::optional count = receiveSome(socket, rest);
    if (!count)
      departure = {ncclRemoteError, fmt::format("rank {} has ended or cannot be reached", peer)};
    if (count.value_or(0) == 0)
      break;
    incoming.done += *count;
    hasMoved |= isMessage;
  }
  return hasMoved;
}

void Link::chooseTarget() {
  const Header &header = incoming.header;
  const bool isMessage = header.kind == Header::Kind::Message;
  if (header.kind > Header::Kind::Farewell || !header.shape.isValid() ||
      (!isMessage && header.bytes > maxReportBytes))
    throw Problem{ncclRemoteError, fmt::format("what rank {} has sent is damaged", peer)};
  const std::deque<Expected> &waiting = expected.at(channelOf(header.shape));
  incoming.isDirect = isMessage && !waiting.empty();
  if (incoming.isDirect) {
    requireAgreement(waiting.front(), header.shape, header.bytes);
    incoming.target = waiting.front().bytes;
  } else {
    incoming.target.emplace();
  }
}

void Link::finishFrame() {
  Incoming frame = std::exchange(incoming, {});
  switch (frame.header.kind) {
  case Header::Kind::Message:
    ++received;
    if (frame.isDirect)
      return expected.at(channelOf(frame.header.shape)).pop_front();
    return keep(frame.header.shape, std::move(frame.storage));
  case Header::Kind::Stall:
    stall.resize(frame.storage.size() / sizeof(Standing));
    std::copy_n(frame.storage.begin(), stall.size() * sizeof(Standing),
                std::as_writable_bytes(std::span(stall)).begin());
    return;
  case Header::Kind::Farewell:
    departure = {frame.header.result == ncclInvalidUsage ? ncclInvalidUsage : ncclRemoteError,
                 {reinterpret_cast<const char *>(frame.storage.data()), frame.storage.size()},
                 frame.header.result != ncclSuccess};
  }
}

void Link::keep(const Shape &shape, std::vector<std::byte> bytes) {
  earlyBytes += bytes.size();
  early.at(channelOf(shape)).push_back({shape, std::move(bytes)});
  match(channelOf(shape));
}

void Link::match(std::size_t channel) {
  std::deque<Early> &messages = early.at(channel);
  std::deque<Expected> &waiting = expected.at(channel);
  for (; !messages.empty() && !waiting.empty(); messages.pop_front(), waiting.pop_front()) {
    const Early &message = messages.front();
    requireAgreement(waiting.front(), message.shape, message.bytes.size());
    std::ranges::copy(message.bytes, waiting.front().bytes.begin());
    earlyBytes -= message.bytes.size();
  }
}

void Link::requireAgreement(const Expected &own, const Shape &theirs, std::size_t bytes) const {
  if (!own.shape.agreesWith(theirs) || own.bytes.size() != bytes)
    throw Problem{ncclInvalidUsage,
                  fmt::format("the calls do not match: rank {} has {}, and rank {} has {}", rank,
                              own.shape.text(), peer, theirs.text()),
                  true};
}

pollfd Link::interest(bool drains) const {
  const bool reads = (drains || isSending() || awaitsAny()) && mayReadOn(drains);
  const bool writes = isWritable && !outgoing.empty();
  return {reads || writes ? socket.descriptor() : -1,
          static_cast<short>((reads ? POLLIN : 0) | (writes ? POLLOUT : 0)), 0};
}

Standing Link::standing() const {
  return {sent, received, expected[0].size() + expected[1].size()};
}

const Shape *Link::firstPending() const {
  for (const std::deque<Expected> &waiting : expected)
    if (!waiting.empty())
      return &waiting.front().shape;
  for (const Outgoing &frame : outgoing)
    if (frame.header.kind == Header::Kind::Message)
      return &frame.header.shape;
  return nullptr;
}

void Link::reportStall(std::span<const Standing> standings) {
  if (!socket || !isWritable)
    return;
  // A rank that makes no calls reads nothing, and has no use for old reports.
  if (!outgoing.empty() && outgoing.back().header.kind == Header::Kind::Stall &&
      outgoing.back().done == 0)
    outgoing.pop_back();
  post(Header::Kind::Stall, std::as_bytes(standings));
}

std::optional<Shape> Link::unreceived() {
  if (socket)
    read(/*drains=*/true);
  for (const std::deque<Early> &messages : early)
    if (!messages.empty())
      return messages.front().shape;
  return std::nullopt;
}

void Link::close(const Problem &reason, bool isOrderly) {
  if (!socket)
    return;
  // The buffers of unfinished calls may be gone.
  if (outgoing.empty() || outgoing.front().done == 0) {
    outgoing.clear();
    post(Header::Kind::Farewell, std::as_bytes(std::span(reason.text)), reason.result);
    write();
  }
  if (isOrderly)
    awaitDelivery(socket);
  // A forked child may hold the socket too.
  shutdown(socket.descriptor(), SHUT_RDWR);
  socket = File();
}

} // namespace heddle::nccl
