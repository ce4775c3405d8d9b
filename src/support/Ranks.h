// A process's place in a job of several, as its launcher's variables give it: Open MPI's, MPICH's,
// MVAPICH's, torchrun's or Slurm's.

#pragma once

#include <filesystem>
#include <optional>

#include <sys/types.h>

namespace heddle {

struct Rank {
  unsigned index = 0;
  unsigned count = 1;
  unsigned countOnMachine = 1;
  const char *variable = nullptr; ///< The one that gave `index`; null outside a job.

  /// This process's. Variables that make no sense count as unset.
  [[nodiscard]] static Rank fromEnvironment();
  /// `index`, unless the process is alone.
  [[nodiscard]] std::optional<unsigned> amongOthers() const {
    return count > 1 ? std::optional(index) : std::nullopt;
  }
  /// The nearest ancestor that is no part of the rank.
  [[nodiscard]] pid_t launcher() const;
};

// A tool's command may stand around a whole job. Its processes then tell it their ranks, in the
// folder that they share with it.

void noteRankIn(const std::filesystem::path &folder);
[[nodiscard]] std::optional<unsigned> rankNotedIn(const std::filesystem::path &folder,
                                                  pid_t process);

} // namespace heddle
