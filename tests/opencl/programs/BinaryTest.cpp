#include "Programs.h"

#include "support/File.h"

using namespace harness;
using testing::HasSubstr;

namespace {

TEST(Binaries, LoadAsTheyWereBuilt) {
  const std::string binary = binaryOf(build(kernelGiving("VALUE"), "-DVALUE=9"));
  const Program program = build(loaded(binary));
  EXPECT_EQ(resultOf(program), 9);
  EXPECT_EQ(binaryOf(program), binary);
}

TEST(Binaries, AnyDamageIsRefused) {
  const std::string binary = binaryOf(build(kernelGiving("1")));
  for (size_t at = 1; at < binary.size(); at += at < 64 ? 1 : 37) {
    EXPECT_NE(refusalOf(binary.substr(0, at)), "");
    std::string changed = binary;
    changed[at] ^= 0x10;
    EXPECT_NE(refusalOf(changed), "");
  }
  EXPECT_THAT(refusalOf(binary.substr(0, binary.size() - 1)), HasSubstr("it ends early"));
  EXPECT_THAT(refusalOf(std::string(binary).replace(8, 1, "\x02")), HasSubstr("a newer Heddle"));
}

TEST(Binaries, ForeignOnesAreRefused) {
  for (const std::string &binary : {heddle::readFile("/proc/self/exe").substr(0, 4096),
                                    kernelGiving("1"), std::string("\x89HEDDLE\n")})
    EXPECT_THAT(refusalOf(binary), HasSubstr("not one of Heddle's OpenCL programs"));
}

} // namespace
