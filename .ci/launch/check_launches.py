"""Prints the team size and the resident teams of each kernel on each GPU, and fails where a kernel cannot launch,
leaves a multiprocessor short of threads, or spills.

Usage: check_launches.py CUDA_TEAM_SIZE KOKKOS_PREFIX SOURCE... -- FLAG...
"""

import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from kernels import Kernel, compiled_kernels, constants_for, listed_kernels

LEAST_RESIDENT_THREADS = 512
COMPILED = ("sm_90", "sm_75", "gfx90a")


@dataclass(frozen=True)
class Gpu:
    """The limits of one multiprocessor, as its maker gives them."""

    name: str
    kokkos_macro: str
    shared_kb: int
    reserved_kb: int
    threads: int
    teams: int

    @property
    def is_amd(self) -> bool:
        return self.name.startswith("gfx")


GPUS = (
    Gpu("sm_70", "KOKKOS_ARCH_VOLTA", 96, 0, 2048, 32),
    Gpu("sm_75", "KOKKOS_ARCH_TURING75", 64, 0, 1024, 16),
    Gpu("sm_80", "KOKKOS_ARCH_AMPERE80", 164, 1, 2048, 32),
    Gpu("sm_86", "KOKKOS_ARCH_AMPERE86", 100, 1, 1536, 16),
    Gpu("sm_89", "KOKKOS_ARCH_ADA89", 100, 1, 1536, 24),
    Gpu("sm_90", "KOKKOS_ARCH_HOPPER", 228, 1, 2048, 32),
    Gpu("sm_100", "KOKKOS_ARCH_BLACKWELL100", 228, 1, 2048, 32),
    Gpu("sm_120", "KOKKOS_ARCH_BLACKWELL120", 100, 1, 1536, 24),
    Gpu("gfx90a", "KOKKOS_ARCH_AMD_GPU", 64, 0, 2048, 32),
    Gpu("gfx942", "KOKKOS_ARCH_AMD_GPU", 64, 0, 2048, 32),
)


@dataclass(frozen=True)
class Launch:
    threads: int
    teams: int


def cuda_launches(program: str, gpu: Gpu, kernels: list[Kernel]) -> list[Launch]:
    limits = f"{int(gpu.name[3:]) // 10} {gpu.shared_kb << 10} {gpu.reserved_kb << 10} {gpu.threads} {gpu.teams}"
    lines = "".join(
        f"{limits} {k.registers} {k.static_bytes} {k.team_bytes} {k.thread_bytes} {k.most_threads} {k.bound}\n"
        for k in kernels
    )
    answers = subprocess.run([program], input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [Launch(*map(int, answer.split())) for answer in answers.splitlines()]


def amd_launch(gpu: Gpu, kernel: Kernel) -> Launch:
    """Kokkos's rule for HIP needs a device, so it is restated: halve the team until its shared memory fits."""
    for threads in (kernel.most_threads >> halvings for halvings in range(5)):
        shared = kernel.static_bytes + kernel.team_bytes + kernel.thread_bytes * (threads + 2)
        by_memory = (gpu.shared_kb << 10) // round_up(max(shared, 1), 512)
        if by_memory > 0 and threads >= min(64, kernel.most_threads):
            # Each of four SIMDs has 512 registers a lane, for up to eight wavefronts.
            wavefronts = 4 * min(512 // round_up(kernel.registers, 8), 8)
            return Launch(threads, min(by_memory, wavefronts * 64 // round_up(threads, 64), gpu.teams))
    return Launch(0, 0)


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def launches(program: str, gpu: Gpu, kernels: list[Kernel]) -> list[Launch]:
    return [amd_launch(gpu, kernel) for kernel in kernels] if gpu.is_amd else cuda_launches(program, gpu, kernels)


def fault_of(kernel: Kernel, launch: Launch) -> str | None:
    if launch.threads == 0:
        return "has a team of 0"
    if kernel.has_teams and launch.threads < kernel.most_threads:
        return f"gets {launch.threads} of its {kernel.most_threads} threads"
    if kernel.has_teams and launch.threads * launch.teams < LEAST_RESIDENT_THREADS:
        return f"keeps only {launch.threads * launch.teams} threads resident"
    return "spills, or has an array in local memory" if kernel.spills else None


def estimated(kernel: Kernel, compiled: list[Kernel]) -> Kernel:
    """With the most registers that it has on a compiled NVIDIA GPU, or the most that its launch bounds allow."""
    alike = [other for other in compiled if other.types == kernel.types]
    if not alike:
        raise SystemExit(f"no compiled kernel is like {kernel}")
    allowed = (64 << 10) // (kernel.most_threads * max(kernel.bound, 1)) // 8 * 8
    registers = min(max(other.registers for other in alike), allowed)
    return replace(kernel, registers=registers, static_bytes=max(other.static_bytes for other in alike))


def kernels_by_gpu(prefix: Path, sources: list[Path], flags: list[str]) -> dict[Gpu, list[Kernel]]:
    constants = {gpu: constants_for(gpu.kokkos_macro, prefix) for gpu in GPUS}
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        jobs = {
            name: [
                pool.submit(compiled_kernels if name in COMPILED else listed_kernels, name, prefix, source, flags)
                for source in sources
            ]
            for name in dict.fromkeys([*COMPILED, *constants.values()])
        }
    if empty := [name for name, own in jobs.items() if not any(job.result() for job in own)]:
        raise SystemExit(f"no kernel was found for {empty}")
    found = {name: [kernel for job in own for kernel in job.result()] for name, own in jobs.items()}
    nvidia = found["sm_75"] + found["sm_90"]
    return {
        gpu: found[name] if name in COMPILED else [estimated(kernel, nvidia) for kernel in found[name]]
        for gpu, name in constants.items()
    }


def main(program: str, prefix: str, *rest: str) -> str | None:
    sources, flags = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    table: dict[tuple[str, ...], dict[Gpu, list[Launch]]] = defaultdict(lambda: defaultdict(list))
    faults = []
    for gpu, kernels in kernels_by_gpu(Path(prefix), [Path(source) for source in sources], list(flags)).items():
        for kernel, launch in zip(kernels, launches(program, gpu, kernels), strict=True):
            table[kernel.types][gpu].append(launch)
            if fault := fault_of(kernel, launch):
                faults.append(f"{gpu.name}: {' '.join(kernel.types)} {fault}: {replace(kernel, types=())}")

    print("Threads of a team x resident teams; of a kernel's instances, the worst. ~ marks estimated registers.")
    print("".join(f"{gpu.name if gpu.name in COMPILED else '~' + gpu.name:>8}" for gpu in GPUS))
    for types, row in sorted(table.items()):
        worst = (min(row[gpu], key=lambda own: own.threads * own.teams, default=None) for gpu in GPUS)
        print("".join(f"{f'{own.threads}x{own.teams}' if own else '-':>8}" for own in worst), "", *types[:7])
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
