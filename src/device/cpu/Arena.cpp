#include "device/cpu/Arena.h"

#include "device/Status.h"

#include <algorithm>

namespace heddle::device::cpu {
namespace {

constexpr std::size_t largeBytes = mebibyte;
constexpr std::size_t sharedSegmentBytes = 4 * mebibyte;
/// Mapped at both ends of a segment. A GPU forgives reading an element or two out of bounds, and
/// working programs do it.
constexpr std::size_t margin = 4 * kibibyte;
/// Addresses this far apart compete for one set of the L2 cache, and so of the L1.
constexpr std::size_t cachePeriod = 128 * kibibyte;
constexpr std::size_t maxRetiredSegments = 256;

std::size_t footprint(std::size_t bytes) {
  const std::size_t rounded = roundUp(bytes, Arena::alignment);
  // Neighbours a whole number of pages long would share their L1 sets.
  return rounded % (4 * kibibyte) == 0 ? rounded + Arena::alignment : rounded;
}

/// A segment and the gap after it.
std::size_t reach(std::size_t segmentBytes) {
  return roundUp(segmentBytes, hugePage) + std::max(8 * mebibyte, roundUp(segmentBytes, hugePage));
}

} // namespace

void Arena::charge(std::size_t bytes) {
  if (bytes > capacityBytes || roundUp(bytes, alignment) > capacityBytes - usedBytes)
    throw Failure(Status::OutOfMemory);
  usedBytes += roundUp(bytes, alignment);
}

std::byte *Arena::take(std::size_t bytes, Writer writer) {
  charge(bytes);
  try {
    if (reservation.bytes().empty()) {
      const std::size_t reserved =
          roundUp(reservedPerByte * capacityBytes, hugePage) + 64 * mebibyte;
      reservation = Mapping(reserved + 2 * hugePage);
      unmapped.add({alignUp(reservation.bytes().data(), hugePage) + hugePage, reserved});
    }
    return bytes < largeBytes ? takeSmall(bytes, writer) : takeLarge(bytes, writer);
  } catch (...) {
    refund(bytes);
    throw;
  }
}

void Arena::giveBack(std::byte *base, std::size_t bytes) {
  refund(bytes);
  if (bytes < largeBytes) {
    FreeRanges &ranges = smallRanges[static_cast<std::size_t>(segmentAt(base).writer)];
    const std::span merged = ranges.add({base, footprint(bytes)});
    if (merged.size() < sharedSegmentBytes - 2 * margin)
      return;
    ranges.remove(merged);
  }
  retireSegmentAt(base);
}

SharedName Arena::share(std::span<std::byte> buffer) {
  const Segment &segment = segmentAt(buffer.data());
  auto found = files.find(segment.data());
  if (found == files.end()) {
    SharedFile file = SharedFile::create(segment.size());
    file.adopt(segment);
    found = files.emplace(segment.data(), std::move(file)).first;
  }
  return found->second.name(buffer.data() - segment.data(), buffer.size());
}

std::byte *Arena::takeSmall(std::size_t bytes, Writer writer) {
  FreeRanges &ranges = smallRanges[static_cast<std::size_t>(writer)];
  if (std::byte *base = ranges.take(footprint(bytes)))
    return base;
  const Segment segment = takeSegment(sharedSegmentBytes, true, writer);
  ranges.add(segment.subspan(margin, sharedSegmentBytes - 2 * margin));
  return ranges.take(footprint(bytes));
}

std::byte *Arena::takeLarge(std::size_t bytes, Writer writer) {
  const std::size_t least = roundUp(bytes + cachePeriod + 2 * margin, granule);
  // Its end gets a huge page too, unless that wastes much.
  const std::size_t whole = roundUp(least, hugePage);
  const Segment segment = takeSegment(whole - least <= least / 4 ? whole : least, false, writer);
  // An odd step visits every offset, in the L1's period as well as the L2's.
  constexpr std::size_t step = 43 * alignment;
  return segment.data() + margin + largeCount++ * step % cachePeriod;
}

Arena::Segment Arena::takeSegment(std::size_t bytes, bool holdsMany, Writer writer) {
  const auto fits = [&](Segment segment) {
    return segment.holdsMany == holdsMany && segment.size() >= bytes &&
           segment.size() - bytes <= bytes / 4;
  };
  Segment segment;
  if (const auto found = std::find_if(retired.rbegin(), retired.rend(), fits);
      found != retired.rend()) {
    segment = *found;
    retired.erase(std::next(found).base());
    retiredBytes -= segment.size();
  } else {
    // What is kept for reuse stays in proportion to what the program has needed at one time.
    const std::size_t live = liveBytes + bytes;
    const std::size_t peak = std::max(peakLiveBytes, live);
    const std::size_t budget = std::min(capacityBytes, peak + peak / 2 + 32 * mebibyte);
    evictDownTo(budget - std::min(budget, live));

    std::byte *base = unmapped.take(reach(bytes));
    if (base == nullptr) {
      trim();
      base = unmapped.take(reach(bytes));
    }
    if (base == nullptr)
      throw Failure(Status::OutOfMemory);
    segment = {{base, bytes}, holdsMany};
    try {
      Mapping::open(segment);
    } catch (const Failure &) {
      unmapped.add({base, reach(bytes)});
      throw;
    }
    if (!holdsMany)
      Mapping::preferHugePages(segment);
  }
  segment.writer = writer;
  liveSegments.emplace(segment.data(), segment);
  liveBytes += segment.size();
  peakLiveBytes = std::max(peakLiveBytes, liveBytes);
  return segment;
}

void Arena::retireSegmentAt(std::byte *address) {
  const Segment segment = segmentAt(address);
  liveBytes -= segment.size();
  liveSegments.erase(segment.data());
  if (files.erase(segment.data()) != 0) {
    // Other processes may still map its pages, so they are never reused.
    Mapping::detach(segment);
    unmapped.add({segment.data(), reach(segment.size())});
    return;
  }
  retired.push_back(segment);
  retiredBytes += segment.size();
  evictDownTo(capacityBytes / 4);
}

void Arena::evictDownTo(std::size_t bytes) {
  while (retiredBytes > bytes || retired.size() > maxRetiredSegments) {
    const Segment segment = retired.front();
    retired.pop_front();
    retiredBytes -= segment.size();
    Mapping::close(segment);
    unmapped.add({segment.data(), reach(segment.size())});
  }
}

} // namespace heddle::device::cpu
