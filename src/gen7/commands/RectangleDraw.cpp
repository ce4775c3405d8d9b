// The part of the 3D pipeline with which drivers copy, clear and, before GPGPU_WALKER, computed: a
// list of rectangles in window coordinates, whose pixels a shader colours.

#include "gen7/commands/Streamer.h"
#include "gen7/commands/VertexFetch.h"
#include "gen7/shared/PixelFunctions.h"
#include "support/Rounding.h"

#include <fmt/format.h>

#include <cmath>

namespace heddle::gen7 {
namespace {

using namespace layout;

constexpr unsigned rectangleList = 15;

float real(std::uint32_t bits) { return std::bit_cast<float>(bits); }
std::uint32_t bitsOf(double value) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

bool testsDepthOrStencil(const Streamer &streamer) {
  const Words buffer = streamer.state.latest(LayoutId::DepthBuffer);
  const Words pointer = streamer.state.latest(LayoutId::DepthStencilPointer);
  if (buffer.size() == 0 || pointer.size() == 0 ||
      static_cast<Surface::Type>(buffer[DepthBuffer::type]) == Surface::Type::Null)
    return false;
  const auto tests = streamer.state.bases.dynamic.read<DepthStencilState::Storage>(
      streamer.space, pointer[DepthStencilPointer::pointer], "the depth and stencil state");
  return Words(tests).has(DepthStencilState::depthTest) ||
         Words(tests).has(DepthStencilState::writeDepth) ||
         Words(tests).has(DepthStencilState::stencilTest);
}

/// What keeps the draw from being executed, if anything does.
std::string_view obstacleTo(const Streamer &streamer, Words command) {
  const auto has = [&](LayoutId id, const Field &field) {
    return streamer.state.latest(id).has(field);
  };
  if (command[Primitive::topology] != rectangleList)
    return "it is not a rectangle list";
  if (has(LayoutId::VertexShader, VertexShader::enable) ||
      has(LayoutId::HullShader, HullShader::enable) ||
      has(LayoutId::DomainShader, DomainShader::enable) ||
      has(LayoutId::GeometryShader, GeometryShader::enable))
    return "it has a shader besides the pixel shader";
  if (has(LayoutId::StreamOut, StreamOut::enable))
    return "it has stream output";
  if (has(LayoutId::StripsAndFans, StripsAndFans::viewportTransform))
    return "it has a viewport transform";
  if (has(LayoutId::Multisample, Multisample::samplesLog2))
    return "it is multisampled";
  if (has(LayoutId::Windower, Windower::clearDepth) ||
      has(LayoutId::Windower, Windower::resolveDepth) ||
      has(LayoutId::Windower, Windower::resolveHierarchy) || testsDepthOrStencil(streamer))
    return "it uses a depth or stencil buffer";
  return {};
}

/// Pixels from the first corner up to, and without, the second.
struct Box {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  [[nodiscard]] bool isEmpty() const { return right <= left || bottom <= top; }
  [[nodiscard]] bool contains(int x, int y) const {
    return x >= left && x < right && y >= top && y < bottom;
  }
  void keepInside(int firstX, int firstY, int lastX, int lastY) {
    *this = {std::max(left, firstX), std::max(top, firstY), std::min(right, lastX + 1),
             std::min(bottom, lastY + 1)};
  }
};

/// Three corners of a rectangle, which also span the planes of its attributes.
class Rectangle {
public:
  Rectangle(const Streamer &streamer, std::array<Vertex, 3> corners)
      : vertices(std::move(corners)) {
    const EngineState &state = streamer.state;
    const Words limits = state.require(LayoutId::DrawingRectangle);
    for (unsigned corner = 0; corner < 3; ++corner) {
      const Channels position = attribute(corner, 1);
      // Vertices snap to 256ths of a pixel.
      const auto snap = [](float value) {
        return std::isnan(value) ? 0
                                 : std::round(std::clamp(value, -0x1p16F, 0x1p16F) * 256.0) / 256;
      };
      xs[corner] = snap(real(position[0])) + limits.integer(DrawingRectangle::originX);
      ys[corner] = snap(real(position[1])) + limits.integer(DrawingRectangle::originY);
    }
    area = ((xs[1] - xs[0]) * (ys[2] - ys[0])) - ((xs[2] - xs[0]) * (ys[1] - ys[0]));
    centre = state.latest(LayoutId::Multisample).has(Multisample::location) ? 0 : 0.5;
    const auto edge = [&](double at) { return static_cast<int>(std::ceil(at - centre)); };
    if (area != 0)
      box = {edge(std::ranges::min(xs)), edge(std::ranges::min(ys)), edge(std::ranges::max(xs)),
             edge(std::ranges::max(ys))};
    box.keepInside(limits.integer(DrawingRectangle::left), limits.integer(DrawingRectangle::top),
                   limits.integer(DrawingRectangle::lastX),
                   limits.integer(DrawingRectangle::lastY));
    if (state.latest(LayoutId::StripsAndFans).has(StripsAndFans::scissor)) {
      const auto stored = state.bases.dynamic.read<ScissorState::Storage>(
          streamer.space, state.require(LayoutId::ScissorPointer)[ScissorPointer::pointer],
          "the scissor rectangle");
      const Words scissor(stored);
      box.keepInside(scissor.integer(ScissorState::left), scissor.integer(ScissorState::top),
                     scissor.integer(ScissorState::lastX), scissor.integer(ScissorState::lastY));
    }
    if (!state.latest(LayoutId::Clipper).has(Clipper::firstLayerOnly))
      layer = attribute(0, 0)[1] & 0x7ff;
  }

  [[nodiscard]] Channels attribute(unsigned corner, std::size_t index) const {
    return index < vertices[corner].size() ? vertices[corner][index] : Channels{};
  }

  /// The shares of the second and the third corner in a pixel.
  [[nodiscard]] std::array<double, 2> sharesAt(int x, int y) const {
    const double across = x + centre - xs[0];
    const double down = y + centre - ys[0];
    return {((across * (ys[2] - ys[0])) - (down * (xs[2] - xs[0]))) / area,
            ((down * (xs[1] - xs[0])) - (across * (ys[1] - ys[0]))) / area};
  }

  [[nodiscard]] double depthAt(const std::array<double, 2> &shares) const {
    const auto depth = [&](unsigned corner) -> double { return real(attribute(corner, 1)[2]); };
    return depth(0) + (shares[0] * (depth(1) - depth(0))) + (shares[1] * (depth(2) - depth(0)));
  }

  Box box;
  unsigned layer = 0;

private:
  std::array<Vertex, 3> vertices;
  std::array<double, 3> xs{};
  std::array<double, 3> ys{};
  double area = 0;
  double centre = 0;
};

/// A thread has two, four or eight squares of four pixels. Its payload is a header, the squares'
/// places, what the windower interpolates, the constants, and the attributes' planes.
class PixelStage {
public:
  explicit PixelStage(Streamer &streamer)
      : streamer(streamer), state(streamer.state), shader(state.require(LayoutId::PixelShader)),
        windower(state.latest(LayoutId::Windower)), width(shader.has(PixelShader::simd16)  ? 16
                                                          : shader.has(PixelShader::simd8) ? 8
                                                                                           : 32),
        stage{state.latest(LayoutId::BindingsPS)[BindingsPS::pointer],
              state.latest(LayoutId::SamplersPS)[SamplersPS::pointer], shader[PixelShader::scratch],
              shader.at(PixelShader::scratch.word) == 0
                  ? 0
                  : 1024U << shader[PixelShader::scratchKibLog2],
              shader[PixelShader::scratchKibLog2]},
        functions(streamer.space, state.bases, stage, output(), slots()) {
    if (width == 32 && !shader.has(PixelShader::simd32))
      throw Fault(Fault::Kind::MissingState, "3DSTATE_PS enables no width of dispatch");
    if (shader.has(PixelShader::usesConstants))
      readConstants();
  }

  void shade(const Rectangle &rectangle) {
    if (shader.has(PixelShader::fastClear))
      return clear(rectangle);
    // With a choice of widths, the kernel for 16 is the third.
    const bool isThird =
        width == 16 && (shader.has(PixelShader::simd8) || shader.has(PixelShader::simd32));
    const unsigned firstRegister =
        shader[isThird ? PixelShader::firstRegister2 : PixelShader::firstRegister0];
    std::vector<Register> setup = constants;
    addPlanes(rectangle, setup);
    if (firstRegister + setup.size() > registerCount)
      throw Fault(Fault::Kind::Malformed,
                  fmt::format("the pixel shader's payload is {} registers, and it has {}",
                              firstRegister + setup.size(), registerCount));

    const Box &box = rectangle.box;
    const int across = width == 32 ? 8 : 4;
    const int down = static_cast<int>(width) / across;
    const int left = box.left & ~1;
    const int top = box.top & ~1;
    Dispatch dispatch;
    dispatch.code = state.bases.instruction.from(
        streamer.space, shader[isThird ? PixelShader::kernel2 : PixelShader::kernel0], 8,
        "the pixel shader");
    dispatch.groups[0] = divideUp(box.right - left, across);
    dispatch.groups[1] = divideUp(box.bottom - top, down);
    dispatch.simdWidth = width;
    dispatch.singleProgramFlow = shader.has(PixelShader::singleProgramFlow);
    dispatch.alternativeFloats = shader.has(PixelShader::alternativeFloats);
    dispatch.rounding = shader[PixelShader::rounding];
    dispatch.maxThreads = slots();
    dispatch.functions = &functions;
    dispatch.start = [&](ThreadStart &thread) {
      fillPixels(thread, rectangle,
                 left + (static_cast<int>(thread.group % dispatch.groups[0]) * across),
                 top + (static_cast<int>(thread.group / dispatch.groups[0]) * down));
      std::ranges::copy(setup, thread.registers.subspan(firstRegister).begin());
      functions.remember(thread.slot, thread.registers.first<3>());
    };
    streamer.dispatch(dispatch);
  }

private:
  [[nodiscard]] unsigned slots() const { return shader[PixelShader::maxThreads]; }

  [[nodiscard]] PixelFunctions::Output output() const {
    const Words blend = state.latest(LayoutId::BlendPointer);
    return {blend.size() == 0 ? std::nullopt : std::optional(blend[BlendPointer::pointer]),
            state.latest(LayoutId::ColorPointer)[ColorPointer::pointer],
            shader.has(PixelShader::writesMask)};
  }

  /// The first buffer is an offset in the dynamic state, and the others are addresses.
  void readConstants() {
    using namespace ConstantsPS;
    const Words words = state.require(LayoutId::ConstantsPS);
    for (const auto &[count, buffer] :
         {std::pair(registers0, buffer0), std::pair(registers1, buffer1),
          std::pair(registers2, buffer2), std::pair(registers3, buffer3)})
      for (unsigned row = 0; row < std::min(words[count], registerCount); ++row) {
        constexpr std::string_view what = "a constant of the pixel shader";
        const std::uint64_t at = words[buffer] + (row * sizeof(Register));
        constants.push_back(buffer.word == buffer0.word
                                ? state.bases.dynamic.read<Register>(streamer.space, at, what)
                                : streamer.space.read<Register>(at, what));
      }
  }

  /// Each channel of an attribute is four words: how it changes towards the second corner and the
  /// third, nothing, and its value at the first.
  void addPlanes(const Rectangle &rectangle, std::vector<Register> &registers) const {
    const Words setup = state.latest(LayoutId::AttributeSetup);
    for (unsigned index = 0; index < std::min(setup[AttributeSetup::attributes], 32U); ++index) {
      std::array detail{index};
      if (setup.has(AttributeSetup::swizzle) &&
          index / 16 == setup[AttributeSetup::swizzleUpperHalf])
        detail[0] = setup.at(2 + (index % 16 / 2)) >> (index % 2 * 16) & 0xffff;
      const Words swizzle(detail);
      const std::size_t source =
          (2 * setup[AttributeSetup::readOffset]) + swizzle[AttributeSwizzle::source];
      registers.resize(registers.size() + 2);
      for (unsigned channel = 0; channel < 4; ++channel) {
        std::uint32_t *plane = &registers.end()[static_cast<int>(channel / 2) - 2][channel % 2 * 4];
        const auto at = [&](unsigned corner) {
          return rectangle.attribute(corner, source)[channel];
        };
        if ((swizzle[AttributeSwizzle::overridden] >> channel & 1) != 0) {
          const unsigned constant = swizzle[AttributeSwizzle::constant];
          plane[3] = bitsOf(constant == 2 || (constant == 1 && channel == 3) ? 1 : 0);
          continue;
        }
        plane[3] = at(0);
        for (unsigned corner = 1; (setup[AttributeSetup::flat] >> index & 1) == 0 && corner < 3;
             ++corner)
          plane[corner - 1] = bitsOf(real(at(corner)) - real(at(0)));
      }
    }
  }

  void fillPixels(ThreadStart &thread, const Rectangle &rectangle, int left, int top) const {
    Register &header = thread.registers[0] = {rectangle.layer << 16};
    stage.fillHeader(header, thread.slot);
    const unsigned lanes = std::min(width, 16U);
    const unsigned halves = width / lanes;
    Register *next = &thread.registers[1 + halves];
    thread.dispatchMask = 0;
    for (unsigned half = 0; half < halves; ++half) {
      Register &places = thread.registers[1 + half] = {};
      std::array<std::array<double, 2>, 16> shares{};
      std::uint32_t lit = 0;
      for (unsigned lane = 0; lane < lanes; ++lane) {
        const int x = left + static_cast<int>((4 * half) + (lane >> 1 & 2) + (lane & 1));
        const int y = top + static_cast<int>((lane >> 2 & 2) + (lane >> 1 & 1));
        if (lane % 4 == 0)
          places[2 + (lane / 4)] = y << 16 | x;
        shares[lane] = rectangle.sharesAt(x, y);
        if (rectangle.box.contains(x, y)) { // Its whole square runs, for the sake of derivatives.
          lit |= 1U << lane;
          thread.dispatchMask |= 15U << ((16 * half) + (lane & ~3U));
        }
      }
      places[7] = lit << 16 | lit;

      const auto add = [&](unsigned first, unsigned count, auto valueOf) {
        for (unsigned lane = 0; lane < count; ++lane)
          next[lane / 8][lane % 8] = valueOf(first + lane);
        next += count / 8;
      };
      // With one sample a pixel and no perspective, all six kinds of barycentrics are the same.
      for (int kinds = std::popcount(windower[Windower::barycentrics]); kinds > 0; --kinds)
        for (unsigned first = 0; first < lanes; first += 8)
          for (const unsigned corner : {0, 1})
            add(first, 8, [&](unsigned lane) { return bitsOf(shares[lane][corner]); });
      if (windower.has(Windower::usesDepth))
        add(0, lanes, [&](unsigned lane) { return bitsOf(rectangle.depthAt(shares[lane])); });
      if (windower.has(Windower::usesW))
        add(0, lanes, [](unsigned) { return bitsOf(1); });
      if (shader.has(PixelShader::positionOffset)) // In sixteenths of a pixel.
        add(0, 8, [](unsigned) { return 0x08080808; });
      if (windower.has(Windower::usesCoverage))
        add(0, lanes, [&](unsigned lane) { return lit >> lane & 1; });
    }
  }

  /// The chip only marks blocks as cleared, with a rectangle that counts them, and fills them in
  /// when it is told to resolve. Here they are filled at once.
  void clear(const Rectangle &rectangle) {
    const Surface &target = functions.surface(0);
    if (target.type == Surface::Type::Null || target.format->layout.isCompressed())
      return;
    const bool isY = target.plane.tiling == Tiling::Y;
    const std::int64_t across = (isY ? 256 : 512) / target.format->bytes();
    const std::int64_t down = isY ? 64 : 32;
    Channels color;
    for (unsigned channel = 0; channel < 4; ++channel)
      color[channel] = (target.clearColor >> (3 - channel) & 1) *
                       (target.format->layout.readsAsFloat() ? bitsOf(1) : 1);
    std::array<std::byte, sizeof color> bytes{};
    target.format->encode(color, bytes.data());
    const Box &box = rectangle.box;
    const std::int64_t right = std::min(box.right * across, target.widthAt(target.level));
    const std::int64_t bottom = std::min(box.bottom * down, target.heightAt(target.level));
    if (static_cast<std::uint64_t>(right * bottom) > streamer.chip.options.maxBlitBytes)
      throw Fault(Fault::Kind::Hang,
                  fmt::format("a clear of {} pixels counts as a hang", right * bottom));
    for (std::int64_t y = box.top * down; y < bottom; ++y)
      for (std::int64_t x = box.left * across; x < right; ++x)
        if (std::byte *texel = target.find({x, y, rectangle.layer, target.level}))
          std::memcpy(texel, bytes.data(), target.format->bytes());
  }

  Streamer &streamer;
  const EngineState &state;
  const Words shader;
  const Words windower;
  const unsigned width;
  const StageState stage;
  PixelFunctions functions;
  std::vector<Register> constants;
};

} // namespace

void draw(Streamer &streamer, Words words) {
  const EngineState &state = streamer.state;
  if (state.pipeline() != Pipeline::Graphics)
    throw Fault(Fault::Kind::MissingState,
                "the command needs a PIPELINE_SELECT of the 3D pipeline before it");
  const VertexFetch input(state, streamer.space, words);
  if (input.vertices == 0 || input.instances == 0)
    return;
  if (const std::string_view obstacle = obstacleTo(streamer, words); !obstacle.empty())
    return streamer.chip.warnOnce(
        "draw",
        fmt::format("a draw is not executed, because {}; of the HD 4000's 3D pipeline, Heddle has "
                    "only rectangle lists with a pixel shader, and says so once{}",
                    obstacle, streamer.where()));
  if (!state.require(LayoutId::Windower).has(Windower::dispatch) ||
      state.latest(LayoutId::PixelShader).has(PixelShader::resolve))
    return;
  const std::uint64_t rectangles = std::uint64_t{input.vertices / 3} * input.instances;
  if (rectangles > streamer.chip.options.maxJumps)
    throw Fault(Fault::Kind::Hang,
                fmt::format("a draw of {} rectangles counts as a hang", rectangles));

  PixelStage pixels(streamer);
  for (std::uint64_t number = 0; number < rectangles; ++number) {
    const auto corner = [&](std::uint32_t index) {
      return input.fetch((3 * (number % (input.vertices / 3))) + index,
                         number / (input.vertices / 3));
    };
    if (const Rectangle rectangle(streamer, {corner(0), corner(1), corner(2)});
        !rectangle.box.isEmpty())
      pixels.shade(rectangle);
  }
}

} // namespace heddle::gen7
