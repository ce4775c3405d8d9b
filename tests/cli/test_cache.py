"""Whatever befalls the cache, a program's result stays the same."""

import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from workspace import HEDDLE, PROGRAM, Workspace

# Each module has other code, and the first is loaded all along. It is run again at the end.
MANY_MODULES = r"""
#include <cuda.h>
#include <string>
bool adds(CUmodule module, int number, int *sum) {
  CUfunction add;
  void *arguments[] = {&sum};
  *sum = 0;
  return !cuModuleGetFunction(&add, module, "add") &&
         !cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0) && !cuCtxSynchronize() &&
         *sum == number;
}
int main() {
  int *sum;
  cudaMallocManaged(&sum, sizeof *sum);
  CUmodule first;
  for (int count = 0; count < 420; ++count) {
    const int number = count % 400;
    const std::string ptx = ".version 8.0\n.target sm_80\n.address_size 64\n"
        ".entry add(.param .u64 p) { .reg .u64 a; ld.param.u64 a, [p]; red.add.u32 [a], " +
        std::to_string(number) + "; }";
    CUmodule module;
    if (cuModuleLoadData(&module, ptx.c_str()) || !adds(module, number, sum))
      return 1;
    count == 0 ? (void)(first = module) : (void)cuModuleUnload(module);
  }
  return !adds(first, 0, sum);
}
"""


class Cache(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.cu", PROGRAM)

    def check_result(self, *prefix: str) -> None:
        self.assertEqual(self.output(*prefix, HEDDLE, "run", "a.cu"), "100\n")

    def info(self, field: str) -> int:
        return int(re.findall(rf"{field}: +(\d+)", self.output(HEDDLE, "cache", "info"))[0])

    def test_damaged(self) -> None:
        self.check_result()
        entries = self.info("entries")
        self.assertGreater(entries, 1)
        for cut_short in (True, False):
            for file in self.cache.iterdir():
                old = file.read_bytes()
                file.write_bytes(old[: len(old) // 2] if cut_short else old.replace(b"\0", b"\1"))
            self.check_result()
        self.assertEqual(self.info("entries"), entries)
        self.output(HEDDLE, "cache", "clear")
        self.assertEqual((self.info("entries"), self.info("size")), (0, 0))

    def test_read_only(self) -> None:
        self.cache.mkdir(mode=0o555)
        # Root writes anywhere, unless it gives that up.
        self.check_result(*(["setpriv", "--bounding-set=-dac_override"] * (os.getuid() == 0)))
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_full_disk(self) -> None:
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # It does not work under strace.
        only_the_cache = ["-P", str(self.cache / "heddle-scratch")]
        self.check_result(
            "strace", "-f", "-o", "trace", *only_the_cache, "-e", "inject=write:error=ENOSPC"
        )
        self.assertIn("ENOSPC", (self.folder / "trace").read_text())
        self.assertEqual(self.info("entries"), 0)

    def test_without_one_unloaded_modules_do_not_use_up_descriptors(self) -> None:
        self.cc(self.write("many.cu", MANY_MODULES), "-lcuda")
        self.environment["HEDDLE_CACHE_SIZE"] = "0"
        self.output("prlimit", "--nofile=300", "./a.out")

    def test_twenty_processes_share_one_that_is_too_small(self) -> None:
        self.cc("a.cu")
        self.output("./a.out")
        limit = self.info("size") * 3 // 2
        self.output(HEDDLE, "cache", "clear")
        self.environment["HEDDLE_CACHE_SIZE"] = str(limit)

        def run(engine: str) -> str:
            return self.output(HEDDLE, "run", "--engine", engine, "./a.out")

        with ThreadPoolExecutor(20) as pool:
            self.assertEqual(list(pool.map(run, ["vector", "reference"] * 10)), ["100\n"] * 20)
        self.assertEqual(self.info("limit"), limit)
        self.assertIn(self.info("size"), range(1, limit + 1))


if __name__ == "__main__":
    unittest.main()
