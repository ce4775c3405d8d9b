// A process for each device, sharing one buffer and an event.

#include "peers.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

struct Board {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t written;
  std::atomic<bool> isPosted;
};

void borrow(const Board &board) {
  while (!board.isPosted)
    linger();
  use(2);
  int *number = nullptr;
  cudaEvent_t written = nullptr;
  CHECK_CUDA(cudaIpcOpenMemHandle(reinterpret_cast<void **>(&number), board.memory,
                                  cudaIpcMemLazyEnablePeerAccess));
  CHECK_CUDA(cudaIpcOpenEventHandle(&written, board.written));
  CHECK_CUDA(cudaStreamWaitEvent(nullptr, written));
  append<<<1, 1>>>(number, 3);
  CHECK_KERNELS();
  use(0);
  CHECK_CUDA(cudaIpcCloseMemHandle(number));
}

} // namespace

int main() {
  Board &board = *static_cast<Board *>(
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    borrow(board);
    return 0;
  }

  int *const number = numberOn(1, 1);
  use(0);
  CHECK_CUDA(cudaIpcGetMemHandle(&board.memory, number));
  use(1);
  append<<<1, 1>>>(number, 2);
  CHECK_CUDA(cudaIpcGetEventHandle(&board.written,
                                   mark(nullptr, cudaEventInterprocess | cudaEventDisableTiming)));
  board.isPosted = true;
  int status = -1;
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
  CHECK_EQ(valueOf(number), 123);
}
