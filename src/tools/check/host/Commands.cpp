#include "tools/check/host/Commands.h"

#include "tools/check/Reporter.h"
#include "tools/check/report/Symbolizer.h"

#include <algorithm>
#include <ranges>

namespace heddle::check {
namespace {

using namespace std::chrono_literals;
using enum Command::Kind;
using Time = std::chrono::steady_clock;

constexpr auto guardPatience = 1s;
/// The other party may be this very thread, or one that is waiting here too.
constexpr auto rendezvousPatience = 100ms;
constexpr auto annotationPatience = 30s;
/// What a wait costs beyond the command's own time.
constexpr auto waitCost = 100us;
/// A kernel that has not been found waiting for this long has gone on.
constexpr auto stallMemory = 500ms;
/// With this many commands queued, the device holds the host back.
constexpr std::size_t fullBacklog = 2000;

thread_local const Clock *enclosing = nullptr;

bool awaitsOthers(const Command &command) {
  return command.kind == Gate || command.kind == Wait || command.kind == Message ||
         command.stalledAt;
}

bool mayUseFlags(const Command &command) { return command.kind == Launch || command.kind == Wait; }

} // namespace

Commands::Inside::Inside(const Clock &clock) { enclosing = &clock; }

Commands::Inside::~Inside() { enclosing = nullptr; }

Commands::Commands(ObjectTable &objects, device::Api api)
    : objects(objects), api(api), isUnderMesa(servesVulkan() && hasOpenGlDriver()),
      history(order, api), guard(objects, api, mutex) {}

std::shared_ptr<Commands::Ticket> Commands::begin(Clock &queue, Command::Kind kind,
                                                  std::string name) {
  auto command = std::make_shared<Command>(kind, std::move(name));
  if (command->needsMemory())
    command->stack = captureHostStack();
  {
    const std::scoped_lock held(mutex);
    if (enclosing != nullptr)
      order.merge(queue, *enclosing);
    command->moment = order.advance(queue);
    command->clock = queue;
    unfinished.emplace(command->moment.queued, command);
    awaitingOthers += awaitsOthers(*command) ? 1 : 0;
    rendezvous += kind == Rendezvous ? 1 : 0;
    if (command->needsMemory() && needingMemory++ == 0) {
      const Time::time_point start = Time::now();
      guard.open();
      budget.spend(Time::now() - start);
    }
  }
  return std::make_shared<Ticket>(*this, std::move(command));
}

HostTime Commands::horizon(bool (*counts)(const Command &)) const {
  for (const auto &[time, command] : unfinished)
    if (counts(*command))
      return time;
  return order.now() + 1;
}

void Commands::finish(const std::shared_ptr<Command> &command, std::vector<Touch> touches) {
  for (const Touch &touch : touches) {
    const Tracked &object = touch.object->outermost();
    const bool isShared =
        api == device::Api::Cuda ? object.isHostVisible : object.kind == Object::Kind::Managed;
    if (!touch.holdsFlag || (!isShared && &object != objects.hostMemory.get()))
      continue;
    // The host's reads and writes of the flag are not seen, so they may have come at any time.
    command->sharesFlagWithHost = true;
    if (touch.changesAtomically)
      order.learn(command->clock, command->moment.queued);
  }
  if (command->sharesFlagWithHost && command->waitsForFlags)
    order.link({.time = order.now()}, command->moment);

  if (reporter().checks().races)
    history.add(command, std::move(touches), unfinished.begin()->first);
  unfinished.erase(command->moment.queued);
  if (history.hasSuspects())
    history.judge(horizon(mayUseFlags));

  awaitingOthers -= awaitsOthers(*command) ? 1 : 0;
  rendezvous -= command->kind == Rendezvous ? 1 : 0;
  if (command->needsMemory() && --needingMemory == 0) {
    exhaustedPatience = {};
    progress.notify_all();
  }
}

void Commands::Ticket::end(std::vector<Touch> touches) {
  if (hasEnded.exchange(true))
    return;
  const std::scoped_lock held(commands.mutex);
  commands.finish(command, std::move(touches));
}

void Commands::Ticket::endLaunch(Footprint footprint) {
  if (hasEnded.exchange(true))
    return;
  std::vector<Touch> touches;
  for (Footprint::Use &use : footprint.uses) {
    Touch &touch =
        touches.emplace_back(std::static_pointer_cast<Tracked>(use.object), std::move(use.name));
    for (std::size_t access = 0; access < use.bytes.size(); ++access)
      touch.bytes.at(access) = {touch.object->begin(), std::move(use.bytes.at(access))};
    touch.sources = std::move(use.sources);
    touch.holdsFlag = use.holdsFlag;
    touch.changesAtomically = use.changesAtomically;
  }
  const std::scoped_lock held(commands.mutex);
  command->publishes = footprint.publishes;
  command->waitsForFlags = footprint.waitsForFlags;
  commands.finish(command, std::move(touches));
}

void Commands::Ticket::endWaitFor(Clock awaited) {
  if (hasEnded.exchange(true))
    return;
  const std::scoped_lock held(commands.mutex);
  awaited.time = commands.order.now();
  commands.order.link(std::move(awaited), command->moment);
  commands.finish(command, {});
}

void Commands::Ticket::endWaitFor(const void *word) {
  Clock writers;
  if (word != nullptr) {
    const std::shared_ptr<Tracked> whole = commands.objects.wholeAt(word);
    const std::scoped_lock held(commands.mutex);
    commands.history.addWriters(whole, addressOf(word), writers);
    // What a command has written is not known until it ends.
    for (const auto &[time, other] : commands.unfinished)
      if (other->isWork() && !commands.order.plainlyFollows(other->clock, command->moment))
        commands.order.merge(writers, other->clock);
  }
  endWaitFor(std::move(writers));
}

bool Commands::Ticket::mayBeReleased() {
  const std::scoped_lock held(commands.mutex);
  if (hasEnded)
    return true;
  const Time::time_point now = Time::now();
  commands.awaitingOthers += awaitsOthers(*command) ? 0 : 1;
  command->stalledAt = now;
  commands.progress.notify_all();

  const auto all = std::views::values(commands.unfinished);
  std::vector<const Command *> stuck;
  for (const std::shared_ptr<Command> &other : all)
    if (other->kind == Wait || (other->stalledAt && now - *other->stalledAt < stallMemory))
      stuck.push_back(other.get());
  const auto isHeldUp = [&](const Clock *clock) {
    return clock == nullptr || std::ranges::any_of(stuck, [&](const Command *other) {
             return commands.order.plainlyFollows(*clock, other->moment);
           });
  };
  const bool isHostHeldUp =
      std::ranges::any_of(commands.hostWaits, isHeldUp) || all.size() >= fullBacklog;
  return !isHostHeldUp || !std::ranges::all_of(all, [&](const std::shared_ptr<Command> &other) {
    return other->kind == Loop || isHeldUp(&other->clock);
  });
}

bool Commands::Ticket::runsAlone() const {
  const std::scoped_lock held(commands.mutex);
  return std::ranges::none_of(commands.unfinished, [&](const auto &item) {
    const Command &other = *item.second;
    return other.kind == Launch && !commands.order.plainlyFollows(other.clock, command->moment);
  });
}

Clock Commands::copyOf(const Clock &queue) {
  const std::scoped_lock held(mutex);
  return queue;
}

void Commands::merge(Clock &queue, const Clock &other) {
  const std::scoped_lock held(mutex);
  order.merge(queue, other);
}

void Commands::clear(Clock &queue) {
  const std::scoped_lock held(mutex);
  queue = {};
}

void Commands::block(const Clock *clock, const std::function<void()> &wait) {
  Lock lock(mutex);
  const auto place = hostWaits.insert(hostWaits.end(), clock);
  lock.unlock();
  std::exception_ptr failure;
  try {
    wait();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  hostWaits.erase(place);
  if (failure)
    std::rethrow_exception(failure);
}

void Commands::learn(const Clock *clock) {
  const std::scoped_lock held(mutex);
  if (clock != nullptr ? order.learn(*clock) : order.learnEverything())
    guard.openUnawaited();
}

bool Commands::awaitQuiet(Lock &lock, std::chrono::milliseconds patience) {
  if (patience > exhaustedPatience && enclosing == nullptr &&
      !progress.wait_for(lock, patience, [&] { return needingMemory == 0 || awaitingOthers != 0; }))
    exhaustedPatience = patience;
  return needingMemory == 0;
}

bool Commands::awaitQuiet() {
  Lock lock(mutex);
  return awaitQuiet(lock, rendezvous != 0 ? rendezvousPatience : annotationPatience);
}

bool Commands::ifQuiet(const std::function<void()> &function) {
  const std::scoped_lock held(mutex);
  if (needingMemory != 0)
    return false;
  guard.open();
  function();
  return true;
}

void Commands::close() {
  if (hasStoppedGuarding)
    return;
  const Time::time_point start = Time::now();
  guard.close(history.unawaited([&](const Tracked &object) { return guard.watches(object); }));
  budget.spend(Time::now() - start);
}

void Commands::guardMemory(const Command *queued) {
  if (!guard.isWanted() || enclosing != nullptr)
    return;
  Lock lock(mutex);
  if (hasStoppedGuarding || guard.isClosed() || (queued == nullptr && needingMemory != 0))
    return;
  // A library may be about to queue the other party's side.
  if (rendezvous != 0 && queued != nullptr && queued->kind == Routine)
    return;
  GuardBudget::Site *const site =
      budget.admit(queued != nullptr ? queued->stack : captureHostStack());
  if (site == nullptr)
    return;
  if (needingMemory != 0 && !site->outlastsPatience && exhaustedPatience == 0s) {
    budget.spend(waitCost);
    const std::chrono::milliseconds patience = rendezvous != 0 ? rendezvousPatience : guardPatience;
    site->outlastsPatience = !awaitQuiet(lock, patience) && awaitingOthers == 0;
  }
  if (needingMemory == 0)
    close();
}

void Commands::stopGuarding() {
  const std::scoped_lock held(mutex);
  hasStoppedGuarding = true;
  guard.open();
}

void Commands::guardFreed(std::shared_ptr<Tracked> object) {
  {
    const std::scoped_lock held(mutex);
    guard.addFreed(std::move(object));
  }
  guardMemory();
}

void Commands::conclude() {
  const std::scoped_lock held(mutex);
  guard.open();
  history.judge(order.now() + 1);
}

void Commands::prepareFork() {
  mutex.lock();
  guard.open();
}

} // namespace heddle::check
