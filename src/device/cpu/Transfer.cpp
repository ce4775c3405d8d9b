#include "device/cpu/Transfer.h"

#include "device/cpu/Mapping.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

namespace heddle::device::cpu {
namespace {

/// About as long to copy as a sleeping worker takes to arrive.
constexpr std::size_t pieceBytes = 512 * kibibyte;
/// A copy of this size would leave little of itself in the cache that a core can reach.
constexpr std::size_t leastStreamedBytes = 32 * mebibyte;

Pitch densePitch(const Extent &extent) { return {extent.bytes, extent.bytes * extent.rows}; }

bool isDense(const Extent &extent, const Pitch &pitch) {
  const Pitch dense = densePitch(extent);
  return (extent.rows == 1 || pitch.row == dense.row) &&
         (extent.slices == 1 || pitch.slice == dense.slice);
}

/// Consecutive bytes within one row of a box.
struct Run {
  std::size_t column, row, slice, bytes;

  [[nodiscard]] std::size_t offset(const Pitch &pitch) const {
    return slice * pitch.slice + row * pitch.row + column;
  }
};

/// Visits the bytes from `first` to `last` of a box, counted as if it were dense.
void forEachRun(const Extent &extent, std::size_t first, std::size_t last, const auto &visit) {
  const std::size_t line = first / extent.bytes;
  Run run{first % extent.bytes, line % extent.rows, line / extent.rows, 0};
  for (; first < last; first += run.bytes) {
    run.bytes = std::min(extent.bytes - run.column, last - first);
    visit(run);
    run.column = 0;
    if (++run.row == extent.rows) {
      run.row = 0;
      ++run.slice;
    }
  }
}

void moveBytes(std::byte *to, const std::byte *from, std::size_t bytes) {
  std::memmove(to, from, bytes);
}

/// Writes whole cache lines past the cache, which saves reading them first. The C library would
/// too, but it sees only pieces. The ranges must not overlap.
void streamBytes(std::byte *to, const std::byte *from, std::size_t bytes) {
  using Line [[gnu::vector_size(64), gnu::may_alias]] = std::uint64_t;
  std::size_t done = std::min<std::size_t>(alignUp(to, sizeof(Line)) - to, bytes);
  std::memcpy(to, from, done);
  for (Line line; bytes - done >= sizeof line; done += sizeof line) {
    std::memcpy(&line, from + done, sizeof line);
    __builtin_nontemporal_store(line, reinterpret_cast<Line *>(to + done));
  }
  std::memcpy(to + done, from + done, bytes - done);
}

void copyPart(const Copy &copy, std::size_t first, std::size_t last, const auto &copyBytes) {
  forEachRun(copy.extent, first, last, [&](const Run &run) {
    copyBytes(static_cast<std::byte *>(copy.destination) + run.offset(copy.destinationPitch),
              static_cast<const std::byte *>(copy.source) + run.offset(copy.sourcePitch),
              run.bytes);
  });
}

Copy joinRows(Copy copy) {
  if (isDense(copy.extent, copy.destinationPitch) && isDense(copy.extent, copy.sourcePitch))
    copy.extent = {volumeOf(copy.extent)};
  return copy;
}

class TransferJob : public Job {
public:
  std::size_t demand(unsigned /*working*/) const final {
    const std::size_t taken = std::min(next.load(std::memory_order_relaxed), totalBytes);
    return (totalBytes - taken + step - 1) / step;
  }

  Outcome work(Seat & /*seat*/) noexcept final {
    for (std::size_t first; (first = next.fetch_add(step, std::memory_order_relaxed)) < totalBytes;)
      transfer(first, std::min(first + step, totalBytes));
    return Outcome::Drained;
  }

  bool catchesFaults() const final { return false; }

protected:
  TransferJob(const Extent &extent, std::size_t step) : totalBytes(volumeOf(extent)), step(step) {}
  virtual void transfer(std::size_t first, std::size_t last) const = 0;

private:
  std::size_t totalBytes;
  std::size_t step;
  std::atomic<std::size_t> next = 0;
};

/// The APIs leave overlapping copies undefined, but programs shift arrays with them.
bool overlaps(const Copy &copy) {
  const std::size_t bytes = volumeOf(copy.extent);
  return contains({static_cast<const std::byte *>(copy.source), bytes}, copy.destination) ||
         contains({static_cast<const std::byte *>(copy.destination), bytes}, copy.source);
}

class CopyJob final : public TransferJob {
public:
  explicit CopyJob(const Copy &request)
      : TransferJob(request.extent, overlaps(request) ? volumeOf(request.extent) : pieceBytes),
        copy(request) {
    if (copy.captureSource) {
      captured.resize(volumeOf(copy.extent));
      copyNow(
          {captured.data(), copy.source, copy.extent, densePitch(copy.extent), copy.sourcePitch});
      copy.source = captured.data();
      copy.sourcePitch = densePitch(copy.extent);
    }
    copy = joinRows(copy);
  }

  std::size_t heldBytes() const override { return captured.size(); }

private:
  void transfer(std::size_t first, std::size_t last) const override {
    const bool streams = volumeOf(copy.extent) >= leastStreamedBytes &&
                         copy.extent.bytes >= kibibyte && !overlaps(copy);
    copyPart(copy, first, last, streams ? streamBytes : moveBytes);
  }

  Copy copy;
  std::vector<std::byte> captured;
};

class FillJob final : public TransferJob {
public:
  explicit FillJob(const Fill &fill)
      : TransferJob(fill.extent, roundUp(pieceBytes, fill.pattern.size())),
        destination(static_cast<std::byte *>(fill.destination)),
        extent(isDense(fill.extent, fill.pitch) ? Extent{volumeOf(fill.extent)} : fill.extent),
        pitch(fill.pitch), value(fill.pattern[0]) {
    if (std::ranges::all_of(fill.pattern, [&](std::byte each) { return each == value; }))
      return;
    while (tile.size() < std::min(extent.bytes, 4 * kibibyte))
      tile.insert(tile.end(), fill.pattern.begin(), fill.pattern.end());
  }

  std::size_t heldBytes() const override { return tile.size(); }

private:
  void transfer(std::size_t first, std::size_t last) const override {
    forEachRun(extent, first, last, [&](const Run &run) {
      std::byte *start = destination + run.offset(pitch);
      if (tile.empty()) {
        std::memset(start, std::to_integer<int>(value), run.bytes);
        return;
      }
      for (std::size_t done = 0; done < run.bytes; done += tile.size())
        std::memcpy(start + done, tile.data(), std::min(tile.size(), run.bytes - done));
    });
  }

  std::byte *destination;
  Extent extent;
  Pitch pitch;
  std::byte value;
  std::vector<std::byte> tile; ///< The pattern, repeated. Empty if every byte is `value`.
};

} // namespace

std::unique_ptr<Job> makeCopyJob(const Copy &copy) { return std::make_unique<CopyJob>(copy); }

std::unique_ptr<Job> makeFillJob(const Fill &fill) { return std::make_unique<FillJob>(fill); }

void copyNow(const Copy &copy) { copyPart(joinRows(copy), 0, volumeOf(copy.extent), moveBytes); }

} // namespace heddle::device::cpu
