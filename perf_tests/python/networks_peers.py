"""The Python peer of the network cases: cotengra's default search, then NumPy. Install cotengra to time it."""

import importlib
import os
from typing import Any

import numpy as np
from peer import ALL_CORES, Inputs, Job, Peer


def _cotengra(inputs: Inputs, argument: str, _on_gpu: bool) -> list[Peer]:
    """cotengra gets no deltas, but the shared labels that they stand for, which suits it better."""
    cotengra = importlib.import_module("cotengra")
    labels = inputs["labels"]
    terms = [tuple(term[:-1].tolist()) for term in np.split(labels, np.flatnonzero(labels < 0)[:-1] + 1)]
    shapes = [inputs["extents"][list(term)] for term in terms]
    flat = np.split(inputs["values"], np.cumsum([shape.prod() for shape in shapes])[:-1])
    arrays = [values.reshape(shape) for values, shape in zip(flat, shapes, strict=True)]
    flops, workspace_bytes = map(float, argument.split())
    os.sched_setaffinity(0, ALL_CORES)

    def run() -> Any:
        # The default optimizer, without the cache that would hide its search from a second run.
        tree = cotengra.array_contract_tree(
            terms, (), shapes=[array.shape for array in arrays], optimize=cotengra.AutoOptimizer(cache=False)
        )
        tree.contract(arrays)
        return tree

    tree = run()
    operations = flops / (2 * tree.contraction_cost())
    memory = workspace_bytes / (tree.peak_size() * arrays[0].itemsize)
    print(f"unfray takes {operations:.2f} times cotengra's operations (at most 2), {memory:.2f} its memory (4)")
    return [Peer("cotengra", run, 2)]


JOBS: dict[str, Job] = {"cotengra": _cotengra}
