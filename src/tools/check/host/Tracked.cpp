#include "tools/check/host/Tracked.h"

#include "support/Wording.h"
#include "tools/check/Reporter.h"

#include <fmt/core.h>

namespace heddle::check {
namespace {

std::string_view nounOf(Object::Kind kind) {
  using enum Object::Kind;
  switch (kind) {
  case Device:
    return "a device allocation";
  case Pinned:
    return "a pinned allocation";
  case Managed:
    return "a managed allocation";
  case Registered:
    return "a registered range";
  case Variable:
    return "a variable";
  case Pool:
    return "a pool";
  case Part:
    break;
  }
  return "a pool's block";
}

bool isKnown(const Location &location) {
  return !location.frames.empty() || !location.hostStack.empty();
}

} // namespace

void Tracked::markFreed(Location where) {
  if (isFreed)
    return;
  freed = std::move(where);
  isFreed = true;
}

std::string Tracked::description() const {
  if (base == nullptr)
    return "the host's memory";
  if (!inApisWords.empty())
    return inApisWords;
  if (name.empty())
    return fmt::format("{} of {}", nounOf(kind), countOf(size));
  return fmt::format("'{}', {} of {}", name, nounOf(kind), countOf(size));
}

void Tracked::addTo(Finding &finding, Address address) const {
  finding.object = name;
  if (base != nullptr)
    finding.offset = static_cast<std::int64_t>(address - begin());
  if (isKnown(allocated))
    finding.context.push_back(allocated);
  if (isFreed && isKnown(freed))
    finding.context.push_back(freed);
}

Location hostLocation(std::string role, std::string detail) {
  return {.role = std::move(role), .detail = std::move(detail), .hostStack = captureHostStack()};
}

std::string countOf(std::size_t count, std::string_view noun) { return counted(count, noun); }

} // namespace heddle::check
