// Heat spreads through a square plate whose rows are divided among MPI's ranks. Before each step,
// neighbours exchange their edge rows, straight from device memory.
//
//   mpirun -n 4 heddle run halo.cu [mpi|nccl] [SIZE] [STEPS]
//
// The result has the same bits on any number of ranks.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <mpi.h>
#include <nccl.h>

void fail(const char *message) {
  std::fprintf(stderr, "halo: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}
void check(cudaError_t error) {
  if (error != cudaSuccess)
    fail(cudaGetErrorString(error));
}
void check(ncclResult_t result) {
  if (result != ncclSuccess)
    fail(ncclGetErrorString(result));
}

// A rank's rows lie between two halo rows. The plate's border stays at 0.
__global__ void step(int size, int rows, const float *now, float *next) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y + 1;
  if (x < 1 || x >= size - 1 || y > rows)
    return;
  int at = y * size + x;
  next[at] = 0.2f * (now[at] + now[at - 1] + now[at + 1] + now[at - size] + now[at + size]);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks, devices;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string way = argc > 1 ? argv[1] : "mpi";
  const int size = argc > 2 ? std::atoi(argv[2]) : 1024;
  const int steps = argc > 3 ? std::atoi(argv[3]) : 2000;
  if ((way != "mpi" && way != "nccl") || size < ranks + 2 || size > 32768 || steps < 0)
    fail("the arguments are mpi or nccl, a size with a row for each rank, and the steps");
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank % devices));

  auto firstRowOf = [&](int r) { return 1 + (size - 2) * r / ranks; };
  const int first = firstRowOf(rank), rows = firstRowOf(rank + 1) - first;
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

  // This wave keeps its shape, and each step multiplies it by a known factor.
  const double angle = 8 * M_PI / (size - 1), decay = 0.2 * (1 + 4 * std::cos(angle));
  auto wave = [&](int x, int y) { return std::sin(angle * x) * std::sin(angle * y); };
  std::vector<float> part((rows + 2) * size);
  for (int y = 1; y <= rows; ++y)
    for (int x = 1; x < size - 1; ++x)
      part[y * size + x] = wave(x, first + y - 1);
  float *now, *next;
  for (float **grid : {&now, &next}) {
    check(cudaMalloc(grid, part.size() * sizeof(float)));
    check(cudaMemcpy(*grid, part.data(), part.size() * sizeof(float), cudaMemcpyHostToDevice));
  }

  ncclComm_t comm = nullptr;
  if (way == "nccl") {
    ncclUniqueId id;
    if (rank == 0)
      check(ncclGetUniqueId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    check(ncclCommInitRank(&comm, ranks, id, rank));
  }

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < steps; ++i, std::swap(now, next)) {
    float *top = now + size, *bottom = now + rows * size;
    if (way == "mpi") {
      check(cudaDeviceSynchronize()); // MPI knows nothing of streams.
      MPI_Sendrecv(top, size, MPI_FLOAT, above, 0, bottom + size, size, MPI_FLOAT, below, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Sendrecv(bottom, size, MPI_FLOAT, below, 0, top - size, size, MPI_FLOAT, above, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
      check(ncclGroupStart()); // NCCL's calls take their turn in the stream.
      if (above != MPI_PROC_NULL) {
        check(ncclSend(top, size, ncclFloat, above, comm, nullptr));
        check(ncclRecv(top - size, size, ncclFloat, above, comm, nullptr));
      }
      if (below != MPI_PROC_NULL) {
        check(ncclSend(bottom, size, ncclFloat, below, comm, nullptr));
        check(ncclRecv(bottom + size, size, ncclFloat, below, comm, nullptr));
      }
      check(ncclGroupEnd());
    }
    step<<<dim3((size + 255) / 256, rows), 256>>>(size, rows, now, next);
    check(cudaGetLastError());
  }
  check(cudaDeviceSynchronize());
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - start;

  std::vector<int> counts, offsets;
  for (int r = 0; r < ranks; ++r) {
    counts.push_back((firstRowOf(r + 1) - firstRowOf(r)) * size);
    offsets.push_back(firstRowOf(r) * size);
  }
  std::vector<float> plate(rank == 0 ? size * size : 0);
  MPI_Gatherv(now + size, rows * size, MPI_FLOAT, plate.data(), counts.data(), offsets.data(),
              MPI_FLOAT, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    const double height = std::pow(decay, steps);
    double error = 0;
    for (int at = 0; at < size * size; ++at)
      error = std::fmax(error, std::fabs(plate[at] - height * wave(at % size, at / size)));
    unsigned long long digest = 0xcbf29ce484222325;
    for (size_t at = 0; at < plate.size() * sizeof(float); ++at)
      digest = (digest ^ reinterpret_cast<unsigned char *>(plate.data())[at]) * 0x100000001b3;
    std::printf("result %016llx, at most %.1e from the exact one\n", digest, error);
    std::printf("%d steps of %d x %d on %d ranks took %.3f s\n", steps, size, size, ranks, seconds);
    if (!(error < 1e-5 + 1e-7 * steps))
      fail("that is too far");
  }
  if (comm != nullptr)
    check(ncclCommDestroy(comm));
  check(cudaFree(now));
  check(cudaFree(next));
  MPI_Finalize();
}
