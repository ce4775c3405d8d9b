// Kernels read and write random images of every format, and have to agree with the model.

#include "Model.h"

using namespace harness;
using model::below;
using model::Color;
using model::Image;
using model::Index;
using model::Kind;

namespace {

constexpr const char *source = R"(
  #define I get_global_id(0)

  kernel void sample(IMAGE image, sampler_t given, global float4 *at, global uint4 *out) {
  #ifndef NO_SAMPLER
    out[I] = BITS(READ(image, SAMPLER, at[I].AXES));
  #endif
  }
  kernel void index(IMAGE image, sampler_t given, global float4 *at, global uint4 *out) {
  #ifndef NO_SAMPLER
    out[I] = BITS(READ(image, SAMPLER, convert_int4(at[I]).AXES));
  #endif
  }
  kernel void exchange(read_write IMAGE image, global int4 *at, global uint4 *colors) {
    const uint4 old = BITS(READ(image, at[I].AXES));
    WRITE(image, at[I].AXES, COLOR(colors[I]));
    colors[I] = old;
  })";

/// The kernels for one type of image and one kind of channel.
struct Variant {
  model::Type type;
  Kind kind = Kind::Float;
  bool isDepth = false;
  /// The kernels have it as a constant, with this name, and ignore their argument.
  std::optional<model::Sampler> sampler{};
  const char *samplerName = "given";

  [[nodiscard]] Program build() const {
    constexpr std::array suffixes{"f", "i", "ui"};
    constexpr std::array colors{"as_float4(bits)", "as_int4(bits)", "bits"};
    constexpr std::array axes{"x", "xy", "xyzw"};
    std::string name = type.name;
    if (isDepth)
      name.insert(name.size() - 2, "_depth");
    const auto index = static_cast<size_t>(kind);
    std::ostringstream text;
    text << "#define IMAGE " << name << "\n#define READ read_image" << suffixes.at(index)
         << "\n#define WRITE write_image" << suffixes.at(index) << "\n#define AXES "
         << axes.at(type.dimensions - (type.isArray ? 0 : 1)) << "\n#define COLOR(bits) "
         << (isDepth ? "as_float(bits.x)" : colors.at(index)) << "\n#define BITS(color) "
         << (isDepth ? "(uint4)(as_uint(color), 0, 0, 0)" : "as_uint4(color)") << "\n";
    if (sampler)
      text << "constant sampler_t fixed = " << samplerName << ";\n";
    text << "#define SAMPLER " << (sampler ? "fixed" : "given") << "\n";
    if (type.code == model::lineOfBuffer.code)
      text << "#define NO_SAMPLER\n";
    return harness::build(text.str() + source, "-cl-std=CL3.0");
  }

  [[nodiscard]] std::vector<model::Format> formats() const {
    std::vector<model::Format> all = supportedFormats(type);
    std::erase_if(all, [&](const model::Format &format) {
      return format.kind != kind || (format.code.image_channel_order == CL_DEPTH) != isDepth;
    });
    EXPECT_FALSE(all.empty());
    return all;
  }

  /// Those for which the specification says what a read gives.
  [[nodiscard]] std::vector<model::Sampler> samplers() const {
    if (sampler)
      return {*sampler};
    std::vector<model::Sampler> all;
    for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT;
         ++mode)
      for (const bool isNormalized : {false, true})
        for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR})
          if ((isNormalized || mode < CL_ADDRESS_REPEAT) &&
              (kind == Kind::Float || filter == CL_FILTER_NEAREST))
            all.push_back({isNormalized, mode, filter});
    return all;
  }
};

testing::AssertionResult isNear(const Image &image, const cl_uint4 &words, const Color &expected,
                                bool isFiltered) {
  const Color found = image.format.fromWords(words);
  const size_t channels = image.format.code.image_channel_order == CL_DEPTH ? 1 : 4;
  for (size_t index = 0; index < channels; ++index) {
    // The specification allows a conversion 1.5 units in the last place.
    double allowed = image.format.kind == Kind::Float ? std::abs(expected[index]) * 0x1.8p-23 : 0;
    if (isFiltered || image.format.isSrgb())
      allowed = 1e-5;
    if (!(std::abs(found[index] - expected[index]) <= allowed))
      return testing::AssertionFailure()
             << testing::PrintToString(found) << " is not " << testing::PrintToString(expected);
  }
  return testing::AssertionSuccess();
}

/// In and around the image, and often on the very edge or middle of a texel.
std::vector<cl_float4> randomPoints(const Image &image, bool isNormalized, std::mt19937 &random) {
  std::vector<cl_float4> points(45);
  for (cl_float4 &point : points)
    for (unsigned axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<float>(image.size.at(axis));
      const float reach = below(3, random) == 0 ? 2.5F * size : 1;
      float texels = std::uniform_real_distribution(-reach, size + reach)(random);
      if (below(3, random) == 0)
        texels = std::rint(2 * texels) / 2;
      point.s[axis] = isNormalized && axis < image.type.dimensions ? texels / size : texels;
    }
  return points;
}

void testSampling(const Program &program, const Image &image, cl_mem memory,
                  const model::Sampler &settings, bool byIndex, std::mt19937 &random) {
  SCOPED_TRACE(testing::Message() << "normalised " << settings.isNormalized << ", addressing "
                                  << settings.addressing << ", filter " << settings.filter
                                  << ", by index " << byIndex);
  const Sampler sampler = create(clCreateSampler, context(), settings.isNormalized,
                                 settings.addressing, settings.filter);
  std::vector<cl_float4> points = randomPoints(image, settings.isNormalized, random);
  if (byIndex)
    for (cl_float4 &point : points)
      for (float &coordinate : point.s)
        coordinate = std::floor(coordinate);
  const Buffer<cl_uint4> out(points.size());
  run(program, byIndex ? "index" : "sample", {{points.size()}}, memory, sampler,
      Buffer<cl_float4>(points), out);
  for (size_t index = 0; const cl_uint4 &words : out.read()) {
    const cl_float4 &point = points[index++];
    ASSERT_TRUE(
        isNear(image, words, image.sample(settings, point), settings.filter == CL_FILTER_LINEAR))
        << "at " << testing::PrintToString(point.s) << " of " << testing::PrintToString(image.size);
  }
}

/// Replaces half of the texels, so that a write which spills shows in its neighbours.
void testExchange(const Program &program, Image &image, cl_mem memory, std::mt19937 &random) {
  std::vector<Index> indices = model::indicesOf(image.size);
  std::ranges::shuffle(indices, random);
  indices.resize((indices.size() + 1) / 2);
  std::vector<cl_int4> places;
  std::vector<cl_uint4> colors;
  std::vector<Color> old;
  for (const Index &index : indices) {
    const Color color = image.format.randomColor(random);
    std::ranges::copy(index, places.emplace_back().s);
    colors.push_back(image.format.toWords(color));
    old.push_back(image.format.decode(image.at(index)));
    image.format.encode(color, image.at(index));
  }
  const Buffer<cl_uint4> buffer(colors);
  run(program, "exchange", {{places.size()}}, memory, Buffer<cl_int4>(places), buffer);
  for (size_t index = 0; const cl_uint4 &words : buffer.read())
    ASSERT_TRUE(isNear(image, words, old[index++], false));
  ASSERT_TRUE(image.matches(memory));
}

void test(const Variant &variant, unsigned seed = 1) {
  std::mt19937 random(seed);
  const Program program = variant.build();
  for (const model::Format &format : variant.formats()) {
    SCOPED_TRACE(testing::Message() << variant.type.name << ", " << format << ", seed " << seed);
    Image image(variant.type, format, random);
    const Memory memory = image.upload(random);
    if (variant.type.code != model::lineOfBuffer.code)
      for (const model::Sampler &sampler : variant.samplers()) {
        testSampling(program, image, memory, sampler, false, random);
        if (!sampler.isNormalized && sampler.filter == CL_FILTER_NEAREST)
          testSampling(program, image, memory, sampler, true, random);
      }
    if (!variant.sampler)
      testExchange(program, image, memory, random);
    if (testing::Test::HasFailure())
      return;
  }
}

TEST(Kernels, PlanesOfFloats) { test({model::plane}); }
TEST(Kernels, VolumesOfFloats) { test({model::volume}); }
TEST(Kernels, ArraysOfLinesOfSignedIntegers) { test({model::lines, Kind::Signed}); }
TEST(Kernels, BuffersOfUnsignedIntegers) { test({model::lineOfBuffer, Kind::Unsigned}); }
TEST(Kernels, ArraysOfDepths) { test({model::planes, Kind::Float, true}); }

TEST(Kernels, ConstantSampler) {
  test({.type = model::line,
        .sampler = model::Sampler{true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR},
        .samplerName =
            "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR"});
}

TEST(KernelsSweep, EveryTypeAndKind) {
  for (unsigned seed = 2; seed < 6; ++seed) {
    for (const model::Type &type : model::types)
      for (const Kind kind : {Kind::Float, Kind::Signed, Kind::Unsigned})
        test({type, kind}, seed);
    test({model::plane, Kind::Float, true}, seed);
  }
}

TEST(Kernels, AskAboutImages) {
  const Program program = build(R"(
    kernel void ask(image3d_t volume, write_only image2d_array_t planes, global int *out) {
      vstore4(get_image_dim(volume), 0, out);
      vstore2(get_image_dim(planes), 2, out);
      out[6] = get_image_array_size(planes);
      out[7] = get_image_width(planes) * get_image_height(planes) * get_image_depth(volume);
      out[8] = get_image_channel_order(volume) == CLK_BGRA;
      out[9] = get_image_channel_data_type(planes) == CLK_HALF_FLOAT;
    })");
  std::mt19937 random = model::seeded(1);
  Image volume(model::volume, model::Format({CL_BGRA, CL_UNORM_INT8}), random);
  Image planes(model::planes, model::Format({CL_RG, CL_HALF_FLOAT}), random);
  const Buffer<cl_uint> out(10);
  run(program, "ask", {{1}}, volume.upload(random), planes.upload(random), out);
  const auto [width, height, layers] = planes.size;
  EXPECT_THAT(out.read(),
              testing::ElementsAre(volume.size[0], volume.size[1], volume.size[2], 0, width, height,
                                   layers, width * height * volume.size[2], 1, 1));
}

TEST(Kernels, SeeTheirOwnWritesAndStayInside) {
  const Program program = build(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void step(read_write image1d_t image) {
      const int x = get_global_id(0) - 4;
      for (int turn = 0; turn < 3; ++turn) {
        write_imageh(image, x, read_imageh(image, x) * 2.0h);
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
      }
    })",
                                "-cl-std=CL2.0");
  std::array<float, 5> host{7, 1, 2, 3, 7};
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D, 3, 0, 0, 0, 0, 0, 0, 0, {}};
  const Memory image =
      create(clCreateImage, context(), CL_MEM_USE_HOST_PTR, &format, &shape, &host[1]);
  run(program, "step", {{12}}, image);
  EXPECT_THAT(host, testing::ElementsAre(7, 8, 16, 24, 7));
}

} // namespace
