// What tests/cli/test_debug.py steps through. It finds lines by their comments.

#include <cstdio>

struct Pair {
  int count;
  float weight;
};

__device__ int launches = 7;
__constant__ float scales[3] = {0.5f, 1.5f, 2.5f};
namespace tables {
__device__ unsigned primes[4] = {2, 3, 5, 7};
}

__device__ int square(int side) {
  int area = side * side; // in square
  return area;
}

__device__ Pair heavier(Pair pair) {
  pair.weight += 1; // in heavier
  return pair;
}

__device__ int exchange(int *cells, int value) {
  cells[threadIdx.x] = value;
  __syncthreads(); // barrier in exchange
  return cells[blockDim.x - 1 - threadIdx.x];
}

__global__ void tour(int *out, Pair pair) {
  __shared__ int tile[64];
  extern __shared__ float spare[];
  int id = blockIdx.x * blockDim.x + threadIdx.x; // first line
  int digits[3] = {id / 100, id / 10 % 10, id % 10};
  tile[threadIdx.x] = square(id); // calls square
  spare[threadIdx.x % 4] = scales[1];
  __syncthreads();                       // barrier
  int left = __shfl_up_sync(~0u, id, 1); // shuffle
  int facing = tile[63 - threadIdx.x];   // after the shuffle
  __syncthreads();                       // second barrier
  int swapped = exchange(tile, left);    // calls exchange
  Pair other = heavier(pair);            // calls heavier
  out[id] = facing + swapped + digits[2] + other.count + launches + tables::primes[1]; // store
}

template <typename Body>
__global__ void forEach(Body body) {
  body(blockIdx.x * blockDim.x + threadIdx.x);
}

int main(int argc, char **argv) {
  int *out;
  cudaMallocManaged(&out, 128 * sizeof *out);
  tour<<<2, 64, 4 * sizeof(float)>>>(out, {5, 0.25f});
  cudaDeviceSynchronize();
  auto negate = [=] __device__(int index) {
    out[index] = -out[index]; // in the lambda
  };
  int host = out[3]; // on the host
  forEach<<<4, 32>>>(negate);
  cudaDeviceSynchronize();
  std::printf("result %d %d %s\n", host, out[67], argc > 1 ? argv[1] : "");
}
