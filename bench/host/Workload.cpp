#include "Workload.h"

namespace bench {

Benchmark::Benchmark(Bound bound, void (*describe)(Workload &), const char *file)
    : bound(bound), describe(describe), file(file) {
  all().push_back(this);
}

std::vector<const Benchmark *> &Benchmark::all() {
  static std::vector<const Benchmark *> benchmarks;
  return benchmarks;
}

MatrixProduct::MatrixProduct(Workload &work, int n) {
  const auto size = static_cast<std::size_t>(n);
  const std::vector<float> left = work.floats(size * size);
  const std::vector<float> right = work.floats(size * size);
  std::vector<float> product(size * size);
  for (std::size_t row = 0; row < size; ++row)
    for (std::size_t k = 0; k < size; ++k)
      for (std::size_t column = 0; column < size; ++column)
        product[row * size + column] += left[row * size + k] * right[k * size + column];
  work.flops = 2.0 * n * n * n;
  a = work.input(left);
  b = work.input(right);
  c = work.output(product, {1e-4});
}

} // namespace bench
