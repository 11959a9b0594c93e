"""The check of launches can fail. CUDA_TEAM_SIZE names the program built from cuda_team_size.cpp."""

import os
import unittest

from check_launches import GPUS, fault_of, launches
from kernels import kernel_named


def faults(threads, bound, scratch, registers):
    name = f"ParallelFor<unfray::detail::RunWideTile<{threads}, {bound}, {scratch}, unfray::detail::Walk>"
    [kernel] = kernel_named(name, registers)
    found = {gpu.name: fault_of(kernel, launches(os.environ["CUDA_TEAM_SIZE"], gpu, [kernel])[0]) for gpu in GPUS}
    return {name: fault for name, fault in found.items() if fault}


class Launches(unittest.TestCase):
    def test_four_teams_of_44_kb_fit_only_the_largest_gpus(self):
        self.assertEqual(
            faults(128, 4, 44 << 10, 96),
            dict.fromkeys(["sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_120"], "has a team of 0")
            | dict.fromkeys(["gfx90a", "gfx942"], "keeps only 128 threads resident"),
        )

    def test_four_teams_of_14_kb_fit_everywhere(self):
        self.assertEqual(faults(128, 4, 14 << 10, 128), {})

    def test_registers_limit_residency(self):
        self.assertEqual(faults(256, 1, 0, 200)["sm_90"], "keeps only 256 threads resident")
        self.assertEqual(faults(256, 1, 0, 300)["gfx90a"], "keeps only 256 threads resident")
