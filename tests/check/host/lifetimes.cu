// Frees, and copies that the API refuses.
// options: --checks no-api-errors
// options: --checks memory

#include "case.h"

__device__ int table[4];
int host[64];

void freesTwice() {
  int *data;
  cudaMalloc(&data, 16);
  cudaFree(data);                  // at: first
  cudaFree(FAULTY(data, nullptr)); // expect: use-after-free with=first says="second time"
}

void freesTwiceInAStream(cudaStream_t stream) {
  int *data;
  cudaMallocAsync(&data, 16, stream);
  cudaFreeAsync(data, stream);                  // at: firstInStream
  cudaFreeAsync(FAULTY(data, nullptr), stream); // expect: use-after-free with=firstInStream
}

void freesWrongPointers() {
  int *data;
  cudaMalloc(&data, 16);               // at: whole
  cudaFree(FAULTY(data + 1, nullptr)); // expect: out-of-bounds offset=4 with=whole
  cudaFree(FAULTY(host, nullptr));     // expect: host-pointer
  cudaFree(data);
}

void copiesTooMuch() {
  int *data;
  const size_t bytes = FAULTY(20, 16);
  cudaMalloc(&data, 16);                                 // at: small
  cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice); // expect: out-of-bounds with=small
  cudaMemset(data - FAULTY(1, 0), 0, 4);                 // expect: out-of-bounds offset=-4
  cudaMemcpyToSymbol(table, host, bytes);                // expect: out-of-bounds object=table
  cudaFree(data);
}

void copiesFreedMemory() {
  int *old, *fresh;
  cudaMalloc(&old, 16);
  cudaFree(old); // at: freed
  cudaMalloc(&fresh, 16);
  cudaMemset(FAULTY(old, fresh), 0, 16); // expect: use-after-free with=freed
  cudaFree(fresh);
}

void copiesFreedMemoryOfAPool(cudaStream_t stream) {
  int *old, *fresh;
  cudaMallocAsync(&old, 16, stream);
  cudaFreeAsync(old, stream); // at: pooled
  cudaMallocAsync(&fresh, 16, stream);
  cudaMemsetAsync(FAULTY(old, fresh), 0, 16, stream); // expect: use-after-free with=pooled
  cudaFreeAsync(fresh, stream);
}

void copiesFreedMemoryOfAGraph(cudaStream_t stream) {
  int *data;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&data, 16, stream);
  cudaMemsetAsync(data, 0, 16, stream);
  MARRED_BY(cudaFreeAsync(data, stream));
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (int turn = 0; turn < 3; ++turn)
    cudaGraphLaunch(executable, stream);
  cudaMemsetAsync(data, 1, 16, stream); // expect: use-after-free count=1
  MENDED_BY(cudaFreeAsync(data, stream));
  cudaStreamSynchronize(stream);
}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  freesTwice();
  freesTwiceInAStream(stream);
  freesWrongPointers();
  copiesTooMuch();
  copiesFreedMemory();
  copiesFreedMemoryOfAPool(stream);
  copiesFreedMemoryOfAGraph(stream);
}
