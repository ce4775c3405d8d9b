#include "cli/Telling.h"

#include "support/File.h"

#include <fmt/core.h>

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace heddle::cli {
namespace {

using namespace std::chrono_literals;

/// Tidy output is worth only so much time: a launcher kills a failed job's ranks after a second.
void waitWhile(const auto &holds) {
  for (const auto end = std::chrono::steady_clock::now() + 300ms;
       holds() && std::chrono::steady_clock::now() < end;)
    std::this_thread::sleep_for(200us);
}

bool hasUnreadText(int descriptor) {
  struct stat status{};
  int bytes = 0;
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) &&
         ioctl(descriptor, FIONREAD, &bytes) == 0 && bytes != 0;
}

} // namespace

void tell(std::string_view text, std::optional<unsigned> rank) {
  if (!rank) {
    std::fwrite(text.data(), 1, text.size(), stderr);
    return;
  }
  std::string lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines += fmt::format("[rank {}] {}", *rank, text.substr(0, length));
    text.remove_prefix(length);
  }
  // The launcher reads each rank's pipe in small pieces. So ranks take turns, by a lock on the one
  // file that they are sure to share, and keep it until the launcher has read all.
  const File turn = File::open("/proc/self/exe", O_RDONLY);
  waitWhile([&] { return flock(turn.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EAGAIN; });
  std::fwrite(lines.data(), 1, lines.size(), stderr);
  waitWhile([] { return hasUnreadText(STDERR_FILENO); });
}

} // namespace heddle::cli
