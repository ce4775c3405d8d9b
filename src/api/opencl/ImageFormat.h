// The types and the formats of images, as OpenCL names the device's.

#pragma once

#include "api/opencl/Entry.h"
#include "device/Image.h"

namespace heddle::opencl::api {

struct ImageType {
  /// Refuses with `code` what is no type of an image.
  [[nodiscard]] static const ImageType &of(cl_mem_object_type type, cl_int code);

  [[nodiscard]] unsigned dimensions() const { return dimensionsOf(geometry); }
  [[nodiscard]] bool isArray() const { return isLayered(geometry); }
  [[nodiscard]] bool hasSlices() const { return isArray() || dimensions() == 3; }

  cl_mem_object_type code;
  const char *noun;
  image::Geometry geometry;
  std::size_t maxSide;
};

struct ImageFormat {
  /// Refuses a format that is wrong, or that images of this type cannot have.
  [[nodiscard]] static const ImageFormat &of(const cl_image_format *format, const ImageType &type);
  /// Each of them serves for every kind of access.
  [[nodiscard]] static std::vector<cl_image_format> allFor(const ImageType &type);

  [[nodiscard]] std::size_t texelBytes() const { return device::layoutOf(format).bytes; }
  /// Whether alpha is 1 beyond the edges, with CLK_ADDRESS_CLAMP.
  [[nodiscard]] bool hasOpaqueBorder() const;
  /// Whether an image of this format may be made from one of `other`.
  [[nodiscard]] bool canView(const ImageFormat &other) const;

  cl_channel_order order;
  cl_channel_type type;
  device::Format format;
};

} // namespace heddle::opencl::api
