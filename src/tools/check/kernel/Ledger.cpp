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
    if (page.cells.compare_exchange_strong(coarse, &fine, std::memory_order_acq_rel))
      return fine;
  }
  return *coarse;
}

void Ledger::markPage(Page &page, Access access) {
  const auto index = static_cast<std::size_t>(access);
  if (page.bits[index].load(std::memory_order_relaxed) != &wholePage &&
      page.bits[index].exchange(&wholePage) != &wholePage)
    ++wholePages[index];
}

void Ledger::addToWord(Page &page, Access access, std::size_t word, std::uint64_t bytes,
                       Slabs &slabs) {
  const auto index = static_cast<std::size_t>(access);
  const std::size_t words = unitsAt(word * wordBits, pageBytes, wordBits);
  Bits *bits = page.bits[index].load(std::memory_order_acquire);
  if (bits == nullptr)
    bits = install(page.bits[index], slabs.take<Bits>(words));
  if (bits == &wholePage)
    return;
  const std::uint64_t before = bits[word % pageWords].fetch_or(bytes, std::memory_order_relaxed);
  const std::uint64_t all = ~std::uint64_t{0} >> (wordBits - std::min(wordBits, size - word * wordBits));
  if (before != all && (before | bytes) == all && ++page.fullWords[index] == words)
    markPage(page, access);
}

void Ledger::mark(Access access, std::size_t begin, std::size_t end, Slabs &slabs) {
  while (begin < end) {
    if (begin % pageBytes == 0 && end >= std::min(begin + pageBytes, size)) {
      markPage(pageAt(begin, slabs), access);
      begin += pageBytes;
    } else {
      const std::size_t count = std::min(end - begin, wordBits - begin % wordBits);
      markWord(access, begin / wordBits, ~std::uint64_t{0} >> (wordBits - count) << begin % wordBits, slabs);
      begin += count;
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
    if (table == nullptr ||
        table[begin % tableBytes / pageBytes].bits[index].load(std::memory_order_relaxed) != &wholePage)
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
