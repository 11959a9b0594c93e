"""Tests of time_peers.py and report.py. UNFRAY_PERF names the built program."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import report

HERE = Path(__file__).parent


def entry(name, microseconds, **counters):
    fixed = {"name": f"{name}/iterations:1/manual_time", "run_type": "iteration", "real_time": microseconds}
    return fixed | {"items_per_second": 1e9 / microseconds} | {k.replace("_", " "): v for k, v in counters.items()}


class Scripts(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def rows(self, *entries):
        path = self.folder / "results.json"
        path.write_text(json.dumps({"benchmarks": entries}))
        return report.load(path)

    def test_tables_mark_missed_targets_and_charts_name_the_jobs(self):
        rows = self.rows(
            entry("sort/keys/a", 2000, vs_copy=0.5, vs_slow=30, target_slow=20, vs_fast=1.5, target_fast=2)
        )
        text = report.tables(rows)
        report.draw_charts(rows, self.folder)
        self.assertIn("2.0 ms", text)
        self.assertIn("| copy 0.50 | **fast 1.50** (2), slow 30 (20) |", text)
        self.assertIn("1 of 2 targets are met. Geometric mean over the fastest peer of each case: 1.50.", text)
        self.assertIn("keys", (self.folder / "performance-sort.svg").read_text())

    def test_comparison_puts_the_greatest_slowdown_first(self):
        before = self.rows(entry("sort/a", 8), entry("sort/b", 1), entry("sort/c", 1))
        after = self.rows(entry("sort/a", 1), entry("sort/b", 2))
        self.assertEqual(
            report.compare(before, after).splitlines(),
            ["  0.50  sort/b", "  8.00  sort/a", "     -  sort/c is in one run only", "  2.00  geometric mean"],
        )

    def test_a_failed_case_is_not_reported_as_a_time(self):
        with self.assertRaisesRegex(ValueError, "sort/a failed.*wrong result"):
            self.rows(entry("sort/a", 1) | {"error_occurred": True, "error_message": "wrong result"})

    def test_python_peers_join_the_rows_of_the_program(self):
        out = self.folder / "out.json"
        command = [sys.executable, HERE / "time_peers.py", os.environ["UNFRAY_PERF"], "--quick", "--seconds=0.01"]
        subprocess.run([*command, "--scale=0.01", "--benchmark_filter=/indices_2/", f"--out={out}"], check=True)
        self.assertTrue(any("awkward" in row.ratios for row in report.load(out)))
        self.assertIn("awkward", json.loads(out.read_text())["context"])

    def test_program_refuses_bad_options(self):
        for option in ("--scale=0", "--seed=x", "--fast", "--benchmark_filter=nothing"):
            result = subprocess.run([os.environ["UNFRAY_PERF"], option], capture_output=True, text=True)
            self.assertEqual(result.returncode, 2)
            self.assertIn(option.rpartition("=")[2], result.stderr)

    def test_a_wrong_result_gives_no_time_and_a_failed_exit(self):
        program = Path(os.environ["UNFRAY_PERF"]).with_name("perf_wrong_case")
        result = subprocess.run([program, "--quick"], capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertIn("sort/wrong/later FAILED: wrong result", result.stderr)
        self.assertNotIn("sort/wrong/later", result.stdout)
