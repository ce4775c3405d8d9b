// Halves: a bias and a GELU on pairs, which are stored as halves and computed as floats.

#include <cuda_fp16.h>

__host__ __device__ float gelu(float x) {
  return 0.5f * x * (1 + tanhf(0.7978845608f * (x + 0.044715f * x * x * x)));
}

__global__ void biasGelu(int pairs, int columns, const __half2 *in, const __half2 *bias,
                         __half2 *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pairs) {
    float2 x = __half22float2(in[i]), shift = __half22float2(bias[i % columns]);
    out[i] = __floats2half2_rn(gelu(x.x + shift.x), gelu(x.y + shift.y));
  }
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int channels = 3072, n = 768 * channels;
  const auto in = converted<__half>(work.floats(n, -3, 3));
  const auto bias = converted<__half>(work.floats(channels));
  std::vector<__half> out(n);
  for (int i = 0; i < n; ++i)
    out[i] = gelu(float(in[i]) + float(bias[i % channels]));
  work.flops = 10.0 * n;
  work.launch(TWINS(biasGelu), blocksFor(n / 2, 256), 256, n / 2, channels / 2,
              work.input(in).as<const __half2>(), work.input(bias).as<const __half2>(),
              work.output(out, {1e-3}).as<__half2>());
});
