#include "tools/check/mpi/Requests.h"

namespace heddle::check::mpi {

void Requests::add(Word request, Loan loan, bool isPersistent) {
  const std::scoped_lock held(mutex);
  if (isPersistent)
    persistent.insert_or_assign(request, std::move(loan));
  else
    pending.emplace(request, std::move(loan));
}

void Requests::start(Word request) {
  const std::scoped_lock held(mutex);
  if (const auto found = persistent.find(request); found != persistent.end())
    pending.emplace(*found)->second.begin();
}

void Requests::complete(Word request) {
  std::unique_lock lock(mutex);
  const auto oldest = pending.lower_bound(request);
  if (oldest == pending.end() || oldest->first != request)
    return;
  const auto node = pending.extract(oldest);
  lock.unlock();
  node.mapped().end();
}

void Requests::free(Word request) {
  {
    const std::scoped_lock held(mutex);
    persistent.erase(request);
    if (const auto found = pending.find(request); found != pending.end())
      found->second.abandon();
  }
  complete(request);
}

} // namespace heddle::check::mpi
