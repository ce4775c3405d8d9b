// Writing words and waiting for them, in a stream's order.

#include "api/cuda/Entry.h"
#include "api/cuda/MemoryOperations.h"
#include "api/cudacore/Capture.h"

using namespace heddle;
using namespace heddle::cuda;
using Kind = MemoryOperation::Kind;

namespace {

constexpr unsigned maxOperations = 255;

MemoryOperation operationOf(const CUstreamBatchMemOpParams &given) {
  const auto onWord = [&](Kind kind, bool isWide) -> MemoryOperation {
    const auto &word = given.waitValue; // A write's members are the same.
    return {kind, static_cast<std::uint8_t>(isWide ? 8 : 4), pointerOf(word.address),
            isWide ? word.value64 : word.value};
  };
  switch (const int type = valueOf(given.operation)) {
  case CU_STREAM_MEM_OP_WAIT_VALUE_32:
  case CU_STREAM_MEM_OP_WAIT_VALUE_64: {
    constexpr std::array kinds{Kind::WaitAtLeast, Kind::WaitEqual, Kind::WaitAnd, Kind::WaitNor};
    require((given.waitValue.flags & CU_STREAM_WAIT_VALUE_FLUSH) == 0, cudaErrorNotSupported);
    require(given.waitValue.flags < kinds.size());
    return onWord(kinds[given.waitValue.flags], type == CU_STREAM_MEM_OP_WAIT_VALUE_64);
  }
  case CU_STREAM_MEM_OP_WRITE_VALUE_32:
  case CU_STREAM_MEM_OP_WRITE_VALUE_64:
    requireFlags(given.writeValue.flags, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
    return onWord(Kind::Write, type == CU_STREAM_MEM_OP_WRITE_VALUE_64);
  case CU_STREAM_MEM_OP_BARRIER:
    requireFlags(given.memoryBarrier.flags, CU_STREAM_MEMORY_BARRIER_TYPE_GPU);
    return {};
  case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
    throw Refusal{cudaErrorNotSupported};
  default:
    throw Refusal{cudaErrorInvalidValue};
  }
}

CUresult operate(CUstream stream, CUstreamBatchMemOpType type, CUdeviceptr address,
                 cuuint64_t value, unsigned flags) {
  CUstreamBatchMemOpParams operation{};
  operation.waitValue = {type, address, {.value64 = value}, flags, 0};
  return cuStreamBatchMemOp_v2(stream, 1, &operation, 0);
}

} // namespace

MemoryWork driver::memoryWorkOf(const CUstreamBatchMemOpParams *operations, unsigned count,
                                unsigned flags) {
  require(operations != nullptr && count != 0 && count <= maxOperations && flags == 0);
  MemoryWork work{{}, std::vector(operations, operations + count)};
  for (const CUstreamBatchMemOpParams &given : std::span(operations, count))
    work.operations.emplace_back(operationOf(given)).validate();
  return work;
}

CUresult cuStreamBatchMemOp_v2(CUstream stream, unsigned count,
                               CUstreamBatchMemOpParams *operations, unsigned flags) {
  return driver::inStream(stream, [&](Stream &found) {
    MemoryWork work = driver::memoryWorkOf(operations, count, flags);
    if (Recorder *recorder = found.recorder)
      return recorder->add(std::move(work));
    for (const MemoryOperation &operation : work.operations)
      operation.enqueue(found.context.device, found.next());
  });
}
PER_THREAD(cuStreamBatchMemOp_v2, ptsz, 4)

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, addr, value, flags);
}
PER_THREAD(cuStreamWaitValue32_v2, ptsz, 4)

CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value,
                                unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, addr, value, flags);
}
PER_THREAD(cuStreamWaitValue64_v2, ptsz, 4)

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                                 unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, addr, value, flags);
}
PER_THREAD(cuStreamWriteValue32_v2, ptsz, 4)

CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value,
                                 unsigned flags) {
  return operate(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, addr, value, flags);
}
PER_THREAD(cuStreamWriteValue64_v2, ptsz, 4)
