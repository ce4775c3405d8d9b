// Finds the accesses of one launch that conflict, and that nothing orders.
//
// A cell keeps its last plain write, and two other accesses that lie as far apart as any: in
// different blocks if there are such, else in different warps. Where only barriers order, whatever
// races with an access that was dropped also races with one of those.

#pragma once

#include "tools/check/kernel/BlockOrder.h"
#include "tools/check/kernel/Findings.h"
#include "tools/check/kernel/Trails.h"

#include <functional>

namespace heddle::check {

class Races {
public:
  Races(const Sites &sites, BlockOrder &order, Findings &findings, bool findsSameValues)
      : sites(sites), order(order), findings(findings), findsSameValues(findsSameValues),
        trails(sites.size(), slabs) {}

  /// For accesses that are in bounds, and order nothing. Returns false if two plain writes
  /// conflict, and their values have to be compared.
  bool enter(const Lanes &lanes);

  /// Whether a write, which conflicts with that earlier one, writes what the other did.
  using IsSameValue = std::function<bool(Record earlier)>;
  /// For one lane's access of any class.
  void access(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes, unsigned thread,
              AccessClass kind, std::uint32_t site, const IsSameValue &isSameValue);

  /// Brings the ledgers up to date.
  [[nodiscard]] const Traces &settle() { return trails.settle(); }

private:
  bool enter(const Lanes &lanes, const CheckedView &view, AccessClass kind, std::size_t bytes);
  /// For lanes whose accesses follow each other from `begin`, where lane 0's would be. Returns
  /// false, and changes nothing, unless it is plain that they race with nothing.
  bool enterRow(Ledger &ledger, std::size_t begin, std::size_t bytes, LaneMask lanes, Record own,
                const Horizon &horizon);
  template <bool isWrite>
  bool enterEach(const Lanes &lanes, const CheckedView &view, std::size_t bytes, Record own,
                 const Horizon &horizon);
  /// Returns false if it needs `isSameValue`, and that is null.
  bool check(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes, Record own,
             const IsSameValue *isSameValue);
  void keep(Ledger::Cells &cells, std::size_t index, Record own, const Horizon &horizon);

  const Sites &sites;
  BlockOrder &order;
  Findings &findings;
  const bool findsSameValues;
  Slabs slabs;
  Trails trails;
};

} // namespace heddle::check
