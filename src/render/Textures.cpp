#include "render/Textures.h"

#include "graphics/Transfers.h"
#include "render/Pictures.h"
#include "support/Error.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace heddle::render {
namespace {

using image::Geometry;

image::Sampler samplerOf(const hlsl::SamplerState &state) {
  using enum image::Addressing;
  using Filter = hlsl::SamplerState::Filter;
  const auto filterOf = [](Filter filter) {
    return filter == Filter::Linear ? image::Filter::Linear : image::Filter::Nearest;
  };
  const bool hasLevels = state.levels != Filter::None;
  // As Vulkan advises for no levels: enough to tell magnifying from minifying, and no more.
  constexpr float withinFirstLevel = 0.25;
  image::Sampler sampler{.filter = filterOf(state.magnify),
                         .levelFilter = filterOf(state.levels),
                         .isNormalized = true,
                         .isSeamless = true,
                         .levelBias = state.levelBias,
                         .minLevel = hasLevels ? state.minLevel : 0,
                         .maxLevel = hasLevels ? state.maxLevel : withinFirstLevel,
                         .minifyFilter = filterOf(state.minify),
                         .comparison = state.comparison.value_or(graphics::Comparison::LessOrEqual),
                         .anisotropy = static_cast<float>(std::clamp(state.anisotropy, 1U, 16U))};
  std::ranges::transform(state.addressing, sampler.addressing, [](auto addressing) {
    return std::array{Wrap, Mirror, Clamp, Border, MirrorOnce}.at(
        static_cast<std::size_t>(addressing));
  });
  std::ranges::transform(state.border, sampler.border,
                         [](float channel) { return std::bit_cast<std::uint32_t>(channel); });
  return sampler;
}

void checkCount(Geometry geometry, const TextureFiles &given) {
  const std::size_t count = given.paths.size();
  const std::size_t each = image::isCube(geometry) ? image::cubeFaces : 1;
  if (count % each != 0 ||
      (count != each && geometry != Geometry::Volume && !image::isLayered(geometry)))
    userError(fmt::format(
        "the texture '{}' takes {}, and is given {}", given.name,
        each == 1 ? "one picture" : "six pictures for a cube (+x, -x, +y, -y, +z, -z)", count));
}

void fillLevels(Workbench &bench, const device::Image &image) {
  const auto cornersOf = [&](std::uint32_t index) {
    const device::Image level = image.level(index);
    const device::Shape size = graphics::Region::ofWhole(level).size;
    graphics::Corners corners{level};
    std::ranges::copy(size, corners.to.begin());
    return corners;
  };
  for (std::uint32_t level = 1; level < image.levels; ++level)
    bench.run(graphics::blit(cornersOf(level), cornersOf(level - 1), image::Filter::Linear));
}

} // namespace

Textures::Textures(Workbench &bench, const Program &program, const std::vector<TextureFiles> &files)
    : bench(bench), program(program), files(program.namedFiles) {
  this->files.insert(this->files.end(), files.begin(), files.end());
  std::vector<std::string> names = program.unusedTextures;
  for (const auto &[binding, texture] : program.textures)
    names.insert(names.end(), texture.names.begin(), texture.names.end());
  for (const TextureFiles &given : files)
    if (std::ranges::count(names, given.name) == 0 &&
        std::ranges::count(names, given.name.substr(0, given.name.rfind('['))) == 0)
      userError(
          fmt::format("there is no texture '{}'; there are {}", given.name, sortedListOf(names)));
}

shader::Slot Textures::slotOf(std::uint32_t binding, std::uint32_t element) {
  auto &[descriptor, sampler] = loaded[{binding, element}];
  if (!descriptor) {
    const Texture &texture = program.textures.at(binding);
    const hlsl::SamplerState state = texture.samplers.empty()
                                         ? hlsl::SamplerState()
                                         : texture.samplers[element % texture.samplers.size()];
    sampler = samplerOf(state);
    // Each element of an array of samplers may name a texture of its own.
    std::vector<std::string> names = texture.names;
    for (const hlsl::SamplerState &other : texture.samplers)
      if (other.texture != state.texture)
        std::erase(names, other.texture);
    const TextureFiles *given = nullptr;
    for (const TextureFiles &each : files)
      for (const std::string &name : names)
        if (each.name == name || each.name == fmt::format("{}[{}]", name, element))
          given = &each;
    descriptor = given != nullptr ? load(texture, *given, state.isSrgb) : device::describeNothing();
    if (given == nullptr && !names.empty())
      warn(
          fmt::format("the texture '{0}' reads as zeros; give it a picture with --texture {0}=FILE",
                      names.back()));
  }
  return {reinterpret_cast<std::uintptr_t>(descriptor.get()),
          reinterpret_cast<std::uintptr_t>(&sampler)};
}

device::Descriptor Textures::load(const Texture &texture, const TextureFiles &given, bool isSrgb) {
  using enum device::Format;
  const Geometry geometry = texture.geometry;
  checkCount(geometry, given);
  const auto count = static_cast<std::uint32_t>(given.paths.size());
  device::Image image;
  Picture first;
  for (std::uint32_t index = 0; index < count; ++index) {
    Picture picture = readPicture(given.paths[index]);
    // A cube's faces begin at the top under every API.
    if (program.convention == Convention::OpenGl && !image::isCube(geometry))
      picture.flip();
    if (index == 0) {
      first = {picture.width, picture.height, picture.isFloat};
      image = {.format = first.isFloat ? Rgba32Float
                         : isSrgb      ? Rgba8Srgb
                                       : Rgba8Unorm,
               .geometry = geometry,
               .size = {first.width, image::dimensionsOf(geometry) == 1 ? 1 : first.height,
                        geometry == Geometry::Volume ? count : 1},
               .layers = geometry == Geometry::Volume ? 1 : count};
      image.levels = image.maxLevels();
      if (image.bytes() > device::maxShaderImageBytes)
        userError(fmt::format("the texture '{}' would take more than 2 GiB", given.name));
      if (image::isCube(geometry) && first.width != first.height)
        userError(fmt::format("'{}' is a face of a cube, and is not square", given.paths[index]));
      image = bench.allocate(image);
    }
    if (picture.width != first.width || picture.height != first.height ||
        picture.isFloat != first.isFloat)
      userError(fmt::format("'{}' differs in size or format from '{}'", given.paths[index],
                            given.paths.front()));
    const std::size_t bytes = image.pitch().slice;
    bench.copy(image.base + (index * bytes), std::as_bytes(std::span(picture.pixels)).first(bytes));
  }
  fillLevels(bench, image);
  return device::describe(device::ImageView::ofWhole(image), std::nullopt);
}

} // namespace heddle::render
