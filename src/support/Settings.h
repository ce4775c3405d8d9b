// The user's settings. Each is an environment variable, so that it reaches every process of a
// program; the command's options only set those variables.

#pragma once

#include "support/Target.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

struct Settings {
  unsigned threads = 1; ///< The number of workers.
  Engine engine = Engine::Auto;
  Isa isa = Isa::Native; ///< One that this CPU has.
  std::optional<std::uint64_t> seed;
  bool explain = false;
  bool openClIsGpu = false;             ///< The type that OpenCL's device says it has.
  std::vector<std::string> dumpStages;  ///< Of dumpStageNames.
  std::filesystem::path cacheDirectory; ///< Absolute, or empty if the user has no home.
  std::uint64_t cacheBytes = std::uint64_t{1} << 30;

  /// An empty variable counts as unset. Throws Error, naming the variable, for a wrong value.
  [[nodiscard]] static Settings fromEnvironment();
};

struct SettingDefinition {
  const char *variable;
  const char *option;    ///< Null if it has none.
  const char *valueName; ///< Null for a switch, whose option sets its variable to 1.
  const char *help;
  /// Stores the value, or returns what is wrong with it.
  std::optional<std::string> (*parse)(Settings &, std::string_view value);
};

[[nodiscard]] std::span<const SettingDefinition> settingDefinitions();

} // namespace heddle
