#include "api/nccl/Mesh.h"

#include <fmt/format.h>

#include <algorithm>

namespace heddle::nccl {

Mesh::Mesh(int rank, std::vector<File> sockets) : rank(rank) {
  for (File &socket : sockets)
    links.emplace_back(rank, size(), std::move(socket));
}

bool Mesh::isBusy(Channel channel) const {
  return std::ranges::any_of(links, [&](const Link &link) { return link.isBusy(channel); });
}

bool Mesh::progress(bool drains) {
  bool hasMoved = false;
  for (Link &link : links)
    hasMoved |= link.progress(drains);
  return hasMoved;
}

void Mesh::addInterests(std::vector<pollfd> &interests, bool drains) const {
  for (const Link &link : links)
    interests.push_back(link.interest(drains));
}

std::string Mesh::awaited() const {
  for (int peer = 0; peer < size(); ++peer)
    if (const Shape *shape = links[peer].firstPending())
      return fmt::format("rank {}, in {}", peer, shape->text());
  return "the other ranks";
}

// A stalled rank goes on only when a rank that it awaits sends something. Take all that this one
// awaits, directly or not. If each has reported a stall, and had by then received all that the
// reports of those it awaits had sent, then none can be the first to go on. So old reports are
// safe.
void Mesh::requireNoDeadlock() {
  if (std::ranges::any_of(links, &Link::isSending))
    return;
  std::vector<Standing> own(links.size());
  std::ranges::transform(links, own.begin(), &Link::standing);
  if (std::exchange(reported, own) != own)
    for (Link &link : links)
      link.reportStall(own);

  const auto reportOf = [&](int peer) { return peer == rank ? own : links[peer].peersStall(); };
  std::vector<int> stuck{rank};
  for (std::size_t next = 0; next < stuck.size(); ++next) {
    const int waiter = stuck[next];
    for (int peer = 0; peer < size(); ++peer) {
      const Standing &standing = reportOf(waiter)[peer];
      if (standing.awaited == 0)
        continue;
      if (reportOf(peer).size() != own.size() || reportOf(peer)[waiter].sent != standing.received)
        return;
      if (std::ranges::count(stuck, peer) == 0)
        stuck.push_back(peer);
    }
  }
  std::ranges::sort(stuck);
  throw Problem{
      ncclInvalidUsage,
      fmt::format("deadlock among ranks {}: rank {} waits for {}; sends and receives that "
                  "need each other belong in one group",
                  fmt::join(stuck, ", "), rank, awaited()),
      true};
}

} // namespace heddle::nccl
