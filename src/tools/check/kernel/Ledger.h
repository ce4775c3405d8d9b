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

  /// A page's cells are as large as its accesses allow.
  struct Cells {
    /// The last write that is not atomic, and two other accesses. Null until there is one.
    enum Plane : std::uint8_t { Written, First, Second };

    std::array<std::atomic<Record *>, 3> planes;
    std::uint32_t count;
    std::uint8_t shift;
    std::atomic<bool> isMixed; ///< The other accesses are not all plain reads.

    [[nodiscard]] Record *find(Plane plane) const {
      return planes[plane].load(std::memory_order_acquire);
    }
    Record *make(Plane plane, Slabs &slabs);
  };

  explicit Ledger(std::size_t size) : size(size), directory(size / tableBytes + 1) {}

  /// Those of the page at `offset`, with a size that divides `edges`.
  Cells &cellsAt(std::size_t offset, std::size_t edges, Slabs &slabs) {
    Page &page = pageAt(offset, slabs);
    Cells *cells = page.cells.load(std::memory_order_acquire);
    if (cells != nullptr && edges % (1U << cells->shift) == 0) [[likely]]
      return *cells;
    return refine(page, offset, edges, slabs);
  }

  void mark(Access access, std::size_t begin, std::size_t end, Slabs &slabs);
  /// Once no block runs.
  [[nodiscard]] ByteSet marked(Access access) const;

  /// If not, it needs no cells.
  bool mayBeWritten = false;

private:
  using Bits = std::atomic<std::uint64_t>;
  static constexpr std::size_t tableBytes = 512 * pageBytes;

  struct Page {
    std::atomic<Cells *> cells;
    std::array<std::atomic<Bits *>, 3> bits; ///< For each Access.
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
  Page *makeTable(std::size_t offset, Slabs &slabs);
  Cells &refine(Page &page, std::size_t offset, std::size_t edges, Slabs &slabs) const;

  const std::size_t size;
  std::vector<std::atomic<Page *>> directory;
};

} // namespace heddle::check
