// What the checker remembers of a command.

#pragma once

#include "device/Tool.h"
#include "tools/check/host/Order.h"
#include "tools/check/host/Tracked.h"

#include <chrono>

namespace heddle::check {

struct Command {
  enum class Kind : std::uint8_t {
    Launch,
    Transfer, ///< A copy or a fill.
    Routine,
    Mapping, ///< It hands memory to the host, or takes it back.
    Allocation,
    Free,
    Loop,
    NativeKernel,
    HostFunction,
    Gate,
    Wait,       ///< For a word of memory.
    Rendezvous, ///< With another process or rank, which is likely to come soon.
    Message,    ///< MPI has the memory, from a call until its request completes.
  };

  Kind kind = Kind::Launch;
  std::string name{}; ///< A kernel's own; otherwise as in "a copy".
  HostStack stack{};
  Visitor visitor{};
  Clock clock{}; ///< With the command itself.
  Moment moment{};
  bool publishes = false;
  bool waitsForFlags = false;
  bool sharesFlagWithHost = false; ///< So the two may take turns with the data.
  /// When its kernel was last found to do nothing but wait.
  std::optional<std::chrono::steady_clock::time_point> stalledAt{};

  [[nodiscard]] bool needsMemory() const {
    return kind != Kind::HostFunction && kind != Kind::Gate;
  }
  /// Its footprint is what it does, and not what it allows or forbids.
  [[nodiscard]] bool isWork() const {
    return kind == Kind::Launch || kind == Kind::Transfer || kind == Kind::Routine;
  }
  /// As in "the kernel 'fill'".
  [[nodiscard]] std::string description() const {
    return kind == Kind::Launch ? "the kernel '" + name + "'" : name;
  }
};

/// A command's accesses to one object.
struct Touch {
  std::shared_ptr<Tracked> object;
  std::string name{};
  std::array<AddressSet, 3> bytes{}; ///< For each Access.
  std::vector<Footprint::Source> sources{};
  bool holdsFlag = false;
  bool changesAtomically = true;

  [[nodiscard]] const AddressSet &of(Access access) const {
    return bytes.at(static_cast<std::size_t>(access));
  }
};

struct Record {
  std::shared_ptr<const Command> command;
  Touch touch;
};

} // namespace heddle::check
