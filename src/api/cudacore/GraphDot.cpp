// A graph in Graphviz's language. A node's bodies are clusters.

#include "api/cudacore/Graph.h"

#include "device/Demangle.h"

#include <fmt/format.h>

namespace heddle::cuda {
namespace {

// Flags that only the driver API names.
constexpr unsigned allocationDetails = 0x800;
constexpr unsigned freeDetails = 0x1000;
constexpr unsigned memoryOperationDetails = 0x2000;

struct Label {
  std::string title;
  unsigned flag = 0; ///< The one that asks for the details.
  std::string details{};
};

std::string textOf(const device::Extent &extent) {
  return fmt::format("{} bytes x {} x {}", extent.bytes, extent.rows, extent.slices);
}

Label labelOf(const Work &work) {
  return std::visit(
      Overloaded{
          [](const EmptyWork &) -> Label { return {"EMPTY"}; },
          [](const KernelWork &kernel) -> Label {
            const device::Launch launch = kernel.launch();
            return {"KERNEL\n" + device::demangle(kernel.function->description().name),
                    cudaGraphDebugDotFlagsKernelNodeParams,
                    fmt::format("<<<({}), ({}), {}>>>", fmt::join(launch.grid, ", "),
                                fmt::join(launch.block, ", "), launch.dynamicSharedBytes)};
          },
          [](const LibraryWork &call) -> Label { return {fmt::format("KERNEL\n{}", call.name)}; },
          [](const CopyWork &copy) -> Label {
            return {"MEMCPY", cudaGraphDebugDotFlagsMemcpyNodeParams,
                    fmt::format("{} from {} to {}", textOf(copy.copy.extent), copy.copy.source,
                                copy.copy.destination)};
          },
          [](const FillWork &fill) -> Label {
            return {"MEMSET", cudaGraphDebugDotFlagsMemsetNodeParams,
                    fmt::format("{} at {}", textOf(fill.extent), fill.destination)};
          },
          [](const HostWork &host) -> Label {
            return {"HOST", cudaGraphDebugDotFlagsHostNodeParams,
                    fmt::format("{}({})", reinterpret_cast<void *>(host.function), host.data)};
          },
          [](const ChildWork &) -> Label { return {"GRAPH"}; },
          [](const WaitWork &wait) -> Label {
            return {"EVENT_WAIT", cudaGraphDebugDotFlagsEventNodeParams,
                    fmt::format("event {:#x}", wait.event->id)};
          },
          [](const RecordWork &record) -> Label {
            return {"EVENT_RECORD", cudaGraphDebugDotFlagsEventNodeParams,
                    fmt::format("event {:#x}", record.event->id)};
          },
          [](const AllocationWork &allocation) -> Label {
            return {"MEM_ALLOC", allocationDetails,
                    fmt::format("{} bytes at {}", allocation.bytes,
                                fmt::ptr(allocation.buffer->base()))};
          },
          [](const FreeWork &free) -> Label {
            return {"MEM_FREE", freeDetails, fmt::format("{}", fmt::ptr(free.buffer->base()))};
          },
          [](const MemoryWork &memory) -> Label {
            return {"BATCH_MEM_OP", memoryOperationDetails,
                    fmt::format("{} operations", memory.operations.size())};
          },
          [](const ConditionalWork &conditional) -> Label {
            constexpr std::array names{"IF", "WHILE", "SWITCH"};
            return {"CONDITIONAL", cudaGraphDebugDotFlagsConditionalNodeParams,
                    names[conditional.type]};
          },
      },
      work);
}

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char character : text) {
    if (character == '\n' || character == '"' || character == '\\')
      result += '\\';
    result += character == '\n' ? 'n' : character;
  }
  return result + '"';
}

void write(std::string &dot, const Graph &graph, unsigned flags) {
  dot += fmt::format("subgraph cluster_{0} {{\nlabel=\"graph_{0}\";\n", graph.id);
  for (const auto &[id, node] : graph.nodes) {
    auto [text, flag, details] = labelOf(node.work);
    if ((flags & flag) != 0)
      text += '\n' + details;
    if ((flags & cudaGraphDebugDotFlagsHandles) != 0)
      text += fmt::format("\nnode {:#x}", id);
    for (const std::shared_ptr<Graph> &body : node.bodies) {
      text += fmt::format("\ngraph_{}", body->id);
      write(dot, *body, flags);
    }
    dot += fmt::format("node_{} [label={}];\n", id, quote(text));
    for (const Dependency &dependency : node.dependencies)
      dot += fmt::format("node_{} -> node_{};\n", dependency.node->id, id);
  }
  dot += "}\n";
}

} // namespace

std::string dotOf(const Graph &graph, unsigned flags) {
  std::string dot = "digraph dot {\nnode [shape=box];\n";
  write(dot, graph, (flags & cudaGraphDebugDotFlagsVerbose) != 0 ? ~0U : flags);
  return dot + "}\n";
}

} // namespace heddle::cuda
