"""heddle cc takes sloppy sources that nvcc takes."""

import os
import unittest

from workspace import BUILD, HEDDLE, Workspace

HEADER = """\
template <typename T>
struct Box {
  T value;
  __host__ __device__ Box(T);
  __host__ __device__ T get() const;
  T twice() const;
  __device__ T lane() const;
};
__global__ void fill(int *out);
"""
SOURCE = """\
#include "box.h"
#include <sm_30_intrinsics.h>
template <typename T> T Box<T>::lane() const { return threadIdx.x; }
template <typename T> Box<T>::Box(T given) : value(given) {}
template <typename T> __device__ T Box<T>::get() const { return value; }
template <typename T> __host__ __device__ T Box<T>::twice() const { return 2 * value; }
__host__ __device__ int store(int *to, int value) { *to = value; }
void fill(int *out) {
  __device__ __shared__ int lanes[32];
  int lane, first;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
#pragma unroll
  if (lane == 0)
    first = Box<int>(50).twice() + Box<int>(7).get();
  lanes[lane] = Box<int>(0).lane() + __shfl_sync(~0U, first, 0);
  __syncthreads();
  asm("add.u32 %0, %1, %2;" : "=r"(first) : "r"(31) "r"(-lane));
  store(out + lane, lanes[first]);
}
int main() {
  int *out;
  cudaMallocManaged(&out, 128);
  fill << <1, 64 >> 1 >> > (out);
  cudaDeviceSynchronize();
  store(out + 1, __LINE__);
  printf("%d %d %s\\n", out[0], out[1], __FILE__);
}
"""


class Dialect(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("box.h", HEADER)

    def test_spellings_that_clang_refuses(self) -> None:
        for ending in "\n", "\r\n":
            source = self.write("a.cu", SOURCE.replace("\n", ending))
            self.cc("-w", "-MD", "-MF", "a.d", "a.cu", "-o", "app")
            self.assertEqual(self.output("./app"), "138 25 a.cu\n")
            self.assertEqual(source.read_bytes().decode(), SOURCE.replace("\n", ending))
            rule = (self.folder / "a.d").read_text()
            self.assertIn("box.h", rule)
            self.assertNotIn("translated", rule)

    def test_a_real_error_is_shown_alone_at_its_line(self) -> None:
        self.write("a.cu", SOURCE.replace("cudaDeviceSynchronize", "missing"))
        message = self.failure(1, "cc", "-w", "a.cu")
        self.assertIn("a.cu:24:3: error: use of undeclared identifier 'missing'", message)
        self.assertEqual(message.count("error:"), 1)

    def test_a_constexpr_function_may_call_the_maths_library(self) -> None:
        self.write(
            "a.cu",
            """\
__device__ constexpr double three() { return ::log2(8.); }
__global__ void show() { printf("%g", three()); }
int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }
""",
        )
        self.assertEqual(self.output(HEDDLE, "run", "a.cu"), "3")

    def test_registers_pragmas_in_macros_and_classes_of_one_side(self) -> None:
        self.write(
            "a.cu",
            """\
#define UNROLL #pragma unroll
#define UNROLL_TWO #pragma unroll 2 // Half of them.
#ifdef __CUDA_ARCH__
struct One { int value; __device__ One() : value(1) {} };
#else
struct One { int value; __host__ One() : value(0) {} };
#endif
__global__ void show(unsigned pair) {
  unsigned product;
  asm("{ .reg .u16 %al, %ah; mov.b32 {%al, %ah}, %1;" // Note: 100%sure.
      "  mul.wide.u16 %0, %al, %ah; }" : "=r"(product) : "r"(pair));
  UNROLL
  for (int turn = 0; turn < 2; ++turn)
    UNROLL_TWO
    for (int step = 0; step < 4; ++step)
      product += One().value;
  printf("%u", product);
}
int main() { show<<<1, 1>>>(0x60007); return cudaDeviceSynchronize(); }
""",
        )
        self.assertEqual(self.output(HEDDLE, "run", "a.cu"), "50")

    def test_the_headers_serve_cpp11(self) -> None:
        self.write(
            "a.cu",
            """\
#include <cuda_fp8.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>
#include <cublasLt.h>
#include <curand_kernel.h>
#include <mma.h>
using namespace nvcuda::wmma;
namespace cg = cooperative_groups;
__global__ void show() {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(a, 1), fill_fragment(b, 2), fill_fragment(sums, 0);
  mma_sync(sums, a, b, sums);
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int total = cg::reduce(warp, cg::inclusive_scan(warp, 1), cg::plus<int>());
  if (threadIdx.x == 0)
    printf("%d %d", __half2int_rn(sums.x[0]), total);
}
int main() { show<<<1, 32>>>(); return cudaDeviceSynchronize(); }
""",
        )
        self.assertEqual(self.output(HEDDLE, "run", "--cc=-std=c++11", "a.cu"), "32 528")

    def test_a_source_for_cuda_12s_thrust_and_cub(self) -> None:
        self.write(
            "a.cu",
            """\
#include <cub/warp/warp_reduce.cuh>
#include <thrust/functional.h>
struct Square : thrust::unary_function<int, int> {
  __host__ __device__ result_type operator()(int x) const { return x * x; }
};
__global__ void show() {
  __shared__ cub::WarpReduce<int>::TempStorage room;
  using Numbers = cub::CountingInputIterator<int>;
  const cub::TransformInputIterator<int, Square, Numbers> squares(Numbers(1), {});
  const int most = cub::WarpReduce<int>(room).Reduce(squares[threadIdx.x], cub::Max());
  if (threadIdx.x == 0)
    printf("%d", thrust::identity<int>()(most));
}
int main() { show<<<1, 32>>>(); return cudaDeviceSynchronize(); }
""",
        )
        self.assertEqual(self.output(HEDDLE, "run", "--cc=-std=c++14", "a.cu"), "1024")

    def test_the_hosts_integers_wrap(self) -> None:
        self.write("a.cu", "int main(int n, char **) { return n + INT_MAX > n; }\n")
        self.cc("-O2", "a.cu", "-o", "app")
        self.call("./app")

    def test_half_precision_serves_a_host_compiler_and_has_switches(self) -> None:
        self.write(
            "a.cpp",
            """\
#include <cuda_fp8.h>
#ifdef __CUDA_NO_HALF_OPERATORS__
half operator+(const half &a, const half &b) { return __hadd(a, b); }
static_assert(!__is_constructible(half, float), "the conversion is switched off");
#endif
int main() { return __half2int_rz(__float2half(1.5F) + half(__nv_fp8_e4m3(41))); }
""",
        )
        command = ["g++", "-std=c++11", "-Wall", "-Wextra", f"-I{BUILD}/lib/heddle/cuda/include"]
        for switches in [], ["-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__"]:
            self.output(*command, *switches, "a.cpp", "-o", "app")
            self.call("./app", status=41)

    def test_what_heddle_lacks_is_named(self) -> None:
        for source, feature in {
            "cudaExternalMemory_t memory;": "memory or a semaphore of another API",
            "void start() { cuGreenCtxCreate(0, 0, 0, 0); }": "a green context",
        }.items():
            self.write("a.cu", source)
            self.assertIn(f"unsupported: {feature}", self.failure(1, "cc", "-c", "a.cu"))
        self.write("a.cu", "int size = cudaExternal;")
        self.assertNotIn("unsupported", self.failure(1, "cc", "-c", "a.cu"))

    def test_a_launch_from_the_device_asks_for_its_flag(self) -> None:
        self.write("a.cu", "__global__ void a() {} __global__ void b() { a<<<1, 1>>>(); }")
        self.assertIn("needs -rdc=true", self.failure(1, "cc", "-c", "a.cu"))

    def test_a_call_of_the_other_side_is_a_warning_and_fails_if_reached(self) -> None:
        calls = "".join(f"  if (n == {-number}) n = complain(n).code;\n" for number in range(1, 25))
        self.write(
            "a.cu",
            f"""\
struct Report {{ int code; Report(int code) : code(code) {{}} ~Report() {{ puts("host"); }} }};
Report complain(int n) {{ return n; }}
__device__ int lane() {{ return threadIdx.x; }}
__host__ __device__ int check(int n) {{
{calls}  return n == 99 ? lane() : n;
}}
template <int N> __host__ __device__ int far() {{ return complain(N).code; }}
template __host__ __device__ int far<1>();
__global__ void show(int n) {{ printf("%d\\n", check(n)); }}
int main(int count, char **) {{
  show<<<1, 1>>>(count == 1 ? 1 - check(-4) : -1);
  return cudaDeviceSynchronize() == cudaErrorLaunchFailure;
}}
""",
        )
        warnings = self.call(HEDDLE, "cc", "a.cu").stderr
        self.assertRegex(warnings, r"a\.cu:28:\d+: warning: reference to __host__ function")
        self.assertEqual(self.output("./a.out"), "host\n5\n")
        self.call("./a.out", "reach it", status=1)
        self.assertIn("error", self.failure(1, "cc", "-Werror=cross-execution-space-call", "a.cu"))

    def test_a_shared_variable_is_never_constructed(self) -> None:
        source = """\
struct Point { int x; __device__ Point() : x(printf("constructed")) {} };
template <typename T> __global__ void show() {
  __shared__ T unused, points[2];
  [&] { points[threadIdx.x].x = threadIdx.x + 5; }();
  __syncthreads();
  printf("%d", points[1 - threadIdx.x].x);
}
int main() { show<Point><<<1, 2>>>(); return cudaDeviceSynchronize(); }
"""
        self.write("a.cu", source)
        self.cc("a.cu")
        self.assertCountEqual(self.output("./a.out"), "56")
        self.write("a.cu", "__global__ void k() { __shared__ int a[2] = {1, 2}; }")
        self.assertIn("initialization is not", self.failure(1, "cc", "a.cu"))

    def test_declarations_and_launches_that_nvcc_completes(self) -> None:
        self.write(
            "a.cu",
            """\
template <typename T> __host__ __device__ T twice(T x) { return 2 * x; }
template <> int twice<int>(int x) { return 3 * x; }
template <typename T> __global__ void show(const T __restrict__ *none, int turns) {
  extern __shared__ T total[1];
  total[0] = 0;
#pragma unroll turns
  for (int turn = 0; turn < turns; ++turn)
    total[0] += twice<T>(gridDim.y);
  if (blockIdx.y == 0)
    printf("%d", total[0]);
}
template void show<int>(const int *, int);
int main() { show<int><<<{1, 2}, {1, 1}>>>(nullptr, 5); return cudaDeviceSynchronize(); }
""",
        )
        self.assertEqual(self.output(HEDDLE, "run", "a.cu"), "30")

    def test_a_half_adds_to_a_float(self) -> None:
        self.write(
            "a.cu",
            "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
            "int main() { float x = 4097; x += half(2); x -= nv_bfloat16(4096); return x; }",
        )
        self.call(HEDDLE, "run", "a.cu", status=3)

    def test_a_flag_that_only_gcc_knows_is_left_out(self) -> None:
        self.write("a.cu", "int main() {}")
        result = self.call(HEDDLE, "cc", "a.cu", "-Xcompiler", "-fno-gnu-unique,-O2")
        self.assertRegex(result.stderr, "^heddle: warning: left out -fno-gnu-unique, .*\n$")

    def test_a_kernel_is_no_device_function(self) -> None:
        self.write("a.cu", "__global__ void f();\n__device__ void f() {}\n")
        self.assertIn("a.cu:2:", self.call(HEDDLE, "cc", "-c", "a.cu", status=1).stderr)

    def test_a_translation_changes_nothing_else(self) -> None:
        source = """\
template <typename T> struct One { static const int value = 1; };
template <bool> struct Flag { __device__ int get(); };
template <> struct Flag<true> { __device__ int get(); };
int Flag<(2 > 1)>::get() { return 7; }
__global__ void show() {
#pragma unroll 8 / 2 // unroll it
  printf("%d\\n", Flag<true>().get());
}
int main() {
  show << <One<One<One<int>> >::value, 1 >> > ();
  cudaDeviceSynchronize();
}
"""
        for line_end in ("\n", "\r\n", "\r"):
            self.write("a.cu", source.replace("\n", line_end))
            self.assertEqual(self.output(HEDDLE, "run", "a.cu"), "7\n")

    def test_errors_that_only_resemble_the_dialect_stay(self) -> None:
        self.write("a.cu", "__global__ void k() { __shared__ int a; __device__ int b; }")
        self.assertIn("non-static local", self.failure(1, "cc", "-c", "a.cu"))
        os.mkfifo(self.folder / "pipe")
        self.write("a.cu", '#line 1 "pipe"\nint a = ;')
        self.assertIn("expected expression", self.failure(1, "cc", "-c", "a.cu"))


if __name__ == "__main__":
    unittest.main()
