#include "tools/check/kernel/Accesses.h"

#include "tools/check/kernel/Heap.h"

#include <chrono>
#include <cstring>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace heddle::check {
namespace {

using probe::Site;
using Space = CheckedView::Space;

/// The window begins with bytes that no variable has. Diverted accesses go there.
constexpr std::size_t harmlessOffset = 256;
constexpr std::size_t harmlessBytes = 256;
constexpr std::size_t maxArgumentBytes = 32768;

std::uint64_t lowBytes(std::uint64_t bits, std::uint64_t bytes) {
  return bytes >= 8 ? bits : bits & ((std::uint64_t{1} << bytes * 8) - 1);
}

std::uint64_t bitsAt(const std::byte *address, std::uint64_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, std::min<std::uint64_t>(bytes, sizeof bits));
  return bits;
}

} // namespace

void Accesses::beginBlock() {
  refusals = 0;
  if (std::exchange(lastUnsetRead, std::nullopt))
    unsetReads.clear();
}

Spot Accesses::spotOf(const Lanes &lanes, unsigned lane, std::uint64_t bytes) const {
  return {lanes.site(), lanes.threads.first + lane, &CheckedView::of(lanes.viewOf(lane)),
          lanes.offsetOf(lane), bytes};
}

void Accesses::resolve(Spot &spot) {
  const CheckedView &view = *spot.view;
  // A pointer to the start of a pool's block may as well be one to the end of the block before.
  if (view.object && view.object->kind == Object::Kind::Part &&
      static_cast<std::int64_t>(spot.offset) < 0) {
    const CheckedView &before = views.find(view.base - 1);
    if (before.base + before.extent == view.base &&
        before.holds(spot.offset + before.extent, spot.bytes)) {
      spot.view = &before;
      spot.offset += before.extent;
    }
    return;
  }
  if (view.space != Space::None && !view.isPool() &&
      (!view.isGuess || view.holds(spot.offset, spot.bytes)))
    return;
  const std::uint64_t address = view.base + spot.offset;
  const CheckedView &found = views.find(address);
  if (view.space != Space::None && found.space == Space::None)
    return;
  spot.view = &found;
  spot.offset = address - found.base;
}

bool Accesses::admitStray(Spot &spot) {
  const std::uint64_t address = spot.offset;
  const bool isRead = !sites[spot.site].has(Site::Writes);
  if (isRead && (sites.holds(address) || address - numberOf(context->arguments) < maxArgumentBytes))
    return true;
  const bool isOnStack = address - numberOf(context->stacks) < context->stackBytes;
  const CheckedView *closest =
      isOnStack ? views.nearestPrivate(address) : views.nearestShared(address);
  if (closest == nullptr && isOnStack) {
    findings.strayAccess(spot, false);
    return false;
  }
  if (closest == nullptr)
    closest = views.grid.nearest(address);
  if (closest != nullptr) {
    findings.outOfBounds({spot.site, spot.thread, closest, address - closest->base, spot.bytes});
    return false;
  }

  static const std::uint64_t pageBytes = sysconf(_SC_PAGESIZE);
  const std::uint64_t page = address / pageBytes * pageBytes;
  const bool isHosts = page != 0 && (page == lastHostPage || msync(reinterpret_cast<void *>(page),
                                                                   pageBytes, MS_ASYNC) == 0);
  if (isHosts)
    lastHostPage = page;
  if (isHosts && rules.allowsHostMemory)
    return true;
  findings.strayAccess(spot, isHosts);
  // A write could reach the checker's own memory.
  return isHosts && isRead;
}

bool Accesses::admit(Spot &spot) {
  // A loop that a fault would have ended must not go on for ever.
  constexpr std::uint64_t maxRefusals = 1 << 22;
  if (judge(spot))
    return true;
  if (++refusals == maxRefusals)
    context->services->trap(context, abi::Trap::OutsideImage);
  return false;
}

bool Accesses::judge(Spot &spot) {
  resolve(spot);
  const CheckedView &view = *spot.view;
  if (view.space == Space::None)
    return admitStray(spot);
  if (view.isFreed()) {
    findings.useAfterFree(spot);
    return false;
  }
  if (view.isPool() || !view.holds(spot.offset, spot.bytes)) {
    findings.outOfBounds(spot);
    return false;
  }
  // It goes ahead, so that what follows is checked with the right values.
  if (view.isForeign)
    if (const std::optional trespass = views.grid.trespassIn(view, spot.offset, spot.bytes))
      findings.wrongDevice(spot, *trespass);
  if ((view.base + spot.offset) % sites[spot.site].alignment == 0)
    return true;
  findings.misaligned(spot);
  // The CPU may fault too, but not where the tool makes the access.
  return sites[spot.site].event != probe::Event::Guard;
}

std::uint64_t Accesses::readShadow(const Spot &spot) {
  const CheckedView &view = *spot.view;
  if (!rules.probes.definedness || !view.tracksDefinedness())
    return 0;
  std::uint64_t shadow = lowBytes(~std::uint64_t{0}, spot.bytes);
  for (std::uint64_t done = 0; done < spot.bytes; done += sizeof shadow)
    shadow &= bitsAt(view.shadow + spot.offset + done, spot.bytes - done) ^ view.clean;

  // Shared memory may only be passing on what came from elsewhere.
  const bool isOrigin =
      view.space == Space::Global ? shadow != 0 : (shadow & ~(shadow >> 1) & everyByte << 1) != 0;
  if (isOrigin) {
    Spot &own = unsetReads.try_emplace(spot.thread, spot).first->second;
    if (sites[spot.site].has(Site::Typed) || !sites[own.site].has(Site::Typed))
      own = spot;
    if (!lastUnsetRead || sites[own.site].has(Site::Typed) ||
        !sites[lastUnsetRead->site].has(Site::Typed))
      lastUnsetRead = own;
  }
  return shadow;
}

void Accesses::writeShadow(const Spot &spot, std::uint64_t shadow) {
  const CheckedView &view = *spot.view;
  if (!rules.probes.definedness)
    return;
  if (shadow != 0 && view.space == Space::Global) {
    const std::uint64_t onChip = lowBytes(everyByte << 1, spot.bytes);
    const bool matters = (shadow & everyByte << 2) != 0 ||
                         (sites[spot.site].has(Site::Typed) && (shadow & onChip) == onChip);
    if (matters)
      reportUndefined({spot.site, spot.thread});
    shadow = matters ? 0 : shadow & everyByte;
  }
  if (!view.tracksDefinedness())
    return;
  if (shadow != 0 && view.object)
    view.object->definedness.isWhole = false;
  shadow ^= view.clean;
  for (std::uint64_t done = 0; done < spot.bytes; done += sizeof shadow)
    std::memcpy(view.shadow + spot.offset + done, &shadow,
                std::min(spot.bytes - done, sizeof shadow));
}

void Accesses::reportUndefined(Presence use) {
  const auto own = unsetReads.find(use.thread);
  const Spot *origin = own != unsetReads.end() ? &own->second
                       : lastUnsetRead         ? &*lastUnsetRead
                                               : nullptr;
  // A read of padding is no cause where a variable may be.
  if (const std::uint32_t suspect = sites[use.site].suspect;
      suspect != 0 && origin != nullptr && sites.roots()[suspect].size == 0 &&
      (own == unsetReads.end() || !sites[origin->site].has(Site::Typed)))
    origin = nullptr;
  findings.undefinedUse(use, origin);
}

void Accesses::load(const Lanes &lanes) {
  const Site &site = sites[lanes.site()];
  lanes.forEach([&](unsigned lane, unsigned thread) {
    Spot spot = spotOf(lanes, lane, site.bytes);
    const bool isGood = admit(spot);
    if (isGood && rules.probes.races && !site.has(Site::Quiet))
      races.access(*spot.view, spot.offset, spot.bytes, thread,
                   site.has(Site::Atomic) ? AccessClass::FlagRead : AccessClass::Read, spot.site,
                   {});
    lanes.operands.values[lane] =
        isGood ? bitsAt(spot.view->addressAt(spot.offset), spot.bytes) : 0;
    lanes.operands.shadows[lane] = isGood ? readShadow(spot) : 0;
  });
}

void Accesses::loadUnjudged(const Lanes &lanes) {
  lanes.forEach([&](unsigned lane, unsigned) {
    Spot spot = spotOf(lanes, lane, sites[lanes.site()].bytes);
    resolve(spot);
    const bool isGood = !spot.view->isFreed() && spot.view->holds(spot.offset, spot.bytes);
    lanes.operands.values[lane] =
        isGood ? bitsAt(spot.view->addressAt(spot.offset), spot.bytes) : 0;
    lanes.operands.shadows[lane] = 0;
  });
}

bool Accesses::holdsValue(const Spot &spot, std::uint64_t value, Record earlier) {
  using namespace std::chrono_literals;
  const auto holds = [&] {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return bitsAt(spot.view->addressAt(spot.offset), spot.bytes) == lowBytes(value, spot.bytes);
  };
  if (holds())
    return true;
  const std::pair pair(spot.site, record::siteOf(earlier));
  const Record own = order.recordOf(0, AccessClass::Read, 0);
  if (context->workerCount == 1 || (earlier ^ own) < order.layout.span() ||
      std::ranges::count(differingWrites, pair) != 0)
    return false;
  // Another worker may have recorded its write, and be about to make it.
  for (const auto end = std::chrono::steady_clock::now() + 50ms;
       std::chrono::steady_clock::now() < end;) {
    if (holds())
      return true;
    std::this_thread::yield();
  }
  differingWrites.push_back(pair);
  return false;
}

void Accesses::store(const Lanes &lanes) {
  lanes.forEach([&](unsigned lane, unsigned thread) {
    Spot spot = spotOf(lanes, lane, sites[lanes.site()].bytes);
    if (!admit(spot))
      return;
    const std::uint64_t &value = lanes.operands.values[lane];
    const auto isSameValue = [&](Record earlier) { return holdsValue(spot, value, earlier); };
    if (rules.probes.races)
      races.access(*spot.view, spot.offset, spot.bytes, thread, AccessClass::Write, spot.site,
                   std::cref(isSameValue));
    std::memcpy(spot.view->addressAt(spot.offset), &value, spot.bytes);
    writeShadow(spot, lanes.operands.shadows[lane]);
  });
}

AccessClass Accesses::orderAccess(const Spot &spot, std::uint64_t value) {
  using enum AccessClass;
  const Site &site = sites[spot.site];
  const bool isNarrow = site.has(Site::InBlock);
  if (!site.has(Site::Writes)) {
    if (site.has(Site::Atomic))
      return isNarrow ? BlockFlagRead : FlagRead;
    return site.has(Site::Decides) ? FlagRead : Read;
  }
  if (!site.has(Site::Atomic | Site::Volatile))
    return Write;
  const BlockOrder::Written written =
      order.write(spot.thread, site, *spot.view, spot.offset, value);
  if (written.unreleased)
    findings.race(*written.unreleased, Findings::Race::Unreleased);
  if (site.has(Site::Atomic) || written.isUnlock)
    return isNarrow ? BlockAtomic : Atomic;
  return written.isSignal ? Signal : VolatileWrite;
}

void Accesses::guard(const Lanes &lanes) {
  const Site &site = sites[lanes.site()];
  probe::Operands &operands = lanes.operands;
  probe::Operands::Column distances{};
  lanes.forEach([&](unsigned lane, unsigned thread) {
    const std::uint64_t value = operands.values[lane];
    const std::uint64_t written = std::exchange(operands.shadows[lane], 0);
    Spot spot = spotOf(lanes, lane,
                       site.use == Site::Use::Argument ? std::min<std::uint64_t>(value, site.bytes)
                                                       : site.bytes);
    const std::uint64_t address = spot.view->base + spot.offset;
    if (spot.bytes == 0)
      return;
    if (!admit(spot)) {
      distances[lane] =
          numberOf(std::memset(context->shared + harmlessOffset, 0, harmlessBytes)) - address;
      return;
    }

    const auto isSameValue = [&](Record earlier) {
      // The lanes have yet to write. What a copy or a tile writes is not known.
      const unsigned other = record::threadOf(earlier) - lanes.threads.first;
      if (!site.has(Site::Volatile))
        return true;
      if (other < lane &&
          order.recordOf(record::threadOf(earlier), record::classOf(earlier), spot.site) == earlier)
        return operands.values[other] == value;
      return holdsValue(spot, value, earlier);
    };
    if (rules.probes.races && !site.has(Site::Quiet))
      races.access(*spot.view, spot.offset, spot.bytes, thread, orderAccess(spot, value), spot.site,
                   std::cref(isSameValue));

    const bool needsOld =
        site.has(Site::Reads) && (!site.has(Site::Swaps) || site.has(Site::Compares));
    const std::uint64_t found = needsOld ? readShadow(spot) : 0;
    if (!site.has(Site::Writes)) {
      operands.shadows[lane] = found;
      return;
    }
    if (found != 0)
      reportUndefined({spot.site, thread});
    writeShadow(spot, written);
  });
  operands.values = distances;
}

void Accesses::acquire(const Lanes &lanes) {
  const Site &site = sites[lanes.site()];
  lanes.forEach([&](unsigned lane, unsigned thread) {
    Spot spot = spotOf(lanes, lane, site.bytes);
    resolve(spot);
    const bool hasTaken = site.has(Site::Swaps) && lanes.operands.shadows[lane] != 0;
    order.read(thread, site, *spot.view, spot.offset,
               hasTaken ? std::optional(lanes.operands.values[lane]) : std::nullopt);
  });
}

void Accesses::outside(const Lanes &lanes) {
  const Site &site = sites[lanes.site()];
  const std::uint64_t size = sites.roots()[site.object].size;
  lanes.forEach([&](unsigned lane, unsigned thread) {
    const Spot spot{lanes.site(), thread, nullptr, lanes.offsetOf(lane), site.bytes};
    if (spot.offset < size && spot.bytes <= size - spot.offset)
      findings.misaligned(spot);
    else
      findings.outOfBounds(spot);
  });
}

void Accesses::undefined(const Lanes &lanes) {
  lanes.forEach([&](unsigned, unsigned thread) { reportUndefined({lanes.site(), thread}); });
}

void Accesses::find(const Lanes &lanes) {
  std::uint64_t last = 0;
  probe::View *view = &views.grid.none;
  lanes.forEach([&](unsigned lane, unsigned) {
    const std::uint64_t address = lanes.offsetOf(lane);
    if (std::exchange(last, address) != address && address - view->base >= view->size)
      view = &views.find(address);
    lanes.operands.values[lane] = numberOf(view);
  });
}

void Accesses::declare(const Lanes &lanes) {
  lanes.forEach([&](unsigned lane, unsigned) {
    views.declare(sites[lanes.site()].object, lanes.offsetOf(lane), lanes.operands.values[lane]);
  });
}

void Accesses::allocate(const Lanes &lanes) {
  lanes.forEach([&](unsigned lane, unsigned thread) {
    std::uint64_t &value = lanes.operands.values[lane];
    value = numberOf(allocateOnHeap(objects, *context, value,
                                    findings.locate("allocated", {lanes.site(), thread})));
  });
}

void Accesses::release(const Lanes &lanes) {
  lanes.forEach([&](unsigned lane, unsigned thread) {
    const std::uint64_t address = lanes.offsetOf(lane);
    if (address == 0)
      return;
    const CheckedView &view = views.find(address);
    const bool isKernels = view.object && view.object->allocated.thread;
    if (!isKernels || view.isFreed() || view.base != address)
      return findings.wrongFree({lanes.site(), thread, &view, address - view.base});
    views.grid.close(*view.object);
    freeOnHeap(objects, *context, view.object, findings.locate("freed", {lanes.site(), thread}));
  });
}

} // namespace heddle::check
