"""Meson projects build unchanged after `heddle env`."""

import unittest

from workspace import KERNEL, MAIN, Workspace


class Meson(Workspace):
    def test_cuda_as_a_language_and_as_a_dependency(self) -> None:
        self.write("kernel.cu", KERNEL)
        self.write("main.cpp", "#include <cublas_v2.h>\n" + MAIN)
        self.write(
            "meson.build",
            """project('sum', 'cpp', 'cuda')
            kernel = static_library('kernel', 'kernel.cu')
            toolkit = dependency('cuda', modules: ['cublas', 'cudart'])
            executable('sum', 'main.cpp', link_with: kernel, dependencies: toolkit)
            """,
        )
        plain_environment = dict(self.environment)
        self.enter_environment()
        self.call("meson", "setup", "build")
        self.call("meson", "compile", "-C", "build")
        self.environment = plain_environment
        self.assertEqual(self.output("build/sum"), "100\n")


if __name__ == "__main__":
    unittest.main()
