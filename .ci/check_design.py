"""Checks the rules of docs/architecture.md that can be read off the sources."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include/unfray"
KERNELS = ("combinations", "contraction", "sort")
MAY_INCLUDE = {"core": {"core"}, "lists": {"core", "lists"}} | {name: {"core", "lists", name} for name in KERNELS}
WIDTH = r"(?:team\w*\.size\(\)|\w*team_size|\w*max_size|\w*lanes|\w*lane_count(?:<\w+>)?)"
ASKS_ABOUT_HARDWARE = re.compile(
    r"Hardware::|SoloTeam|WideTeam|GpuRuntime|built_gpu|Team::max_size|KOKKOS_IF_ON|Accessibility<Exec, Kokkos::Host"
    r"|KOKKOS_ENABLE_(?:CUDA|HIP|OPENMP|SERIAL|SYCL)|KOKKOS_ARCH|Kokkos::(?:Cuda|HIP|OpenMP|Serial)|__CUDA|__HIP|__AVX"
    rf"|UNFRAY_VECTOR_BYTES|\btuned\(|{WIDTH} *(?:[=!]=|>|<=) *1\b(?! *<<)|{WIDTH} *(?:<|>=) *2\b"
    r"|if constexpr \([^;{]*Tuning"
)
DEFINES_A_FLAG = re.compile(r"(?:constexpr bool|concept) (\w+)(?:<[^=]*>)?(?: =|\([^{;]*\{)([^;]*);")
IS_A_SWITCH = re.compile(r"\bbool\b|\btuned(?:<.*>)?\(hardware, (?:0,|[^;]*, 0\))")
# The calls that write to the caller's memory, beside those whose names end in _into.
WRITES_IN_PLACE = [
    "indices",
    "positions",
    "ContractionPlan::run",
    "sort",
    "sort_by_key",
    "argsort",
    "apply_permutation",
    "sort_rows",
    "BinSort::sort",
    "mpi::sort_by_key",
    "mpi::all_reduce",
]
# These take any overlap, through a workspace.
ALLOWS_OVERLAPS = ["contract_into", "einsum_into", "mpi::contract_into"]
# These are given no View but their output.
HAS_NOTHING_TO_OVERLAP = ["neighbour_list_into"]


def lines_of(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        yield f"{path.relative_to(ROOT)}:{number}", line.partition("//")[0]


def hardware_flags() -> Iterator[str]:
    """The flags in core/ whose value depends on the hardware."""
    for path in (INCLUDE / "core").rglob("*.hpp"):
        for name, value in DEFINES_A_FLAG.findall(path.read_text()):
            if ASKS_ABOUT_HARDWARE.search(value):
                yield name


def hardware_faults() -> Iterator[str]:
    asks = re.compile("|".join([ASKS_ABOUT_HARDWARE.pattern, *(rf"\b{flag}\b(?! \w)" for flag in hardware_flags())]))
    for path in [*INCLUDE.rglob("*.hpp"), *(ROOT / "src").glob("*/*.?pp"), *(ROOT / "src").glob("*/*.cc")]:
        for where, line in lines_of(path):
            if not path.is_relative_to(INCLUDE / "core") and (found := asks.search(line)):
                yield f"{where}: only core/ may ask about the hardware or a team's width: {found[0]}"
            if path.is_relative_to(INCLUDE / "core/tuning") and IS_A_SWITCH.search(line):
                yield f"{where}: a tuning constant is a size, and never switches a path on or off"


def include_faults() -> Iterator[str]:
    for folder, allowed in MAY_INCLUDE.items():
        for path in (INCLUDE / folder).rglob("*.hpp"):
            for where, line in lines_of(path):
                if (used := re.match(r"#include <unfray/(\w+)", line)) and used[1] not in allowed | {"config"}:
                    yield f"{where}: {folder} must not include {used[1]}"


def overlap_faults() -> Iterator[str]:
    headers = "".join(path.read_text() for path in INCLUDE.rglob("*.hpp"))
    tests = "".join(path.read_text() for path in (ROOT / "unit_tests").rglob("*_test.cpp"))
    tried = re.findall(r'refuses_overlaps\(\s*"unfray::([\w:]+)"', tests) + HAS_NOTHING_TO_OVERLAP
    for call in sorted(
        {*re.findall(r'"unfray::([\w:]+_into)"', headers), *WRITES_IN_PLACE} - {*tried, *ALLOWS_OVERLAPS}
    ):
        yield f"unfray::{call} writes to its caller's memory, so a test must try it with refuses_overlaps"


if __name__ == "__main__":
    sys.exit("\n".join([*hardware_faults(), *include_faults(), *overlap_faults()]) or None)
