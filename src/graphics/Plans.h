// What of a draw is compiled into its kernels. Settings that come to the same code give the same
// plan.

#pragma once

#include "graphics/Draw.h"
#include "module/StagePlans.h"

namespace heddle::graphics {

/// The outputs of the last stage before the rasteriser that anything reads.
[[nodiscard]] VertexLayout finalLayoutOf(const Draw &draw);
/// The outputs of the vertex shader that the geometry shader reads.
[[nodiscard]] VertexLayout cornerLayoutOf(const Draw &draw);

[[nodiscard]] VertexPlan planVertices(const Draw &draw, const VertexLayout &outputs);
[[nodiscard]] FragmentPlan planFragments(const Draw &draw, const VertexLayout &inputs);

/// Whether each fragment replaces its pixel, and has no other effect.
[[nodiscard]] bool isOpaque(const FragmentPlan &plan, const shader::Interface &interface);

[[nodiscard]] inline const shader::Interface &lastInterfaceOf(const Draw &draw) {
  return (draw.geometry.shader ? draw.geometry : draw.vertex).shader->interface();
}

/// The stage's shader, compiled for one of those plans.
template <typename Plan>
[[nodiscard]] device::Kernel &kernelOf(const Stage &stage, const Plan &plan) {
  return stage.shader->kernelFor(stage.arguments,
                                 {reinterpret_cast<const char *>(&plan), sizeof plan});
}

} // namespace heddle::graphics
