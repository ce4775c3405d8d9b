#include "frontend/hlsl/Diagnostics.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

constexpr unsigned maxErrors = 20;
constexpr unsigned maxWarnings = 50;

} // namespace

std::uint32_t Diagnostics::addFile(const std::string &name) {
  const auto known = std::ranges::find(files, name);
  if (known != files.end())
    return known - files.begin();
  files.push_back(name);
  return files.size() - 1;
}

void Diagnostics::report(Location at, std::string_view kind, std::string_view message) {
  if (kind == "warning" && warnings == maxWarnings)
    return;
  const std::string place =
      at.line == 0 ? files[at.file] : SourcePlace{files[at.file], at.line, at.column}.text();
  std::string line = fmt::format("{}: {}: {}", place, kind, message);
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, '?');
  if (!seen.insert(line).second)
    return;
  log += line + '\n';
  ++(kind == "warning" ? warnings : kind == "error" ? errors : refusals);
  if (errors + refusals == maxErrors) {
    log += fmt::format("{}: note: stopping after {} errors\n", files[0], maxErrors);
    check();
  }
}

void Diagnostics::unsupported(Location at, std::string_view feature, std::string_view remedy) {
  report(at, "unsupported", fmt::format("{}; {}", feature, remedy));
  throw Abandoned();
}

void Diagnostics::stop(Location at, std::string_view message) {
  report(at, "error", message);
  throw Error(Error::Kind::User, log.substr(0, log.size() - 1));
}

void Diagnostics::check() const {
  if (errors + refusals > 0)
    throw Error(errors > 0 ? Error::Kind::User : Error::Kind::Unsupported,
                log.substr(0, log.size() - 1));
}

} // namespace heddle::hlsl
