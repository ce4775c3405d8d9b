// The unit of the soak: a buffer, launches that each depend on the one before, and the check of the
// result. Every API has the same kernel, so one calculation on the host tells what to expect.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace soak {

using Word = std::uint32_t;

inline constexpr Word blockSize = 64;
inline constexpr Word variantCount = 4;

class Dice {
public:
  explicit Dice(std::uint64_t seed) : engine(seed) {}

  Word below(std::size_t limit) { return engine() % limit; }
  bool oneIn(Word chances) { return below(chances) == 0; }

private:
  std::mt19937_64 engine;
};

/// A launch's arguments. Each thread does `word = word * (2 * variant + 3) + addend`, `turns`
/// times. In odd variants, a block then reverses its words through shared memory.
struct Step {
  Word turns;
  Word addend;
};

struct Plan {
  /// Most are short. Some have enough work to be tuned.
  explicit Plan(Dice &dice);

  [[nodiscard]] std::size_t launches() const { return steps.size() * laps; }
  [[nodiscard]] Word words() const { return blocks * blockSize; }
  [[nodiscard]] std::size_t bytes() const { return words() * sizeof(Word); }

  void writeInput(Word *data) const;
  /// Fails if a launch was lost, repeated, out of order or wrong in any word.
  void check(const Word *data, const char *way) const;

  Word variant;
  Word blocks;
  std::vector<Step> steps;
  Word laps; ///< How often the steps are run. What is recorded is replayed as often.
};

/// An API's long-lived objects. Any number of threads use it at once.
class Client {
public:
  /// Waits for an episode, checks it and destroys what it made. Any thread may call it, once.
  using Ending = std::function<void()>;

  virtual ~Client() = default;
  /// Queues the plan's launches, in one of the ways that the API has.
  [[nodiscard]] virtual Ending start(const Plan &plan, Dice &dice) = 0;
};

[[nodiscard]] std::unique_ptr<Client> openCuda();
[[nodiscard]] std::unique_ptr<Client> openOpenCl();
[[nodiscard]] std::unique_ptr<Client> openVulkan();

/// Ends the process at once, whatever its other threads do.
[[noreturn]] void fail(const std::string &message);

inline void requireZero(int code, const char *call) {
  if (code != 0)
    fail(std::string(call) + " returned " + std::to_string(code));
}

/// Success is zero in all the APIs.
#define REQUIRE(...) soak::requireZero(__VA_ARGS__, #__VA_ARGS__)

} // namespace soak
