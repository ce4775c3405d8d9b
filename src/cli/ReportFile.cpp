#include "cli/ReportFile.h"

#include "support/File.h"
#include "support/UsageError.h"

#include <fmt/core.h>

#include <unistd.h>

namespace heddle::cli {

namespace fs = std::filesystem;

std::string nameForOwnRank(const std::string &file) {
  const std::optional<unsigned> rank = Rank::fromEnvironment().amongOthers();
  fs::path path = file;
  if (std::error_code absent; !rank || fs::is_other(path, absent) || fs::is_directory(path, absent))
    return file;
  return path.replace_extension(fmt::format("rank{}{}", *rank, path.extension().native()));
}

Subject subjectOf(int process, const fs::path &folder) {
  const std::optional<unsigned> noted = rankNotedIn(folder, process);
  return noted ? Subject{process, noted} : Subject{process};
}

std::string inputForOwnRank(const std::string &file) {
  std::error_code absent;
  const std::string own = nameForOwnRank(file);
  return std::filesystem::exists(own, absent) ? own : file;
}

ReportFile::ReportFile(std::string pattern) : pattern(std::move(pattern)) {
  if (!*this || stream() != nullptr)
    return;
  if (!isInParts())
    this->pattern = nameForOwnRank(this->pattern);
  const fs::path file = nameFor({});
  std::error_code error;
  const fs::path needed = fs::exists(file, error) ? file : fs::absolute(file).parent_path() / "";
  if (fs::is_directory(file, error))
    errno = EISDIR;
  else if (access(needed.c_str(), W_OK) == 0)
    return;
  usageError(fmt::format("cannot write '{}': {}", this->pattern, lastSystemError()));
}

std::string ReportFile::nameFor(Subject subject) const {
  std::string name;
  for (std::string_view rest = pattern; !rest.empty();) {
    const bool isProcess = rest.starts_with("%p");
    const bool isRank = rest.starts_with("%r");
    name += isProcess ? std::to_string(subject.process)
            : isRank  ? std::to_string(subject.rank.value_or(0))
                      : std::string(1, rest[0]);
    rest.remove_prefix(isProcess || isRank || rest.starts_with("%%") ? 2 : 1);
  }
  return name;
}

std::FILE *ReportFile::stream() const {
  if (pattern == "/dev/stdout" || pattern == "-")
    return stdout;
  return pattern == "/dev/stderr" ? stderr : nullptr;
}

void ReportFile::spare(const std::string &input, std::string_view role) const {
  if (std::error_code error; stream() == nullptr && fs::equivalent(nameFor({}), input, error))
    usageError(
        fmt::format("the report '{}' would replace {}; give it another name", pattern, role));
}

void ReportFile::write(const std::string &text, Subject subject) const {
  if (std::FILE *standard = stream())
    std::fputs(text.c_str(), standard);
  else
    replaceFile(nameFor(subject), text);
}

} // namespace heddle::cli
