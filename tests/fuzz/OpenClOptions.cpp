// Any text is read as options or refused as the user's error, and gives clang nothing but the
// options that OpenCL has.

#include "cc/OpenClCompiler.h"
#include "support/Error.h"

#include <algorithm>
#include <array>
#include <cstdlib>

using namespace heddle;

namespace {

bool isHarmless(const std::vector<std::string> &arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::string &word = arguments[index];
    if (word == "-default-function-attr")
      ++index;
    else if (std::ranges::none_of(
                 std::array{"-W", "-w", "-cl-", "-ffp-contract", "-debug-info-kind"},
                 [&](const char *start) { return word.starts_with(start); }))
      return false;
  }
  return true;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  for (const auto step : {opencl::Step::Compile, opencl::Step::Link}) {
    try {
      if (!isHarmless(
              opencl::BuildOptions::parse(std::string_view(data, size), step).compilerArguments))
        std::abort();
    } catch (const Error &error) {
      if (error.kind() != Error::Kind::User)
        std::abort();
    }
  }
  return 0;
}
