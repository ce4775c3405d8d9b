// The order that fences, atomics and locks give to a launch's accesses.
//
// A *chain* holds all that has been released to one word, and each release has a version. So what a
// thread has acquired is a few *links*, each a chain and a version, however many threads came
// before it. What is dropped to bound a chain's size only ever adds order.

#pragma once

#include "tools/check/kernel/Record.h"

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace heddle::check {

class Chain;

struct Link {
  static constexpr std::uint32_t anyBlock = ~0U;

  const Chain *chain = nullptr;
  std::uint32_t version = 0;
  std::uint32_t block = anyBlock; ///< It sees that block's releases, whatever their scope,
  bool isWide = false;            ///< and with this, the others' that are wider than a block.

  [[nodiscard]] auto identity() const { return std::tuple(chain, block, isWide); }
};

using Links = std::vector<Link>;

/// Returns whether `links` has gained.
bool addLink(Links &links, const Link &link);

/// The times before which accesses of a thread, of its warp and of its block are released.
struct Cut {
  std::uint32_t thread = 0;
  std::uint32_t warp = 0;
  std::uint32_t block = 0;

  [[nodiscard]] bool isEmpty() const { return thread == 0 && warp == 0 && block == 0; }
};

struct Release {
  std::uint32_t block = 0;
  std::uint32_t thread = 0;
  bool isWide = false;
  bool isByFence = false;
  Cut cut{};
  /// For an unlock: when the critical section began, and whether its acquisition was wide.
  std::uint32_t guardedFrom = 0;
  bool isGuardWide = false;
  std::uint32_t signalTime = 0; ///< Of the write that releases.
  std::array<const Links *, 2> known{};
};

/// An access that some thread may have acquired.
struct Deed {
  std::uint32_t block;
  std::uint32_t thread;
  std::uint32_t time;
  bool maySignal; ///< It may be the very write that released.
};

class Chain {
  friend class Chains;

  /// The times from `from` to before `to`; for an import, `to` is the other chain's version.
  struct Span {
    std::uint32_t version;
    std::uint32_t block;
    std::uint32_t from;
    std::uint32_t to;
    bool isWide;

    [[nodiscard]] bool isSeenBy(const Link &link) const {
      return version <= link.version && (block == link.block || (isWide && link.isWide));
    }
  };
  using Spans = std::vector<Span>;

  static void add(Spans &spans, const Span &span);

  std::uint32_t version = 0;
  bool hasNarrow = false;
  bool hasFenced = false;
  std::unordered_map<std::uint64_t, Spans> released;
  std::map<decltype(Link().identity()), Spans> imports;
  mutable std::uint64_t searchNumber = 0;
  mutable Link searchedAs;
};

/// A word's chains. What holders of a lock release by unlocking it is kept apart.
struct Word {
  Chain plain;
  Chain unlocks;
};

/// Safe to call from many threads at once.
class Chains {
public:
  enum class Verdict : std::uint8_t { Unordered, Ordered, OrderedWithBlock };

  /// Whether it has had to take accesses for ordered that may not be.
  [[nodiscard]] bool hasGivenUp() const { return gaveUp; }

  /// Null if nothing has been released there.
  [[nodiscard]] Word *find(std::uint64_t address);
  [[nodiscard]] Word &make(std::uint64_t address);
  /// One that its block keeps track of.
  [[nodiscard]] Word &makeLocal();

  void release(Chain &chain, const Release &release);
  /// With no chain if it is empty. `isByFence` says whether any release was.
  [[nodiscard]] Link acquire(const Chain &chain, std::uint32_t block, bool isWide,
                             bool *isByFence = nullptr);
  /// Replaces many links with one.
  void fold(Links &links);

  /// OrderedWithBlock holds for all of the deed's block at its time.
  [[nodiscard]] Verdict search(const Links &links, const Deed &deed);
  /// Whether the deed lay in a critical section that ended before the link.
  [[nodiscard]] bool isGuarded(const Link &link, const Deed &deed);

private:
  static bool covers(const Link &link, const Deed &deed, unsigned who);

  std::mutex mutex;
  std::deque<Word> words;
  std::unordered_map<std::uint64_t, Word *> wordsByAddress;
  std::atomic<bool> hasWords = false;
  std::atomic<bool> gaveUp = false;
  Word *overflow = nullptr; ///< Stands for all the words that there was no room for.
  std::uint64_t searches = 0;
  Links waiting;
};

} // namespace heddle::check
