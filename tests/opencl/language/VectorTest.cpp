// Short vectors and halves, wherever a value can be.

#include "Checks.h"

using namespace harness;

namespace {

struct Shape {
  const char *element;
  const char *mask; ///< The signed integer of the same size.
  int width;
};

class Vectors : public testing::TestWithParam<Shape> {};

// Each operation on a vector is compared with the same on its elements.
TEST_P(Vectors, ActAsTheirElements) {
  const auto [element, mask, width] = GetParam();
  const std::string count = std::to_string(width);
  expectChecksHold(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define EACH(...) { bool all = true; for (int i = 0; i < N * one; ++i) all &= (__VA_ARGS__); CHECK(all); }
    typedef union { V whole; uchar bytes[sizeof(V)]; T parts[N]; } Punned;
    __attribute__((noinline)) V mixed(V a, V b, int turns) {
      while (turns-- > 0) { V c = a; a = b - c; b = c; }
      return a;
    }
    T mixedOne(T a, T b, int turns) {
      while (turns-- > 0) { T c = a; a = b - c; b = c; }
      return a;
    }
    kernel void test(CHECKS) {
      local V tile[24];
      CHECK(sizeof(V) == sizeof(T) * (N == 3 ? 4 : N) && __alignof__(V) == sizeof(V));
      V a = 0, b = 1;
      for (int i = 0; i < N * one; ++i) {
        a[(i + id) % N] = (T)((id * 7 + i * 3) % 23);
        b[i] = (T)((id + i * 5) % 11 + 1);
      }
      V sum = a * b + a / b, called = mixed(a, b, id % 4), chosen = a > b ? a : -b;
      M less = a < b;
      EACH(sum[i] == (T)(a[i] * b[i] + a[i] / b[i]))
      EACH(called[i] == mixedOne(a[i], b[i], id % 4))
      EACH(chosen[i] == (T)(a[i] > b[i] ? a[i] : -b[i]) && less[i] == -(a[i] < b[i]))
      V swapped = a;
      if (id % 3) swapped.s01 = b.s10;
      CHECK(swapped.s0 == (id % 3 ? b.s1 : a.s0) && swapped.s1 == (id % 3 ? b.s0 : a.s1));
      Punned punned = {a};
      punned.bytes[id % N * sizeof(T)] ^= 1;
      M bits = __builtin_astype(punned.whole, M) ^ __builtin_astype(a, M);
      EACH(bits[i] == (i == id % N))
      tile[get_local_id(0)] = a;
      V own[3] = {a, b, sum};
      barrier(CLK_LOCAL_MEM_FENCE);
      V kept = own[id % 3], next = tile[get_local_id(0) ^ 1];
      EACH(kept[i] == (id % 3 == 0 ? a[i] : id % 3 == 1 ? b[i] : sum[i]))
      EACH(next[(i + (id ^ 1)) % N] == (T)(((id ^ 1) * 7 + i * 3) % 23))
    })",
                   std::string("-DT=") + element + " -DN=" + count + " -DV=" + element + count +
                       " -DM=" + mask + count);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Vectors,
                         testing::Values(Shape{"char", "char", 3}, Shape{"uchar", "char", 16},
                                         Shape{"short", "short", 2}, Shape{"uint", "int", 8},
                                         Shape{"long", "long", 3}, Shape{"half", "short", 4},
                                         Shape{"float", "int", 3}, Shape{"double", "long", 16}),
                         [](const auto &info) {
                           return info.param.element + std::to_string(info.param.width);
                         });

TEST(Reinterpreting, KeepsTheBytesBetweenShapes) {
  expectChecksHold(R"(
    kernel void test(CHECKS) {
      uint4 words = (uint4)(0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c) + id * 0x01010101u;
      CHECK(as_uchar16(words)[id % 16] == id + id % 16);
      CHECK(as_ushort8(words).s5 == 0x0b0a + id * 0x0101);
      CHECK(as_ulong2(words).y >> 56 == 15 + id && as_uint3(words).z == words.z);
      CHECK(as_uint2(as_double(words.zw)).y == words.w && as_char3(words.y).z == 6 + id);
      ulong8 wide = as_ulong8((uint16)(words, words + 1, words.wzyx, words));
      CHECK(as_uint16(wide.s76543210).s6 == words.w && wide.odd.lo.y >> 32 == words.w + 1);
    })");
}

TEST(Halves, RoundAfterEachOperation) {
  expectChecksHold(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void test(CHECKS) {
      half big = 2048 * one, small = id;
      CHECK(big + small == 2048 + (id % 2 ? (id + 1) / 4 * 4 : id));
      CHECK(as_ushort((half)one / 3) == 0x3555 && isinf((float)(big * big)));
      half odd = 1 + one * 0x1p-10f;
      CHECK(odd * odd - 1 == 0x1p-9f);
      CHECK((half)(one + 0x1p-11 + id * 0x1p-40) == (id ? odd : 1));
      CHECK((double)-small == -id && (long)small == id && (half)(ulong)id == small);
      CHECK(as_ushort(as_half((ushort)id) * 2) == 2 * id);
    })");
}

TEST(Products, FuseAsThePragmaAndOptionsSay) {
  const std::string source = R"(
    float fused(float x) { return x * x - 1; }
    float apart(float x) {
      #pragma OPENCL FP_CONTRACT OFF
      return x * x - 1;
    }
    kernel void test(CHECKS) {
      float x = 1 + one * 0x1p-13f;
      CHECK(fused(x) == 0x1p-12f + FUSES * 0x1p-26f && apart(x * one) == 0x1p-12f);
      CHECK(one * 1e8f + id * 0.01f - one * 1e8f == 0);
    })";
  expectChecksHold(source, "-DFUSES=1");
  expectChecksHold(source, "-DFUSES=1 -cl-fast-relaxed-math");
  expectChecksHold(source, "-DFUSES=0 -cl-opt-disable");
}

TEST(Indices, HaveAll64Bits) {
  const Program program = build(R"(
    kernel void far(global ulong *out, constant int *table, ulong start) {
      size_t index = get_global_id(0);
      (out - start)[index] = index * 3 + (table - start)[index];
    })");
  const cl_ulong start = (1ULL << 32) - 5;
  std::vector<int> table(40);
  std::iota(table.begin(), table.end(), 0);
  const Buffer<cl_ulong> out(table.size());
  run(program, "far", {.global = {table.size()}, .offset = {start}}, out, Buffer<int>(table),
      start);
  const std::vector<cl_ulong> results = out.read();
  for (size_t index = 0; index < results.size(); ++index)
    EXPECT_EQ(results[index], (start * 3) + (index * 4));
}

} // namespace
