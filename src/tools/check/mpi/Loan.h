// The devices' memory that one call lends to MPI. To the rest of the checker it is a command in a
// queue of its own, which the host waits for when the call's request completes. Meanwhile the host
// may touch device memory, as MPI does itself, through system calls and from other processes.

#pragma once

#include "tools/check/host/CheckedDevice.h"
#include "tools/check/mpi/Library.h"

namespace heddle::check::mpi {

class Loan {
public:
  using Use = device::Operand::Use;

  /// `name` is the call's, and lasts as long as the process.
  Loan(const Library &library, const char *name) : library(&library), name(name) {}

  /// `count` elements, `first` elements into `buffer`. Memory that no device knows is left out.
  void add(Use use, Word buffer, std::ptrdiff_t count, Word type, std::ptrdiff_t first = 0);
  void addBytes(Use use, Word buffer, std::ptrdiff_t bytes);
  /// For memory that MPI uses at times that the checker cannot follow. Its device is no longer
  /// guarded, and if MPI may write it, all from `buffer` on has a value.
  void abandon(Use use, Word buffer) const;
  /// The same for what has been added.
  void abandon() const;
  /// For when a datatype's handle is about to be freed.
  static void forgetType(Word type);

  [[nodiscard]] bool isEmpty() const { return parts.empty(); }
  void begin();
  /// Does nothing unless it has begun.
  void end();

private:
  struct Part {
    CheckedDevice *device = nullptr;
    std::vector<device::Operand> operands{};
    std::shared_ptr<Commands::Ticket> ticket{};
  };

  void addRuns(Use use, Word buffer, std::vector<Run> runs);
  void stopGuarding(CheckedDevice &device) const;

  const Library *library;
  const char *name;
  std::vector<Part> parts;
};

} // namespace heddle::check::mpi
