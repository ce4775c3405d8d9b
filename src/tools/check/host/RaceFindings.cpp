#include "tools/check/host/RaceFindings.h"

#include "tools/check/Reporter.h"

#include <fmt/core.h>

#include <algorithm>

namespace heddle::check {
namespace {

using enum Command::Kind;

const Command &commandOf(const Side &side) { return *side.record->command; }

bool isLeftOut(const Side &side) {
  return commandOf(side).kind == Launch && !reporter().selects(commandOf(side).name);
}

std::string_view verbOf(const Side &side) {
  switch (commandOf(side).kind) {
  case Allocation:
    return "allocates";
  case Free:
    return "frees";
  case Mapping:
    return side.access == Access::Read ? "lets the host read" : "lets the host write";
  default:
    constexpr std::array<std::string_view, 3> verbs{"reads", "writes", "atomically accesses"};
    return verbs.at(static_cast<std::size_t>(side.access));
  }
}

std::string clauseOn(const Side &other) {
  const Command &command = commandOf(other);
  if (command.kind == Allocation)
    return "after the allocation";
  if (command.kind == Free)
    return "before the free";
  return fmt::format("with {} that {} it", command.description(), verbOf(other));
}

std::string roleOf(const Side &side) {
  constexpr std::array roles{"read", "write", "atomic"};
  const Command::Kind kind = commandOf(side).kind;
  return kind == Allocation ? "allocated"
         : kind == Free     ? "freed"
                            : roles.at(static_cast<std::size_t>(side.access));
}

void addSide(Finding &finding, const Side &side, Address address) {
  const Command &command = commandOf(side);
  const Touch &touch = side.record->touch;
  Location &location = finding.locations.emplace_back(roleOf(side));
  if (command.kind != Allocation && command.kind != Free)
    location.detail = "by " + command.description();

  const std::size_t offset = address - touch.object->begin();
  const auto source = std::ranges::find_if(touch.sources, [&](const Footprint::Source &each) {
    return each.access == side.access && each.hull.begin <= offset && offset < each.hull.end &&
           each.frames != nullptr && !each.frames->empty();
  });
  if (source == touch.sources.end()) {
    location.hostStack = command.stack;
  } else {
    location.frames = *source->frames;
    finding.context.push_back({.role = "launch", .hostStack = command.stack});
  }
  if (command.kind == Launch && finding.kernel.empty())
    finding.kernel = command.name;
  if (finding.object.empty())
    finding.object = touch.name;
}

/// Starts a finding, and says what the bytes are part of.
std::string introduce(Finding &finding, const Tracked &object, std::string_view name,
                      Address address) {
  object.addTo(finding, address);
  std::erase_if(finding.context, [](const Location &place) { return place.role == "freed"; });
  const std::string what = name.empty() || !object.name.empty()
                               ? object.description()
                               : fmt::format("'{}', {}", name, object.description());
  return finding.offset ? fmt::format("offset {} of {}", *finding.offset, what) : what;
}

} // namespace

void reportRace(const Side &one, const Side &other, Address address, device::Api api) {
  if (isLeftOut(one) || isLeftOut(other))
    return;
  const auto isOfLifetime = [](const Side &side) {
    return commandOf(side).kind == Free || commandOf(side).kind == Allocation;
  };
  // The bug is in the use, or else in what the program queued last.
  const bool isOneFirst = isOfLifetime(one) != isOfLifetime(other)
                              ? isOfLifetime(other)
                              : commandOf(one).moment.queued > commandOf(other).moment.queued;
  const Side &first = isOneFirst ? one : other;
  const Side &second = isOneFirst ? other : one;
  const bool isFree = commandOf(second).kind == Free;

  Finding finding{.kind = isFree ? Kind::UseAfterFree : Kind::Race};
  const Touch &named = (first.record->touch.name.empty() ? second : first).record->touch;
  const std::string place = introduce(finding, *named.object, named.name, address);
  if (commandOf(second).kind == Allocation)
    finding.context.clear();
  addSide(finding, first, address);
  addSide(finding, second, address);
  finding.message =
      fmt::format("{} {} {}, and nothing orders that {}", commandOf(first).description(),
                  verbOf(first), place, clauseOn(second));
  if (commandOf(second).kind == Message)
    finding.advice = "complete the request first, as with MPI_Wait";
  else if (commandOf(first).kind == Message)
    finding.advice = "MPI knows nothing of streams: wait first, with cudaStreamSynchronize";
  else if (api == device::Api::Cuda)
    finding.advice = "put both in one stream, or make one stream wait for the other with "
                     "cudaEventRecord and cudaStreamWaitEvent";
  else if (api == device::Api::Vulkan)
    finding.advice = "put a vkCmdPipelineBarrier with both commands' stages between them, or "
                     "between queues a semaphore";
  else if (isFree)
    finding.advice = "wait for the command first, or free the memory with clEnqueueSVMFree";
  else
    finding.advice = "put both in one in-order queue, or put one's event in the other's wait list";
  ++reporter().report(finding);
}

void reportHostRace(const Side &command, Address address, bool hostWrites, HostStack stack,
                    device::Api api) {
  if (isLeftOut(command))
    return;
  Finding finding{.kind = Kind::Race};
  const Touch &touch = command.record->touch;
  const std::string place = introduce(finding, *touch.object, touch.name, address);
  finding.locations.push_back({.role = hostWrites ? "write" : "read",
                               .detail = "by the host",
                               .hostStack = std::move(stack)});
  addSide(finding, command, address);
  finding.message =
      fmt::format("the host {} {} without having waited for {}, which {} it",
                  hostWrites ? "writes" : "reads", touch.object->base != nullptr ? place : "memory",
                  commandOf(command).description(), verbOf(command));
  finding.advice = api == device::Api::Cuda
                       ? "wait first, with cudaDeviceSynchronize or cudaStreamSynchronize"
                   : api == device::Api::Vulkan
                       ? "wait first, with vkWaitForFences or vkQueueWaitIdle"
                       : "wait first, with clFinish or clWaitForEvents, or make the call blocking";
  ++reporter().report(finding);
}

} // namespace heddle::check
