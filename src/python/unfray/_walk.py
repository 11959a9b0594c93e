"""Runs a compiled function over a set of tuples, in steps between which Python can take an interrupt."""

import ctypes
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_double, c_int64, c_void_p
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from . import _compiler
from ._arrays import Lists
from ._library import Array, address, check
from ._source import Program, source_of

Progress = bool | Callable[[int, int], object]

# The tuples of one step. It is fixed, so that sums round alike on every machine and number of threads.
STEP_TUPLES = 1 << 27
_NO_LIMIT = 2**63 - 1


class Axis(ctypes.Structure):
    _fields_ = [("bins", c_int64), ("low", c_double), ("high", c_double), ("edges", c_void_p)]


class _Job(ctypes.Structure):
    """traced.hpp has the same struct."""

    _fields_ = [
        *((name, c_int64) for name in ("first_list", "list_count", "first_tuple", "last_tuple", "limit", "size")),
        ("rows", c_int64),
        ("outputs", c_void_p * 4),
        ("offsets", c_void_p),
        ("axes", Axis * 2),
    ]


class Step(NamedTuple):
    """Whole lists, or some tuples of one list."""

    first_list: int
    last_list: int
    first_tuple: int = 0
    last_tuple: int = -1


@cache
def _kernel(program: Program) -> Any:
    return _compiler.load(source_of(program)).run


def report(progress: Progress, done: int, total: int) -> None:
    if callable(progress):
        progress(done, total)
    elif progress:
        share, end = done / total if total else 1, "\n" if done == total else ""
        print(f"\runfray: {share:4.0%} of {total:,} tuples", end=end, file=sys.stderr, flush=True)


class Walk:
    """`owners` keeps alive whatever `inputs` points to. `present` says which events have an answer."""

    def __init__(
        self,
        program: Program,
        inputs: bytes,
        owners: object,
        sources: Sequence[Lists],
        present: Array | None,
        progress: Progress,
    ) -> None:
        self._kernel, self._inputs, self._owners, self._progress = _kernel(program), inputs, owners, progress
        self._bounds = b"".join(
            [struct.pack("PPq", address(each.starts), address(each.stops), each.content.length) for each in sources]
        )
        self._offsets: Array | None = None
        self.sources, self.present = sources, present
        self.whole = Step(0, len(sources[0]))
        self.job = _Job()

    def run(self, step: Step, outputs: Sequence[Array], offsets: Array | None = None, limit: int = _NO_LIMIT) -> bool:
        job = self.job
        job.first_list, job.list_count = step.first_list, step.last_list - step.first_list
        job.first_tuple, job.last_tuple, job.limit = step.first_tuple, step.last_tuple, limit
        job.rows, job.offsets = len(outputs[0]) if outputs else 0, address(offsets)
        job.outputs[: len(outputs)] = [address(each) for each in outputs]
        check(self._kernel(ctypes.byref(job), self._bounds, self._inputs))
        return bool(job.size <= limit)

    def run_if_short(self, outputs: Sequence[Array]) -> bool:
        """Most sets take one step, which then needs no offsets."""
        if has_run := self.run(self.whole, outputs, limit=STEP_TUPLES):
            report(self._progress, self.job.size, self.job.size)
        return has_run

    def offsets(self) -> Array:
        """Where each list's tuples start."""
        if self._offsets is None:
            self._offsets = np.zeros(self.whole.last_list + 1, np.int64)
            self.run(self.whole, (), self._offsets, limit=-1)
        return self._offsets

    def steps(self, shorter_by: int = 1, may_cut_lists: bool = True) -> Iterator[tuple[Step, slice]]:
        """Each step, and the numbers of its tuples in the whole set."""
        offsets, size = self.offsets(), max(STEP_TUPLES // shorter_by, 1)
        first, total = 0, int(offsets[-1])
        while first < self.whole.last_list:
            before = int(offsets[first])
            last = max(int(np.searchsorted(offsets, min(before + size, total), "right")) - 1, first + 1)
            count = int(offsets[last]) - before
            is_cut = may_cut_lists and count > size
            for begin in range(0, count, size) if is_cut else [0]:
                end = min(begin + size, count) if is_cut else count
                yield Step(first, last, begin, end if is_cut else -1), slice(before + begin, before + end)
                report(self._progress, before + end, total)
            first = last
