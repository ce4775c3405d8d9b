// Draws go through the pipeline in waves. A large draw is several, and small draws share one.
//
//   assemble      this thread    primitives, and the vertices that they need
//   shade         a kernel       vertices; then another for a geometry shader
//   capture       this thread    transform feedback
//   bin           routines       clipping, culling and coverage, into spans by tile
//   shade         a kernel       fragments, tests and blending, a block for each tile
//
// This thread waits once for a wave, to learn its tiles. It assembles the next while they are
// shaded.

#include "graphics/Renderer.h"

#include "graphics/Binner.h"
#include "graphics/Capture.h"
#include "graphics/DrawReport.h"
#include "graphics/Jobs.h"
#include "graphics/Plans.h"
#include "graphics/Topology.h"
#include "graphics/Wave.h"
#include "graphics/raster/HiddenSpans.h"
#include "support/Error.h"
#include "support/Rounding.h"

#include <atomic>
#include <utility>

namespace heddle::graphics {
namespace {

constexpr std::uint32_t group = VertexLayout::group;

/// What a wave holds for each worker. It has room for one group of threads in any case.
constexpr std::size_t wordsPerWorker = std::size_t{192} << 10;
constexpr std::size_t primitivesPerWorker = 2048;
constexpr std::size_t partsPerWorker = 32;
constexpr std::size_t mostWorkers = 16;

bool writesMemory(const Draw &draw) {
  return std::ranges::any_of(
      std::array{draw.vertex.shader, draw.geometry.shader, draw.fragment.shader},
      [](const Shader *shader) { return shader != nullptr && shader->interface().writesMemory; });
}

/// SPIR-V for a fragment shader that does nothing.
shader::Source idleFragmentShader() {
  // clang-format off
  static constexpr auto words = std::to_array<std::uint32_t>({
      0x07230203, 0x10000, 0, 5, 0,
      0x20011, 1,                   //      OpCapability Shader
      0x3000e, 0, 1,                //      OpMemoryModel Logical GLSL450
      0x5000f, 4, 1, 0x6e69616d, 0, //      OpEntryPoint Fragment %1 "main"
      0x30010, 1, 7,                //      OpExecutionMode %1 OriginUpperLeft
      0x20013, 2,                   // %2 = OpTypeVoid
      0x30021, 3, 2,                // %3 = OpTypeFunction %2
      0x50036, 2, 1, 0, 3,          // %1 = OpFunction %2 None %3
      0x200f8, 4,                   // %4 = OpLabel
      0x100fd,                      //      OpReturn
      0x10038,                      //      OpFunctionEnd
  });
  // clang-format on
  return {.stage = shader::Stage::Fragment,
          .spirV = {reinterpret_cast<const char *>(words.data()), sizeof words}};
}

} // namespace

class Renderer::Pipeline {
public:
  explicit Pipeline(device::Device &device)
      : queue(device.createQueue()), device(device),
        workers(isWatched ? mostWorkers
                          : std::min<std::size_t>(device.properties().workers, mostWorkers)) {}

  void draw(const Draw &draw);
  void drawForTool(const Draw &draw);
  void finish();
  /// After a failure.
  void abandon() noexcept;

  const std::shared_ptr<device::Queue> queue;
  DrawCounts counts;
  /// Then waves have one size on every machine, so that the tool's counts and findings do too.
  const bool isWatched = DrawReport::isWanted();

private:
  [[nodiscard]] std::size_t roomFor(const Draw &draw, const VertexLayout &shaded,
                                    const VertexLayout &final) const;
  void describe(Part &part, const Draw &draw);
  void countGenerated(const Draw &draw, std::size_t primitives);
  Stage fragmentStageOf(const Draw &draw);

  void sendWave();
  void sendAlone(const Draw &draw, Part &part);
  void shadeVertices();
  StoredVertices shadePrimitives(const Draw &draw, Part &part);
  void shadeFragments();
  void dropHidden(std::span<Span *> tiles);

  void launch(device::Kernel &kernel, const void *job, std::size_t blocks, device::Shape block);
  void submit();
  void wait();

  device::Device &device;
  const std::size_t workers;
  std::optional<Shader> idleShader;
  std::optional<DrawReport> report;

  /// One is filled while the other's fragments are shaded.
  std::array<Wave, 2> waves;
  Wave *wave = waves.data();
  Assembler assembler;
  Binner binner;

  GeometryJob geometryJob{};
  VertexStore emitted;
  std::vector<std::uint32_t> emittedCounts;
  Primitives emittedPrimitives;

  std::vector<device::Work> work; ///< For the next batch.
  std::deque<const void *> jobs;  ///< Its launches' arguments.
  std::vector<std::shared_ptr<device::Batch>> inFlight;
};

void Renderer::Pipeline::draw(const Draw &draw) {
  const bool hasGeometry = draw.geometry.shader != nullptr;
  if (hasGeometry &&
      draw.geometry.shader->interface().verticesIn != cornersOf(draw.vertices.topology))
    userError("the geometry shader takes another kind of primitive than the draw gives");
  const VertexLayout finalLayout = finalLayoutOf(draw);
  const VertexLayout shadedLayout = hasGeometry ? cornerLayoutOf(draw) : finalLayout;
  const bool staysAlone = hasGeometry || !draw.captures.empty() || isStippled(draw.rasterization);
  // A wave shades all its vertices before any fragment, and its tiles in no order.
  const bool isSeenByOthers = writesMemory(draw);
  if (staysAlone || isSeenByOthers)
    sendWave();
  // The caller's own commands may write the indices.
  if (wave->used == 0 && inFlight.empty() && draw.vertices.indexBytes != 0)
    queue->finish();

  counts.vertices += std::uint64_t{draw.vertices.count} * draw.vertices.instances;
  assembler.begin(draw.vertices, shadedLayout, hasGeometry);
  while (assembler.hasMore()) {
    if (roomFor(draw, shadedLayout, finalLayout) < group)
      sendWave();
    const std::size_t room = std::max<std::size_t>(roomFor(draw, shadedLayout, finalLayout), group);
    Part &part = wave->addPart();
    assembler.next(part.assembly, room);
    part.shadedLayout = shadedLayout;
    part.finalLayout = finalLayout;
    describe(part, draw);
    if (staysAlone)
      sendAlone(draw, part);
    else if (assembler.hasMore())
      sendWave();
  }
  if (isSeenByOthers)
    finish();
}

void Renderer::Pipeline::drawForTool(const Draw &watched) {
  report.emplace(*queue, watched, counts);
  draw(watched);
  finish();
  report->end();
  report.reset();
}

/// How many of its primitives the wave can take, even if they share no vertex.
std::size_t Renderer::Pipeline::roomFor(const Draw &draw, const VertexLayout &shaded,
                                        const VertexLayout &final) const {
  const auto left = [&](std::size_t each, std::size_t used) {
    return (each * workers) - std::min(each * workers, used);
  };
  std::size_t words = 1 + (std::size_t{cornersOf(draw.vertices.topology)} * shaded.words);
  if (const Shader *shader = draw.geometry.shader)
    words += std::size_t{shader->interface().invocations} * shader->interface().maxVerticesOut *
             final.words;
  if (left(partsPerWorker, wave->used) == 0)
    return 0;
  return std::min(left(wordsPerWorker, wave->words) / words,
                  left(primitivesPerWorker, wave->primitives));
}

/// It has been assembled.
void Renderer::Pipeline::describe(Part &part, const Draw &draw) {
  const Assembly &assembly = part.assembly;
  if (report)
    report->fetch(assembly);
  part.firstWord = wave->words;
  wave->words += std::size_t{part.vertexGroups()} * group * part.shadedLayout.words;
  wave->primitives += assembly.primitives.size();
  counts.primitives += assembly.primitives.size();
  counts.verticesShaded += assembly.instances.size();
  if (draw.geometry.shader == nullptr)
    countGenerated(draw, assembly.primitives.size());

  part.vertexKernel = &kernelOf(draw.vertex, planVertices(draw, part.shadedLayout));
  part.vertexArguments.assign(draw.vertex.arguments.begin(), draw.vertex.arguments.end());
  prepare(part.vertexJob, draw);
  part.vertexJob.arguments = part.vertexArguments.data();
  part.vertexJob.vertexIndices = assembly.vertexIndices.data();
  part.vertexJob.instances = assembly.instances.data();
  part.vertexJob.count = assembly.instances.size();

  part.fragmentKernel = nullptr;
  if (!draw.rasterization.isEnabled)
    return;
  const Stage fragment = fragmentStageOf(draw);
  const FragmentPlan plan = planFragments(draw, part.finalLayout);
  part.fragmentKernel = &kernelOf(fragment, plan);
  // A tool is to see every fragment that a GPU would shade.
  part.mayDropHidden = !isWatched && isOpaque(plan, fragment.shader->interface());
  part.fragmentArguments.assign(draw.fragment.arguments.begin(), draw.fragment.arguments.end());
  part.fragmentJob = {};
  prepare(part.fragmentJob, draw);
  part.setting.emplace(draw, part.fragmentArguments.data());
}

void Renderer::Pipeline::countGenerated(const Draw &draw, std::size_t primitives) {
  counts.primitivesGenerated += primitives;
  counts.primitivesToCapture += draw.captures.empty() ? 0 : primitives;
  counts.primitivesClipped += draw.rasterization.isEnabled ? primitives : 0;
}

Stage Renderer::Pipeline::fragmentStageOf(const Draw &draw) {
  if (draw.fragment.shader != nullptr)
    return draw.fragment;
  if (!idleShader)
    idleShader.emplace(device, idleFragmentShader());
  return {&*idleShader};
}

void Renderer::Pipeline::sendWave() {
  if (wave->used == 0)
    return;
  shadeVertices();
  binner.clear();
  // A pass is numbered as its first part.
  std::size_t pass = 0;
  for (std::size_t index = 0; index < wave->used; ++index) {
    Part &part = wave->room[index];
    if (part.fragmentKernel == nullptr)
      continue;
    part.setting->place({part.vertexJob.outputs, &part.shadedLayout}, part.firstWord);
    part.fragmentJob.inputs = part.vertexJob.outputs - part.firstWord;
    const Part &first = wave->room[pass];
    if (part.fragmentKernel != first.fragmentKernel || part.fragmentJob != first.fragmentJob ||
        part.setting->targetWidth != first.setting->targetWidth)
      pass = index;
    binner.add(*part.setting, part.vertexGroups(), part.assembly.primitives, pass);
  }
  shadeFragments();
}

/// For a part whose vertices this thread must see.
void Renderer::Pipeline::sendAlone(const Draw &draw, Part &part) {
  const bool hasGeometry = draw.geometry.shader != nullptr;
  shadeVertices();
  const StoredVertices vertices = hasGeometry
                                      ? shadePrimitives(draw, part)
                                      : StoredVertices{part.vertexJob.outputs, &part.shadedLayout};
  const Primitives &primitives = hasGeometry ? emittedPrimitives : part.assembly.primitives;
  wait();
  if (!draw.captures.empty())
    counts.primitivesCaptured +=
        capture(lastInterfaceOf(draw), vertices, primitives, draw.captures);

  binner.clear();
  if (part.fragmentKernel != nullptr) {
    part.setting->place(vertices, 0);
    part.fragmentJob.inputs = vertices.words;
    binner.add(*part.setting,
               hasGeometry ? divideUp(geometryJob.count, group) *
                                 draw.geometry.shader->interface().maxVerticesOut
                           : part.vertexGroups(),
               primitives, 0);
  }
  shadeFragments();
}

void Renderer::Pipeline::shadeVertices() {
  std::uint32_t *store = wave->store.reserve(wave->words);
  std::vector<VertexGroup> &groups = wave->groups;
  groups.clear();
  for (Part &part : wave->parts()) {
    part.vertexJob.outputs = store + part.firstWord;
    for (std::uint32_t index = 0; index < part.vertexGroups(); ++index)
      groups.push_back({&part.vertexJob, index});
  }

  std::size_t first = 0;
  std::size_t end = 0;
  for (std::size_t index = 0; index < wave->used; ++index) {
    device::Kernel *kernel = wave->room[index].vertexKernel;
    end += wave->room[index].vertexGroups();
    if (index + 1 == wave->used || wave->room[index + 1].vertexKernel != kernel) {
      launch(*kernel, &groups[first], end - first, {group, 1, 1});
      first = end;
    }
  }
}

StoredVertices Renderer::Pipeline::shadePrimitives(const Draw &draw, Part &part) {
  const shader::Interface &interface = draw.geometry.shader->interface();
  const Primitives &primitives = part.assembly.primitives;
  // The last wave's fragments may still be reading what was emitted.
  wait();
  prepare(geometryJob, draw);
  geometryJob.count = primitives.size() * interface.invocations;
  const std::size_t blocks = divideUp(geometryJob.count, group);
  emittedCounts.resize(geometryJob.count);
  geometryJob.inputs = part.vertexJob.outputs;
  geometryJob.corners = primitives.vertices.data();
  geometryJob.ids = primitives.ids.data();
  geometryJob.outputs =
      emitted.reserve(blocks * group * interface.maxVerticesOut * part.finalLayout.words);
  geometryJob.emitted = emittedCounts.data();
  launch(kernelOf(draw.geometry, GeometryPlan{part.shadedLayout, part.finalLayout}), &geometryJob,
         blocks, {group, 1, 1});
  wait();

  const StoredVertices vertices{geometryJob.outputs, &part.finalLayout};
  assembleEmitted(interface, vertices, emittedCounts, draw.vertices.lastVertexProvokes,
                  emittedPrimitives);
  counts.geometryInvocations += geometryJob.count;
  counts.geometryPrimitives += emittedPrimitives.size();
  countGenerated(draw, emittedPrimitives.size());
  return vertices;
}

/// Ends the wave. Its last fragments are left in flight.
void Renderer::Pipeline::shadeFragments() {
  if (!binner.hasRound())
    wait();
  while (binner.hasRound()) {
    binner.addRound(work);
    wait();
    for (auto &[number, tiles, pixels] : binner.collect(counts)) {
      if (report)
        report->cover(tiles);
      Part &part = wave->room[number];
      if (part.mayDropHidden && pixels > tiles.size() * tileWidth * tileHeight)
        dropHidden(tiles);
      part.fragmentJob.tiles = tiles.data();
      part.fragmentJob.samplesPassed = &counts.samplesPassed;
      launch(*part.fragmentKernel, &part.fragmentJob, tiles.size(),
             {shader::stampWidth, shader::stampHeight, 1});
    }
    submit();
  }
  wave = &waves[wave == waves.data() ? 1 : 0];
  wave->clear();
}

void Renderer::Pipeline::dropHidden(std::span<Span *> tiles) {
  static constexpr std::size_t each = 16;
  const auto drop = [this, tiles](std::size_t piece) {
    std::uint64_t passed = 0;
    for (Span *&tile : tiles.subspan(piece * each) | std::views::take(each))
      passed += dropHiddenSpans(tile);
    std::atomic_ref(counts.samplesPassed).fetch_add(passed, std::memory_order_relaxed);
  };
  work.emplace_back(device::Routine{
      .name = "the rasteriser", .pieces = divideUp(tiles.size(), each), .run = drop});
}

void Renderer::Pipeline::launch(device::Kernel &kernel, const void *job, std::size_t blocks,
                                device::Shape block) {
  work.emplace_back(
      device::Launch{.kernel = &kernel,
                     .grid = {static_cast<std::uint32_t>(blocks), 1, 1},
                     .block = block,
                     .arguments = std::as_bytes(std::span(&jobs.emplace_back(job), 1))});
}

void Renderer::Pipeline::submit() {
  if (work.empty())
    return;
  inFlight.push_back(queue->submit(work, inFlight));
  work.clear();
  jobs.clear();
}

void Renderer::Pipeline::wait() {
  submit();
  if (!inFlight.empty())
    inFlight.back()->wait();
  for (const std::shared_ptr<device::Batch> &batch : inFlight)
    if (batch->outcome() != device::Status::Success)
      throw device::Failure(batch->outcome());
  inFlight.clear();
}

void Renderer::Pipeline::finish() {
  sendWave();
  wait();
}

void Renderer::Pipeline::abandon() noexcept {
  work.clear();
  jobs.clear();
  wave->clear();
  try {
    wait();
  } catch (const device::Failure &) {
    inFlight.clear(); // The first failure is the one to report.
  }
  report.reset();
}

Renderer::Renderer(device::Device &device) : pipeline(std::make_unique<Pipeline>(device)) {}

Renderer::~Renderer() { pipeline->abandon(); }

device::Queue &Renderer::queue() { return *pipeline->queue; }

void Renderer::draw(const Draw &draw) {
  try {
    if (pipeline->isWatched)
      pipeline->drawForTool(draw);
    else
      pipeline->draw(draw);
  } catch (...) {
    pipeline->abandon();
    throw;
  }
}

void Renderer::finish() {
  try {
    pipeline->finish();
  } catch (...) {
    pipeline->abandon();
    throw;
  }
}

const DrawCounts &Renderer::counts() const { return pipeline->counts; }

} // namespace heddle::graphics
