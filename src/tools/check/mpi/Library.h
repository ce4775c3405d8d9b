// The MPI that a program has loaded, with Open MPI's binary interface or MPICH's. The checker is
// built without either: every argument of MPI's is an integer or a pointer, and so is a Word.

#pragma once

#include "tools/check/mpi/Imports.h"

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace heddle::check::mpi {

using Word = std::uintptr_t;

/// Offsets from a buffer's address.
struct Run {
  std::ptrdiff_t begin = 0;
  std::ptrdiff_t end = 0;
};

/// Where one element of a datatype lies.
struct Layout {
  Run hull;
  std::ptrdiff_t bytes = 0;
  std::ptrdiff_t extent = 0; ///< From one element to the next.
};

class Library {
public:
  /// Nothing if no MPI is among them.
  [[nodiscard]] static std::optional<Library> findIn(std::span<const Loaded> loaded);

  /// Null if it has none of that name.
  [[nodiscard]] void *function(const std::string &name) const;

  [[nodiscard]] Word handleOf(Word argument) const;
  [[nodiscard]] Word handleIn(Word array, std::size_t index) const;
  [[nodiscard]] Word placeIn(Word array, std::size_t index) const {
    return array + index * (isOpenMpi ? sizeof(Word) : sizeof(std::uint32_t));
  }
  [[nodiscard]] bool isInPlace(Word buffer) const { return buffer == (isOpenMpi ? 1 : ~Word{0}); }
  [[nodiscard]] bool isNoProcess(int rank) const { return rank == (isOpenMpi ? -2 : -1); }

  [[nodiscard]] int rankIn(Word communicator) const { return ask("PMPI_Comm_rank", communicator); }
  /// How many ranks a collective call exchanges data with.
  [[nodiscard]] int peersIn(Word communicator) const;
  [[nodiscard]] bool isRoot(int root, Word communicator) const;

  [[nodiscard]] Layout layoutOf(Word type) const;
  /// The bytes of one element, in order. Nothing if they lie too far apart.
  [[nodiscard]] std::optional<std::vector<Run>> runsOf(Word type) const;

private:
  explicit Library(void *handle);

  template <typename... Arguments>
  void call(const char *name, Arguments... arguments) const {
    reinterpret_cast<int (*)(Arguments...)>(function(name))(arguments...);
  }
  [[nodiscard]] int ask(const char *name, Word object) const;

  void *handle;
  bool isOpenMpi;
};

} // namespace heddle::check::mpi
