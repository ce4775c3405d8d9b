#include "tools/check/report/IgnoredErrors.h"

#include "tools/check/report/ResultUse.h"
#include "tools/check/report/Symbolizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <dlfcn.h>
#include <pthread.h>
#include <utility>

namespace heddle::check {
namespace {

/// Programs call these to find something out, and may well go by their other results alone. The
/// last two have no status.
constexpr auto probes = std::to_array<std::string_view>(
    {"cuGetErrorName", "cuGetErrorString", "cuGetProcAddress", "cuPointerGetAttribute",
     "cuMemGetAddressRange", "cudaGetDriverEntryPoint", "cudaPointerGetAttributes",
     "clGetDeviceIDs", "clGetPlatformIDs", "clSVMAlloc", "clSVMFree"});

/// The return address of this thread's latest call that has a finding of another kind.
thread_local const void *explainedCall = nullptr;

/// Where the program's own frames begin.
HostStack::const_iterator callerIn(const HostStack &stack) {
  return std::ranges::find_if(stack, [](const void *address) {
    const std::optional binary = LoadedBinary::holding(address);
    return !binary || !binary->implementsAnApi();
  });
}

/// Empty if it is no function that gives the program a status: a compiler's, or Heddle's own.
std::string entryPointAt(const void *returnAddress) {
  Dl_info info{};
  if (dladdr(static_cast<const char *>(returnAddress) - 1, &info) == 0 || !info.dli_sname)
    return "";
  std::string_view name = info.dli_sname;
  if (!name.starts_with("cu"))
    return "";
  return std::string(name.substr(0, name.find('_'))); // Without _v2 or _ptsz.
}

std::string adviceFor(const std::string &function) {
  if (function.starts_with("cudaLaunchKernel"))
    return "call cudaGetLastError() after each launch and test what it returns; synchronising does "
           "not report a launch that never began";
  if (function.starts_with("clCreate"))
    return "pass a variable as errcode_ret, and test it";
  return "test the status that the call returns";
}

/// Another check names the bug behind these faults, or they are Heddle's own limits.
bool isAccountedFor(device::Status fault, const Checks &checks) {
  using enum device::Status;
  return (fault == IllegalAddress && checks.memory) || fault == MissedMeeting ||
         ((fault == PartialWarp || fault == Deadlock) && checks.synchronization);
}

} // namespace

IgnoredErrors::IgnoredErrors() {
  pthread_atfork([] { instance()->mutex.lock(); }, [] { instance()->mutex.unlock(); },
                 [] {
                   // Those counts are the parent's to lower.
                   instance()->unfetched.clear();
                   instance()->faults.clear();
                   instance()->mutex.unlock();
                 });
}

IgnoredErrors *IgnoredErrors::instance() {
  static IgnoredErrors *const made = reporter().checks().apiErrors ? new IgnoredErrors : nullptr;
  return made;
}

void IgnoredErrors::explain(const HostStack &stack) {
  if (const auto caller = callerIn(stack); caller != stack.end())
    explainedCall = *caller;
}

void IgnoredErrors::noteLaunch(std::string_view kernel, const HostStack &stack) {
  if (IgnoredErrors *self = instance()) {
    const std::scoped_lock lock(self->mutex);
    self->latestLaunches[std::string(kernel)] = stack;
  }
}

void IgnoredErrors::callFailed(const device::FailedCall &call) noexcept {
  const HostStack stack = captureHostStack();
  const auto caller = callerIn(stack);
  if (caller == stack.begin() || caller == stack.end() ||
      std::exchange(explainedCall, nullptr) == *caller)
    return;
  if (call.isDelivered || !isResultDiscarded({caller, stack.end()})) {
    if (call.passesOnFault)
      faultFetched();
    return;
  }
  const std::string function =
      call.function.empty() ? entryPointAt(caller[-1]) : std::string(call.function);
  if (function.empty() ||
      std::ranges::any_of(probes, [&](auto probe) { return function.starts_with(probe); }))
    return;
  if (call.passesOnFault)
    return passOnFaults(function, call, stack);

  const Finding finding{
      .kind = Kind::ApiError,
      .message =
          fmt::format("{} failed with {}, and the program ignored it",
                      function.starts_with("cudaLaunchKernel") ? "a launch" : function, call.error),
      .advice = adviceFor(function),
      // A build's log follows the first line.
      .locations = {{.role = "call",
                     .detail = std::string(call.cause.substr(0, call.cause.find(":\n"))),
                     .hostStack = stack}}};
  if (!call.keeper) {
    ++reporter().report(finding);
    explainedCall = nullptr;
    return;
  }
  Reporter::Count &count = reporter().suspect(finding);
  const std::scoped_lock lock(mutex);
  ++count;
  ++unfetched[call.keeper][&count];
}

void IgnoredErrors::errorFetched(const void *keeper) noexcept {
  const std::scoped_lock lock(mutex);
  if (const auto kept = unfetched.extract(keeper))
    for (const auto &[count, added] : kept.mapped())
      *count -= added;
}

void IgnoredErrors::kernelFaulted(device::Status fault, std::string_view kernelSymbol) noexcept {
  const std::string kernel = bareName(kernelSymbol);
  if (isAccountedFor(fault, reporter().checks()) || !reporter().selects(kernel))
    return;
  Finding finding{.kind = Kind::ApiError,
                  .kernel = kernel,
                  .message =
                      fmt::format("{}, and the program never asked", device::Failure(fault).what()),
                  .advice = "wait for the kernel, and test the status of the call that waits"};
  const std::scoped_lock lock(mutex);
  if (const auto launch = latestLaunches.find(kernel); launch != latestLaunches.end())
    finding.locations.push_back(
        {.role = "launch", .detail = "the kernel's latest launch", .hostStack = launch->second});
  Reporter::Count &count = reporter().suspect(finding);
  ++count;
  faults.push_back({std::move(finding), &count});
}

/// The first call that reports a fault in vain becomes the finding's place.
void IgnoredErrors::passOnFaults(const std::string &function, const device::FailedCall &call,
                                 const HostStack &stack) {
  const std::scoped_lock lock(mutex);
  for (auto &[finding, count, hasCall] : faults) {
    if (std::exchange(hasCall, true))
      continue;
    finding.message =
        fmt::format("{} reported {}, and the program ignored it", function, call.error);
    finding.advice = adviceFor(function);
    finding.context =
        std::exchange(finding.locations,
                      {{.role = "call", .detail = std::string(call.cause), .hostStack = stack}});
    Reporter::Count &moved = reporter().suspect(finding);
    ++moved;
    --*std::exchange(count, &moved);
  }
}

void IgnoredErrors::faultFetched() noexcept {
  const std::scoped_lock lock(mutex);
  for (const Fault &fault : std::exchange(faults, {}))
    --*fault.count;
}

} // namespace heddle::check
