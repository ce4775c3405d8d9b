// What a node of a graph does. Each kind is a value that has been checked, and owns its operands.

#pragma once

#include "api/cudacore/Event.h"
#include "api/cudacore/GraphMemory.h"
#include "api/cudacore/Launch.h"
#include "api/cudacore/MemoryOperation.h"

#include <any>
#include <variant>

namespace heddle::cuda {

struct EmptyWork {};

struct KernelWork {
  std::shared_ptr<Function> function;
  Configuration configuration;
  std::vector<std::byte> arguments;

  [[nodiscard]] device::Launch launch() const {
    return launchOf(*function, configuration, arguments);
  }
};

struct CopyWork {
  device::Copy copy;
  /// The structure of either API that the program gave, if any, for it to read back.
  std::any given{};
};

struct FillWork {
  void *destination = nullptr;
  std::vector<std::byte> pattern;
  device::Extent extent;
  device::Pitch pitch{};
};

struct HostWork {
  cudaHostFn_t function = nullptr;
  void *data = nullptr;

  void enqueue(device::Queue &queue) const {
    queue.call([*this](device::Status fault) {
      if (fault == device::Status::Success)
        function(data);
    });
  }
};

/// The node's one body is the child graph.
struct ChildWork {};

struct WaitWork {
  std::shared_ptr<Event> event;
};

struct RecordWork {
  std::shared_ptr<Event> event;
};

struct AllocationWork {
  std::shared_ptr<GraphBuffer> buffer;
  std::size_t bytes = 0;
  cudaMemPoolProps properties{};
  std::vector<cudaMemAccessDesc> access{};
};

struct FreeWork {
  std::shared_ptr<GraphBuffer> buffer;
};

struct MemoryWork {
  std::vector<MemoryOperation> operations;
  std::any given{}; ///< The driver API's array.
};

/// What a conditional handle names. The handle is `value`, which kernels write.
struct Condition {
  std::shared_ptr<std::uint32_t> value;
  std::optional<std::uint32_t> initialValue; ///< What each launch starts with.
  bool hasNode = false;
};

/// The node's bodies are the branches.
struct ConditionalWork {
  std::shared_ptr<Condition> condition;
  cudaGraphConditionalNodeType type = cudaGraphCondTypeIf;
};

/// A library's call. It shows as a kernel node, as it would on a GPU.
struct LibraryWork {
  const char *name = "";
  std::function<void(device::Queue &)> enqueue;
};

using Work =
    std::variant<EmptyWork, KernelWork, LibraryWork, CopyWork, FillWork, HostWork, ChildWork,
                 WaitWork, RecordWork, AllocationWork, FreeWork, MemoryWork, ConditionalWork>;

/// Only the driver API has a name for it.
inline constexpr auto memoryOperationsNodeType = static_cast<cudaGraphNodeType>(12);

[[nodiscard]] inline cudaGraphNodeType typeOf(const Work &work) {
  constexpr cudaGraphNodeType types[] = {
      cudaGraphNodeTypeEmpty,      cudaGraphNodeTypeKernel,    cudaGraphNodeTypeKernel,
      cudaGraphNodeTypeMemcpy,     cudaGraphNodeTypeMemset,    cudaGraphNodeTypeHost,
      cudaGraphNodeTypeGraph,      cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeEventRecord,
      cudaGraphNodeTypeMemAlloc,   cudaGraphNodeTypeMemFree,   memoryOperationsNodeType,
      cudaGraphNodeTypeConditional};
  static_assert(std::size(types) == std::variant_size_v<Work>);
  return types[work.index()];
}

/// New parameters leave a kernel's attributes as they were.
inline void keepAttributes(const Work &old, Work &fresh) {
  const auto *before = std::get_if<KernelWork>(&old);
  if (auto *after = std::get_if<KernelWork>(&fresh); before != nullptr && after != nullptr)
    after->configuration.attributes = before->configuration.attributes;
}

/// A visitor of a variant, made of one function for each alternative.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

} // namespace heddle::cuda
