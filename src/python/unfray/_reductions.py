"""The consumers that give one answer for each list, or for each element of the first array."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import ListArray, NumpyArray

from ._arrays import offsets_of
from ._library import Array, Error, HoldsAddresses
from ._results import index_tuples, listed, masked
from ._tuple_set import Function, TupleSet, score
from ._values import BOOL, CPP_TYPES, FLOAT64, INT64, Value, as_value

# Joins the answers for a later slice of one list's tuples into those for the earlier slices.
_Join = Callable[[Sequence[Array], Sequence[Array]], object]

_MAX_RANKS = 64


def _keep_best(is_least: bool) -> _Join:
    """Takes the members of C++'s RankedTuples, or of BestTuples, which is a ranking of one."""

    def join(kept: Sequence[Array], later: Sequence[Array]) -> None:
        rows, k = np.flatnonzero(later[0]), kept[1].shape[1]
        values, indices = (np.hstack([kept[member][rows], later[member][rows]]) for member in (1, 2))
        rising = values if is_least else -values if values.dtype.kind == "f" else ~values
        best = np.arange(len(rows))[:, None], np.lexsort((rising, indices[:, :, 0] < 0))[:, :k]
        kept[0][:], kept[1][rows], kept[2][rows] = np.minimum(kept[0] + later[0], k), values[best], indices[best]

    return join


class Reductions(HoldsAddresses):
    """Calls that give one answer for each list, or for each element of the first array.

    `f` and `where` take one element a slot. They are traced, and run as compiled code. A tuple is left out if `where`
    is false for it, or if either reads a None.
    """

    def __init__(self, tuples: TupleSet, per_element: bool = False) -> None:
        self._set, self._per_element = tuples, per_element

    def _reduce(
        self,
        name: str,
        out: str,
        value: Value,
        where: Function | None,
        parts: Sequence[tuple[Any, ...]],
        join: _Join | None,
    ) -> tuple[list[Array], Callable[[Any], Any]]:
        """The arrays of the answers, for which `parts` has a type and further extents, and what makes a result."""
        groups = "unfray::per_element(tuples)" if self._per_element and join else "tuples"
        walk = self._set.prepare(f"unfray::{name}(exec, {out}, {groups}, {{arguments}})", [value], where)
        heads = offsets_of(walk.sources[0].stops - walk.sources[0].starts) if self._per_element else None
        rows = walk.whole.last_list if heads is None else heads[-1]
        answers = [np.empty((rows, *extents), dtype) for dtype, *extents in parts]
        if not walk.run_if_short(answers):
            for step, _ in walk.steps(may_cut_lists=join is not None):
                first, last = step[:2] if heads is None else heads[list(step[:2])]
                kept = [each[first:last] for each in answers]
                if join is None or step.first_tuple == 0:
                    walk.run(step, kept)
                else:
                    walk.run(step, later := [np.empty_like(each) for each in kept])
                    join(kept, later)
        return answers, lambda layout: ak.Array(
            masked(layout if heads is None else listed(heads, layout), walk.present)
        )

    def _fold(self, name: str, dtype: np.dtype[Any], ufunc: np.ufunc, value: Value, where: Function | None) -> Any:
        def join(kept: Sequence[Array], later: Sequence[Array]) -> None:
            ufunc(kept[0], later[0], out=kept[0])

        answers, finish = self._reduce(name, f"output<{CPP_TYPES[dtype]}*>(job, 0)", value, where, [(dtype,)], join)
        return finish(NumpyArray(answers[0]))

    def _best(self, name: str, f: Function | None, where: Function | None, wants_indices: bool) -> Any:
        value = score(self._set.trace(f))
        parts = [(BOOL,), (value.dtype, 1), (INT64, 1, self._set.n), (INT64, 1, self._set.n)]
        join = None if name == "match_into" else _keep_best(name == "argmin_into")
        out = f"best_tuples<{CPP_TYPES[value.dtype]}>(job, {self._set.n})"
        (found, values, indices, _), finish = self._reduce(name, out, value, where, parts, join)
        layout = index_tuples(indices[:, 0]) if wants_indices else NumpyArray(values[:, 0])
        return finish(masked(layout, found))

    def _ranked(self, name: str, k: int, f: Function | None, where: Function | None, wants_indices: bool) -> Any:
        if not 1 <= (k := int(operator.index(k))) <= _MAX_RANKS:
            raise Error(f"unfray: k must be from 1 to {_MAX_RANKS}, but is {k}; for more, sort the result of transform")
        value = score(self._set.trace(f))
        parts = [(INT64,), (value.dtype, k), (INT64, k, self._set.n), (INT64, k, self._set.n)]
        out = f"ranked_tuples<{CPP_TYPES[value.dtype]}>(job, {k}, {self._set.n})"
        join = _keep_best(name == "smallest")
        (counts, values, indices, _), finish = self._reduce(f"{name}_into<{k}>", out, value, where, parts, join)
        layout = index_tuples(indices.reshape(-1, self._set.n)) if wants_indices else NumpyArray(values.reshape(-1))
        starts = np.arange(len(counts)) * k
        return finish(ListArray(ak.index.Index64(starts), ak.index.Index64(starts + counts), layout))

    def count(self, where: Function | None = None) -> Any:
        """How many tuples pass."""
        value = as_value(True) if where is None else self._set.trace(where, BOOL)
        return self._fold("count_if_into", INT64, np.add, value, None)

    def any(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """Whether `f` holds for some tuple."""
        return self._fold("any_of_into", BOOL, np.logical_or, self._set.trace(f, BOOL), where)

    def all(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """Whether `f` holds for every tuple."""
        return self._fold("all_of_into", BOOL, np.logical_and, self._set.trace(f, BOOL), where)

    def sum(self, f: Function | None = None, *, where: Function | None = None) -> Any:
        """The sum of `f`, in 64 bits."""
        value = self._set.trace(f)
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
