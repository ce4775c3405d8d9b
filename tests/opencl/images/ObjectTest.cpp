// Making images and samplers, asking about them, and what each call refuses.

#include "Model.h"

using namespace harness;
using model::Index;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr cl_image_format bytes{CL_RGBA, CL_UNORM_INT8};

cl_image_desc shapeOf(const model::Type &type, size_t row = 0, size_t slice = 0,
                      cl_mem parent = nullptr) {
  return {type.code, 8, 4, 2, 3, row, slice, 0, 0, {parent}};
}

Memory imageOf(cl_image_desc shape, cl_mem_flags flags = 0, cl_image_format format = bytes,
               void *pointer = nullptr) {
  return create(clCreateImage, context(), flags, &format, &shape, pointer);
}

/// The error, which has to come with a sentence.
cl_int refusal(cl_image_desc shape, cl_mem_flags flags = 0, cl_image_format format = bytes,
               void *pointer = nullptr) {
  takeSentence();
  const cl_int error = errorOf(clCreateImage, context(), flags, &format, &shape, pointer);
  EXPECT_THAT(takeSentence(), HasSubstr("clCreateImage"));
  return error;
}

std::vector<size_t> measure(cl_mem image) {
  std::vector<size_t> answers;
  for (const cl_image_info query : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH,
                                    CL_IMAGE_ARRAY_SIZE, CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH})
    answers.push_back(ask<size_t>(clGetImageInfo, image, query));
  return answers;
}

TEST(Images, HaveTheRequiredFormats) {
  std::vector<cl_image_format> required{{CL_BGRA, CL_UNORM_INT8},
                                        {CL_sRGBA, CL_UNORM_INT8},
                                        {CL_DEPTH, CL_UNORM_INT16},
                                        {CL_DEPTH, CL_FLOAT}};
  for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA})
    for (cl_channel_type type = CL_SNORM_INT8; type <= CL_FLOAT; ++type)
      if (type < CL_UNORM_SHORT_565 || type > CL_UNORM_INT_101010)
        required.push_back({order, type});
  for (const model::Type &type : model::types) {
    const auto formats = supportedFormats(type);
    for (const cl_image_format &wanted : required)
      EXPECT_EQ(std::ranges::count_if(formats,
                                      [&](const model::Format &format) {
                                        return std::memcmp(&format.code, &wanted, sizeof wanted) ==
                                               0;
                                      }),
                wanted.image_channel_order != CL_DEPTH || type.dimensions == 2 ? 1 : 0);
  }
  cl_image_format one{};
  EXPECT_EQ(clGetSupportedImageFormats(context(), 0, model::plane.code, 0, &one, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clGetSupportedImageFormats(context(), 0, CL_MEM_OBJECT_BUFFER, 1, &one, nullptr),
            CL_INVALID_VALUE);
}

TEST(Images, TellTheirShapes) {
  EXPECT_THAT(measure(imageOf(shapeOf(model::line))), ElementsAre(8, 0, 0, 0, 32, 0));
  EXPECT_THAT(measure(imageOf(shapeOf(model::lines))), ElementsAre(8, 0, 0, 3, 32, 32));
  EXPECT_THAT(measure(imageOf(shapeOf(model::planes))), ElementsAre(8, 4, 0, 3, 32, 128));
  const Memory plane = create(clCreateImage2D, context(), 0, &bytes, 8, 4, 0, nullptr);
  EXPECT_THAT(measure(plane), ElementsAre(8, 4, 0, 0, 32, 0));

  std::array<char, 400> host{};
  const Memory volume = create(clCreateImage3D, context(), CL_MEM_USE_HOST_PTR, &bytes, 8, 4, 2, 40,
                               200, host.data());
  EXPECT_THAT(measure(volume), ElementsAre(8, 4, 2, 0, 40, 200));
  EXPECT_EQ(ask<size_t>(clGetImageInfo, volume, CL_IMAGE_ELEMENT_SIZE), 4U);
  EXPECT_EQ(ask<size_t>(clGetMemObjectInfo, volume, CL_MEM_SIZE), 400U);
  EXPECT_EQ(ask<void *>(clGetMemObjectInfo, volume, CL_MEM_HOST_PTR), host.data());
  EXPECT_EQ(ask<cl_uint>(clGetMemObjectInfo, volume, CL_MEM_TYPE), model::volume.code);
}

TEST(Images, ShareTheBytesOfBuffersAndImages) {
  const Buffer<cl_uint> buffer(40);
  const Memory linear = imageOf(shapeOf(model::plane, 40, 0, buffer));
  const Memory srgb = imageOf(shapeOf(model::plane, 0, 0, linear), 0, {CL_sRGBA, CL_UNORM_INT8});
  EXPECT_EQ(ask<cl_mem>(clGetImageInfo, linear, CL_IMAGE_BUFFER), buffer.get());
  EXPECT_EQ(ask<cl_mem>(clGetMemObjectInfo, srgb, CL_MEM_ASSOCIATED_MEMOBJECT), linear.get());
  const cl_float4 color{{0.5F, 0, 1, 0.25F}};
  check(clEnqueueFillImage(queue(), srgb, &color, Index{2, 3, 0}.data(), Index{1, 1, 1}.data(), 0,
                           nullptr, nullptr));
  std::vector<cl_uint> expected(40);
  expected[32] = 0x40ff00bc;
  EXPECT_EQ(buffer.read(), expected);

  const cl_image_desc view = shapeOf(model::plane, 0, 0, linear);
  EXPECT_EQ(refusal(view, 0, {CL_BGRA, CL_UNORM_INT8}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refusal(shapeOf(model::plane, 32, 0, linear)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(shapeOf(model::plane, 44, 0, buffer)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refusal(shapeOf(model::volume, 0, 0, buffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(shapeOf(model::lineOfBuffer, 0, 0, linear)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(shapeOf(model::lineOfBuffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(view, CL_MEM_ALLOC_HOST_PTR), CL_INVALID_VALUE);
}

TEST(Images, RefuseWrongDescriptions) {
  const cl_image_desc plane = shapeOf(model::plane);
  EXPECT_EQ(refusal(plane, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(plane, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(plane, 0, {CL_RGBA, CL_UNORM_SHORT_565}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refusal(plane, 0, {0, CL_FLOAT}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refusal(plane, 0, {CL_BGRA, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(refusal(shapeOf(model::volume), 0, {CL_DEPTH, CL_FLOAT}),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(errorOf(clCreateImage, context(), 0, &bytes, nullptr, nullptr),
            CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(errorOf(clCreateImage, context(), 0, nullptr, &plane, nullptr),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);

  cl_image_desc wrong = plane;
  for (const size_t height :
       {size_t{0}, ask<size_t>(clGetDeviceInfo, device(), CL_DEVICE_IMAGE2D_MAX_HEIGHT) + 1}) {
    wrong.image_height = height;
    EXPECT_EQ(refusal(wrong), CL_INVALID_IMAGE_SIZE);
  }
  wrong = plane;
  wrong.num_mip_levels = 2;
  EXPECT_EQ(refusal(wrong), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(shapeOf(model::plane, 32)), CL_INVALID_IMAGE_DESCRIPTOR);

  alignas(4) std::array<char, 400> host{};
  for (const auto [row, slice] : {std::pair(28, 0), {34, 0}, {32, 96}, {32, 130}})
    EXPECT_EQ(refusal(shapeOf(model::volume, row, slice), CL_MEM_USE_HOST_PTR, bytes, host.data()),
              CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refusal(shapeOf(model::volume, 32, SIZE_MAX - 31), CL_MEM_USE_HOST_PTR, bytes, &host),
            CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refusal(plane, CL_MEM_USE_HOST_PTR, {CL_R, CL_UNORM_INT16}, &host[1]),
            CL_INVALID_HOST_PTR);
  EXPECT_EQ(errorOf(clCreateImage2D, context(), 0, &bytes, 8, 4, 32, nullptr),
            CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(errorOf(clCreateImage3D, context(), 0, &bytes, 8, 4, 1, 0, 0, nullptr),
            CL_INVALID_IMAGE_SIZE);
}

TEST(Images, RefuseWrongTransfers) {
  const Memory image = imageOf(shapeOf(model::plane));
  const Buffer<cl_uint> buffer(3);
  const Index zero{};
  const Index square{2, 2, 1};
  std::array<char, 256> host{};
  const auto read = [&](cl_mem from, Index origin, Index region, size_t row = 0, size_t slice = 0) {
    return clEnqueueReadImage(queue(), from, CL_TRUE, origin.data(), region.data(), row, slice,
                              host.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(image, {7, 0, 0}, square), CL_INVALID_VALUE);
  EXPECT_THAT(takeSentence(),
              HasSubstr("2 x 2 x 1 at (7, 0, 0) is not inside a 2D image of 8 x 4"));
  EXPECT_EQ(read(image, {SIZE_MAX, 0, 0}, square), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {0, 0, 1}, square), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, zero, {2, 2, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, zero, square, 7), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, zero, square, 8, 16), CL_INVALID_VALUE);
  EXPECT_EQ(read(buffer, zero, square), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(read(imageOf(shapeOf(model::plane), CL_MEM_HOST_WRITE_ONLY), zero, square),
            CL_INVALID_OPERATION);

  const auto copy = [&](cl_mem to, Index origin) {
    return clEnqueueCopyImage(queue(), image, to, zero.data(), origin.data(), square.data(), 0,
                              nullptr, nullptr);
  };
  EXPECT_EQ(copy(image, {1, 1, 0}), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(image, {2, 1, 0}), CL_SUCCESS);
  EXPECT_EQ(copy(imageOf(shapeOf(model::plane), 0, {CL_R, CL_FLOAT}), zero),
            CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(clEnqueueCopyImageToBuffer(queue(), image, buffer, zero.data(), square.data(), 0, 0,
                                       nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(
      clEnqueueFillImage(queue(), image, nullptr, zero.data(), square.data(), 0, nullptr, nullptr),
      CL_INVALID_VALUE);
  size_t row = 0;
  EXPECT_EQ(errorOf(clEnqueueMapImage, queue(), imageOf(shapeOf(model::volume)), CL_TRUE,
                    CL_MAP_READ, zero.data(), square.data(), &row, nullptr, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST(Images, HaveToSuitTheirArguments) {
  const Kernel kernel = kernelOf(
      build("kernel void k(image2d_t a, write_only image2d_t b, sampler_t c, global int *d) {}"),
      "k");
  const auto set = [&](cl_uint index, cl_mem value) {
    return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void *>(&value));
  };
  const cl_image_desc plane = shapeOf(model::plane);
  EXPECT_EQ(set(0, imageOf(plane, CL_MEM_READ_ONLY)), CL_SUCCESS);
  EXPECT_EQ(set(0, imageOf(plane, CL_MEM_WRITE_ONLY)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(1, imageOf(plane, CL_MEM_READ_ONLY)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(0, imageOf(shapeOf(model::volume))), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, Buffer<int>(1)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(2, imageOf(plane)), CL_INVALID_SAMPLER);
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
  EXPECT_EQ(set(3, imageOf(plane)), CL_INVALID_MEM_OBJECT);
}

TEST(Samplers, KeepTheirSettings) {
  const std::vector<cl_sampler_properties> list{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const Sampler sampler = create(clCreateSamplerWithProperties, context(), list.data());
  EXPECT_EQ(askList<cl_sampler_properties>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), list);
  EXPECT_EQ(ask<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  EXPECT_EQ(ask<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
  EXPECT_EQ(ask<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(ask<cl_context>(clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT), context());
}

TEST(Samplers, RefuseWrongSettings) {
  EXPECT_EQ(errorOf(clCreateSampler, context(), CL_TRUE, 0, CL_FILTER_LINEAR), CL_INVALID_VALUE);
  EXPECT_EQ(errorOf(clCreateSampler, context(), CL_TRUE, CL_ADDRESS_NONE, 0), CL_INVALID_VALUE);
  const std::array<cl_sampler_properties, 3> list{CL_SAMPLER_NORMALIZED_COORDS, 1ULL << 32, 0};
  EXPECT_EQ(errorOf(clCreateSamplerWithProperties, context(), list.data()), CL_INVALID_VALUE);
}

} // namespace
