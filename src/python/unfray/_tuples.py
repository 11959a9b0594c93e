"""Sets of tuples within lists, and their consumers."""

import copy
import ctypes
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import ByteMaskedArray, ListOffsetArray, NumpyArray, RecordArray

from . import _walk
from ._arrays import Column, Lists, both
from ._library import PATTERN_TAGS, Array, Error, HoldsAddresses, TraceError, address, c, check
from ._records import traced
from ._source import Program, number_steps, reachable
from ._values import BOOL, CPP_TYPES, EVENT, FLOAT64, INT64, LOAD, Value, as_value
from ._walk import Axis, Progress, Walk, report

# Takes one traced element for each slot.
Function = Callable[..., Any]
# Joins the answers for a later part of a list into those for the earlier parts.
_Merge = Callable[[Sequence[Array], Sequence[Array]], object]

_MAX_SLOTS, _MAX_RANKS = 128, 64
# A step that stores its tuples is shorter than one that reduces them.
_STORING_COST = 16


def _masked(layout: Any, present: Array | None) -> Any:
    if present is None:
        return layout
    if layout.is_option:
        layout, present = layout.content, present & layout.mask.data.view(bool)
    return ByteMaskedArray(ak.index.Index8(present.view(np.int8)), layout, True)


def _listed(offsets: Array, layout: Any) -> Any:
    return ListOffsetArray(ak.index.Index64(offsets), layout)


def _index_tuples(table: Array) -> Any:
    return RecordArray([NumpyArray(column) for column in table.T], None, len(table))


def _offsets_of(counts: Array) -> Array:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _presence(nodes: Sequence[Any], of_events: bool) -> list[tuple[Column, int]]:
    """The masks, with their slots, of what these nodes read."""
    leaves = [node._leaf for node in nodes if node._operation == LOAD and node._leaf[0].present is not None]
    return list(dict.fromkeys((column.present, slot) for column, slot in leaves if (slot == EVENT) == of_events))


def _all_present(masks: Sequence[tuple[Column, int]]) -> Value:
    return as_value(reduce(operator.and_, (Value(LOAD, BOOL, leaf=mask) for mask in masks)))


def _score(value: Value) -> Value:
    return value.astype(np.int32) if value.dtype == BOOL else value


def _merge_best(is_least: bool) -> _Merge:
    def merge(kept: Sequence[Array], later: Sequence[Array]) -> None:
        wins = later[0] & (~kept[0] | (later[1] < kept[1] if is_least else later[1] > kept[1]))
        for old, new in zip(kept, later, strict=True):
            old[wins] = new[wins]

    return merge


def _merge_ranked(is_least: bool) -> _Merge:
    def merge(kept: Sequence[Array], later: Sequence[Array]) -> None:
        k = kept[1].shape[1]
        values, indices = (np.concatenate([kept[part], later[part]], axis=1) for part in (1, 2))
        rising = values if is_least else -values if values.dtype.kind == "f" else ~values
        order = np.lexsort((rising, indices[:, :, 0] < 0))[:, :k]
        kept[0][:] = np.minimum(kept[0] + later[0], k)
        kept[1][:] = np.take_along_axis(values, order, 1)
        kept[2][:] = np.take_along_axis(indices, order[:, :, None], 1)

    return merge


class Reductions(HoldsAddresses):
    """Calls that give one answer for each list, or for each element of the first array.

    `f` and `where` take one element a slot. They are traced, and run as compiled code. A tuple is left out if `where`
    is false for it, or if either reads a None.
    """

    def __init__(
        self, pattern: str, sizes: tuple[int, ...], sources: list[Lists], progress: Progress, per_element: bool = False
    ) -> None:
        self._pattern, self._sizes, self._sources = pattern, sizes, sources
        self._progress, self._per_element = progress, per_element
        self._n = sum(sizes)
        self._slots = tuple(range(self._n)) if pattern == "cartesian" else (0,) * self._n
        self._present = reduce(both, [each.present for each in sources])
        self._elements: list[Any] = []

    def _call(self, f: Function) -> Any:
        if not callable(f):
            raise TraceError(f"unfray: expected a function of {self._n} elements, but got {type(f).__name__}")
        if not self._elements:
            self._elements = [traced(self._sources[source].content, slot) for slot, source in enumerate(self._slots)]
        return f(*self._elements)

    def _trace(self, f: Function | None, dtype: np.dtype[Any] | None = None) -> Value:
        if f is None and self._n > 1:
            raise TraceError(f"unfray: this call needs a function of {self._n} elements")
        return as_value(self._call((lambda element: element) if f is None else f), dtype)

    def _prepare(self, call: str, outputs: Sequence[Value], where: Function | None, result: str = "{0}") -> Walk:
        condition = [] if where is None else [self._trace(where, BOOL)]
        nodes = reachable([*outputs, *condition])
        if masks := _presence(nodes, of_events=False):
            condition = [reduce(operator.and_, condition, _all_present(masks))]
            nodes = reachable([*outputs, *condition])
        return self._compiled(call, nodes, outputs, condition, result)

    def _compiled(
        self, call: str, nodes: Sequence[Any], outputs: Sequence[Value], condition: Sequence[Value], result: str = "{0}"
    ) -> Walk:
        sources, present, events = self._sources, self._present, len(self._sources[0])
        for node in nodes:
            if node._operation != LOAD:
                continue
            column, slot = node._leaf
            if slot == EVENT and column.length != events:
                raise Error(f"unfray.per_event: the array has {column.length} entries, but there are {events} events")
            if slot != EVENT and not (slot < self._n and column.root is sources[self._slots[slot]].content.root):
                raise TraceError("unfray: the function uses a traced value that it kept from another set of tuples")
        if masks := _presence(nodes, of_events=True):
            present = reduce(both, (mask.data for mask, _ in masks), present)
            sources = [copy.copy(sources[0]), *sources[1:]]
            sources[0].empty_all_but(present)

        lists = ", ".join(
            f"{'adjacent' if each.adjacent else 'scattered'}_lists(job, bounds[{number}])"
            for number, each in enumerate(sources)
        )
        sizes = "" if self._pattern == "cartesian" else f"<{', '.join(map(str, self._sizes))}>"
        steps, step_of, inputs = number_steps(nodes)
        program = Program(
            f"unfray::{self._pattern}{sizes}(exec, {lists})",
            self._slots,
            call,
            result,
            steps,
            tuple([step_of[id(each)] for each in outputs]),
            step_of[id(condition[0])] if condition else None,
        )
        return Walk(program, inputs, nodes, sources, present, self._progress)

    def _reduce(
        self,
        name: str,
        out: str,
        value: Value,
        where: Function | None,
        parts: Sequence[tuple[Any, ...]],
        merge: _Merge | None,
    ) -> tuple[list[Array], Callable[[Any], Any]]:
        """The arrays of the answers, for which `parts` has a type and further extents, and what makes a result."""
        groups = "unfray::per_element(tuples)" if self._per_element and merge else "tuples"
        walk = self._prepare(f"unfray::{name}(exec, {out}, {groups}, {{arguments}})", [value], where)
        heads = walk.sources[0].packed_offsets() if self._per_element else None
        rows = walk.whole.last_list if heads is None else heads[-1]
        answers = [np.empty((rows, *extents), dtype) for dtype, *extents in parts]
        if not walk.run_if_short(answers):
            for step, _ in walk.steps(may_cut_lists=merge is not None):
                first, last = step[:2] if heads is None else heads[list(step[:2])]
                kept = [each[first:last] for each in answers]
                if merge is None or step.first_tuple == 0:
                    walk.run(step, kept)
                else:
                    walk.run(step, later := [np.empty_like(each) for each in kept])
                    merge(kept, later)
        return answers, lambda layout: ak.Array(
            _masked(layout if heads is None else _listed(heads, layout), walk.present)
        )

    def _fold(self, name: str, dtype: np.dtype[Any], join: np.ufunc, value: Value, where: Function | None) -> Any:
        def merge(kept: Sequence[Array], later: Sequence[Array]) -> None:
            join(kept[0], later[0], out=kept[0])

        answers, finish = self._reduce(name, f"output<{CPP_TYPES[dtype]}*>(job, 0)", value, where, [(dtype,)], merge)
        return finish(NumpyArray(answers[0]))

    def _best(self, name: str, f: Function | None, where: Function | None, wants_indices: bool) -> Any:
        value = _score(self._trace(f))
        parts = [(BOOL,), (value.dtype,), (INT64, self._n), (INT64, self._n)]
        merge = None if name == "match_into" else _merge_best(name == "argmin_into")
        out = f"best_tuples<{CPP_TYPES[value.dtype]}>(job, {self._n})"
        (found, values, indices, _), finish = self._reduce(name, out, value, where, parts, merge)
        layout = _index_tuples(indices) if wants_indices else NumpyArray(values)
        return finish(_masked(layout, found))

    def _ranked(self, name: str, k: int, f: Function | None, where: Function | None, wants_indices: bool) -> Any:
        if not 1 <= (k := int(operator.index(k))) <= _MAX_RANKS:
            raise Error(f"unfray: k must be from 1 to {_MAX_RANKS}, but is {k}; for more, sort the result of transform")
        value = _score(self._trace(f))
        parts = [(INT64,), (value.dtype, k), (INT64, k, self._n), (INT64, k, self._n)]
        out = f"ranked_tuples<{CPP_TYPES[value.dtype]}>(job, {k}, {self._n})"
        merge = _merge_ranked(name == "smallest")
        (counts, values, indices, _), finish = self._reduce(f"{name}_into<{k}>", out, value, where, parts, merge)
        layout = _index_tuples(indices.reshape(-1, self._n)) if wants_indices else NumpyArray(values.reshape(-1))
        starts = np.arange(len(counts)) * k
        return finish(ak.contents.ListArray(ak.index.Index64(starts), ak.index.Index64(starts + counts), layout))

    def count(self, where: Function | None = None) -> Any:
        """How many tuples pass."""
        value = as_value(True) if where is None else self._trace(where, BOOL)
        return self._fold("count_if_into", INT64, np.add, value, None)

    def any(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """Whether `f` holds for some tuple."""
        return self._fold("any_of_into", BOOL, np.logical_or, self._trace(f, BOOL), where)

    def all(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """Whether `f` holds for every tuple."""
        return self._fold("all_of_into", BOOL, np.logical_and, self._trace(f, BOOL), where)

    def sum(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The sum of `f`, in 64 bits."""
        value = self._trace(f)
        dtype = {"f": FLOAT64, "u": np.dtype(np.uint64)}.get(value.dtype.kind, INT64)
        return self._fold("sum_into", dtype, np.add, value.astype(dtype), where)

    def min(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The least value of `f` that is not NaN, or None."""
        return self._best("argmin_into", f, where, False)

    def max(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The greatest value of `f` that is not NaN, or None."""
        return self._best("argmax_into", f, where, False)

    def argmin(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The indices of the first tuple for which `f` is least, or None."""
        return self._best("argmin_into", f, where, True)

    def argmax(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The indices of the first tuple for which `f` is greatest, or None."""
        return self._best("argmax_into", f, where, True)

    def smallest(self, k: int, f: Function | None = None, *, where: Function | None = None) -> Any:
        """A list of the `k` least values of `f`, or of fewer, in rising order."""
        return self._ranked("smallest", k, f, where, False)

    def largest(self, k: int, f: Function | None = None, *, where: Function | None = None) -> Any:
        """A list of the `k` greatest values of `f`, or of fewer, in falling order."""
        return self._ranked("largest", k, f, where, False)

    def argsmallest(self, k: int, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The indices of the tuples whose values `smallest` gives."""
        return self._ranked("smallest", k, f, where, True)

    def arglargest(self, k: int, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The indices of the tuples whose values `largest` gives."""
        return self._ranked("largest", k, f, where, True)


class Tuples(Reductions):
    """A set of tuples within the lists of some arrays. It stores none of them."""

    def __repr__(self) -> str:
        return f"<unfray.Tuples: {self._pattern} of {self._n} in {len(self._sources[0])} lists>"

    def per_element(self) -> Reductions:
        """The same tuples, with an answer for each element of the first array, from those that start with it."""
        if self._n < 2:
            raise Error("unfray: per_element needs tuples of two elements or more")
        return Reductions(self._pattern, self._sizes, self._sources, self._progress, per_element=True)

    def match(self, distance: Function, *, where: Function | None = None) -> Any:
        """Pairs the elements of two arrays one to one, the closest first. Each of the first gets its pair, or None."""
        if (self._pattern, self._n) != ("cartesian", 2):
            raise Error("unfray: match needs the cartesian product of two arrays")
        return self.per_element()._best("match_into", distance, where, True)

    def pick(self, indices: Any) -> tuple[Any, ...]:
        """An array of elements for each slot, from the indices that argmin, indices and their like gave."""
        columns = ak.unzip(indices)
        if len(columns) != self._n:
            raise Error(f"unfray: pick needs tuples of {self._n} indices, but got {ak.type(indices)}")
        arrays = [ak.Array(each.layout, behavior=each.behavior) for each in self._sources]
        return tuple(
            ak.firsts(arrays[source][ak.singletons(column)]) if column.ndim == 1 else arrays[source][column]
            for source, column in zip(self._slots, columns, strict=True)
        )

    @contextmanager
    def _precompiled(self) -> Iterator[tuple[ctypes.c_void_p, Array]]:
        """The set in the C library, and its offsets."""
        lists = np.array([(len(each), address(each.starts), address(each.stops)) for each in self._sources], np.uint64)
        handle = ctypes.c_void_p()
        try:
            check(c.unfray_tuples_create(ctypes.byref(handle), PATTERN_TAGS[self._pattern], self._n, address(lists)))
            offsets = np.zeros(len(self._sources[0]) + 1, np.int64)
            check(c.unfray_tuples_offsets(handle, address(offsets)))
            yield handle, offsets
        finally:
            c.unfray_tuples_destroy(handle)

    def _is_precompiled(self) -> bool:
        return self._pattern in PATTERN_TAGS and len(self._sources) <= 3

    def _index_walk(self) -> Walk:
        return self._prepare(f"unfray::indices(exec, tuples, output<std::int64_t**>(job, 0, {self._n}))", [], None)

    def count(self, where: Function | None = None) -> Any:
        """How many tuples of each list pass. Without `where` it takes no walk."""
        if where is not None:
            return super().count(where)
        if self._is_precompiled():
            with self._precompiled() as (_, offsets):
                counts = np.diff(offsets)
        else:
            counts = np.diff(self._index_walk().offsets())
        return ak.Array(_masked(NumpyArray(counts), self._present))

    @staticmethod
    def _store(walk: Walk, dtype: np.dtype[Any], *extents: int) -> Array:
        stored = np.empty((walk.offsets()[-1], *extents), dtype)
        for step, rows in walk.steps(_STORING_COST):
            walk.run(step, [stored[rows]])
        return stored

    def indices(self, where: Function | None = None) -> Any:
        """The indices of each tuple that passes, as ak.argcombinations gives them."""
        present = self._present
        if where is not None:
            walk = self._prepare("select_indices(exec, job, tuples, {arguments})", [self._trace(where, BOOL)], None)
            counts, tables = np.zeros(walk.whole.last_list, np.int64), [np.empty((0, self._n), np.int64)]
            for step, rows in walk.steps(_STORING_COST):
                table = np.empty((rows.stop - rows.start, self._n), np.int64)
                walk.run(step, [table], found := np.zeros(step.last_list - step.first_list + 1, np.int64))
                counts[step.first_list : step.last_list] += np.diff(found)
                tables.append(table[: walk.job.rows].copy())
            offsets, table, present = _offsets_of(counts), np.concatenate(tables), walk.present
        elif self._is_precompiled():
            with self._precompiled() as (handle, offsets):
                table = np.empty((offsets[-1], self._n), np.int64)
                size = _walk.STEP_TUPLES // _STORING_COST
                for first in range(0, len(table), size):
                    part = table[first : first + size]
                    check(c.unfray_tuples_indices(handle, first, first + len(part), address(part)))
                    report(self._progress, first + len(part), len(table))
        else:
            walk = self._index_walk()
            offsets, table = walk.offsets(), self._store(walk, INT64, self._n)
        return ak.Array(_masked(_listed(offsets, _index_tuples(table)), present))

    def transform(self, f: Function) -> Any:
        """The value of `f` for each tuple, or None where it reads a None."""

        def walk_for(value: Value, events_of: Sequence[Any]) -> Walk:
            call = f"unfray::transform_into(exec, output<{CPP_TYPES[value.dtype]}*>(job, 0), tuples, {{arguments}})"
            return self._compiled(call, reachable([value, *events_of]), [value], [])

        value = self._trace(f)
        nodes = reachable([value])
        walk = walk_for(value, [])
        layout = NumpyArray(self._store(walk, value.dtype))
        if masks := _presence(nodes, of_events=False):
            of_events = [node for node in nodes if node._operation == LOAD and node._leaf[1] == EVENT]
            layout = _masked(layout, self._store(walk_for(_all_present(masks), of_events), BOOL))
        return ak.Array(_masked(_listed(walk.offsets(), layout), walk.present))

    def hist(self, axis: Any, f: Function | None = None, *, weight: Any = None, where: Function | None = None) -> Any:
        """The boost_histogram.Histogram of `f` over all tuples. For a pair of axes, `f` gives a pair."""
        import boost_histogram as bh

        axes = list(axis) if isinstance(axis, tuple | list) else [axis]
        kinds = bh.axis.Regular, bh.axis.Variable, bh.axis.Integer
        if len(axes) not in (1, 2) or any(
            not isinstance(a, kinds) or a.traits.growth or a.traits.circular for a in axes
        ):
            raise TypeError(
                "unfray: hist takes one or two Regular, Variable or Integer axes that neither grow nor wrap"
            )
        sample = self._trace(None) if f is None else self._call(f)
        coordinates = sample if isinstance(sample, tuple) else (sample,)
        if len(coordinates) != len(axes):
            raise TraceError(f"unfray: the function gives {len(coordinates)} values for {len(axes)} axes")
        outputs = [_score(as_value(each)) for each in coordinates]
        result = "{0}" if len(axes) == 1 else "Kokkos::make_pair({0}, {1})"
        if weight is not None:
            result = f"unfray::weighted({result}, {{{len(axes)}}})"
            outputs.append(_score(self._trace(weight) if callable(weight) else as_value(weight)))
        walk = self._prepare(f"fill_histogram<{len(axes)}>(exec, job, tuples, {{arguments}})", outputs, where, result)

        all_edges = [np.array(each.edges, np.float64) for each in axes]
        for number, (each, edges) in enumerate(zip(axes, all_edges, strict=True)):
            is_even = not isinstance(each, bh.axis.Variable) and getattr(each, "transform", None) is None
            walk.job.axes[number] = Axis(each.size, edges[0], edges[-1], 0 if is_even else address(edges))
        sums = np.zeros((2, *(each.size + 2 for each in axes)))
        if not walk.run_if_short(list(sums)):
            later = np.empty_like(sums)
            for step, _ in walk.steps():
                walk.run(step, list(later))
                sums += later

        kept = tuple(slice(0 if each.traits.underflow else 1, None if each.traits.overflow else -1) for each in axes)
        histogram: Any = bh.Histogram(*axes, storage=bh.storage.Double() if weight is None else bh.storage.Weight())
        view = histogram.view(flow=True)
        if weight is None:
            view[...] = sums[0][kept]
        else:
            view["value"], view["variance"] = sums[0][kept], sums[1][kept]
        return histogram


def _tuples(pattern: str, sizes: Sequence[int], arrays: Sequence[Any], progress: Progress) -> Tuples:
    sizes = tuple([int(operator.index(size)) for size in sizes])
    if not sizes or min(sizes) < 1 or sum(sizes) > _MAX_SLOTS:
        raise Error(f"unfray.{pattern}: a tuple has from 1 to {_MAX_SLOTS} elements, but got {sizes}")
    sources = [Lists(array) for array in arrays]
    if len(counts := {len(each) for each in sources}) > 1:
        raise Error(f"unfray.{pattern}: the arrays must have equally many lists, but have {sorted(counts)}")
    return Tuples(pattern, sizes, sources, progress)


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
    """Each choice of one element from the same list of each array. They may also come in a list, as in Awkward."""
    if len(arrays) == 1 and isinstance(arrays[0], list | tuple):
        arrays = tuple(arrays[0])
    if len(arrays) < 2:
        raise Error("unfray.cartesian: it needs two arrays or more")
    return _tuples("cartesian", [len(arrays)], arrays, progress)
