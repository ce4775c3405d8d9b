#include "Model.h"

#include <CL/cl_half.h>

#include <bit>
#include <map>

using namespace harness;

namespace model {
namespace {

std::string namesOf(cl_channel_order order) {
  static const std::map<cl_channel_order, std::string> names{
      {CL_R, "r"},         {CL_A, "a"},        {CL_DEPTH, "r"},    {CL_LUMINANCE, "l"},
      {CL_INTENSITY, "i"}, {CL_RG, "rg"},      {CL_RA, "ra"},      {CL_RGB, "rgb"},
      {CL_RGBx, "rgbx"},   {CL_RGBA, "rgba"},  {CL_BGRA, "bgra"},  {CL_ARGB, "argb"},
      {CL_ABGR, "abgr"},   {CL_sRGBA, "rgba"}, {CL_sBGRA, "bgra"}, {CL_sRGBx, "rgbx"}};
  return names.at(order);
}

unsigned bitsOf(cl_channel_type type) {
  switch (type) {
  case CL_UNORM_INT8:
  case CL_SNORM_INT8:
  case CL_SIGNED_INT8:
  case CL_UNSIGNED_INT8:
    return 8;
  case CL_SIGNED_INT32:
  case CL_UNSIGNED_INT32:
  case CL_FLOAT:
    return 32;
  default:
    return 16;
  }
}

bool isSnorm(cl_channel_type type) { return type == CL_SNORM_INT8 || type == CL_SNORM_INT16; }

size_t channelOf(char name) {
  return name == 'l' || name == 'i' ? 0 : std::string_view("rgba").find(name);
}

/// The two texels along one axis, which are outside only for a border, and the second's weight.
struct Taps {
  std::array<int, 2> index;
  double weight;
};

Taps tapsOf(const Sampler &sampler, float s, int size) {
  if (sampler.addressing == CL_ADDRESS_REPEAT)
    s -= std::floor(s);
  if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT)
    s = std::fabs(s - (2 * std::rint(s / 2)));
  float u = sampler.isNormalized ? s * static_cast<float>(size) : s;
  const bool isLinear = sampler.filter == CL_FILTER_LINEAR;
  if (isLinear)
    u -= 0.5F;
  const int first = static_cast<int>(std::floor(u));
  Taps taps{{first, first + 1}, isLinear ? u - std::floor(u) : 0};
  for (int &index : taps.index)
    if (sampler.addressing == CL_ADDRESS_REPEAT)
      index = (index + size) % size;
    else if (sampler.addressing != CL_ADDRESS_CLAMP)
      index = std::clamp(index, 0, size - 1);
  return taps;
}

} // namespace

Format::Format(cl_image_format code) : code(code) {
  const cl_channel_type type = code.image_channel_data_type;
  if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32)
    kind = Kind::Signed;
  if (type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32)
    kind = Kind::Unsigned;

  static const std::map<cl_channel_type, std::vector<Field>> packed{
      {CL_UNORM_SHORT_565, {{'r', 11, 5}, {'g', 5, 6}, {'b', 0, 5}}},
      {CL_UNORM_SHORT_555, {{'r', 10, 5}, {'g', 5, 5}, {'b', 0, 5}}},
      {CL_UNORM_INT_101010, {{'r', 20, 10}, {'g', 10, 10}, {'b', 0, 10}}},
      {CL_UNORM_INT_101010_2, {{'r', 22, 10}, {'g', 12, 10}, {'b', 2, 10}, {'a', 0, 2}}}};
  if (const auto found = packed.find(type); found != packed.end()) {
    fields = found->second;
    bytes = fields[0].bits == 5 ? 2 : 4;
    return;
  }
  for (const char name : namesOf(code.image_channel_order)) {
    if (name != 'x')
      fields.push_back({name, static_cast<unsigned>(bytes * 8), bitsOf(type)});
    bytes += bitsOf(type) / 8;
  }
}

bool Format::isSrgb() const {
  return code.image_channel_order >= CL_sRGB && code.image_channel_order <= CL_sBGRA;
}

std::uint32_t Format::load(const Field &field, const unsigned char *texel) {
  std::uint32_t bits = 0;
  for (unsigned bit = 0; bit < field.bits; ++bit)
    bits |= (texel[(field.first + bit) / 8] >> (field.first + bit) % 8 & 1U) << bit;
  return bits;
}

void Format::store(const Field &field, std::uint32_t bits, unsigned char *texel) {
  for (unsigned bit = 0; bit < field.bits; ++bit) {
    const unsigned place = (field.first + bit) % 8;
    const unsigned byte = (field.first + bit) / 8;
    texel[byte] = (texel[byte] & ~(1U << place)) | (bits >> bit & 1U) << place;
  }
}

double Format::valueOf(const Field &field, std::uint32_t bits) const {
  const cl_channel_type type = code.image_channel_data_type;
  const double range = std::ldexp(1, static_cast<int>(field.bits));
  const double withSign = bits < range / 2 ? bits : bits - range;
  if (kind != Kind::Float)
    return kind == Kind::Signed ? withSign : bits;
  if (type == CL_FLOAT)
    return std::bit_cast<float>(bits);
  if (type == CL_HALF_FLOAT)
    return cl_half_to_float(bits);
  if (isSnorm(type))
    return std::max(-1.0, withSign / ((range / 2) - 1));
  const double value = bits / (range - 1);
  if (!isSrgb() || field.name == 'a')
    return value;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

std::uint32_t Format::bitsFor(const Field &field, double value) const {
  const cl_channel_type type = code.image_channel_data_type;
  if (type == CL_FLOAT)
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == CL_HALF_FLOAT)
    return cl_half_from_float(static_cast<float>(value), CL_HALF_RTE);
  if (std::isnan(value))
    return 0;
  const bool isSigned = kind == Kind::Signed || isSnorm(type);
  const double most = std::ldexp(1, static_cast<int>(field.bits) - (isSigned ? 1 : 0)) - 1;
  if (isSrgb() && field.name != 'a')
    value = value < 0.0031308 ? value * 12.92 : (1.055 * std::pow(value, 1 / 2.4)) - 0.055;
  if (kind == Kind::Float)
    value = std::rint(static_cast<float>(value) * static_cast<float>(most));
  return static_cast<std::int64_t>(std::clamp(value, isSigned ? -most - 1 : 0, most));
}

Color Format::decode(const unsigned char *texel) const {
  Color color{0, 0, 0, 1};
  for (const Field &field : fields) {
    const size_t copies = field.name == 'i' ? 4 : (field.name == 'l' ? 3 : 1);
    std::fill_n(&color.at(channelOf(field.name)), copies, valueOf(field, load(field, texel)));
  }
  return color;
}

void Format::encode(const Color &color, unsigned char *texel) const {
  for (const Field &field : fields)
    store(field, bitsFor(field, color.at(channelOf(field.name))), texel);
}

Color Format::border() const {
  const cl_channel_order order = code.image_channel_order;
  const bool isOpaque = order == CL_R || order == CL_RG || order == CL_RGB || order == CL_LUMINANCE;
  return {0, 0, 0, isOpaque ? 1.0 : 0.0};
}

void Format::randomize(unsigned char *texel, std::mt19937 &random) const {
  std::generate_n(texel, bytes, std::ref(random));
  if (code.image_channel_data_type == CL_FLOAT || code.image_channel_data_type == CL_HALF_FLOAT)
    for (const Field &field : fields)
      store(field, bitsFor(field, std::uniform_real_distribution(-1.0, 1.0)(random)), texel);
}

Color Format::randomColor(std::mt19937 &random) const {
  constexpr std::array<float, 9> special{0, 1, -1, 0.5F, 1e-6F, 65520, -1e9F, INFINITY, -INFINITY};
  Color color{};
  for (double &channel : color) {
    const auto word = static_cast<std::uint32_t>(random());
    if (kind == Kind::Unsigned)
      channel = word >> below(32, random);
    else if (kind == Kind::Signed)
      channel = static_cast<std::int32_t>(word) >> below(32, random);
    else if (word % 4 == 0)
      channel = special.at(below(special.size(), random));
    else if (word % 32 == 1 && code.image_channel_data_type != CL_HALF_FLOAT)
      channel = NAN; // Which NaN a half becomes is open.
    else
      channel = std::uniform_real_distribution(-1.2F, 1.2F)(random);
  }
  return color;
}

cl_uint4 Format::toWords(const Color &color) const {
  cl_uint4 words{};
  for (size_t index = 0; index < 4; ++index)
    words.s[index] = kind == Kind::Float
                         ? std::bit_cast<cl_uint>(static_cast<float>(color[index]))
                         : static_cast<cl_uint>(static_cast<std::int64_t>(color[index]));
  return words;
}

Color Format::fromWords(const cl_uint4 &words) const {
  Color color{};
  for (size_t index = 0; index < 4; ++index)
    if (kind == Kind::Float)
      color[index] = std::bit_cast<float>(words.s[index]);
    else if (kind == Kind::Signed)
      color[index] = static_cast<cl_int>(words.s[index]);
    else
      color[index] = words.s[index];
  return color;
}

bool Format::agree(const unsigned char *texel, const unsigned char *other) const {
  return std::ranges::all_of(fields, [&](const Field &field) {
    const std::int64_t difference = std::int64_t{load(field, texel)} - load(field, other);
    return std::abs(difference) <= (isSrgb() && field.name != 'a' ? 1 : 0);
  });
}

std::ostream &operator<<(std::ostream &stream, const Format &format) {
  return stream << std::hex << "order 0x" << format.code.image_channel_order << ", type 0x"
                << format.code.image_channel_data_type << std::dec;
}

std::vector<Format> supportedFormats(const Type &type) {
  constexpr cl_mem_flags flags = CL_MEM_KERNEL_READ_AND_WRITE;
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), flags, type.code, 0, nullptr, &count));
  std::vector<cl_image_format> codes(count);
  check(clGetSupportedImageFormats(context(), flags, type.code, count, codes.data(), nullptr));
  return {codes.begin(), codes.end()};
}

std::vector<Index> indicesOf(const Index &region) {
  std::vector<Index> indices;
  for (size_t z = 0; z < region[2]; ++z)
    for (size_t y = 0; y < region[1]; ++y)
      for (size_t x = 0; x < region[0]; ++x)
        indices.push_back({x, y, z});
  return indices;
}

Image::Image(const Type &type, Format format, std::mt19937 &random)
    : type(type), format(std::move(format)) {
  for (unsigned axis = 0; axis < type.dimensions + (type.isArray ? 1 : 0); ++axis)
    size.at(axis) = 1 + below(axis == 0 ? 40 : 5, random);
  rowPitch = (size[0] + below(3, random)) * this->format.bytes;
  if (type.isArray || type.dimensions == 3)
    slicePitch = rowPitch * ((type.dimensions == 1 ? 1 : size[1]) + below(3, random));
  bytes.resize(std::max(offsetOf({0, size[1], 0}), offsetOf({0, 0, size[2]})));
  for (const Index &index : indicesOf(size))
    this->format.randomize(at(index), random);
}

size_t Image::offsetOf(const Index &index) const {
  const size_t second = type.code == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slicePitch : rowPitch;
  return (index[0] * format.bytes) + (index[1] * second) + (index[2] * slicePitch);
}

Memory Image::upload(std::mt19937 &random) {
  // The host's memory is aligned to a texel, and to no more.
  lent.assign(format.bytes, 0);
  lent.insert(lent.end(), bytes.begin(), bytes.end());
  void *pointer = &lent.at(format.bytes);
  const cl_mem_flags flags = below(2, random) == 0 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;

  cl_image_desc shape{
      type.code, size[0],    size[1], size[2], type.isArray ? size.at(type.dimensions) : 0,
      rowPitch,  slicePitch, 0,       0,       {}};
  if (type.code != lineOfBuffer.code && (type.code != plane.code || below(3, random) != 0))
    return create(clCreateImage, context(), flags, &format.code, &shape, pointer);
  const Memory buffer = create(clCreateBuffer, context(), flags, bytes.size(), pointer);
  shape.buffer = buffer;
  return create(clCreateImage, context(), 0, &format.code, &shape, nullptr);
}

testing::AssertionResult Image::matches(cl_mem image) const {
  const std::vector<Index> indices = indicesOf(size);
  Bytes found(indices.size() * format.bytes);
  check(clEnqueueReadImage(queue(), image, CL_TRUE, Index{}.data(), size.data(), 0, 0, found.data(),
                           0, nullptr, nullptr));
  for (const unsigned char *texel = found.data(); const Index &index : indices) {
    if (!format.agree(texel, at(index)))
      return testing::AssertionFailure()
             << testing::PrintToString(index) << " is "
             << testing::PrintToString(format.decode(texel)) << ", and not "
             << testing::PrintToString(format.decode(at(index)));
    texel += format.bytes;
  }
  return testing::AssertionSuccess();
}

Color Image::sample(const Sampler &sampler, const cl_float4 &point) const {
  Index index{};
  if (type.isArray)
    index.at(type.dimensions) = static_cast<size_t>(std::clamp<double>(
        std::rint(point.s[type.dimensions]), 0, static_cast<double>(size.at(type.dimensions) - 1)));
  Color sum{};
  for (unsigned corner = 0; corner < 1U << type.dimensions; ++corner) {
    double weight = 1;
    bool isBorder = false;
    for (unsigned axis = 0; axis < type.dimensions; ++axis) {
      const Taps taps = tapsOf(sampler, point.s[axis], static_cast<int>(size.at(axis)));
      const unsigned side = corner >> axis & 1;
      weight *= side == 0 ? 1 - taps.weight : taps.weight;
      index.at(axis) = taps.index.at(side);
      isBorder |= index.at(axis) >= size.at(axis);
    }
    const Color texel = isBorder ? format.border() : format.decode(at(index));
    for (size_t channel = 0; channel < 4; ++channel)
      sum[channel] += weight * texel[channel];
  }
  return sum;
}

} // namespace model
