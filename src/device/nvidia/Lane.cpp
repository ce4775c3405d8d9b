#include "device/nvidia/Lane.h"

#include <csignal>
#include <thread>
#include <utility>

namespace heddle::device::nvidia {
namespace {

constexpr std::size_t maxHeldSteps = 4096;
constexpr std::chrono::milliseconds idlePatience(100);

thread_local bool isServing = false;

} // namespace

bool Lane::isOwnThread() { return isServing; }

bool Lane::takeTurn() {
  const std::scoped_lock lock(gpu.mutex);
  if (added != issued)
    return false;
  ++added;
  return isTurnTaken = true;
}

void Lane::endTurn() {
  const std::scoped_lock lock(gpu.mutex);
  isTurnTaken = false;
  ++issued;
  if (!held.empty())
    work.notify_one();
  gpu.progress.notify_all();
}

void Lane::defer(Step step) {
  const std::scoped_lock lock(gpu.mutex);
  wakeThread();
  held.push_back(std::move(step));
  ++added;
}

void Lane::wakeThread() {
  if (hasThread)
    return work.notify_one();
  std::thread([lane = shared_from_this()] { lane->serve(); }).detach();
  hasThread = true;
}

void Lane::serve() {
  // The program's signals are for its own threads.
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    sigdelset(&signals, fault);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  isServing = true;

  std::unique_lock lock(gpu.mutex);
  while (true) {
    work.wait_for(lock, idlePatience, [&] { return isClosed || !held.empty(); });
    if (held.empty())
      break;
    work.wait(lock, [&] { return !isTurnTaken; });
    Step step = std::move(held.front());
    held.pop_front();
    isTurnTaken = true;
    lock.unlock();
    std::exchange(step, nullptr)(*this);
    endTurn();
    lock.lock();
  }
  hasThread = false;
}

void Lane::close() {
  if (gpu.health.isForked())
    return;
  const std::scoped_lock lock(gpu.mutex);
  isClosed = true;
  work.notify_one();
}

void Lane::keepPace() {
  std::unique_lock lock(gpu.mutex);
  // It may be for this very thread to open the gate.
  if (held.size() > maxHeldSteps && !isServing)
    gpu.await(lock, [&] { return held.size() <= maxHeldSteps / 2 || gpu.closedGates != 0; });
}

std::shared_ptr<CUstream_st> Lane::liveStream() {
  const std::scoped_lock lock(gpu.mutex);
  return streamEpoch == gpu.epoch() ? ownStream : nullptr;
}

CUstream Lane::stream() {
  if (ownStream && streamEpoch == gpu.epoch())
    return ownStream.get();
  std::shared_ptr<CUstream_st> made = gpu.createStream();
  const std::scoped_lock lock(gpu.mutex);
  ownStream.swap(made);
  streamEpoch = gpu.epoch();
  return ownStream.get();
}

void Lane::awaitIssue() {
  gpu.health.checkProcess();
  std::unique_lock lock(gpu.mutex);
  if (isServing && issued != added)
    throw Failure(Status::NotPermitted);
  gpu.await(lock, [&, end = added] { return issued >= end; });
}

bool Lane::isIdle() {
  gpu.health.check();
  if (const std::scoped_lock lock(gpu.mutex); issued != added)
    return false;
  const std::shared_ptr<CUstream_st> live = liveStream();
  return !live || gpu.isReady(gpu.attempt(&Driver::cuStreamQuery, live.get()));
}

void Lane::awaitStream() {
  gpu.health.check();
  if (const std::shared_ptr<CUstream_st> live = liveStream())
    gpu.call(&Driver::cuStreamSynchronize, live.get());
}

} // namespace heddle::device::nvidia
