#include "api/cudacore/Capture.h"

#include "api/cudacore/Context.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace heddle::cuda {
namespace {

thread_local cudaStreamCaptureMode threadMode = cudaStreamCaptureModeGlobal;

/// The size of `underWay`, which can be read without the graph lock.
std::atomic<std::size_t> captureCount = 0;

std::vector<std::shared_ptr<Capture>> &underWay() {
  static auto *const captures = new std::vector<std::shared_ptr<Capture>>;
  return *captures;
}

void join(const std::shared_ptr<Capture> &capture, const std::shared_ptr<Stream> &stream,
          Frontier frontier) {
  if (!stream->ownRecorder)
    stream->ownRecorder = std::make_shared<Recorder>(stream->context.device);
  capture->streams.push_back(stream);
  stream->ownRecorder->capture = capture;
  stream->ownRecorder->frontier = std::move(frontier);
  stream->recorder = stream->ownRecorder.get();
}

/// Returns its streams to their queues.
void dissolve(Capture &capture) {
  for (const std::shared_ptr<Stream> &stream : capture.streams) {
    stream->recorder = nullptr;
    stream->ownRecorder->capture = nullptr;
  }
  for (Graph *graph = capture.graph.get(); graph != nullptr; graph = graph->parent)
    --graph->captures;
  capture.streams.clear();
  capture.graph = nullptr;
  std::erase_if(underWay(), [&](const auto &other) { return other.get() == &capture; });
  captureCount = underWay().size();
}

/// Whether the first stream has waited for all that the others have done.
bool isJoined(const Capture &capture) {
  if (capture.streams.size() == 1)
    return true;
  std::vector<cudaGraphNode_t> pending = capture.streams[0]->ownRecorder->frontier.nodes;
  std::unordered_set<cudaGraphNode_t> reached(pending.begin(), pending.end());
  const auto &nodes = capture.graph->nodes;
  while (!pending.empty()) {
    const auto found = nodes.find(reinterpret_cast<std::uintptr_t>(pending.back()));
    pending.pop_back();
    if (found != nodes.end())
      for (const Dependency &dependency : found->second.dependencies)
        if (reached.insert(dependency.node->handle()).second)
          pending.push_back(dependency.node->handle());
  }
  return std::ranges::all_of(capture.streams, [&](const std::shared_ptr<Stream> &stream) {
    return std::ranges::all_of(stream->ownRecorder->frontier.nodes,
                               [&](cudaGraphNode_t node) { return reached.contains(node); });
  });
}

bool barsLegacyStream(const Capture &capture, const Context &context) {
  return std::ranges::any_of(capture.streams, [&](const std::shared_ptr<Stream> &stream) {
    return &stream->context == &context && stream->kind == Stream::Kind::Blocking;
  });
}

void refuseIfAny(cudaError_t error, const auto &forbids) {
  if (captureCount == 0)
    return;
  const GraphLock lock = lockGraphs();
  bool isForbidden = false;
  for (const std::shared_ptr<Capture> &capture : underWay())
    if (forbids(*capture))
      isForbidden = capture->isInvalidated = true;
  require(!isForbidden, error);
}

} // namespace

void Capture::refuse(cudaError_t error) {
  const bool wasInvalidated = std::exchange(isInvalidated, true);
  throw Refusal{wasInvalidated ? cudaErrorStreamCaptureInvalidated : error};
}

void Frontier::add(const Frontier &other) {
  const std::unordered_set<cudaGraphNode_t> present(nodes.begin(), nodes.end());
  for (std::size_t index = 0; index < other.nodes.size(); ++index) {
    if (!present.contains(other.nodes[index])) {
      nodes.push_back(other.nodes[index]);
      data.push_back(other.data[index]);
    }
  }
}

Capture &Recorder::valid() const {
  require(capture != nullptr, cudaErrorIllegalState);
  require(!capture->isInvalidated, cudaErrorStreamCaptureInvalidated);
  return *capture;
}

void Recorder::add(Work work) {
  add([&](Graph &graph, std::span<const Dependency> dependencies) -> Node & {
    return graph.add(std::move(work), dependencies);
  });
}

void Recorder::add(const std::function<Node &(Graph &, std::span<const Dependency>)> &make) {
  const GraphLock lock = lockGraphs();
  Graph &graph = *valid().graph;
  Node &node = make(graph, dependenciesOf(graph, frontier.nodes.data(), frontier.data.data(),
                                          frontier.nodes.size()));
  node.device = &device;
  frontier.nodes.assign(1, node.handle());
  frontier.data.assign(1, {});
}

void Recorder::refuse(cudaError_t error) const {
  const GraphLock lock = lockGraphs();
  valid().refuse(error);
}

void Recorder::copy(const device::Copy &copy) {
  CopyWork work{copy};
  work.copy.captureSource = false; // Each launch reads it afresh.
  add(std::move(work));
}

void Recorder::fill(const device::Fill &fill) {
  add(FillWork{
      fill.destination, {fill.pattern.begin(), fill.pattern.end()}, fill.extent, fill.pitch});
}

void beginCapture(const std::shared_ptr<Stream> &stream, cudaStreamCaptureMode mode, Graph *graph,
                  Frontier frontier) {
  require(stream->kind != Stream::Kind::Legacy, cudaErrorStreamCaptureUnsupported);
  require(stream->recorder == nullptr, cudaErrorIllegalState);
  const auto capture = std::make_shared<Capture>();
  capture->mode = mode;
  capture->isInProgramsGraph = graph != nullptr;
  capture->graph = graph != nullptr ? graph->shared_from_this() : std::make_shared<Graph>();
  for (graph = capture->graph.get(); graph != nullptr; graph = graph->parent)
    ++graph->captures;
  underWay().push_back(capture);
  captureCount = underWay().size();
  join(capture, stream, std::move(frontier));
}

cudaGraph_t endCapture(Stream &stream) {
  require(stream.recorder != nullptr, cudaErrorIllegalState);
  const std::shared_ptr<Capture> capture = stream.ownRecorder->capture;
  if (capture->streams[0].get() != &stream)
    capture->refuse(cudaErrorStreamCaptureUnmatched);
  require(capture->mode == cudaStreamCaptureModeRelaxed ||
              capture->thread == std::this_thread::get_id(),
          cudaErrorStreamCaptureWrongThread);

  const bool wasJoined = isJoined(*capture);
  const std::shared_ptr<Graph> graph = capture->graph;
  dissolve(*capture);
  require(!capture->isInvalidated, cudaErrorStreamCaptureInvalidated);
  require(wasJoined, cudaErrorStreamCaptureUnjoined);
  return capture->isInProgramsGraph ? graph->handle() : graph->handOver();
}

bool isLegacyStreamBarred(const Context &context) {
  return std::ranges::any_of(
      underWay(), [&](const auto &capture) { return barsLegacyStream(*capture, context); });
}

void recordEvent(Stream &stream, const std::shared_ptr<Event> &event, bool isExternal) {
  Recorder *recorder = stream.recorder;
  if (recorder == nullptr) {
    require(!isExternal, cudaErrorIllegalState);
    event->record(stream.next());
  } else if (isExternal) {
    recorder->add(RecordWork{event});
  } else {
    const GraphLock lock = lockGraphs();
    std::ignore = recorder->valid();
    event->record(std::make_shared<CapturedPoint>(recorder->capture, recorder->frontier));
  }
}

void waitForEvent(const std::shared_ptr<Stream> &stream, const std::shared_ptr<Event> &event,
                  bool isExternal) {
  Recorder *recorder = stream->recorder;
  if (isExternal) {
    require(recorder != nullptr, cudaErrorIllegalState);
    return recorder->add(WaitWork{event});
  }
  const std::shared_ptr<const CapturedPoint> point = event->capturedPoint();
  if (!point) {
    if (recorder == nullptr)
      event->holdUp(stream->next());
    else if (event->wasRecorded())
      recorder->refuse(cudaErrorStreamCaptureIsolation);
    return;
  }

  const GraphLock lock = lockGraphs();
  const std::shared_ptr<Capture> capture = point->capture.lock();
  if (!capture) // It has ended, and none of its work has been queued by it.
    return;
  require(!capture->isInvalidated, cudaErrorStreamCaptureInvalidated);
  if (stream->kind == Stream::Kind::Legacy)
    capture->refuse(cudaErrorStreamCaptureImplicit);
  recorder = stream->recorder;
  if (recorder == nullptr)
    return join(capture, stream, point->frontier);
  if (recorder->capture != capture) {
    capture->isInvalidated = true;
    recorder->capture->refuse(cudaErrorStreamCaptureMerge);
  }
  recorder->frontier.add(point->frontier);
}

void requireNotCaptured(const Event &event) {
  const std::shared_ptr<const CapturedPoint> point = event.capturedPoint();
  if (!point)
    return;
  const GraphLock lock = lockGraphs();
  if (const std::shared_ptr<Capture> capture = point->capture.lock())
    capture->isInvalidated = true;
  throw Refusal{cudaErrorCapturedEvent};
}

cudaStreamCaptureMode exchangeCaptureMode(cudaStreamCaptureMode mode) {
  return std::exchange(threadMode, mode);
}

void requireUnsafeCallsAllowed() {
  if (threadMode == cudaStreamCaptureModeRelaxed)
    return;
  refuseIfAny(cudaErrorStreamCaptureUnsupported, [](const Capture &capture) {
    if (capture.thread == std::this_thread::get_id())
      return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal && threadMode == cudaStreamCaptureModeGlobal;
  });
}

void requireNoCaptureIn(const Context &context) {
  refuseIfAny(cudaErrorStreamCaptureUnsupported,
              [&](const Capture &capture) { return &capture.streams[0]->context == &context; });
}

void requireLegacyStreamAllowed(const Context &context) {
  refuseIfAny(cudaErrorStreamCaptureImplicit,
              [&](const Capture &capture) { return barsLegacyStream(capture, context); });
}

void abandonCaptures(const Context &context, const Stream *stream) {
  if (captureCount == 0)
    return;
  const GraphLock lock = lockGraphs();
  for (const std::shared_ptr<Capture> &capture : std::vector(underWay())) {
    const Stream &first = *capture->streams[0];
    if (&first.context == &context && (stream == nullptr || stream == &first))
      dissolve(*capture);
  }
}

} // namespace heddle::cuda
