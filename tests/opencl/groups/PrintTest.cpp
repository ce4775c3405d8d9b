#include "Model.h"

#include <sstream>

namespace harness {
namespace {

using testing::ElementsAre;

/// `body` may leave results in `out`.
std::string printed(const std::string &body, const Range &range = {.global = {1}},
                    const Buffer<int> &out = Buffer<int>(1)) {
  const Program program = build(withHalf + "kernel void k(global int *out) {" + body + "}", "-w");
  testing::internal::CaptureStdout();
  const cl_int error = enqueue(queue(), kernelOf(program, "k", out), range);
  clFinish(queue());
  const std::string text = testing::internal::GetCapturedStdout();
  check(error);
  return text;
}

TEST(Print, Scalars) {
  EXPECT_EQ(printed(R"(
    printf("plain 100%%\n");
    printf("%d %i %u %#o %#X %c|%5d|%-5d|%+05d\n", -1, 2, -1, 8, 255, 'x', 1, 2, 3);
    printf("%hhd %hhu %hd %hx %ld %lu\n", 255, (char)-1, 65535, (short)-1, -(1L << 40), ~0UL);
    printf("%f %.2e %g %a %G %F\n", 0.5f, 1234.0, 1e-5f, 1.0f, (half)0.25f, -INFINITY);
    printf("[%s|%6s|%-4.2s]%s\n", "one", "two", "three", "");
    printf("%d %ld %lu %zu %*d\n", get_global_size(0), -3, 4000000000U, sizeof(int), 3, 7);
  )"),
            "plain 100%\n"
            "-1 2 4294967295 010 0XFF x|    1|2    |+0003\n"
            "-1 255 -1 ffff -1099511627776 18446744073709551615\n"
            "0.500000 1.23e+03 1e-05 0x1p+0 0.25 -INF\n"
            "[one|   two|th  ]\n"
            "1 -3 4000000000 4   7\n");
}

TEST(Print, Vectors) {
  EXPECT_EQ(printed(R"(
    printf("%2.2v4hlf %v2lg %v3hg\n", (float4)(1, 2, 3, 4), (double2)(0.1, -2), (half3)(1, .5f, 3));
    printf("%#v4hhx %v2hhd %v3hd %v2hu\n", (uchar4)(250, 251, 0, 1), (char2)(-1, 5),
           (short3)(-300, 0, 300), (ushort2)(65535, 1));
    printf("%v2hld %3v2hlu %v2ld %v2lx %d\n", (int2)(-1, 1), (uint2)(~0U, 1), (long2)(-1, 1L << 40),
           (ulong2)(~0UL, 10), 9);
    printf("%v2f %v2d %v2u\n", (float2)(1, 2), (long2)(-1L << 40, 1), (uchar2)(255, 0));
    const int16 wide = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    printf("%v16hlx %v16hlX %v8hlo %s\n", wide, wide, wide.hi, "end");
  )"),
            "1.00,2.00,3.00,4.00 0.1,-2 1,0.5,3\n"
            "0xfa,0xfb,0,0x1 -1,5 -300,0,300 65535,1\n"
            "-1,1 4294967295,  1 -1,1099511627776 ffffffffffffffff,a 9\n"
            "1.000000,2.000000 -1099511627776,1 255,0\n"
            "0,1,2,3,4,5,6,7,8,9,a,b,c,d,e,f 0,1,2,3,4,5,6,7,8,9,A,B,C,D,E,F "
            "10,11,12,13,14,15,16,17 end\n");
}

TEST(Print, ConversionsWithoutASuitableArgumentStand) {
  const Buffer<int> out(6);
  EXPECT_EQ(printed(R"(
    out[0] = printf("%d|", 1, 2) + 10;
    out[1] = printf("%d %s %d|", 1, 2, 3);
    out[2] = printf("%f %d %d|", 1, 2.0f);
    out[3] = printf("%v4hld %d %v2hlf %d|", (int2)1, (int2)2, 1.0f, 4);
    out[4] = printf("%n%q %", out);
    out[5] = printf((constant char *)0);
  )",
                    {.global = {1}}, out),
            "1|1 %s 3|%f %d %d|%v4hld %d %v2hlf 4|%n%q %");
  EXPECT_THAT(out.read(), ElementsAre(10, -1, -1, -1, -1, -1));
}

TEST(Print, ManyArgumentsAndPointers) {
  std::string format;
  std::string arguments;
  std::string expected;
  for (int index = 0; index < 100; ++index) {
    format += "%d ";
    arguments += fmt::format(", {}", index);
    expected += fmt::format("{} ", index);
  }
  EXPECT_EQ(printed(fmt::format(R"(printf("{}"{}); printf("%p", (global void *)0x1230);)", format,
                                arguments)),
            expected + "0x1230");
}

TEST(Print, EachWorkItemWritesWholeLines) {
  std::istringstream text(printed(R"(
    const int id = get_global_id(0);
    constant char *format = id % 2 ? "odd %d %v2hlg\n" : "even %d %v2hlg\n";
    if (id % 3 != 0)
      printf(format, id, (float2)(id, 0.5f));
  )",
                                  {.global = {140}, .local = {35}}));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);)
    lines.push_back(line);
  std::vector<std::string> expected;
  for (int id = 0; id < 140; ++id)
    if (id % 3 != 0)
      expected.push_back(fmt::format("{0} {1} {1},0.5", id % 2 != 0 ? "odd" : "even", id));
  std::ranges::sort(lines);
  std::ranges::sort(expected);
  EXPECT_EQ(lines, expected);
}

} // namespace
} // namespace harness
