"""--gpu, users' own models, and heddle devices."""

import json
import unittest
from pathlib import Path

from workspace import HEDDLE, PROGRAM, Workspace

PROGRAMS = Path(__file__).parent / "models"
SHIPPED = [
    "host",
    "g80",
    "gt200",
    "a100",
    "h100",
    "hd4000",
    "gen9",
    "xe-lp",
    "xe-hp",
    "xe-hpg",
    "xe-hpc-1t",
    "xe-hpc",
]
HALF = 'version = 1\nbase = "a100"\n[units]\nmultiprocessors = 54\n'
HUNGRY = """\
__device__ void reverse(volatile float *x) {
  float held[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) held[i] = x[i];
#pragma unroll
  for (int i = 0; i < 48; ++i) x[i] = held[47 - i];
}
__global__ void unbounded(float *x) { reverse(x); }
__global__ void __launch_bounds__(1024, 2) bounded(float *x) { reverse(x); }
int main() {
  float *x;
  cudaMalloc(&x, 192);
  unbounded<<<1, 1>>>(x);
  bounded<<<1, 1>>>(x);
}
"""

OK = "cudaSuccess"
SHAPE = "cudaErrorInvalidConfiguration"
VALUE = "cudaErrorInvalidValue"
NO_CODE = "cudaErrorNoKernelImageForDevice"
NO_SUPPORT = "cudaErrorNotSupported"
TOO_LARGE = "cudaErrorCooperativeLaunchTooLarge"
CUDA_MODELS = ["g80", "gt200", "a100", "h100"]
CUDA: dict[str, list[object]] = {
    "capability": [10, 13, 80, 90],
    "multiprocessors": [16, 30, 108, 132],
    "registers": [8192, 16384, 65536, 65536],
    "l2": [0, 0, 40 << 20, 50 << 20],
    "GB/s": [86, 141, 1555, 3352],
    "resident threads": [768, 1024, 2048, 2048],
    "occupancy": [2, 2, 23, 32],
    "too much memory": ["cudaErrorMemoryAllocation"] * 4,
    "512 threads": [OK] * 4,
    "513 threads": [SHAPE, SHAPE, OK, OK],
    "3D grid": [SHAPE, SHAPE, OK, OK],
    "long grid": [SHAPE, SHAPE, OK, OK],
    "16 KiB": [OK] * 4,
    "more than 16 KiB": [VALUE, VALUE, OK, OK],
    "static tile": [VALUE, VALUE, OK, OK],
    "200 KiB": [VALUE, VALUE, VALUE, OK],
    "256 bytes": [OK] * 4,
    "257 bytes": [VALUE, VALUE, OK, OK],
    "atomics": [NO_CODE, OK, OK, OK],
    "float atomics": [NO_CODE, NO_CODE, OK, OK],
    "shuffles": [NO_CODE, NO_CODE, OK, OK],
    "doubles": [OK] * 4,
    "floats": [OK] * 4,
    "full grid": [NO_SUPPORT, NO_SUPPORT, OK, OK],
    "overfull grid": [NO_SUPPORT, NO_SUPPORT, TOO_LARGE, TOO_LARGE],
    "persistent grid": [NO_CODE, OK, OK, OK],
}

OUT_OF_RESOURCES = -5
BUILD_FAILURE = -11
NO_EXECUTABLE = -45
GROUP_SIZE = -54
OPENCL_MODELS = ["g80", "a100", "xe-lp", "xe-hpc"]
OPENCL: dict[str, list[object]] = {
    "units": [16, 108, 96, 1024],
    "group": [512, 1024, 512, 1024],
    "local": [16 << 10, 48 << 10, 64 << 10, 128 << 10],
    "double config": [0, 1, 0, 1],
    "fp64": [0, 1, 0, 1],
    "513 items": [GROUP_SIZE, 0, GROUP_SIZE, 0],
    "3D range": [0] * 4,
    "20 KiB": [OUT_OF_RESOURCES, 0, 0, 0],
    "large constants": [OUT_OF_RESOURCES, OUT_OF_RESOURCES, 0, 0],
    "doubles": [BUILD_FAILURE, 0, BUILD_FAILURE, 0],
    "doubles if any": [0] * 4,
    "atomics": [NO_EXECUTABLE, 0, 0, 0],
}


class Models(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.environment["XDG_CONFIG_HOME"] = str(self.folder / "config")

    def answers(self, models: list[str], expected: dict[str, list[object]]) -> dict[str, str]:
        """Runs ./app on each model, and returns what each wrote to standard error."""
        messages = {}
        for column, model in enumerate(models):
            result = self.call(HEDDLE, "run", "--gpu", model, "./app")
            found = json.loads(result.stdout)
            self.assertRegex(found["name"], "^Heddle (?!CPU)")
            self.assertEqual(
                {name: found[name] for name in expected},
                {name: row[column] for name, row in expected.items()},
                model,
            )
            messages[model] = result.stderr
        return messages

    def multiprocessors(self, model: str) -> int:
        shown = json.loads(self.output(HEDDLE, "devices", "--json", "--gpu", model))
        return int(shown["devices"][0]["multiprocessors"])

    def test_cuda(self) -> None:
        self.cc(PROGRAMS / "limits.cu", "-lcuda", "-o", "app")
        messages = self.answers(CUDA_MODELS, CUDA)
        self.assertEqual(messages["a100"] + messages["h100"], "")
        self.assertRegex(
            messages["g80"],
            r"limits.cu:\d+:\d+: error: counts\(int\*\) uses atomics in global memory, "
            "which the GPU model g80 lacks",
        )
        self.assertIn("warning: doubles(float*) uses doubles", messages["g80"])
        self.assertNotIn("floats(", messages["g80"])
        self.assertNotIn("doubles", messages["gt200"])

        # By itself, and with the verdicts in the cache.
        self.environment["HEDDLE_GPU"] = "g80"
        again = self.call("./app")
        self.assertEqual(again.stderr, messages["g80"])
        self.assertLessEqual(json.loads(again.stdout)["MiB"], 768)

    def test_opencl(self) -> None:
        self.call(*self.host_linker.split(), "-x", "c", PROGRAMS / "limits.c", "-lOpenCL", "-oapp")
        self.assertEqual(self.answers(OPENCL_MODELS, OPENCL)["xe-lp"], "")

    def test_constant_memory(self) -> None:
        self.write(
            "a.cu",
            "#include <cstdio>\n__constant__ char table[65537];\n__global__ void k() {}\n"
            "int main() { k<<<1, 1>>>(); puts(cudaGetErrorName(cudaGetLastError())); }",
        )
        self.assertEqual(self.output(HEDDLE, "run", "a.cu"), "cudaSuccess\n")
        result = self.call(HEDDLE, "run", "--gpu", "a100", "a.cu")
        self.assertEqual(result.stdout, "cudaErrorInvalidKernelImage\n")
        self.assertIn("65537 bytes of constant memory", result.stderr)

    def test_check(self) -> None:
        self.write("a.cu", "__global__ void k() {}\nint main() { k<<<1, 513>>>(); }")
        self.call(HEDDLE, "check", "a.cu")
        self.assertIn(SHAPE, self.failure(1, "check", "--gpu", "g80", "a.cu"))

    def test_bounds_reach_the_modelled_registers(self) -> None:
        self.write("a.cu", HUNGRY)

        def registers(*options: str) -> list[int]:
            self.call(HEDDLE, "profile", "--json", "a.json", *options, "a.cu")
            kernels = self.read_json("a.json")["kernels"]
            return sorted(kernel["modelled"]["shapes"][0]["registers"] for kernel in kernels)

        bounded, free = registers()
        self.assertEqual(bounded, 32)
        self.assertIn(free, range(48, 64))
        self.assertEqual(registers("--cc=-maxrregcount=40"), [32, 40])

    def test_no_model_is_read_by_default(self) -> None:
        self.write("a.cu", PROGRAM)
        self.cc("a.cu", "-o", "app")
        used = self.files_used(HEDDLE, "run", "./app")
        self.assertEqual([file for file in used if "models" in file.parts[-2:]], [])

    def test_a_file_reaches_a_process_in_another_folder(self) -> None:
        self.write("my models/half.toml", HALF)
        self.write("my models/next.toml", 'version = 1\nbase = "half.toml"')
        script = 'cd / && exec "$0" devices --json'
        shown = self.output(
            HEDDLE, "run", "--gpu", "my models/next.toml", "sh", "-c", script, HEDDLE
        )
        (device,) = json.loads(shown)["devices"]
        self.assertEqual((device["name"], device["multiprocessors"]), ("Heddle next", 54))

    def test_the_users_folder(self) -> None:
        self.write("config/heddle/models/half.toml", HALF)
        self.assertEqual(self.multiprocessors("half"), 54)
        self.assertRegex(self.output(HEDDLE, "devices"), r"\nhalf +54 ")

        self.write("others/a100.toml", HALF + "lanes = 32\n[latency_cycles]\narithmetic = 4")
        self.environment["HEDDLE_MODEL_DIR"] = "others"
        self.assertEqual(self.multiprocessors("a100"), 54)
        self.assertRegex(self.output(HEDDLE, "devices", "h100"), "arithmetic +unknown")

    def test_bad_models(self) -> None:
        self.assertIn(", ".join(SHIPPED), self.failure(2, "run", "--gpu", "a1000", "true"))
        self.assertIn("No such file", self.failure(2, "devices", "missing.toml"))
        self.assertIn("not a file", self.failure(2, "devices", "tmp/"))
        self.write("large.toml", "#" * 40000)
        self.assertIn("more than 32768 bytes", self.failure(2, "devices", "large.toml"))
        self.write("a.toml", 'version = 1\nbase = "a.toml"')
        self.assertIn("a.toml:2:8: error: 'base': the bases", self.failure(2, "devices", "a.toml"))

        self.write("config/heddle/models/bad.toml", HALF + "lanes = 0")
        fault = "bad.toml:5:9: error: 'units.lanes'"
        self.assertIn(fault, self.failure(2, "check", "--gpu", "bad", "true"))
        listing = self.call(HEDDLE, "devices", status=1)
        self.assertIn(fault, listing.stderr)
        self.assertIn("xe-hpc", listing.stdout)

    def test_devices(self) -> None:
        shown = json.loads(self.output(HEDDLE, "devices", "--json"))
        models = {model["name"]: model for model in shown["models"]}
        self.assertEqual(list(models), SHIPPED)
        self.assertEqual(models["g80"]["limits"]["grid"], [65535, 65535, 1])
        self.assertIsNone(models["xe-hp"]["peak_gflops"]["fp32"])
        source = models["xe-hpc"]["citations"]["caches.instruction_bytes"]["source"]
        self.assertIn("oneDNN", models["xe-hpc"]["sources"][source])

        self.assertRegex(
            self.output(HEDDLE, "devices", "xe-hpg"),
            r"(?s)instruction_bytes +96 KiB +\[onednn\].*\n  \[onednn\] oneDNN",
        )
        self.assertRegex(self.output(HEDDLE, "devices", "g80", "a100"), r"shared_banks +16 +32\n")


if __name__ == "__main__":
    unittest.main()
