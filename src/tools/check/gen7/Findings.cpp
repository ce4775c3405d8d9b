#include "tools/check/gen7/Findings.h"

#include "support/Text.h"
#include "support/Wording.h"
#include "tools/common/SourceFiles.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace heddle::check {
namespace {

using gen7::Access;
using gen7::Fault;

Kind kindOf(const Fault &fault, bool isInKernel) {
  switch (fault.kind) {
  case Fault::Kind::OutOfBounds:
    return Kind::OutOfBounds;
  case Fault::Kind::Misaligned:
    return Kind::Misaligned;
  case Fault::Kind::MissingState:
    return Kind::MissingState;
  case Fault::Kind::Barrier:
    return Kind::BarrierDivergence;
  case Fault::Kind::Hang:
    return Kind::Deadlock;
  default:
    return isInKernel ? Kind::InvalidInstruction : Kind::InvalidCommand;
  }
}

std::string adviceOn(Kind kind) {
  if (kind == Kind::BarrierDivergence)
    return "on this chip a thread that has ended does not count as arrived, so every thread of the "
           "group has to send the barrier's message, and then wait";
  return kind == Kind::Deadlock ? "look at what should end the loop" : "";
}

std::string_view roleOf(Access::Kind kind) {
  return std::array{"read", "write", "atomic"}[unsigned(kind)];
}

std::string objectOf(const Access &access) {
  if (access.path == Access::Path::Scratch)
    return "scratch space";
  if (access.path == Access::Path::SharedLocal)
    return "shared local memory";
  return access.surface == gen7::statelessIndex ? "stateless memory"
                                                : fmt::format("surface {}", access.surface);
}

/// A finding's texts are single lines.
std::string oneLine(std::string_view lines) {
  std::string text;
  for (const std::string &line : split(lines, "\n")) {
    if (!text.empty())
      text += text.ends_with(':') ? " " : "; ";
    text += line.substr(std::min(line.find_first_not_of(' '), line.size()));
  }
  return text;
}

bool noteIfUnsupported(const Fault &fault) {
  if (fault.kind == Fault::Kind::Unsupported)
    reporter().noteLimit(fmt::format("unsupported: {}", fault.what()));
  return fault.kind == Fault::Kind::Unsupported;
}

} // namespace

Gen7Findings::Gen7Findings(const gen7::Dispatch &dispatch, const gen7::Program &program)
    : kernel(kernelName(dispatch, program)), dispatch(dispatch), program(program),
      submission(dispatch.places == nullptr ? captureHostStack() : HostStack{}) {}

template <class Describe>
void Gen7Findings::count(Kind kind, std::uint32_t instruction, std::uint32_t other,
                         Describe describe) {
  const std::scoped_lock held(mutex);
  Reporter::Count *&known = counts[{kind, instruction, other}];
  if (known == nullptr) {
    Finding finding{.kind = kind, .kernel = kernel, .advice = adviceOn(kind)};
    describe(finding);
    if (!submission.empty())
      finding.context.push_back({.role = "launch", .hostStack = submission});
    known = &reporter().report(finding);
  }
  ++*known;
}

Location Gen7Findings::locate(std::string_view role, const Gen7Actor &actor, std::string detail) {
  if (!listing)
    listing.emplace(dispatch, program);
  const SourcePlace &place = listing->places[actor.instruction];
  const std::string text(LineReader(listing->disassembly).at(place.line));
  const auto [width, height, depth] = dispatch.groups;
  const GpuThread thread{{std::uint32_t(actor.group % width),
                          std::uint32_t(actor.group / width % height),
                          std::uint32_t(actor.group / width / height)},
                         {actor.thread * dispatch.simdWidth + actor.channel, 0, 0}};
  return {.role = std::string(role),
          .detail = std::move(detail),
          .frames = {{kernel, place.file, place.line, place.column, text}},
          .thread = thread};
}

void Gen7Findings::brokenRules(const Gen7Actor &actor, const std::vector<std::string> &rules) {
  count(Kind::InvalidInstruction, actor.instruction, 0, [&](Finding &finding) {
    finding.message = fmt::to_string(fmt::join(rules, "; "));
    finding.advice = "the manual forbids this, so the chip's result may not be the emulator's";
    finding.locations = {locate("use", actor)};
  });
}

void Gen7Findings::mistake(const Gen7Actor &actor, const Fault &fault) {
  if (noteIfUnsupported(fault))
    return;
  count(kindOf(fault, true), actor.instruction, 1, [&](Finding &finding) {
    finding.message = fault.what();
    finding.locations = {locate(fault.kind == Fault::Kind::Barrier ? "barrier" : "use", actor,
                                oneLine(fault.state))};
  });
}

void Gen7Findings::stopped(const Fault &fault) {
  if (!fault.site)
    return report(fault);
  const Fault::Site &site = *fault.site;
  mistake({site.group, *program.indexAt(site.offset), std::uint8_t(site.thread)}, fault);
}

void Gen7Findings::outside(const Gen7Actor &actor, const Access &access, unsigned lane) {
  count(Kind::OutOfBounds, actor.instruction, 0, [&](Finding &finding) {
    const bool isImage = access.path == Access::Path::Image;
    finding.object = objectOf(access);
    finding.message = fmt::format("{} outside {}", roleOf(access.kind), finding.object);
    if (!isImage) {
      finding.message += fmt::format(", which has {}", counted(access.memory.size(), "byte"));
      finding.offset = access.offsets[lane];
    }
    finding.advice =
        access.kind == Access::Kind::Read ? "the chip reads zeros there" : "the chip drops it";
    finding.advice += "; mask the channels past the end, or make the surface larger";
    finding.locations = {locate(
        roleOf(access.kind), actor,
        isImage
            ? ""
            : fmt::format("{} at offset {}", counted(access.bytes, "byte"), access.offsets[lane]))};
  });
}

void Gen7Findings::uninitialized(const Gen7Actor &actor, std::int64_t offset) {
  count(Kind::Uninitialized, actor.instruction, 0, [&](Finding &finding) {
    finding.object = "shared local memory";
    finding.message = "read of shared local memory that the group has not written";
    finding.advice = "it starts with what an earlier group left";
    finding.offset = offset;
    finding.locations = {locate("read", actor)};
  });
}

void Gen7Findings::race(const Gen7Touch &now, const Gen7Touch &earlier, const Access &access,
                        std::int64_t offset) {
  count(Kind::Race, now.actor.instruction, earlier.actor.instruction, [&](Finding &finding) {
    const bool isInGroup = now.actor.group == earlier.actor.group;
    std::string_view rival = "group";
    finding.advice = "nothing orders the groups of one dispatch; use atomics, or two dispatches";
    if (isInGroup && now.actor.thread == earlier.actor.thread) {
      rival = "channel";
      finding.advice = "only one of the message's values stays there; give each channel a place "
                       "of its own, or use atomics";
    } else if (isInGroup) {
      rival = "thread";
      finding.advice = "put a barrier between them: the gateway's message, and then wait";
    }
    finding.object = objectOf(access);
    finding.message = fmt::format("{} of {} races with another {}'s {}", roleOf(now.kind),
                                  finding.object, rival, roleOf(earlier.kind));
    finding.offset = offset;
    finding.locations = {locate(roleOf(now.kind), now.actor),
                         locate(roleOf(earlier.kind), earlier.actor)};
  });
}

void Gen7Findings::report(const Fault &fault) {
  if (noteIfUnsupported(fault))
    return;
  Finding finding{.kind = kindOf(fault, fault.site.has_value()), .message = fault.what()};
  const std::string heading = oneLine(fault.command.substr(0, fault.command.find('\n', 1)));
  finding.object =
      fault.site ? fault.site->instruction : heading.substr(heading.starts_with("at ") ? 3 : 0);
  finding.locations = {{.role = "call",
                        .detail = oneLine(fault.text().substr(finding.message.size())),
                        .hostStack = captureHostStack()}};
  ++reporter().report(finding);
}

} // namespace heddle::check
