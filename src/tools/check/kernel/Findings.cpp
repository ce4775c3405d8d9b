#include "tools/check/kernel/Findings.h"

#include "support/Settings.h"
#include "support/Wording.h"

#include <fmt/format.h>

namespace heddle::check {
namespace {

using probe::Site;
using Space = CheckedView::Space;

const char *roleOf(const Site &site) {
  if (site.has(Site::Atomic))
    return "atomic";
  return site.has(Site::Writes) ? "write" : "read";
}

const char *nounOf(const Site &site) {
  if (site.has(Site::Atomic))
    return site.has(Site::Writes) ? "atomic write" : "atomic read";
  return roleOf(site);
}

const char *memoryOf(const CheckedView *view, const probe::Root &root, bool isOpenCl) {
  if (view == nullptr && root.kind != probe::Root::Kind::Private)
    return "constant memory";
  if (view == nullptr || view->space == Space::Private)
    return isOpenCl ? "private memory" : "local memory";
  if (isOpenCl)
    return view->space == Space::Shared ? "local memory" : "global memory";
  if (view->space == Space::Shared)
    return root.kind == probe::Root::Kind::DynamicShared ? "dynamic shared memory"
                                                         : "shared memory";
  if (view->object && view->object->allocated.thread)
    return "the kernels' heap";
  switch (view->object ? view->object->kind : Object::Kind::Variable) {
  case Object::Kind::Pinned:
  case Object::Kind::Registered:
    return "the host's pinned memory";
  case Object::Kind::Managed:
    return "managed memory";
  case Object::Kind::Variable:
    return "static device memory";
  case Object::Kind::Pool:
  case Object::Kind::Part:
    return "a pool";
  case Object::Kind::Device:
    break;
  }
  return "global memory";
}

const char *memoryInShader(const CheckedView *view) {
  const Space space = view != nullptr ? view->space : Space::Private;
  return space == Space::Global   ? "a buffer"
         : space == Space::Shared ? "shared memory"
                                  : "a variable";
}

/// `distance` is 0 within a subgroup, 1 within a workgroup, and else 2.
const char *adviceInShader(const Site &one, const Site &other, unsigned distance,
                           Findings::Race race) {
  if (race == Findings::Race::Unreleased)
    return "put memoryBarrier() before the lock is released";
  if (race == Findings::Race::SameValue)
    return "let one invocation write it, or make the writes atomic";
  if (one.has(Site::Atomic) && other.has(Site::Atomic))
    return "give both atomics a scope that holds both invocations";
  if (distance < 2)
    return "put barrier() between the accesses, after memoryBarrierBuffer() for a buffer; give "
           "each "
           "invocation its own element; or make both atomic, as atomicAdd does";
  return "no barrier orders different workgroups: give each its own elements, make both accesses "
         "atomic, or split the dispatch in two";
}

const char *useOf(const Site &site) {
  switch (site.use) {
  case Site::Use::Branch:
    return "decides a branch";
  case Site::Use::Address:
    return "is used as an address";
  case Site::Use::Argument:
    return "is passed to a built-in function";
  case Site::Use::None:
    break;
  }
  return site.has(Site::Reads) ? "takes part in an atomic update" : "is stored to global memory";
}

const char *adviceOn(const Site &one, const Site &other, unsigned distance, Findings::Race race,
                     bool isOpenCl) {
  if (race == Findings::Race::Unreleased)
    return "put a fence, wide enough for both threads, before the lock is released";
  if (race == Findings::Race::SameValue)
    return "let one thread write it, or make the writes atomic";
  if (one.has(Site::Atomic) && other.has(Site::Atomic))
    return "give both atomics a scope that holds both threads";
  if (distance < 2 && isOpenCl)
    return "put a barrier whose flags name this memory between the accesses, give each work-item "
           "its own element, or make both atomic";
  if (distance == 0)
    return "a warp's lanes need not run in step: put __syncwarp() or a barrier between the "
           "accesses, give each thread its own element, or make both atomic";
  if (distance == 1)
    return "put a barrier between the accesses, give each thread its own element, or make both "
           "atomic";
  return "no barrier orders different blocks: give each its own elements, make both accesses "
         "atomic, split the kernel in two, or hand over through a flag or a lock, with device-wide "
         "fences on both sides";
}

} // namespace

void Findings::report(Kind kind, std::uint32_t site, std::uint32_t variant, std::uint64_t count,
                      const std::function<void(Finding &)> &describe) {
  if (isMuted)
    return;
  const Sites::Key key{static_cast<std::uint32_t>(kind), site, variant};
  if (lastCount == nullptr || key != lastKey)
    lastCount = sites.countOf(key);
  lastKey = key;
  if (lastCount == nullptr) {
    Finding finding{.kind = kind, .kernel = kernel};
    describe(finding);
    (finding.locations.empty() ? finding.locations : finding.context)
        .push_back(
            {.role = invocations != nullptr ? "draw" : "launch", .hostStack = setting.launchedAt});
    lastCount = &setting.reporter.report(finding);
    sites.remember(key, *lastCount);
  }
  lastCount->fetch_add(count, std::memory_order_relaxed);
}

GpuThread Findings::threadOf(unsigned index) const {
  const auto [width, height, depth] = context->blockSize;
  GpuThread thread{context->blockId,
                   {index % width, index / width % height, index / width / height}};
  for (unsigned axis = 0; axis < thread.block.size(); ++axis)
    thread.block[axis] += context->range.firstBlock[axis];
  return thread;
}

Location Findings::locate(std::string role, Presence presence, std::string detail) const {
  Location location{std::move(role), std::move(detail), sites.frames(sites[presence.site].frame)};
  if (invocations != nullptr)
    location.invocation = invocations->describe(presence.thread);
  else
    location.thread = threadOf(presence.thread);
  return location;
}

Location Findings::locate(const Spot &spot) const {
  return locate(roleOf(sites[spot.site]), {spot.site, spot.thread},
                fmt::format("{} at offset {}", counted(spot.bytes, "byte"),
                            static_cast<std::int64_t>(spot.offset)));
}

std::string Findings::accessAt(const Spot &spot) const {
  return fmt::format("{} of {}", nounOf(sites[spot.site]), counted(spot.bytes, "byte"));
}

std::string Findings::nameOf(const CheckedView *view, std::uint32_t root) const {
  if (root == 0 && view != nullptr)
    root = view->root;
  // An allocation has a name only if its API gave one, as Brook does, and then that says more.
  if (view != nullptr && view->object && view->object->kind == Object::Kind::Device &&
      !view->object->name.empty())
    return view->object->name;
  std::string name = sites.text(sites.roots()[root].name);
  return name.empty() && view != nullptr && view->object ? view->object->name : name;
}

std::string Findings::place(Finding &finding, const Spot &spot) const {
  const CheckedView *view = spot.view;
  const std::uint32_t index = sites[spot.site].object;
  const probe::Root &root = sites.roots()[index == 0 && view != nullptr ? view->root : index];
  finding.object = nameOf(view, index);
  finding.offset = static_cast<std::int64_t>(spot.offset);
  if (const Object *object = view != nullptr ? view->object.get() : nullptr) {
    if (object->isFreed && !object->freed.role.empty())
      finding.context.push_back(object->freed);
    if (!object->allocated.role.empty())
      finding.context.push_back(object->allocated);
  } else if (root.frame != 0) {
    finding.context.push_back({.role = "declared", .frames = sites.frames(root.frame)});
  }
  const char *memory = setting.isShader ? memoryInShader(view) : memoryOf(view, root, isRange());
  return fmt::format("{} ({} of {})",
                     finding.object.empty() ? "an object" : "'" + finding.object + "'",
                     counted(view != nullptr ? view->extent : root.size, "byte"), memory);
}

const char *Findings::adviceOnBounds(const Spot &spot) const {
  constexpr std::uint64_t bytesOfZinksStandIn = 4;
  if (sites.roots()[sites[spot.site].object].kind == probe::Root::Kind::DynamicShared)
    return "check the index, and the bytes of shared memory that the launch asks for";
  if (!setting.isShader)
    return "test the index against the size first; look for an off-by-one, a last block with spare "
           "threads, or a size in elements where bytes were meant";
  if (spot.view == nullptr || spot.view->space != Space::Global)
    return "test the index against the array's length first";
  if (!setting.isOpenGls)
    return "test the index against the length first, and check the range that the descriptor binds";
  if (spot.view->extent == bytesOfZinksStandIn)
    return "a block that no buffer was bound to has 4 bytes: bind one with glBindBufferBase";
  return "test the index against the length first, and check the size of the buffer that is bound "
         "to the block";
}

void Findings::outOfBounds(const Spot &spot) {
  report(Kind::OutOfBounds, spot.site, 0, 1, [&](Finding &finding) {
    const std::string object = place(finding, spot);
    finding.locations = {locate(spot)};
    if (setting.isShader && spot.view != nullptr && spot.view->space == Space::Global &&
        spot.view->extent == 0) {
      finding.message = fmt::format(
          "{} through {}, whose descriptor was never written, or has no bytes", accessAt(spot),
          finding.object.empty() ? "a binding" : "'" + finding.object + "'");
      finding.advice = "give it a buffer with vkUpdateDescriptorSets, and bind its set";
      return;
    }
    const bool isPool = spot.view != nullptr && spot.view->isPool();
    finding.message = fmt::format("{} at offset {} is {} {}", accessAt(spot), *finding.offset,
                                  isPool                ? "in no allocated part of"
                                  : *finding.offset < 0 ? "before the start of"
                                                        : "past the end of",
                                  object);
    finding.advice = adviceOnBounds(spot);
  });
}

void Findings::misaligned(const Spot &spot) {
  report(Kind::Misaligned, spot.site, 0, 1, [&](Finding &finding) {
    const std::string object = place(finding, spot);
    finding.message =
        fmt::format("{} at offset {} of {} needs an address that is a multiple of {}",
                    nounOf(sites[spot.site]), *finding.offset, object, sites[spot.site].alignment);
    finding.advice =
        setting.isShader
            ? "align the buffer's offset or address, or lower buffer_reference_align"
            : "a GPU faults here; pad or align the data before casting the pointer, or copy "
              "the bytes with memcpy";
    finding.locations = {locate(spot)};
  });
}

void Findings::useAfterFree(const Spot &spot) {
  report(Kind::UseAfterFree, spot.site, 0, 1, [&](Finding &finding) {
    finding.message =
        fmt::format("{} in {}, which has been freed", accessAt(spot), place(finding, spot));
    finding.advice = "free it only after its last use, and renew every copy of the pointer when it "
                     "is allocated again";
    finding.locations = {locate(spot)};
  });
}

void Findings::wrongDevice(const Spot &spot, const Trespass &trespass) {
  report(Kind::DevicePointer, spot.site, 0, 1, [&](Finding &finding) {
    finding.message = fmt::format("{} in {}", accessAt(spot), place(finding, spot));
    trespass.explain(finding);
    finding.locations = {locate(spot)};
  });
}

void Findings::strayAccess(const Spot &spot, bool isHosts) {
  report(isHosts ? Kind::HostPointer : Kind::OutOfBounds, spot.site, 1, 1, [&](Finding &finding) {
    constexpr std::uint64_t nearNull = 1 << 24;
    finding.object = nameOf(nullptr, sites[spot.site].object);
    finding.message =
        fmt::format("{}{} at {:#x}, which is {}", accessAt(spot),
                    finding.object.empty() ? "" : " through '" + finding.object + "'", spot.offset,
                    isHosts                  ? "the host's ordinary memory"
                    : spot.offset < nearNull ? "an offset from a null pointer"
                                             : "in no object");
    finding.advice = setting.isShader ? "check that the address came from vkGetBufferDeviceAddress"
                     : isHosts
                         ? "most GPUs cannot reach it; copy the data to device memory, or "
                           "allocate it as managed or pinned"
                         : "check that the pointer was set, and that its allocation succeeded";
    finding.locations = {
        locate(roleOf(sites[spot.site]), {spot.site, spot.thread}, counted(spot.bytes, "byte"))};
  });
}

void Findings::wrongFree(const Spot &spot) {
  const bool isSecond = spot.view->isFreed() && spot.offset == 0;
  report(isSecond ? Kind::UseAfterFree : Kind::OutOfBounds, spot.site, 0, 1, [&](Finding &finding) {
    if (spot.view->space == Space::None)
      finding.message = fmt::format("free of {:#x}, which is in no object", spot.offset);
    else if (isSecond)
      finding.message = "second free of " + place(finding, spot);
    else
      finding.message = fmt::format("free of offset {} in {}, which no kernel's malloc returned",
                                    spot.offset, place(finding, spot));
    finding.advice = "let one thread free each pointer that malloc gave, once";
    finding.locations = {locate("call", {spot.site, spot.thread})};
  });
}

void Findings::undefinedUse(Presence use, const Spot *origin) {
  const Site &site = sites[use.site];
  // All that one value goes on to spoil is one bug.
  const std::uint32_t cause = origin != nullptr   ? origin->site
                              : site.suspect != 0 ? site.suspect
                                                  : use.site;
  const std::uint32_t variant = origin != nullptr ? 0 : site.suspect != 0 ? 1 : 2;
  const auto describe = [&](Finding &finding) {
    std::string value = "a value that was never set";
    finding.advice = "give it a value on every path before it is used";
    if (origin != nullptr) {
      const std::string object = place(finding, *origin);
      value = fmt::format("what is read at offset {} of {} was never written, and", *finding.offset,
                          object);
      finding.locations = {locate(*origin)};
      finding.advice =
          origin->view->space == Space::Shared
              ? fmt::format("shared memory begins with no value: have the {} write all that it "
                            "will read, and then wait at a barrier",
                            nounOfBlock())
              : "an allocation begins with no value: fill it or copy to it first, and "
                "check that the copy covers all of it";
    } else if (invocations != nullptr &&
               sites.roots()[site.suspect].kind == probe::Root::Kind::Shuffle) {
      value = "a derivative or a shuffle reads an invocation that does not come to it, and what "
              "comes of that";
      finding.advice = "move it out of the branch or loop in which neighbouring invocations part";
    } else if (sites.roots()[site.suspect].kind == probe::Root::Kind::Shuffle) {
      value = "a shuffle reads a lane that takes no part in it, and what comes of that";
      finding.advice = "have every lane that is read come to the shuffle, or leave out what comes "
                       "from the others";
    } else if (site.suspect != 0) {
      const probe::Root &root = sites.roots()[site.suspect];
      finding.object = sites.text(root.name);
      value = (finding.object.empty() ? "a local variable" : "'" + finding.object + "'") +
              " has no value, and what comes of it";
      if (root.frame != 0)
        finding.context.push_back({.role = "declared", .frames = sites.frames(root.frame)});
    }
    finding.message = fmt::format("{} {}", value, useOf(site));
    if (origin == nullptr || origin->site != use.site)
      finding.locations.push_back(locate("use", use, fmt::format("it {}", useOf(site))));
  };
  static const bool isDebugged = Settings::fromEnvironment().debug;
  if (origin == nullptr || origin->view->ledger == nullptr || !origin->view->ledger->mayBeWritten ||
      isDebugged)
    return report(Kind::Uninitialized, cause, variant, 1, describe);
  auto &[finding, count] = heldBack[cause];
  if (count++ == 0)
    describe(finding = {.kind = Kind::Uninitialized, .kernel = kernel});
}

void Findings::settle() {
  for (const auto &[site, held] : std::exchange(heldBack, {}))
    if (!sites.hasRaced(site))
      report(Kind::Uninitialized, site, 0, held.second,
             [&](Finding &finding) { finding = held.first; });
}

void Findings::race(const Conflict &conflict, Race race) {
  const std::uint32_t later = record::siteOf(conflict.later);
  const std::uint32_t earlier = record::siteOf(conflict.earlier);
  const std::uint32_t variant = std::max(later, earlier) * 2 + (race == Race::SameValue ? 1 : 0);
  report(Kind::Race, std::min(later, earlier), variant, 1, [&](Finding &finding) {
    sites.noteRace(later);
    sites.noteRace(earlier);
    const auto spotOf = [&](Record access) {
      const std::uint32_t site = record::siteOf(access);
      return Spot{site, record::threadOf(access), conflict.view, conflict.offset,
                  sites[site].bytes};
    };
    const std::string object = place(finding, spotOf(conflict.later));
    for (const Record access : {conflict.earlier, conflict.later}) {
      Location &location = finding.locations.emplace_back(locate(spotOf(access)));
      const std::uint32_t block = layout.blockOf(access);
      if (invocations != nullptr) {
        location.invocation = invocations->log.describe(block, record::threadOf(access));
        continue;
      }
      const auto [width, height, depth] = context->gridSize;
      const auto [x, y, z] = context->range.firstBlock;
      location.thread->block = {static_cast<std::uint32_t>(x + block % width),
                                static_cast<std::uint32_t>(y + block / width % height),
                                static_cast<std::uint32_t>(z + block / width / height)};
    }
    // The same program gives the same report, whichever came first.
    std::array<const Site *, 2> pair{&sites[earlier], &sites[later]};
    if (std::pair(!pair[1]->has(Site::Writes), later) <
        std::pair(!pair[0]->has(Site::Writes), earlier)) {
      std::swap(pair[0], pair[1]);
      std::swap(finding.locations[0], finding.locations[1]);
    }

    const unsigned distance =
        layout.blockOf(conflict.earlier) != layout.blockOf(conflict.later) ? 2
        : (record::threadOf(conflict.earlier) ^ record::threadOf(conflict.later)) >= probe::lanes
            ? 1
            : 0;
    constexpr std::array<const char *, 3> parties{"two lanes of one warp", "two warps of one block",
                                                  "two blocks"};
    constexpr std::array<const char *, 3> partiesInShader{
        "two invocations of one subgroup", "two subgroups of one workgroup", "two workgroups"};
    const std::string accesses = race == Race::SameValue
                                     ? "writes of the same value"
                                     : fmt::format("{} and {}", nounOf(*pair[0]), nounOf(*pair[1]));
    finding.message = fmt::format("{} by {} at offset {} of {}, in no fixed order", accesses,
                                  invocations != nullptr
                                      ? invocations->log.pair()
                                      : (setting.isShader ? partiesInShader : parties)[distance],
                                  *finding.offset, object);
    finding.advice = invocations != nullptr
                         ? "a draw's invocations run in no set order, even at one pixel: give each "
                           "its own element, or make both accesses atomic"
                     : setting.isShader ? adviceInShader(*pair[0], *pair[1], distance, race)
                                        : adviceOn(*pair[0], *pair[1], distance, race, isRange());
  });
}

void Findings::differentBarriers(Presence one, Presence other) {
  if (other.site < one.site)
    std::swap(one, other);
  report(Kind::BarrierDivergence, one.site, other.site + 2, 1, [&](Finding &finding) {
    finding.message = fmt::format("threads of one {} wait at different barriers", nounOfBlock());
    finding.advice =
        fmt::format("move the barrier out of the branch or loop, so that the whole {} comes to "
                    "the same one as often",
                    nounOfBlock());
    finding.locations = {locate("barrier", one), locate("barrier", other)};
  });
}

void Findings::missedMeeting(Presence present, unsigned absent, unsigned count, LaneMask members) {
  report(Kind::BarrierDivergence, present.site, 0, count, [&](Finding &finding) {
    const auto [x, y, z] = threadOf(absent).thread;
    const std::string who = fmt::format("thread ({},{},{}){}", x, y, z,
                                        count > 1 ? fmt::format(" and {} more", count - 1) : "");
    if (members == 0) {
      finding.message = fmt::format("only part of the {} comes to this barrier: {} went past",
                                    nounOfBlock(), who);
      finding.advice =
          fmt::format("move the barrier out of the branch or loop, so that the whole {} comes "
                      "to it as often",
                      nounOfBlock());
    } else {
      finding.message =
          fmt::format("the member mask {:#010x} names lanes that do not come to this operation: {}",
                      members, who);
      finding.advice =
          setting.isShader
              ? "move it out of the branch"
              : "move it out of the branch, or take the mask from __ballot_sync() before "
                "the lanes part";
    }
    finding.locations = {locate("barrier", present)};
  });
}

void Findings::notAMember(Presence present, LaneMask members) {
  report(Kind::BarrierDivergence, present.site, 1, 1, [&](Finding &finding) {
    finding.message =
        fmt::format("lane {} comes to this operation, and is not in its member mask {:#010x}",
                    present.thread % probe::lanes, members);
    finding.advice = "the mask must name exactly the lanes that come";
    finding.locations = {locate("barrier", present)};
  });
}

void Findings::fault(Kind kind, const char *message, const char *advice) {
  const bool isExplained = lastKey[0] == static_cast<std::uint32_t>(kind) ||
                           lastKey[0] == static_cast<std::uint32_t>(Kind::HostPointer);
  if (!isExplained)
    report(kind, ~0U, 0, 1, [&](Finding &finding) {
      finding.message = message;
      finding.advice = advice;
    });
}

void Findings::deadlock(std::span<const Presence> waiting, bool spins) {
  report(Kind::Deadlock, waiting.front().site, 0, 1, [&](Finding &finding) {
    finding.message = spins ? "the kernel only waits in this loop, and nothing is left to end it"
                            : "every warp of the block waits at a barrier that cannot open";
    finding.advice = spins ? "look for a lock that is never released, a flag that is never set or "
                             "is not volatile, or a writer that waits at a barrier for the reader"
                           : "check each barrier's number, and how many threads it expects";
    for (const Presence presence : waiting)
      finding.locations.push_back(
          locate(sites[presence.site].event == probe::Event::Spin ? "wait" : "barrier", presence));
  });
}

} // namespace heddle::check
