// What a kernel's image says of its probes, and the bugs that they have found so far.

#pragma once

#include "module/KernelAbi.h"
#include "module/Probes.h"
#include "tools/check/Reporter.h"

#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>

namespace heddle::check {

/// Safe to call from many threads at once.
class Sites {
public:
  /// One for each image. Like the image, it lasts as long as the process.
  [[nodiscard]] static Sites &of(const abi::KernelImage &image);

  explicit Sites(const abi::KernelImage &image);

  const probe::Site &operator[](std::uint32_t index) const { return table.sites.first[index]; }
  [[nodiscard]] std::size_t size() const { return table.sites.count; }
  [[nodiscard]] std::span<const probe::Root> roots() const { return table.roots.items(); }
  [[nodiscard]] std::string text(std::uint32_t offset) const { return &table.text.first[offset]; }
  /// That frame and its callers.
  [[nodiscard]] const std::vector<Frame> &frames(std::uint32_t frame);
  /// Whether the kernel's own constants, such as its strings, hold the address.
  [[nodiscard]] bool holds(std::uint64_t address) const {
    return address >= imageBegin && address < imageEnd;
  }

  /// What tells a bug from the others, before anything has been put into words.
  using Key = std::array<std::uint32_t, 3>;
  [[nodiscard]] Reporter::Count *countOf(const Key &key) const;
  void remember(const Key &key, Reporter::Count &count);
  void noteRace(std::uint32_t site);
  [[nodiscard]] bool hasRaced(std::uint32_t site) const;

  bool publishes = false;
  bool waitsForFlags = false;
  bool hasNamedBarriers = false;

private:
  const abi::ProbeTable table;
  std::uint64_t imageBegin = 0;
  std::uint64_t imageEnd = 0;

  mutable std::shared_mutex mutex;
  std::map<std::uint32_t, std::vector<Frame>> knownFrames;
  std::map<Key, Reporter::Count *> counts;
  std::set<std::uint32_t> racing;
};

} // namespace heddle::check
