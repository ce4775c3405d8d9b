#include "support/Ranks.h"

#include "support/File.h"
#include "support/Process.h"
#include "support/Text.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <unistd.h>

namespace heddle {

namespace fs = std::filesystem;

namespace {

struct Launcher {
  const char *index;
  const char *count;
  const char *countOnMachine;
};

/// Slurm comes last, since it often starts one of the others.
constexpr auto launchers = std::to_array<Launcher>({
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"},
});

std::optional<unsigned> numberIn(const char *variable) {
  return parseInteger<unsigned>(environmentVariable(variable));
}

/// Slurm has a number for each machine, in a list like "4(x2),3".
std::optional<unsigned> countOnThisMachine(const char *variable) {
  if (const std::optional<unsigned> count = numberIn(variable))
    return count;
  unsigned machine = numberIn("SLURM_NODEID").value_or(0);
  for (const std::string &run : split(environmentVariable(variable), ",")) {
    const std::vector<std::string> parts = split(run, "(x)");
    const unsigned length = parts.size() == 2 ? parseInteger<unsigned>(parts[1]).value_or(0) : 1;
    if (machine < length)
      return parts.empty() ? std::nullopt : parseInteger<unsigned>(parts[0]);
    machine -= length;
  }
  return std::nullopt;
}

std::string fileOf(pid_t process, const char *name) {
  return tryReadFile(fs::path("/proc") / std::to_string(process) / name).value_or("");
}

pid_t parentOf(pid_t process) {
  // It begins "ID (NAME) STATE PARENT", and a name may hold anything.
  const std::string status = fileOf(process, "stat");
  const std::vector<std::string> words = split(status.substr(status.rfind(')') + 1), " ");
  return words.size() < 2 ? 0 : parseInteger<pid_t>(words[1]).value_or(0);
}

fs::path noteOf(const fs::path &folder, pid_t process) {
  return folder / ("rank-" + std::to_string(process));
}

} // namespace

Rank Rank::fromEnvironment() {
  for (const Launcher &launcher : launchers) {
    const std::optional<unsigned> index = numberIn(launcher.index);
    const std::optional<unsigned> count = numberIn(launcher.count);
    const std::optional<unsigned> here = countOnThisMachine(launcher.countOnMachine);
    if (index && count && here && *index < *count)
      return {*index, *count, std::clamp(*here, 1U, *count), launcher.index};
  }
  return {};
}

pid_t Rank::launcher() const {
  pid_t ancestor = getppid();
  if (variable == nullptr)
    return ancestor;
  const std::string mark = '\0' + std::string(variable) + '=';
  while (ancestor > 1 && ('\0' + fileOf(ancestor, "environ")).find(mark) != std::string::npos)
    ancestor = parentOf(ancestor);
  return ancestor;
}

void noteRankIn(const fs::path &folder) {
  if (const std::optional<unsigned> rank = Rank::fromEnvironment().amongOthers())
    std::ignore =
        File::open(noteOf(folder, getpid()), O_WRONLY | O_CREAT, 0600).write(std::to_string(*rank));
}

std::optional<unsigned> rankNotedIn(const fs::path &folder, pid_t process) {
  return parseInteger<unsigned>(tryReadFile(noteOf(folder, process)).value_or(""));
}

} // namespace heddle
