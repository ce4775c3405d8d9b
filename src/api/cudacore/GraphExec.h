// An executable graph: a schedule that a program launches, and changes between launches.

#pragma once

#include "api/cudacore/Schedule.h"

#include <set>

namespace heddle::cuda {

class Stream;

/// Why an executable graph cannot take another graph's parameters.
struct Mismatch {
  cudaGraphExecUpdateResult reason;
  cudaGraphNode_t node = nullptr;
  cudaGraphNode_t from = nullptr; ///< With `node`, the edge that differs.
};

/// A change holds for later launches only. Nodes are named by the first graph's handles.
class GraphExec {
public:
  /// Calls that take a graph need the graph lock, and throw as Schedule's constructor does.
  GraphExec(Context &context, Graph &graph, std::uint64_t flags);
  GraphExec(const GraphExec &) = delete;
  GraphExec &operator=(const GraphExec &) = delete;
  ~GraphExec();

  [[nodiscard]] static std::shared_ptr<GraphExec> find(cudaGraphExec_t handle);

  /// It starts after the previous launch has ended, in whichever stream that was.
  void launch(Stream &stream);

  /// These two throw Mismatch, and then change nothing.
  void update(Graph &graph);
  void updateChild(cudaGraphNode_t node, const Graph &graph);
  /// A kernel keeps its attributes.
  void setWork(cudaGraphNode_t node, Work work);
  [[nodiscard]] bool isEnabled(cudaGraphNode_t node);
  void setEnabled(cudaGraphNode_t node, bool isEnabled);

  Context &context;
  const std::uintptr_t id = newId();
  const std::uint64_t flags;

private:
  /// The places of the steps and bodies that lead to a step, from the outside in.
  using Path = std::vector<std::uint32_t>;

  // The caller of these holds the lock.
  void survey();
  void survey(const Schedule &part, Path &path);
  void surveyMemory(const Work &work);
  /// The step, in a schedule that no launch in flight can see.
  [[nodiscard]] Schedule::Step &stepOf(cudaGraphNode_t node);
  /// Keeps what the last launch may use until it has ended.
  void releaseAfterLaunch();

  std::mutex mutex;
  Schedule schedule;
  std::shared_ptr<device::Event> lastEnd;
  std::optional<Detour> homeward; ///< For launches in other devices' streams.
  /// Its graph watches this, to know whether it has an executable.
  std::shared_ptr<const void> token = std::make_shared<char>();

  // What `survey` finds.
  std::unordered_map<cudaGraphNode_t, Path> paths;
  std::map<GraphMemory *, std::vector<BufferChange>> bufferChanges;
  std::set<const Context *> visited; ///< The devices whose memory it copies, fills or waits on.
  std::vector<std::shared_ptr<Condition>> conditions;
  std::vector<std::shared_ptr<UserObject>> userObjects;
};

using GraphExecTable = HandleTable<cudaGraphExec_t, GraphExec>;

} // namespace heddle::cuda
