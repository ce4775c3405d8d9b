// `compile < FILE.cl` builds the kernel `generated`, and launches it three times on one work-group.
// It prints the seconds that all this took, and then the results.

#include "../host/OpenCl.h"

#include <chrono>
#include <iostream>
#include <iterator>
#include <numeric>
#include <vector>

namespace {

constexpr int threads = 64;

std::vector<unsigned> run(const std::string &source) {
  const cl::Program program(source);
  program.build();
  std::vector<unsigned> values(threads);
  std::iota(values.begin(), values.end(), 0);
  const cl::Buffer in(values.begin(), values.end(), /*readOnly=*/true);
  const cl::Buffer out(CL_MEM_WRITE_ONLY, threads * sizeof(unsigned));
  cl::KernelFunctor<cl::Buffer, cl::Buffer> kernel(program, "generated");
  for (int launch = 0; launch < 3; ++launch)
    kernel({cl::NDRange(threads), cl::NDRange(threads)}, in, out).wait();
  cl::copy(out, values.begin(), values.end());
  return values;
}

} // namespace

int main() try {
  // This pays for loading the compiler.
  run("__kernel void generated(__global uint *in, __global uint *out) { *out = *in; }");
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});
  const auto start = std::chrono::steady_clock::now();
  const std::vector<unsigned> values = run(source);
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  for (const unsigned value : values)
    std::cout << ' ' << value;
  std::cout << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << " failed\n";
  return 1;
}
