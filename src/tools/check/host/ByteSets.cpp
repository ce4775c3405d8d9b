#include "tools/check/host/ByteSets.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::check {
namespace {

using Run = ByteSet::Run;
using Bits = decltype(ByteSet::pages)::mapped_type;

/// The first bit from `from` on that is `wanted`, or the number of bits.
std::size_t findBit(const Bits &bits, std::size_t from, bool wanted) {
  for (std::size_t index = from / 64; index < bits.size(); ++index) {
    std::uint64_t word = wanted ? bits[index] : ~bits[index];
    if (index == from / 64)
      word &= ~std::uint64_t{0} << (from % 64);
    if (word != 0)
      return (index * 64) + std::countr_zero(word);
  }
  return ByteSet::pageBytes;
}

std::optional<Run> raggedRunFrom(const ByteSet &set, std::size_t offset) {
  for (auto page = set.pages.lower_bound(offset / ByteSet::pageBytes); page != set.pages.end();
       ++page) {
    const std::size_t start = page->first * ByteSet::pageBytes;
    const std::size_t first = findBit(page->second, std::max(offset, start) - start, true);
    if (first != ByteSet::pageBytes)
      return Run{start + first, start + findBit(page->second, first, false)};
  }
  return std::nullopt;
}

} // namespace

std::size_t reachOf(const device::Extent &extent, const device::Pitch &pitch) {
  if (extent.bytes == 0 || extent.rows == 0 || extent.slices == 0)
    return 0;
  return ((extent.slices - 1) * pitch.slice) + ((extent.rows - 1) * pitch.row) + extent.bytes;
}

AddressSet AddressSet::ofBox(Address start, const device::Extent &extent,
                             const device::Pitch &pitch, Address limit) {
  const std::size_t room = limit - std::min(start, limit);
  const bool rowsTouch = pitch.row <= extent.bytes;
  const std::size_t rows = rowsTouch ? 1 : extent.rows;
  const std::size_t rowBytes =
      rowsTouch ? reachOf({extent.bytes, extent.rows}, pitch) : extent.bytes;

  std::vector<Run> runs;
  const auto add = [&](Run run) {
    if (!runs.empty() && run.begin >= runs.back().begin && run.begin <= runs.back().end)
      runs.back().end = std::max(runs.back().end, run.end);
    else
      runs.push_back(run);
  };
  for (std::size_t slice = 0; rowBytes != 0 && slice < extent.slices; ++slice)
    for (std::size_t row = 0, at = slice * pitch.slice; row < rows && at < room;
         ++row, at += pitch.row)
      add({at, at + std::min(rowBytes, room - at)});
  // A batch's matrices may be interleaved.
  if (!std::ranges::is_sorted(runs, {}, &Run::begin)) {
    std::ranges::sort(runs, {}, &Run::begin);
    std::ranges::for_each(std::exchange(runs, {}), add);
  }
  return {start, {std::move(runs), {}}};
}

std::optional<Run> AddressSet::runFrom(Address address) const {
  const std::size_t offset = std::max(address, base) - base;
  std::optional<Run> found = raggedRunFrom(offsets, offset);
  const auto plain = std::ranges::upper_bound(offsets.runs, offset, {}, &Run::end);
  if (plain != offsets.runs.end() && (!found || plain->begin < found->begin))
    found = {std::max(plain->begin, offset), plain->end};
  if (!found)
    return std::nullopt;
  return Run{base + found->begin, base + found->end};
}

bool AddressSet::contains(Address address) const {
  const std::optional<Run> run = runFrom(address);
  return run && run->begin == address;
}

std::optional<Address> AddressSet::firstCommon(const AddressSet &other) const {
  for (std::optional<Run> own = runFrom(0); own;) {
    const std::optional<Run> others = other.runFrom(own->begin);
    if (!others)
      break;
    if (others->begin < own->end)
      return others->begin;
    own = runFrom(others->begin);
  }
  return std::nullopt;
}

bool AddressSet::covers(const AddressSet &other) const {
  if (base == other.base && offsets == other.offsets)
    return true;
  for (std::optional<Run> wanted = other.runFrom(0); wanted;) {
    const std::optional<Run> own = runFrom(wanted->begin);
    if (!own || own->begin != wanted->begin)
      return false;
    wanted = other.runFrom(own->end);
  }
  return true;
}

std::size_t AddressSet::weight() const {
  return (offsets.runs.size() * sizeof(Run)) + (offsets.pages.size() * sizeof(Bits));
}

} // namespace heddle::check
