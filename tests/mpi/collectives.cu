// What NCCL's calls compute, and in which order. The argument is the ranks in each process.

#include "ranks.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <thread>

constexpr int untouched = 99;

/// Gives each rank an input and an output, makes `call` in a group, and compares the outputs. In
/// place, the smaller buffer is the rank's block of the larger.
template <typename T>
void test(size_t inputs, size_t outputs, bool inPlace,
          const std::function<double(int, size_t)> &given,
          const std::function<double(int, size_t)> &expected,
          const std::function<ncclResult_t(Rank &, const T *, T *)> &call) {
  const size_t larger = std::max(inputs, outputs), length = inPlace ? larger : inputs + outputs;
  const auto inputAt = [&](Rank &rank) {
    return inPlace && inputs < larger ? rank.number * inputs : 0;
  };
  const auto outputAt = [&](Rank &rank) {
    return !inPlace ? inputs : outputs < larger ? rank.number * outputs : 0;
  };
  std::deque<DeviceBuffer<T>> buffers;
  forEach([&](Rank &rank) {
    std::vector<T> values(length + 1, T(untouched));
    for (size_t at = 0; at < inputs; ++at)
      values[inputAt(rank) + at] = T(given(rank.number, at));
    buffers.emplace_back(values);
  });
  inGroup([&](Rank &rank) {
    T *const buffer = buffers[&rank - ownRanks.data()];
    CHECK_NCCL(call(rank, buffer + inputAt(rank), buffer + outputAt(rank)));
  });
  synchronize();
  forEach([&](Rank &rank) {
    const std::vector<T> values = buffers[&rank - ownRanks.data()].read();
    for (size_t at = 0; at < outputs; ++at)
      CHECK_EQ(double(values[outputAt(rank) + at]), double(T(expected(rank.number, at))));
    CHECK_EQ(double(values.back()), double(T(untouched)));
  });
}

double small(int rank, size_t at) { return 1 + (rank + at) % 2 + (rank == at % 5); }

double combined(ncclRedOp_t op, size_t at) {
  double total = small(0, at);
  for (int rank = 1; rank < ranks; ++rank) {
    const double value = small(rank, at);
    total = op == ncclProd  ? total * value
            : op == ncclMax ? std::max(total, value)
            : op == ncclMin ? std::min(total, value)
                            : total + value;
  }
  return op == ncclAvg ? total / ranks : total;
}

template <typename T>
void arithmetic(ncclDataType_t type) {
  const size_t n = 37;
  for (const ncclRedOp_t op : {ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg})
    test<T>(
        n, n, false, small, [&](int, size_t at) { return combined(op, at); },
        [&](Rank &rank, const T *in, T *out) {
          return ncclAllReduce(in, out, n, type, op, rank.comm, rank.stream);
        });
  // Only rank 0 counts, twice over. Its factor lies on the device.
  CHECK_CUDA(cudaSetDevice(0));
  DeviceBuffer<T> two(std::vector<T>{T(2)});
  test<T>(
      n, n, true, small, [&](int, size_t at) { return 2 * small(0, at); },
      [&](Rank &rank, const T *in, T *out) {
        T zero(0);
        ncclRedOp_t op;
        CHECK_NCCL(ncclRedOpCreatePreMulSum(
            &op, rank.number == 0 ? two.data() : &zero, type,
            rank.number == 0 ? ncclScalarDevice : ncclScalarHostImmediate, rank.comm));
        CHECK_NCCL(ncclAllReduce(in, out, n, type, op, rank.comm, rank.stream));
        return ncclRedOpDestroy(op, rank.comm);
      });
}

void signsAndOrder() {
  const auto allReduce = [](ncclDataType_t type, ncclRedOp_t op, size_t n) {
    return [=](Rank &rank, const void *in, void *out) {
      return ncclAllReduce(in, out, n, type, op, rank.comm, rank.stream);
    };
  };
  test<signed char>(
      1, 1, false, [](int rank, size_t) { return rank == 0 ? -5 : 3; },
      [](int, size_t) { return -5; }, allReduce(ncclInt8, ncclMin, 1));
  test<unsigned char>(
      1, 1, false, [](int rank, size_t) { return rank == 0 ? 200 : 3; },
      [](int, size_t) { return 200; }, allReduce(ncclUint8, ncclMax, 1));
  // In the order of the ranks, each 1 is lost. In any other, two of them add up first.
  for (const size_t n : {3, 100'003})
    test<float>(
        n, n, true, [](int rank, size_t) { return rank == 0 ? 1 << 24 : 1; },
        [](int, size_t) { return 1 << 24; }, allReduce(ncclFloat, ncclSum, n));
}

void shapes(size_t n, bool inPlace) {
  const int root = ranks - 1;
  const size_t all = n * ranks;
  const auto label = [](int rank, size_t at) { return rank * 10'000'000 + int(at); };
  const auto sum = [](size_t at) { return ranks * (ranks - 1) / 2 * 1e7 + double(ranks * at); };
  const auto run = [&](size_t inputs, size_t outputs, const auto &expected, const auto &call) {
    test<int>(inputs, outputs, inPlace, label, expected, call);
  };
#define CALL(function, ...)                                                                        \
  [&](Rank &rank, const int *in, int *out) {                                                       \
    return function(in, out, n, __VA_ARGS__, rank.comm, rank.stream);                              \
  }
  run(n, n, [&](int, size_t at) { return sum(at); }, CALL(ncclAllReduce, ncclInt, ncclSum));
  run(
      n, n,
      [&](int rank, size_t at) {
        return rank == root ? sum(at) : inPlace ? label(rank, at) : untouched;
      },
      CALL(ncclReduce, ncclInt, ncclSum, root));
  run(
      all, n, [&](int rank, size_t at) { return sum(rank * n + at); },
      CALL(ncclReduceScatter, ncclInt, ncclSum));
  run(n, n, [&](int, size_t at) { return label(root, at); }, CALL(ncclBroadcast, ncclInt, root));
  run(n, all, [&](int, size_t at) { return label(at / n, at % n); }, CALL(ncclAllGather, ncclInt));
  run(
      all, all, [&](int rank, size_t at) { return label(at / n, rank * n + at % n); },
      CALL(ncclAlltoAll, ncclInt));
  run(
      n, all,
      [&](int rank, size_t at) {
        return rank == root || (inPlace && at / n == rank) ? label(at / n, at % n) : untouched;
      },
      CALL(ncclGather, ncclInt, root));
  run(
      all, n, [&](int rank, size_t at) { return label(root, rank * n + at); },
      CALL(ncclScatter, ncclInt, root));
  if (inPlace)
    return;
  // Sends to all, the rank itself too, with a collective call among them.
  run(
      all + 1, all + 1,
      [&](int rank, size_t at) { return at == all ? sum(at) : label(at / n, rank * n + at % n); },
      [&](Rank &rank, const int *in, int *out) {
        for (int peer = 0; peer < ranks; ++peer) {
          CHECK_NCCL(ncclRecv(out + peer * n, n, ncclInt, peer, rank.comm, rank.stream));
          if (peer == rank.number)
            CHECK_NCCL(
                ncclAllReduce(in + all, out + all, 1, ncclInt, ncclSum, rank.comm, rank.stream));
          CHECK_NCCL(ncclSend(in + peer * n, n, ncclInt, peer, rank.comm, rank.stream));
        }
        return ncclSuccess;
      });
}

__global__ void add(int *value, int step) { *value += step; }

/// One step turns v into ranks * (v + 1) + 1.
void queueStep(Rank &rank, int *value) {
  add<<<1, 1, 0, rank.stream>>>(value, 1);
  CHECK_NCCL(ncclAllReduce(value, value, 1, ncclInt, ncclSum, rank.comm, rank.stream));
  add<<<1, 1, 0, rank.stream>>>(value, 1);
}

void order() {
  std::deque<DeviceBuffer<int>> values;
  forEach([&](Rank &) { values.emplace_back(1); });
  const auto valueOf = [&](Rank &rank) { return values[&rank - ownRanks.data()].data(); };
  int expected = 0;
  const auto expectSteps = [&](int steps) {
    synchronize();
    while (steps-- > 0)
      expected = ranks * (expected + 1) + 1;
    forEach([&](Rank &rank) { CHECK_EQ(values[&rank - ownRanks.data()].read()[0], expected); });
  };

  // A call returns at once, and its stream waits for the last rank.
  if (ownRanks.front().number == 0 && ranks > 1) {
    CHECK_CUDA(cudaSetDevice(ownRanks[0].device));
    queueStep(ownRanks[0], valueOf(ownRanks[0]));
    CHECK_EQ(cudaStreamQuery(ownRanks[0].stream), cudaErrorNotReady);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  forEach([&](Rank &rank) {
    if (rank.number != 0 || ranks == 1)
      queueStep(rank, valueOf(rank));
  });
  expectSteps(1);

  std::vector<std::thread> threads;
  for (Rank &rank : ownRanks)
    threads.emplace_back([&] {
      CHECK_CUDA(cudaSetDevice(rank.device));
      for (int step = 0; step < 3; ++step)
        queueStep(rank, valueOf(rank));
    });
  for (std::thread &thread : threads)
    thread.join();
  expectSteps(3);

  forEach([&](Rank &rank) {
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    CHECK_CUDA(cudaStreamBeginCapture(rank.stream, cudaStreamCaptureModeGlobal));
    queueStep(rank, valueOf(rank));
    CHECK_CUDA(cudaStreamEndCapture(rank.stream, &graph));
    CHECK_CUDA(cudaGraphInstantiate(&instance, graph));
    for (int step = 0; step < 2; ++step)
      CHECK_CUDA(cudaGraphLaunch(instance, rank.stream));
    CHECK_CUDA(cudaGraphExecDestroy(instance));
    CHECK_CUDA(cudaGraphDestroy(graph));
  });
  expectSteps(2);
}

/// Runs a gather of ranks on `others`, whose members are `members(rank)`.
void expectMembers(std::vector<ncclComm_t> &others,
                   const std::function<std::vector<int>(int)> &members) {
  test<int>(
      1, ranks, false, [](int rank, size_t) { return rank; },
      [&](int rank, size_t at) {
        return at < members(rank).size() ? members(rank)[at] : untouched;
      },
      [&](Rank &rank, const int *in, int *out) {
        const ncclComm_t comm = others[&rank - ownRanks.data()];
        CHECK_EQ(comm == nullptr, members(rank.number).empty());
        return comm ? ncclAllGather(in, out, 1, ncclInt, comm, rank.stream) : ncclSuccess;
      });
  for (ncclComm_t &comm : others)
    CHECK_NCCL(ncclCommDestroy(std::exchange(comm, nullptr)));
}

void communicators() {
  std::vector<ncclComm_t> others(ownRanks.size());
  const auto otherOf = [&](Rank &rank) { return &others[&rank - ownRanks.data()]; };
  inGroup([&](Rank &rank) {
    const int color = rank.number == 1 ? NCCL_SPLIT_NOCOLOR : rank.number % 2;
    CHECK_NCCL(ncclCommSplit(rank.comm, color, -rank.number, otherOf(rank), nullptr));
  });
  expectMembers(others, [](int rank) {
    std::vector<int> members;
    for (int each = ranks; rank != 1 && each-- > 0;)
      if (each != 1 && each % 2 == rank % 2)
        members.push_back(each);
    return members;
  });

  const auto from = [](int first) {
    return [=](int rank) {
      std::vector<int> members;
      for (int each = first; rank >= first && each < ranks; ++each)
        members.push_back(each);
      return members;
    };
  };
  inGroup([&](Rank &rank) {
    if (int excluded = 0; rank.number != excluded)
      CHECK_NCCL(
          ncclCommShrink(rank.comm, &excluded, 1, otherOf(rank), nullptr, NCCL_SHRINK_DEFAULT));
  });
  expectMembers(others, from(1));

  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  const ncclUniqueId id = sharedId();
  forEach([&](Rank &rank) {
    CHECK_EQ(ncclCommInitRankConfig(otherOf(rank), ranks, id, rank.number, &config),
             ncclInProgress);
  });
  forEach([&](Rank &rank) {
    ncclResult_t state = ncclInProgress;
    while (state == ncclInProgress)
      CHECK_NCCL(ncclCommGetAsyncError(*otherOf(rank), &state));
    CHECK_NCCL(state);
  });
  expectMembers(others, from(0));

  if (ownRanks.size() == ranks) {
    std::vector<int> devices;
    forEach([&](Rank &rank) { devices.push_back(rank.device); });
    CHECK_NCCL(ncclCommInitAll(others.data(), ranks, devices.data()));
    expectMembers(others, from(0));
  }
}

void badArguments() {
  const Rank &rank = ownRanks[0];
  CHECK_CUDA(cudaSetDevice(rank.device));
  DeviceBuffer<int> one(1);
  const auto refuses = [](ncclResult_t result, const char *words) {
    CHECK_EQ(result, ncclInvalidArgument);
    CHECK(std::strstr(ncclGetLastError(nullptr), words) != nullptr);
  };
  refuses(ncclBcast(one, 1, ncclInt, ranks, rank.comm, nullptr), "there is no rank");
  refuses(ncclBcast(one, 1, ncclNumTypes, 0, rank.comm, nullptr), "no data type");
  refuses(ncclBcast(nullptr, 1, ncclInt, 0, rank.comm, nullptr), "is null");
  refuses(ncclBcast(one, 65, ncclInt, 0, rank.comm, nullptr), "needs 260 bytes");
  refuses(ncclBcast(one, SIZE_MAX, ncclInt, 0, rank.comm, nullptr), "too large");
  refuses(ncclBcast(one, 1, ncclInt, 0, nullptr, nullptr), "never made");
  refuses(ncclAllReduce(one, one, 1, ncclInt, ncclNumOps, rank.comm, nullptr), "no reduction");
  ncclComm_t comm;
  refuses(ncclCommInitRank(&comm, 1, ncclUniqueId{}, 0), "not from ncclGetUniqueId");
  refuses(ncclCommInitAll(&comm, 0, nullptr), "1 to 4096 ranks");
  CHECK_EQ(ncclGroupEnd(), ncclInvalidUsage);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  startRanks(std::atoi(argv[1]));
  if (argc > 2)
    badArguments();
  forEach([](Rank &rank) {
    int count = 0, number = -1, device = -1;
    CHECK_NCCL(ncclCommCount(rank.comm, &count));
    CHECK_NCCL(ncclCommUserRank(rank.comm, &number));
    CHECK_NCCL(ncclCommCuDevice(rank.comm, &device));
    CHECK(count == ranks && number == rank.number && device == rank.device);
  });
  arithmetic<signed char>(ncclInt8);
  arithmetic<unsigned char>(ncclUint8);
  arithmetic<int>(ncclInt32);
  arithmetic<unsigned>(ncclUint32);
  arithmetic<long long>(ncclInt64);
  arithmetic<unsigned long long>(ncclUint64);
  arithmetic<__half>(ncclFloat16);
  arithmetic<float>(ncclFloat32);
  arithmetic<double>(ncclFloat64);
  arithmetic<__nv_bfloat16>(ncclBfloat16);
  arithmetic<__nv_fp8_e4m3>(ncclFloat8e4m3);
  arithmetic<__nv_fp8_e5m2>(ncclFloat8e5m2);
  signsAndOrder();
  for (const size_t n : {0, 1, 4099, 150'001})
    for (const bool inPlace : {false, true})
      shapes(n, inPlace);
  order();
  communicators();
  forEach([](Rank &rank) {
    CHECK_NCCL(ncclCommFinalize(rank.comm));
    CHECK_NCCL(ncclCommDestroy(rank.comm));
    CHECK_CUDA(cudaStreamDestroy(rank.stream));
  });
  MPI_Finalize();
}
