#include "support/Settings.h"

#include "support/Error.h"
#include "support/Host.h"
#include "support/Process.h"
#include "support/Ranks.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <limits>

namespace heddle {

namespace fs = std::filesystem;

namespace {

using Complaint = std::optional<std::string>;

constexpr unsigned maxThreads = 4096;
constexpr unsigned maxGpus = 64;

// In the order of the enumerators.
constexpr std::array<std::string_view, 3> engineNames{"auto", "vector", "reference"};
constexpr std::array<std::string_view, 4> isaNames{"native", "avx512", "avx2", "sse4"};
constexpr std::array<std::string_view, 5> tuningNames{"on", "off", "fix", "race", "quick"};

template <typename Choice>
Complaint parseChoice(Choice &choice, std::span<const std::string_view> names,
                      std::string_view value) {
  auto found = std::ranges::find(names, value);
  if (found == names.end())
    return fmt::format("'{}' is not one of {}", value, fmt::join(names, ", "));
  choice = static_cast<Choice>(found - names.begin());
  return std::nullopt;
}

Complaint parseCount(unsigned &count, unsigned most, std::string_view value) {
  count = parseInteger<unsigned>(value).value_or(0);
  if (count == 0 || count > most)
    return fmt::format("'{}' is not a number from 1 to {}", value, most);
  return std::nullopt;
}

Complaint parseThreads(Settings &settings, std::string_view value) {
  return parseCount(settings.threads, maxThreads, value);
}

Complaint parseGpus(Settings &settings, std::string_view value) {
  return parseCount(settings.gpus, maxGpus, value);
}

Complaint parseDevice(Settings &settings, std::string_view value) {
  Complaint complaint =
      parseChoice(settings.device, std::array<std::string_view, 2>{"cpu", "nvidia"}, value);
  settings.openClIsGpu = settings.device == Hardware::Nvidia; // Unless a later setting says not.
  return complaint;
}

Complaint parseNvidiaDriver(Settings &settings, std::string_view value) {
  std::error_code noWorkingFolder;
  settings.nvidiaDriver = fs::current_path(noWorkingFolder) / value;
  return std::nullopt;
}

Complaint parseEngine(Settings &settings, std::string_view value) {
  return parseChoice(settings.engine, engineNames, value);
}

Complaint parseIsa(Settings &settings, std::string_view value) {
  Complaint complaint = parseChoice(settings.isa, isaNames, value);
  if (!complaint && !hostSupports(settings.isa))
    return fmt::format("this CPU lacks the instructions of '{}'", value);
  return complaint;
}

Complaint parseSeed(Settings &settings, std::string_view value) {
  settings.seed = parseInteger<std::uint64_t>(value);
  if (!settings.seed)
    return fmt::format("'{}' is not a number from 0 to 2^64 - 1", value);
  return std::nullopt;
}

Complaint parseGpu(Settings &settings, std::string_view value) {
  settings.gpu = value;
  return std::nullopt;
}

Complaint parseModelDirectory(Settings &settings, std::string_view value) {
  settings.modelDirectory = value;
  return std::nullopt;
}

Complaint parseTune(Settings &settings, std::string_view value) {
  const std::vector<std::string> words = split(value, ",");
  std::span numbers(words);
  settings.tuning = Tuning::Off;
  if (!words.empty() && !parseChoice(settings.tuning, tuningNames, words.front()))
    numbers = numbers.subspan(1);
  const std::array fields{&settings.strategy.lanes, &settings.strategy.order};
  bool isValid = !words.empty() && numbers.size() <= fields.size();
  for (std::size_t index = 0; isValid && index < numbers.size(); ++index) {
    const std::optional number = parseInteger<std::uint8_t>(numbers[index]);
    isValid = number.has_value();
    *fields.at(index) = number.value_or(0);
  }
  if (!isValid)
    return fmt::format("'{}' is not MODE, LANES[,ORDER] or both, where MODE is one of {}", value,
                       fmt::join(tuningNames, ", "));
  return std::nullopt;
}

Complaint parseExplain(Settings &settings, std::string_view value) {
  return parseChoice(settings.explain, std::array<std::string_view, 2>{"0", "1"}, value);
}

Complaint parseDebug(Settings &settings, std::string_view value) {
  return parseChoice(settings.debug, std::array<std::string_view, 2>{"0", "1"}, value);
}

Complaint parseOpenClType(Settings &settings, std::string_view value) {
  return parseChoice(settings.openClIsGpu, std::array<std::string_view, 2>{"cpu", "gpu"}, value);
}

Complaint parseDump(Settings &settings, std::string_view value) {
  settings.dumpStages = split(value, ",");
  std::vector<std::string_view> names(dumpStageNames.begin(), dumpStageNames.end());
  names.emplace_back("batch"); // The HD 4000's commands.
  for (const std::string &stage : settings.dumpStages)
    if (std::size_t index = 0; Complaint complaint = parseChoice(index, names, stage))
      return complaint;
  return std::nullopt;
}

Complaint parseCacheDirectory(Settings &settings, std::string_view value) {
  std::error_code noWorkingFolder; // Leaves the path empty, and so the cache off.
  settings.cacheDirectory = fs::absolute(value, noWorkingFolder);
  return std::nullopt;
}

Complaint parseCacheSize(Settings &settings, std::string_view value) {
  char last = value.empty() ? '0' : static_cast<char>(std::toupper(value.back()));
  std::size_t unit = std::string_view("KMGT").find(last);
  bool hasUnit = unit != std::string_view::npos;
  std::size_t shift = hasUnit ? 10 * (unit + 1) : 0;
  auto count = parseInteger<std::uint64_t>(value.substr(0, value.size() - (hasUnit ? 1 : 0)));
  if (!count || *count > std::numeric_limits<std::uint64_t>::max() >> shift)
    return fmt::format("'{}' is not a size such as 65536, 500M or 2G", value);
  settings.cacheBytes = *count << shift;
  return std::nullopt;
}

constexpr auto definitions = std::to_array<SettingDefinition>({
    {"HEDDLE_THREADS", "--threads", "N", "Workers; by default the CPUs that the process may use",
     parseThreads},
    {"HEDDLE_ENGINE", "--engine", "ENGINE",
     "auto, vector (which refuses to fall back) or reference", parseEngine},
    {"HEDDLE_ISA", "--isa", "ISA", "The widest instructions to use: native, avx512, avx2 or sse4",
     parseIsa},
    {"HEDDLE_SEED", "--seed", "N", "Run blocks and warps in a repeatable, shuffled order",
     parseSeed},
    {"HEDDLE_GPU", "--gpu", "MODEL",
     "The GPU whose properties and limits hold: a name from `heddle devices`, or a file", parseGpu},
    {"HEDDLE_GPUS", "--gpus", "N", "How many devices the program sees; they share the workers",
     parseGpus},
    {"HEDDLE_DEVICE", "--device", "DEVICE", "Where kernels run: cpu, or nvidia for a real GPU",
     parseDevice},
    {"HEDDLE_EXPLAIN", "--explain", nullptr,
     "Show each kernel's engine, and the lines that run slowly and why", parseExplain},
    {"HEDDLE_DUMP", "--dump", "STAGE,...",
     "Show each kernel's code after stages of the compiler; batch shows an HD 4000's commands",
     parseDump},
    {"HEDDLE_OPENCL_TYPE", "--opencl-type", "TYPE",
     "What OpenCL's device says it is: gpu (the default under heddle) or cpu", parseOpenClType},
    {"HEDDLE_TUNE", nullptr, "MODE", "off keeps kernels from being specialised and timed",
     parseTune},
    {"HEDDLE_DEBUG", nullptr, "0|1", "1 compiles kernels for a debugger, as heddle debug does",
     parseDebug},
    {"HEDDLE_MODEL_DIR", nullptr, "DIR",
     "Your own GPU models; by default heddle/models in the XDG config folder", parseModelDirectory},
    {"HEDDLE_NVIDIA_DRIVER", nullptr, "FILE",
     "The libcuda.so.1 for --device nvidia; Heddle's own stands in for a GPU", parseNvidiaDriver},
    {"HEDDLE_CACHE_DIR", nullptr, "DIR", "The cache; by default heddle in the XDG cache folder",
     parseCacheDirectory},
    {"HEDDLE_CACHE_SIZE", nullptr, "SIZE", "The cache's limit, such as 500M; by default 1G",
     parseCacheSize},
});

fs::path xdgDirectory(const char *variable, const char *underHome, const char *ours) {
  // The XDG specification says to ignore a relative path.
  if (fs::path xdg = environmentVariable(variable); xdg.is_absolute())
    return xdg / ours;
  if (fs::path home = environmentVariable("HOME"); home.is_absolute())
    return home / underHome / ours;
  return {};
}

} // namespace

std::span<const SettingDefinition> settingDefinitions() { return definitions; }

Settings Settings::fromEnvironment() {
  Settings settings;
  settings.threads = usableCpuCount();
  settings.gpus = 0;
  settings.cacheDirectory = xdgDirectory("XDG_CACHE_HOME", ".cache", "heddle");
  settings.modelDirectory = xdgDirectory("XDG_CONFIG_HOME", ".config", "heddle/models");
  for (const SettingDefinition &definition : definitions) {
    std::string_view value = environmentVariable(definition.variable);
    if (value.empty())
      continue;
    if (Complaint complaint = definition.parse(settings, value))
      userError(fmt::format("{}: {}", definition.variable, *complaint));
  }
  // As on a cluster, where programs choose a device by their rank on the machine.
  if (settings.gpus == 0)
    settings.gpus = settings.device == Hardware::Cpu
                        ? std::min(Rank::fromEnvironment().countOnMachine, maxGpus)
                        : 1;
  if (settings.debug) {
    settings.engine = Engine::Reference;
    settings.tuning = Tuning::Off;
  }
  return settings;
}

} // namespace heddle
