"""Python peers of the sort cases. A job's argument is the speed-up that unfray aims for."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np
from peer import Inputs, Job, Peer


def _optional(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def _torch_peers(keys: Any, target: float, on_gpu: bool) -> list[Peer]:
    torch = _optional("torch")
    if torch is None or (on_gpu and not torch.cuda.is_available()):
        return []
    if keys.dtype.kind == "u":
        # PyTorch's fast paths are for signed integers. Flipping the top bit keeps the order.
        keys = (keys ^ keys.dtype.type(1 << (8 * keys.itemsize - 1))).view(f"i{keys.itemsize}")
    tensor = torch.from_numpy(keys).to("cuda" if on_gpu else "cpu")

    def run() -> None:
        torch.sort(tensor, stable=True)
        if on_gpu:
            torch.cuda.synchronize()

    return [Peer("torch.sort", run, target)]


def _cupy_peers(function: str, keys: Any) -> list[Peer]:
    cupy = _optional("cupy")
    if cupy is None:
        return []
    array = cupy.asarray(keys)

    def run() -> None:
        getattr(cupy, function)(array)
        cupy.cuda.Device().synchronize()

    return [Peer(f"cupy.{function}", run)]


def sort(inputs: Inputs, target: str, on_gpu: bool) -> list[Peer]:
    keys = inputs["keys"]
    if on_gpu:
        return _cupy_peers("sort", keys)
    work = keys.copy()
    return [Peer("numpy.sort", work.sort, float(target), prepare=lambda: np.copyto(work, keys))]


def argsort(inputs: Inputs, target: str, on_gpu: bool) -> list[Peer]:
    keys = inputs["keys"]
    if on_gpu:
        return _cupy_peers("argsort", keys) + _torch_peers(keys, 0, on_gpu)
    # NumPy's default is not stable, and is faster than its stable sort.
    return [Peer("numpy.argsort", keys.argsort, float(target)), *_torch_peers(keys, float(target), on_gpu)]


def _within_lists(function: str) -> Job:
    def peers(inputs: Inputs, target: str, on_gpu: bool) -> list[Peer]:
        ak = _optional("awkward")
        if ak is None or on_gpu:
            return []
        content = ak.contents.NumpyArray(inputs["keys"])
        lists = ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(inputs["offsets"]), content))
        call: Callable[[Any], object] = getattr(ak, function)
        return [Peer(f"ak.{function}", lambda: call(lists), float(target))]

    return peers


JOBS: dict[str, Job] = {
    "sort": sort,
    "argsort": argsort,
    "sort_lists": _within_lists("sort"),
    "argsort_lists": _within_lists("argsort"),
}
