// Events, with the clocks that they stand for. The host learns a clock when it finds its event
// reached.

#pragma once

#include "tools/check/host/Commands.h"

namespace heddle::check {

/// What every kind of checked event is to a queue.
struct Stamp {
  const std::shared_ptr<device::Event> event; ///< The inner device's.
  const Clock clock;

  [[nodiscard]] static const Stamp &of(const device::Event &event) {
    return dynamic_cast<const Stamp &>(event);
  }
};

template <typename Base>
class Stamped : public Base, public Stamp {
public:
  Stamped(Commands &commands, Stamp stamp) : Stamp(std::move(stamp)), commands(commands) {}

  bool isReached() const override {
    const bool reached = event->isReached();
    if (reached)
      learn();
    return reached;
  }

  bool peekReached() const override { return event->isReached(); }

  void wait() override {
    commands.block(&clock, [&] { event->wait(); });
    learn();
  }

  std::chrono::steady_clock::time_point time() const override { return event->time(); }

protected:
  Commands &commands;

private:
  void learn() const {
    commands.learn(&clock);
    commands.guardMemory();
  }
};

using CheckedEvent = Stamped<device::Event>;

/// A queue's batch, or a gate.
class CheckedBatch final : public Stamped<device::Gate> {
public:
  /// `last` is its last command that the host should be guarded after, if it has one.
  CheckedBatch(Commands &commands, Stamp end, Clock start, std::shared_ptr<const Command> last)
      : Stamped(commands, std::move(end)), startClock(std::move(start)), last(std::move(last)) {}
  CheckedBatch(const std::shared_ptr<device::Gate> &gate, std::shared_ptr<Commands::Ticket> closed)
      : Stamped(closed->commands, {gate, closed->command->clock}), closed(std::move(closed)) {}

  [[nodiscard]] std::shared_ptr<device::Batch> batch() const {
    return std::static_pointer_cast<device::Batch>(event);
  }

  void keepPace() override {
    batch()->keepPace();
    if (last)
      commands.guardMemory(last.get());
  }

  std::shared_ptr<device::Event> start() const override {
    return std::make_shared<CheckedEvent>(commands, Stamp{batch()->start(), startClock});
  }

  device::Status outcome() const override { return batch()->outcome(); }

  std::chrono::steady_clock::time_point workEndTime() const override {
    return batch()->workEndTime();
  }

  void open(device::Status outcome) override {
    closed->endWaitFor();
    static_cast<device::Gate &>(*event).open(outcome);
  }

private:
  const Clock startClock{};
  const std::shared_ptr<const Command> last;
  const std::shared_ptr<Commands::Ticket> closed; ///< Of a gate.
};

} // namespace heddle::check
