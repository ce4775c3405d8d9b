// The loans that outlast their calls, by the requests that stand for them.

#pragma once

#include "tools/check/mpi/Loan.h"

namespace heddle::check::mpi {

/// Safe to call from many threads at once. Requests that it does not know are ignored.
class Requests {
public:
  /// `loan` has begun, unless it is persistent.
  void add(Word request, Loan loan, bool isPersistent);
  void start(Word request);
  void complete(Word request);
  void free(Word request);

private:
  std::mutex mutex;
  /// Open MPI has one handle for all requests that are complete from the start.
  std::multimap<Word, Loan> pending;
  std::map<Word, Loan> persistent;
};

} // namespace heddle::check::mpi
