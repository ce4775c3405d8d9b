// Files and folders with an owner.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace heddle {

/// An open file descriptor, or none.
class File {
public:
  File() = default;
  explicit File(int descriptor) : number(descriptor) {}
  File(File &&other) noexcept : number(std::exchange(other.number, -1)) {}
  File &operator=(File &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~File();

  /// open(2), closed on exec. On failure the result is empty and errno says why.
  [[nodiscard]] static File open(const std::filesystem::path &path, int flags, unsigned mode = 0);
  /// A file in memory alone. Throws Error if there is no room for it.
  [[nodiscard]] static File inMemory(const char *name, std::string_view bytes = {});

  explicit operator bool() const { return number >= 0; }
  [[nodiscard]] int descriptor() const { return number; }
  /// A name by which this process, its children and a debugger can open the file while it is open.
  [[nodiscard]] std::filesystem::path procPath() const;

  /// The whole file, from its start. On failure errno says why.
  [[nodiscard]] std::optional<std::string> read() const;
  /// Writes at the file's position. On failure errno says why.
  [[nodiscard]] bool write(std::string_view bytes) const;
  /// flock(2), which a signal does not end. On failure errno says why.
  bool lock(int operation) const;

private:
  int number = -1;
};

[[nodiscard]] std::optional<std::string> tryReadFile(const std::filesystem::path &path);

/// These three throw Error with the path and the cause.
[[nodiscard]] std::string readFile(const std::filesystem::path &path);
void writeFile(const std::filesystem::path &path, std::string_view bytes);
/// Writes all or nothing: after a failure the file is as it was.
void replaceFile(const std::filesystem::path &path, std::string_view bytes);

/// What errno means.
[[nodiscard]] std::string lastSystemError();

/// A new folder under TMPDIR, removed with all that it holds. If the process is killed, the next
/// one on this machine that makes such a folder removes it.
class TemporaryDirectory {
public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory &) = delete;
  TemporaryDirectory &operator=(const TemporaryDirectory &) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const std::filesystem::path &path() const { return directory; }

private:
  std::filesystem::path directory;
  File claim; ///< Its lock, which ends with the process.
};

} // namespace heddle
