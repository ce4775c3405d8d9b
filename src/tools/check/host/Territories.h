// Which of several devices may use which memory.

#pragma once

#include "tools/check/Objects.h"
#include "tools/check/host/ByteSets.h"

#include <map>
#include <shared_mutex>

namespace heddle::check {

/// Safe to call from many threads at once.
class Territories {
public:
  /// As Witness::govern. It takes the place of the ranges that it overlaps.
  void govern(std::span<std::byte> bytes, std::shared_ptr<const device::Grant> grant);
  /// As Objects::trespassOf.
  [[nodiscard]] std::optional<Trespass> trespassOf(Visitor visitor, const Object &object,
                                                   std::span<std::byte> bytes) const;

private:
  struct Range {
    Address begin;
    std::shared_ptr<const device::Grant> grant;
  };

  mutable std::shared_mutex mutex;
  std::map<Address, Range> governed; ///< By their ends.
};

} // namespace heddle::check
