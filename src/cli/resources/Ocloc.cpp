// ocloc takes its build options as one text, in which not everything can be quoted. So macros go
// into the source, and folders are named by their open descriptors.

#include "cli/resources/Ocloc.h"

#include "cc/HeaderFolder.h"
#include "cc/Words.h"
#include "support/Encoding.h"
#include "support/Error.h"
#include "support/Process.h"
#include "support/Text.h"
#include "tools/common/Printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fcntl.h>

namespace heddle::resources {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view largeFileOption = "-cl-intel-256-GRF-per-thread";
constexpr std::uint64_t normalRegisters = 128;

/// Releases from before these were published have their functions, and no macros to declare them.
constexpr std::string_view matrixMacros =
    "-Dcl_intel_bfloat16_conversions -Dcl_intel_subgroup_local_block_io "
    "-Dcl_intel_subgroup_matrix_multiply_accumulate ";
constexpr std::string_view narrowMatrixMacros =
    "-Dcl_intel_subgroup_split_matrix_multiply_accumulate ";
constexpr std::string_view wideMatrixMacros =
    "-Dcl_intel_subgroup_matrix_multiply_accumulate_tf32 "
    "-Dcl_intel_subgroup_matrix_multiply_accumulate_bf8 -Dcl_intel_stochastic_rounding ";

constexpr std::string_view matrixExtension = "cl_intel_subgroup_matrix_multiply_accumulate";
constexpr std::string_view absenceMark = "heddle-no-matrix-extension";

bool isPlainWord(std::string_view word) {
  return std::ranges::all_of(word, [](unsigned char next) {
    return std::isalnum(next) != 0 ||
           std::string_view("-_=.").find(static_cast<char>(next)) != std::string_view::npos;
  });
}

/// Warnings stay as they are, since spills are told in one. Headers test the extensions' macros.
bool isPassedOn(std::string_view word) {
  return isPlainWord(word) && word != largeFileOption && !word.starts_with("-cl-std=CLC++") &&
         (word.starts_with("-cl-") || word.starts_with("-ze-") || word.starts_with("-Dcl_") ||
          word == "-g");
}

std::string sourceOf(const OclocInput &input) {
  if (input.isSpirV)
    return input.bytes;
  const std::string_view text = withoutByteOrderMark(input.bytes);
  const std::string name =
      cc::replaced(cc::replaced(printable(input.file), "\\", "\\\\"), "\"", "\\\"");
  const std::string probe =
      text.find(matrixExtension) == std::string_view::npos
          ? ""
          : fmt::format("#ifndef {}\n#warning {}\n#endif\n", matrixExtension, absenceMark);
  return fmt::format("{}{}#line 1 \"{}\"\n{}\n", input.options.macros, probe, name, text);
}

struct Outcome {
  std::optional<std::vector<ZeKernel>> kernels; ///< None if it failed.
  std::string log;
};

class Ocloc {
public:
  Ocloc(const std::string &device, const OclocInput &input)
      : device(device), isSpirV(input.isSpirV),
        source(File::inMemory("heddle-source", sourceOf(input))) {
    for (const std::string &word : input.words)
      if (isPassedOn(word))
        options += word + " ";
    if (isSpirV)
      return;
    addFolder(fs::path(input.file).parent_path());
    for (const std::string &folder : input.options.folders)
      addFolder(folder);
  }

  /// Compiles once for each of `extras`, all at the same time. Empty if there is no ocloc.
  [[nodiscard]] std::vector<Outcome> compile(const std::vector<std::string> &extras) const {
    const TemporaryDirectory scratch;
    std::vector<std::unique_ptr<Process>> runs;
    try {
      for (const std::string &extra : extras)
        runs.push_back(std::make_unique<Process>(
            commandFor(scratch.path() / std::to_string(runs.size()), extra)));
    } catch (const Error &) {
      return {};
    }
    std::vector<Outcome> outcomes;
    outcomes.reserve(runs.size());
    for (const std::unique_ptr<Process> &run : runs)
      outcomes.push_back(outcomeOf(run->wait(), scratch.path() / std::to_string(outcomes.size())));
    return outcomes;
  }

private:
  void addFolder(const fs::path &path) {
    File folder = File::open(path.empty() ? "." : path, O_RDONLY | O_DIRECTORY);
    if (!folder)
      return;
    options += fmt::format("-I {} ", folder.procPath().string());
    folders.emplace_back(std::move(folder), path);
  }

  [[nodiscard]] cc::Words commandFor(const fs::path &folder, const std::string &extra) const {
    cc::Words words{"ocloc",
                    "compile",
                    "-file",
                    source.procPath(),
                    "-device",
                    device,
                    "--format",
                    "zebin",
                    "-out_dir",
                    folder,
                    "-output",
                    "kernels",
                    "-output_no_suffix"};
    if (isSpirV)
      words.emplace_back("-spirv_input");
    if (!(options + extra).empty())
      words.insert(words.end(), {"-options", options + extra});
    return words;
  }

  [[nodiscard]] Outcome outcomeOf(const ProcessResult &result, const fs::path &folder) const {
    // Releases differ in the name.
    for (const char *name : {"kernels.bin", "kernels"})
      if (const auto binary = result.status == 0 ? tryReadFile(folder / name) : std::nullopt)
        return {readZeBinary(*binary, result.output), result.output};
    if (result.status == 0)
      return {std::vector<ZeKernel>(), {}};

    std::string log;
    for (std::string line : split(result.output, "\n")) {
      for (const auto &[opened, path] : folders)
        line =
            cc::replaced(std::move(line), (opened.procPath() / "").string(), (path / "").string());
      if (!line.starts_with("Command was:") && !line.starts_with("Build failed") &&
          line.find(absenceMark) == std::string::npos)
        log += "\n" + printable(line);
    }
    return {std::nullopt, log.empty() ? fmt::format(" it ended with {}", result.status) : log};
  }

  std::string device;
  bool isSpirV;
  File source;
  std::string options;
  std::vector<std::pair<File, fs::path>> folders;
};

std::vector<Outcome> compileForEachFile(const Ocloc &ocloc, const models::Model &model,
                                        const std::string &macros) {
  std::vector<std::string> extras{macros};
  if (model.intel.threadsPerEuLargeFile != 0)
    extras.push_back(macros + std::string(largeFileOption));
  return ocloc.compile(extras);
}

XeCode codeOf(const ZeKernel &kernel, const models::Model &model) {
  return {kernel, kernel.registers > normalRegisters ? model.intel.threadsPerEuLargeFile
                                                     : model.intel.threadsPerEu};
}

} // namespace

std::optional<Report> askOcloc(const models::Model &model, const OclocInput &input) {
  const std::string device = model.intel.oclocDevice.value_or("");
  const Ocloc ocloc(device, input);
  std::vector<Outcome> outcomes = compileForEachFile(ocloc, model, "");
  if (outcomes.empty())
    return std::nullopt;
  Report report{.file = input.file, .isFromOcloc = true};
  if (!outcomes.front().kernels && !input.isSpirV && model.features.matrices == true) {
    outcomes = compileForEachFile(
        ocloc, model,
        std::string(matrixMacros)
            .append(model.intel.registerBytes > 32 ? wideMatrixMacros : narrowMatrixMacros));
    report.notes.emplace_back("this ocloc does not offer the matrix extensions, so their macros "
                              "were defined for it");
  }
  const std::optional<std::vector<ZeKernel>> &normal = outcomes.at(0).kernels;
  if (!normal)
    userError(fmt::format("Intel's ocloc cannot compile '{}' for {}:{}", input.file, device,
                          outcomes.front().log));

  if (model.features.matrices == true &&
      outcomes.front().log.find(absenceMark) != std::string::npos)
    report.notes.push_back(fmt::format(
        "this ocloc does not define {0}; to count the code under it, pass -D{0}", matrixExtension));

  std::vector<ZeKernel> large;
  if (outcomes.size() > 1 && !outcomes.back().kernels)
    report.notes.push_back("ocloc fails with the large register file:" + outcomes.back().log);
  else if (outcomes.size() > 1)
    large = outcomes.back().kernels.value_or(large);
  for (const ZeKernel &kernel : *normal) {
    KernelResources &resources = report.kernels.emplace_back(KernelResources{
        .name = kernel.name, .symbol = kernel.name, .sharedBytes = kernel.sharedBytes});
    resources.normalFile = codeOf(kernel, model);
    const auto twin = std::ranges::find(large, kernel.name, &ZeKernel::name);
    if (twin != large.end() && twin->registers > normalRegisters)
      resources.largeFile = codeOf(*twin, model);
  }
  return report;
}

} // namespace heddle::resources
