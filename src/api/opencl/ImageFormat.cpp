#include "api/opencl/ImageFormat.h"

#include "api/opencl/Platform.h"

#include <algorithm>

namespace heddle::opencl::api {
namespace {

using device::Format;
using image::Geometry;

constexpr auto types = std::to_array<ImageType>({
    {CL_MEM_OBJECT_IMAGE1D, "a 1D image", Geometry::Line, limits::planeSide},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "a 1D image buffer", Geometry::Line, limits::bufferTexels},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "a 1D image array", Geometry::Lines, limits::planeSide},
    {CL_MEM_OBJECT_IMAGE2D, "a 2D image", Geometry::Plane, limits::planeSide},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "a 2D image array", Geometry::Planes, limits::planeSide},
    {CL_MEM_OBJECT_IMAGE3D, "a 3D image", Geometry::Volume, limits::volumeSide},
});

// clang-format off
#define FLOATS(order, name)                                                                        \
  {order, CL_UNORM_INT8,     Format::name##8Unorm},  {order, CL_SNORM_INT8,     Format::name##8Snorm},  \
  {order, CL_UNORM_INT16,    Format::name##16Unorm}, {order, CL_SNORM_INT16,    Format::name##16Snorm}, \
  {order, CL_HALF_FLOAT,     Format::name##16Float}, {order, CL_FLOAT,          Format::name##32Float}
#define INTEGERS(order, name)                                                                      \
  {order, CL_UNSIGNED_INT8,  Format::name##8Uint},   {order, CL_SIGNED_INT8,    Format::name##8Sint},   \
  {order, CL_UNSIGNED_INT16, Format::name##16Uint},  {order, CL_SIGNED_INT16,   Format::name##16Sint},  \
  {order, CL_UNSIGNED_INT32, Format::name##32Uint},  {order, CL_SIGNED_INT32,   Format::name##32Sint}
#define BYTES(order, name)                                                                         \
  {order, CL_UNORM_INT8,     Format::name##8Unorm},  {order, CL_SNORM_INT8,     Format::name##8Snorm},  \
  {order, CL_UNSIGNED_INT8,  Format::name##8Uint},   {order, CL_SIGNED_INT8,    Format::name##8Sint}

constexpr auto formats = std::to_array<ImageFormat>({
    FLOATS(CL_RGBA, Rgba), INTEGERS(CL_RGBA, Rgba),
    FLOATS(CL_R, R),       INTEGERS(CL_R, R),
    FLOATS(CL_RG, Rg),     INTEGERS(CL_RG, Rg),
    FLOATS(CL_A, A),       INTEGERS(CL_A, A),
    FLOATS(CL_RA, Ra),     INTEGERS(CL_RA, Ra),
    FLOATS(CL_LUMINANCE, L),
    FLOATS(CL_INTENSITY, I),
    BYTES(CL_BGRA, Bgra),
    BYTES(CL_ARGB, Argb),
    BYTES(CL_ABGR, Abgr),
    {CL_DEPTH, CL_UNORM_INT16,        Format::R16Unorm},
    {CL_DEPTH, CL_FLOAT,              Format::R32Float},
    {CL_sRGBA, CL_UNORM_INT8,         Format::Rgba8Srgb},
    {CL_sBGRA, CL_UNORM_INT8,         Format::Bgra8Srgb},
    {CL_sRGBx, CL_UNORM_INT8,         Format::Rgbx8Srgb},
    {CL_RGB,   CL_UNORM_SHORT_565,    Format::B5G6R5Unorm},
    {CL_RGB,   CL_UNORM_SHORT_555,    Format::Bgr5X1Unorm},
    {CL_RGB,   CL_UNORM_INT_101010,   Format::Bgr10X2Unorm},
    {CL_RGBx,  CL_UNORM_SHORT_565,    Format::B5G6R5Unorm},
    {CL_RGBx,  CL_UNORM_SHORT_555,    Format::Bgr5X1Unorm},
    {CL_RGBx,  CL_UNORM_INT_101010,   Format::Bgr10X2Unorm},
    {CL_RGBA,  CL_UNORM_INT_101010_2, Format::A2Bgr10Unorm},
});
// clang-format on

#undef BYTES
#undef INTEGERS
#undef FLOATS

bool suits(const ImageFormat &format, const ImageType &type) {
  return format.order != CL_DEPTH || type.dimensions() == 2;
}

/// Whether OpenCL has such a format, on any device.
bool isValid(cl_channel_order order, cl_channel_type type) {
  switch (type) {
  case CL_UNORM_SHORT_565:
  case CL_UNORM_SHORT_555:
  case CL_UNORM_INT_101010:
    return order == CL_RGB || order == CL_RGBx;
  case CL_UNORM_INT_101010_2:
    return order == CL_RGBA;
  case CL_UNORM_INT24:
    return order == CL_DEPTH || order == CL_DEPTH_STENCIL;
  default:
    return order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 && type <= CL_FLOAT;
  }
}

cl_channel_order withoutSrgb(cl_channel_order order) {
  if (order == CL_sRGBA)
    return CL_RGBA;
  return order == CL_sBGRA ? CL_BGRA : order;
}

} // namespace

const ImageType &ImageType::of(cl_mem_object_type type, cl_int code) {
  const auto *found = std::ranges::find(types, type, &ImageType::code);
  require(found != types.end(), code, "{:#x} is no type of an image", type);
  return *found;
}

const ImageFormat &ImageFormat::of(const cl_image_format *format, const ImageType &type) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  const cl_channel_order order = format->image_channel_order;
  const cl_channel_type channel = format->image_channel_data_type;
  require(isValid(order, channel), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the channel order {:#x} and the channel type {:#x} make no format", order, channel);
  const auto *found = std::ranges::find_if(formats, [&](const ImageFormat &known) {
    return known.order == order && known.type == channel && suits(known, type);
  });
  require(found != formats.end(), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "the channel order {:#x} with the channel type {:#x} is not supported for {}", order,
          channel, type.noun);
  return *found;
}

std::vector<cl_image_format> ImageFormat::allFor(const ImageType &type) {
  std::vector<cl_image_format> all;
  for (const ImageFormat &format : formats)
    if (suits(format, type))
      all.push_back({format.order, format.type});
  return all;
}

bool ImageFormat::hasOpaqueBorder() const {
  return order == CL_R || order == CL_RG || order == CL_RGB || order == CL_LUMINANCE;
}

bool ImageFormat::canView(const ImageFormat &other) const {
  return type == other.type && (withoutSrgb(order) == withoutSrgb(other.order) ||
                                (order == CL_DEPTH && other.order == CL_R));
}

} // namespace heddle::opencl::api
