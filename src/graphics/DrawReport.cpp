#include "graphics/DrawReport.h"

#include "device/ActivityListener.h"
#include "graphics/Plans.h"

#include <bit>
#include <cstring>

namespace heddle::graphics {
namespace {

constexpr const char *indicesName = "the indices";

std::string nameOf(const Attribute &attribute) {
  return "attribute " + std::to_string(attribute.location);
}

std::string nameOfCapture(std::size_t buffer) {
  return "transform feedback buffer " + std::to_string(buffer);
}

bool isRead(const Attribute &attribute, const Draw &draw) {
  constexpr shader::Words components = 0xf;
  return attribute.bytes.data() != nullptr && attribute.location < shader::maxLocations &&
         (draw.vertex.shader->interface().inputs >> (4 * attribute.location) & components).any();
}

} // namespace

bool DrawReport::isWanted() { return device::activityListener() != nullptr; }

DrawReport::DrawReport(device::Queue &queue, const Draw &draw, const DrawCounts &counts)
    : draw(draw), counts(counts), before(counts),
      capturesBefore(draw.captures.begin(), draw.captures.end()) {
  const VertexLayout last = finalLayoutOf(draw);
  const VertexLayout shaded = draw.geometry.shader != nullptr ? cornerLayoutOf(draw) : last;
  addShader(draw.vertex, shader::Stage::Vertex, kernelOf(draw.vertex, planVertices(draw, shaded)));
  if (draw.geometry.shader != nullptr)
    addShader(draw.geometry, shader::Stage::Geometry,
              kernelOf(draw.geometry, GeometryPlan{shaded, last}));
  if (draw.fragment.shader != nullptr && draw.rasterization.isEnabled)
    addShader(draw.fragment, shader::Stage::Fragment,
              kernelOf(draw.fragment, planFragments(draw, last)));
  addFixedMemory();
  observer = device::activityListener()->drawBegins(queue, description);
}

void DrawReport::addShader(const Stage &stage, shader::Stage kind, const device::Kernel &kernel) {
  using enum shader::Resource::Kind;
  device::DrawnShader drawn{kind, kernel.description().name, stage.arguments};
  for (const shader::Resource &resource : stage.shader->interface().resources) {
    for (std::uint32_t index = 0; resource.kind != Sampler && index < resource.slots; ++index) {
      shader::Slot slot;
      std::memcpy(&slot, &stage.arguments[(resource.firstSlot + index) * sizeof slot], sizeof slot);
      if (isBuffer(resource))
        drawn.buffers.emplace_back(reinterpret_cast<std::byte *>(slot.object), slot.extra);
      // An array may hold elements that are stale, and that no invocation reads.
      else if (resource.slots == 1)
        description.memory.push_back(
            {resource.name.empty() ? "an image" : "the image '" + resource.name + "'",
             reinterpret_cast<const std::byte *>(
                 reinterpret_cast<const image::Descriptor *>(slot.object)->base)});
    }
  }
  description.shaders.push_back(std::move(drawn));
}

void DrawReport::addFixedMemory() {
  std::vector<device::DrawnMemory> &memory = description.memory;
  if (draw.vertices.indexBytes != 0)
    memory.push_back({indicesName, draw.vertices.indices.data()});
  for (const Attribute &attribute : draw.attributes)
    if (isRead(attribute, draw))
      memory.push_back({nameOf(attribute), attribute.bytes.data()});
  for (std::size_t index = 0; index < draw.captures.size(); ++index)
    memory.push_back({nameOfCapture(index), draw.captures[index].bytes.data()});
  for (std::size_t index = 0; index < draw.targets.colors.size(); ++index)
    memory.push_back({"colour target " + std::to_string(index), draw.targets.colors[index].base});
  memory.push_back({"the depth target", draw.targets.depth.base});
  memory.push_back({"the stencil target", draw.targets.stencil.base});
  std::erase_if(memory, [](const device::DrawnMemory &one) { return one.start == nullptr; });
}

void DrawReport::fetch(const Assembly &assembly) {
  const auto widen = [](Hull &hull, std::span<const std::uint32_t> numbers) {
    for (const std::uint32_t number : numbers)
      hull = {std::min(hull.least, number), std::max(hull.greatest, number)};
  };
  widen(vertices, assembly.vertexIndices);
  widen(instances, assembly.instances);
}

void DrawReport::cover(std::span<Span *const> tiles) {
  for (const Span *span : tiles) {
    for (; span != nullptr; span = span->next) {
      std::uint32_t lanes = 0;
      for (std::uint32_t sample = 0; sample < draw.rasterization.samples; ++sample)
        lanes |= span->coverage.at(sample);
      std::vector<std::uint32_t> &row = covered[{span->facet->layer, span->top}];
      row.resize((draw.targets.width / shader::stampWidth) + 1);
      for (unsigned left = span->left; left < span->right; left += shader::stampWidth) {
        std::uint32_t &stamp = row.at(left / shader::stampWidth);
        pixels += std::popcount(lanes & ~stamp);
        stamp |= lanes;
      }
    }
  }
}

std::vector<device::DrawnElements> DrawReport::elements() const {
  using enum device::Operand::Use;
  std::vector<device::DrawnElements> all;
  const Vertices &input = draw.vertices;
  if (input.indexBytes != 0 && input.count != 0 && input.instances != 0)
    all.push_back({indicesName, Read, input.indices, input.indexBytes, input.indexBytes,
                   input.first, std::uint64_t{input.first} + input.count - 1});
  if (vertices.least > vertices.greatest)
    return all;

  for (const Attribute &attribute : draw.attributes) {
    const auto elementOf = [&](std::uint32_t vertex, std::uint32_t instance) -> std::uint64_t {
      if (!attribute.isPerInstance)
        return vertex;
      return std::uint64_t{input.firstInstance} +
             (attribute.divisor == 0 ? 0 : instance / attribute.divisor);
    };
    if (isRead(attribute, draw))
      all.push_back({nameOf(attribute), Read, attribute.bytes, attribute.stride,
                     device::layoutOf(attribute.format).bytes,
                     elementOf(vertices.least, instances.least),
                     elementOf(vertices.greatest, instances.greatest)});
  }
  for (std::size_t index = 0; index < draw.captures.size(); ++index)
    if (const auto &[bytes, offset] = draw.captures[index]; offset > capturesBefore[index].offset)
      all.push_back(
          {nameOfCapture(index), Write, bytes, 1, 1, capturesBefore[index].offset, offset - 1});
  return all;
}

void DrawReport::end() {
  const auto added = [&](std::uint64_t DrawCounts::*count) {
    return counts.*count - before.*count;
  };
  observer->end({.vertices = added(&DrawCounts::vertices),
                 .primitives = added(&DrawCounts::primitives),
                 .primitivesEmitted = added(&DrawCounts::geometryPrimitives),
                 .primitivesCaptured = added(&DrawCounts::primitivesCaptured),
                 .primitivesRasterized = added(&DrawCounts::primitivesRasterized),
                 .fragments = added(&DrawCounts::fragments),
                 .pixels = pixels,
                 .samplesPassed = added(&DrawCounts::samplesPassed),
                 .elements = elements()});
}

} // namespace heddle::graphics
