// A batch of FFTs, one for each block: radix-2 butterflies in shared memory, after a bit reversal.

#include <complex>

constexpr int bits = 9, points = 1 << bits;

__global__ void fft(const float2 *twiddles, const float2 *in, float2 *out) {
  __shared__ float2 data[points];
  int t = threadIdx.x, first = blockIdx.x * points;
  for (int i = t; i < points; i += blockDim.x)
    data[__brev(i) >> (32 - bits)] = in[first + i];
  __syncthreads();
  for (int stage = 0; stage < bits; ++stage) {
    int span = 1 << stage, position = t & (span - 1);
    int low = ((t >> stage) << (stage + 1)) + position, high = low + span;
    float2 w = twiddles[position << (bits - 1 - stage)], a = data[low], b = data[high];
    float2 turned = make_float2(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    data[low] = make_float2(a.x + turned.x, a.y + turned.y);
    data[high] = make_float2(a.x - turned.x, a.y - turned.y);
    __syncthreads();
  }
  for (int i = t; i < points; i += blockDim.x)
    out[first + i] = data[i];
}

using Complex = std::complex<float>;

void fourier(const Complex *twiddles, const Complex *in, Complex *out, int stride) {
  const int half = points / stride / 2;
  if (half == 0) {
    *out = *in;
    return;
  }
  fourier(twiddles, in, out, 2 * stride);
  fourier(twiddles, in + stride, out + half, 2 * stride);
  for (int i = 0; i < half; ++i) {
    const Complex turned = out[half + i] * twiddles[i * stride];
    out[half + i] = out[i] - turned;
    out[i] += turned;
  }
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int batch = 1024;
  std::vector<Complex> twiddles(points / 2), in(batch * points), out(batch * points);
  for (int i = 0; i < points / 2; ++i)
    twiddles[i] = std::polar(1.0, -2 * M_PI * i / points);
  std::memcpy(in.data(), work.floats(2 * in.size()).data(), in.size() * sizeof(Complex));
  for (int first = 0; first < batch * points; first += points)
    fourier(twiddles.data(), &in[first], &out[first], 1);
  work.flops = 5.0 * batch * points * bits;
  work.launch(TWINS(fft), batch, points / 2, work.input(twiddles).as<const float2>(),
              work.input(in).as<const float2>(), work.output(out, {1e-4}).as<float2>());
});
