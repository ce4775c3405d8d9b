#include "device/cpu/Tallies.h"

#include <atomic>
#include <bit>
#include <utility>

namespace heddle::device::cpu {
namespace {

template <typename Counter>
void addTo(std::uint64_t address, std::uint64_t amount) {
  std::atomic_ref(*std::bit_cast<Counter *>(address))
      .fetch_add(static_cast<Counter>(amount), std::memory_order_relaxed);
}

void add(abi::Tally tally) {
  if ((tally.key & abi::Tally::wide) != 0)
    addTo<std::uint64_t>(tally.key - abi::Tally::wide, tally.amount);
  else
    addTo<std::uint32_t>(tally.key, tally.amount);
}

} // namespace

void Tallies::begin(std::uint64_t key, std::uint64_t amount) {
  add({key, amount});
  abi::Tally &slot = slots[key / 4 % slots.size()];
  const abi::Tally former = std::exchange(slot, {key, 0});
  if (former.key == abi::Tally::unused)
    taken.push_back(&slot);
  else if (former.amount != 0)
    add(former);
}

void Tallies::settle() {
  for (abi::Tally *slot : taken)
    if (const abi::Tally tally = std::exchange(*slot, {}); tally.amount != 0)
      add(tally);
  taken.clear();
}

} // namespace heddle::device::cpu
