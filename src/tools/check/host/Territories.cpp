#include "tools/check/host/Territories.h"

#include "tools/check/host/Tracked.h"

#include <mutex>

namespace heddle::check {
namespace {

bool has(device::DeviceSet set, unsigned device) { return (set >> device & 1) != 0; }

} // namespace

void Territories::govern(std::span<std::byte> bytes, std::shared_ptr<const device::Grant> grant) {
  const Address begin = addressOf(bytes.data());
  const Address end = begin + bytes.size();
  const std::scoped_lock held(mutex);
  auto next = governed.upper_bound(begin);
  while (next != governed.end() && next->second.begin < end)
    next = governed.erase(next);
  if (grant)
    governed.emplace_hint(next, end, Range{begin, std::move(grant)});
}

std::optional<Trespass> Territories::trespassOf(Visitor visitor, const Object &object,
                                                std::span<std::byte> bytes) const {
  const Address begin = addressOf(bytes.data());
  const Address end = begin + bytes.size();
  const std::shared_lock held(mutex);
  const auto first = governed.upper_bound(begin);
  auto next = first;
  for (; next != governed.end() && next->second.begin < end; ++next)
    if (const device::Grant &grant = *next->second.grant; !has(grant.devices, visitor.device))
      return Trespass{visitor.device, grant.home, grant.call};

  const auto &tracked = static_cast<const Tracked &>(object);
  const Tracked &whole = tracked.whole ? *tracked.whole : tracked;
  if (next != first || whole.isHostVisible || whole.device == visitor.device ||
      has(visitor.peers, whole.device))
    return std::nullopt;
  return Trespass{visitor.device, whole.device};
}

} // namespace heddle::check
