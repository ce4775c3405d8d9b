// The bytes of global memory that one command has accessed.

#pragma once

#include "tools/check/Objects.h"

#include <map>

namespace heddle::check {

enum class Access : std::uint8_t { Read, Write, Atomic };

/// A set of offsets into one object.
struct ByteSet {
  static constexpr std::size_t pageBytes = 4096;

  struct Run {
    std::size_t begin = 0;
    std::size_t end = 0;

    bool operator==(const Run &) const = default;
  };
  std::vector<Run> runs; ///< Ascending, and apart.
  /// Pages that are too ragged for runs, by number. No run reaches into one.
  std::map<std::size_t, std::array<std::uint64_t, pageBytes / 64>> pages;

  bool operator==(const ByteSet &) const = default;
};

struct Footprint {
  /// A place in the code, and the bounds of the offsets that it accessed.
  struct Source {
    Access access = Access::Read;
    ByteSet::Run hull;
    /// The reference lasts as long as the process.
    const std::vector<Frame> *frames = nullptr;
  };

  struct Use {
    std::shared_ptr<Object> object;
    std::string name;             ///< What the kernel calls it.
    std::array<ByteSet, 3> bytes; ///< For each Access.
    std::vector<Source> sources;
    /// Some of its Atomic bytes were volatile, or had the system's scope: the host may poll them.
    bool holdsFlag = false;
    bool changesAtomically = true; ///< False if the Atomic bytes were only read.
  };

  std::string kernel; ///< As in a Finding.
  std::vector<Use> uses;
  // A kernel that publishes data and one that waits for a flag may be ordered by that flag.
  bool publishes = false;
  bool waitsForFlags = false;
};

} // namespace heddle::check
