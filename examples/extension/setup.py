"""A Python extension that, like PyTorch's, runs $CUDA_HOME/bin/nvcc by its path.

    nvcc-trace run -- python3 setup.py build_ext --inplace
"""

import os

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CUDA_HOME: str = os.environ.get("CUDA_HOME", "/usr/local/cuda")


class BuildWithCuda(build_ext):
    def build_extension(self, ext: Extension) -> None:
        os.makedirs(self.build_temp, exist_ok=True)
        kernels = os.path.join(self.build_temp, "saxpy.o")
        nvcc = os.path.join(CUDA_HOME, "bin", "nvcc")
        self.spawn([nvcc, "-O2", "-Xcompiler", "-fPIC", "-c", "saxpy.cu", "-o", kernels])
        ext.extra_objects.append(kernels)
        super().build_extension(ext)


setup(
    name="saxpy",
    ext_modules=[
        Extension(
            "saxpy",
            ["module.c"],
            library_dirs=[os.path.join(CUDA_HOME, folder) for folder in ("lib64", "lib")],
            libraries=["cudart_static", "stdc++", "rt"],
        )
    ],
    cmdclass={"build_ext": BuildWithCuda},
)
