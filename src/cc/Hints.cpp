#include "cc/Hints.h"

#include "cc/Diagnostics.h"
#include "support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace heddle::cc {
namespace {

struct Library {
  std::string_view prefix; ///< Of its functions, in which a capital follows.
  std::string_view flag;
};

constexpr auto libraries = std::to_array<Library>({
    {"cublasLt", "-lcublasLt"},
    {"cublas", "-lcublas"},
    {"cufft", "-lcufft"},
    {"curand", "-lcurand"},
    {"nccl", "-lnccl"},
    {"nvJitLink", "-lnvJitLink"},
    {"nvrtc", "-lnvrtc"},
    {"cu", "-lcuda"},
});

struct Hint {
  std::string_view symptom;
  std::string_view cure;
};

constexpr std::string_view notCuda = "only a .cu file is CUDA; rename this one, or give -x cu";

constexpr auto hints = std::to_array<Hint>({
    {"kernel launch from __device__", "a launch from the device needs -rdc=true"},
    {"unknown type name '__global__'", notCuda},
    {"undeclared identifier 'threadIdx'", notCuda},
    {"-l:libomp.so.5", "OpenMP needs LLVM's runtime, which is in the package libomp-dev"},
    {"undefined symbol: main\n",
     "a program needs a `main`; `heddle compile` takes kernels that have none"},
});

/// What follows the words with which ld.lld or GNU's ld names one.
std::string_view undefinedSymbol(std::string_view line) {
  for (const std::string_view words : {"undefined symbol: ", "undefined reference to `"})
    if (const std::size_t at = line.find(words); at != std::string_view::npos)
      return line.substr(at + words.size());
  return {};
}

/// The flags of the toolkit's libraries whose functions a link has left undefined.
Words librariesCalled(std::string_view output) {
  Words flags;
  for (const std::string &line : split(output, "\n")) {
    const std::string_view symbol = undefinedSymbol(line);
    // Only a function of C++, and so of the program's own, is shown with its parameters.
    if (symbol.find('(') != std::string_view::npos)
      continue;
    const auto *library = std::ranges::find_if(libraries, [&](const Library &each) {
      return symbol.starts_with(each.prefix) && symbol.size() > each.prefix.size() &&
             std::isupper(static_cast<unsigned char>(symbol[each.prefix.size()]));
    });
    if (library != libraries.end() && std::ranges::count(flags, library->flag) == 0)
      flags.emplace_back(library->flag);
  }
  return flags;
}

} // namespace

std::string hintFor(const Words &command, std::string_view output) {
  const std::string text = withoutColours(output);
  Words forgotten = librariesCalled(text);
  std::erase_if(forgotten,
                [&](const std::string &flag) { return std::ranges::count(command, flag) != 0; });
  if (!forgotten.empty())
    return fmt::format("link with {}", fmt::join(forgotten, " "));
  for (const Hint &hint : hints)
    if (text.find(hint.symptom) != std::string::npos)
      return std::string(hint.cure);
  return {};
}

} // namespace heddle::cc
