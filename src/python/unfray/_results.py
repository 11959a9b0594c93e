"""The Awkward layouts of results, around the arrays that a call has filled."""

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import ByteMaskedArray, ListOffsetArray, NumpyArray, RecordArray

from ._library import Array


def masked(layout: Any, present: Array | None) -> Any:
    if present is None:
        return layout
    if layout.is_option:
        layout, present = layout.content, present & layout.mask.data.view(bool)
    return ByteMaskedArray(ak.index.Index8(present.view(np.int8)), layout, True)


def listed(offsets: Array, layout: Any) -> Any:
    return ListOffsetArray(ak.index.Index64(offsets), layout)


def picked(array: Any, indices: Any) -> Any:
    """The elements of each list at its one index, its list of indices, or its list of such lists."""
    if indices.ndim == 1:
        return ak.firsts(array[ak.singletons(indices)])
    # Awkward would take regular indices as NumPy does, for the numbers of events.
    indices = ak.from_regular(indices, axis=None)
    if indices.ndim == 2:
        return array[indices]
    elements = ak.flatten(array[ak.flatten(indices, axis=2)])
    return ak.unflatten(ak.unflatten(elements, ak.flatten(ak.num(indices, axis=2))), ak.num(indices, axis=1))


def index_tuples(table: Array) -> Any:
    return RecordArray([NumpyArray(column) for column in table.T], None, len(table))
