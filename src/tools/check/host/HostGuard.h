// Catches the host's own accesses to memory that is not its to touch, by protecting the pages while
// no command runs. After a fault the pages are opened, and the program goes on.

#pragma once

#include "tools/check/host/ObjectTable.h"
#include "tools/check/host/RaceFindings.h"

namespace heddle::check {

/// Its callers hold `mutex`, which it takes itself when there is a fault. It is never destroyed.
class HostGuard {
public:
  HostGuard(ObjectTable &objects, device::Api api, std::mutex &mutex);

  /// Whether any check needs it.
  [[nodiscard]] bool isWanted() const { return isEnabled; }
  /// Whether the host's accesses to `object` may race with commands.
  [[nodiscard]] bool watches(const Tracked &object) const;
  /// Whether `close` would do nothing.
  [[nodiscard]] bool isClosed() const { return isComplete; }

  /// No command may be running. `unawaited` is what commands have done unknown to the host.
  void close(std::vector<Side> unawaited);
  void open();
  /// For when the host has waited for some of the commands.
  void openUnawaited();
  /// From the next `close` on, an access to it is a use after free.
  void addFreed(std::shared_ptr<Tracked> object);

private:
  /// Bytes of the program's own memory. It may have freed them, and malloc may be what faults, so
  /// the signal handler springs it with no lock, and may leave the report for later.
  struct Trap {
    enum class State : std::uint8_t { Unset, Set, Springing, Sprung };

    std::atomic<State> state = State::Unset;
    std::atomic<Address> begin = 0;
    std::atomic<Address> end = 0;
    std::atomic<bool> allowsReading = false;
    Side side;
    Address address = 0;
    bool isWrite = false;
    std::array<void *, 32> frames{};
    std::size_t frameCount = 0;

    void open() const;
  };
  struct Fault;

  static bool filter(void *address, void *context);
  [[nodiscard]] bool spring(const Fault &fault);
  [[nodiscard]] bool handle(const Fault &fault);
  void reportSprung();
  void handleDeviceAccess(const Fault &fault);
  void handleSharedAccess(const Fault &fault);
  void protect(const Side &side);
  void protect(std::span<std::byte> pages, int protection);
  void setTrap(std::span<std::byte> bytes, int protection, const Side &side);

  ObjectTable &objects;
  const device::Api api;
  std::mutex &mutex;
  const bool guardsDeviceMemory;
  const bool isEnabled;
  HostGuard *const previous; ///< The process's guards are a list.

  bool isComplete = false;
  bool isDeviceMemoryClosed = false;
  std::vector<Side> sides;
  std::vector<std::span<std::byte>> protectedPages;
  std::deque<std::shared_ptr<Tracked>> freed;
  std::array<Trap, 16> traps;
};

} // namespace heddle::check
