// cl_intel_subgroups.

#include "Model.h"

namespace harness {
namespace {

TEST(IntelSubGroups, Shuffles) {
  constexpr size_t size = 16;
  std::vector<Trial> trials;
  for (const Type &type : types({"int", "ulong", "half", "double"})) {
    const auto add = [&](const std::string &call, auto from, bool mayWrap = false) {
      trials.push_back({type, call, [=](const Member &own) -> std::optional<Word> {
                          const size_t source = from(own.rank);
                          const auto value = own.at(source % size);
                          if (value && mayWrap && source >= size)
                            return combine(type, "add", *value, *value);
                          return value;
                        }});
    };
    add("intel_sub_group_shuffle(x, rank * 3 % 16)", [](size_t rank) { return rank * 3 % 16; });
    add("intel_sub_group_shuffle_xor(x, 9 * one)", [](size_t rank) { return rank ^ 9; });
    add("intel_sub_group_shuffle_down(x, x + x, 5)", [](size_t rank) { return rank + 5; }, true);
    add(
        "intel_sub_group_shuffle_up(x + x, x, 7 * one)", [](size_t rank) { return rank - 7; },
        true);
  }
  trials.push_back({types({"float"}).front(), "intel_sub_group_shuffle((float3)(0, 0, x), 3).z",
                    [](const Member &own) { return own.at(3); }});
  expectTrials(trials, {{.global = {240}, .local = {48}}, size, true});
}

TEST(IntelSubGroups, BlocksOfBuffers) {
  const Program program = build(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void blocks(global uint *p) {
      p += get_sub_group_id() * 120;
      const uint own = get_sub_group_local_id() * 1000;
      intel_sub_group_block_write(p, intel_sub_group_block_read(p) + own);
      intel_sub_group_block_write2(p + 8, intel_sub_group_block_read2(p + 8).yx + own);
      intel_sub_group_block_write4(p + 24, intel_sub_group_block_read4(p + 24).wzyx + own);
      intel_sub_group_block_write8(p + 56, intel_sub_group_block_read8(p + 56).s76543210 + own);
    })");
  std::vector<cl_uint> values(5 * 120);
  std::iota(values.begin(), values.end(), 0);
  const Buffer<cl_uint> buffer(values);
  run(program, "blocks", {.global = {40}, .local = {40}}, buffer);
  const std::array mirrored{0, 2, 1, 6, 5, 4, 3, 14, 13, 12, 11, 10, 9, 8, 7};
  for (cl_uint &value : values)
    value = (value / 120 * 120) + (mirrored[value % 120 / 8] * 8) + (value % 8 * 1001);
  EXPECT_EQ(buffer.read(), values);
}

TEST(IntelSubGroups, BlocksOfImages) {
  const Program program = build(R"(
    __attribute__((intel_reqd_sub_group_size(8)))
    kernel void blocks(read_only image2d_t from, write_only image2d_t to, int x, int y) {
      intel_sub_group_block_write(to, (int2)(0, 0), intel_sub_group_block_read(from, (int2)(x, y)));
      intel_sub_group_block_write2(to, (int2)(0, 1), intel_sub_group_block_read2(from, (int2)(x, y + 1)));
      intel_sub_group_block_write4(to, (int2)(0, 3), intel_sub_group_block_read4(from, (int2)(x, y + 3)));
      intel_sub_group_block_write8(to, (int2)(0, 7), intel_sub_group_block_read8(from, (int2)(x, y + 7)));
    })");
  constexpr int height = 12;
  // Bytes from an odd place of a row that ends inside a word, and words from beyond two edges.
  for (const auto [order, texel, width, x, y] :
       {std::array{CL_R, 1, 31, 3, 0}, std::array{CL_RGBA, 4, 7, -8, 2}}) {
    const int row = texel * width;
    std::vector<cl_uchar> bytes(row * height);
    std::ranges::generate(bytes, std::mt19937(row));
    const cl_image_format format{static_cast<cl_channel_order>(order), CL_UNSIGNED_INT8};
    const auto image = [&, width = width](const std::vector<cl_uchar> &first) -> Memory {
      return create(clCreateImage2D, context(), CL_MEM_COPY_HOST_PTR, &format, width, height, 0,
                    const_cast<cl_uchar *>(first.data()));
    };
    std::vector<cl_uchar> copied(bytes.size());
    const Memory to = image(copied);
    run(program, "blocks", {.global = {8}, .local = {8}}, image(bytes), to, x, y);
    const std::array<size_t, 3> origin{};
    const std::array<size_t, 3> region{static_cast<size_t>(width), height, 1};
    check(clEnqueueReadImage(queue(), to, CL_TRUE, origin.data(), region.data(), 0, 0,
                             copied.data(), 0, nullptr, nullptr));
    for (int line = 0; line < height; ++line)
      for (int at = 0; at < std::min(row, row - x); ++at)
        ASSERT_EQ(copied[(line * row) + at],
                  bytes[(std::min(line + y, height - 1) * row) + (at + x < 0 ? at % 4 : at + x)])
            << texel << " " << line << " " << at;
  }
}

} // namespace
} // namespace harness
