#include "api/cudacore/Graph.h"

#include "api/cudacore/Context.h"
#include "device/DiscreteDevice.h"

#include <algorithm>
#include <unordered_set>

namespace heddle::cuda {
namespace {

constexpr unsigned maxSwitchBodies = 1U << 16;

/// Never destroyed, because exit handlers may use it.
struct Directory {
  std::mutex mutex;
  std::unordered_map<cudaGraph_t, Graph *> graphs;
  std::unordered_map<cudaGraphNode_t, Node *> nodes;
  std::unordered_map<cudaGraph_t, std::shared_ptr<Graph>> programsGraphs;
};

Directory &directory() {
  static auto *const instance = new Directory;
  return *instance;
}

void requireValid(const cudaGraphEdgeData &data, const Node &from) {
  require(data.type <= cudaGraphDependencyTypeProgrammatic && data.to_port == 0 &&
          data.from_port <= cudaGraphKernelNodePortLaunchCompletion &&
          std::ranges::all_of(data.reserved, [](unsigned char byte) { return byte == 0; }));
  require(isPlain(data) || typeOf(from.work) == cudaGraphNodeTypeKernel);
}

void eraseEdge(std::vector<Dependency> &edges, const Node &node) {
  std::erase_if(edges, [&](const Dependency &edge) { return edge.node == &node; });
}

/// The nearest of the nodes that `dependencies` follow for which `matches` is true. The search is
/// bounded, so that building a graph takes linear time.
const Node *findAncestor(std::span<const Dependency> dependencies, const auto &matches) {
  constexpr std::size_t maxVisits = 256;
  std::vector<const Node *> order;
  std::unordered_set<const Node *> seen;
  for (std::size_t next = 0; next < maxVisits; ++next) {
    for (const Dependency &dependency : dependencies)
      if (order.size() < maxVisits && seen.insert(dependency.node).second)
        order.push_back(dependency.node);
    if (next == order.size())
      break;
    if (matches(*order[next]))
      return order[next];
    dependencies = order[next]->dependencies;
  }
  return nullptr;
}

} // namespace

GraphLock lockGraphs() { return GraphLock(directory().mutex); }

std::vector<Dependency> dependenciesOf(const Graph &graph, const cudaGraphNode_t *nodes,
                                       const cudaGraphEdgeData *data, std::size_t count) {
  require(count == 0 || (nodes != nullptr && count <= graph.nodes.size()));
  std::vector<Dependency> dependencies;
  std::unordered_set<const Node *> seen;
  for (std::size_t index = 0; index < count; ++index) {
    Node &node = Node::find(nodes[index]);
    require(&node.graph == &graph && (count == 1 || seen.insert(&node).second));
    dependencies.push_back({&node, data != nullptr ? data[index] : cudaGraphEdgeData{}});
    requireValid(dependencies.back().data, node);
  }
  return dependencies;
}

Node::Node(Graph &graph, std::uintptr_t id, Work work)
    : graph(graph), id(id), work(std::move(work)) {
  directory().nodes.emplace(handle(), this);
}

Node::~Node() { directory().nodes.erase(handle()); }

Node &Node::find(cudaGraphNode_t handle) {
  const auto found = directory().nodes.find(handle);
  require(found != directory().nodes.end());
  return *found->second;
}

Graph::Graph(Graph *parent) : parent(parent), depth(parent != nullptr ? parent->depth + 1 : 0) {
  require(depth <= maxNesting, cudaErrorNotSupported);
  directory().graphs.emplace(handle(), this);
}

Graph::~Graph() { directory().graphs.erase(handle()); }

Graph &Graph::find(cudaGraph_t handle) {
  const auto found = directory().graphs.find(handle);
  require(found != directory().graphs.end());
  return *found->second;
}

cudaGraph_t Graph::handOver() {
  directory().programsGraphs.emplace(handle(), shared_from_this());
  return handle();
}

void Graph::destroy() {
  require(captures == 0, cudaErrorIllegalState);
  require(directory().programsGraphs.erase(handle()) != 0);
}

std::shared_ptr<Graph> Graph::clone(Graph *newParent) const {
  require(!isSingular(), cudaErrorNotSupported);
  auto copy = std::make_shared<Graph>(newParent);
  copy->isChild = newParent != nullptr;
  copy->userObjects = userObjects;
  for (const auto &[originalId, original] : nodes) {
    Node &node = copy->add(original.work, {});
    node.device = original.device;
    copy->clones.emplace(originalId, node.id);
    for (const std::shared_ptr<Graph> &body : original.bodies)
      node.bodies.push_back(body->clone(copy.get()));
  }
  const auto counterparts = [&](std::vector<Dependency> edges) {
    for (Dependency &edge : edges)
      edge.node = &copy->nodes.at(copy->clones.at(edge.node->id));
    return edges;
  };
  for (const auto &[originalId, original] : nodes) {
    Node &node = copy->nodes.at(copy->clones.at(originalId));
    node.dependencies = counterparts(original.dependencies);
    node.dependents = counterparts(original.dependents);
  }
  return copy;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the node takes it.
Node &Graph::add(Work work, std::span<const Dependency> dependencies) {
  const std::uintptr_t nodeId = newId();
  Node &node = nodes.try_emplace(nodes.end(), nodeId, *this, nodeId, std::move(work))->second;
  node.dependencies.assign(dependencies.begin(), dependencies.end());
  for (const Dependency &dependency : dependencies)
    dependency.node->dependents.push_back({&node, dependency.data});
  return node;
}

Node &Graph::addChild(const Graph &child, std::span<const Dependency> dependencies) {
  // The copy comes first, because the child may be this graph or hold it.
  auto body = child.clone(this);
  Node &node = add(ChildWork{}, dependencies);
  node.bodies.push_back(std::move(body));
  return node;
}

Node &Graph::addConditional(cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                            unsigned bodyCount, std::span<const Dependency> dependencies) {
  const unsigned maxBodies = type == cudaGraphCondTypeSwitch ? maxSwitchBodies
                             : type == cudaGraphCondTypeIf   ? 2
                                                             : 1;
  require(bodyCount != 0 && bodyCount <= maxBodies);
  require(!isChild, cudaErrorNotSupported);
  const Graph *owner = this;
  while (owner != nullptr && !owner->conditions.contains(handle))
    owner = owner->parent;
  const std::shared_ptr<Condition> &condition = required(owner).conditions.at(handle);
  require(!condition->hasNode);

  std::vector<std::shared_ptr<Graph>> bodies(bodyCount);
  for (std::shared_ptr<Graph> &body : bodies)
    body = std::make_shared<Graph>(this);
  Node &node = add(ConditionalWork{condition, type}, dependencies);
  node.bodies = std::move(bodies);
  condition->hasNode = true;
  ++conditionalCount;
  return node;
}

Node &Graph::addAllocation(GraphMemory &memory, AllocationWork work,
                           std::span<const Dependency> dependencies) {
  require(parent == nullptr, cudaErrorNotSupported);
  const Node *freeing = findAncestor(dependencies, [&](const Node &node) {
    const auto *free = std::get_if<FreeWork>(&node.work);
    return free != nullptr && free->buffer->owner == id && &free->buffer->home == &memory &&
           free->buffer->size() >= work.bytes && free->buffer->size() / 2 <= work.bytes &&
           freedBy.at(free->buffer.get()) == &node;
  });
  work.buffer =
      freeing != nullptr ? std::get<FreeWork>(freeing->work).buffer : memory.create(work.bytes);
  work.buffer->owner = id;
  work.buffer->isFreedByOwner = false;
  freedBy[work.buffer.get()] = nullptr;
  ++memoryNodeCount;
  return add(std::move(work), dependencies);
}

Node &Graph::addFree(std::shared_ptr<GraphBuffer> buffer,
                     std::span<const Dependency> dependencies) {
  require(parent == nullptr, cudaErrorNotSupported);
  require(buffer && !buffer->isFreedByOwner && freedBy[buffer.get()] == nullptr);
  buffer->isFreedByOwner = buffer->owner == id;
  ++memoryNodeCount;
  const Node *&freeing = freedBy[buffer.get()];
  Node &node = add(FreeWork{std::move(buffer)}, dependencies);
  freeing = &node;
  return node;
}

void Graph::remove(Node &node) {
  require(!hasMemoryNodes(), cudaErrorNotSupported);
  require(std::ranges::all_of(node.bodies, [](const auto &body) { return body->captures == 0; }),
          cudaErrorIllegalState);
  for (const Dependency &edge : node.dependencies)
    eraseEdge(edge.node->dependents, node);
  for (const Dependency &edge : node.dependents)
    eraseEdge(edge.node->dependencies, node);
  if (const auto *conditional = std::get_if<ConditionalWork>(&node.work)) {
    conditional->condition->hasNode = false;
    --conditionalCount;
  }
  nodes.erase(std::uintptr_t{node.id});
}

void Graph::connect(Node &from, Node &to, const cudaGraphEdgeData &data) {
  require(&from.graph == this && &to.graph == this && &from != &to &&
          findEdge(from, to) == nullptr);
  requireValid(data, from);
  to.dependencies.push_back({&from, data});
  from.dependents.push_back({&to, data});
}

void Graph::disconnect(Node &from, Node &to) {
  eraseEdge(to.dependencies, from);
  eraseEdge(from.dependents, to);
}

const Dependency *Graph::findEdge(const Node &from, const Node &to) {
  // One end of a wide fork or join has few edges.
  const bool isForwards = from.dependents.size() < to.dependencies.size();
  const std::vector<Dependency> &edges = isForwards ? from.dependents : to.dependencies;
  const auto found = std::ranges::find(edges, isForwards ? &to : &from, &Dependency::node);
  return found != edges.end() ? &*found : nullptr;
}

cudaGraphConditionalHandle Graph::createCondition(std::optional<std::uint32_t> initial) {
  auto value = std::make_shared<std::uint32_t>();
  if (device::DiscreteDevice *discrete = device::DiscreteDevice::of(Context::current().device))
    value = std::reinterpret_pointer_cast<std::uint32_t>(
        discrete->hold(sizeof *value, device::MemoryKind::Pinned));
  *value = 0;
  const auto condition = std::make_shared<Condition>(value, initial);
  const auto address = reinterpret_cast<std::uintptr_t>(value.get());
  conditions.emplace(address, condition);
  return address;
}

} // namespace heddle::cuda
