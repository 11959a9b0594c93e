"""Sorts along the last axis of NumPy and Awkward arrays."""

from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np

from ._arrays import Content, Origin, integers, is_awkward, to_layout, to_numpy
from ._library import TYPE_TAGS, Array, Error, address, c, check

# Takes flat keys, which it may not change, and the offsets of their lists if there are several.
_Work = Callable[[Array, Array | None], Array]


def _key_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    key = np.dtype({"?": "B", "e": "f"}.get(dtype.char, dtype.char))
    if key.kind == "c" or key not in TYPE_TAGS:
        raise TypeError(f"unfray: sorts take booleans, integers and real numbers, but got {dtype}")
    return key


def _arguments(keys: Array, offsets: Array | None, descending: bool) -> tuple[int, ...]:
    lists = 0 if offsets is None else len(offsets) - 1
    return 0, bool(descending), lists, address(offsets), TYPE_TAGS[keys.dtype], keys.size, address(keys)


def _row_offsets(array: Array) -> Array | None:
    return None if array.size in (0, array.shape[-1]) else np.arange(0, array.size + 1, array.shape[-1])


def _within_lists(layout: Any, work: _Work) -> Any:
    if layout.is_numpy and layout.inner_shape:
        layout = layout.to_RegularArray()
    if layout.fields:
        raise TypeError("unfray: records have no order; sort them by a field, as in jets[unfray.argsort(jets.pt)]")
    if layout.purelist_depth > 2 or (layout.purelist_depth == 2 and not layout.is_list):
        if layout.is_union:
            raise TypeError(f"unfray: cannot sort {layout.form.type}")
        return layout.copy(content=_within_lists(layout.content, work), parameters=None)

    lists = layout.to_ListOffsetArray64(True) if layout.purelist_depth == 2 else None
    offsets = None if lists is None else integers(lists.offsets)
    content = Content(layout if lists is None or offsets is None else lists.content[: offsets[-1]], Origin(layout))
    column = content.column()
    if column.present is not None:
        raise Error("unfray: None has no place in an order; use ak.drop_none or ak.fill_none first")
    result = ak.contents.NumpyArray(work(column.values()[: content.length], offsets))
    if lists is None:
        return result
    if layout.is_regular:
        return ak.contents.RegularArray(result, layout.size, len(layout))
    return ak.contents.ListOffsetArray(lists.offsets, result)


def _along(array: Any, axis: int, work: _Work) -> Any:
    if not is_awkward(array) and not isinstance(array, list) and (plain := to_numpy(array)).dtype != object:
        rows = np.moveaxis(plain, axis, -1)
        return np.moveaxis(work(rows, _row_offsets(rows)), -1, axis)
    layout = to_layout(array)
    if axis not in (-1, layout.purelist_depth - 1):
        raise Error(f"unfray: an Awkward array is sorted along its last axis, but axis is {axis}")
    return ak.Array(_within_lists(layout, work))


def sort(array: Any, axis: int = -1, *, descending: bool = False, out: Array | None = None) -> Any:
    """The array sorted along an axis, with NaN last. `out` may be a NumPy array itself, which is then not copied."""

    def work(given: Array, offsets: Array | None) -> Array:
        keys = given.astype(_key_type(given.dtype), order="C")
        check(c.unfray_sort(*_arguments(keys, offsets, descending)))
        return keys.astype(given.dtype, copy=False)

    if out is None:
        return _along(array, axis, work)
    if type(out) is not np.ndarray:
        raise Error(f"unfray.sort: out must be a NumPy array, but got {type(out).__name__}")
    array = to_numpy(array)
    if (out.shape, out.dtype) != (array.shape, array.dtype) or not out.flags.writeable:
        raise Error(f"unfray.sort: out must be a writable NumPy array of {array.dtype} with the shape {array.shape}")
    rows = np.moveaxis(out, axis, -1)
    if rows.flags.c_contiguous and rows.flags.aligned and rows.dtype == _key_type(rows.dtype):
        if out is not array:
            out[...] = array
        offsets = _row_offsets(rows)
        check(c.unfray_sort(*_arguments(rows, offsets, descending)))
    else:
        out[...] = _along(array, axis, work)
    return out


def argsort(array: Any, axis: int = -1, *, descending: bool = False) -> Any:
    """The stable order along an axis, with NaN last."""

    def work(given: Array, offsets: Array | None) -> Array:
        keys = np.require(given, _key_type(given.dtype), ["C", "A"])
        order = np.empty(keys.shape, np.int64)
        check(c.unfray_argsort(*_arguments(keys, offsets, descending), order.size, address(order)))
        return order

    return _along(array, axis, work)
