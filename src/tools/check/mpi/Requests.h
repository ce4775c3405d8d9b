// The loans that outlast their calls, by the requests that stand for them.

#pragma once

#include "tools/check/mpi/Loan.h"

namespace heddle::check::mpi {

/// Safe to call from many threads at once. Requests that it does not know are ignored.
class Requests {
public:
  /// `loan` has begun, unless it is persistent. `place` is where the program keeps the handle.
  void add(Word request, Word place, Loan loan, bool isPersistent);
  void start(Word request);
  void complete(Word request, Word place = 0);
  void free(Word request, Word place);

private:
  struct Pending {
    Loan loan;
    Word place = 0;
  };

  /// Removes the loans that a handle stands for.
  [[nodiscard]] std::vector<Loan> take(Word request, Word place);

  std::mutex mutex;
  /// Open MPI has one handle for all requests that are complete from the start.
  std::multimap<Word, Pending> pending;
  std::map<Word, Loan> persistent;
};

} // namespace heddle::check::mpi
