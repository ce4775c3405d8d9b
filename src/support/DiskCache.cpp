// Readers take a shared lock on an entry, which eviction respects. Writers take turns by locking
// the ledger, write one scratch file and rename it. The ledger keeps an upper bound of the cache's
// size, so that the folder is listed only when the limit is near.

#include "support/DiskCache.h"

#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

namespace heddle {

namespace fs = std::filesystem;

namespace {

constexpr const char *entryExtension = ".heddle-entry";
constexpr const char *ledgerName = "heddle-ledger";
constexpr const char *scratchName = "heddle-scratch";

/// It covers the key, so that one entry under another's name is damage too.
Digest checksum(const Digest &key, std::string_view contents) {
  return DigestBuilder().add(key).add(contents).finish();
}

class Ledger {
public:
  explicit Ledger(const fs::path &directory)
      : file(File::open(directory / ledgerName, O_RDWR | O_CREAT | O_NOFOLLOW, 0666)) {
    struct stat status{};
    if (fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode) || !file.lock(LOCK_EX))
      file = File();
  }
  Ledger(const Ledger &) = delete;
  Ledger &operator=(const Ledger &) = delete;
  // Closing would not unlock it, had another thread forked meanwhile.
  ~Ledger() { file.lock(LOCK_UN); }

  explicit operator bool() const { return static_cast<bool>(file); }

  [[nodiscard]] std::optional<std::uint64_t> bytes() const {
    std::string text = file.read().value_or("");
    return text.size() == digits ? parseInteger<std::uint64_t>(text) : std::nullopt;
  }

  bool record(std::uint64_t bytes) const {
    std::string text = fmt::format("{:0{}}", bytes, digits);
    return pwrite(file.descriptor(), text.data(), digits, 0) == digits &&
           ftruncate(file.descriptor(), digits) == 0;
  }

private:
  static constexpr int digits = 20;
  File file;
};

struct Entry {
  fs::path path;
  std::uint64_t bytes;
  std::pair<time_t, long> lastUse;
};

std::vector<Entry> listEntries(const fs::path &directory) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator next(directory, error), end; next != end; next.increment(error)) {
    struct stat status{};
    if (next->path().extension() == entryExtension && lstat(next->path().c_str(), &status) == 0)
      entries.push_back({next->path(),
                         static_cast<std::uint64_t>(status.st_size),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  return entries;
}

bool removeUnlessHeld(const fs::path &path) {
  File file = File::open(path, O_RDONLY | O_NONBLOCK);
  if (file && !file.lock(LOCK_EX | LOCK_NB))
    return false;
  return unlink(path.c_str()) == 0;
}

bool writeEntry(const fs::path &path, std::string_view contents, const Digest &sum) {
  unlink(path.c_str());
  File file = File::open(path, O_WRONLY | O_CREAT | O_EXCL, 0755);
  return file && file.write(contents) && file.write(sum.bytes());
}

} // namespace

CacheFile CacheFile::inMemory(std::string_view contents) {
  File file = File::inMemory("heddle-code", contents);
  fs::path name = file.procPath();
  return {std::move(file), std::move(name), false};
}

void CacheFile::loaded() {
  if (!onDisk)
    return;
  file.lock(LOCK_UN);
  file = File();
}

fs::path DiskCache::pathOf(const Digest &key) const {
  return directory / (key.hex() + entryExtension);
}

std::optional<DiskCache::Hit> DiskCache::lookUp(const Digest &key) const {
  if (directory.empty())
    return std::nullopt;
  File file = File::open(pathOf(key), O_RDONLY | O_NONBLOCK);
  struct stat status{};
  // With no link left, it was evicted between the opening and the locking.
  if (!file || !file.lock(LOCK_SH | LOCK_NB) || fstat(file.descriptor(), &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_nlink == 0 ||
      static_cast<std::uint64_t>(status.st_size) > limitBytes)
    return std::nullopt;

  std::string contents = file.read().value_or("");
  if (contents.size() < sizeof(Digest))
    return std::nullopt;
  std::size_t size = contents.size() - sizeof(Digest);
  if (!contents.ends_with(checksum(key, std::string_view(contents).substr(0, size)).bytes()))
    return std::nullopt;
  contents.resize(size);
  futimens(file.descriptor(), nullptr);
  return Hit{std::move(file), std::move(contents)};
}

std::optional<std::string> DiskCache::read(const Digest &key) const {
  std::optional<Hit> hit = lookUp(key);
  return hit ? std::optional(std::move(hit->contents)) : std::nullopt;
}

std::optional<CacheFile> DiskCache::find(const Digest &key) const {
  std::optional<Hit> hit = lookUp(key);
  if (!hit)
    return std::nullopt;
  fs::path path = pathOf(key);
  if (access(path.c_str(), X_OK) != 0) // A noexec mount, or a copy that lost its modes.
    return CacheFile::inMemory(hit->contents);
  return CacheFile(std::move(hit->file), std::move(path), true);
}

void DiskCache::write(const Digest &key, std::string_view contents) const {
  std::uint64_t size = contents.size() + sizeof(Digest);
  if (directory.empty() || size > limitBytes)
    return;
  std::error_code ignored;
  fs::create_directories(directory, ignored);
  Ledger ledger(directory);
  // Whoever holds an entry is about to open it by name, so that name must stay with that file.
  fs::path path = pathOf(key);
  if (!ledger || (!removeUnlessHeld(path) && errno != ENOENT))
    return;

  std::uint64_t room = limitBytes - size;
  std::optional<std::uint64_t> used = ledger.bytes();
  if (!used || *used > room) // Free a tenth more, so that the next writes need not list again.
    used = evictDownTo(room - room / 10);
  if (*used > room || !ledger.record(*used + size))
    return;

  // No fsync: what a crash leaves incomplete fails its checksum.
  fs::path scratch = directory / scratchName;
  if (!writeEntry(scratch, contents, checksum(key, contents)) ||
      rename(scratch.c_str(), path.c_str()) != 0)
    unlink(scratch.c_str());
}

CacheFile DiskCache::store(const Digest &key, std::string_view contents) const {
  write(key, contents);
  std::optional<CacheFile> file = find(key);
  return file ? std::move(*file) : CacheFile::inMemory(contents);
}

std::uint64_t DiskCache::evictDownTo(std::uint64_t bytes) const {
  std::vector<Entry> entries = listEntries(directory);
  std::ranges::sort(entries, {}, &Entry::lastUse);
  std::uint64_t used = 0;
  for (const Entry &entry : entries)
    used += entry.bytes;
  for (const Entry &entry : entries)
    if ((used > bytes || entry.bytes == 0) && removeUnlessHeld(entry.path))
      used -= entry.bytes;
  return used;
}

DiskCache::Usage DiskCache::usage() const {
  Usage usage;
  for (const Entry &entry : listEntries(directory)) {
    ++usage.entries;
    usage.bytes += entry.bytes;
  }
  return usage;
}

std::uint64_t DiskCache::clear() const {
  if (directory.empty())
    return 0;
  Ledger ledger(directory);
  std::uint64_t remaining = evictDownTo(0);
  ledger.record(remaining);
  return remaining;
}

} // namespace heddle
