#include "Footprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <set>
#include <unistd.h>

namespace soak {
namespace {

struct Measure {
  const char *name;
  long Footprint::*field;
  long allowance;
  /// Tuning loads a bounded number of variants, at moments that depend on timings, and they stay.
  long allowanceForKernel;
  bool isOfMemory;
};

constexpr std::array measures{
    Measure{"heap KiB", &Footprint::heapKib, 512, 8, true},
    Measure{"resident KiB", &Footprint::residentKib, 8192, 256, true},
    Measure{"mappings", &Footprint::mappings, 64, 5, true},
    Measure{"descriptors", &Footprint::descriptors, 0, 0, false},
    Measure{"threads", &Footprint::threads, 8, 0, false},
};

// A sanitizer has its own heap, and holds on to what is freed.
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

long entriesOf(const char *folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

long medianOf(std::span<const Footprint> samples, long Footprint::*field) {
  std::vector<Footprint> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted, {}, field);
  return sorted[sorted.size() / 2].*field;
}

} // namespace

Footprint Footprint::measure() {
  Footprint now;
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  now.heapKib = (heap.uordblks + heap.hblkhd) >> 10;

  // Pages of files are left out: the system drops them at will.
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("RssAnon:") || line.starts_with("RssShmem:"))
      now.residentKib += std::stol(line.substr(line.find(':') + 1));

  std::set<std::string> kernels;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line); ++now.mappings)
    if (const std::size_t end = line.find(".heddle-entry"); end != std::string::npos)
      kernels.insert(line.substr(0, end).substr(line.find('/')));
  now.kernels = std::ssize(kernels);

  now.descriptors = entriesOf("/proc/self/fd");
  now.threads = entriesOf("/proc/self/task");
  return now;
}

std::string Footprint::heading() {
  std::string text;
  for (const Measure &measure : measures)
    text += fmt::format("{:>14}", measure.name);
  return text + fmt::format("{:>14}", "kernels");
}

std::string Footprint::row() const {
  std::string text;
  for (const Measure &measure : measures)
    text += fmt::format("{:>14}", this->*measure.field);
  return text + fmt::format("{:>14}", kernels);
}

std::vector<std::string> findGrowth(std::span<const Footprint> samples) {
  const std::size_t quarter = samples.size() / 4;
  const auto growthOf = [&](long Footprint::*field) {
    return medianOf(samples.last(quarter), field) -
           medianOf(samples.subspan(quarter, quarter), field);
  };
  std::vector<std::string> findings;
  for (const Measure &measure : measures) {
    const long allowed =
        measure.allowance + measure.allowanceForKernel * growthOf(&Footprint::kernels);
    if (growthOf(measure.field) > allowed && !(isSanitized && measure.isOfMemory))
      findings.push_back(fmt::format("{} grew by {}, where {} is allowed", measure.name,
                                     growthOf(measure.field), allowed));
  }
  return findings;
}

} // namespace soak
