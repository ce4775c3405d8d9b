// Gives device memory to each kind of MPI's calls. A kernel then tests what has come, so the
// checker complains unless it knows those bytes to have values. An argument names a bug to commit
// instead.

#include "../cuda/check.h"

#include <mpi.h>

#include <mpi-ext.h>

#include <functional>
#include <map>

static_assert(MPIX_CUDA_AWARE_SUPPORT);

int rank, ranks, next, previous;
const MPI_Comm world = MPI_COMM_WORLD;
/// Enough for MPI to read it from the other process.
constexpr int large = 1 << 15;

__global__ void fill(int *values, int count, int stride, int value) {
  for (int at = threadIdx.x; at < count; at += blockDim.x)
    values[at * stride] = value;
}

__global__ void require(const int *values, int count, int stride, int value) {
  for (int at = threadIdx.x; at < count; at += blockDim.x)
    if (values[at * stride] != value)
      __trap();
}

struct Buffer {
  explicit Buffer(int count) { CHECK_CUDA(cudaMalloc(&values, count * sizeof(int))); }
  Buffer(int count, int value) : Buffer(count) {
    fill<<<1, 64>>>(values, count, 1, value);
    CHECK_KERNELS();
  }
  ~Buffer() { cudaFree(values); }
  operator int *() const { return values; }
  int *values;
};

void expect(const int *values, int count, int value, int stride = 1) {
  require<<<1, 64>>>(values, count, stride, value);
  CHECK_KERNELS();
}

/// Block r of `count` holds r.
void expectRanks(const int *values, int count) {
  for (int each = 0; each < ranks; ++each)
    expect(values + each * count, count, each);
}

void passOn(const int *from, int *to, int count, MPI_Datatype type = MPI_INT) {
  MPI_Sendrecv(from, count, type, next, 0, to, count, type, previous, 0, world, MPI_STATUS_IGNORE);
}

/// Open MPI gives small sends one handle between them.
void waitsOutOfOrder() {
  const Buffer first(4, 1), second(4, 2), to(4);
  MPI_Request requests[2];
  MPI_Isend(first, 4, MPI_INT, next, 0, world, &requests[0]);
  MPI_Isend(second, 4, MPI_INT, next, 1, world, &requests[1]);
  for (int tag = 0; tag < 2; ++tag)
    MPI_Recv(to, 4, MPI_INT, previous, tag, world, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  fill<<<1, 64>>>(second, 4, 1, 3);
  expect(to, 4, 2);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

void completions() {
  int done = 0, index = 0, indices[2];
  const std::function<void(MPI_Request *)> ways[] = {
      [&](MPI_Request *r) { MPI_Waitall(2, r, MPI_STATUSES_IGNORE); },
      [&](MPI_Request *r) { MPI_Wait(r, MPI_STATUS_IGNORE), MPI_Wait(r + 1, MPI_STATUS_IGNORE); },
      [&](MPI_Request *r) {
        for (done = 0; !done;)
          MPI_Testall(2, r, &done, MPI_STATUSES_IGNORE);
      },
      [&](MPI_Request *r) {
        for (int each = 0; each < 2; each += done)
          MPI_Test(r + each, &done, MPI_STATUS_IGNORE);
      },
      [&](MPI_Request *r) {
        for (index = 0; index != MPI_UNDEFINED;)
          MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
      },
      [&](MPI_Request *r) {
        for (done = 0; done != MPI_UNDEFINED;)
          MPI_Testsome(2, r, &done, indices, MPI_STATUSES_IGNORE);
      }};
  for (const auto &complete : ways) {
    for (const int count : {1, large}) {
      Buffer from(count, rank), to(count), other(8, 0);
      MPI_Request requests[2];
      MPI_Irecv(to, count, MPI_INT, previous, 0, world, requests);
      MPI_Isend(from, count, MPI_INT, next, 0, world, requests + 1);
      expect(other, 8, 0); // The memory must stay open across a wait for the device.
      complete(requests);
      expect(to, count, previous);
    }
  }
}

void persistent() {
  Buffer from(large), to(large);
  MPI_Request requests[2];
  MPI_Recv_init(to, large, MPI_INT, previous, 0, world, requests);
  MPI_Send_init(from, large, MPI_INT, next, 0, world, requests + 1);
  for (int turn = 0; turn < 2; ++turn) {
    fill<<<1, 64>>>(from, large, 1, turn);
    CHECK_KERNELS();
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    expect(to, large, turn);
  }
  MPI_Request_free(requests), MPI_Request_free(requests + 1);
}

void collectives() {
  const int sum = ranks * (ranks - 1) / 2;
  std::vector<int> counts(ranks, 3), offsets;
  for (int each = 0; each < ranks; ++each)
    offsets.push_back(3 * each);
  Buffer own(large * ranks, rank);
  const auto into = [](int count, const std::function<void(int *)> &call) { call(Buffer(count)); };
  into(large, [&](int *to) {
    MPI_Bcast(rank == 1 ? own : to, large, MPI_INT, 1, world);
    expect(rank == 1 ? own : to, large, 1);
  });
  into(large, [&](int *to) {
    MPI_Request request;
    MPI_Iallreduce(own, to, large, MPI_INT, MPI_SUM, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, to, large, MPI_INT, MPI_SUM, world);
    expect(to, large, sum * ranks);
  });
  into(3, [&](int *to) {
    MPI_Reduce(own, to, 3, MPI_INT, MPI_SUM, 1, world);
    expect(to, rank == 1 ? 3 : 0, sum);
  });
  into(3, [&](int *to) {
    MPI_Reduce_scatter(own, to, counts.data(), MPI_INT, MPI_SUM, world);
    expect(to, 3, sum);
  });
  into(3 * ranks, [&](int *to) {
    MPI_Allgather(own, 3, MPI_INT, to, 3, MPI_INT, world);
    expectRanks(to, 3);
  });
  into(large * ranks, [&](int *to) {
    MPI_Alltoall(own, large, MPI_INT, to, large, MPI_INT, world);
    expectRanks(to, large);
  });
  into(3 * ranks, [&](int *to) {
    MPI_Alltoallv(own, counts.data(), offsets.data(), MPI_INT, to, counts.data(), offsets.data(),
                  MPI_INT, world);
    expectRanks(to, 3);
  });
  // Only the root's large buffer counts.
  into(rank == 0 ? 3 * ranks : 1, [&](int *all) {
    MPI_Gatherv(own, 3, MPI_INT, all, counts.data(), offsets.data(), MPI_INT, 0, world);
    Buffer part(3);
    MPI_Scatter(all, 3, MPI_INT, part, 3, MPI_INT, 0, world);
    expect(part, 3, rank);
  });
}

MPI_Datatype columnType(int rows, int columns) {
  MPI_Datatype type;
  MPI_Type_vector(rows, 1, columns, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

/// A kernel may work on the columns between those that travel.
void columns() {
  for (const int width : {3, 5}) {
    Buffer grid(100 * width);
    MPI_Datatype column = columnType(100, width);
    fill<<<1, 64>>>(grid, 100, width, rank);
    CHECK_KERNELS();
    fill<<<1, 64>>>(grid + 1, 100, width, 7);
    passOn(grid, grid + 2, 1, column);
    expect(grid + 2, 100, previous, width);
    MPI_Type_free(&column);
  }
}

void window() {
  Buffer from(4, rank), to(4);
  MPI_Win exposed;
  MPI_Win_create(to, 4 * sizeof(int), sizeof(int), MPI_INFO_NULL, world, &exposed);
  MPI_Win_fence(0, exposed);
  MPI_Put(from, 4, MPI_INT, next, 0, 4, MPI_INT, exposed);
  MPI_Win_fence(0, exposed);
  expect(to, 4, previous);
  MPI_Win_free(&exposed);
}

/// Only rank 1 commits a bug.
const std::map<std::string, std::function<void(Buffer &, Buffer &)>> bugs{
    {"unawaited-kernel",
     [](Buffer &from, Buffer &to) {
       if (rank == 1)
         fill<<<1, 64>>>(from, 8, 1, 0);
       passOn(from, to, 8);
     }},
    {"unawaited-request",
     [](Buffer &from, Buffer &to) {
       MPI_Request request;
       MPI_Irecv(to, 8, MPI_INT, previous, 0, world, &request);
       if (rank == 1)
         fill<<<1, 64>>>(to, 8, 1, 0);
       MPI_Send(from, 8, MPI_INT, next, 0, world);
       MPI_Wait(&request, MPI_STATUS_IGNORE);
     }},
    {"unawaited-fill",
     [](Buffer &from, Buffer &to) {
       for (int turn = 1; turn < 20; ++turn) {
         CHECK_CUDA(cudaMemset(from, turn, 8 * sizeof(int)));
         if (rank != 1)
           CHECK_KERNELS();
         passOn(from, to, 8);
         expect(to, 8, turn * 0x01010101);
       }
     }},
    {"overrun", [](Buffer &from, Buffer &to) { passOn(from + (rank == 1), to, 8); }},
    {"between-rows",
     [](Buffer &from, Buffer &to) {
       passOn(from, to, 1, columnType(4, 2));
       require<<<1, 64>>>(to + (rank == 1), 4, 2, 0);
     }},
    {"no-sender",
     [](Buffer &, Buffer &to) {
       MPI_Recv(to, 8, MPI_INT, MPI_PROC_NULL, 0, world, MPI_STATUS_IGNORE);
       require<<<1, 64>>>(to, rank == 1, 1, 0);
     }},
    {"dereference",
     [](Buffer &from, Buffer &to) {
       passOn(from, to, 8);
       CHECK(rank != 1 || to[0] == 0);
     }},
};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  CHECK_EQ(MPIX_Query_cuda_support(), 1);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  if (argc > 1) {
    Buffer from(8, 0), to(8);
    bugs.at(argv[1])(from, to);
    cudaDeviceSynchronize();
  } else {
    waitsOutOfOrder();
    completions();
    persistent();
    collectives();
    columns();
    window();
  }
  MPI_Finalize();
}
