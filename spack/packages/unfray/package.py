from pathlib import Path
from typing import List, Optional, Tuple

from spack.package import *


class Unfray(CMakePackage, CudaPackage, ROCmPackage):
    """Performance-portable kernels on Kokkos: combinations within jagged lists, contraction with delta and diagonal
    tensors, and bin sort."""

    # The checkout that holds this recipe.
    git = f"file://{Path(__file__).resolve().parents[3]}"

    license("BSD-3-Clause")  # type: ignore[call-arg]  # not the built-in

    version("main", branch="main")

    variant("openmp", default=True, description="Build on Kokkos's OpenMP back end")
    variant("kokkos_kernels", default=False, description="Multiply dense tensors with Kokkos Kernels")
    variant("mpi", default=False, description="Build unfray::mpi, the calls across ranks")
    variant("shared", default=True, description="Build a shared library")
    variant("perf_tests", default=False, description="Install unfray-perf")
    variant("c", default=False, description="Build the C interface, unfray_c")
    variant("python", default=False, description="Install the Python package")

    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("kokkos@4.5:")
    depends_on("kokkos+pic", when="+shared")
    # Without a vendor's BLAS, Kokkos Kernels has only a fallback gemm.
    depends_on("kokkos-kernels+blas", when="+kokkos_kernels")
    depends_on("kokkos-kernels+rocblas", when="+kokkos_kernels+rocm")
    depends_on("mpi@3:", when="+mpi")
    depends_on("benchmark@1.7:", when="+perf_tests")
    depends_on("googletest", type="test")

    with when("+python"):
        extends("python")
        depends_on("python@3.11:", type=("build", "link", "run"))
        depends_on("py-numpy@2:", type="run")
        depends_on("py-awkward@2.6:", type="run")
        depends_on("py-boost-histogram@1.4:", type="run")
        depends_on("kokkos+pic")
        conflicts("+cuda", msg="the Python package runs on CPUs")
        conflicts("+rocm", msg="the Python package runs on CPUs")

    for back_end in ("openmp", "cuda", "rocm"):
        depends_on(f"kokkos+{back_end}", when=f"+{back_end}")
        depends_on(f"kokkos~{back_end}", when=f"~{back_end}")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos+cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(f"kokkos-kernels+cuda+cublas cuda_arch={arch}", when=f"+kokkos_kernels+cuda cuda_arch={arch}")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos+rocm amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")
    depends_on("kokkos+wrapper", when="+cuda %gcc")
    depends_on("cuda@12:", when="+cuda")

    conflicts("+cuda", when="+rocm", msg="Kokkos has one GPU back end at a time")
    conflicts("+cuda", when="cuda_arch=none", msg="name the GPU, as in cuda_arch=90")
    conflicts("+rocm", when="amdgpu_target=none", msg="name the GPU, as in amdgpu_target=gfx90a")
    conflicts("%gcc@:11", msg="unfray needs GCC 12 or later")

    test_requires_compiler = True

    def compiler_args(self) -> List[str]:
        """Whatever includes Kokkos must be compiled as Kokkos was."""
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].prefix.bin.hipcc)]
        if self.spec["kokkos"].satisfies("+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["kokkos"].prefix.bin.nvcc_wrapper)]
        return []

    def flag_handler(self, name: str, flags: List[str]) -> Tuple[Optional[List[str]], None, Optional[List[str]]]:
        """Traced functions get only the flags that CMake sees, and not those that Spack's wrapper adds."""
        if name != "cxxflags" or not self.spec.satisfies("+python"):
            return flags, None, None
        compiler = self.spec.compiler
        return None, None, [*self.spec.target.optimization_flags(compiler.name, str(compiler.version)).split(), *flags]

    def python_args(self) -> List[str]:
        if not self.spec.satisfies("+python"):
            return []
        return [
            self.define("UNFRAY_PYTHON_DIR", python_platlib),
            # Spack's wrapper of the compiler works only during a build.
            self.define("UNFRAY_PYTHON_CXX", self.compiler.cxx),
        ]

    def cmake_args(self) -> List[str]:
        kernels = "REQUIRE" if self.spec.satisfies("+kokkos_kernels") else "DISABLE"
        return [
            *self.compiler_args(),
            *self.python_args(),
            self.define(f"CMAKE_{kernels}_FIND_PACKAGE_KokkosKernels", True),
            self.define("UNFRAY_ENABLE_TESTS", self.run_tests),
            self.define_from_variant("UNFRAY_ENABLE_PERF_TESTS", "perf_tests"),
            self.define_from_variant("UNFRAY_ENABLE_MPI", "mpi"),
            self.define_from_variant("UNFRAY_ENABLE_C", "c"),
            self.define_from_variant("UNFRAY_ENABLE_PYTHON", "python"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]

    @run_after("install")
    def keep_test_sources(self) -> None:
        cache_extra_test_sources(self, ["unit_tests/package", "docs/examples"])

    def test_demo(self) -> None:
        """build and run the demo against the install"""
        sources = Path(self.test_suite.current_test_cache_dir)
        prefixes = [str(spec.prefix) for spec in self.spec.traverse(deptype="link")]
        cmake = self.spec["cmake"].command
        cmake(
            *self.compiler_args(),
            self.define("CMAKE_PREFIX_PATH", prefixes),
            self.define("PROGRAM", str(sources / "docs/examples/demo.cpp")),
            f"-S{sources / 'unit_tests/package'}",
            "-Bdemo",
        )
        cmake("--build", "demo")
        Executable("demo/program")()
