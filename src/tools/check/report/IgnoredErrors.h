// The check for errors that the program never learns of. An error is ignored if the caller discards
// the call's result and no later call fetches it. A kernel's fault is ignored if that is so of
// every call that reports it.

#pragma once

#include "device/ErrorListener.h"
#include "tools/check/Reporter.h"

#include <map>
#include <mutex>

namespace heddle::check {

class IgnoredErrors final : public device::ErrorListener {
public:
  /// The process's, which is never destroyed. Null if the check is off.
  [[nodiscard]] static IgnoredErrors *instance();

  /// Another check has a finding about the call with this stack, so its failure is not a second.
  static void explain(const HostStack &stack);
  /// So that a fault has a line, even if no call ever reports it.
  static void noteLaunch(std::string_view kernel, const HostStack &stack);

  void callFailed(const device::FailedCall &call) noexcept override;
  void errorFetched(const void *keeper) noexcept override;
  void kernelFaulted(device::Status fault, std::string_view kernelSymbol) noexcept override;
  void faultFetched() noexcept override;

private:
  struct Fault {
    Finding finding;
    Reporter::Count *count = nullptr;
    bool hasCall = false;
  };

  IgnoredErrors();
  void passOnFaults(const std::string &function, const device::FailedCall &call,
                    const HostStack &stack);

  std::mutex mutex;
  /// By keeper: what has been added to each count, and is taken back if the program fetches it.
  std::map<const void *, std::map<Reporter::Count *, std::uint64_t>> unfetched;
  std::vector<Fault> faults;
  std::map<std::string, HostStack, std::less<>> latestLaunches;
};

} // namespace heddle::check
