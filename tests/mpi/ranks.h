// NCCL's ranks for a test: some in each of MPI's processes, which one thread drives in groups.

#pragma once

#include "../cuda/check.h"

#include <mpi.h>
#include <nccl.h>

#define CHECK_NCCL(...) CHECK_EQ((__VA_ARGS__), ncclSuccess)

struct Rank {
  int number = 0;
  int device = 0;
  ncclComm_t comm = nullptr;
  cudaStream_t stream = nullptr;
};

inline int ranks = 0;
inline std::vector<Rank> ownRanks;

inline ncclUniqueId sharedId() {
  ncclUniqueId id;
  CHECK_NCCL(ncclGetUniqueId(&id));
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  return id;
}

template <typename Body>
void forEach(const Body &body) {
  for (Rank &rank : ownRanks) {
    CHECK_CUDA(cudaSetDevice(rank.device));
    body(rank);
  }
}

template <typename Body>
void inGroup(const Body &body) {
  CHECK_NCCL(ncclGroupStart());
  forEach(body);
  CHECK_NCCL(ncclGroupEnd());
}

inline void synchronize() {
  forEach([](Rank &rank) { CHECK_CUDA(cudaStreamSynchronize(rank.stream)); });
}

inline void startRanks(int perProcess) {
  int process = 0, devices = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK_CUDA(cudaGetDeviceCount(&devices));
  ranks *= perProcess;
  for (int each = 0; each < perProcess; ++each)
    ownRanks.push_back({process * perProcess + each, each % devices});
  const ncclUniqueId id = sharedId();
  inGroup([&](Rank &rank) {
    CHECK_CUDA(cudaStreamCreate(&rank.stream));
    CHECK_NCCL(ncclCommInitRank(&rank.comm, ranks, id, rank.number));
  });
}
