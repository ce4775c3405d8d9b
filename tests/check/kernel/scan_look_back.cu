// CUB's scans give the operator the unset totals of tiles before the first, and drop its result.
// That is not the program's bug. A value of its own that is unset still is.

#include "case.h"

#include <thrust/device_vector.h>
#include <thrust/scan.h>

struct Edge {
  float weight;
  unsigned end;
};

struct Lighter {
  __device__ Edge operator()(Edge a, Edge b) const {
    unsigned slack;
    if (FAULTY(false, true))
      slack = 1;
    while (a.end > b.end + slack) // expect: uninitialized object=slack
      a.end /= 2;
    return {min(a.weight, b.weight), a.end};
  }
};

int main() {
  constexpr int n = 50'000;
  const thrust::device_vector<unsigned> keys(n, 1);
  thrust::device_vector<Edge> lightest(n);
  Edge *edges;
  cudaMalloc(&edges, n * sizeof *edges);
  cudaMemset(edges, 0, n * sizeof *edges);
  thrust::inclusive_scan_by_key(keys.begin(), keys.end(), thrust::device_pointer_cast(edges),
                                lightest.begin(), cuda::std::equal_to<>(), Lighter());
  cudaFree(edges);
}
