#include "Kernels.h"

namespace soak {

template <Word variant>
__global__ void advance(Word *data, Word turns, Word addend) {
  __shared__ Word tile[blockSize];
  const Word index = blockIdx.x * blockDim.x + threadIdx.x;
  Word word = data[index];
  for (Word turn = 0; turn < turns; ++turn)
    word = word * (2 * variant + 3) + addend;
  if (variant % 2 == 1) {
    tile[threadIdx.x] = word;
    __syncthreads();
    word = tile[blockSize - 1 - threadIdx.x];
  }
  data[index] = word;
}

void launchAdvance(const Plan &plan, Step step, Word *data, cudaStream_t stream) {
  void (*const kernels[variantCount])(Word *, Word, Word) = {advance<0>, advance<1>, advance<2>,
                                                             advance<3>};
  kernels[plan.variant]<<<plan.blocks, blockSize, 0, stream>>>(data, step.turns, step.addend);
}

} // namespace soak
