"""heddle check places a finding at the user's own line."""

import unittest

from checking import Checking, lines_of, marked_lines

HELPER = """
#include <cuda_runtime.h>
namespace pool {
float *take(int count) {
  float *data;
  cudaMalloc(&data, count * sizeof *data); // leaks
  return data;
}
}
"""

LEAKS = """
#include <thrust/device_malloc.h>
namespace pool { float *take(int count); }
int main() {
  pool::take(4);
  pool::take(8);
  thrust::device_malloc<int>(3); // leaks
  return 0;
}
"""

KERNELS = """
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
__device__ void bump(int *counter) {
  atomicAdd(counter, 1); // overruns
}
namespace image {
template <int step, typename Pixel>
__global__ void blur(Pixel *data) {
  bump(data + step); // calls
}
}
__global__ void sharpen(int *data) { data[0] = 1; }
int main() {
  int *data;
  cudaMalloc(&data, 4 * sizeof *data);
  cudaMemset(data, 0, 4 * sizeof *data);
  image::blur<4><<<1, 1>>>(data); // launches
  sharpen<<<1, 1>>>(data);
  sharpen<<<1, 1>>>(data);
  thrust::fill_n(thrust::device, data, 5, 0); // overruns
  cudaFree(data);
}
"""

OPENCL = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
int main() {
  const char *source = "void set(global int *a) {\n"
                       "  a[4] = 1;\n"
                       "}\n"
                       "kernel void k(global int *a) {\n"
                       "  set(a);\n"
                       "}";
  cl_context context = clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0);
  cl_device_id device;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, 0);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, 0, 0);
  cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);
  clBuildProgram(program, 0, 0, 0, 0, 0);
  cl_kernel kernel = clCreateKernel(program, "k", 0);
  cl_mem buffer = clCreateBuffer(context, 0, 16, 0, 0);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  const size_t size = 1;
  clEnqueueNDRangeKernel(queue, kernel, 1, 0, &size, 0, 0, 0, 0);
  return clFinish(queue);
}
"""


class Places(Checking):
    def test_the_hosts_lines_need_no_flag(self) -> None:
        self.write("pool.cpp", HELPER)
        self.write("a.cu", LEAKS)
        self.cc("-c", "a.cu")
        builds = [["-O0"], ["-O2"]] + ([] if self.is_sanitized else [["-O2", "-ccbin", "g++"]])
        for flags in builds:
            with self.subTest(flags):
                self.cc(*flags, "a.o", "pool.cpp", "-o", "app")
                findings = {f["locations"][0]["file"]: f for f in self.check("./app")["findings"]}
                self.assertEqual(findings["pool.cpp"]["count"], 2)
                (place,) = findings["pool.cpp"]["locations"]
                self.assertEqual([place["line"]], marked_lines(HELPER, "// leaks"))
                self.assertEqual(place["function"], "pool::take")
                self.assertEqual([c["function"] for c in place["callers"]], ["main"])
                (place,) = findings["a.cu"]["locations"]
                self.assertEqual([place["line"]], marked_lines(LEAKS, "// leaks"))
                self.assertIn("device_malloc<int>", place["within"])

        self.environment["HEDDLE_CHECK"] = "leaks"
        self.assertRegex(self.call("./app").stderr, r"heddle check: 2 findings; .* for leaks\n\Z")

    def test_a_source_that_is_a_string_is_quoted(self) -> None:
        self.write("a.cpp", OPENCL)
        self.call(*self.host_linker.split(), "a.cpp", "-lOpenCL", "-o", "app")
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        (finding,) = self.check("--no-leaks", "./app")["findings"]
        (place,) = finding["locations"]
        self.assertEqual(
            [(frame["line"], frame["source"]) for frame in [place, *place["callers"]]],
            [(2, "  a[4] = 1;"), (5, "  set(a);")],
        )

    def test_a_kernels_lines_and_the_filter(self) -> None:
        self.write("a.cu", KERNELS)
        report = self.check("a.cu")
        self.assertEqual(lines_of(report), marked_lines(KERNELS, "// overruns"))
        first = report["findings"][0]
        (place,) = first["locations"]
        self.assertEqual(first["kernel"], "image::blur<4, int>")
        self.assertEqual([c["line"] for c in place["callers"]], marked_lines(KERNELS, "// calls"))
        launches = [site["line"] for site in first["context"] if site["role"] == "launch"]
        self.assertEqual(launches, marked_lines(KERNELS, "// launches"))
        self.assertIn("|   bump(data + step); // calls\n", self.shown)

        for globs, findings, launches_checked in (
            ("blur", 1, 1),
            ("image::blur<4, int>,sh?rp*", 1, 3),
            ("sharpen", 0, 2),
            ("!blur", 1, 3),
            ("lur", 0, 0),
        ):
            report = self.check("--kernel", globs, "a.cu", status=min(findings, 1))
            summary = report["summary"]
            self.assertEqual(
                (len(report["findings"]), summary["launches"], summary["unchecked_launches"]),
                (findings, launches_checked, 4 - launches_checked),
                globs,
            )


if __name__ == "__main__":
    unittest.main()
