#include "tools/check/kernel/Sites.h"

#include <dlfcn.h>

namespace heddle::check {

Sites &Sites::of(const abi::KernelImage &image) {
  struct Known {
    std::mutex mutex;
    std::map<const abi::KernelImage *, Sites> sites;
  };
  static Known &known = *new Known;
  const std::scoped_lock held(known.mutex);
  return known.sites.try_emplace(&image, image).first->second;
}

Sites::Sites(const abi::KernelImage &image) : table(image.probes) {
  using probe::Site;
  for (const Site &site : table.sites.items()) {
    publishes |= site.has(Site::Releases);
    waitsForFlags |= site.has(Site::Decides) || site.has(Site::Acquires);
    hasNamedBarriers |= site.has(Site::Named);
  }
  if (dl_find_object object{};
      _dl_find_object(const_cast<abi::KernelImage *>(&image), &object) == 0) {
    imageBegin = reinterpret_cast<std::uintptr_t>(object.dlfo_map_start);
    imageEnd = reinterpret_cast<std::uintptr_t>(object.dlfo_map_end);
  }
}

const std::vector<Frame> &Sites::frames(std::uint32_t frame) {
  const std::scoped_lock held(mutex);
  const auto [entry, isNew] = knownFrames.try_emplace(frame);
  for (; isNew && frame != 0; frame = table.frames.first[frame].caller) {
    const probe::Frame &stored = table.frames.first[frame];
    entry->second.push_back(
        {text(stored.function), text(stored.file), stored.line, stored.column, text(stored.text)});
  }
  return entry->second;
}

Reporter::Count *Sites::countOf(const Key &key) const {
  const std::shared_lock held(mutex);
  const auto found = counts.find(key);
  return found == counts.end() ? nullptr : found->second;
}

void Sites::remember(const Key &key, Reporter::Count &count) {
  const std::scoped_lock held(mutex);
  counts.emplace(key, &count);
}

void Sites::noteRace(std::uint32_t site) {
  const std::scoped_lock held(mutex);
  racing.insert(site);
}

bool Sites::hasRaced(std::uint32_t site) const {
  const std::shared_lock held(mutex);
  return racing.contains(site);
}

} // namespace heddle::check
