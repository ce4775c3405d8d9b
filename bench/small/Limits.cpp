// What the machine can do in plain host code on all its CPUs, at the width that this is built for.
//
//   limits fma             prints the operations a second in float and in double
//   limits READ WRITTEN    prints the bytes a second, for a loop that moves so many

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <omp.h>
#include <string>
#include <sys/mman.h>

namespace {

#if defined(__AVX512F__)
constexpr std::size_t vectorBytes = 64;
#elif defined(__AVX__)
constexpr std::size_t vectorBytes = 32;
#else
constexpr std::size_t vectorBytes = 16;
#endif

template <class T>
using Vector [[gnu::vector_size(vectorBytes)]] = T;

template <class T>
void keep(const T &value) {
  asm volatile("" : : "m"(value) : "memory");
}

/// The best time of `work`, which every thread runs.
template <class Work>
double bestSeconds(Work work) {
  double best = INFINITY;
  const double end = omp_get_wtime() + 0.03;
  for (int runs = 0; runs < 5 || omp_get_wtime() < end; ++runs) {
    const double start = omp_get_wtime();
#pragma omp parallel
    work();
    best = std::min(best, omp_get_wtime() - start);
  }
  return best;
}

template <class T>
double operationsPerSecond() {
  // Enough independent sums to fill every pipeline, and few enough for 16 registers.
  constexpr int chains = 12;
  constexpr int turns = 500'000;
  const double seconds = bestSeconds([] {
    const volatile T half = 0.5;
    const Vector<T> factor = Vector<T>{} + half;
    std::array<Vector<T>, chains> sums{};
    for (Vector<T> &sum : sums)
      sum += half;
    for (int turn = 0; turn < turns; ++turn)
      for (Vector<T> &sum : sums)
        sum = sum * factor + factor;
    for (const Vector<T> sum : sums)
      keep(sum);
  });
  return 2.0 * turns * chains * omp_get_max_threads() * vectorBytes / sizeof(T) / seconds;
}

/// Adds up `Inputs` arrays, into another or into a register. Together they take `bytes`.
template <int Inputs, bool Writes>
double bytesPerSecond(std::size_t bytes) {
  constexpr std::size_t arrays = Inputs + (Writes ? 1 : 0);
  constexpr std::size_t hugePage = 2 << 20;
  const std::size_t count = std::max<std::size_t>(bytes / arrays / vectorBytes, 1);
  const std::size_t size = (arrays * count * vectorBytes / hugePage + 1) * hugePage;
  auto *data = static_cast<Vector<int> *>(std::aligned_alloc(hugePage, size));
  madvise(data, size, MADV_HUGEPAGE);
  std::fill_n(data, arrays * count, Vector<int>{} + 1);
  const double seconds = bestSeconds([=] {
    Vector<int> total{};
#pragma omp for nowait
    for (std::size_t i = 0; i < count; ++i) {
      Vector<int> sum = Vector<int>{} + 1;
      for (std::size_t input = 0; input < Inputs; ++input)
        sum += data[input * count + i];
      if (Writes)
        data[Inputs * count + i] = sum;
      else
        total += sum;
    }
    keep(Vector<int>(total));
  });
  std::free(data);
  return static_cast<double>(arrays * count * vectorBytes) / seconds;
}

double bytesPerSecond(std::size_t read, std::size_t written) {
  constexpr std::array byInputs{bytesPerSecond<0, true>, bytesPerSecond<1, true>,
                                bytesPerSecond<2, true>, bytesPerSecond<3, true>,
                                bytesPerSecond<4, true>, bytesPerSecond<2, false>};
  const std::size_t inputs = (read + written / 2) / std::max<std::size_t>(written, 1);
  return byInputs.at(std::min(inputs, byInputs.size() - 1))(read + written);
}

} // namespace

int main(int argc, char **argv) {
  if (argc == 2 && std::string(argv[1]) == "fma")
    std::cout << operationsPerSecond<float>() << ' ' << operationsPerSecond<double>() << '\n';
  else if (argc == 3)
    std::cout << bytesPerSecond(std::stoull(argv[1]), std::stoull(argv[2])) << '\n';
  else
    return 2;
}
