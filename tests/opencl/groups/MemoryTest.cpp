// Asynchronous copies, and the questions about address spaces.

#include "Model.h"

namespace harness {
namespace {

using Bytes = std::vector<cl_uchar>;

Bytes randomBytes(size_t count) {
  std::mt19937 random(count);
  Bytes bytes(count);
  std::ranges::generate(bytes, [&] { return random() | 1; });
  return bytes;
}

/// Each type is copied in and out of local memory whole, and then with strides of 2 and 3.
void expectCopies(const std::vector<std::pair<std::string, size_t>> &sizes) {
  constexpr size_t count = 50;
  constexpr size_t room = count * 128 * 4; // For each type, in each of the two groups.
  std::string source = withHalf + fmt::format(R"(
    kernel void copy(global const uchar *from, global uchar *to, ulong count) {{
      local long16 tile[{}];
      size_t at = get_group_id(0) * {};
  )",
                                              count, room);
  for (const auto &[type, size] : sizes)
    source += fmt::format(R"({{
      global const {0} *in = (global const {0} *)(from + at);
      global {0} *out = (global {0} *)(to + at);
      local {0} *own = (local {0} *)tile;
      prefetch(in, count);
      event_t events[2];
      events[0] = async_work_group_copy(own, in, 7, 0);
      events[1] = async_work_group_copy(own + 7, in + 7, count - 7, 0);
      wait_group_events(2, events);
      event_t event = async_work_group_copy(out, own, count, 0);
      wait_group_events(1, &event);
      event = async_work_group_strided_copy(own, in, count, 2, 0);
      event = async_work_group_strided_copy(own, in, 0, 1, event);
      wait_group_events(1, &event);
      event = async_work_group_strided_copy(out + count, own, count, count / 16, 0);
      wait_group_events(1, &event);
      at += {1};
    }})",
                          type, 2 * room);

  const Bytes from = randomBytes(sizes.size() * 2 * room);
  Bytes expected(from.size());
  for (size_t part = 0; part < sizes.size() * 2; ++part) {
    const size_t size = sizes[part / 2].second;
    const size_t at = part * room;
    std::memcpy(&expected[at], &from[at], count * size);
    for (size_t index = 0; index < count; ++index)
      std::memcpy(&expected[at + ((count + (index * 3)) * size)], &from[at + (index * 2 * size)],
                  size);
  }
  const Buffer<cl_uchar> to(from.size());
  run(build(source + "}"), "copy", {.global = {14, 5}, .local = {7, 5}}, Buffer<cl_uchar>(from), to,
      cl_ulong{count});
  EXPECT_TRUE(to.read() == expected) << sizes.front().first;
}

TEST(AsyncCopies, WholeAndStrided) {
  expectCopies({{"char", 1}, {"half", 2}, {"float3", 16}, {"double16", 128}});
}

TEST(AsyncCopySweep, EveryType) {
  for (const Type &type : types()) {
    std::vector<std::pair<std::string, size_t>> sizes{{type.name, type.bits / 8}};
    for (const size_t width : {2, 3, 4, 8, 16})
      sizes.emplace_back(type.name + std::to_string(width),
                         type.bits / 8 * (width == 3 ? 4 : width));
    expectCopies(sizes);
  }
}

TEST(AsyncCopies, OfLinesAndPlanes) {
  const Program program = build(R"(
    kernel void boxes(global const uchar *from, global uchar *to, ulong bytes) {
      local uchar tile[2000];
      event_t event = async_work_group_copy_3D3D(tile, 2, from, 5, bytes, 7, 4, 3, 11, 50, 8, 40, 0);
      async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
      event = async_work_group_copy_3D3D(to, 1, tile, 2, bytes, 7, 4, 3, 8, 40, 9, 36, event);
      wait_group_events(1, &event);
      event = async_work_group_copy_2D2D(tile, 0, from, 3, 4, 5, 6, 10, 5, 0);
      wait_group_events(1, &event);
      event = async_work_group_copy_2D2D(to, 400, tile, 0, 4, 5, 6, 5, 7, 0);
      wait_group_events(1, &event);
    })");
  const Bytes from = randomBytes(2000);
  for (const size_t bytes : {1, 3, 8}) {
    Bytes expected(2000);
    for (size_t line = 0; line < 12; ++line)
      std::memcpy(&expected[(1 + (line * 9)) * bytes],
                  &from[(5 + (line % 4 * 11) + (line / 4 * 50)) * bytes], 7 * bytes);
    for (size_t line = 0; line < 6; ++line)
      std::memcpy(&expected[(400 + (line * 7)) * 4], &from[(3 + (line * 10)) * 4], 20);
    const Buffer<cl_uchar> to(2000);
    run(program, "boxes", {.global = {37}, .local = {37}}, Buffer<cl_uchar>(from), to,
        cl_ulong{bytes});
    EXPECT_EQ(to.read(), expected) << bytes;
  }
}

TEST(AddressSpaces, OfGenericPointers) {
  const Program program = build(R"(
    global int variable = 4;
    typedef struct { int value; } Box;

    // Digits for the value as read through each space, and for the fence.
    int probe(int *p) {
      global int *g = to_global(p);
      const local int *l = to_local((const int *)p);
      private int *own = to_private(p);
      return (g ? *g : 0) * 1000 + (l ? *l : 0) * 100 + (own ? *own : 0) * 10 + get_fence(p);
    }
    kernel void spaces(global int *out, global int *buffer, local int *argument, Box box) {
      local int shared;
      int own = 3;
      shared = 2;
      *argument = 5;
      barrier(CLK_LOCAL_MEM_FENCE);
      int *pointers[] = {buffer, &shared, &own, &variable, argument, &box.value, 0};
      const int id = get_global_id(0);
      out[id * 4] = probe(pointers[id % 7]);
      out[id * 4 + 1] = probe(buffer);
      out[id * 4 + 2] = probe(&shared);
      out[id * 4 + 3] = probe(&own);
    })",
                                version3);
  const Buffer<int> out(35 * 4);
  run(program, "spaces", {.global = {35}, .local = {35}}, out, Buffer<int>({1}), Local{4}, 6);
  const std::array digits{1002, 201, 32, 4002, 501, 62, 2};
  std::vector<int> expected;
  for (size_t id = 0; id < 35; ++id)
    expected.insert(expected.end(), {digits[id % 7], digits[0], digits[1], digits[2]});
  EXPECT_EQ(out.read(), expected);
}

} // namespace
} // namespace harness
