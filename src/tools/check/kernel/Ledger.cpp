#include "tools/check/kernel/Ledger.h"

namespace heddle::check {
namespace {

constexpr std::size_t wordBits = Ledger::wordBits;
constexpr std::size_t maxRunsInPage = 16;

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

Record *Ledger::Cells::add(Plane plane, Slabs &slabs) {
  return install(planes[plane], slabs.take<Record>(count));
}

Ledger::Page *Ledger::makeTable(std::size_t offset, Slabs &slabs) {
  return install(directory[offset / tableBytes],
                 slabs.take<Page>(unitsAt(offset, tableBytes, pageBytes)));
}

Ledger::Cells &Ledger::refine(Page &page, std::size_t offset, std::size_t edges,
                              Slabs &slabs) const {
  const unsigned wanted = std::countr_zero(edges | 1U << maxCellShift);
  Cells *coarse = page.cells.load(std::memory_order_acquire);
  while (coarse == nullptr || coarse->shift > wanted || coarse->packShift != 0) {
    const unsigned partShift = coarse != nullptr ? coarse->shift - coarse->packShift : wanted;
    Cells &fine = *slabs.take<Cells>(1);
    fine.shift = std::min(wanted, partShift);
    fine.count = unitsAt(offset, pageBytes, 1U << fine.shift);
    for (const auto plane : {Cells::Written, Cells::First, Cells::Second}) {
      const Record *old = coarse != nullptr ? coarse->find(plane) : nullptr;
      Record *copy = old != nullptr ? fine.make(plane, slabs) : nullptr;
      for (std::size_t index = 0; copy != nullptr && index < fine.count; ++index) {
        const std::size_t part = index >> (partShift - fine.shift);
        if (const Record whole = old[part >> coarse->packShift])
          copy[index] = whole + part % (1U << coarse->packShift) * record::oneThread;
      }
    }
    if (page.cells.compare_exchange_strong(coarse, &fine, std::memory_order_acq_rel))
      return fine;
  }
  return *coarse;
}

Ledger::Cells *Ledger::packedCellsAt(std::size_t offset, std::size_t bytes, Slabs &slabs) {
  const unsigned packShift = std::countr_zero(packedBytes / bytes);
  Page &page = pageAt(offset, slabs);
  Cells *cells = page.cells.load(std::memory_order_acquire);
  if (cells == nullptr) {
    cells = slabs.take<Cells>(1);
    cells->count = unitsAt(offset, pageBytes, packedBytes);
    cells->shift = std::countr_zero(packedBytes);
    cells->packShift = packShift;
    cells = install(page.cells, cells);
  }
  return cells->packShift == packShift ? cells : nullptr;
}

void Ledger::markPage(Page &page, Access access) {
  const auto index = static_cast<std::size_t>(access);
  if (page.bits[index].load(std::memory_order_relaxed) != &wholePage &&
      page.bits[index].exchange(&wholePage) != &wholePage)
    ++wholePages[index];
}

Ledger::Bits *Ledger::bitsOf(Page &page, Access access, std::size_t offset, Slabs &slabs) const {
  std::atomic<Bits *> &place = page.bits[static_cast<std::size_t>(access)];
  Bits *bits = place.load(std::memory_order_acquire);
  if (bits == nullptr)
    bits = install(place, slabs.take<Bits>(unitsAt(offset, pageBytes, wordBits)));
  return bits == &wholePage ? nullptr : bits;
}

bool Ledger::addToWord(Bits *bits, std::size_t word, std::uint64_t bytes) const {
  Bits &place = bits[word % pageWords];
  const std::uint64_t before = place.load(std::memory_order_relaxed);
  // A write would take the cache line from the other workers.
  if ((before | bytes) == before)
    return false;
  const bool fills = (before | bytes) == fullWord(word);
  if (fills)
    place.store(before | bytes, std::memory_order_relaxed);
  else
    place.fetch_or(bytes, std::memory_order_relaxed);
  return fills;
}

void Ledger::countFullWords(Page &page, Access access, std::size_t offset, const Bits *bits,
                            unsigned more) {
  std::atomic<std::uint8_t> &count = page.fullWords[static_cast<std::size_t>(access)];
  const std::size_t words = unitsAt(offset, pageBytes, wordBits);
  const std::size_t total =
      std::min<std::size_t>(words, count.load(std::memory_order_relaxed) + more);
  count.store(total, std::memory_order_relaxed);
  if (total < words)
    return;
  for (std::size_t index = 0; index < words; ++index)
    if (bits[index].load(std::memory_order_relaxed) !=
        fullWord(offset / pageBytes * pageWords + index))
      return;
  markPage(page, access);
}

void Ledger::markWord(Access access, std::size_t word, std::uint64_t bytes, Slabs &slabs) {
  const std::size_t offset = word * wordBits;
  Page &page = pageAt(offset, slabs);
  if (Bits *bits = bitsOf(page, access, offset, slabs);
      bits != nullptr && addToWord(bits, word, bytes))
    countFullWords(page, access, offset, bits, 1);
}

void Ledger::mark(Access access, std::size_t begin, std::size_t end, Slabs &slabs) {
  for (std::size_t stop = 0; begin < end; begin = stop) {
    const std::size_t pageEnd = std::min((begin | (pageBytes - 1)) + 1, size);
    stop = std::min(end, pageEnd);
    Page &page = pageAt(begin, slabs);
    if (begin % pageBytes == 0 && stop == pageEnd) {
      markPage(page, access);
    } else if (Bits *bits = bitsOf(page, access, begin, slabs)) {
      unsigned filled = 0;
      for (std::size_t at = begin, count = 0; at < stop; at += count) {
        count = std::min(stop - at, wordBits - at % wordBits);
        filled +=
            addToWord(bits, at / wordBits, ~std::uint64_t{0} >> (wordBits - count) << at % wordBits)
                ? 1
                : 0;
      }
      if (filled != 0)
        countFullWords(page, access, begin, bits, filled);
    }
  }
}

bool Ledger::isMarkedWhole(Access access, std::size_t begin, std::size_t end) const {
  constexpr std::size_t maxPagesTested = 8;
  const auto index = static_cast<std::size_t>(access);
  if (end - begin > maxPagesTested * pageBytes)
    return wholePages[index].load(std::memory_order_relaxed) * pageBytes >= size;
  for (begin -= begin % pageBytes; begin < end; begin += pageBytes) {
    const Page *table = directory[begin / tableBytes].load(std::memory_order_acquire);
    if (table == nullptr || table[begin % tableBytes / pageBytes].bits[index].load(
                                std::memory_order_relaxed) != &wholePage)
      return false;
  }
  return true;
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
        addRun(set, start, std::min(start + pageBytes, size));
      else if (bits != nullptr)
        addPage(set, start, {bits, unitsAt(start, pageBytes, wordBits)});
    }
  }
  return set;
}

} // namespace heddle::check
