#include "tools/check/report/Report.h"

#include <algorithm>

namespace heddle::check {

bool Report::add(const Event &event) {
  processes.insert(event.process);
  if (event.isSuspicion && event.count == 0)
    return false;
  switch (event.type) {
  case Event::Type::Start:
    break;
  case Event::Type::Finding: {
    const auto [index, isNew] = indices.try_emplace(event.bug.identity(), findings.size());
    if (isNew)
      findings.push_back({event.bug});
    // A process may die between reporting a bug and counting it.
    findings[index->second].count += std::max<std::uint64_t>(event.count, 1);
    return isNew;
  }
  case Event::Type::SuppressedFinding:
    suppressed.insert(event.bug.identity());
    break;
  case Event::Type::CheckedLaunch:
    checkedKernels.insert(event.text);
    checkedLaunches += event.count;
    break;
  case Event::Type::UncheckedLaunch:
    uncheckedLaunches += event.count;
    break;
  case Event::Type::Limit:
    if (std::ranges::count(limits, event.text) == 0)
      limits.push_back(event.text);
    break;
  }
  return false;
}

} // namespace heddle::check
