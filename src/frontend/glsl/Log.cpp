#include "frontend/glsl/Log.h"

#include "frontend/glsl/Dialect.h"
#include "support/Encoding.h"
#include "support/File.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <ranges>
#include <utility>

namespace heddle::glsl {
namespace {

constexpr std::string_view droppedInitializer = "Ignoring initializer for uniform";

/// The first that is not ASCII in a line of `text`, outside the comments that end in that line.
std::string nameOfStrayCharacter(std::string_view text, unsigned line) {
  for (; line > 1 && text.find('\n') != std::string::npos; --line)
    text.remove_prefix(text.find('\n') + 1);
  std::string_view bytes = text.substr(0, text.find('\n'));
  while (!bytes.empty() && (bytes.front() & 0x80) == 0)
    bytes.remove_prefix(bytes.starts_with("/*") ? std::min(bytes.find("*/"), bytes.size()) : 1);
  if (bytes.empty())
    return "a character";

  const auto first = static_cast<unsigned char>(bytes.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > std::min<std::size_t>(bytes.size(), 4) ||
      !std::ranges::all_of(bytes.substr(1, length - 1), isContinuationByte))
    return fmt::format("the byte {:#04x}", first);
  std::uint32_t code = first & (0x7f >> length);
  for (const char byte : bytes.substr(1, length - 1))
    code = code << 6 | (byte & 0x3f);
  return fmt::format("the character U+{:04X}{}", code, code == 0xa0 ? ", a no-break space," : "");
}

/// Makes "'f' calls 'g'" of "f(f1; calling g(vf3;".
std::string describeCall(std::string_view line, std::size_t verb) {
  const auto nameIn = [](std::string_view symbol) {
    symbol = symbol.substr(0, symbol.find('('));
    return symbol.substr(symbol.rfind(' ') + 1);
  };
  return fmt::format("    '{}' calls '{}'", nameIn(line.substr(0, verb)),
                     nameIn(line.substr(verb)));
}

} // namespace

void Log::add(std::string_view messages) {
  for (const auto part : std::views::split(messages, '\n'))
    addLine({part.begin(), part.end()});
}

/// As in "ERROR: water.frag:12: 'x' : undeclared identifier".
void Log::addLine(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  const auto has = [&](std::string_view part) { return line.find(part) != std::string::npos; };
  dropsInitializers |= has(droppedInitializer);
  if (line.empty() || has(droppedInitializer) || has("compilation terminated") ||
      has("No code generated") || has("ignoring layout qualifier for uniform") ||
      has("must occur first in shader"))
    return;
  constexpr std::string_view needs = "requires SPIR-V 1.";
  if (const std::size_t place = line.find(needs); place != std::string::npos)
    std::from_chars(line.data() + place + needs.size(), line.data() + line.size(), neededMinor);

  const bool isError = line.starts_with("ERROR: ");
  if (!isError && !line.starts_with("WARNING: ")) {
    const std::size_t verb = line.find(" calling ");
    text += withSourceNames(verb == std::string::npos ? line : describeCall(line, verb)) + "\n";
    return;
  }
  line.remove_prefix(line.find(' ') + 1);
  std::string_view place = "heddle";
  unsigned lineNumber = 0;
  for (std::size_t colon = 0; (colon = line.find(':', colon)) != std::string::npos;) {
    unsigned number = 0;
    const char *first = line.data() + ++colon;
    const std::size_t end =
        std::from_chars(first, line.data() + line.size(), number).ptr - line.data();
    if (end == colon || !line.substr(end).starts_with(": "))
      continue;
    place = line.substr(0, end);
    lineNumber = number;
    line.remove_prefix(end + 2);
    if (isError && firstWrongLine == 0)
      firstWrongLine = number;
    break;
  }
  // glslang has this token for every byte that is not ASCII.
  if (line.starts_with("'\x80' :"))
    return addStrayCharacter(place, lineNumber);
  for (const auto &[stage, path] : filesOfStages)
    if (const std::string start = fmt::format("Linking {} stage: ", shader::nameOf(stage));
        line.starts_with(start)) {
      place = path;
      line.remove_prefix(start.size());
    }
  if (line.starts_with("Missing entry point"))
    line = "the shader has no function 'main'";
  else if (line.starts_with("Recursion detected"))
    line = "GLSL does not allow recursion:";
  if (line.starts_with("'' :"))
    line.remove_prefix(line.find_first_not_of("' :"));
  text += withSourceNames(fmt::format("{}: {}: {}\n", place, isError ? "error" : "warning", line));
}

void Log::addStrayCharacter(std::string_view place, unsigned line) {
  if (std::exchange(strayPlace, place) == place)
    return;
  const std::string file(place.substr(0, place.rfind(':')));
  const std::string code = textsOfFiles.contains(file) ? std::string(textsOfFiles[file])
                                                       : tryReadFile(file).value_or("");
  text += fmt::format("{}: error: {} is not ASCII, and may stand only in a comment\n", place,
                      nameOfStrayCharacter(code, line));
}

} // namespace heddle::glsl
