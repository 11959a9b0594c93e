"""Python peers of the contraction cases. Like unfray's one-shot calls, each makes a fresh row-major result."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from peer import ALL_CORES, Inputs, Job, Peer


def _numpy_einsum(subscripts: str, operands: list[Any]) -> Callable[[], object]:
    """NumPy refuses a repeated output label, as PyTorch does, so there each fills a diagonal view of zeros."""
    inputs, result = subscripts.split("->")
    if len(set(result)) == len(result):
        return lambda: np.asarray(np.einsum(subscripts, *operands, order="C"), order="C")

    def embed() -> object:
        out = np.zeros([operands[0].shape[inputs.index(label)] for label in result], operands[0].dtype)
        np.einsum(f"{result}->{inputs}", out)[...] = operands[0]
        return out

    return embed


def _torch_einsum(torch: Any, subscripts: str, operands: list[Any]) -> Callable[[], object]:
    inputs, result = subscripts.split("->")
    if len(set(result)) == len(result):
        return lambda: torch.einsum(subscripts, *operands).contiguous()

    def embed() -> object:
        out = operands[0].new_zeros([operands[0].shape[inputs.index(label)] for label in result])
        return torch.einsum(f"{result}->{inputs}", out).copy_(operands[0])

    return embed


def _waiting(run: Callable[[], object], wait: Callable[[], object]) -> Callable[[], object]:
    return lambda: (run(), wait())


def _einsum(inputs: Inputs, subscripts: str, on_gpu: bool) -> list[Peer]:
    operands = [inputs[name] for name in sorted(inputs)]
    torch = importlib.import_module("torch")
    tensors = [torch.from_numpy(operand).to("cuda" if on_gpu else "cpu") for operand in operands]
    with_torch = _torch_einsum(torch, subscripts, tensors)
    if not on_gpu:
        return [Peer("numpy.einsum", _numpy_einsum(subscripts, operands), 1), Peer("torch.einsum", with_torch, 1)]
    return [Peer("torch.einsum", _waiting(with_torch, torch.cuda.synchronize), 1)]


def _on_all_cores(run: Callable[[], object]) -> Callable[[], object]:
    """OpenBLAS starts its threads anew after a fork, on the cores of the thread that calls it."""
    bound = os.sched_getaffinity(0)
    os.sched_setaffinity(0, ALL_CORES)
    run()
    os.sched_setaffinity(0, bound)
    return run


def _dense_einsum(inputs: Inputs, argument: str, on_gpu: bool) -> list[Peer]:
    """NumPy reaches BLAS only if it is told to optimize, and it may leave its result in any order."""
    subscripts, target = argument.split()
    if on_gpu:
        return _einsum(inputs, subscripts, on_gpu)
    operands = [inputs[name] for name in sorted(inputs)]
    # By default its search allows no intermediate larger than an operand.
    path = np.einsum_path(subscripts, *operands, optimize=("greedy", sys.maxsize))[0]
    peers = [
        Peer("numpy.einsum", _on_all_cores(lambda: np.einsum(subscripts, *operands, optimize=path)), float(target))
    ]
    if importlib.util.find_spec("pytblis"):
        tblis = importlib.import_module("pytblis")
        tblis.set_num_threads(len(ALL_CORES))
        run = _on_all_cores(lambda: tblis.einsum(subscripts, *operands, optimize=path))
        peers.append(Peer("pytblis.einsum", run, float(target)))
    return peers


def _matmul(inputs: Inputs, argument: str, on_gpu: bool) -> list[Peer]:
    """Into a given output, as the case's plan writes. The subscripts are ac,cb->ab, with either matrix transposed."""
    subscripts, target = argument.split()
    if on_gpu:
        return _einsum(inputs, subscripts, on_gpu)
    a = inputs["operand0"] if subscripts.startswith("ac") else inputs["operand0"].T
    b = inputs["operand1"] if ",cb" in subscripts else inputs["operand1"].T
    out = np.empty((a.shape[0], b.shape[1]), a.dtype)
    return [Peer("numpy.dot", _on_all_cores(lambda: np.dot(a, b, out=out)), float(target))]


def _tiny_einsum(inputs: Inputs, argument: str, on_gpu: bool) -> list[Peer]:
    subscripts, calls = argument.split()
    module = importlib.import_module("cupy") if on_gpu else np
    einsum, operand = module.einsum, module.asarray(inputs["operand0"])

    def run() -> None:
        for _ in range(int(calls)):
            einsum(subscripts, operand)

    if on_gpu:
        return [Peer("cupy.einsum", _waiting(run, module.cuda.runtime.deviceSynchronize), 1, calls=int(calls))]
    return [Peer("numpy.einsum", run, 1, calls=int(calls))]


JOBS: dict[str, Job] = {
    "einsum": _einsum,
    "dense_einsum": _dense_einsum,
    "matmul": _matmul,
    "tiny_einsum": _tiny_einsum,
}
