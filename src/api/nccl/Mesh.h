// One rank's links to all the ranks of a communicator, its own too.

#pragma once

#include "api/nccl/Link.h"

namespace heddle::nccl {

class Mesh {
public:
  Mesh(int rank, std::vector<File> sockets);

  [[nodiscard]] int size() const { return static_cast<int>(links.size()); }
  [[nodiscard]] Link &to(int peer) { return links.at(peer); }
  [[nodiscard]] bool isBusy(Channel channel) const;
  /// As Link's.
  bool progress(bool drains);
  void addInterests(std::vector<pollfd> &interests, bool drains) const;

  /// As in "rank 2 in ncclRecv of 4 ncclInt32 from rank 2".
  [[nodiscard]] std::string awaited() const;
  /// For a rank that has long been waiting. Fails if all that it waits for wait in turn.
  void requireNoDeadlock();

  const int rank;
  /// For collective calls, which would otherwise fault in new pages each time.
  std::vector<std::byte> scratch;

private:
  std::deque<Link> links;
  std::vector<Standing> reported;
};

} // namespace heddle::nccl
