"""Finds the lists and the numbers in the user's arrays, and copies neither where their layout allows."""

import contextlib
import struct
from collections.abc import Mapping
from typing import Any

import awkward as ak
import numpy as np

from ._library import Array, Error, HoldsAddresses, address

# DLPack's numbers for the CPU's memory, and for host memory that CUDA or ROCm has pinned.
_HOST_DEVICES = (1, 3, 11)


def _out_of_reach(where: str) -> Error:
    return Error(
        f"unfray: the array is in {where}, but this build reaches only the CPU's memory; copy it there first, "
        'with .cpu(), .get() or ak.to_backend(array, "cpu")'
    )


def is_awkward(array: Any) -> bool:
    """Whether it has more structure than a plain NumPy array can hold."""
    kinds = (ak.Array, ak.contents.Content, np.ma.MaskedArray)
    return isinstance(array, kinds) or type(array).__module__.startswith(("pyarrow", "dask_awkward"))


def to_numpy(array: Any) -> Array:
    if type(array) is np.ndarray:
        return array
    if is_awkward(array):
        plain: Array = ak.to_numpy(to_layout(array), allow_missing=False)
        return plain
    if hasattr(array, "__dlpack_device__") and not isinstance(array, np.ndarray):
        if (device := int(array.__dlpack_device__()[0])) not in _HOST_DEVICES:
            raise _out_of_reach(f"the memory of a device of DLPack type {device}")
        return np.from_dlpack(array)
    if hasattr(array, "__cuda_array_interface__"):
        raise _out_of_reach("a GPU's memory")
    return np.asarray(array)


def _from_objects(objects: Array) -> Any:
    """pandas, and uproot with library="np", give an array of arrays."""
    if objects.size and all(type(each) is np.ndarray and each.ndim == 1 and each.dtype != object for each in objects):
        return ak.unflatten(np.concatenate(list(objects)), [len(each) for each in objects], highlevel=False)
    return ak.from_iter(objects, highlevel=False)


def to_layout(array: Any) -> Any:
    if isinstance(array, ak.Array):
        layout = array.layout
    elif isinstance(array, Mapping):
        if not array:
            raise TypeError(f"unfray: expected an array, but got a {type(array).__name__} that holds none")
        layout = ak.zip({name: to_layout(field) for name, field in array.items()}, highlevel=False)
    elif type(array).__module__.startswith("dask_awkward"):
        layout = None
    elif is_awkward(array) or isinstance(array, list | tuple):
        layout = ak.to_layout(array)
    elif (plain := to_numpy(array)).ndim == 0:
        raise TypeError(f"unfray: expected an array, but got one {type(array).__name__}")
    elif plain.dtype == object:
        layout = _from_objects(plain)
    else:
        layout = ak.from_numpy(plain.astype(plain.dtype.newbyteorder("="), copy=False), highlevel=False)
    if layout is None or layout.backend.name == "typetracer":
        raise Error('unfray: a dask-awkward array has no data yet; call .compute(), or give coffea mode="virtual"')
    if layout.backend.name != "cpu":
        raise _out_of_reach(f"Awkward's {layout.backend.name} back end")
    return layout


class Origin:
    """What all fields of one of the user's arrays share."""

    __slots__ = ("_array",)

    def __init__(self, array: Any) -> None:
        self._array = array

    def wrap(self, layout: Any) -> Any:
        """With the array's behaviours, and with the attributes through which coffea follows cross-references."""
        behavior, attrs = (
            (self._array.behavior, self._array.attrs) if isinstance(self._array, ak.Array) else (None, None)
        )
        return ak.Array(layout, behavior=behavior, attrs=attrs)


def _loaded(buffer: Any) -> Array:
    """coffea and uproot may give a buffer that is read only when it is asked for."""
    return np.asarray(buffer.materialize() if hasattr(buffer, "materialize") else buffer)


def integers(index: Any) -> Array:
    numbers = _loaded(index.data)
    return np.ascontiguousarray(numbers, np.int64) if numbers.flags.aligned else numbers.astype(np.int64)


def _take(values: Array, index: Array | None) -> Array:
    """Missing entries have the index 0, even where there are no values."""
    if index is None:
        return values
    return values[index] if len(values) else np.zeros(len(index), values.dtype)


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def both(first: Array | None, second: Array | None) -> Array | None:
    return first if second is None else second if first is None else first & second


class Column(HoldsAddresses):
    """Numbers as traced.hpp's Column reads them. `present` is a Column of bool if some are missing."""

    __slots__ = ("data", "index", "is_plain", "length", "packed", "present", "origin")

    def __init__(self, of: "Content", data: Array, index: Array | None = None, present: "Column | None" = None) -> None:
        self.length, self.origin = of.length, of.origin
        if index is not None and len(data) == 0:
            data = np.zeros(1, data.dtype)
        if data.dtype.char == "e":
            data = data.astype(np.float32)
        if not (data.flags.aligned and data.dtype.isnative):
            data = data.astype(data.dtype.newbyteorder("="))
        self.data, self.index, self.present = data, index, present
        self.is_plain = index is None and data.flags.c_contiguous
        self.packed = struct.pack("PqP", address(data), data.strides[0], address(index))

    def values(self) -> Array:
        return _take(self.data, self.index)


class Content:
    """An Awkward layout without its indexed and option nodes, which become one index and one mask."""

    __slots__ = ("_column", "_fields", "index", "layout", "length", "present", "origin")

    def __init__(self, layout: Any, outer: "Content | Origin") -> None:
        self.length: int = outer.length if isinstance(outer, Content) else len(layout)
        self.origin: Origin = outer.origin if isinstance(outer, Content) else outer
        index, present = (outer.index, outer.present) if isinstance(outer, Content) else (None, None)
        while layout.is_indexed or layout.is_option:
            if layout.is_indexed:
                index = _take(integers(layout.index), index)[: self.length]
                if layout.is_option:
                    present = both(present, index >= 0)
                used = index if present is None else index[present]
                if len(used) and not 0 <= used.min() <= used.max() < len(layout.content):
                    raise Error("unfray: the array's index reaches outside its content; see ak.validity_error")
                index = index if present is None else np.where(present, index, 0)
            elif not isinstance(layout, ak.contents.UnmaskedArray):
                present = both(present, _take(_loaded(layout.mask_as_bool(True)), index)[: self.length])
            layout = layout.content
        if layout.is_unknown:
            layout = layout.to_NumpyArray(np.float64)
        elif layout.is_numpy and layout.inner_shape:
            layout = layout.to_RegularArray()
        self.layout = layout
        self.index: Array | None = index
        self.present: Array | None = present
        self._fields: dict[str, Content] = {}
        self._column: Column | None = None

    def has_fields(self) -> bool:
        return bool(self.layout.is_record or (self.layout.is_union and self.layout.fields))

    def field(self, name: str) -> "Content":
        if name not in self._fields:
            self._fields[name] = Content(
                self.layout.content(name) if self.layout.is_record else self.layout[name], self
            )
        return self._fields[name]

    def computed(self, name: str) -> "Content | None":
        """A property that the records' behaviour has, such as coffea's isTight or matched_jet."""
        if name not in self._fields:
            records = self.origin.wrap(self.layout)
            if hasattr(ak.Array, name) or not isinstance(getattr(type(records), name, None), property):
                return None
            values = getattr(records, name)
            if not isinstance(values, ak.Array | np.ndarray) or values.ndim == 0 or len(values) != len(records):
                return None
            self._fields[name] = Content(to_layout(values), self)
        return self._fields[name]

    def column(self) -> Column:
        if self._column is None:
            if self.layout.is_list and self.layout.purelist_depth > 1:
                raise TypeError(
                    f"unfray: expected numbers, but got lists, {self.layout.form.type}. Make one number of each first, "
                    "as with ak.sum(x, axis=-1) or ak.firsts(x)"
                )
            if not self.layout.is_numpy or self.layout.dtype.char not in "?bhilqBHILQefd":
                raise TypeError(f"unfray: expected booleans, integers or real numbers, but got {self.layout.form.type}")
            present = None if self.present is None or self.present.all() else Column(self, self.present)
            self._column = Column(self, _loaded(self.layout.data), self.index, present)
        return self._column


def _zipped(record: Any) -> Any:
    """uproot gives a record of lists, in place of lists of records."""
    if record.minmax_depth[0] > 1:
        with contextlib.suppress(ValueError):
            return ak.zip({name: record[name] for name in record.fields}, depth_limit=2, highlevel=False)
    raise TypeError("unfray: the array's fields are not lists of equal lengths; pass one collection, as in events.Jet")


class Lists:
    """Where each list lies in some content. If they are adjacent, `starts` and `stops` are views of one array."""

    __slots__ = ("adjacent", "content", "layout", "present", "starts", "stops")

    def __init__(self, array: Any) -> None:
        layout, origin = to_layout(array), Origin(array)
        outer = Content(layout, origin)
        if outer.layout.is_record and layout.minmax_depth[1] > 1:
            layout = _zipped(layout)
            outer = Content(layout, origin)
        if outer.layout.is_union and any(each.purelist_depth > 1 for each in outer.layout.contents):
            raise TypeError(
                f"unfray: the lists must have one type, but are {layout.form.type}. Give the arrays the same fields "
                "before ak.concatenate"
            )
        # A string is a list too, but has the depth of a number.
        if not outer.layout.is_list or outer.layout.purelist_depth == 1:
            layout = ak.contents.RegularArray(layout, len(layout), zeros_length=1)
            outer = Content(layout, origin)
        lists = outer.layout
        self.layout, self.content, self.present = layout, Content(lists.content, origin), outer.present
        self.adjacent = not isinstance(lists, ak.contents.ListArray)
        if self.adjacent:
            offsets = np.arange(len(lists) + 1) * lists.size if lists.is_regular else integers(lists.offsets)
            self.starts, self.stops = offsets[:-1], offsets[1:]
        else:
            self.starts, self.stops = integers(lists.starts), integers(lists.stops)[: len(lists)]
        if outer.index is not None:
            self.starts, self.stops = _take(self.starts, outer.index), _take(self.stops, outer.index)
            self.adjacent = False
        self.starts, self.stops = self.starts[: outer.length], self.stops[: outer.length]
        if outer.length == 0:
            # Adjacent lists are read as offsets, of which there must be one.
            self.starts = self.stops = np.zeros(1, np.int64)[:0]
        self.empty_all_but(self.present)
        # The library checks the order of the bounds, but cannot know where the columns end.
        last = self.stops[-1:] if self.adjacent else self.stops
        end = self.content.length
        if len(last) and last.max() > end and np.any((self.stops > end) & (self.stops != self.starts)):
            raise Error("unfray: the array's lists reach past the end of its content; see ak.validity_error")

    def __len__(self) -> int:
        return len(self.starts)

    def empty_all_but(self, present: Array | None) -> None:
        if present is not None and np.any(~present & (self.stops != self.starts)):
            self.stops, self.adjacent = np.where(present, self.stops, self.starts), False
