"""How the package behaves among threads, processes and signals."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import awkward as ak
import numpy as np
import unfray
from layouts import jagged
from unfray import _built_with, _compiler


def gap(a, b):
    return abs(a.x - 2 * b.x)


def work(seed):
    """Large enough to start OpenMP's threads."""
    keys = np.random.default_rng(seed).random(100_000)
    return unfray.sort(keys)[::1000].tolist(), ak.sum(unfray.combinations(jagged(seed, 5000), 2).min(gap))


def load_answer(_):
    return _compiler.load('extern "C" int answer() { return 42; }').answer()


class ProcessTest(unittest.TestCase):
    def test_is_silent_obeys_openmp_and_exits(self):
        program = "import numpy, unfray; kept = unfray.sort(numpy.arange(10**5)); print(unfray.thread_count())"
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
        run = subprocess.run(
            [sys.executable, "-c", program], env=environment | {"OMP_NUM_THREADS": "3"}, capture_output=True, text=True
        )
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "3\n", ""))

    def test_threads_and_forks_agree(self):
        expected = [work(seed) for seed in range(4)]
        with ThreadPoolExecutor(4) as threads:
            self.assertEqual(list(threads.map(work, range(4))), expected)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            self.assertEqual(pool.map_async(work, range(4)).get(timeout=120), expected)
        self.assertEqual(work(0), expected[0])

    def test_forks_after_another_library_has_used_openmp(self):
        program = """
import ctypes, os, signal, numpy, unfray
if start := getattr(unfray._library.c, "GOMP_parallel", None):
    start(unfray._library.c.getpid, None, 2, 0)
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(int(unfray.sort(numpy.arange(10**6)[::-1])[0]))
exit(os.waitpid(child, 0)[1] != 0)
"""
        self.assertEqual(subprocess.run([sys.executable, "-c", program]).returncode, 0)

    def test_addresses_stay_in_their_process(self):
        for held in (unfray.combinations(jagged(1), 2), unfray.per_event(np.ones(3))):
            with self.assertRaisesRegex(TypeError, "send the arrays"):
                pickle.dumps(held)

    def test_an_endless_walk_can_be_interrupted(self):
        work(0)
        pairs = unfray.combinations(ak.unflatten(ak.zip({"x": np.zeros(10**7, np.float32)}), [10**7]), 2)
        # A job in the background starts with this signal ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        with mock.patch("unfray._walk.STEP_TUPLES", 1 << 20), self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            pairs.min(gap)


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "a cache"
        self.enterContext(mock.patch.dict(os.environ, UNFRAY_CACHE_DIR=str(self.cache)))

    def test_many_processes_compile_once(self):
        compiler, log = self.folder / "compiler", self.folder / "log"
        compiler.write_text(f'#!/bin/sh\necho "$@" >>{log}\nexec {_compiler._compiler()} "$@"\n')
        compiler.chmod(0o700)
        os.environ["UNFRAY_CXX"] = str(compiler)
        with multiprocessing.get_context("fork").Pool(4) as pool:
            self.assertEqual(pool.map(load_answer, range(8), chunksize=1), [42] * 8)
        self.assertEqual(log.read_text().count("-shared"), 1)
        self.assertEqual(self.cache.stat().st_mode & 0o077, 0)
        os.utime(compiler, (0, time.time() + 10))
        self.assertEqual(load_answer(None), 42)
        self.assertEqual(log.read_text().count("-shared"), 2)

    @unittest.skipUnless(_built_with.BUILT_WITH["compiler_id"] == "GNU", "only GCC's headers are precompiled")
    def test_the_install_has_precompiled_the_headers(self):
        command = [_compiler._compiler(), *_built_with.compile_flags(), "-H", "-fsyntax-only", "-xc++", "-"]
        run = subprocess.run(command, input="#include <python/traced.hpp>", capture_output=True, text=True)
        self.assertRegex(run.stderr, "^! .*gch")

    @unittest.skipUnless(_built_with.BUILT_WITH["compiler_id"] == "GNU", "only GCC's headers are precompiled")
    def test_headers_with_an_error_stop_the_install(self):
        (self.folder / "include/python").mkdir(parents=True)
        (self.folder / "include/python/traced.hpp").write_text("inline int f() { return undeclared; }")
        for name in ("built_with.txt", "_built_with.py"):
            shutil.copy(_built_with.PACKAGE / name, self.folder)
        run = subprocess.run([sys.executable, self.folder / "_built_with.py"], capture_output=True, text=True)
        self.assertEqual((run.returncode, list(self.folder.rglob("*.gch"))), (1, []))
        self.assertIn("undeclared", run.stderr)

    def test_a_slow_compile_says_so(self):
        with mock.patch.object(_compiler, "_SLOW_SECONDS", 0), self.assertLogs("unfray") as logs:
            load_answer(None)
        self.assertIn("compiling", logs.output[0])

    def test_faults_say_what_to_do(self):
        with self.assertRaisesRegex(unfray.CompileError, "install unfray again"):
            _compiler.load("#error")
        self.cache.chmod(0o777)
        with self.assertRaisesRegex(unfray.CompileError, "chmod 700"):
            load_answer(None)
        os.environ["UNFRAY_CXX"] = str(self.folder / "absent")
        with self.assertRaisesRegex(unfray.CompileError, "Install it"):
            load_answer(None)
