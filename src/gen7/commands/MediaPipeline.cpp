// The media and GPGPU pipelines, which start threads from an interface descriptor. A thread gets a
// header in r0, then its constants from the CURBE, and then a media object's own data.

#include "gen7/commands/Streamer.h"
#include "gen7/shared/Plane.h"
#include "gen7/shared/Resources.h"
#include "support/Rounding.h"
#include "support/Wording.h"

#include <fmt/format.h>

namespace heddle::gen7 {
namespace {

using namespace layout;

constexpr unsigned registerBytes = sizeof(Register);
/// So many media objects in a row are one dispatch, at most.
constexpr std::size_t maxObjects = 4096;

std::span<const std::byte> loaded(Streamer &streamer, Words words, std::string_view what) {
  const std::uint32_t bytes = words[LoadCurbe::bytes];
  if (bytes % registerBytes != 0 || words[LoadCurbe::start] % registerBytes != 0)
    throw Fault(Fault::Kind::Misaligned,
                fmt::format("the start and the length of {} must be multiples of 32", what));
  if (bytes == 0)
    return {};
  return streamer.state.bases.dynamic.from(streamer.space, words[LoadCurbe::start], bytes, what)
      .first(bytes);
}

/// An interface descriptor, and the state around it.
class Launch {
public:
  Launch(Streamer &streamer, unsigned index, Pipeline pipeline)
      : streamer(streamer), frontEnd(frontEndOf(streamer.state)), index(index),
        descriptor(descriptorAt(streamer.state, index)),
        stage{descriptor[InterfaceDescriptor::bindingTable],
              descriptor[InterfaceDescriptor::samplers], frontEnd[FrontEnd::scratch],
              hasScratch() ? 1024 * frontEnd[FrontEnd::scratchKib] : 0,
              frontEnd[FrontEnd::scratchKib] - 1},
        resources(streamer.space, streamer.state.bases, stage) {
    dispatch.code = streamer.state.bases.instruction.from(
        streamer.space, descriptor[InterfaceDescriptor::kernel], 8, "the kernel");
    dispatch.singleProgramFlow = descriptor.has(InterfaceDescriptor::singleProgramFlow);
    dispatch.alternativeFloats = descriptor.has(InterfaceDescriptor::alternativeFloats);
    dispatch.rounding = descriptor[InterfaceDescriptor::rounding];
    if (hasScratch())
      dispatch.maxThreads = frontEnd[FrontEnd::maxThreads];
    dispatch.functions = &resources;
    checkMode(pipeline);
  }

  [[nodiscard]] unsigned constantRegisters() const {
    return descriptor[InterfaceDescriptor::curbeRegisters];
  }

  /// Of `threads` that each have constants of their own, and `extra` registers after them.
  void checkPayload(unsigned threads, std::size_t extra) const {
    if (1 + constantRegisters() + extra > registerCount)
      refuse(Fault::Kind::Malformed,
             fmt::format("a thread's payload is {} registers, and it has {}",
                         1 + constantRegisters() + extra, registerCount));
    const std::size_t needed =
        descriptor[InterfaceDescriptor::curbeOffset] + (threads * constantRegisters());
    if (constantRegisters() == 0)
      return;
    if (needed * registerBytes > streamer.state.curbe.size())
      streamer.warn(Fault::Kind::MissingState,
                    fmt::format("the threads read {} bytes of the CURBE, {} for each of {}, and "
                                "MEDIA_CURBE_LOAD has loaded {}",
                                needed * registerBytes, constantRegisters() * registerBytes,
                                threads, streamer.state.curbe.size()));
    else if (needed > frontEnd[FrontEnd::curbeRegisters])
      streamer.warn(Fault::Kind::MissingState,
                    fmt::format("the threads read {} of the CURBE, and MEDIA_VFE_STATE "
                                "has allocated {}",
                                counted(needed, "register"), frontEnd[FrontEnd::curbeRegisters]));
  }

  /// Writes what all threads have, and returns the registers after it.
  std::span<Register> fillPayload(ThreadStart &thread) const {
    Register &header = thread.registers[0] = {};
    header[2] = index << 4;
    stage.fillHeader(header, thread.slot);
    const std::span<const std::byte> curbe = streamer.state.curbe;
    const std::size_t first =
        descriptor[InterfaceDescriptor::curbeOffset] + (thread.thread * constantRegisters());
    for (unsigned row = 0; row < constantRegisters(); ++row)
      if ((first + row + 1) * registerBytes <= curbe.size())
        std::memcpy(&thread.registers[1 + row], &curbe[(first + row) * registerBytes],
                    registerBytes);
      else
        thread.registers[1 + row] = {};
    return thread.registers.subspan(1 + constantRegisters());
  }

  [[noreturn]] void refuse(Fault::Kind kind, std::string_view message) const {
    std::string fields = describeFields(layoutOf(LayoutId::InterfaceDescriptor), descriptor, 4);
    fields.pop_back();
    Fault fault(kind, std::string(message));
    fault.state = fmt::format("\n  interface descriptor {} is:\n{}", index, fields);
    throw Fault(std::move(fault));
  }

  Streamer &streamer;
  const Words frontEnd;
  const unsigned index;
  const Words descriptor;
  Dispatch dispatch;

private:
  /// The two pipelines share their hardware, so the threads are started all the same.
  void checkMode(Pipeline pipeline) const {
    const bool isGpgpu = pipeline == Pipeline::Gpgpu;
    if (streamer.state.pipeline() != pipeline)
      streamer.warn(Fault::Kind::MissingState,
                    fmt::format("the command belongs to the {} pipeline, and PIPELINE_SELECT has "
                                "selected another",
                                isGpgpu ? "GPGPU" : "media"));
    if (frontEnd.has(FrontEnd::gpgpuMode) != isGpgpu)
      streamer.warn(Fault::Kind::MissingState,
                    fmt::format("the command needs MEDIA_VFE_STATE's GPGPU mode, bit 2 of word 2, "
                                "to be {}",
                                isGpgpu ? "set" : "clear"));
  }

  static Words frontEndOf(const EngineState &state) {
    if (state.pipeline() == Pipeline::Graphics)
      throw Fault(
          Fault::Kind::MissingState,
          "the 3D pipeline is selected; the command needs a PIPELINE_SELECT of the media or "
          "the GPGPU pipeline before it");
    return state.require(LayoutId::FrontEnd);
  }

  static Words descriptorAt(const EngineState &state, unsigned index) {
    if (index >= state.descriptors.size())
      throw Fault(Fault::Kind::MissingState,
                  fmt::format("the command uses interface descriptor {}, and "
                              "MEDIA_INTERFACE_DESCRIPTOR_LOAD has loaded {}",
                              index, state.descriptors.size()));
    return {state.descriptors[index]};
  }

  [[nodiscard]] bool hasScratch() const {
    return frontEnd.at(FrontEnd::scratch.word) != 0 || streamer.state.bases.general.address != 0;
  }

  const StageState stage;
  StateResources resources;
};

struct ObjectData {
  std::uint32_t position; ///< On the scoreboard.
  std::vector<Register> registers;
};

/// The command's own words, and then those that it points at.
ObjectData dataOf(const Streamer &streamer, Words words) {
  ObjectData object{words.at(MediaObject::x.word), {}};
  const auto append = [&](std::span<const std::byte> bytes) {
    const std::size_t first = object.registers.size();
    object.registers.resize(first + divideUp(bytes.size(), registerBytes));
    std::ranges::copy(bytes, as_writable_bytes(std::span(object.registers).subspan(first)).begin());
  };
  append(as_bytes(words.all().subspan(MediaObject::list.word)));
  if (const std::uint32_t bytes = words[MediaObject::indirectBytes]; bytes != 0)
    append(streamer.state.bases.indirect
               .from(streamer.space, words[MediaObject::indirectStart], bytes, "the indirect data")
               .first(bytes));
  return object;
}

} // namespace

void loadCurbe(Streamer &streamer, Words words) {
  const std::span<const std::byte> bytes = loaded(streamer, words, "the CURBE's data");
  streamer.state.curbe.assign(bytes.begin(), bytes.end());
}

void loadDescriptors(Streamer &streamer, Words words) {
  const std::span<const std::byte> bytes = loaded(streamer, words, "the interface descriptors");
  auto &descriptors = streamer.state.descriptors;
  descriptors.resize(bytes.size() / sizeof descriptors[0]);
  std::ranges::copy(bytes, as_writable_bytes(std::span(descriptors)).begin());
}

void runWalker(Streamer &streamer, Words words) {
  Launch launch(streamer, words[Walker::descriptor], Pipeline::Gpgpu);
  Dispatch &dispatch = launch.dispatch;
  const unsigned threadsX = words[Walker::threadsX];
  const unsigned threadsY = words[Walker::threadsY];
  dispatch.threadsPerGroup = threadsX * threadsY * words[Walker::threadsZ];
  dispatch.simdWidth = 8 << words[Walker::simd];
  dispatch.hasBarrier = launch.descriptor.has(InterfaceDescriptor::barrier);
  dispatch.sharedLocalBytes = launch.descriptor[InterfaceDescriptor::sharedLocalPages] * pageBytes;
  if (dispatch.simdWidth > 32)
    throw Fault(Fault::Kind::Malformed, "the SIMD size is a reserved one");
  if (dispatch.threadsPerGroup > maxThreadsPerGroup)
    throw Fault(Fault::Kind::Malformed, fmt::format("a group has {} threads, and may have {}",
                                                    dispatch.threadsPerGroup, maxThreadsPerGroup));
  if (dispatch.sharedLocalBytes > maxSharedLocalBytes)
    launch.refuse(Fault::Kind::Malformed, "a group may have 16 pages of shared local memory");
  if (const unsigned expected = launch.descriptor[InterfaceDescriptor::threads];
      dispatch.hasBarrier && expected != dispatch.threadsPerGroup)
    launch.refuse(Fault::Kind::Barrier,
                  fmt::format("the barrier waits for {}, and a group has {}",
                              counted(expected, "thread"), dispatch.threadsPerGroup));
  launch.checkPayload(dispatch.threadsPerGroup, 0);

  Registers &registers = streamer.state.registers;
  std::array counts{words[Walker::groupsX], words[Walker::groupsY], words[Walker::groupsZ]};
  if (words.has(Walker::indirect))
    streamer.expectWritten({mmio::groupCounts, mmio::groupCounts + 4, mmio::groupCounts + 8},
                           "a count of groups");
  for (unsigned axis = 0; words.has(Walker::indirect) && axis < 3; ++axis)
    counts[axis] = registers.read(mmio::groupCounts + (4 * axis));
  const std::array first{words[Walker::firstX], words[Walker::firstY], words[Walker::firstZ]};
  if (first[0] >= counts[0] || first[1] >= counts[1] || first[2] >= counts[2])
    return;

  // The first group is where a walk resumes: later rows start at 0 again.
  dispatch.groups = counts;
  const std::uint64_t skipped =
      (((std::uint64_t{first[2]} * counts[1]) + first[1]) * counts[0]) + first[0];
  if (skipped != 0 && std::uint64_t{counts[0]} * counts[1] <= ~0U && dispatch.groupCount() <= ~0U)
    dispatch.groups = {static_cast<std::uint32_t>(dispatch.groupCount() - skipped), 1, 1};
  const std::uint32_t channels = ~0U >> (32 - dispatch.simdWidth);
  dispatch.start = [&](ThreadStart &thread) {
    launch.fillPayload(thread);
    const std::uint64_t group = skipped + thread.group;
    Register &header = thread.registers[0];
    header[1] = group % counts[0];
    header[6] = group / counts[0] % counts[1];
    header[7] = group / counts[0] / counts[1];
    thread.dispatchMask = channels;
    if (thread.thread % threadsX == threadsX - 1)
      thread.dispatchMask &= words[Walker::rightMask];
    if (thread.thread / threadsX % threadsY == threadsY - 1)
      thread.dispatchMask &= words[Walker::bottomMask];
  };
  streamer.dispatch(dispatch);

  // Only the last thread of a row is partial.
  const std::uint64_t rowChannels =
      ((threadsX - 1) * dispatch.simdWidth) + std::popcount(channels & words[Walker::rightMask]);
  registers.writePair(
      mmio::computeInvocations,
      registers.readPair(mmio::computeInvocations) +
          (dispatch.groupCount() * (dispatch.threadsPerGroup / threadsX) * rowChannels));
}

void runMediaObjects(Streamer &streamer, Words words) {
  Launch launch(streamer, words[MediaObject::descriptor], Pipeline::Media);
  if (words.has(MediaObject::hasChildren) || words.has(MediaObject::synchronized))
    throw Fault(Fault::Kind::Unsupported, "a media thread that spawns others");
  std::vector<ObjectData> objects{dataOf(streamer, words)};
  launch.checkPayload(1, objects[0].registers.size());

  // Objects of the same shape share the workers. Those on the scoreboard run one after another.
  const auto isAlike = [&](const Command &other) {
    return other.words.size() == words.size() &&
           std::ranges::equal(words.all().first(3), std::span(other.words).first(3));
  };
  for (Command next; !words.has(MediaObject::scoreboard) &&
                     !words.has(MediaObject::indirectBytes) && objects.size() < maxObjects &&
                     streamer.takeNext(next, isAlike);)
    objects.push_back(dataOf(streamer, Words(next.words)));

  launch.dispatch.groups[0] = objects.size();
  launch.dispatch.start = [&](ThreadStart &thread) {
    const ObjectData &object = objects[thread.group];
    std::ranges::copy(object.registers, launch.fillPayload(thread).begin());
    thread.registers[0][1] = object.position;
  };
  streamer.dispatch(launch.dispatch);
}

} // namespace heddle::gen7
