// A queue that gives each command its place in the order, and has it checked as it runs.

#pragma once

#include "tools/check/host/Commands.h"

namespace heddle::check {

class CheckedDraw;

/// What a device's queues share.
struct Station {
  const unsigned index; ///< Among its peers.
  const bool hasPeers;
  std::atomic<device::DeviceSet> peerAccess = 0;
  /// Follows every command of the device. It is kept only if there are peers.
  Clock all{};

  [[nodiscard]] Visitor visitor() const { return {index, peerAccess}; }
};

class CheckedQueue final : public device::Queue {
public:
  CheckedQueue(std::shared_ptr<device::Queue> inner, Station &station, ObjectTable &objects,
               Commands &commands)
      : inner(std::move(inner)), station(station), objects(objects), commands(commands) {}

  void launch(const device::Launch &launch) override;
  void copy(const device::Copy &copy) override;
  void fill(const device::Fill &fill) override;
  void compute(const device::Routine &routine) override;
  void call(std::function<void(device::Status)> function) override;
  void await(const void *word, std::function<void(device::Status)> function) override;
  void repeat(std::function<std::shared_ptr<device::Event>()> step) override;
  std::shared_ptr<device::Batch>
  submit(std::span<const device::Work> work,
         std::span<const std::shared_ptr<device::Batch>> needed) override;
  std::shared_ptr<device::Event> signal() override;
  void waitFor(const device::Event &event) override;
  void waitFor(const Queue &other) override;
  bool isIdle() const override;
  bool peekIdle() const override { return inner->isIdle(); }
  void finish() override;

  /// Adds a command of the checker's own, which `run` ends.
  void insert(Command::Kind kind, std::string name, std::function<void(Commands::Ticket &)> run);
  void startAfresh() { commands.clear(clock); }

private:
  friend CheckedDraw;
  using Ticket = std::shared_ptr<Commands::Ticket>;

  /// A command, and the request for the inner queue that ends it.
  template <typename Request>
  struct Checked {
    std::shared_ptr<const Command> command;
    Request request;
  };

  [[nodiscard]] Ticket begin(Command::Kind kind, std::string name = {});
  /// Later commands follow `other`.
  void merge(const Clock &other);
  void tellStation();

  [[nodiscard]] Checked<device::Launch> observed(const device::Launch &launch);
  // The routines of these follow the commands that they check.
  [[nodiscard]] Checked<device::Routine> checkOf(const device::Copy &copy, bool isInBatch);
  [[nodiscard]] Checked<device::Routine> checkOf(const device::Fill &fill, bool isInBatch);
  [[nodiscard]] Checked<device::Routine> checkOf(const device::Routine &routine, bool isInBatch);
  [[nodiscard]] Checked<device::Routine> ending(Command::Kind kind, std::string name,
                                                std::function<void(Commands::Ticket &)> run);
  void follow(Checked<device::Routine> check);

  const std::shared_ptr<device::Queue> inner;
  Station &station;
  ObjectTable &objects;
  Commands &commands;
  Clock clock;
  const CheckedDraw *draw = nullptr; ///< The one whose commands it is being given.
};

} // namespace heddle::check
