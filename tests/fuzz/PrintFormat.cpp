// Formats any text as a kernel's printf. Every argument is the address of a string, which is also a
// valid value for each of the other conversions.

#include "device/cpu/PrintFormat.h"
#include "module/PrintArguments.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace {

/// OpenCL's form. Each byte of `types` chooses an argument's kind, width and length.
void formatDescribedAs(const std::string &format, std::string_view types) {
  using namespace heddle::device::cpu;
  using heddle::print::Header;
  std::vector<std::uint64_t> words{reinterpret_cast<std::uintptr_t>(format.c_str())};
  for (const unsigned char type : types) {
    const Header header{static_cast<Header::Kind>(1 + (type % 3)),
                        static_cast<std::uint16_t>(8 << (type / 3 % 4)), 1U + (type / 16)};
    words.push_back(std::bit_cast<std::uint64_t>(header));
    words.insert(words.end(), header.elements, reinterpret_cast<std::uintptr_t>("text"));
  }
  words.push_back(0);

  std::string output;
  const bool isComplete = formatDescribed(output, words.data());
  if (output.size() > format.size() + words.size() * (maxPrintWidth + 513) ||
      (format.find('%') == std::string::npos && (!isComplete || output != format)))
    std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  using namespace heddle::device::cpu;
  const std::string text(reinterpret_cast<const char *>(data), size);
  const std::string format = text.substr(0, text.find('\0'));
  std::array<const char *, maxPrintArguments> arguments{};
  arguments.fill("text");

  std::string output;
  const int used = formatPrint(output, format.c_str(), arguments.data());
  const std::size_t longestValue = maxPrintWidth + 512;
  if (used > maxPrintArguments || output.size() > format.size() + used * longestValue)
    std::abort();
  if (format.find('%') == std::string::npos && output != format)
    std::abort();
  formatDescribedAs(format, std::string_view(text).substr(format.size(), 40));
  return 0;
}
