#include "api/cudacore/Mappings.h"

#include "api/cudacore/Draining.h"
#include "api/cudacore/Peers.h"

#include <algorithm>
#include <ranges>

namespace heddle::cuda {
namespace {

using device::Access;

/// A queued copy that met a hole would take the process with it.
void drainAll() {
  for (Context *primary : Context::all())
    drain(primary->device);
}

void govern(std::span<std::byte> range, std::shared_ptr<const device::Grant> grant) {
  if (device::Witness *witness = Context::of(0).device.witness())
    witness->govern(range, std::move(grant));
}

} // namespace

Mappings &Mappings::instance() {
  static auto *const mappings = new Mappings;
  return *mappings;
}

device::VirtualMemory &Mappings::space() { return Context::of(0).device.virtualMemory(); }

Mappings::Mapping *Mappings::find(const void *address) {
  const auto found = byEnd.upper_bound(address);
  return found != byEnd.end() && found->second.range.data() <= address ? &found->second : nullptr;
}

void Mappings::map(std::span<std::byte> range, std::shared_ptr<device::Pages> pages,
                   std::size_t offset, int home) {
  const auto grant = std::make_shared<device::Grant>(home, "cuMemSetAccess", 0);
  const std::scoped_lock lock(mutex);
  space().map(range, std::move(pages), offset);
  byEnd.emplace(range.data() + range.size(), Mapping{range, grant});
  govern(range, grant);
}

void Mappings::unmap(std::span<std::byte> range) {
  drainAll();
  const std::scoped_lock lock(mutex);
  space().unmap(range);
  byEnd.erase(byEnd.upper_bound(range.data()), byEnd.upper_bound(range.data() + range.size()));
  govern(range, nullptr);
}

void Mappings::setAccess(std::span<std::byte> range, const std::map<Place, Access> &access) {
  if (std::ranges::min(std::views::values(access)) != Access::ReadWrite)
    drainAll();

  const std::scoped_lock lock(mutex);
  std::vector<Mapping *> tiles;
  std::size_t covered = 0;
  for (; covered < range.size(); covered += tiles.back()->range.size()) {
    tiles.push_back(find(range.data() + covered));
    require(tiles.back() != nullptr && tiles.back()->range.data() == range.data() + covered);
  }
  require(covered == range.size() && !tiles.empty());

  for (Mapping *tile : tiles) {
    std::map<Place, Access> changed = access;
    changed.insert(tile->access.begin(), tile->access.end());
    // There is one page table, which allows what any of them may do.
    space().protect(tile->range, std::ranges::max(std::views::values(changed)));
    DeviceSet devices = 0;
    for (const auto &[place, allowed] : changed)
      devices |= place != cudaCpuDeviceId && allowed != Access::None ? deviceBit(place) : 0;
    tile->grant->devices = devices;
    tile->access = std::move(changed);
  }
}

Access Mappings::accessAt(const void *address, Place place) {
  const std::scoped_lock lock(mutex);
  const std::map<Place, Access> &access = required(find(address)).access;
  const auto found = access.find(place);
  return found != access.end() ? found->second : Access::None;
}

std::optional<int> Mappings::homeAt(const void *address) {
  const std::scoped_lock lock(mutex);
  const Mapping *mapping = find(address);
  return mapping != nullptr ? std::optional<int>(mapping->grant->home) : std::nullopt;
}

} // namespace heddle::cuda
