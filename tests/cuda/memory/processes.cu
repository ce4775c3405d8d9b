// Memory and events shared with another process, which is this program again.

#include "../runtime/runtime.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr size_t count = 1 << 20;

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t ready, done;
  int poolDescriptor, otherPoolDescriptor;
  cudaMemPoolPtrExportData pooled;
};

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

int valueAt(const int *pointer) {
  int value = 0;
  CHECK_CUDA(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

template <typename T>
void send(int socket, const T &value) {
  CHECK(write(socket, &value, sizeof value) == sizeof value);
}

template <typename T>
T receive(int socket) {
  T value;
  CHECK(recv(socket, &value, sizeof value, MSG_WAITALL) == sizeof value);
  return value;
}

void borrow(int socket) {
  Handles handles = receive<Handles>(socket);
  int *buffer = nullptr, *again = nullptr, *pooled = nullptr;
  cudaEvent_t ready = nullptr, done = nullptr;
  cudaMemPool_t pool = nullptr;
  CHECK_CUDA(
      cudaIpcOpenMemHandle((void **)&buffer, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  CHECK_CUDA(cudaIpcOpenMemHandle((void **)&again, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  CHECK(again == buffer);
  CHECK_CUDA(cudaIpcCloseMemHandle(again));
  CHECK_FAILS(cudaErrorInvalidValue, cudaFree(buffer));
  CHECK_CUDA(cudaIpcOpenEventHandle(&ready, handles.ready));
  CHECK_CUDA(cudaIpcOpenEventHandle(&done, handles.done));
  CHECK_CUDA(cudaMemPoolImportFromShareableHandle(&pool,
                                                  (void *)(intptr_t)handles.otherPoolDescriptor,
                                                  cudaMemHandleTypePosixFileDescriptor, 0));
  CHECK_FAILS(cudaErrorInvalidValue,
              cudaMemPoolImportPointer((void **)&pooled, pool, &handles.pooled));
  CHECK_CUDA(cudaMemPoolImportFromShareableHandle(&pool, (void *)(intptr_t)handles.poolDescriptor,
                                                  cudaMemHandleTypePosixFileDescriptor, 0));
  CHECK_CUDA(cudaMemPoolImportPointer((void **)&pooled, pool, &handles.pooled));
  CHECK_FAILS(cudaErrorInvalidValue, cudaMallocFromPoolAsync(&again, 4, pool, nullptr));

  CHECK_EQ(cudaEventQuery(ready), cudaErrorNotReady);
  CHECK_CUDA(cudaStreamWaitEvent(nullptr, ready));
  append<<<1, 1>>>(buffer + count - 1, 3);
  append<<<1, 1>>>(pooled, 6);
  CHECK_CUDA(cudaFreeAsync(pooled, nullptr));
  CHECK_CUDA(cudaEventRecord(done));
  send(socket, 'x');
  CHECK_KERNELS();
  CHECK_CUDA(cudaIpcCloseMemHandle(buffer));
  CHECK_FAILS(cudaErrorInvalidValue, cudaIpcCloseMemHandle(buffer));
}

void lend(char *program) {
  Handles handles{};
  DeviceBuffer<int> buffer(count);
  append<<<1, 1>>>(buffer + count - 1, 1);
  CHECK_CUDA(cudaIpcGetMemHandle(&handles.memory, buffer));
  const cudaEvent_t ready = mark(nullptr, cudaEventInterprocess | cudaEventDisableTiming);
  const cudaEvent_t done = mark(nullptr, cudaEventInterprocess | cudaEventDisableTiming);
  CHECK_CUDA(cudaIpcGetEventHandle(&handles.ready, ready));
  CHECK_CUDA(cudaIpcGetEventHandle(&handles.done, done));

  cudaMemPoolProps properties{cudaMemAllocationTypePinned,
                              cudaMemHandleTypePosixFileDescriptor,
                              {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool = nullptr;
  int *pooled = nullptr;
  CHECK_CUDA(cudaMemPoolCreate(&pool, &properties));
  CHECK_CUDA(cudaMallocFromPoolAsync(&pooled, sizeof(int), pool, nullptr));
  CHECK_CUDA(cudaMemsetAsync(pooled, 0, sizeof(int)));
  CHECK_CUDA(
      cudaMemPoolExportToShareableHandle(&handles.poolDescriptor, pool, properties.handleTypes, 0));
  CHECK_CUDA(cudaMemPoolExportPointer(&handles.pooled, pooled));
  CHECK(fcntl(handles.poolDescriptor, F_SETFD, 0) == 0);
  CHECK_CUDA(cudaMemPoolCreate(&pool, &properties));
  CHECK_CUDA(cudaMemPoolExportToShareableHandle(&handles.otherPoolDescriptor, pool,
                                                properties.handleTypes, 0));
  CHECK(fcntl(handles.otherPoolDescriptor, F_SETFD, 0) == 0);

  void *own = nullptr;
  Managed<int> managed;
  cudaIpcMemHandle_t blank{};
  CHECK_FAILS(cudaErrorInvalidValue,
              cudaIpcOpenMemHandle(&own, blank, cudaIpcMemLazyEnablePeerAccess));
  CHECK_FAILS(cudaErrorDeviceUninitialized,
              cudaIpcOpenMemHandle(&own, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  CHECK_FAILS(cudaErrorInvalidValue, cudaIpcGetMemHandle(&blank, managed));

  int ends[2];
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  const std::string theirs = std::to_string(ends[1]);
  const pid_t child = fork();
  if (child == 0)
    _exit(execl(program, program, theirs.c_str(), nullptr));
  close(ends[1]);
  {
    Gate gate(nullptr);
    append<<<1, 1>>>(buffer + count - 1, 2);
    append<<<1, 1>>>(pooled, 5);
    CHECK_CUDA(cudaEventRecord(ready));
    send(ends[0], handles);
    receive<char>(ends[0]);
    CHECK(isHeld(done));
  }
  CHECK_CUDA(cudaEventSynchronize(done));
  CHECK_EQ(valueAt(buffer + count - 1), 123);
  CHECK_EQ(valueAt(pooled), 56);
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

} // namespace

int main(int argc, char **argv) { argc > 1 ? borrow(std::atoi(argv[1])) : lend(argv[0]); }
