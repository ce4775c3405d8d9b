// heddle gen7 asm and disasm

#include "cli/gen7/Kernel.h"

#include "gen7/isa/Disassembler.h"
#include "support/Encoding.h"
#include "support/File.h"
#include "support/Text.h"
#include "support/UsageError.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace heddle::cli {
namespace {

std::string readInput(const std::string &file) {
  return readFile(file == "-" ? "/dev/stdin" : file);
}

void writeOutput(const std::string &file, std::string_view bytes) {
  if (file.empty() || file == "-")
    std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  else
    writeFile(file, bytes);
}

/// `{ 0x00600001, 0x20400021, 0x008d0000, 0x00000000 },` for each instruction.
std::string rowsOf(std::span<const std::byte> code) {
  std::string text;
  while (const auto encoded = gen7::Encoded::read(code)) {
    text += fmt::format("   {{ {:#010x} }},\n", fmt::join(encoded->used(), ", "));
    code = code.subspan(encoded->bytes());
  }
  return text;
}

} // namespace

gen7::Assembly assembleKernel(std::string_view text, const Gen7Request &request) {
  gen7::Assembly assembly = gen7::assemble(text, {request.file, request.advanced});
  if (request.isQuiet)
    return assembly;
  for (const auto &[place, message] : assembly.warnings)
    fmt::print(stderr, "{}: warning: {}\n", place.text(), message);
  return assembly;
}

std::optional<std::vector<std::byte>> machineCodeIn(std::string_view contents) {
  std::vector<std::byte> code;
  const auto append = [&](std::span<const std::byte> bytes) {
    code.insert(code.end(), bytes.begin(), bytes.end());
  };
  const auto isBinary = [](unsigned char c) { return c < '\t'; };
  if (contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff"))
    userError("the kernel's file is UTF-16; save it as UTF-8");
  if (std::ranges::any_of(contents, isBinary)) {
    append(std::as_bytes(std::span(contents)));
    return code;
  }
  for (const std::string &word : split(withoutByteOrderMark(contents), " \t\r\n{},")) {
    std::uint32_t value = 0;
    const char *const end = word.data() + word.size();
    if (word.size() != 10 || !word.starts_with("0x") ||
        std::from_chars(word.data() + 2, end, value, 16).ptr != end)
      return std::nullopt;
    append(std::as_bytes(std::span(&value, 1)));
  }
  return code;
}

void spareKernel(const Gen7Request &request, const std::string &output) {
  if (std::error_code missing; std::filesystem::is_regular_file(output, missing) &&
                               std::filesystem::equivalent(request.file, output, missing))
    usageError(fmt::format(
        "the output '{}' would replace the kernel that is read; give it another name", output));
}

void gen7AssembleCommand(const Gen7Request &request) {
  spareKernel(request, request.output);
  const std::vector<std::byte> code = assembleKernel(readInput(request.file), request).code;
  if (request.output.empty())
    writeOutput({}, rowsOf(code));
  else
    writeOutput(request.output, {reinterpret_cast<const char *>(code.data()), code.size()});
}

void gen7DisassembleCommand(const Gen7Request &request) {
  spareKernel(request, request.output);
  const auto code = machineCodeIn(readInput(request.file));
  if (!code)
    userError(fmt::format("'{}' is text, and not machine code", request.file));
  writeOutput(request.output, gen7::disassemble(*code));
}

} // namespace heddle::cli
