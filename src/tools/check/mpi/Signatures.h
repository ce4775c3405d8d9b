// Which memory each of MPI's functions uses.

#pragma once

#include "tools/check/mpi/Loan.h"

namespace heddle::check::mpi {

/// No function has more. Those beyond a function's own hold anything.
using Arguments = std::array<Word, 13>;

/// One call, for a Signature to add its memory to `loan`. Numbers are places in `arguments`.
struct Call {
  const Library &library;
  const Arguments &arguments;
  Loan &loan;

  [[nodiscard]] int number(int at) const { return static_cast<int>(arguments.at(at)); }
  /// An element of an array of ints.
  [[nodiscard]] int number(int at, int index) const {
    return reinterpret_cast<const int *>(arguments.at(at))[index];
  }
};

/// Names lack their "MPI_".
struct Signature {
  const char *blocking;
  const char *immediate; ///< The twin that returns a request, or null.
  const char *persistent;
  int request; ///< Where the twins have that.
  void (*describe)(const Call &);
};

[[nodiscard]] std::span<const Signature> signatures();

} // namespace heddle::check::mpi
