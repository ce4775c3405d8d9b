"""--device nvidia: finding a driver, refusing by name, and the bundle for a real GPU."""

import sys
import tarfile
import unittest
from pathlib import Path

from workspace import BUILD, CHECKOUT, CUDA_HOME, HEDDLE, PROGRAM, Workspace

STAND_IN = CUDA_HOME / "lib64/libcuda.so.1"
SIGNS_OF_A_GPU = ("/dev/nvidiactl", "/dev/dxg", "/proc/driver/nvidia", "/usr/bin/nvidia-modprobe")

ASKS_FOR_DEVICES = """\
#include <cstdio>
int main() {
  int count = 0;
  std::puts(cudaGetErrorName(cudaGetDeviceCount(&count)));
}
"""
TOUCHES_DEVICE_MEMORY = """\
int main() {
  int *number;
  cudaMalloc(&number, sizeof *number);
  *(volatile int *)number = 1;
}
"""
USES_THE_DRIVER = """\
#include <cstdio>
#include <cuda.h>
int main() {
  CUcontext context = nullptr;
  char name[100];
  cuInit(0);
  cuDeviceGetName(name, sizeof name, 0);
  cudaFree(nullptr);
  cuCtxGetCurrent(&context);
  CUcontext primary;
  cuDevicePrimaryCtxRetain(&primary, 0);
  std::printf("%s %d\\n", name, context == primary);
}
"""
OPENCL = """\
kernel void scale(global float *out, constant float *factors, local float *tile) {
  tile[get_local_id(0)] = factors[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] * get_work_dim();
  if (get_global_id(0) == 1)
    printf("%v2hhd%% %s\\n", (char2)(-1, get_num_groups(0)), "done");
}
"""
LAUNCHES_PTX = """\
#include <cstdio>
#include <cuda.h>
int main() {
  float *out, *factors;
  cudaMallocManaged(&out, 16);
  cudaMallocManaged(&factors, 16);
  for (int i = 0; i < 4; ++i)
    factors[i] = i;
  CUmodule module;
  CUfunction scale;
  unsigned long long offset = 0;
  void *arguments[] = {&out, &factors, &offset};
  if (cuModuleLoad(&module, "a.ptx") || cuModuleGetFunction(&scale, module, "scale") ||
      cuLaunchKernel(scale, 2, 1, 1, 2, 1, 1, 8, 0, arguments, 0) || cuCtxSynchronize())
    return 1;
  std::printf("%g %g %g %g\\n", out[0], out[1], out[2], out[3]);
}
"""
ODD_MODULE = """\
#include <cstdio>
struct Node { const Node *next; int value; };
extern __device__ Node second;
__device__ Node first = {&second, 1}, second = {&first, 2};
__device__ const Node ring[2] = {{ring + 1, 3}, {ring, 4}};
__managed__ int shared[2] = {5, 6};
__device__ int *const places[2] = {shared, shared + 1};
__device__ const int large[20000] = {0, 7};
__constant__ int small[2] = {0, 8};
__device__ int _ = 9;
struct Many { int values[2000]; };
extern "C" __global__ void function_name(Many many) {
  const int one = many.values[1999];
  printf("%d %d %d %d %d %d\\n", first.next->next->value, ring[0].next->value, *places[1],
         large[one], small[one], _);
}
int main() {
  Many many{};
  many.values[1999] = 1;
  function_name<<<1, 1>>>(many);
  return cudaGetLastError() || cudaDeviceSynchronize();
}
"""
POLLS_FOR_OUTPUT = """\
#include <cstdio>
__global__ void greet() { printf("hello\\n"); }
int main(int count, char **) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  greet<<<1, 1>>>();
  cudaEventRecord(event);
  while ((count > 1 ? cudaEventQuery(event) : cudaStreamQuery(0)) == cudaErrorNotReady) {
  }
  cudaEventSynchronize(event);
  dprintf(1, "end\\n");
}
"""


class WithoutAGpu(Workspace):
    def use_driver(self, driver: Path) -> None:
        self.environment["HEDDLE_NVIDIA_DRIVER"] = str(driver)

    def test_a_driver_that_is_missing_or_is_none(self) -> None:
        self.write("a.cu", PROGRAM)
        for driver, cause in [
            (self.folder / "missing.so", "cannot be loaded"),
            (self.write("text.so", "no library"), "cannot be loaded"),
            (BUILD / "lib/libheddle-glsl.so", "has no cuInit"),
        ]:
            self.use_driver(driver)
            message = self.failure(1, "run", "--device", "nvidia", "a.cu")
            self.assertIn("--device nvidia finds no NVIDIA GPU", message)
            self.assertIn(cause, message)

    def test_a_program_by_itself_finds_no_device(self) -> None:
        self.cc(self.write("a.cu", ASKS_FOR_DEVICES), "-o", "a")
        self.use_driver(self.folder / "missing.so")
        self.environment["HEDDLE_DEVICE"] = "nvidia"
        run = self.call("./a")
        self.assertEqual(run.stdout, "cudaErrorNoDevice\n")
        self.assertIn("finds no NVIDIA GPU", run.stderr)

    def test_a_driver_that_sees_no_gpu(self) -> None:
        self.use_driver(STAND_IN)
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        message = self.failure(1, "run", "--device", "nvidia", "true")
        self.assertRegex(message, "finds no NVIDIA GPU: .* CUDA_ERROR_NO_DEVICE")

    @unittest.skipIf(any(Path(sign).exists() for sign in SIGNS_OF_A_GPU), "it has one")
    def test_heddles_own_library_is_not_taken_for_the_machines(self) -> None:
        self.enter_environment()
        self.assertIn("finds no NVIDIA GPU", self.failure(1, "run", "--device", "nvidia", "true"))

    def test_an_unknown_device(self) -> None:
        self.assertIn("not one of cpu, nvidia", self.failure(2, "run", "--device", "amd", "true"))


class OnTheStandIn(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.environment |= {"HEDDLE_DEVICE": "nvidia", "HEDDLE_NVIDIA_DRIVER": str(STAND_IN)}

    def test_one_executable_runs_on_both(self) -> None:
        self.cc(self.write("a.cu", PROGRAM), "-o", "a")
        self.assertIn("libheddle-stand-in.so", [path.name for path in self.files_used("./a")])
        self.assertEqual(self.output("./a"), "100\n")
        self.assertEqual(self.output(HEDDLE, "run", "--device", "cpu", "./a"), "100\n")

    def test_the_program_may_use_heddles_driver_library_too(self) -> None:
        self.cc(self.write("a.cu", USES_THE_DRIVER), "-lcuda", "-o", "a")
        self.assertEqual(self.output("./a"), "Heddle on Heddle CPU 1\n")

    def test_the_checker_keeps_the_host_from_the_stand_ins_memory(self) -> None:
        self.write("a.cu", TOUCHES_DEVICE_MEMORY)
        self.assertIn("[device-pointer]", self.failure(1, "check", "--no-leaks", "a.cu"))

    def test_it_has_one_gpu(self) -> None:
        self.assertIn("unsupported: --gpus with", self.failure(1, "run", "--gpus", "2", "true"))

    def test_vulkan_does_not_quietly_use_the_cpu(self) -> None:
        message = self.call("sh", "-c", '"$0" run vulkaninfo --summary; true', HEDDLE).stderr
        self.assertIn("unsupported: Vulkan and OpenGL with --device nvidia", message)


class OnAStrictDriver(Workspace):
    def setUp(self) -> None:
        super().setUp()
        driver = BUILD / "tests/libstrict-driver.so"
        self.environment |= {"HEDDLE_DEVICE": "nvidia", "HEDDLE_NVIDIA_DRIVER": str(driver)}

    def test_a_module_that_an_assembler_could_refuse(self) -> None:
        self.cc(self.write("a.cu", ODD_MODULE), "-o", "a")
        self.assertEqual(self.output("./a"), "1 4 6 7 8 9\n")
        self.environment["STRICT_DRIVER_VERSION"] = "12000"
        message = self.call("./a", status=1).stderr
        self.assertIn("unsupported: a kernel with over 4,096 bytes of arguments", message)

    def test_too_much_constant_memory(self) -> None:
        self.write("a.cu", "__constant__ char a[40000], b[40000];\n" + PROGRAM)
        self.assertIn("too much constant data", self.call(HEDDLE, "run", "a.cu").stderr)

    def test_output_is_not_left_in_the_driver_by_a_query(self) -> None:
        self.cc(self.write("a.cu", POLLS_FOR_OUTPUT), "-o", "a")
        self.assertEqual(self.output("./a"), "hello\nend\n")
        self.assertEqual(self.output("./a", "event"), "hello\nend\n")

    def test_a_driver_that_is_too_old(self) -> None:
        self.environment["STRICT_DRIVER_VERSION"] = "11080"
        self.assertIn("is for CUDA 11.8, and Heddle needs 12.0", self.failure(1, "run", "true"))


class OpenClAsPtx(Workspace):
    def test_a_driver_runs_it_from_source_and_from_spir_v(self) -> None:
        self.write("a.cl", OPENCL)
        self.cc(self.write("a.cu", LAUNCHES_PTX), "-lcuda", "-o", "a")
        self.output(HEDDLE, "compile", "a.cl", "-o", "a.spv")
        for source in ("a.cl", "a.spv"):
            self.output(HEDDLE, "compile", source, "-o", "a.ptx")
            self.assertEqual(self.output("./a"), "-1,2% done\n1 0 3 2\n")


class Bundle(Workspace):
    def test_it_runs_elsewhere_without_the_compiler(self) -> None:
        if self.is_sanitized:
            self.skipTest("the programs would need the sanitizer's library")
        only = "cuda/graphs/nodes|cuda/libraries/cufft|bench/Saxpy"
        maker = [sys.executable, "-B", str(CHECKOUT / "bench/bundle.py"), "--heddle", str(HEDDLE)]
        self.call(*maker, "--with-stand-in", "--only", only, "bundle.tar.xz")
        with tarfile.open(self.folder / "bundle.tar.xz") as archive:
            self.assertLess(archive.getmember("heddle-nvidia/lib/libheddle-compiler.so").size, 9999)
        self.call("tar", "xf", "bundle.tar.xz")
        self.environment["HEDDLE_NVIDIA_DRIVER"] = str(STAND_IN)
        self.environment["HEDDLE_TUNE"] = "off"
        # Heddle's own nvcc plays the peer, on the CPU.
        report = self.call("heddle-nvidia/on_gpu.py", "--nvcc", CUDA_HOME / "bin/nvcc").stdout
        self.assertIn("left out: cuda/libraries/cufft", report)
        self.assertIn("1 of 1 test programs passed", report)
        self.assertRegex(report, r"Saxpy +[\d.]+ +[\d.]+ +[\d.]+x")


if __name__ == "__main__":
    unittest.main()
