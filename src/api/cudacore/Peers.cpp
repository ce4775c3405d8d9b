#include "api/cudacore/Peers.h"

#include "api/cudacore/Draining.h"
#include "api/cudacore/Mappings.h"

#include <algorithm>
#include <set>

namespace heddle::cuda {
namespace {

struct Relations {
  /// Never destroyed, because exit handlers may use it.
  static Relations &instance() {
    static auto *const relations = new Relations;
    return *relations;
  }

  [[nodiscard]] DeviceSet peersOf(int ordinal) const {
    DeviceSet peers = 0;
    for (const auto &[context, peer] : access)
      peers |= context->ordinal == ordinal ? deviceBit(peer->ordinal) : 0;
    return peers;
  }

  void tellWitnesses() const {
    for (Context *primary : Context::all())
      if (device::Witness *witness = primary->device.witness())
        witness->setPeerAccess(peersOf(primary->ordinal));
  }

  std::mutex mutex;
  std::set<std::pair<const Context *, const Context *>> access;
  /// The end of the last visit, by the device visited and the stream's id.
  std::map<std::pair<int, std::uintptr_t>, std::shared_ptr<device::Event>> visits;
  std::size_t nextSweep = 0;
};

} // namespace

std::optional<Located> findMemory(const void *address) {
  const auto primaries = Context::all();
  for (Context *primary : primaries) {
    const auto allocation = primary->device.memory().find(address);
    if (!allocation)
      continue;
    const auto mapped = allocation->isMapped ? Mappings::instance().homeAt(address) : std::nullopt;
    return Located{*allocation, mapped ? primaries[*mapped] : primary};
  }
  return std::nullopt;
}

bool isReserved(const void *address) {
  return std::ranges::any_of(
      Context::all(), [&](Context *primary) { return primary->device.memory().reserves(address); });
}

Context &homeOf(const void *address, Context &otherwise) {
  const std::optional<Located> allocation = findMemory(address);
  return allocation ? *allocation->home : otherwise;
}

bool canBePeers(const Context &one, const Context &other) {
  // Peer access came with Fermi. A device's own contexts share all its memory as it is.
  return one.ordinal != other.ordinal && one.device.properties().capabilityMajor >= 2;
}

void enablePeerAccess(Context &context, const Context &peer) {
  require(canBePeers(context, peer), cudaErrorPeerAccessUnsupported);
  Relations &relations = Relations::instance();
  const std::scoped_lock lock(relations.mutex);
  require(relations.access.emplace(&context, &peer).second, cudaErrorPeerAccessAlreadyEnabled);
  relations.tellWitnesses();
}

void disablePeerAccess(Context &context, const Context &peer) {
  Relations &relations = Relations::instance();
  std::unique_lock lock(relations.mutex);
  require(relations.access.contains({&context, &peer}), cudaErrorPeerAccessNotEnabled);
  // Its kernels may still be using the access, and a free would no longer wait for them.
  lock.unlock();
  context.device.finish();
  lock.lock();
  relations.access.erase({&context, &peer});
  relations.tellWitnesses();
}

bool hasPeerAccess(const Context &context, const Context &home) {
  Relations &relations = Relations::instance();
  const std::scoped_lock lock(relations.mutex);
  return (relations.peersOf(context.ordinal) & deviceBit(home.ordinal)) != 0;
}

void dropPeerAccess(const Context &context) {
  Relations &relations = Relations::instance();
  const std::scoped_lock lock(relations.mutex);
  if (std::erase_if(relations.access, [&](const auto &pair) {
        return pair.first == &context || pair.second == &context;
      }) != 0)
    relations.tellWitnesses();
}

void noteVisit(Stream &stream, const Context &home) {
  std::shared_ptr<device::Event> end = stream.next().signal();
  Relations &relations = Relations::instance();
  const std::scoped_lock lock(relations.mutex);
  if (relations.visits.size() > relations.nextSweep) {
    std::erase_if(relations.visits, [](const auto &visit) { return hasEnded(*visit.second); });
    relations.nextSweep = 2 * relations.visits.size();
  }
  relations.visits[{home.ordinal, stream.id}] = std::move(end);
}

void awaitVisitors(const Context &home, DeviceSet users) {
  if (Context::all().size() == 1)
    return;
  Relations &relations = Relations::instance();
  std::vector<std::shared_ptr<device::Event>> ends;
  {
    const std::scoped_lock lock(relations.mutex);
    for (const auto &[context, peer] : relations.access)
      users |= peer->ordinal == home.ordinal ? deviceBit(context->ordinal) : 0;
    for (const auto &[visit, end] : relations.visits)
      if (visit.first == home.ordinal)
        ends.push_back(end);
  }
  for (const std::shared_ptr<device::Event> &end : ends)
    despiteFault([&] { end->wait(); });
  for (Context *other : Context::all())
    if (other->ordinal != home.ordinal && (users & deviceBit(other->ordinal)) != 0)
      drain(other->device);
}

} // namespace heddle::cuda
