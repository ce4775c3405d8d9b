// What one launch has done to one object: the bytes that it accessed, and for each *cell* of them a
// few accesses that stand for all. It is kept by the page, and only for pages that are touched.
//
// Workers share it with no lock. Each record is a whole access that really took place, so where two
// write one at once a race may go unseen, but none is made up.

#pragma once

#include "tools/check/Footprint.h"
#include "tools/check/kernel/Record.h"
#include "tools/check/kernel/Slabs.h"

#include <atomic>

namespace heddle::check {

class Ledger {
public:
  static constexpr std::size_t pageBytes = ByteSet::pageBytes;
  static constexpr unsigned maxCellShift = 4;
  static constexpr std::size_t packedBytes = 4;
  static constexpr std::size_t wordBits = 64;

  /// A page's cells are as large as its accesses allow.
  struct Cells {
    /// The last write that is not atomic, and two other accesses. Null until there is one.
    enum Plane : std::uint8_t { Written, First, Second };

    std::array<std::atomic<Record *>, 3> planes;
    std::uint32_t count;
    std::uint8_t shift;
    /// Of 2^packShift parts of a cell, the first is the recorded thread's, the next the following
    /// thread's, and so on. So rows of bytes take no more room than rows of words.
    std::uint8_t packShift;

    [[nodiscard]] Record *find(Plane plane) const {
      return planes[plane].load(std::memory_order_acquire);
    }
    Record *make(Plane plane, Slabs &slabs) {
      Record *known = find(plane);
      return known != nullptr ? known : add(plane, slabs);
    }
    Record *add(Plane plane, Slabs &slabs);
  };

  explicit Ledger(std::size_t size) : size(size), directory(size / tableBytes + 1) {}

  /// Those of the page at `offset`, with a size that divides `edges`.
  Cells &cellsAt(std::size_t offset, std::size_t edges, Slabs &slabs) {
    Page &page = pageAt(offset, slabs);
    Cells *cells = page.cells.load(std::memory_order_acquire);
    if (cells != nullptr && cells->packShift == 0 && edges % (1U << cells->shift) == 0) [[likely]]
      return *cells;
    return refine(page, offset, edges, slabs);
  }

  /// Words in parts of `bytes`; null if the page has cells of another kind.
  Cells *packedCellsAt(std::size_t offset, std::size_t bytes, Slabs &slabs);

  void mark(Access access, std::size_t begin, std::size_t end, Slabs &slabs);
  /// For the bytes from `word * wordBits` on.
  void markWord(Access access, std::size_t word, std::uint64_t bytes, Slabs &slabs);
  /// It may say no where the answer is yes.
  [[nodiscard]] bool isMarkedWhole(Access access, std::size_t begin, std::size_t end) const;
  /// Once no block runs.
  [[nodiscard]] ByteSet marked(Access access) const;

  /// If not, it needs no cells.
  bool mayBeWritten = false;

private:
  using Bits = std::atomic<std::uint64_t>;
  static constexpr std::size_t tableBytes = 512 * pageBytes;
  static constexpr std::size_t pageWords = pageBytes / wordBits;
  /// Stands for the bits of a page that has been accessed whole.
  static inline Bits wholePage;

  struct Page {
    std::atomic<Cells *> cells;
    std::array<std::atomic<Bits *>, 3> bits;            ///< For each Access.
    std::array<std::atomic<std::uint8_t>, 3> fullWords; ///< Roughly.
  };

  Page &pageAt(std::size_t offset, Slabs &slabs) {
    Page *table = directory[offset / tableBytes].load(std::memory_order_acquire);
    if (table == nullptr) [[unlikely]]
      table = makeTable(offset, slabs);
    return table[offset % tableBytes / pageBytes];
  }
  /// How many units of the piece at `offset` the object reaches into.
  [[nodiscard]] std::size_t unitsAt(std::size_t offset, std::size_t piece, std::size_t unit) const {
    return (std::min(piece, size - offset / piece * piece) + unit - 1) / unit;
  }
  /// Null if the page is marked whole.
  Bits *bitsOf(Page &page, Access access, std::size_t offset, Slabs &slabs) const;
  /// Returns whether the word has become full.
  bool addToWord(Bits *bits, std::size_t word, std::uint64_t bytes) const;
  void countFullWords(Page &page, Access access, std::size_t offset, const Bits *bits,
                      unsigned more);
  [[nodiscard]] std::uint64_t fullWord(std::size_t word) const {
    return ~std::uint64_t{0} >> (wordBits - std::min(wordBits, size - word * wordBits));
  }
  void markPage(Page &page, Access access);
  Page *makeTable(std::size_t offset, Slabs &slabs);
  Cells &refine(Page &page, std::size_t offset, std::size_t edges, Slabs &slabs) const;

  const std::size_t size;
  std::vector<std::atomic<Page *>> directory;
  std::array<std::atomic<std::size_t>, 3> wholePages{};
};

} // namespace heddle::check
