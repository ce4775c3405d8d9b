#include "api/vulkan/DrawSettings.h"

#include "api/vulkan/Formats.h"
#include "graphics/Rectangles.h"

namespace heddle::vulkan {
namespace {

struct Row {
  Setting setting;
  std::array<VkDynamicState, 2> states; ///< Either leaves it open.
};

#define EITHER(member, one, other)                                                                 \
  {                                                                                                \
    {offsetof(DrawSettings, member), sizeof(DrawSettings::member)}, {                              \
      VK_DYNAMIC_STATE_##one, VK_DYNAMIC_STATE_##other                                             \
    }                                                                                              \
  }
#define ROW(member, state) EITHER(member, state, state)
constexpr Row rows[] = {
    ROW(input, VERTEX_INPUT_EXT),
    EITHER(strides, VERTEX_INPUT_EXT, VERTEX_INPUT_BINDING_STRIDE),
    ROW(topology, PRIMITIVE_TOPOLOGY),
    ROW(restarts, PRIMITIVE_RESTART_ENABLE),
    ROW(discards, RASTERIZER_DISCARD_ENABLE),
    EITHER(viewport, VIEWPORT, VIEWPORT_WITH_COUNT),
    EITHER(scissor, SCISSOR, SCISSOR_WITH_COUNT),
    ROW(cullMode, CULL_MODE),
    ROW(frontFace, FRONT_FACE),
    ROW(biasesDepth, DEPTH_BIAS_ENABLE),
    ROW(depthBias, DEPTH_BIAS),
    ROW(lineWidth, LINE_WIDTH),
    ROW(stipple, LINE_STIPPLE_EXT),
    ROW(testsDepth, DEPTH_TEST_ENABLE),
    ROW(writesDepth, DEPTH_WRITE_ENABLE),
    ROW(depthTest, DEPTH_COMPARE_OP),
    ROW(testsStencil, STENCIL_TEST_ENABLE),
    ROW(stencilRules, STENCIL_OP),
    ROW(stencilReferences, STENCIL_REFERENCE),
    ROW(stencilCompareMasks, STENCIL_COMPARE_MASK),
    ROW(stencilWriteMasks, STENCIL_WRITE_MASK),
    ROW(blendConstants, BLEND_CONSTANTS),
    ROW(logic, LOGIC_OP_EXT),
};

void applyToRasterizer(const DrawSettings &settings, graphics::Rasterization &rasterization) {
  const VkViewport &viewport = settings.viewport;
  rasterization.isEnabled = !settings.discards;
  rasterization.viewport = {viewport.x,      viewport.y,        viewport.width,
                            viewport.height, viewport.minDepth, viewport.maxDepth};
  rasterization.scissor = rectangleOf(settings.scissor);
  rasterization.frontIsClockwise = settings.frontFace == VK_FRONT_FACE_CLOCKWISE;
  rasterization.cullsFront = (settings.cullMode & VK_CULL_MODE_FRONT_BIT) != 0;
  rasterization.cullsBack = (settings.cullMode & VK_CULL_MODE_BACK_BIT) != 0;
  rasterization.lineWidth = settings.lineWidth;
  if (settings.biasesDepth) {
    rasterization.depthBias = settings.depthBias.constant;
    rasterization.slopeBias = settings.depthBias.slope;
    rasterization.biasClamp = settings.depthBias.clamp;
  }
}

graphics::Stencil stencilOf(const DrawSettings &settings, unsigned face) {
  return {settings.stencilRules[face], settings.stencilReferences[face],
          settings.stencilCompareMasks[face], settings.stencilWriteMasks[face]};
}

} // namespace

void VertexInput::add(std::uint32_t location, std::uint32_t binding, VkFormat format,
                      std::uint32_t offset) {
  if (location >= attributes.size() || binding >= rates.size())
    refuse(VK_ERROR_UNKNOWN, "location {} or binding {} is beyond the limits", location, binding);
  locations |= 1U << location;
  attributes[location] = {static_cast<std::uint8_t>(binding), formatOf(format).texels, offset};
}

std::vector<Setting> fixedSettings(std::span<const VkDynamicState> dynamic) {
  std::vector<Setting> fixed;
  for (const Row &row : rows)
    if (std::ranges::find_first_of(dynamic, row.states) == dynamic.end())
      fixed.push_back(row.setting);
  return fixed;
}

graphics::StencilRule stencilRuleOf(VkStencilOp onFail, VkStencilOp onPass, VkStencilOp onDepthFail,
                                    VkCompareOp comparison) {
  return {.comparison = static_cast<graphics::Comparison>(comparison),
          .onFail = static_cast<graphics::StencilChange>(onFail),
          .onDepthFail = static_cast<graphics::StencilChange>(onDepthFail),
          .onPass = static_cast<graphics::StencilChange>(onPass)};
}

graphics::Rectangle rectangleOf(const VkRect2D &area) {
  const auto bound = [](std::int64_t edge) {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(edge, 0, graphics::maxTargetSize));
  };
  return {bound(area.offset.x), bound(area.offset.y),
          bound(std::int64_t{area.offset.x} + area.extent.width),
          bound(std::int64_t{area.offset.y} + area.extent.height)};
}

graphics::Rectangle overlapOf(const graphics::Rectangle &one, const graphics::Rectangle &other) {
  const auto [left, top, right, bottom] = graphics::intersectionOf(one, other);
  return {left, top, std::max(left, right), std::max(top, bottom)};
}

void apply(const DrawSettings &settings, Switches switches, graphics::Draw &draw) {
  if (settings.topology >= VK_PRIMITIVE_TOPOLOGY_PATCH_LIST)
    refuse(VK_ERROR_FEATURE_NOT_PRESENT, "tessellation is not supported");
  draw.vertices.topology = static_cast<graphics::Topology>(settings.topology);
  draw.vertices.restarts = settings.restarts;
  applyToRasterizer(settings, draw.rasterization);
  if (switches.stipples) {
    draw.rasterization.stipple = settings.stipple.pattern;
    draw.rasterization.stippleFactor = std::max(settings.stipple.factor, 1U);
  }

  graphics::Output &output = draw.output;
  if (settings.testsDepth && draw.targets.depth.base != nullptr) {
    output.depthTest = static_cast<graphics::Comparison>(settings.depthTest);
    output.writesDepth = settings.writesDepth;
  }
  if (settings.testsStencil && draw.targets.stencil.base != nullptr) {
    output.front = stencilOf(settings, 0);
    output.back = stencilOf(settings, 1);
  }
  output.blendConstants = settings.blendConstants;
  if (switches.hasLogic)
    output.logic = settings.logic;
}

} // namespace heddle::vulkan
