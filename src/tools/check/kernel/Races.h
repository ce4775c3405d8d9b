// Finds the accesses of one launch that conflict, and that nothing orders.
//
// A cell keeps its last plain write, and two other accesses that lie as far apart as any: in
// different blocks if there are such, else in different warps. Where only barriers order, whatever
// races with an access that was dropped also races with one of those.

#pragma once

#include "tools/check/kernel/BlockOrder.h"
#include "tools/check/kernel/Findings.h"

#include <functional>

namespace heddle::check {

/// The bounds of what each site has accessed in each object.
using Traces = std::map<std::tuple<const Ledger *, std::uint32_t, Access>, ByteSet::Run>;

class Races {
public:
  Races(const Sites &sites, BlockOrder &order, Findings &findings, bool findsSameValues)
      : sites(sites), order(order), findings(findings), findsSameValues(findsSameValues),
        trails(sites.size()) {}

  // For plain accesses that are in bounds.
  void read(const Lanes &lanes);
  /// Returns false if two writes conflict, and their values have to be compared.
  [[nodiscard]] bool write(const Lanes &lanes);

  /// Whether a write, which conflicts with that earlier one, writes what the other did.
  using IsSameValue = std::function<bool(Record earlier)>;
  /// For one lane's access of any class.
  void access(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes, unsigned thread,
              AccessClass kind, std::uint32_t site, const IsSameValue &isSameValue);

  /// Brings the ledgers up to date.
  [[nodiscard]] const Traces &settle();

private:
  /// The run of bytes that a site is going along. It goes into the ledger when the site leaves it.
  struct Trail {
    Ledger *ledger = nullptr;
    Access access = Access::Read;
    ByteSet::Run run;
    ByteSet::Run hull;
  };

  void follow(std::uint32_t site, Ledger &ledger, Access access, std::size_t begin,
              std::size_t end) {
    Trail &trail = trails[site];
    if (trail.ledger != &ledger || trail.access != access || begin > trail.run.end ||
        end < trail.run.begin)
      return turn(site, &ledger, access, {begin, end});
    trail.run = {std::min(trail.run.begin, begin), std::max(trail.run.end, end)};
  }
  void turn(std::uint32_t site, Ledger *ledger, Access access, ByteSet::Run run);

  template <bool isWrite>
  bool accessPlainly(const Lanes &lanes);
  /// For `count` lanes whose accesses follow each other.
  template <bool isWrite>
  bool accessRun(const CheckedView &view, std::uint64_t offset, std::uint32_t site, unsigned thread,
                 unsigned count);
  bool tryReads(Ledger::Cells &cells, std::size_t first, std::size_t count, unsigned laneShift,
                Record own, const Horizon &horizon);
  bool tryWrites(Ledger::Cells &cells, std::size_t first, std::size_t count, unsigned laneShift,
                 Record own, const Horizon &horizon);
  /// Returns false if it needs `isSameValue`, and that is null.
  bool check(const CheckedView &view, std::uint64_t offset, std::uint64_t bytes, Record own,
             const IsSameValue *isSameValue);
  void keep(Ledger::Cells &cells, std::size_t index, Record own, const Horizon &horizon);

  const Sites &sites;
  BlockOrder &order;
  Findings &findings;
  const bool findsSameValues;
  Slabs slabs;
  std::vector<Trail> trails;
  Traces traces;
};

} // namespace heddle::check
