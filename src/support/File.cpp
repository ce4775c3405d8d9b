#include "support/File.h"

#include "support/Digest.h"
#include "support/Error.h"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle {

namespace fs = std::filesystem;

namespace {

/// It names the machine, because a shared file system may not show one machine's locks to another.
std::string temporaryPrefix() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return fmt::format("heddle-{:.8}-", Digest::of(host.data()).hex());
}

/// Removes this user's temporary folders that nobody has locked.
void removeAbandoned(const fs::path &parent, std::string_view prefix) {
  std::error_code error;
  for (fs::directory_iterator next(parent, error), end; next != end; next.increment(error)) {
    if (!next->path().filename().native().starts_with(prefix))
      continue;
    const File folder = File::open(next->path(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    struct stat status{};
    if (folder && fstat(folder.descriptor(), &status) == 0 && status.st_uid == geteuid() &&
        folder.lock(LOCK_EX | LOCK_NB))
      fs::remove_all(next->path(), error);
  }
}

} // namespace

File::~File() {
  if (number >= 0)
    ::close(number);
}

File File::open(const fs::path &path, int flags, unsigned mode) {
  return File(::open(path.c_str(), flags | O_CLOEXEC, mode));
}

File File::inMemory(const char *name, std::string_view bytes) {
  File file(memfd_create(name, MFD_CLOEXEC));
  if (!file || !file.write(bytes))
    userError(fmt::format("cannot make a file in memory: {}", lastSystemError()));
  return file;
}

fs::path File::procPath() const {
  // Not /proc/self, which is another process to whoever else reads the name.
  return "/proc" / fs::read_symlink("/proc/self") / "fd" / std::to_string(number);
}

std::optional<std::string> File::read() const {
  ::lseek(number, 0, SEEK_SET); // A pipe cannot seek, and is at its start anyway.
  std::string bytes;
  std::array<char, 16384> buffer;
  while (ssize_t count = ::read(number, buffer.data(), buffer.size())) {
    if (count > 0)
      bytes.append(buffer.data(), count);
    else if (errno != EINTR)
      return std::nullopt;
  }
  return bytes;
}

bool File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    ssize_t count = ::write(number, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

bool File::lock(int operation) const {
  while (flock(number, operation) != 0)
    if (errno != EINTR)
      return false;
  return true;
}

std::optional<std::string> tryReadFile(const fs::path &path) {
  File file = File::open(path, O_RDONLY);
  return file ? file.read() : std::nullopt;
}

std::string readFile(const fs::path &path) {
  std::optional<std::string> bytes = tryReadFile(path);
  if (!bytes)
    userError(fmt::format("cannot read '{}': {}", path.string(), lastSystemError()));
  return std::move(*bytes);
}

void writeFile(const fs::path &path, std::string_view bytes) {
  File file = File::open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (!file || !file.write(bytes))
    userError(fmt::format("cannot write '{}': {}", path.string(), lastSystemError()));
}

void replaceFile(const fs::path &path, std::string_view bytes) {
  std::error_code error;
  if (const fs::file_status status = fs::status(path, error);
      fs::exists(status) && !fs::is_regular_file(status))
    return writeFile(path, bytes);
  const fs::path place = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
  const fs::path scratch = place.parent_path() / fmt::format(".heddle-{}", getpid());
  unlink(scratch.c_str());
  const File file = File::open(scratch, O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (file && file.write(bytes) && rename(scratch.c_str(), place.c_str()) == 0)
    return;
  const std::string cause = lastSystemError();
  unlink(scratch.c_str());
  userError(fmt::format("cannot write '{}': {}", path.string(), cause));
}

std::string lastSystemError() { return std::generic_category().message(errno); }

TemporaryDirectory::TemporaryDirectory() {
  const char *variable = std::getenv("TMPDIR");
  const fs::path parent = variable && *variable ? variable : "/tmp";
  const std::string prefix = temporaryPrefix();
  static std::atomic_flag hasSwept;
  if (!hasSwept.test_and_set())
    removeAbandoned(parent, prefix);

  // Until it is locked, another process may take it for abandoned.
  do {
    std::string name = fs::absolute(parent / (prefix + "XXXXXX"));
    if (!mkdtemp(name.data()))
      userError(fmt::format("cannot make a temporary folder in '{}': {}; set TMPDIR to another",
                            parent.string(), lastSystemError()));
    directory = name;
    claim = File::open(directory, O_RDONLY | O_DIRECTORY);
    claim.lock(LOCK_SH);
  } while (access(directory.c_str(), F_OK) != 0 && errno == ENOENT);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(directory, ignored);
}

} // namespace heddle
