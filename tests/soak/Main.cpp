// soak-test LAUNCHES [--seed N] [--no-vulkan] [--results-only] [--leak]
//
// Eight threads share the launches among CUDA, OpenCL and Vulkan, in rounds. Between rounds the
// threads end and the process is measured. --leak shows that the soak can fail.
//
// It starts from a cache of its own, so that the compiler warms up in the first rounds. With
// --results-only it uses the given cache, and is not judged by what it holds.

#include "Episode.h"
#include "Footprint.h"
#include "support/File.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace soak {
namespace {

constexpr Word threadCount = 8;
constexpr Word roundCount = 20;

/// Where a thread leaves its episode for another to end.
class Exchange {
public:
  Client::Ending swap(Client::Ending ending) {
    const std::scoped_lock held(mutex);
    std::swap(ending, waiting);
    return ending;
  }

private:
  std::mutex mutex;
  Client::Ending waiting = [] {};
};

/// Ten rounds of it exceed every allowance.
void leakOfEverything() {
  constexpr std::size_t bytes = std::size_t{4} << 20;
  [[maybe_unused]] static void *volatile kept;
  kept = std::memset(std::malloc(bytes), 1, bytes);
  for (int count = 0; count < 16; ++count)
    kept = mmap(nullptr, 1, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::ignore = dup(STDERR_FILENO);
  for (int count = 0; count < 2; ++count)
    std::thread(pause).detach();
}

class Soak {
public:
  explicit Soak(bool withVulkan) {
    clients.push_back(openCuda());
    clients.push_back(openOpenCl());
    if (withVulkan)
      clients.push_back(openVulkan());
  }

  void runRound(std::uint64_t seed, std::uint64_t launchesByEnd) {
    {
      std::vector<std::jthread> threads(threadCount);
      for (std::jthread &thread : threads)
        thread = std::jthread(&Soak::work, this, Dice(seed++), launchesByEnd);
    }
    exchange.swap([] {})();
  }

  std::atomic<std::uint64_t> launches = 0;

private:
  void work(Dice dice, std::uint64_t launchesByEnd) {
    // Two episodes are in flight, so that a thread uses one API while another runs.
    Client::Ending earlier = [] {};
    // Relaxed, or TSan would take the threads for ordered.
    while (launches.load(std::memory_order_relaxed) < launchesByEnd) {
      const Plan plan(dice);
      launches.fetch_add(plan.launches(), std::memory_order_relaxed);
      Client::Ending ending = clients.at(dice.below(clients.size()))->start(plan, dice);
      if (dice.oneIn(4))
        ending = exchange.swap(std::move(ending));
      std::swap(ending, earlier);
      ending();
    }
    earlier();
  }

  std::vector<std::unique_ptr<Client>> clients;
  Exchange exchange;
};

} // namespace
} // namespace soak

int main(int count, char **words) {
  using namespace soak;
  if (count < 2)
    fail("usage: soak-test LAUNCHES [--seed N] [--no-vulkan] [--results-only] [--leak]");
  const std::vector<std::string> options(words + 2, words + count);
  const auto has = [&](const char *option) { return std::ranges::count(options, option) != 0; };
  const std::uint64_t launches = std::stoull(words[1]);
  const std::uint64_t seed =
      has("--seed")
          ? std::stoull(options.at(std::ranges::find(options, "--seed") - options.begin() + 1))
          : 0;

  std::optional<heddle::TemporaryDirectory> cache;
  if (!has("--results-only"))
    setenv("HEDDLE_CACHE_DIR", cache.emplace().path().c_str(), 1);

  Soak soak(!has("--no-vulkan"));
  std::vector<Footprint> samples;
  samples.reserve(roundCount);
  fmt::print("{:>10}{}\n", "launches", Footprint::heading());
  for (Word round = 0; round < roundCount; ++round) {
    soak.runRound((seed * roundCount + round) * threadCount, launches * (round + 1) / roundCount);
    if (has("--leak"))
      leakOfEverything();
    samples.push_back(Footprint::measure());
    fmt::print("{:>10}{}\n", soak.launches.load(), samples.back().row());
    std::fflush(stdout);
  }
  const std::vector<std::string> growth =
      has("--results-only") ? std::vector<std::string>() : findGrowth(samples);
  for (const std::string &finding : growth)
    fmt::print(stderr, "soak: error: {}\n", finding);
  return growth.empty() ? 0 : 1;
}
