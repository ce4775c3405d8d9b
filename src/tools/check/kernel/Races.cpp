#include "tools/check/kernel/Races.h"

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_CPU
#endif

namespace heddle::check {
namespace {

using Cells = Ledger::Cells;
using enum AccessClass;

// These serve a run of cells that neighbouring lanes access, 2^laneShift cells each.

Record recordAt(Record own, std::size_t index, unsigned laneShift) {
  return own + (index >> laneShift) * record::oneThread;
}

FOR_EACH_CPU bool ordersAll(const Record *earlier, std::size_t count, unsigned laneShift,
                            Record own, const Horizon &shared) {
  const Horizon horizon = shared;
  Record unordered = 0;
#pragma clang loop vectorize_width(8) interleave_count(1)
  for (std::size_t index = 0; index < count; ++index)
    unordered |= horizon.orders(earlier[index], recordAt(own, index, laneShift)) ? 0 : 1;
  return unordered == 0;
}

FOR_EACH_CPU void fill(Record *records, std::size_t count, unsigned laneShift, Record own) {
#pragma clang loop vectorize_width(8) interleave_count(1)
  for (std::size_t index = 0; index < count; ++index)
    records[index] = recordAt(own, index, laneShift);
}

FOR_EACH_CPU void keepReads(Record *__restrict first, Record *__restrict second, std::size_t count,
                            unsigned laneShift, Record own, const Horizon &shared) {
  const Horizon horizon = shared;
#pragma clang loop vectorize_width(8) interleave_count(1)
  for (std::size_t index = 0; index < count; ++index) {
    const Record read = recordAt(own, index, laneShift);
    const Record one = first[index];
    const Record other = second[index];
    if (horizon.orders(one, read))
      first[index] = read;
    else if (int{horizon.orders(other, read)} |
             int{horizon.distance(one, read) > horizon.distance(one, other)})
      second[index] = read;
  }
}

/// A bit for each lane whose offset is `bytes` past the lane before.
FOR_EACH_CPU LaneMask findNeighbours(const probe::Operands::Column &offsets, std::uint64_t bytes) {
  LaneMask neighbours = 0;
  std::uint64_t last = offsets[0];
#pragma clang loop vectorize_width(8)
  for (unsigned lane = 0; lane < probe::lanes; ++lane)
    neighbours |= offsets[lane] - std::exchange(last, offsets[lane]) == bytes ? 1U << lane : 0;
  return neighbours;
}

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

} // namespace

void Races::turn(std::uint32_t site, Ledger *ledger, Access access, ByteSet::Run run) {
  Trail &trail = trails[site];
  const auto widen = [](ByteSet::Run &hull, ByteSet::Run more) {
    hull = {std::min(hull.begin, more.begin), std::max(hull.end, more.end)};
  };
  if (trail.ledger != nullptr) {
    trail.ledger->mark(trail.access, trail.run.begin, trail.run.end, slabs);
    widen(trail.hull, trail.run);
  }
  if (trail.ledger != ledger || trail.access != access) {
    if (trail.ledger != nullptr)
      widen(traces.try_emplace({trail.ledger, site, trail.access}, trail.hull).first->second,
            trail.hull);
    trail = {ledger, access, run, run};
  }
  trail.run = run;
}

const Traces &Races::settle() {
  for (std::uint32_t site = 0; site < trails.size(); ++site)
    turn(site, nullptr, Access::Read, {});
  return traces;
}

void Races::keep(Cells &cells, std::size_t index, Record own, const Horizon &horizon) {
  const AccessClass kind = record::classOf(own);
  if (kind != Read && !cells.isMixed.load(std::memory_order_relaxed))
    cells.isMixed = true;
  const auto isOrdered = [&](Record earlier) {
    return horizon.orders(earlier, own) || (order.seesPastHorizon() && order.orders(earlier, own));
  };
  // An access stands for an earlier one only if it conflicts with all that the earlier would.
  const auto standsFor = [&](Record earlier) {
    const AccessClass other = record::classOf(earlier);
    return earlier == 0 || other == kind || (other == FlagRead && kind != Signal) ||
           (horizon.isShared && earlier - horizon.first >= horizon.span);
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
    std::array<Record *, 3> places{};
    std::array<Record, 3> found{};
    for (const auto plane : {Cells::Written, Cells::First, Cells::Second}) {
      if (Record *records = cells.find(plane))
        found[plane] = *(places[plane] = &records[index]);
      if (horizon.isShared && found[plane] - horizon.first >= horizon.span)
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
      for (const auto plane : {Cells::First, Cells::Second})
        if (found[plane] != 0 && (kind == Write || !isAtomic(record::classOf(found[plane]))))
          *places[plane] = 0;
    } else {
      keep(cells, index, own, horizon);
    }
    at += std::size_t{1} << cells.shift;
  }
  return true;
}

bool Races::tryReads(Cells &cells, std::size_t first, std::size_t count, unsigned laneShift,
                     Record own, const Horizon &horizon) {
  const Record *written = cells.find(Cells::Written);
  if (cells.isMixed.load(std::memory_order_relaxed) ||
      (written != nullptr && !ordersAll(written + first, count, laneShift, own, horizon)))
    return false;
  Record *reads = cells.make(Cells::First, slabs) + first;
  if (ordersAll(reads, count, laneShift, own, horizon))
    fill(reads, count, laneShift, own);
  else if (order.seesPastHorizon())
    return false;
  else
    keepReads(reads, cells.make(Cells::Second, slabs) + first, count, laneShift, own, horizon);
  return true;
}

bool Races::tryWrites(Cells &cells, std::size_t first, std::size_t count, unsigned laneShift,
                      Record own, const Horizon &horizon) {
  for (const auto plane : {Cells::Written, Cells::First, Cells::Second})
    if (const Record *records = cells.find(plane);
        records != nullptr && !ordersAll(records + first, count, laneShift, own, horizon))
      return false;
  fill(cells.make(Cells::Written, slabs) + first, count, laneShift, own);
  for (const auto plane : {Cells::First, Cells::Second})
    if (Record *records = cells.find(plane))
      std::fill_n(records + first, count, 0);
  return true;
}

template <bool isWrite>
bool Races::accessRun(const CheckedView &view, std::uint64_t offset, std::uint32_t site,
                      unsigned thread, unsigned count) {
  if (view.ledger == nullptr)
    return true;
  const std::size_t bytes = sites[site].bytes;
  std::size_t begin = view.origin + offset;
  if (!isShared(view))
    follow(site, *view.ledger, isWrite ? Access::Write : Access::Read, begin,
           begin + count * bytes);
  if (!view.ledger->mayBeWritten || order.isExhausted() || site >= record::maxSites)
    return true;

  const Horizon horizon = order.horizon(thread / probe::lanes, isShared(view));
  const unsigned byteShift = std::countr_zero(bytes);
  Record own = order.recordOf(thread, isWrite ? Write : Read, site);
  while (count != 0) {
    const std::size_t inPage = begin % Ledger::pageBytes;
    const unsigned lanes =
        std::has_single_bit(bytes)
            ? std::min<std::size_t>(count, (Ledger::pageBytes - inPage) >> byteShift)
            : 0;
    bool isDone = false;
    if (lanes != 0) {
      Cells &cells = view.ledger->cellsAt(begin, begin | bytes, slabs);
      const unsigned laneShift = byteShift - cells.shift;
      isDone = (this->*(isWrite ? &Races::tryWrites : &Races::tryReads))(
          cells, inPage >> cells.shift, std::size_t{lanes} << laneShift, laneShift, own, horizon);
    }
    const unsigned taken = std::max(lanes, 1U);
    for (unsigned lane = 0; !isDone && lane < taken; ++lane)
      if (!check(view, begin - view.origin + lane * bytes, bytes, own + lane * record::oneThread,
                 nullptr))
        return false;
    begin += taken * bytes;
    own += taken * record::oneThread;
    count -= taken;
  }
  return true;
}

template <bool isWrite>
bool Races::accessPlainly(const Lanes &lanes) {
  const std::uint32_t site = lanes.site();
  const std::int32_t bytes = sites[site].bytes;
  LaneMask left = lanes.threads.mask;
  LaneMask neighbours = 0;
  if (lanes.view != nullptr && lanes.call.stride == bytes) {
    neighbours = left;
  } else if (lanes.view != nullptr && lanes.call.stride == probe::Call::scattered) {
    neighbours = left & findNeighbours(lanes.operands.offsets, bytes);
  } else if (lanes.view != nullptr && lanes.call.stride == 0 && !isWrite) {
    // Two lanes stand for all that read one word, and one does if nobody writes it.
    const Ledger *ledger = CheckedView::of(lanes.view).ledger;
    left = (left & -left) | (ledger != nullptr && ledger->mayBeWritten ? std::bit_floor(left) : 0);
  }
  while (left != 0) {
    const unsigned lane = std::countr_zero(left);
    const unsigned count = 1 + std::countr_one(std::uint64_t{neighbours} >> (lane + 1));
    if (!accessRun<isWrite>(CheckedView::of(lanes.viewOf(lane)), lanes.offsetOf(lane), site,
                            lanes.threads.first + lane, count))
      return false;
    left &= static_cast<LaneMask>(~std::uint64_t{0} << (lane + count));
  }
  return true;
}

void Races::read(const Lanes &lanes) { accessPlainly<false>(lanes); }

bool Races::write(const Lanes &lanes) { return accessPlainly<true>(lanes); }

void Races::access(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes,
                   unsigned thread, AccessClass kind, std::uint32_t site,
                   const IsSameValue &isSameValue) {
  if (view.ledger == nullptr)
    return;
  if (!isShared(view))
    follow(site, *view.ledger, accessOf(kind), view.origin + offset, view.origin + offset + bytes);
  if (view.ledger->mayBeWritten && !order.isExhausted() && site < record::maxSites)
    check(view, offset, bytes, order.recordOf(thread, kind, site), &isSameValue);
}

} // namespace heddle::check
