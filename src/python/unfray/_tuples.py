"""The sets of tuples that users make, and the consumers that store a result for each tuple."""

import ctypes
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import awkward as ak
import numpy as np
from awkward.contents import NumpyArray

from . import _walk
from ._arrays import Lists, offsets_of
from ._histogram import histogram
from ._library import PATTERN_TAGS, Array, Error, address, c, check
from ._reductions import Reductions
from ._results import index_tuples, listed, masked, picked
from ._source import reachable
from ._tuple_set import Function, TupleSet, all_present, presence
from ._values import BOOL, CPP_TYPES, EVENT, INT64, LOAD, Value
from ._walk import Progress, Walk, report

_MAX_SLOTS = 128
# A step that stores its tuples is shorter than one that reduces them.
_STORING_COST = 16


class Tuples(Reductions):
    """A set of tuples within the lists of some arrays. It stores none of them."""

    def __repr__(self) -> str:
        return f"<unfray.Tuples: {self._set.pattern} of {self._set.n} in {len(self._set.sources[0])} lists>"

    def __iter__(self) -> NoReturn:
        raise TypeError("unfray: Tuples stores no tuples. For what ak.unzip would give, use t.pick(t.indices())")

    # Awkward's functions ask for this.
    tolist = __iter__

    def per_element(self) -> Reductions:
        """The same tuples, with an answer for each element of the first array, from those that start with it."""
        if self._set.n < 2:
            raise Error("unfray: per_element needs tuples of two elements or more")
        return Reductions(self._set, per_element=True)

    def match(self, distance: Function, *, where: Function | None = None) -> Any:
        """Pairs the elements of two arrays one to one, the closest first. Each of the first gets its pair, or None."""
        if (self._set.pattern, self._set.n) != ("cartesian", 2):
            raise Error("unfray: match needs the cartesian product of two arrays")
        return self.per_element()._best("match_into", distance, where, True)

    def pick(self, indices: Any) -> tuple[Any, ...]:
        """An array of elements for each slot, from the indices that argmin, indices and their like gave."""
        columns = ak.unzip(indices)
        if len(columns) != self._set.n:
            raise Error(f"unfray: pick needs tuples of {self._set.n} indices, but got {ak.type(indices)}")
        arrays = [each.content.origin.wrap(each.layout) for each in self._set.sources]
        return tuple(picked(arrays[source], column) for source, column in zip(self._set.slots, columns, strict=True))

    @contextmanager
    def _precompiled(self) -> Iterator[tuple[ctypes.c_void_p, Array]]:
        """The set in the C library, and its offsets."""
        lists = np.array(
            [(len(each), address(each.starts), address(each.stops)) for each in self._set.sources], np.uint64
        )
        handle = ctypes.c_void_p()
        try:
            check(
                c.unfray_tuples_create(
                    ctypes.byref(handle), PATTERN_TAGS[self._set.pattern], self._set.n, address(lists)
                )
            )
            offsets = np.zeros(len(self._set.sources[0]) + 1, np.int64)
            check(c.unfray_tuples_offsets(handle, address(offsets)))
            yield handle, offsets
        finally:
            c.unfray_tuples_destroy(handle)

    def _is_precompiled(self) -> bool:
        return self._set.pattern in PATTERN_TAGS and len(self._set.sources) <= 3

    def _index_walk(self) -> Walk:
        return self._set.prepare(
            f"unfray::indices(exec, tuples, output<std::int64_t**>(job, 0, {self._set.n}))", [], None
        )

    def count(self, where: Function | None = None) -> Any:
        """How many tuples of each list pass. Without `where` it takes no walk."""
        if where is not None:
            return super().count(where)
        if self._is_precompiled():
            with self._precompiled() as (_, offsets):
                counts = np.diff(offsets)
        else:
            counts = np.diff(self._index_walk().offsets())
        return ak.Array(masked(NumpyArray(counts), self._set.present))

    @staticmethod
    def _store(walk: Walk, dtype: np.dtype[Any], *extents: int) -> Array:
        stored = np.empty((walk.offsets()[-1], *extents), dtype)
        for step, rows in walk.steps(_STORING_COST):
            walk.run(step, [stored[rows]])
        return stored

    def indices(self, where: Function | None = None) -> Any:
        """The indices of each tuple that passes, as ak.argcombinations gives them."""
        present = self._set.present
        if where is not None:
            walk = self._set.prepare(
                "select_indices(exec, job, tuples, {arguments})", [self._set.trace(where, BOOL)], None
            )
            counts, tables = np.zeros(walk.whole.last_list, np.int64), [np.empty((0, self._set.n), np.int64)]
            for step, rows in walk.steps(_STORING_COST):
                table = np.empty((rows.stop - rows.start, self._set.n), np.int64)
                walk.run(step, [table], found := np.zeros(step.last_list - step.first_list + 1, np.int64))
                counts[step.first_list : step.last_list] += np.diff(found)
                tables.append(table[: walk.job.rows].copy())
            offsets, table, present = offsets_of(counts), np.concatenate(tables), walk.present
        elif self._is_precompiled():
            with self._precompiled() as (handle, offsets):
                table = np.empty((offsets[-1], self._set.n), np.int64)
                size = _walk.STEP_TUPLES // _STORING_COST
                for first in range(0, len(table), size):
                    part = table[first : first + size]
                    check(c.unfray_tuples_indices(handle, first, first + len(part), address(part)))
                    report(self._set.progress, first + len(part), len(table))
        else:
            walk = self._index_walk()
            offsets, table = walk.offsets(), self._store(walk, INT64, self._set.n)
        return ak.Array(masked(listed(offsets, index_tuples(table)), present))

    def transform(self, f: Function) -> Any:
        """The value of `f` for each tuple, or None where it reads a None."""

        def walk_for(value: Value, events_of: Sequence[Any]) -> Walk:
            call = f"unfray::transform_into(exec, output<{CPP_TYPES[value.dtype]}*>(job, 0), tuples, {{arguments}})"
            return self._set.compiled(call, reachable([value, *events_of]), [value], [])

        value = self._set.trace(f)
        nodes = reachable([value])
        walk = walk_for(value, [])
        layout = NumpyArray(self._store(walk, value.dtype))
        if masks := presence(nodes, of_events=False):
            of_events = [node for node in nodes if node._operation == LOAD and node._leaf[1] == EVENT]
            layout = masked(layout, self._store(walk_for(all_present(masks), of_events), BOOL))
        return ak.Array(masked(listed(walk.offsets(), layout), walk.present))

    def hist(self, axis: Any, f: Function | None = None, *, weight: Any = None, where: Function | None = None) -> Any:
        """The boost_histogram.Histogram of `f` over all tuples. For a pair of axes, `f` gives a pair."""
        return histogram(self._set, axis, f, weight, where)


def _tuples(pattern: str, sizes: Sequence[int], arrays: Sequence[Any], progress: Progress) -> Tuples:
    sizes = tuple([int(operator.index(size)) for size in sizes])
    if not sizes or min(sizes) < 1 or sum(sizes) > _MAX_SLOTS:
        raise Error(f"unfray.{pattern}: a tuple has from 1 to {_MAX_SLOTS} elements, but got {sizes}")
    sources = [Lists(array) for array in arrays]
    if len(counts := {len(each) for each in sources}) > 1:
        raise Error(f"unfray.{pattern}: the arrays must have equally many lists, but have {sorted(counts)}")
    return Tuples(TupleSet(pattern, sizes, sources, progress))


def combinations(array: Any, n: int, *, replacement: bool = False, progress: Progress = False) -> Tuples:
    """Each choice of `n` elements of a list, with rising indices.

    With `progress`, a consumer prints how far it is, or calls progress(done, total) with numbers of tuples.
    """
    return _tuples("combinations_with_replacement" if replacement else "combinations", [n], [array], progress)


def permutations(array: Any, n: int, *, progress: Progress = False) -> Tuples:
    """Each arrangement of `n` different elements of a list."""
    return _tuples("permutations", [n], [array], progress)


def assignments(array: Any, *sizes: int, progress: Progress = False) -> Tuples:
    """Each way to give different elements of a list to roles of these sizes. Within a role, indices rise."""
    return _tuples("assignments", sizes, [array], progress)


def cartesian(*arrays: Any, progress: Progress = False) -> Tuples:
    """Each choice of one element from the same list of each array. They may also come in a list or a dict."""
    if len(arrays) == 1 and isinstance(arrays[0], list | tuple | Mapping):
        arrays = tuple(arrays[0].values() if isinstance(arrays[0], Mapping) else arrays[0])
    if len(arrays) < 2:
        raise Error("unfray.cartesian: it needs two arrays or more")
    return _tuples("cartesian", [len(arrays)], arrays, progress)
