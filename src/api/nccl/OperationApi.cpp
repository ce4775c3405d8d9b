// The calls that move data, and their buffers.

#include "api/cudacore/Peers.h"
#include "api/nccl/Entry.h"
#include "api/nccl/Meeting.h"

#include <fmt/core.h>

#include <cstring>

using namespace heddle;
using namespace heddle::nccl;

namespace {

/// No buffer is as large, and no product of this with the ranks overflows.
constexpr std::size_t maxCount = SIZE_MAX / 8 / maxRanks;

ncclDataType_t checkedType(const ncclDataType_t &type) {
  const int number = cuda::valueOf(type);
  if (number < 0 || number >= ncclNumTypes)
    throw Problem{ncclInvalidArgument, fmt::format("{} is no data type", number)};
  return type;
}

/// On a GPU an overrun into this goes unnoticed, so working programs have them. The checker tells.
std::size_t paddingOf(const device::Allocation &allocation) {
  if (allocation.isVariable || allocation.kind == device::MemoryKind::Registered)
    return 0;
  return -allocation.size % device::Memory::alignment;
}

void requireBuffer(const cuda::Context &own, std::span<const std::byte> bytes, const char *role) {
  if (bytes.empty())
    return;
  const auto refuse = [&](std::string_view complaint) {
    throw Problem{ncclInvalidArgument, fmt::format("the {} {}", role, complaint)};
  };
  if (bytes.data() == nullptr)
    refuse("is null");
  const std::optional<cuda::Located> found = cuda::findMemory(bytes.data());
  const std::size_t room = found ? found->base + found->size - bytes.data() : 0;
  // Mappings may lie end to end.
  if (found && (found->isMapped || bytes.size() <= room + paddingOf(*found)))
    return;
  if (!found && !cuda::isReserved(bytes.data())) {
    if (!own.device.properties().reachesHostMemory)
      refuse("is the host's pageable memory");
    return;
  }
  if (device::Witness *witness = own.device.witness())
    witness->refuseRange(bytes.data(), 0, bytes.size());
  refuse(found ? fmt::format("needs {} bytes, and its allocation has {} left", bytes.size(), room)
               : "has been freed, or lies outside every allocation");
}

ncclResult_t request(Operation operation, const void *input, void *output, std::size_t count,
                     const ncclDataType_t &type, const ncclRedOp_t &reduction, int root,
                     ncclComm_t comm, cudaStream_t streamHandle) {
  return groupedEntry(nameOf(operation), [&] {
    const std::shared_ptr<Communicator> communicator = communicatorOf(comm);
    const auto &[id, rank, ranks] = communicator->place();
    communicator->requireHealth();
    cuda::Context &context = communicator->context;
    context.requireUsable();
    if (root < 0 || root >= ranks)
      throw Problem{ncclInvalidArgument, fmt::format("there is no rank {} among {}", root, ranks)};
    require(count <= maxCount, "the count is too large");

    Shape shape{.operation = operation,
                .typeNumber = static_cast<std::uint8_t>(checkedType(type)),
                .root = root,
                .count = count};
    std::optional<Scale> scale;
    if (cuda::valueOf(reduction) < 0 || reduction >= ncclNumOps)
      scale = communicator->scaleOf(reduction);
    require(!scale || scale->type == type, "the reduction was made for another data type");
    shape.reduction = scale ? Shape::scaledSum : static_cast<std::uint8_t>(reduction);
    Call call = Call::of(shape, input, output, rank, ranks);
    call.scale = scale;

    std::shared_ptr<cuda::Stream> stream = cuda::Stream::find(context, streamHandle);
    require(stream->context.ordinal == context.ordinal,
            "the stream is not of the communicator's device");
    // A graph's own allocations do not exist yet.
    if (stream->recorder == nullptr) {
      requireBuffer(context, call.input, "buffer to send");
      requireBuffer(context, call.output, "buffer to receive into");
    }
    if (count != 0 || shape.isCollective())
      addToGroup({communicator, std::move(stream), call});
  });
}

/// Sockets take any memory, so registering it changes nothing.
void *registerBuffer(ncclComm_t comm, void *buffer, std::size_t bytes) {
  requireBuffer(communicatorOf(comm)->context, {static_cast<std::byte *>(buffer), bytes}, "buffer");
  return buffer;
}

} // namespace

ncclResult_t ncclAllReduce(const void *input, void *output, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::AllReduce, input, output, count, type, op, 0, comm, stream);
}

ncclResult_t ncclReduce(const void *input, void *output, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::Reduce, input, output, count, type, op, root, comm, stream);
}

ncclResult_t ncclReduceScatter(const void *input, void *output, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::ReduceScatter, input, output, count, type, op, 0, comm, stream);
}

ncclResult_t ncclBroadcast(const void *input, void *output, size_t count, ncclDataType_t type,
                           int root, ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::Broadcast, input, output, count, type, ncclSum, root, comm, stream);
}

ncclResult_t ncclBcast(void *buffer, size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                       cudaStream_t stream) {
  return request(Operation::Broadcast, buffer, buffer, count, type, ncclSum, root, comm, stream);
}

ncclResult_t ncclAllGather(const void *input, void *output, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::AllGather, input, output, count, type, ncclSum, 0, comm, stream);
}

ncclResult_t ncclAlltoAll(const void *input, void *output, size_t count, ncclDataType_t type,
                          ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::AllToAll, input, output, count, type, ncclSum, 0, comm, stream);
}

ncclResult_t ncclGather(const void *input, void *output, size_t count, ncclDataType_t type,
                        int root, ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::Gather, input, output, count, type, ncclSum, root, comm, stream);
}

ncclResult_t ncclScatter(const void *input, void *output, size_t count, ncclDataType_t type,
                         int root, ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::Scatter, input, output, count, type, ncclSum, root, comm, stream);
}

ncclResult_t ncclSend(const void *input, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return request(Operation::Send, input, nullptr, count, type, ncclSum, peer, comm, stream);
}

ncclResult_t ncclRecv(void *output, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return request(Operation::Receive, nullptr, output, count, type, ncclSum, peer, comm, stream);
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t *op, void *scalar, ncclDataType_t type,
                                      ncclScalarResidence_t residence, ncclComm_t comm) {
  return entry(__func__, [&] {
    const std::shared_ptr<Communicator> communicator = communicatorOf(comm);
    Scale scale{.type = checkedType(type)};
    const std::span<const std::byte> bytes(&required(static_cast<std::byte *>(scalar)),
                                           sizeOf(type));
    if (cuda::valueOf(residence) == ncclScalarHostImmediate) {
      std::memcpy(scale.value.data(), scalar, bytes.size());
    } else {
      require(cuda::valueOf(residence) == ncclScalarDevice, "the scalar's residence is invalid");
      requireBuffer(communicator->context, bytes, "scalar");
      scale.onDevice = scalar;
    }
    required(op) = communicator->addScale(scale);
  });
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
  return entry(__func__, [&] { communicatorOf(comm)->removeScale(op); });
}

ncclResult_t ncclMemAlloc(void **pointer, size_t bytes) {
  return entry(__func__, [&] {
    void *&result = required(pointer);
    if (const cudaError_t error = cudaMalloc(&result, bytes); error != cudaSuccess)
      throw cuda::Refusal{error};
  });
}

ncclResult_t ncclMemFree(void *pointer) {
  return entry(__func__, [&] {
    if (const cudaError_t error = cudaFree(pointer); error != cudaSuccess)
      throw cuda::Refusal{error};
  });
}

ncclResult_t ncclCommRegister(ncclComm_t comm, void *buffer, size_t bytes, void **handle) {
  return entry(__func__, [&] { required(handle) = registerBuffer(comm, buffer, bytes); });
}

ncclResult_t ncclCommDeregister(ncclComm_t comm, void * /*handle*/) {
  return entry(__func__, [&] { std::ignore = communicatorOf(comm); });
}

ncclResult_t ncclCommWindowRegister(ncclComm_t comm, void *buffer, size_t bytes,
                                    ncclWindow_t *window, int /*flags*/) {
  return entry(__func__, [&] {
    required(window) = static_cast<ncclWindow_t>(registerBuffer(comm, buffer, bytes));
  });
}

ncclResult_t ncclCommWindowDeregister(ncclComm_t comm, ncclWindow_t /*window*/) {
  return entry(__func__, [&] { std::ignore = communicatorOf(comm); });
}
