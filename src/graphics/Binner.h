// Has the workers rasterise a wave's primitives, and joins their spans tile by tile, in order. That
// takes more than one round if the spans would otherwise need too much memory.

#pragma once

#include "graphics/raster/Rasterizer.h"

#include <atomic>
#include <deque>

namespace heddle::graphics {

/// Spans last until the next round's routines run, so a wave may be added while the last is shaded.
class Binner {
public:
  /// The tiles of neighbouring parts that have the same pass.
  struct Pass {
    unsigned number;
    std::vector<Span *> tiles;
    std::uint64_t pixels; ///< That its spans cover, with repeats.
  };

  void clear();
  /// The arguments last until the last round has been collected.
  void add(const RasterSetting &setting, std::uint32_t vertexGroups, const Primitives &primitives,
           unsigned pass);

  [[nodiscard]] bool hasRound() const { return firstOpen < pieceCount; }
  void addRound(std::vector<device::Work> &work);
  /// Follows that work. Passes that have no tiles are left out.
  std::span<Pass> collect(DrawCounts &counts);

private:
  struct Projection {
    const Clipper *clipper = nullptr;
    std::uint32_t firstGroup = 0;
    std::uint32_t endGroup = 0;
  };

  /// Primitives that follow each other.
  struct alignas(64) Piece {
    const RasterSetting *setting = nullptr;
    const Primitives *primitives = nullptr;
    std::size_t next = 0;
    std::size_t end = 0;
    unsigned pass = 0;
    /// Of vertices that no other piece has, and that it has yet to project.
    std::uint32_t ownGroups = 0;
    bool isCollected = true;
    Bins bins;
  };

  void advance(Piece &piece, bool isFirst);

  std::vector<Projection> projections;
  std::deque<Piece> pieces;
  std::size_t pieceCount = 0;
  std::size_t firstOpen = 0;
  std::atomic<std::size_t> heldSpans = 0; ///< Of the pieces that have not been collected.
  double stipplePhase = 0;
  TileLists joined;
  std::vector<Pass> passes;
};

/// A line's pattern depends on the lines before it, so such a draw must have a wave to itself.
[[nodiscard]] inline bool isStippled(const Rasterization &state) { return state.stipple != 0xffff; }

} // namespace heddle::graphics
