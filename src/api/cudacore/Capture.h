// Stream capture. While a stream captures, its queue is a Recorder, which turns each command into a
// node. So no asynchronous call needs code of its own to be captured, and what cannot be a node is
// refused in one place.

#pragma once

#include "api/cudacore/Graph.h"
#include "api/cudacore/Streams.h"

namespace heddle::cuda {

/// From cudaStreamBeginCapture to cudaStreamEndCapture. The graph lock guards it.
struct Capture {
  const std::uintptr_t id = newId();
  const std::thread::id thread = std::this_thread::get_id();
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::shared_ptr<Graph> graph;
  bool isInProgramsGraph = false;
  bool isInvalidated = false;
  std::vector<std::shared_ptr<Stream>> streams; ///< The first began it.

  /// Invalidates it, and fails with `error`.
  [[noreturn]] void refuse(cudaError_t error);
};

/// The nodes that the next one will depend on, as two arrays that a program may look at.
struct Frontier {
  std::vector<cudaGraphNode_t> nodes;
  std::vector<cudaGraphEdgeData> data;

  /// Passes over the nodes that it has.
  void add(const Frontier &other);
};

/// What an event stands for when it has been recorded in a capture.
struct CapturedPoint {
  std::weak_ptr<Capture> capture;
  Frontier frontier;
};

/// A stream makes one at its first capture, and keeps it. Calls take the graph lock.
class Recorder final : public device::Queue {
public:
  explicit Recorder(device::Device &device) : device(device) {}

  void add(Work work);
  /// `make` adds a node with the dependencies that it is given.
  void add(const std::function<Node &(Graph &, std::span<const Dependency>)> &make);
  [[noreturn]] void refuse(cudaError_t error = cudaErrorStreamCaptureUnsupported) const;

  void copy(const device::Copy &copy) override;
  void fill(const device::Fill &fill) override;
  void compute(const device::Routine &routine) override {
    add(LibraryWork{routine.name, [routine](device::Queue &queue) { queue.compute(routine); }});
  }

  /// A kernel's node needs its Function, so launches come through `add`.
  void launch(const device::Launch &) override { refuse(); }
  void call(std::function<void(device::Status)>) override { refuse(); }
  void repeat(std::function<std::shared_ptr<device::Event>()>) override { refuse(); }
  std::shared_ptr<device::Batch> submit(std::span<const device::Work>,
                                        std::span<const std::shared_ptr<device::Batch>>) override {
    refuse();
  }
  std::shared_ptr<device::Event> signal() override { refuse(); }
  void waitFor(const device::Event &) override { refuse(); }
  void waitFor(const Queue &) override { refuse(); }
  bool isIdle() const override { refuse(); }
  void finish() override { refuse(); }

  // Whoever uses the rest holds the graph lock.

  /// Fails unless the stream is in a capture that is still valid.
  [[nodiscard]] Capture &valid() const;

  std::shared_ptr<Capture> capture; ///< Null between captures.
  Frontier frontier;

private:
  device::Device &device;
};

// The caller of these three holds the graph lock.

/// With no `graph`, it makes one.
void beginCapture(const std::shared_ptr<Stream> &stream, cudaStreamCaptureMode mode, Graph *graph,
                  Frontier frontier);
[[nodiscard]] cudaGraph_t endCapture(Stream &stream);
/// Whether a stream that the context's legacy stream would wait for is capturing.
[[nodiscard]] bool isLegacyStreamBarred(const Context &context);

void recordEvent(Stream &stream, const std::shared_ptr<Event> &event, bool isExternal);
void waitForEvent(const std::shared_ptr<Stream> &stream, const std::shared_ptr<Event> &event,
                  bool isExternal);
/// Fails with cudaErrorCapturedEvent if that is where it was last recorded.
void requireNotCaptured(const Event &event);

cudaStreamCaptureMode exchangeCaptureMode(cudaStreamCaptureMode mode);

// These guard calls that captures forbid. Each invalidates the captures that it fails for, and
// costs nothing while there are none.

/// For a call that a graph would not repeat, as the captures' modes and this thread's say.
void requireUnsafeCallsAllowed();
/// For waiting for the whole context.
void requireNoCaptureIn(const Context &context);
void requireLegacyStreamAllowed(const Context &context);

/// Drops the captures that `stream` began, or with no stream, all of the context's.
void abandonCaptures(const Context &context, const Stream *stream);

} // namespace heddle::cuda
