"""Compiles the instantiate files for a GPU, and reads what each kernel needs."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PTXAS_REPORT = re.compile(
    r"Compiling entry function '(?P<name>.*)' for .*\n.*\n"
    r" *(?P<frame>\d+) bytes stack frame, (?P<spills>\d+) bytes spill stores.*\n"
    r".*Used (?P<registers>\d+) registers(?:.*?(?P<shared>\d+) bytes smem)?"
)
AMD_REPORT = re.compile(
    r"\.group_segment_fixed_size: (?P<shared>\d+)\n.*?\.name: +(?P<name>void Kokkos[^\n]*)\n"
    r".*?\.vgpr_count: +(?P<registers>\d+)\n",
    re.DOTALL,
)
# Kokkos's own scans and reductions have a frame of this size.
MOST_FRAME_BYTES = 8


@dataclass(frozen=True)
class Kernel:
    """`types` are the library's types in its name, which are the same for every GPU."""

    types: tuple[str, ...]
    has_teams: bool
    most_threads: int
    bound: int
    team_bytes: int
    thread_bytes: int
    registers: int = 0
    static_bytes: int = 0
    spills: bool = False


def kernel_named(name: str, registers: int = 0, static_bytes: int = 0, spills: bool = False) -> Iterator[Kernel]:
    """Gives nothing for one of Kokkos's own."""
    functor = re.split(r"Kokkos::(?:Team|Range)Policy<|Kokkos::Impl::FunctorAnalysis<", name)[0]
    # Compilers spell lambdas differently, and sizes differ between GPUs.
    found = re.findall(r"unfray::(?:\w+::)*([A-Z]\w+)", functor)
    types = tuple(dict.fromkeys(part for part in found if part not in ("RunWideTile", "Accumulate", "Hardware")))
    if not types:
        return
    if team := re.search(r"RunWideTile<\D*(\d+), \D*(\d+), \D*(\d+),", functor):
        threads, bound, scratch = map(int, team.groups())
        yield Kernel(types, True, threads, bound, scratch, 8, registers, static_bytes, spills)
    else:
        total = re.search(r"Accumulate<\D*(\d+)", functor)
        threads = 128 if "ParallelScan" in functor else 256
        yield Kernel(types, False, threads, 0, 0, int(total[1]) if total else 0, registers, static_bytes, spills)


def device_compile(gpu: str, prefix: Path, source: Path, flags: list[str]) -> str:
    command = [str(ROOT / "cmake/device-compile"), gpu, str(prefix), *flags, str(source)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(command)}\n{result.stdout}")
    demangle = ["c++filt", "--no-recurse-limit"]
    return subprocess.run(demangle, input=result.stdout, capture_output=True, text=True, check=True).stdout


def compiled_kernels(gpu: str, prefix: Path, source: Path, flags: list[str]) -> list[Kernel]:
    kernels: list[Kernel] = []
    if gpu.startswith("gfx"):
        assembly = device_compile(gpu, prefix, source, [*flags, "-O3", "-o", "-"])
        for report in AMD_REPORT.finditer(assembly.partition(".amdgpu_metadata")[2]):
            kernels += kernel_named(report["name"], int(report["registers"]), int(report["shared"]))
    else:
        output = device_compile(gpu, prefix, source, [*flags, "-cubin", "-Xptxas", "-v", "-o", "/dev/null"])
        for report in PTXAS_REPORT.finditer(output):
            spills = int(report["frame"]) > MOST_FRAME_BYTES or int(report["spills"]) > 0
            kernels += kernel_named(report["name"], int(report["registers"]), int(report["shared"] or 0), spills)
    return kernels


def listed_kernels(constants: str, prefix: Path, source: Path, flags: list[str]) -> list[Kernel]:
    """The kernels under the constants of another GPU, without their registers."""
    code = device_compile("gfx90a", prefix, source, [*flags, f"-DUNFRAY_GPU={constants}", "-emit-llvm", "-O0", "-o-"])
    return [kernel for name in re.findall(r"^define .*amdgpu_kernel .*", code, re.M) for kernel in kernel_named(name)]


def constants_for(macro: str, prefix: Path) -> str:
    """The GPU whose constants the library takes where Kokkos defines this macro."""
    command = ["g++", "-std=c++20", "-fopenmp", "-E", f"-D{macro}", f"-I{prefix}/usr/include/kokkos", "-xc++", "-"]
    header = f'#include "{ROOT}/include/unfray/core/gpus.hpp"'
    text = subprocess.run(command, input=header, stdout=subprocess.PIPE, text=True, check=True).stdout
    return str(re.findall(r"built_gpu = gpus::(\w+)", text)[0])
