// One of three ranks that no launcher watches, so that NCCL alone has to notice what goes wrong.
// The arguments are the mishap and the rank. Rank 0 writes its id to standard output, and the
// others read it from standard input. Each then prints how its calls have ended.

#include "../cuda/check.h"

#include <nccl.h>

#include <csignal>
#include <unistd.h>

__global__ void store(int *place) { *place = 1; }

int main(int, char **argv) {
  const std::string mishap = argv[1];
  const int rank = std::atoi(argv[2]), ranks = 3;
  const int next = (rank + 1) % ranks, previous = (rank + 2) % ranks;
  const auto commits = [&](const char *name) { return rank == 2 && mishap == name; };
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  ncclUniqueId id;
  if (rank == 0)
    CHECK(ncclGetUniqueId(&id) == ncclSuccess && std::fwrite(&id, sizeof id, 1, stdout) == 1);
  else
    CHECK_EQ(std::fread(&id, sizeof id, 1, stdin), 1);

  ncclComm_t comm;
  if (commits("absent"))
    return 0;
  if (const ncclResult_t result =
          ncclCommInitRank(&comm, ranks + commits("more-ranks"), id, rank - commits("same-rank"))) {
    std::printf("init %d\n", result);
    return 0;
  }

  const size_t n = 1 << 20;
  DeviceBuffer<int> from(n), to(n);
  cudaStream_t stream;
  CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  if (commits("killed") || commits("killed-watched"))
    std::raise(SIGKILL);
  if (commits("exit"))
    return 0;
  if (commits("destroy"))
    return ncclCommDestroy(comm), 0;
  if (mishap == "lone-split" && rank != 0)
    return std::getchar(), 0;
  if (mishap == "lone-split") {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    ncclComm_t part;
    ncclCommSplit(comm, 0, 0, &part, &config);
    std::printf("aborted %d\n", ncclCommAbort(part));
    return ncclCommAbort(comm);
  }
  if (commits("fault") || commits("fault-destroy"))
    store<<<1, 1>>>(nullptr);
  if (commits("fault-destroy"))
    return cudaDeviceSynchronize(), ncclCommDestroy(comm), 0;
  // It lives on, and makes no call, until its input ends.
  if (commits("fault") || commits("silent"))
    return std::getchar(), 0;
  if (commits("race"))
    store<<<1, 1>>>(to);

  if (mishap == "receive-first") {
    ncclRecv(to, n, ncclInt, previous, comm, stream);
    ncclSend(from, n, ncclInt, next, comm, stream);
  } else if (mishap == "send-first" || mishap == "length") {
    ncclSend(from, n - commits("length"), ncclInt, next, comm, stream);
    ncclRecv(to, n, ncclInt, previous, comm, stream);
  } else if (mishap == "overrun") {
    const DeviceBuffer<int> one(1);
    ncclAllReduce(from, one, 2, ncclInt, ncclSum, comm, stream);
  } else if (mishap == "root") {
    ncclBcast(to, n, ncclInt, rank, comm, stream);
  } else if (commits("operation")) {
    ncclBcast(to, n, ncclInt, 0, comm, stream);
  } else if (commits("channel")) {
    ncclRecv(to, n, ncclInt, 0, comm, stream);
  } else {
    if (commits("late"))
      sleep(2);
    ncclAllReduce(from, to, n - commits("count"), commits("type") ? ncclFloat : ncclInt,
                  commits("reduction") ? ncclMax : ncclSum, comm, stream);
  }

  ncclResult_t state = ncclSuccess;
  while (mishap == "killed-watched" && state == ncclSuccess)
    ncclCommGetAsyncError(comm, &state), usleep(1000);
  const cudaError_t error = cudaDeviceSynchronize();
  ncclCommGetAsyncError(comm, &state);
  std::printf("%d %s\n", state, cudaGetErrorName(error));
  CHECK_EQ(state == ncclSuccess ? ncclCommDestroy(comm) : ncclCommAbort(comm), ncclSuccess);
}
