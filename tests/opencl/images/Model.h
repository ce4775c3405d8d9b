// Images as OpenCL's specification defines them, on the host. It shares nothing with the driver.

#pragma once

#include "Harness.h"

#include <array>
#include <ostream>

namespace model {

using Bytes = std::vector<unsigned char>;
/// Doubles hold every float and every integer that a channel can.
using Color = std::array<double, 4>;
using Index = std::array<size_t, 3>;

struct Type {
  cl_mem_object_type code;
  const char *name; ///< In OpenCL C.
  unsigned dimensions;
  bool isArray;
};

inline constexpr Type line{CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, false};
inline constexpr Type lineOfBuffer{CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", 1, false};
inline constexpr Type lines{CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 1, true};
inline constexpr Type plane{CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, false};
inline constexpr Type planes{CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 2, true};
inline constexpr Type volume{CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, false};
inline constexpr std::array types{line, lineOfBuffer, lines, plane, planes, volume};

/// Which of read_imagef, read_imagei and read_imageui serves a format.
enum class Kind { Float, Signed, Unsigned };

class Format {
public:
  explicit Format(cl_image_format code);

  [[nodiscard]] Color decode(const unsigned char *texel) const;
  /// Leaves the bits that belong to no channel.
  void encode(const Color &color, unsigned char *texel) const;
  [[nodiscard]] Color border() const;
  /// With finite channels, of sizes that a filter's sum can hold.
  void randomize(unsigned char *texel, std::mt19937 &random) const;
  /// Inside and outside the channels' range.
  [[nodiscard]] Color randomColor(std::mt19937 &random) const;
  /// The 16 bytes of a float4, an int4 or a uint4.
  [[nodiscard]] cl_uint4 toWords(const Color &color) const;
  [[nodiscard]] Color fromWords(const cl_uint4 &words) const;
  /// Whether each channel is the same, or for sRGB within a step.
  [[nodiscard]] bool agree(const unsigned char *texel, const unsigned char *other) const;
  [[nodiscard]] bool isSrgb() const;

  cl_image_format code;
  Kind kind = Kind::Float;
  size_t bytes = 0;

private:
  struct Field {
    char name; ///< r, g, b, a, or l and i for luminance and intensity.
    unsigned first;
    unsigned bits;
  };

  [[nodiscard]] double valueOf(const Field &field, std::uint32_t bits) const;
  [[nodiscard]] std::uint32_t bitsFor(const Field &field, double value) const;
  static std::uint32_t load(const Field &field, const unsigned char *texel);
  static void store(const Field &field, std::uint32_t bits, unsigned char *texel);

  std::vector<Field> fields;
};

std::ostream &operator<<(std::ostream &stream, const Format &format);

[[nodiscard]] std::vector<Format> supportedFormats(const Type &type);

struct Sampler {
  bool isNormalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

/// An index is as in an origin: the layer comes after the last coordinate.
class Image {
public:
  /// Of a random size, with random gaps and texels.
  Image(const Type &type, Format format, std::mt19937 &random);

  /// A copy on the device. Some use the host's memory, so they must not outlive this.
  [[nodiscard]] harness::Memory upload(std::mt19937 &random);
  /// Reads all of `image`, and compares.
  [[nodiscard]] testing::AssertionResult matches(cl_mem image) const;

  [[nodiscard]] unsigned char *at(const Index &index) { return &bytes.at(offsetOf(index)); }
  [[nodiscard]] const unsigned char *at(const Index &index) const {
    return &bytes.at(offsetOf(index));
  }
  [[nodiscard]] Color sample(const Sampler &sampler, const cl_float4 &point) const;

  Type type;
  Format format;
  Index size{1, 1, 1};

private:
  [[nodiscard]] size_t offsetOf(const Index &index) const;

  size_t rowPitch = 0;
  size_t slicePitch = 0;
  Bytes bytes;
  Bytes lent;
};

inline std::mt19937 seeded(unsigned seed) { return std::mt19937(seed); }
inline size_t below(size_t limit, std::mt19937 &random) { return random() % limit; }

/// All the indices of a region, with the first coordinate fastest.
[[nodiscard]] std::vector<Index> indicesOf(const Index &region);

} // namespace model
