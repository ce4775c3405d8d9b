#include "tools/check/kernel/Slabs.h"

#include "support/Rounding.h"

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <sys/mman.h>

namespace heddle::check {
namespace {

// Most launches and blocks need little, so their first slab is small.
constexpr std::size_t firstBytes = std::size_t{64} << 10;
constexpr std::size_t slabBytes = std::size_t{2} << 20;
constexpr std::size_t cacheLine = 64;

struct Spares {
  std::mutex mutex;
  std::vector<std::byte *> slabs;
};

Spares &spares() {
  static Spares &all = *new Spares;
  return all;
}

std::byte *allocate(std::size_t alignment, std::size_t bytes) {
  void *memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr)
    throw std::bad_alloc();
  return static_cast<std::byte *>(memory);
}

std::byte *takeSlab() {
  {
    const std::scoped_lock held(spares().mutex);
    if (std::vector<std::byte *> &slabs = spares().slabs; !slabs.empty()) {
      std::byte *slab = slabs.back();
      slabs.pop_back();
      return slab;
    }
  }
  std::byte *slab = allocate(slabBytes, slabBytes);
  madvise(slab, slabBytes, MADV_HUGEPAGE);
  return slab;
}

} // namespace

Slabs::~Slabs() {
  if (taken.empty())
    return;
  std::free(taken.front());
  const std::scoped_lock held(spares().mutex);
  spares().slabs.insert(spares().slabs.end(), taken.begin() + 1, taken.end());
}

void *Slabs::takeBytes(std::size_t bytes) {
  bytes = roundUp(bytes, cacheLine);
  if (taken.empty())
    rest = {taken.emplace_back(allocate(cacheLine, firstBytes)), firstBytes};
  if (rest.size() < bytes)
    rest = {taken.emplace_back(takeSlab()), slabBytes};
  void *memory = std::memset(rest.data(), 0, bytes);
  rest = rest.subspan(bytes);
  return memory;
}

} // namespace heddle::check
