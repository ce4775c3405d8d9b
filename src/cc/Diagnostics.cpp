#include "cc/Diagnostics.h"

#include "support/Text.h"

#include <array>
#include <utility>

namespace heddle::cc {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// A line of the user's source, or the marks below it: "   12 | text".
bool isExcerpt(std::string_view line) {
  std::size_t bar = line.find_first_not_of(" 0123456789");
  return bar != std::string_view::npos && line[bar] == '|';
}

struct Feature {
  std::string_view name;
  std::string_view prefixes; ///< Of the identifiers that belong to it.
};

constexpr auto missingFeatures = std::to_array<Feature>({
    {"a launch on several devices", "cudaLaunchCooperativeKernelMultiDevice cudaLaunchParams"},
    {"a cuFFT plan over several devices", "cudaLibXtDesc cufftXtSetGPUs cufftXtMalloc"},
    {"memory or a semaphore of another API",
     "cudaExternalMemory cudaExternalSemaphore cudaImportExternal CUexternal"},
    {"a tensor map", "CUtensorMap cuTensorMap"},
    {"a green context", "CUgreenCtx cuGreenCtx CUdevResource"},
});

} // namespace

std::string_view missingFeature(std::string_view output) {
  for (const std::string &line : split(withoutColours(output), "\n")) {
    if (!contains(line, "error: unknown type name") &&
        !contains(line, "error: use of undeclared identifier"))
      continue;
    std::string_view name =
        std::string_view(line).substr(line.find('\'', line.find("error: ")) + 1);
    for (const Feature &feature : missingFeatures)
      for (const std::string &prefix : split(feature.prefixes, " "))
        if (name.starts_with(prefix))
          return feature.name;
  }
  return {};
}

std::vector<std::string> unknownFlags(std::string_view output) {
  std::vector<std::string> flags;
  for (const std::string &line : split(withoutColours(output), "\n")) {
    const std::vector<std::string> parts = split(line, "'");
    if (parts.size() >= 2 &&
        (contains(parts[0], "error: unknown argument") ||
         parts[0].ends_with("error: unsupported option ")) &&
        (parts[1].starts_with("-f") || parts[1].starts_with("-m") || parts[1].starts_with("-g")))
      flags.push_back(parts[1]);
  }
  return flags;
}

std::string withoutColours(std::string_view line) {
  std::string text;
  bool inEscape = false;
  for (char next : line) {
    if (!inEscape && next != '\033')
      text += next;
    inEscape = next == '\033' || (inEscape && next != 'm');
  }
  return text;
}

std::string DiagnosticFilter::unseen(std::string_view output) {
  std::set<std::string> said;
  std::string result;
  std::string includeChain; // It belongs to the message that follows it.
  bool repeated = false;    // Whether the last warning or error was, and so its notes are.
  for (const std::string &line : split(output, "\n")) {
    std::string text = withoutColours(line);
    if (text.starts_with("In file included from ")) {
      includeChain += line + '\n';
      continue;
    }
    if (!isExcerpt(text) && contains(text, " generated when compiling for ")) {
      result += line.substr(0, line.find(text)); // What ends the last colour.
      continue;
    }
    if (!isExcerpt(text) && (contains(text, "warning: ") || contains(text, "error: "))) {
      repeated = seen.contains(text);
      said.insert(text);
    }
    std::string chain = std::exchange(includeChain, "");
    if (!repeated)
      result.append(chain).append(line).append("\n");
  }
  seen.merge(said);
  return result;
}

} // namespace heddle::cc
