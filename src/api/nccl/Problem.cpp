#include "api/nccl/Problem.h"

#include "api/cudacore/Entry.h"
#include "support/Error.h"
#include "support/File.h"
#include "support/Process.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <mutex>

namespace heddle::nccl {
namespace {

constexpr const char *timeoutVariable = "HEDDLE_NCCL_TIMEOUT";

struct Announcement {
  std::mutex mutex;
  std::string text;
};

Announcement &last() {
  static auto *const announcement = new Announcement;
  return *announcement;
}

std::chrono::seconds timeout() {
  const std::string_view text = environmentVariable(timeoutVariable);
  const std::optional seconds = text.empty() ? 600U : parseInteger<unsigned>(text);
  if (!seconds)
    throw Problem{ncclInvalidUsage,
                  fmt::format("{} is '{}', and not a number of seconds", timeoutVariable, text)};
  return std::chrono::seconds(*seconds);
}

Problem cudaProblem(cudaError_t error) {
  return {ncclUnhandledCudaError, fmt::format("CUDA failed with {}", cuda::textOf(error).name)};
}

} // namespace

Problem systemProblem(std::string_view attempt) {
  const char *const advice =
      errno == EMFILE ? "; each pair of ranks takes a socket, so raise `ulimit -n`" : "";
  return {ncclSystemError, fmt::format("cannot {}: {}{}", attempt, lastSystemError(), advice)};
}

Problem currentProblem() {
  try {
    throw;
  } catch (const Problem &problem) {
    return problem;
  } catch (const cuda::Refusal &refusal) {
    return cudaProblem(refusal.error);
  } catch (const device::Failure &failure) {
    return cudaProblem(cuda::errorOf(failure.status()));
  } catch (const Error &error) {
    return {ncclInvalidUsage, error.what()};
  } catch (const std::exception &) { // A container could not grow.
    return {ncclSystemError, "out of memory"};
  }
}

void announce(const std::string &text) {
  std::fprintf(stderr, "heddle: error: %s\n", text.c_str());
  const std::scoped_lock held(last().mutex);
  last().text = text;
}

const char *lastAnnouncement() {
  thread_local std::string copy;
  const std::scoped_lock held(last().mutex);
  copy = last().text;
  return copy.c_str();
}

Patience::Patience(const std::atomic<bool> &isAborted) : isAborted(&isAborted), limit(timeout()) {}

void Patience::check(std::string_view awaited) const {
  if (*isAborted)
    throw Problem{ncclInvalidUsage, "the communicator was aborted"};
  if (limit.count() != 0 && waited() > limit)
    throw Problem{ncclRemoteError, fmt::format("waited {} s in vain for {}; {} sets that limit",
                                               limit.count(), awaited, timeoutVariable)};
}

} // namespace heddle::nccl
