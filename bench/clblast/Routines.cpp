// Some of CLBlast's routines as benchmarks. The library brings its own kernels and launches.

#include "../host/OpenCl.h"
#include "../host/Workload.h"

#include <clblast.h>
#include <stdexcept>

namespace bench {
namespace {

constexpr auto byRows = clblast::Layout::kRowMajor;
constexpr auto asItIs = clblast::Transpose::kNo;
constexpr auto transposed = clblast::Transpose::kYes;

/// `routine` takes the queue and the workload's buffers, in the order in which they were made.
template <class Routine>
void calls(Workload &work, Routine routine) {
  work.library = [=](cl_command_queue queue, const std::vector<cl_mem> &buffers) {
    const clblast::StatusCode status = routine(&queue, buffers);
    if (status != clblast::StatusCode::kSuccess)
      throw std::runtime_error("CLBlast's status is " + std::to_string(static_cast<int>(status)));
  };
}

template <std::size_t N>
void gemm(Workload &work) {
  const MatrixProduct product(work, N);
  // The library multiplies what C held by 0, so that must not be NaNs.
  Buffer &c = work.buffers[product.c.buffer];
  c.initial.assign(c.initial.size(), {});
  calls(work, [](auto *queue, const auto &buffers) {
    return clblast::Gemm(byRows, asItIs, asItIs, N, N, N, 1.0F, buffers[0], 0, N, buffers[1], 0, N,
                         0.0F, buffers[2], 0, N, queue);
  });
}

template <clblast::Transpose Form>
void gemv(Workload &work) {
  constexpr std::size_t n = 2048;
  const auto a = work.floats(n * n);
  const auto x = work.floats(n);
  std::vector<float> y(n);
  for (std::size_t i = 0; i < n * n; ++i)
    y[Form == asItIs ? i / n : i % n] += a[i] * x[Form == asItIs ? i % n : i / n];
  work.input(a);
  work.input(x);
  work.updated(std::vector<float>(n), y, {2e-4});
  calls(work, [](auto *queue, const auto &buffers) {
    return clblast::Gemv(byRows, Form, n, n, 1.0F, buffers[0], 0, n, buffers[1], 0, 1, 1.0F,
                         buffers[2], 0, 1, queue);
  });
}

void axpy(Workload &work) {
  constexpr std::size_t n = 1 << 22;
  const auto x = work.floats(n);
  const auto y = work.floats(n);
  std::vector<float> sums(n);
  for (std::size_t i = 0; i < n; ++i)
    sums[i] = 2.5F * x[i] + y[i];
  work.input(x);
  work.updated(y, sums);
  calls(work, [](auto *queue, const auto &buffers) {
    return clblast::Axpy(n, 2.5F, buffers[0], 0, 1, buffers[1], 0, 1, queue);
  });
}

void dot(Workload &work) {
  constexpr std::size_t n = 1 << 22;
  const auto x = work.floats(n, 0, 1);
  const auto y = work.floats(n, 0, 1);
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i)
    sum += x[i] * y[i];
  work.input(x);
  work.input(y);
  work.output<float>({static_cast<float>(sum)});
  calls(work, [](auto *queue, const auto &buffers) {
    return clblast::Dot<float>(n, buffers[2], 0, buffers[0], 0, 1, buffers[1], 0, 1, queue);
  });
}

void transpose(Workload &work) {
  constexpr std::size_t n = 1920;
  const auto in = work.floats(n * n);
  std::vector<float> out(n * n);
  for (std::size_t i = 0; i < n * n; ++i)
    out[i] = in[i % n * n + i / n];
  work.input(in);
  work.output(out, {0});
  calls(work, [](auto *queue, const auto &buffers) {
    return clblast::Omatcopy(byRows, transposed, n, n, 1.0F, buffers[0], 0, n, buffers[1], 0, n,
                             queue);
  });
}

// For small matrices, the library has another kernel, which does not copy them first.
const Benchmark benchmarks[]{
    {Bound::Compute, gemm<256>, "Sgemm256"}, {Bound::Compute, gemm<1024>, "Sgemm1024"},
    {Bound::Memory, gemv<asItIs>, "Sgemv"},  {Bound::Memory, gemv<transposed>, "SgemvT"},
    {Bound::Memory, axpy, "Saxpy"},          {Bound::Memory, dot, "Sdot"},
    {Bound::Memory, transpose, "Somatcopy"},
};

} // namespace
} // namespace bench
