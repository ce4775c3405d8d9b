// The commands of a device and its peers from when they are queued until they end, and the host's
// waits for them.

#pragma once

#include "tools/check/host/GuardBudget.h"
#include "tools/check/host/History.h"
#include "tools/check/host/HostGuard.h"

#include <condition_variable>
#include <list>

namespace heddle::check {

/// Safe to call from many threads at once, and with the device's lock held: it never calls the
/// device. The clocks of queues are read and changed only here. It is never destroyed.
class Commands {
public:
  /// A command that has not ended. Dropping the ticket ends it.
  class Ticket {
  public:
    Ticket(Commands &commands, std::shared_ptr<Command> command)
        : commands(commands), command(std::move(command)) {}
    Ticket(const Ticket &) = delete;
    Ticket &operator=(const Ticket &) = delete;
    ~Ticket() { end({}); }

    /// Only the first call of these counts.
    void end(std::vector<Touch> touches);
    void endLaunch(Footprint footprint);
    /// What follows the command follows `awaited`, and all that the host knows now.
    void endWaitFor(Clock awaited = {});
    /// As does whatever may have written `word`.
    void endWaitFor(const void *word);

    /// Whether the host or another command might yet end a wait inside this launch.
    [[nodiscard]] bool mayBeReleased();
    /// Whether no kernel can be running beside this command.
    [[nodiscard]] bool runsAlone() const;

    Commands &commands;
    const std::shared_ptr<Command> command;

  private:
    std::atomic<bool> hasEnded = false;
  };

  /// While one lives, this thread runs a command: it does not wait for others, and what it queues
  /// follows `clock`.
  class Inside {
  public:
    explicit Inside(const Clock &clock);
    Inside(const Inside &) = delete;
    Inside &operator=(const Inside &) = delete;
    ~Inside();
  };

  Commands(ObjectTable &objects, device::Api api);

  [[nodiscard]] bool servesVulkan() const { return api == device::Api::Vulkan; }
  /// Through zink.
  [[nodiscard]] bool servesOpenGl() const { return isUnderMesa; }

  /// Adds a command to the queue whose clock this is.
  [[nodiscard]] std::shared_ptr<Ticket> begin(Clock &queue, Command::Kind kind,
                                              std::string name = {});
  [[nodiscard]] Clock copyOf(const Clock &queue);
  void merge(Clock &queue, const Clock &other);
  void clear(Clock &queue);

  /// Calls `wait`, which blocks until `clock` is reached, or with none, until every command ends.
  void block(const Clock *clock, const std::function<void()> &wait);
  /// The program has found that out.
  void learn(const Clock *clock);

  /// For the return to the program, from a call that `queued` a command or only waited. It may wait
  /// a little for the commands, so as to guard memory.
  void guardMemory(const Command *queued = nullptr);
  /// For a program that has lent its memory out for longer than can be followed.
  void stopGuarding();
  void guardFreed(std::shared_ptr<Tracked> object);

  /// Waits, unknown to the model, until no command needs memory. Returns false instead if one may
  /// be waiting for the host.
  [[nodiscard]] bool awaitQuiet();
  /// If no command needs memory, calls `function` with all memory open and before one can.
  [[nodiscard]] bool ifQuiet(const std::function<void()> &function);

  /// Reports what was left for later.
  void conclude();
  /// These two go around a fork, so that the child has all memory open.
  void prepareFork();
  void endFork() { mutex.unlock(); }

private:
  using Lock = std::unique_lock<std::mutex>;

  // The caller of these holds the lock.
  void finish(const std::shared_ptr<Command> &command, std::vector<Touch> touches);
  /// When the oldest command that `counts` and has not ended was queued; or else a time to come.
  [[nodiscard]] HostTime horizon(bool (*counts)(const Command &)) const;
  [[nodiscard]] bool awaitQuiet(Lock &lock, std::chrono::milliseconds patience);
  void close();

  ObjectTable &objects;
  const device::Api api;
  const bool isUnderMesa;
  std::mutex mutex;
  std::condition_variable progress;
  Order order;
  History history;
  HostGuard guard;
  GuardBudget budget;
  bool hasStoppedGuarding = false;

  std::map<HostTime, std::shared_ptr<Command>> unfinished;
  std::size_t needingMemory = 0;
  std::size_t awaitingOthers = 0; ///< Gates, waits and kernels that have stalled.
  std::size_t rendezvous = 0;
  /// How long the host has waited in vain for those that need memory now.
  std::chrono::milliseconds exhaustedPatience{};
  std::list<const Clock *> hostWaits;
};

} // namespace heddle::check
