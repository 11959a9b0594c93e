"""Python peers of the combinations cases."""

from collections.abc import Callable
from typing import Any

import numpy as np
from peer import Inputs, Job, Peer

# Awkward stores every tuple, and then the fields of each.
BYTES_PER_TRIJET = 200
HOST_BYTES = 8_000_000_000


def _spare_bytes(on_gpu: bool) -> int:
    if not on_gpu:
        return HOST_BYTES
    import cupy

    return int(cupy.cuda.runtime.memGetInfo()[0])


def _jagged(offsets: Any, content: Any, on_gpu: bool) -> Any:
    import awkward as ak

    array = ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(offsets), content))
    return ak.to_backend(array, "cuda") if on_gpu else array


def _finished(work: Callable[[], object], on_gpu: bool) -> Callable[[], object]:
    if not on_gpu:
        return work
    import cupy

    return lambda: (work(), cupy.cuda.runtime.deviceSynchronize())


def argcombinations(inputs: Inputs, argument: str, on_gpu: bool) -> list[Peer]:
    import awkward as ak

    offsets = inputs["offsets"]
    lists = _jagged(offsets, ak.contents.NumpyArray(np.zeros(offsets[-1], np.float32)), on_gpu)
    return [Peer("awkward", _finished(lambda: ak.argcombinations(lists, int(argument)), on_gpu), 10)]


def trijet(inputs: Inputs, _argument: str, on_gpu: bool) -> list[Peer]:
    import awkward as ak

    offsets, momenta = inputs["offsets"], inputs["momenta"]
    lengths = np.diff(offsets)
    if np.sum(lengths * (lengths - 1) * (lengths - 2) // 6) * BYTES_PER_TRIJET > _spare_bytes(on_gpu):
        return []
    fields = ["x", "y", "z", "e"]
    columns = [ak.contents.NumpyArray(np.ascontiguousarray(column)) for column in momenta.T]
    jets = _jagged(offsets, ak.contents.RecordArray(columns, fields), on_gpu)

    def nearest_to_top() -> object:
        a, b, c = ak.unzip(ak.combinations(jets, 3))
        x, y, z, e = (a[field] + b[field] + c[field] for field in fields)
        return ak.argmin(abs(np.sqrt(e * e - x * x - y * y - z * z) - np.float32(172.5)), axis=1)

    return [Peer("awkward", _finished(nearest_to_top, on_gpu), 50)]


JOBS: dict[str, Job] = {"argcombinations": argcombinations, "trijet": trijet}
