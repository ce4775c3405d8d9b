#include "tools/check/kernel/Ledger.h"

namespace heddle::check {
namespace {

constexpr std::size_t wordBits = 64;
constexpr std::size_t maxRunsInPage = 16;

/// Stands for the bits of a page that has been accessed whole.
std::atomic<std::uint64_t> wholePage;

template <typename Item>
Item *install(std::atomic<Item *> &place, Item *fresh) {
  Item *found = nullptr;
  return place.compare_exchange_strong(found, fresh, std::memory_order_acq_rel) ? fresh : found;
}

void addRun(ByteSet &set, std::size_t begin, std::size_t end) {
  if (!set.runs.empty() && set.runs.back().end == begin)
    set.runs.back().end = end;
  else
    set.runs.push_back({begin, end});
}

void addPage(ByteSet &set, std::size_t start, std::span<const std::atomic<std::uint64_t>> bits) {
  std::array<std::uint64_t, ByteSet::pageBytes / wordBits> words{};
  std::size_t runs = 0;
  std::uint64_t carry = 0;
  for (std::size_t index = 0; index < bits.size(); ++index) {
    const std::uint64_t word = words[index] = bits[index].load(std::memory_order_relaxed);
    runs += std::popcount(word & ~(word << 1 | carry));
    carry = word >> (wordBits - 1);
  }
  if (runs > maxRunsInPage) {
    set.pages.emplace_hint(set.pages.end(), start / ByteSet::pageBytes, words);
    return;
  }
  for (std::uint64_t word : words) {
    while (word != 0) {
      const unsigned first = std::countr_zero(word);
      addRun(set, start + first, start + first + std::countr_one(word >> first));
      word &= word + (std::uint64_t{1} << first);
    }
    start += wordBits;
  }
}

} // namespace

Record *Ledger::Cells::make(Plane plane, Slabs &slabs) {
  Record *known = find(plane);
  return known != nullptr ? known : install(planes[plane], slabs.take<Record>(count));
}

Ledger::Page *Ledger::makeTable(std::size_t offset, Slabs &slabs) {
  return install(directory[offset / tableBytes],
                 slabs.take<Page>(unitsAt(offset, tableBytes, pageBytes)));
}

Ledger::Cells &Ledger::refine(Page &page, std::size_t offset, std::size_t edges,
                              Slabs &slabs) const {
  const unsigned shift = std::countr_zero(edges | 1U << maxCellShift);
  Cells *coarse = page.cells.load(std::memory_order_acquire);
  while (coarse == nullptr || coarse->shift > shift) {
    Cells &fine = *slabs.take<Cells>(1);
    fine.shift = shift;
    fine.count = unitsAt(offset, pageBytes, 1U << shift);
    for (const auto plane : {Cells::Written, Cells::First, Cells::Second}) {
      const Record *old = coarse != nullptr ? coarse->find(plane) : nullptr;
      Record *copy = old != nullptr ? fine.make(plane, slabs) : nullptr;
      for (std::size_t index = 0; copy != nullptr && index < fine.count; ++index)
        copy[index] = old[index >> (coarse->shift - shift)];
    }
    fine.isMixed = coarse != nullptr && coarse->isMixed;
    if (page.cells.compare_exchange_strong(coarse, &fine, std::memory_order_acq_rel))
      return fine;
  }
  return *coarse;
}

void Ledger::mark(Access access, std::size_t begin, std::size_t end, Slabs &slabs) {
  while (begin < end) {
    const std::size_t start = begin / pageBytes * pageBytes;
    const std::size_t stop = std::min(end, start + pageBytes);
    std::atomic<Bits *> &place = pageAt(begin, slabs).bits[static_cast<std::size_t>(access)];
    Bits *bits = place.load(std::memory_order_acquire);
    if (bits != &wholePage && stop - begin == pageBytes) {
      place.store(&wholePage, std::memory_order_release);
    } else if (bits == nullptr) {
      install(place, slabs.take<Bits>(unitsAt(begin, pageBytes, wordBits)));
      continue;
    } else if (bits != &wholePage) {
      for (; begin < stop; begin = (begin | (wordBits - 1)) + 1) {
        const std::size_t count = std::min(stop - begin, wordBits - begin % wordBits);
        const std::uint64_t mask = ~std::uint64_t{0} >> (wordBits - count) << begin % wordBits;
        Bits &word = bits[(begin - start) / wordBits];
        // A write would take the cache line from the other workers.
        if ((~word.load(std::memory_order_relaxed) & mask) == 0)
          continue;
        if (count == wordBits)
          word.store(mask, std::memory_order_relaxed);
        else
          word.fetch_or(mask, std::memory_order_relaxed);
      }
    }
    begin = stop;
  }
}

ByteSet Ledger::marked(Access access) const {
  ByteSet set;
  for (std::size_t first = 0; first < size; first += tableBytes) {
    const Page *table = directory[first / tableBytes];
    for (std::size_t index = 0; table != nullptr && index < unitsAt(first, tableBytes, pageBytes);
         ++index) {
      const std::size_t start = first + index * pageBytes;
      const Bits *bits = table[index].bits[static_cast<std::size_t>(access)];
      if (bits == &wholePage)
        addRun(set, start, start + pageBytes);
      else if (bits != nullptr)
        addPage(set, start, {bits, unitsAt(start, pageBytes, wordBits)});
    }
  }
  return set;
}

} // namespace heddle::check
