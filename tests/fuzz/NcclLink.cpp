// Whatever another rank sends before it goes, a receive completes or fails, and writes only its own
// bytes.

#include "api/nccl/Link.h"

#include <cstdlib>
#include <sys/socket.h>

using namespace heddle;
using namespace heddle::nccl;

extern "C" int LLVMFuzzerTestOneInput(const std::byte *data, std::size_t size) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) != 0)
    std::abort();
  Link link(0, 1, File(ends[0]));
  std::ignore = sendSome(File(ends[1]), {data, size});

  std::array<std::byte, 2> buffer{};
  try {
    link.receive({.operation = Operation::AllGather}, {});
    link.receive({.operation = Operation::Receive, .count = 1}, std::span(buffer).first(1));
    link.progress(/*drains=*/true);
    if (link.firstPending() != nullptr)
      std::abort();
    std::ignore = link.unreceived();
  } catch (const Problem &problem) {
    if (problem.result == ncclSuccess)
      std::abort();
  }
  if (buffer[1] != std::byte{0})
    std::abort();
  return 0;
}
