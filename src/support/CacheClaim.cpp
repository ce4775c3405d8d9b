// Each key has a byte of one empty file, which its claim locks.

#include "support/CacheClaim.h"

#include "support/Ranks.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <thread>

namespace heddle {
namespace {

using namespace std::chrono_literals;

/// The holder may be stopped in a debugger.
constexpr auto patience = 60s;

/// A length of 0 is the whole file.
bool setLock(const File &file, short type, off_t start, off_t length) {
  flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length, .l_pid = 0};
  return fcntl(file.descriptor(), F_OFD_SETLK, &range) == 0;
}

} // namespace

CacheClaim::CacheClaim(const std::filesystem::path &cacheDirectory, const Digest &key) {
  if (cacheDirectory.empty() || Rank::fromEnvironment().countOnMachine == 1)
    return;
  std::error_code ignored;
  std::filesystem::create_directories(cacheDirectory, ignored);
  file = File::open(cacheDirectory / "heddle-claims", O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
  std::uint32_t place = 0;
  std::memcpy(&place, key.bytes().data(), sizeof place);
  const auto end = std::chrono::steady_clock::now() + patience;
  while (!setLock(file, F_WRLCK, place, 1) && errno == EAGAIN &&
         std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(5ms);
}

CacheClaim::~CacheClaim() {
  // Closing would not unlock it, had another thread forked meanwhile.
  if (file)
    setLock(file, F_UNLCK, 0, 0);
}

} // namespace heddle
