// Kernels in different streams, and the flags that order them.

#include "case.h"

#include <initializer_list>

int *data, *flag;
cudaStream_t one, two;

__global__ void store(int *to, int step) {
  to[threadIdx.x * step] = threadIdx.x; // at: store
}

__global__ void load(const int *from, int *to) {
  to[threadIdx.x] = from[threadIdx.x]; // expect: race with=store kernel=load object=from
}

void hasNoOrder() {
  store<<<1, 32, 0, one>>>(data, 1);
  load<<<1, 32, 0, FAULTY(two, one)>>>(data, data + 32);
}

__global__ void storeBytes(char *to) { to[threadIdx.x * 2] = 1; }

void interleaves() {
  storeBytes<<<1, 64, 0, one>>>(reinterpret_cast<char *>(data));
  storeBytes<<<1, 64, 0, two>>>(reinterpret_cast<char *>(data) + 1);
}

__global__ void count(int *counter) {
  atomicAdd(counter, 1); // at: count
}

void addsAtomically() {
  cudaMemset(data, 0, sizeof *data);
  count<<<1, 32, 0, one>>>(data);
  count<<<1, 32, 0, two>>>(data);
  int total;
  MENDED_BY(cudaStreamSynchronize(one));
  cudaMemcpyAsync(&total, data, 4, cudaMemcpyDefault, two); // expect: race with=count
}

__global__ void produce(int *to, int *ready) {
  *to = 5;
  __threadfence();
  atomicExch(ready, 1);
}

__global__ void consume(int *from, int *ready) {
  while (atomicAdd(ready, 0) == 0) {
  }
  __threadfence();
  from[1] = from[0];
}

/// The flag also orders what comes before the one with what comes after the other.
void passesAFlag() {
  cudaMemset(flag, 0, sizeof *flag);
  consume<<<1, 1, 0, two>>>(data, flag);
  cudaMemsetAsync(data, 0, 3 * sizeof *data, two);
  cudaMemsetAsync(data + 2, 1, sizeof *data, one);
  produce<<<1, 1, 0, one>>>(data, flag);
}

__global__ void turn(int *turns, cudaGraphConditionalHandle handle) {
  cudaGraphSetConditional(handle, ++*turns < 3);
}

void loopsInAGraph() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t loop;
  cudaGraphNodeParams node{cudaGraphNodeTypeConditional};
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandleCreate(&node.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
  node.conditional.type = cudaGraphCondTypeWhile;
  node.conditional.size = 1;
  cudaGraphAddNode(&loop, graph, nullptr, 0, &node);
  cudaStreamBeginCaptureToGraph(two, node.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                cudaStreamCaptureModeGlobal);
  turn<<<1, 1, 0, two>>>(data, node.conditional.handle);
  cudaStreamEndCapture(two, nullptr);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int launch = 0; launch < 2; ++launch) {
    cudaMemsetAsync(data, 0, sizeof *data, one);
    cudaGraphLaunch(executable, one);
  }
}

__global__ void clear(int *to) {
  *to = 0; // expect: use-after-free with=free
}

void freesInAnotherStream() {
  int *block;
  cudaMallocAsync(&block, sizeof *block, one);
  clear<<<1, 1, 0, one>>>(block);
  cudaFreeAsync(block, FAULTY(two, one)); // at: free
}

int main() {
  cudaMalloc(&data, 1024);
  cudaMalloc(&flag, sizeof *flag);
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  for (const auto scene : {hasNoOrder, interleaves, addsAtomically, passesAFlag, loopsInAGraph,
                           freesInAnotherStream}) {
    scene();
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
  }
  cudaFree(data);
  cudaFree(flag);
}
