#include "tools/check/kernel/Races.h"

#include "tools/check/kernel/WarpVectors.h"

namespace heddle::check {
namespace {

using Cells = Ledger::Cells;
using enum AccessClass;

bool conflict(AccessClass one, AccessClass other, bool isInOneBlock) {
  if (!writes(one) && !writes(other))
    return false;
  if (one > other)
    std::swap(one, other);
  if (one == Read || one == Write || !isAtomic(other) || (one == VolatileWrite && writes(other)))
    return true;
  const auto isNarrow = [](AccessClass kind) {
    return kind == BlockFlagRead || kind == BlockAtomic;
  };
  return !isInOneBlock && (isNarrow(one) || isNarrow(other));
}

/// Another command or the host may be watching what a volatile write sets.
Access accessOf(AccessClass kind) {
  if (kind == Read)
    return Access::Read;
  return kind == Write ? Access::Write : Access::Atomic;
}

bool isShared(const CheckedView &view) { return view.space == CheckedView::Space::Shared; }

AccessClass classOf(const probe::Site &site) {
  using probe::Site;
  if (!site.has(Site::Atomic))
    return site.has(Site::Writes) ? Write : Read;
  if (site.has(Site::InBlock))
    return site.has(Site::Writes) ? BlockAtomic : BlockFlagRead;
  return site.has(Site::Writes) ? Atomic : FlagRead;
}

/// What enterWrites does for one cell. A plane may be null.
bool enterWrite(const Rows &planes, std::size_t index, Record own, const Horizon &horizon) {
  for (const Record *plane : planes)
    if (plane != nullptr && !horizon.orders(plane[index], own))
      return false;
  planes[Cells::Written][index] = own;
  return true;
}

/// The same for enterOthers.
bool enterOther(const Rows &planes, std::size_t index, Record own, const Horizon &horizon) {
  const Record one = planes[Cells::First][index];
  const Record other = planes[Cells::Second] != nullptr ? planes[Cells::Second][index] : 0;
  if ((planes[Cells::Written] != nullptr && !horizon.orders(planes[Cells::Written][index], own)) ||
      !horizon.isAlike(one, own) || !horizon.isAlike(other, own))
    return false;
  if (horizon.orders(one, own)) {
    planes[Cells::First][index] = own;
    return true;
  }
  if (planes[Cells::Second] == nullptr || horizon.seesFurther)
    return false;
  if (horizon.orders(other, own) || horizon.distance(one, own) > horizon.distance(one, other))
    planes[Cells::Second][index] = own;
  return true;
}

/// A bit for each group of so many lanes, if each is active or inactive as a whole.
std::optional<LaneMask> wholeGroupsOf(LaneMask lanes, unsigned size) {
  const LaneMask whole = (1U << size) - 1;
  if (lanes == ~LaneMask{0})
    return lanes >> (probe::lanes - probe::lanes / size);
  LaneMask groups = 0;
  for (unsigned group = 0; lanes != 0; ++group, lanes >>= size) {
    if ((lanes & whole) != 0 && (lanes & whole) != whole)
      return std::nullopt;
    groups |= (lanes & 1) << group;
  }
  return groups;
}

Rows planesOf(Cells &cells, bool isWrite, Slabs &slabs) {
  cells.make(isWrite ? Cells::Written : Cells::First, slabs);
  return {cells.find(Cells::Written), cells.find(Cells::First), cells.find(Cells::Second)};
}

} // namespace

void Races::keep(Cells &cells, std::size_t index, Record own, const Horizon &horizon) {
  const AccessClass kind = record::classOf(own);
  const auto isOrdered = [&](Record earlier) {
    return horizon.orders(earlier, own) || (horizon.seesFurther && order.orders(earlier, own));
  };
  // An access stands for an earlier one only if it conflicts with all that the earlier would.
  const auto standsFor = [&](Record earlier) {
    return horizon.isAlike(earlier, own) ||
           (record::classOf(earlier) == FlagRead && kind != Signal);
  };
  Record &one = cells.make(Cells::First, slabs)[index];
  if (standsFor(one) && isOrdered(one)) {
    one = own;
    return;
  }
  Record &other = cells.make(Cells::Second, slabs)[index];
  if (other == own)
    return;
  if (isOrdered(other) && (standsFor(other) || !isOrdered(one) || writes(kind)))
    other = own;
  else if (isOrdered(one))
    one = own;
  else if (horizon.distance(one, own) > horizon.distance(one, other) ||
           (kind == Read && record::classOf(other) == FlagRead))
    other = own;
}

bool Races::check(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes, Record own,
                  const IsSameValue *isSameValue) {
  const Horizon horizon = order.horizon(record::threadOf(own) / probe::lanes, isShared(view));
  const std::size_t begin = view.origin + offset;
  Record reported = 0;
  for (std::size_t at = begin; at < begin + bytes;) {
    Cells &cells = view.ledger->cellsAt(at, begin | bytes, slabs);
    const std::size_t index = at % Ledger::pageBytes >> cells.shift;
    std::array<Record, 3> found{};
    for (const auto plane : {Cells::Written, Cells::First, Cells::Second}) {
      if (Record *records = cells.find(plane))
        found[plane] = records[index];
      if (horizon.isVoid(found[plane]))
        found[plane] = 0;
      // A volatile write to a word that others watch sets a flag.
      const AccessClass other = record::classOf(found[plane]);
      if ((record::classOf(own) == VolatileWrite && other == FlagRead) ||
          (record::classOf(own) == Signal && isAtomic(other)))
        own = record::withClass(own, Atomic);
    }

    const AccessClass kind = record::classOf(own);
    bool isOneOfMany = false;
    for (const Record earlier : found) {
      const AccessClass other = record::classOf(earlier);
      const Conflict pair{earlier, own, &view, at - view.origin};
      if (horizon.orders(earlier, own) || !conflict(other, kind, (earlier ^ own) < horizon.span) ||
          order.orders(earlier, own) || order.locksOrder(pair))
        continue;
      const bool areStores = writes(kind) && writes(other) && !isAtomic(kind) && !isAtomic(other);
      if (areStores && isSameValue == nullptr)
        return false;
      const bool isMild = areStores && (*isSameValue)(earlier);
      isOneOfMany |= isMild;
      if ((!isMild || findsSameValues) && std::exchange(reported, earlier) != earlier)
        findings.race(pair, isMild ? Findings::Race::SameValue : Findings::Race::Unordered);
    }

    if (writes(kind) && !isAtomic(kind) && !isOneOfMany) {
      cells.make(Cells::Written, slabs)[index] = own;
    } else {
      keep(cells, index, own, horizon);
    }
    at += std::size_t{1} << cells.shift;
  }
  return true;
}

bool Races::enterRow(Ledger &ledger, std::size_t begin, std::size_t bytes, LaneMask lanes,
                     Record own, const Horizon &horizon) {
  const unsigned firstLane = std::countr_zero(lanes);
  const std::size_t first = begin + firstLane * bytes;
  if ((first ^ (begin + std::bit_width(lanes) * bytes - 1)) >= Ledger::pageBytes)
    return false;
  Cells *found = nullptr;
  if (const unsigned parts = Ledger::packedBytes / bytes;
      parts > 1 && begin % Ledger::packedBytes == 0 && std::has_single_bit(bytes)) {
    const std::optional<LaneMask> groups = wholeGroupsOf(lanes, parts);
    found = groups ? ledger.packedCellsAt(first, bytes, slabs) : nullptr;
    lanes = found != nullptr ? *groups : lanes;
  }
  Cells &cells = found != nullptr ? *found : ledger.cellsAt(first, first | bytes, slabs);
  if (bytes << cells.packShift != std::size_t{1} << cells.shift)
    return false;
  const bool isWrite = record::classOf(own) == Write;
  for (;; cells.make(Cells::Second, slabs)) {
    Rows rows = planesOf(cells, isWrite, slabs);
    // Lane 0's cell may lie before the plane, where a pointer must not go by arithmetic.
    const std::uintptr_t distance =
        ((first % Ledger::pageBytes >> cells.shift) - (firstLane >> cells.packShift)) *
        sizeof(Record);
    for (Record *&row : rows)
      if (row != nullptr)
        row = reinterpret_cast<Record *>(reinterpret_cast<std::uintptr_t>(row) + distance);
    const Entry entry = isWrite ? enterWrites(rows, lanes, {own, cells.packShift}, horizon)
                                : enterOthers(rows, lanes, {own, cells.packShift}, horizon);
    if (entry != Entry::NeedsSecond)
      return entry == Entry::Made;
  }
}

template <bool isWrite>
bool Races::enterEach(const Lanes &lanes, const CheckedView &view, std::size_t bytes, Record own,
                      const Horizon &shared) {
  const Horizon horizon = shared;
  constexpr std::size_t noPage = SIZE_MAX;
  std::size_t page = noPage;
  unsigned shift = 0;
  Rows planes{};
  for (LaneMask left = lanes.threads.mask; left != 0; left &= left - 1) {
    const unsigned lane = std::countr_zero(left);
    const std::size_t begin = view.origin + lanes.offsetOf(lane);
    if (begin / Ledger::pageBytes != page || begin % (std::size_t{1} << shift) != 0) {
      Cells &cells = view.ledger->cellsAt(begin, begin | bytes, slabs);
      page = begin / Ledger::pageBytes;
      shift = cells.shift;
      planes = planesOf(cells, isWrite, slabs);
    }
    const Record access = own + lane * record::oneThread;
    const std::size_t inPage = begin % Ledger::pageBytes;
    bool isEntered = inPage + bytes <= Ledger::pageBytes;
    for (std::size_t index = inPage >> shift; isEntered && index < (inPage + bytes) >> shift;
         ++index)
      isEntered = isWrite ? enterWrite(planes, index, access, horizon)
                          : enterOther(planes, index, access, horizon);
    if (isEntered)
      continue;
    if (!check(view, begin - view.origin, bytes, access, nullptr))
      return false;
    page = noPage;
  }
  return true;
}

bool Races::enter(const Lanes &lanes, const CheckedView &view, AccessClass kind,
                  std::size_t bytes) {
  if (view.ledger == nullptr)
    return true;
  if (!isShared(view))
    trails.follow(lanes, view, accessOf(kind), bytes);
  if (!view.ledger->mayBeWritten || order.isExhausted() || lanes.site() >= record::maxSites)
    return true;

  const Horizon horizon = order.horizon(lanes.warp(), isShared(view));
  const Record own = order.recordOf(lanes.threads.first, kind, lanes.site());
  Lanes rest = lanes;
  LaneMask &left = rest.threads.mask;
  if ((kind == BlockAtomic || kind == BlockFlagRead) && !isShared(view)) {
    lanes.forEach([&](unsigned lane, unsigned) {
      check(view, lanes.offsetOf(lane), bytes, own + lane * record::oneThread, nullptr);
    });
    return true;
  }

  const auto tryRow = [&](LaneMask row) {
    const unsigned lane = std::countr_zero(row);
    if (enterRow(*view.ledger, view.origin + lanes.offsetOf(lane) - lane * bytes, bytes, row, own,
                 horizon))
      left &= ~row;
  };
  constexpr int leastInRow = 4;
  if (lanes.call.stride == 0 && kind != Write) {
    // Two lanes stand for all that access one word.
    left = (left & -left) | std::bit_floor(left);
  } else if (std::popcount(left) >= leastInRow &&
             lanes.call.stride == static_cast<std::int32_t>(bytes)) {
    tryRow(left);
  } else if (std::popcount(left) >= leastInRow && lanes.call.stride == probe::Call::scattered) {
    const LaneMask neighbours = findNeighbours(lanes.operands.offsets, bytes);
    if (std::popcount(~neighbours) <= static_cast<int>(probe::lanes) / leastInRow)
      forEachLane(~neighbours, [&](unsigned lane) {
        const unsigned count = 1 + std::countr_one(std::uint64_t{neighbours} >> (lane + 1));
        if (const LaneMask row = left & ((std::uint64_t{1} << count) - 1) << lane)
          tryRow(row);
      });
  }
  if (left == 0)
    return true;
  return kind == Write ? enterEach<true>(rest, view, bytes, own, horizon)
                       : enterEach<false>(rest, view, bytes, own, horizon);
}

bool Races::enter(const Lanes &lanes) {
  const probe::Site &site = sites[lanes.site()];
  if (lanes.view != nullptr)
    return enter(lanes, CheckedView::of(lanes.view), classOf(site), site.bytes);
  for (LaneMask left = lanes.threads.mask; left != 0;) {
    Lanes group = lanes;
    group.view = lanes.viewOf(std::countr_zero(left));
    group.threads.mask = 0;
    forEachLane(left, [&](unsigned lane) {
      group.threads.mask |= lanes.viewOf(lane) == group.view ? LaneMask{1} << lane : 0;
    });
    left &= ~group.threads.mask;
    if (!enter(group, CheckedView::of(group.view), classOf(site), site.bytes))
      return false;
  }
  return true;
}

void Races::access(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes,
                   unsigned thread, AccessClass kind, std::uint32_t site,
                   const IsSameValue &isSameValue) {
  if (view.ledger == nullptr)
    return;
  if (!isShared(view))
    trails.follow(site, *view.ledger, accessOf(kind),
                  {view.origin + offset, view.origin + offset + bytes});
  if (view.ledger->mayBeWritten && !order.isExhausted() && site < record::maxSites)
    check(view, offset, bytes, order.recordOf(thread, kind, site), &isSameValue);
}

} // namespace heddle::check
