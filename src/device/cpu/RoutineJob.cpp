#include "device/cpu/RoutineJob.h"

#include "device/cpu/FaultHandler.h"
#include "device/cpu/FloatingPointMode.h"

#include <algorithm>
#include <csetjmp>
#include <cstdio>

namespace heddle::device::cpu {
namespace {

/// Abandons a piece that faults. What the piece had allocated is lost.
class Escape final : public FaultCatcher {
public:
  Escape() { current = this; }
  ~Escape() { current = nullptr; }

  [[noreturn]] void onSignal(int /*signal*/, const void *address) override {
    faultAddress = address;
    siglongjmp(point, 1);
  }

  sigjmp_buf point;
  const void *volatile faultAddress = nullptr;
};

class RoutineJob final : public Job {
public:
  RoutineJob(Routine routine, Health &health) : routine(std::move(routine)), health(health) {}

  std::size_t demand(unsigned /*working*/) const override {
    if (health.fault() != Status::Success)
      return 0;
    return routine.pieces - std::min(next.load(std::memory_order_relaxed), routine.pieces);
  }

  Outcome work(Seat & /*seat*/) noexcept override {
    const DefaultFloatingPoint mode;
    Escape escape;
    if (sigsetjmp(escape.point, 0) == 0)
      runPieces();
    else if (health.raise(Status::IllegalAddress))
      std::fprintf(stderr, "heddle: error: %s used an illegal address: %p\n", routine.name,
                   escape.faultAddress);
    return Outcome::Drained;
  }

  std::size_t heldBytes() const override { return 0; }

private:
  void runPieces() {
    try {
      for (std::size_t piece;
           health.fault() == Status::Success &&
           (piece = next.fetch_add(1, std::memory_order_relaxed)) < routine.pieces;)
        routine.run(piece);
    } catch (const Failure &failure) {
      health.raise(isFault(failure.status()) ? failure.status() : Status::LaunchOutOfMemory);
    } catch (const std::bad_alloc &) {
      if (health.raise(Status::LaunchOutOfMemory))
        std::fprintf(stderr, "heddle: error: %s ran out of memory\n", routine.name);
    }
  }

  const Routine routine;
  Health &health;
  std::atomic<std::size_t> next = 0;
};

} // namespace

std::unique_ptr<Job> makeRoutineJob(const Routine &routine, Health &health) {
  return std::make_unique<RoutineJob>(routine, health);
}

} // namespace heddle::device::cpu
