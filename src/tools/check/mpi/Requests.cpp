#include "tools/check/mpi/Requests.h"

#include <algorithm>

namespace heddle::check::mpi {

void Requests::add(Word request, Word place, Loan loan, bool isPersistent) {
  const std::scoped_lock held(mutex);
  if (isPersistent)
    persistent.insert_or_assign(request, std::move(loan));
  else
    pending.emplace(request, Pending{std::move(loan), place});
}

void Requests::start(Word request) {
  const std::scoped_lock held(mutex);
  if (const auto found = persistent.find(request); found != persistent.end())
    pending.emplace(request, Pending{found->second})->second.loan.begin();
}

std::vector<Loan> Requests::take(Word request, Word place) {
  const std::scoped_lock held(mutex);
  auto [first, last] = pending.equal_range(request);
  // If the program has moved a handle that several share, it may mean any, and all are complete.
  if (const auto own =
          std::find_if(first, last, [&](const auto &each) { return each.second.place == place; });
      own != last)
    std::tie(first, last) = std::pair(own, std::next(own));
  std::vector<Loan> loans;
  for (; first != last; first = pending.erase(first))
    loans.push_back(std::move(first->second.loan));
  return loans;
}

void Requests::complete(Word request, Word place) {
  for (Loan &loan : take(request, place))
    loan.end();
}

void Requests::free(Word request, Word place) {
  for (Loan &loan : take(request, place)) {
    loan.abandon();
    loan.end();
  }
  const std::scoped_lock held(mutex);
  persistent.erase(request);
}

} // namespace heddle::check::mpi
