// The threads that are furthest behind run first, so that those which have parted meet again. A
// gang that has used up its steps gives way to another, so that threads may poll for each other.

#include "gen7/eu/Wave.h"

#include "support/Rounding.h"
#include "support/Shuffle.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

namespace heddle::gen7 {
namespace {

using Status = HardwareThread::Status;

constexpr std::int64_t stepsPerTurn = 1 << 16;
constexpr std::size_t lineBytes = 64;

} // namespace

void Wave::prepare(const Job &job, unsigned worker) {
  const unsigned perGroup = job.dispatch.threadsPerGroup;
  const std::size_t bytes = job.dispatch.sharedLocalBytes;
  const std::size_t stride = roundUp(bytes, lineBytes);
  groups.resize(job.groupsPerWave);
  storage.resize(std::max(storage.size(), groups.size() * perGroup));
  sharedLocal.resize(std::max(sharedLocal.size(), groups.size() * stride + lineBytes));
  std::byte *const memory =
      sharedLocal.data() + -reinterpret_cast<std::uintptr_t>(sharedLocal.data()) % lineBytes;
  for (std::size_t number = 0; number < groups.size(); ++number) {
    ThreadGroup &group = groups[number];
    group.threads = std::span(storage).subspan(number * perGroup, perGroup);
    group.sharedLocal = {memory + number * stride, bytes};
    for (unsigned index = 0; index < perGroup; ++index) {
      HardwareThread &thread = group.threads[index];
      thread.group = &group;
      thread.sharedLocal = group.sharedLocal.data();
      thread.index = index;
      thread.slot = (worker * groups.size() + number) * perGroup + index;
    }
  }
}

void Wave::start(const Job &job, ThreadGroup &group) {
  const Dispatch &dispatch = job.dispatch;
  group.arrivals = 0;
  for (HardwareThread &thread : group.threads) {
    ThreadStart payload{group.number, thread.index, thread.slot,
                        std::span(thread.registers).first<registerCount>()};
    dispatch.start(payload);
    if (dispatch.hasBarrier && job.code.maySendBarrier)
      thread.registers[0][2] |= group.barrier();
    thread.active = payload.dispatchMask;
    thread.state = {thread.slot % 8U | thread.slot / 8U << 8, 0, thread.active, thread.active};
    thread.control = {(dispatch.alternativeFloats ? 1U : 0U) | dispatch.rounding << 4 |
                      (dispatch.singleProgramFlow ? 4U : 0U)};
    thread.next = 0;
    thread.status = Status::Running;
    thread.parkedCount = 0;
    thread.notifications = 0;
  }
}

bool Wave::gatherEarliest(Gang &gang) {
  std::uint32_t earliest = ~0U, limit = ~0U;
  Summary summary;
  std::size_t count = 0;
  for (HardwareThread &thread : threads) {
    if (thread.status != Status::Running)
      continue;
    if (thread.next > earliest) {
      limit = std::min(limit, thread.next);
      continue;
    }
    if (thread.next < earliest) {
      limit = std::exchange(earliest, thread.next);
      summary = {};
      count = 0;
    }
    summary.include(thread);
    members[count++] = &thread;
  }
  gang.threads = std::span(members).first(count);
  gang.summary = summary;
  gang.limit = limit;
  return count != 0;
}

bool Wave::gatherNext(Gang &gang, unsigned skipped, bool isAlone) {
  turn += skipped;
  std::size_t count = 0;
  gang.limit = ~0U;
  gang.summary = {};
  for (std::size_t tried = 0, first = turn; tried < threads.size(); ++tried) {
    HardwareThread &thread = threads[(first + tried) % threads.size()];
    if (thread.status != Status::Running ||
        (count != 0 && (isAlone || thread.next != members[0]->next)))
      continue;
    if (count == 0)
      turn = first + tried + 1;
    gang.summary.include(thread);
    members[count++] = &thread;
  }
  gang.threads = std::span(members).first(count);
  return count != 0;
}

void Wave::requireAllEnded(const Job &job) const {
  const auto waiter = std::ranges::find(threads, Status::Waiting, &HardwareThread::status);
  if (waiter == threads.end())
    return;
  const ThreadGroup &group = *waiter->group;
  std::vector<unsigned> ended;
  for (const HardwareThread &thread : group.threads)
    if (thread.status == Status::Ended)
      ended.push_back(thread.index);
  std::string message = "the thread waits for a notification that nothing will send";
  if (group.arrivals != 0)
    message = fmt::format("the barrier can never complete: {} of the group's {} threads came to it",
                          group.arrivals, group.threads.size());
  if (!ended.empty())
    message += fmt::format(", and {} {} {} ended", ended.size() == 1 ? "thread" : "threads",
                           fmt::join(ended, ", "), ended.size() == 1 ? "has" : "have");
  throw faultAt({Fault::Kind::Barrier, message}, *job.code.operations[waiter->next].entry, *waiter);
}

void Wave::run(const Job &job, std::uint64_t first, unsigned count, GroupListener *listener) {
  const Dispatch &dispatch = job.dispatch;
  threads = std::span(storage).first(count * dispatch.threadsPerGroup);
  for (unsigned index = 0; index < count; ++index) {
    groups[index].number =
        job.seed ? shuffled(first + index, dispatch.groupCount(), *job.seed) : first + index;
    start(job, groups[index]);
  }
  if (listener != nullptr)
    listener->beginGroup(groups[0].number);

  Gang gang(dispatch, job.code, job.rawBuffers, listener, threads.size());
  const bool isAlone = listener != nullptr || job.seed;
  std::uint64_t random = job.seed.value_or(0) + first;
  std::uint64_t steps = 0;
  bool isTurnOver = false;
  gang.stepsLeft = stepsPerTurn;
  turn = 0;
  for (;;) {
    if (job.seed)
      random = scramble(random);
    const unsigned skipped = job.seed ? random % threads.size() : 0;
    if (!(isAlone || isTurnOver ? gatherNext(gang, skipped, isAlone) : gatherEarliest(gang)))
      break;
    if (job.seed) // A thread is interrupted at its next branch, or soon after.
      gang.limit = random >> 32 & 1 ? 0 : ~0U;

    gang.depth = 0;
    const Operation *operation = &job.code.operations[gang.threads[0]->next];
    while (operation != nullptr)
      operation = operation->run(operation, gang);
    gang.finishStep();

    isTurnOver = gang.stepsLeft <= 0;
    if (!isTurnOver)
      continue;
    steps += stepsPerTurn - std::exchange(gang.stepsLeft, stepsPerTurn);
    if (job.isStopped.load(std::memory_order_relaxed))
      return;
    if (const HardwareThread &thread = *gang.threads[0]; steps > job.stepLimit)
      throw faultAt(
          {Fault::Kind::Hang, fmt::format("GPU hang: a thread has not ended after {} steps; "
                                          "HEDDLE_GEN7_STEPS sets that limit",
                                          job.stepLimit)},
          *job.code.operations[thread.next].entry, thread);
  }
  requireAllEnded(job);
  if (listener != nullptr)
    listener->endGroup();
}

} // namespace heddle::gen7
