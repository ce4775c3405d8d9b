// Random regions of random images are read, written, copied, filled and mapped, as is the model.

#include "Model.h"

using namespace harness;
using model::below;
using model::Bytes;
using model::Image;
using model::Index;
using model::indicesOf;

namespace {

Index operator+(const Index &left, const Index &right) {
  return {left[0] + right[0], left[1] + right[1], left[2] + right[2]};
}

class Transfer : public testing::Test {
protected:
  /// Calls `test` with an image of each type and format, and then compares it with its model.
  void forEachImage(const std::function<void(Image &, cl_mem)> &test) {
    for (const model::Type &type : model::types)
      for (const model::Format &format : supportedFormats(type)) {
        SCOPED_TRACE(testing::Message() << type.name << ", " << format);
        Image image(type, format, random);
        const Memory memory = image.upload(random);
        choose(image.size);
        test(image, memory);
        ASSERT_TRUE(image.matches(memory));
      }
  }

  void choose(const Index &size) {
    for (size_t axis = 0; axis < 3; ++axis)
      region[axis] = 1 + below(size[axis], random);
    origin = placeIn(size);
  }

  Index placeIn(Index size) {
    for (size_t axis = 0; axis < 3; ++axis)
      size[axis] = below(size[axis] - region[axis] + 1, random);
    return size;
  }

  /// Calls `visit` with each texel of the region, and its offset in memory of those pitches.
  void forEachTexel(Image &image, size_t row, size_t slice,
                    const std::function<void(unsigned char *, size_t)> &visit) const {
    if (image.type.code == model::lines.code)
      row = slice;
    for (const Index &index : indicesOf(region))
      visit(image.at(origin + index),
            (index[0] * image.format.bytes) + (index[1] * row) + (index[2] * slice));
  }

  Bytes noise(size_t count) {
    Bytes bytes(count);
    std::ranges::generate(bytes, std::ref(random));
    return bytes;
  }

  std::mt19937 random = model::seeded(1);
  Index origin{};
  Index region{};
};

TEST_F(Transfer, ReadsAndWritesAtAnyPitch) {
  forEachImage([&](Image &image, cl_mem memory) {
    const size_t bytes = image.format.bytes;
    const size_t row = (region[0] * bytes) + below(4, random);
    const size_t slice = (row * (image.type.dimensions == 1 ? 1 : region[1])) + below(4, random);
    const size_t given = image.type.isArray || image.type.dimensions == 3 ? slice : 0;

    Bytes host = noise(slice * region[1] * region[2]);
    Bytes expected = host;
    check(clEnqueueReadImage(queue(), memory, CL_TRUE, origin.data(), region.data(), row, given,
                             host.data(), 0, nullptr, nullptr));
    forEachTexel(image, row, slice, [&](unsigned char *texel, size_t offset) {
      std::copy_n(texel, bytes, &expected.at(offset));
    });
    EXPECT_EQ(host, expected);

    host = noise(host.size());
    check(clEnqueueWriteImage(queue(), memory, CL_TRUE, origin.data(), region.data(), row, given,
                              host.data(), 0, nullptr, nullptr));
    forEachTexel(image, row, slice, [&](unsigned char *texel, size_t offset) {
      std::copy_n(&host.at(offset), bytes, texel);
    });
  });
}

TEST_F(Transfer, CopiesBetweenAnyTwoTypes) {
  forEachImage([&](Image &image, cl_mem memory) {
    const bool isDepth = image.format.code.image_channel_order == CL_DEPTH;
    Image source(isDepth ? model::planes : model::types.at(below(model::types.size(), random)),
                 image.format, random);
    const Memory other = source.upload(random);
    for (size_t axis = 0; axis < 3; ++axis)
      region[axis] = std::min(region[axis], source.size[axis]);
    const Index start = placeIn(source.size);
    check(clEnqueueCopyImage(queue(), other, memory, start.data(), origin.data(), region.data(), 0,
                             nullptr, nullptr));
    check(clFinish(queue()));
    for (const Index &index : indicesOf(region))
      std::copy_n(source.at(start + index), image.format.bytes, image.at(origin + index));
  });
}

TEST_F(Transfer, CopiesThroughABuffer) {
  forEachImage([&](Image &image, cl_mem memory) {
    const size_t offset = below(9, random);
    Bytes expected(offset);
    for (const Index &index : indicesOf(region))
      std::copy_n(image.at(origin + index), image.format.bytes, std::back_inserter(expected));
    const Buffer<unsigned char> buffer(expected.size());
    check(clEnqueueCopyImageToBuffer(queue(), memory, buffer, origin.data(), region.data(), offset,
                                     0, nullptr, nullptr));
    EXPECT_EQ(buffer.read(), expected);

    origin = placeIn(image.size);
    check(clEnqueueCopyBufferToImage(queue(), buffer, memory, offset, origin.data(), region.data(),
                                     0, nullptr, nullptr));
    for (size_t next = offset; const Index &index : indicesOf(region)) {
      std::copy_n(&expected.at(next), image.format.bytes, image.at(origin + index));
      next += image.format.bytes;
    }
  });
}

TEST_F(Transfer, FillsAsAKernelWrites) {
  forEachImage([&](Image &image, cl_mem memory) {
    const model::Color color = image.format.randomColor(random);
    const cl_uint4 words = image.format.toWords(color);
    check(clEnqueueFillImage(queue(), memory, &words, origin.data(), region.data(), 0, nullptr,
                             nullptr));
    for (const Index &index : indicesOf(region))
      image.format.encode(color, image.at(origin + index));
  });
}

TEST_F(Transfer, MapsForReadingAndWriting) {
  forEachImage([&](Image &image, cl_mem memory) {
    size_t row = 0;
    size_t slice = 1;
    auto *mapped = static_cast<unsigned char *>(
        create(clEnqueueMapImage, queue(), memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
               origin.data(), region.data(), &row, &slice, 0, nullptr, nullptr));
    EXPECT_EQ(slice != 0, image.type.isArray || image.type.dimensions == 3);
    forEachTexel(image, row, slice, [&](unsigned char *texel, size_t offset) {
      EXPECT_TRUE(image.format.agree(texel, mapped + offset));
      image.format.randomize(texel, random);
      std::copy_n(texel, image.format.bytes, mapped + offset);
    });
    check(clEnqueueUnmapMemObject(queue(), memory, mapped, 0, nullptr, nullptr));
  });
}

} // namespace
