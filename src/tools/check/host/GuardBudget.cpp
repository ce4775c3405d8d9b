#include "tools/check/host/GuardBudget.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace heddle::check {
namespace {

using namespace std::chrono_literals;

constexpr unsigned callsAlwaysGuarded = 16;
constexpr std::size_t maxSites = 4096;
constexpr int timePerGuardedTime = 8;
constexpr GuardBudget::Clock::duration maxBalance = 10ms;

} // namespace

GuardBudget::Site *GuardBudget::admit(const HostStack &stack) {
  const Clock::time_point now = Clock::now();
  balance += (now - std::exchange(lastPaid, now)) / timePerGuardedTime;
  balance = std::clamp(balance, -10 * maxBalance, maxBalance);

  const std::size_t hash = std::hash<std::string_view>()(
      {reinterpret_cast<const char *>(stack.data()), stack.size() * sizeof(void *)});
  Site &site = sites.size() < maxSites || sites.contains(hash) ? sites[hash] : otherSites;
  if (site.calls < callsAlwaysGuarded) {
    ++site.calls;
    return &site;
  }
  return balance > 0s ? &site : nullptr;
}

} // namespace heddle::check
