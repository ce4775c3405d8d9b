"""heddle compile --gpu. ocloc is also run directly, and its output is read with readelf."""

import json
import re
import unittest
from typing import Any

from workspace import HEDDLE, Workspace

# ocloc's device, the instruction cache in KiB, a register's bytes, and the threads of an EU with
# the normal and the large register file.
CHIPS = {
    "gen9": ("skl", 48, 32, 7, None),
    "xe-lp": ("tgllp", 48, 32, 7, None),
    "xe-hp": ("xe_hp_sdv", 48, 32, 8, 4),
    "xe-hpg": ("dg2", 96, 32, 8, 4),
    "xe-hpc": ("pvc", 80, 64, 8, 4),
}
KERNELS = """\
kernel void mirror(global float *v) {
  local float tile[256];
  tile[get_local_id(0)] = v[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  v[get_global_id(0)] = tile[255 - get_local_id(0)];
}
__attribute__((intel_reqd_sub_group_size(16)))
kernel void crowded(global float4 *v, int turns) {
  float4 live[40];
  _Pragma("unroll") for (int i = 0; i < 40; ++i) live[i] = v[get_global_id(0) + 64 * i];
  while (turns--)
    _Pragma("unroll") for (int i = 0; i < 40; ++i) live[i] = live[i] * live[(i + 1) % 40] + 1;
  _Pragma("unroll") for (int i = 0; i < 40; ++i) v[get_global_id(0) + 64 * i] = live[i];
}
"""
LONG = """\
#define TEN(step) step step step step step step step step step step
#define STEP z.x = z.x * z.y + z.y; z.y = z.y * z.x + z.x;
__attribute__((intel_reqd_sub_group_size(16)))
kernel void unrolled(global float2 *v) {
  float2 z = v[get_global_id(0)];
  TEN(TEN(TEN(STEP STEP STEP z.x = z.x * z.y + z.y;)))
  v[get_global_id(0)] = z;
}
"""
PRODUCT = """\
__attribute__((intel_reqd_sub_group_size(16)))
kernel void product(global short8 *a, global int8 *b, global float8 *c) {
  const size_t i = get_global_id(0);
  c[i] = intel_sub_group_bf16_bf16_matrix_mad_k16(a[i], b[i], c[i]);
}
"""
CUDA = """\
__constant__ float weights[100];
template <int N> __global__ void __launch_bounds__(128) tiled(float *v, int at) {
  __shared__ float tile[N];
  float own[64];
  for (int i = 0; i < at; ++i) own[i] = v[i] * weights[i];
  tile[threadIdx.x] = own[at / 2];
  __syncthreads();
  v[threadIdx.x] = tile[at];
}
template __global__ void tiled<10240>(float *, int);
__global__ void count(int *sum) { atomicAdd(sum, 1); }
"""

Json = dict[str, Any]


class Resources(Workspace):
    def report(self, gpu: str, *arguments: str) -> Json:
        result = self.call(HEDDLE, "compile", "--gpu", gpu, *arguments, "--json")
        report: Json = json.loads(result.stdout)
        return report | {"kernels": {kernel["name"]: kernel for kernel in report["kernels"]}}

    def ocloc(self, device: str, file: str, *more: str) -> Json:
        """Each kernel's figures, under the report's names."""
        log = self.call(
            *("ocloc", "compile", "-file", file, "-device", device, "--format", "zebin"),
            *("-output", "own", "-output_no_suffix", *more),
        ).stdout
        binary = "own.bin" if (self.folder / "own.bin").exists() else "own"
        symbols = self.output("readelf", "--wide", "--symbols", "--sym-base=10", binary)
        self.call(
            "objcopy", "-I", "elf64-little", "--dump-section", ".ze_info=info", binary, "copy"
        )
        information = (self.folder / "info").read_text().split("kernels_misc_info")[0]

        def number(pattern: str, text: str) -> int:
            found = re.search(pattern, text)
            return int(found[1]) if found else 0

        return {
            name: {
                "code_bytes": number(rf"(\d+) FUNC .* {name}\n", symbols),
                "simd_width": number(r"simd_size: +(\d+)", entry),
                "registers": number(r"grf_count: +(\d+)", entry),
                "spilled_registers": number(rf"kernel \W?{name}\b.*spilled around (\d+)", log),
                "scratch_bytes": number(r"single_space\s+size: +(\d+)", entry),
                "shared_bytes": number(r"slm_size: +(\d+)", entry),
            }
            for name, entry in re.findall(r"(?ms)^  - name: +(\w+)(.*?)(?=^  - |\Z)", information)
        }

    def assert_agrees(self, report: Json, file: str, figures: Json, threads: int | None) -> None:
        self.assertEqual(report["kernels"].keys(), figures.keys())
        for name, kernel in report["kernels"].items():
            self.assertEqual(
                kernel[file] | {"shared_bytes": kernel["shared_bytes"]},
                figures[name] | {"threads_per_eu": threads},
            )

    def test_the_report_agrees_with_ocloc(self) -> None:
        self.write("k.cl", KERNELS)
        for gpu, (device, cache, register, threads, fewer) in CHIPS.items():
            with self.subTest(gpu):
                report = self.report(gpu, "k.cl")
                self.assertEqual(report["source"], "ocloc")
                self.assertEqual(report["instruction_cache_bytes"], cache * 1024)
                self.assertEqual(report["register_bytes"], register)
                normal = self.ocloc(device, "k.cl")
                self.assertGreater(normal["crowded"]["spilled_registers"], 0)
                self.assertEqual(normal["mirror"]["shared_bytes"], 1024)
                self.assert_agrees(report, "normal_register_file", normal, threads)
                if fewer:
                    large = self.ocloc(device, "k.cl", "-options", "-cl-intel-256-GRF-per-thread")
                    self.assertEqual(large["mirror"]["registers"], 256)
                    self.assert_agrees(report, "large_register_file", large, fewer)
                else:
                    self.assertIsNone(report["kernels"]["mirror"]["large_register_file"])

    def test_the_text_has_the_same_figures(self) -> None:
        self.write("k.cl", KERNELS)
        result = self.call(
            HEDDLE,
            "compile",
            "--gpu=xe-hpc",
            "k.cl",
            "--entry",
            "crowded",
            "--json",
            "r",
            "-o",
            "o",
        )
        [kernel] = self.read_json("r")["kernels"]
        for label, field in [
            ("code size, bytes", "code_bytes"),
            ("SIMD width", "simd_width"),
            ("registers of 64 bytes", "registers"),
            ("spilled registers", "spilled_registers"),
            ("threads an EU", "threads_per_eu"),
        ]:
            normal, large = kernel["normal_register_file"], kernel["large_register_file"]
            self.assertRegex(result.stdout, rf"\n  {label} +{normal[field]} +{large[field]}\n")
        self.assertNotIn("mirror", result.stdout)
        self.assertRegex(result.stderr, "^k.cl: warning: 'crowded' spills .* it spills none\n$")
        self.assertTrue((self.folder / "o").exists())

    def test_a_kernel_overflows_48_kib_and_fits_in_96(self) -> None:
        self.write("long.cl", LONG)
        for gpu, overflows in ("xe-lp", True), ("xe-hp", True), ("xe-hpg", False):
            result = self.call(HEDDLE, "compile", "--gpu", gpu, "long.cl")
            size = self.ocloc(CHIPS[gpu][0], "long.cl")["unrolled"]["code_bytes"]
            self.assertTrue(48 * 1024 < size < 96 * 1024, size)
            warning = (
                f"long.cl: warning: the code of 'unrolled' has {size} bytes, which is larger than "
                f"the instruction cache of 48 KiB on {gpu}"
            )
            self.assertEqual(result.stderr.partition(";")[0], warning if overflows else "")

    def test_spirv_and_cpp(self) -> None:
        self.write("k.cl", KERNELS)
        self.output(HEDDLE, "compile", "k.cl", "-o", "k.spv")
        figures = self.ocloc("tgllp", "k.spv", "-spirv_input")
        self.assert_agrees(self.report("xe-lp", "k.spv"), "normal_register_file", figures, 7)
        self.write("k.clcpp", "kernel void k(global int *v) { auto &own = *v; ++own; }")
        self.assertEqual(self.report("xe-lp", "k.clcpp")["source"], "ocloc")

    def test_options_and_files_as_users_have_them(self) -> None:
        self.write('my "kernels"/beside.h', "#define SIZE (WORDS)\n")
        self.write("other folder/far.h", "#define TYPE int\n")
        self.write(
            'my "kernels"/k.cl',
            b'\xef\xbb\xbf#include "beside.h" // \xe9\r\n#include <far.h>\r\n'
            b"kernel void k(global int *v) { local TYPE t[SIZE + sizeof TEXT]; t[*v] = 1;\r\n"
            b"  work_group_barrier(CLK_LOCAL_MEM_FENCE); *v = t[v[1]]; }",
        )
        report = self.report(
            *("xe-hpg", 'my "kernels"/k.cl', "-I", "other folder", "-D", "WORDS=50 + 10"),
            *('-DTEXT="a b"', "-cl-std=CL2.0", "-cl-intel-256-GRF-per-thread", "-Werror"),
        )
        self.assertEqual(report["kernels"]["k"]["shared_bytes"], 256)
        self.assertEqual(report["kernels"]["k"]["normal_register_file"]["registers"], 128)

    def test_matrix_products(self) -> None:
        self.write("p.cl", PRODUCT)
        report = self.report("xe-hpc", "p.cl")
        self.assertEqual(report["kernels"]["product"]["normal_register_file"]["simd_width"], 16)
        macro = "cl_intel_subgroup_matrix_multiply_accumulate"
        self.write("guarded.cl", f"#ifdef {macro}\n{PRODUCT}#endif\n")
        report = self.report("xe-hpc", "guarded.cl")
        self.assertNotEqual("product" in report["kernels"], f"-D{macro}" in str(report["notes"]))
        self.assertIn("product", self.report("xe-hpc", "guarded.cl", f"-D{macro}")["kernels"])
        self.assertIn("p.cl:4:", self.failure(1, "compile", "--gpu", "xe-lp", "p.cl"))

    def test_what_only_one_compiler_takes(self) -> None:
        self.write(
            "own.cl",
            "uint __builtin_IB_eu_id(void);\n"
            "kernel void k(global uint *v) { *v = __builtin_IB_eu_id(); }",
        )
        result = self.call(HEDDLE, "compile", "--gpu", "xe-lp", "own.cl")
        self.assertIn("SIMD width", result.stdout)
        self.assertIn("Heddle cannot run it", result.stderr)
        self.assertIn(
            "not defined", self.failure(1, "compile", "--gpu", "xe-lp", "own.cl", "-o", "o")
        )

        self.write("h/a.h", "\n#ifndef cl_khr_extended_async_copies\n#error absent\n#endif\n")
        self.write("h/k.cl", '#include "a.h"\nkernel void k() {}')
        message = self.failure(1, "compile", "--gpu", "xe-lp", "h/k.cl")
        self.assertIn("ocloc cannot compile 'h/k.cl' for tgllp", message)
        self.assertIn("\nh/a.h:3:2: error: absent", message)

        self.write("bad.cl", "kernel void k() { oops; }")
        self.assertRegex(
            self.failure(1, "compile", "--gpu", "xe-lp", "bad.cl"), "^bad.cl:1:19: err"
        )

    def test_without_ocloc_it_names_the_package(self) -> None:
        self.write("k.cl", KERNELS)
        self.environment["PATH"] = str(self.folder)
        result = self.call(HEDDLE, "compile", "--gpu", "xe-hpc", "k.cl")
        self.assertRegex(result.stderr, "ocloc.*intel-opencl-icd")
        self.assertRegex(result.stdout, r"threads an EU +8 +4 with the large")
        self.assertNotIn("code size", result.stdout)

    def test_other_gpus_are_modelled(self) -> None:
        self.write("k.cu", CUDA)
        self.output(HEDDLE, "compile", "k.cu", "-o", "k.ptx")
        for file in "k.cu", "k.ptx":
            report = self.report("a100", file)
            self.assertEqual((report["source"], report["constant_bytes"]), ("modelled", 400))
            tiled, count = report["kernels"]["tiled<10240>"], report["kernels"]["count"]
            self.assertEqual((tiled["shared_bytes"], tiled["argument_bytes"]), (40960, 12))
            self.assertEqual(tiled["modelled"]["local_bytes"], 256)
            # 164 KiB hold four blocks of 40 + 1, which are 16 of 64 warps.
            self.assertEqual(
                tiled["modelled"]["occupancy"],
                [{"threads": 128, "blocks": 4, "fraction": 0.25, "limiter": "shared memory"}],
            )
            self.assertEqual(count["modelled"]["local_bytes"], 0)
            self.assertEqual(count["modelled"]["occupancy"][-1]["fraction"], 1)

        result = self.call(HEDDLE, "compile", "--gpu", "g80", "k.cu")
        self.assertRegex(result.stdout, r"registers a thread +\d+ \(modelled\)")
        self.assertIn("40960 bytes of shared memory, and g80 allows 16384", result.stderr)
        self.assertRegex(result.stderr, r"k.cu:11:\d+: warning: 'count' uses atomics")

        self.write("k.cl", "__attribute__((reqd_work_group_size(16, 16, 1)))\n" + KERNELS)
        mirror = self.report("gt200", "k.cl", "--entry", "mirror")["kernels"]["mirror"]
        self.assertEqual([each["threads"] for each in mirror["modelled"]["occupancy"]], [256])

    def test_overloads_are_told_apart(self) -> None:
        self.write("k.cu", "__global__ void k(int *) {}\n__global__ void k(float *) {}\n")
        self.assertEqual(self.report("h100", "k.cu")["kernels"].keys(), {"k(int*)", "k(float*)"})

    def test_a_file_without_kernels(self) -> None:
        self.write("none.cl", "")
        for gpu in "xe-lp", "a100":
            self.assertIn("no kernels", self.output(HEDDLE, "compile", "--gpu", gpu, "none.cl"))

    def test_wrong_command_lines(self) -> None:
        self.write("k.cl", KERNELS)
        self.assertIn("xe-hpc", self.failure(2, "compile", "--gpu", "xe", "k.cl"))
        self.assertIn("--gpu", self.failure(2, "compile", "k.cl", "--json"))
        self.assertIn("whole program", self.failure(2, "compile", "--gpu", "a100", "-c", "k.cl"))
        both = ("compile", "--gpu", "a100", "k.cl", "-o", "-", "--json")
        self.assertIn("standard output", self.failure(2, *both))
        missing = ("compile", "--gpu", "xe-lp", "k.cl", "--entry", "other")
        self.assertIn("it has mirror, crowded", self.failure(1, *missing))


if __name__ == "__main__":
    unittest.main()
