#include "tools/check/kernel/Meetings.h"

namespace heddle::check {

using probe::Site;

Meetings::Meetings(const Sites &sites, Findings &findings, BlockOrder *order, unsigned threadCount,
                   bool checks)
    : sites(sites), findings(findings), order(order), checks(checks) {
  for (unsigned first = 0; first < threadCount; first += probe::lanes)
    warps.emplace_back().launched =
        ~LaneMask{0} >> (probe::lanes - std::min(probe::lanes, threadCount - first));
}

void Meetings::beginBlock() {
  for (Warp &warp : warps) {
    warp.returned = warp.atBarrier = warp.pastBarrier = warp.atOperation = warp.pastOperation = 0;
    warp.atNamed.reset();
  }
  firstAtBarrier.reset();
  absences.clear();
  hasDiverged = false;
}

void Meetings::endBlock() {
  const Absence *first = nullptr;
  unsigned count = 0;
  for (Absence &absence : absences) {
    if (!sites[absence.present.site].has(Site::InPlace))
      absence.lanes &= ~warps[absence.warp].returned;
    if (absence.lanes != 0 && (first == nullptr || first->present.site == absence.present.site)) {
      first = first != nullptr ? first : &absence;
      count += std::popcount(absence.lanes);
    }
  }
  if (first != nullptr && !hasDiverged)
    findings.missedMeeting(first->present,
                           first->warp * probe::lanes + std::countr_zero(first->lanes), count,
                           first->members);
  absences.clear();
}

void Meetings::miss(const Absence &absence) {
  const bool mayReturn = !sites[absence.present.site].has(Site::InPlace);
  if (!checks || (absence.lanes & ~(mayReturn ? warps[absence.warp].returned : 0)) == 0)
    return;
  const auto known = std::ranges::find_if(absences, [&](const Absence &other) {
    return other.present.site == absence.present.site && other.warp == absence.warp;
  });
  if (known == absences.end())
    absences.push_back(absence);
  else
    known->lanes |= absence.lanes;
}

void Meetings::arriveAtBarrier(const Lanes &lanes) {
  Warp &warp = warps[lanes.warp()];
  const Presence presence{lanes.site(), lanes.firstThread()};
  warp.returned &= ~lanes.inWarp();
  if (sites[presence.site].has(Site::Named)) {
    warp.atNamed = presence;
    if (order != nullptr)
      order->arriveAtNamed(lanes.warp(),
                           lanes.operands.values[presence.thread - lanes.threads.first]);
    return;
  }
  warp.atBarrier |= lanes.inWarp();
  if (!firstAtBarrier)
    firstAtBarrier = presence;
  // Warps that have jobs of their own come to the block's barrier from their own code.
  const bool mayDiffer =
      sites.hasNamedBarriers && firstAtBarrier->thread / probe::lanes != lanes.warp();
  if (checks && firstAtBarrier->site != presence.site && !mayDiffer &&
      !std::exchange(hasDiverged, true))
    findings.differentBarriers(*firstAtBarrier, presence);
}

void Meetings::openBarrier() {
  for (unsigned index = 0; index < warps.size(); ++index) {
    Warp &warp = warps[index];
    if (warp.atBarrier != warp.launched && (warp.atBarrier != 0 || !sites.hasNamedBarriers))
      miss({*firstAtBarrier, index, warp.launched & ~warp.atBarrier, 0});
    warp.pastBarrier = std::exchange(warp.atBarrier, 0);
  }
  if (order != nullptr)
    order->passBarrier(sites[firstAtBarrier->site]);
  firstAtBarrier.reset();
}

void Meetings::leaveBarrier(const Lanes &lanes) {
  Warp &warp = warps[lanes.warp()];
  if (sites[lanes.site()].has(Site::Named)) {
    warp.atNamed.reset();
    if (order != nullptr)
      order->leaveNamed(lanes.warp(), lanes.inWarp(),
                        lanes.operands.values[std::countr_zero(lanes.threads.mask)]);
    return;
  }
  if ((warp.pastBarrier & lanes.inWarp()) == 0)
    openBarrier();
  warp.pastBarrier &= ~lanes.inWarp();
}

void Meetings::arriveInWarp(const Lanes &lanes) {
  Warp &warp = warps[lanes.warp()];
  warp.atOperation |= lanes.inWarp();
  warp.returned &= ~lanes.inWarp();
  lanes.forEach([&](unsigned lane, unsigned thread) {
    const LaneMask members = warp.members[thread % probe::lanes] = lanes.operands.values[lane];
    if ((members >> thread % probe::lanes & 1) == 0 && checks) {
      findings.notAMember({lanes.site(), thread}, members);
      hasDiverged = true;
    }
  });
}

void Meetings::leaveInWarp(const Lanes &lanes) {
  Warp &warp = warps[lanes.warp()];
  for (LaneMask left = lanes.inWarp(); (left &= warp.atOperation & ~warp.pastOperation) != 0;) {
    const unsigned lane = std::countr_zero(left);
    const LaneMask members = warp.members[lane];
    LaneMask met = 0;
    for (unsigned other = 0; other < probe::lanes; ++other)
      met |= warp.members[other] == members ? LaneMask{1} << other : 0;
    met &= warp.atOperation;
    warp.atOperation &= ~met;
    warp.pastOperation |= met;
    miss({{lanes.site(), lanes.warp() * probe::lanes + lane},
          lanes.warp(),
          members & warp.launched & ~met,
          members});
    if (order != nullptr && sites[lanes.site()].has(Site::OrdersShared))
      order->meet(lanes.warp(), met);
  }
  warp.pastOperation &= ~lanes.inWarp();
}

std::vector<Presence> Meetings::waiting() const {
  std::vector<Presence> all;
  if (firstAtBarrier)
    all.push_back(*firstAtBarrier);
  for (const Warp &warp : warps)
    if (warp.atNamed && std::ranges::count(all, warp.atNamed->site, &Presence::site) == 0)
      all.push_back(*warp.atNamed);
  return all;
}

} // namespace heddle::check
