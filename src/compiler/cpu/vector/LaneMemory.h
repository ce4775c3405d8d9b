// Loads and stores for the lanes of a warp. An inactive lane never faults, and changes nothing.

#pragma once

#include "compiler/analysis/Shape.h"
#include "compiler/cpu/Machine.h"
#include "compiler/cpu/vector/LaneBuilder.h"

namespace heddle {

/// The stretch of memory that one group of lanes touches.
struct Span {
  unsigned leader;
  std::int64_t start; ///< In bytes from the leader's address.
  unsigned elements;
  /// For each field, each lane's element; -1 for the lanes of other groups.
  llvm::SmallVector<llvm::SmallVector<int, 32>, 1> places;
};

/// The spans in which lanes access the fields at `fieldOffsets` from an address of that shape.
/// There are none where a gather or a scatter would be cheaper, or two lanes store to one place.
[[nodiscard]] std::optional<std::vector<Span>> findSpans(const Shape &address,
                                                         llvm::ArrayRef<std::int64_t> fieldOffsets,
                                                         unsigned elementBytes, bool stores);

/// What may be done with the elements of a span that no active lane accesses.
enum class Slack : std::uint8_t {
  None,
  Own, ///< They can be read and written back, since they exist and only this worker uses them.
};

class LaneMemory {
public:
  /// For the lanes of `mask`, which has at least one, and elements of `type`.
  LaneMemory(LaneBuilder &builder, const Machine &machine, llvm::Value *mask, llvm::Type *type,
             llvm::Align alignment, Slack slack);

  /// Returns a vector for each field. `leaders` has an address for each span.
  Parts load(llvm::ArrayRef<Span> spans, llvm::ArrayRef<llvm::Value *> leaders);
  void store(llvm::ArrayRef<Span> spans, llvm::ArrayRef<llvm::Value *> leaders,
             llvm::ArrayRef<llvm::Value *> fields);

  /// `isCompact` asks for small code in place of fast code.
  llvm::Value *gather(llvm::Value *addresses, bool isCompact);
  void scatter(llvm::Value *addresses, llvm::Value *values, bool isCompact);

private:
  llvm::Value *loadSpan(const Span &span, llvm::Value *address, bool isOnlySpan);
  llvm::Value *maskedLoad(llvm::Value *address, llvm::Value *elements);
  void maskedStore(llvm::Value *address, llvm::Value *values, llvm::Value *elements);
  llvm::Value *elementMask(const Span &span, unsigned first, unsigned length);
  [[nodiscard]] unsigned paddedLength(const Span &span) const;

  LaneBuilder &builder;
  const Machine &machine;
  llvm::Value *mask;
  llvm::Type *type;
  unsigned elementBytes;
  llvm::Align alignment;
  Slack slack;
};

} // namespace heddle
