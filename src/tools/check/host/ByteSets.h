// Sets of addresses, and the questions that the search for races asks of them.

#pragma once

#include "device/Queue.h"
#include "tools/check/Footprint.h"

namespace heddle::check {

using Address = std::uintptr_t;

[[nodiscard]] inline Address addressOf(const void *pointer) {
  return reinterpret_cast<Address>(pointer);
}

class AddressSet {
public:
  using Run = ByteSet::Run;

  AddressSet() = default;
  AddressSet(Address base, ByteSet offsets) : base(base), offsets(std::move(offsets)) {}
  /// The rows of a box, as far as they lie below `limit`.
  [[nodiscard]] static AddressSet ofBox(Address start, const device::Extent &extent,
                                        const device::Pitch &pitch, Address limit);

  [[nodiscard]] bool isEmpty() const { return offsets.runs.empty() && offsets.pages.empty(); }
  /// The first members from `address` on. The next run may begin where this one ends.
  [[nodiscard]] std::optional<Run> runFrom(Address address) const;
  [[nodiscard]] bool contains(Address address) const;
  [[nodiscard]] std::optional<Address> firstCommon(const AddressSet &other) const;
  [[nodiscard]] bool covers(const AddressSet &other) const;
  /// The memory that the set itself takes.
  [[nodiscard]] std::size_t weight() const;

private:
  Address base = 0;
  ByteSet offsets;
};

/// From a box's first byte to just after its last. It is 0 for an empty box.
[[nodiscard]] std::size_t reachOf(const device::Extent &extent, const device::Pitch &pitch);

} // namespace heddle::check
