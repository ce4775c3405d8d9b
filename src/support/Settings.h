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

/// How the runtime chooses among the variants of a kernel.
enum class Tuning : std::uint8_t {
  On,    ///< By their cost and their speed on the program's launches.
  Off,   ///< Optimised code for any arguments.
  Fix,   ///< Code for each launch's own arguments.
  Race,  ///< Every candidate runs some of the blocks, from the first launch on.
  Quick, ///< The code that is cheapest to compile.
};

/// Where kernels run.
enum class Hardware : std::uint8_t { Cpu, Nvidia };

struct Settings {
  Hardware device = Hardware::Cpu;
  std::filesystem::path nvidiaDriver; ///< Absolute, or empty for the machine's own.
  unsigned threads = 1;               ///< The number of workers, which the devices share.
  unsigned gpus = 1;                  ///< The number of devices.
  Engine engine = Engine::Auto;
  Isa isa = Isa::Native; ///< One that this CPU has.
  std::optional<std::uint64_t> seed;
  std::string gpu = "host";             ///< A model's name or file, which has not been looked for.
  std::filesystem::path modelDirectory; ///< The user's models. Empty if the user has no home.
  Tuning tuning = Tuning::On;
  Strategy strategy;
  bool explain = false;
  bool debug = false;                   ///< Implies the reference engine, and no tuning.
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
