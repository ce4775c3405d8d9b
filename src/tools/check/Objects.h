// The pieces of global and constant memory that a pointer may come from.

#pragma once

#include "device/Witness.h"
#include "tools/check/Finding.h"

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>

namespace heddle::check {

/// A byte for each of an object's. Exclusive-or with `clean` gives 0 where the object's byte has a
/// value, and 1 where it has none. So untouched pages, which cost nothing, can mean either.
struct Definedness {
  /// Aligned as the object is, to 64 bytes. It lasts as long as the Object, even once that is
  /// freed.
  std::byte *shadow = nullptr;
  std::atomic<std::uint8_t> clean = 0; ///< 0 or 1. It changes only while no kernel uses it.
  /// The host, another process or an image's writes give it values unseen, so its shadow has to
  /// stay as it is.
  std::atomic<bool> isAlwaysDefined = false;
  /// True only if every byte has a value.
  std::atomic<bool> isWhole = false;
};

struct Object {
  enum class Kind : std::uint8_t {
    Device,
    Pinned,
    Managed,
    Registered,
    Variable,
    Pool, ///< Only its parts may be accessed: the kernels' heap, or an annotated pool.
    Part,
  };

  std::byte *base = nullptr;
  std::size_t size = 0;
  Kind kind = Kind::Device;
  unsigned device = 0; ///< Whose it is, among peers.
  std::string name{};  ///< A variable's, or what an annotation gave. Most have none.
  Location allocated{};
  Location freed{}; ///< Set before `isFreed`.
  std::atomic<bool> isFreed = false;
  /// A part's is its pool's, at the part's offset.
  Definedness definedness{};
};

/// A device among its peers, as it was when a command was queued.
struct Visitor {
  unsigned device = 0;
  device::DeviceSet peers = 0; ///< Those that it has peer access to.
};

/// Why a device may not use some memory.
struct Trespass {
  unsigned visitor = 0;
  unsigned home = 0;
  const char *grantingCall = nullptr; ///< Null where peer access would do.

  /// Ends a finding's message, which has named the memory, and gives its advice.
  void explain(Finding &finding) const {
    const std::string here = "device " + std::to_string(visitor);
    const std::string there = "device " + std::to_string(home);
    if (grantingCall != nullptr) {
      finding.message += " on " + there + ", to which " + here + " has not been given access";
      finding.advice = "a GPU faults here; give " + here + " access with " + grantingCall +
                       ", since peer access does not cover this memory";
    } else {
      finding.message += " on " + there + ", from " + here + ", which has no peer access to it";
      finding.advice = "a GPU faults here; check cudaSetDevice before the allocation and before "
                       "its use, copy the data with cudaMemcpyPeer, or call "
                       "cudaDeviceEnablePeerAccess(" +
                       std::to_string(home) + ", 0) on " + here;
    }
  }
};

/// Safe to call from many threads at once.
class Objects {
public:
  /// The innermost object that holds `address`, or else one that ends there, or else null. It may
  /// have been freed: addresses are not used again while their objects are remembered.
  [[nodiscard]] virtual std::shared_ptr<Object> find(const void *address) const = 0;
  /// For an address that lies in the device's range but in no object: the closest. Else null.
  [[nodiscard]] virtual std::shared_ptr<Object> nearest(const void *address) const = 0;
  /// Nothing if `visitor` may use all those bytes of the object.
  [[nodiscard]] virtual std::optional<Trespass> trespassOf(Visitor visitor, const Object &object,
                                                           std::span<std::byte> bytes) const = 0;

  /// `base` lies in a pool, or in an object that now becomes one. Returns null if it lies in none.
  /// The part has no value yet, and takes the place of freed parts that it overlaps.
  virtual std::shared_ptr<Object> addPart(void *base, std::size_t size, Location allocated) = 0;
  virtual void freePart(Object &part, Location freed) = 0;

protected:
  ~Objects() = default;
};

} // namespace heddle::check
