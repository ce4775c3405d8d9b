// The objects that a launch's pointers come from, as its probes see them.

#pragma once

#include "device/Queue.h"
#include "tools/check/Objects.h"
#include "tools/check/kernel/Ledger.h"
#include "tools/check/kernel/Sites.h"

#include <deque>
#include <unordered_map>

namespace heddle::check {

inline constexpr std::uint64_t everyByte = 0x0101010101010101;

[[nodiscard]] inline std::uint64_t numberOf(const void *address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

struct CheckedView : probe::View {
  enum class Space : std::uint8_t { None, Global, Shared, Private };

  Space space = Space::None;
  /// The pointer lay outside every object, and this is only the closest.
  bool isGuess = false;
  bool isForeign = false; ///< The launch's device may not use some of it.
  /// Of a cooperative launch's own counter of arrivals: the blocks that make up one round.
  std::uint32_t parties = 0;
  std::uint32_t root = 0;   ///< One that names it.
  std::uint64_t extent = 0; ///< Its size, even where `size` is 0.
  std::shared_ptr<Object> object{};
  Ledger *ledger = nullptr; ///< Null unless races are checked in it.
  std::uint64_t origin = 0; ///< Where it begins in its ledger.

  [[nodiscard]] static CheckedView &of(probe::View *view) {
    return *static_cast<CheckedView *>(view);
  }
  [[nodiscard]] bool isFreed() const { return object && object->isFreed; }
  [[nodiscard]] bool isPool() const { return object && object->kind == Object::Kind::Pool; }
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t bytes) const {
    return offset < extent && bytes <= extent - offset;
  }
  /// If not, all its bytes count as defined.
  [[nodiscard]] bool tracksDefinedness() const {
    return space == Space::Shared || (object && !object->definedness.isAlwaysDefined);
  }
  [[nodiscard]] std::byte *addressAt(std::uint64_t offset) const {
    return reinterpret_cast<std::byte *>(base + offset);
  }
  /// For one that does not track definedness.
  void shareDefinedShadow();
};

/// Those in global memory. Safe to call from many threads at once.
class GridViews {
public:
  struct Entry {
    CheckedView whole;
    std::optional<Ledger> ledger;
  };

  /// `arguments` are where the roots of that kind lie.
  GridViews(Objects &objects, Visitor visitor, const Sites &sites, const abi::BlockContext &context,
            const std::byte *arguments, std::span<const std::span<std::byte>> buffers,
            bool checksRaces);

  /// For each root. Those in shared memory are `none`.
  [[nodiscard]] std::span<probe::View *const> ofRoots() const { return roots; }
  /// That of the object which holds `address` or ends there, or else `none`.
  [[nodiscard]] CheckedView &find(std::uint64_t address);
  [[nodiscard]] CheckedView *nearest(std::uint64_t address);
  /// For a view that has an object.
  [[nodiscard]] std::optional<Trespass> trespassIn(const CheckedView &view, std::uint64_t offset,
                                                   std::uint64_t bytes) const {
    return objects.trespassOf(visitor, *view.object, {view.addressAt(offset), bytes});
  }
  /// Sends each later access to the object, which a kernel has freed, to the tool.
  void close(const Object &object);
  /// Once no block runs.
  [[nodiscard]] const std::deque<Entry> &all() const { return entries; }

  CheckedView none;

private:
  Entry &entryOf(const std::shared_ptr<Object> &object);
  Entry &add(std::uint64_t base, std::uint64_t size);
  CheckedView &viewOfArgument(std::uint64_t pointer, std::span<const std::span<std::byte>> buffers);
  CheckedView &viewOfVariable(void *address, std::uint64_t size);

  Objects &objects;
  const Visitor visitor;
  const bool checksRaces;
  const bool writesAnywhere;
  std::vector<probe::View *> roots;
  std::deque<CheckedView> narrowed;

  std::mutex mutex;
  std::deque<Entry> entries;
  std::unordered_map<const Object *, Entry *> known;
};

/// A block's: those in shared and private memory, and the grid's.
class BlockViews {
public:
  BlockViews(GridViews &grid, const Sites &sites, const abi::BlockContext &context,
             probe::Selection probes);

  /// The blocks may move to another context of the same launch.
  void bind(const abi::BlockContext &context);
  void beginBlock();

  [[nodiscard]] std::span<probe::View *const> ofRoots() const { return roots; }
  [[nodiscard]] CheckedView &find(std::uint64_t address);
  /// The last array of shared memory that begins before an address in the window.
  [[nodiscard]] CheckedView *nearestShared(std::uint64_t address);
  /// The same among the private objects.
  [[nodiscard]] CheckedView *nearestPrivate(std::uint64_t address);
  void declare(std::uint32_t root, std::uint64_t address, std::uint64_t size);

  GridViews &grid;

private:
  struct SharedArray {
    CheckedView view;
    std::uint32_t place;
    std::optional<Ledger> ledger;
  };

  SharedArray &addShared(std::uint32_t root, std::uint32_t place, std::uint64_t size,
                         bool checksRaces);

  const Sites &sites;
  const abi::BlockContext *context = nullptr;
  std::vector<probe::View *> roots;
  std::deque<SharedArray> shared;
  std::vector<std::byte> sharedShadow;
  /// By address and root. A view outlives its frame, since a stale pointer may still carry it.
  std::map<std::pair<std::uint64_t, std::uint32_t>, CheckedView> everDeclared;
  std::map<std::uint64_t, CheckedView *> declared;
  std::array<CheckedView *, 8> recent;
  unsigned nextRecent = 0;
};

} // namespace heddle::check
