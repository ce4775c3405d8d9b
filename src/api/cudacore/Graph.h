// Graphs as programs build them: nodes, and edges between them. GraphExec.h runs them.
//
// Graphs belong to no context, and one lock guards them all and every capture. Whoever uses or
// drops a Graph or a Node holds it.

#pragma once

#include "api/cudacore/UserObject.h"
#include "api/cudacore/Work.h"

#include <map>

namespace heddle::cuda {

class Graph;
class Node;

using GraphLock = std::unique_lock<std::mutex>;
[[nodiscard]] GraphLock lockGraphs();

struct Dependency {
  Node *node = nullptr;
  /// It may allow overlap, which never happens.
  cudaGraphEdgeData data{};
};

[[nodiscard]] inline bool isPlain(const cudaGraphEdgeData &data) {
  return data.type == cudaGraphDependencyTypeDefault && data.from_port == 0;
}

/// `data` may be null. Fails if a node is not `graph`'s, or comes twice.
[[nodiscard]] std::vector<Dependency> dependenciesOf(const Graph &graph,
                                                     const cudaGraphNode_t *nodes,
                                                     const cudaGraphEdgeData *data,
                                                     std::size_t count);

class Node {
public:
  Node(Graph &graph, std::uintptr_t id, Work work);
  Node(const Node &) = delete;
  Node &operator=(const Node &) = delete;
  ~Node();

  /// These fail with cudaErrorInvalidValue, as all that concern graphs do.
  [[nodiscard]] static Node &find(cudaGraphNode_t handle);
  template <typename Kind>
  [[nodiscard]] Kind &as() {
    return required(std::get_if<Kind>(&work));
  }
  [[nodiscard]] cudaGraphNode_t handle() const { return reinterpret_cast<cudaGraphNode_t>(id); }

  Graph &graph;
  const std::uintptr_t id;
  Work work;
  device::Device *device = nullptr; ///< That of the stream which it was captured in, if it was.
  std::vector<std::shared_ptr<Graph>> bodies;
  std::vector<Dependency> dependencies; ///< In the order in which they were added.
  std::vector<Dependency> dependents;
  /// An array that a query has handed to the program, and that has to stay where it is.
  std::any lent;
};

class Graph : public std::enable_shared_from_this<Graph> {
public:
  static constexpr unsigned maxNesting = 64;

  /// `parent` has the node whose body it is, or is null.
  explicit Graph(Graph *parent = nullptr);
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph();

  [[nodiscard]] static Graph &find(cudaGraph_t handle);
  [[nodiscard]] cudaGraph_t handle() const { return reinterpret_cast<cudaGraph_t>(id); }
  /// The program owns the graph from now on, and until `destroy`.
  [[nodiscard]] cudaGraph_t handOver();
  void destroy();
  [[nodiscard]] std::shared_ptr<Graph> clone(Graph *newParent = nullptr) const;

  /// For work that has no bodies and no buffer.
  Node &add(Work work, std::span<const Dependency> dependencies);
  Node &addChild(const Graph &child, std::span<const Dependency> dependencies);
  Node &addConditional(cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                       unsigned bodyCount, std::span<const Dependency> dependencies);
  /// Gives `work` a buffer: one that an earlier node frees, if there is one near.
  Node &addAllocation(GraphMemory &memory, AllocationWork work,
                      std::span<const Dependency> dependencies);
  Node &addFree(std::shared_ptr<GraphBuffer> buffer, std::span<const Dependency> dependencies);
  void remove(Node &node);

  void connect(Node &from, Node &to, const cudaGraphEdgeData &data);
  static void disconnect(Node &from, Node &to);
  [[nodiscard]] static const Dependency *findEdge(const Node &from, const Node &to);

  [[nodiscard]] cudaGraphConditionalHandle createCondition(std::optional<std::uint32_t> initial);

  /// Whether it has nodes that allocate, free or branch. Their addresses are in kernels'
  /// arguments, so it cannot be copied, and has one executable at a time.
  [[nodiscard]] bool isSingular() const { return hasMemoryNodes() || conditionalCount != 0; }
  [[nodiscard]] bool hasMemoryNodes() const { return memoryNodeCount != 0; }

  const std::uintptr_t id = newId();
  Graph *const parent;
  std::map<std::uintptr_t, Node> nodes; ///< By id, and so in the order in which they were made.
  std::map<cudaGraphConditionalHandle, std::shared_ptr<Condition>> conditions;
  std::map<std::shared_ptr<UserObject>, std::size_t> userObjects; ///< With their references.
  std::unordered_map<std::uintptr_t, std::uintptr_t> clones; ///< Nodes' ids, by their originals'.
  std::weak_ptr<const void> executable;
  unsigned captures = 0; ///< How many are adding to it or to its bodies.

private:
  const unsigned depth;
  bool isChild = false; ///< Its node is a child graph's, and not a conditional one.
  std::size_t memoryNodeCount = 0;
  std::size_t conditionalCount = 0;
  /// The node that last freed each buffer, unless another has allocated it since.
  std::unordered_map<const GraphBuffer *, const Node *> freedBy;
};

/// Writes the graph in Graphviz's language, with the details that `flags` ask for.
[[nodiscard]] std::string dotOf(const Graph &graph, unsigned flags);

} // namespace heddle::cuda
