"""Seeded jagged arrays in the layouts that readers of files give."""

from collections.abc import Iterator
from typing import Any

import awkward as ak
import numpy as np
from awkward import contents, index


def jagged(seed: int, events: int = 40, longest: int = 7) -> Any:
    """Records with a field x of few distinct values, so that there are ties and sums are exact."""
    random = np.random.default_rng(seed)
    counts = random.integers(0, longest + 1, events)
    return ak.unflatten(ak.zip({"x": random.integers(-8, 9, counts.sum()).astype(np.float32)}), counts)


def layouts(seed: int) -> Iterator[tuple[str, Any]]:
    array, random = jagged(seed), np.random.default_rng(seed)
    offsets, x = array.layout.offsets.data, ak.to_numpy(ak.flatten(array.x))
    some = random.random(len(array)) < 0.7

    def listed(column: Any) -> Any:
        return contents.ListOffsetArray(index.Index32(offsets.astype(np.int32)), contents.RecordArray([column], ["x"]))

    yield "plain", array
    yield "sliced", array[5:-3]
    yield "no events", array[:0]
    yield "chosen events", array[random.integers(0, len(array), 50)]
    yield "ends cut off", array[:, 1:4]
    yield "cut", array[array.x > -4]
    yield "missing lists", ak.mask(array, some)
    yield "lists or None", ak.Array(contents.IndexedOptionArray(index.Index64(np.array([3, -1, 0, 3])), array.layout))
    yield "strided", ak.Array(listed(contents.NumpyArray(np.stack([x, x], axis=1)[::-1, 1])))
    yield "regular", ak.unflatten(ak.flatten(array)[:40], 4)
    form, length, buffers = ak.to_buffers(array)
    yield "read on demand", ak.from_buffers(form, length, {key: data.copy for key, data in buffers.items()})
    nullable = listed(contents.UnmaskedArray(contents.NumpyArray(x)))
    yield "Arrow's", ak.Array(contents.BitMaskedArray(index.IndexU8(np.packbits(some)), nullable, True, 40, False))
