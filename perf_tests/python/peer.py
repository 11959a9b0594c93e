"""What a family's Python peers give to time_peers.py."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Inputs = dict[str, Any]
# Under OMP_PROC_BIND, importing PyTorch binds this process to one core, which no child or thread may inherit.
ALL_CORES = os.sched_getaffinity(0)


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class Peer:
    """Another way to do a case's job. `run` returns only when the work is done, on a GPU too."""

    name: str
    run: Callable[[], object]
    target: float = 0
    prepare: Callable[[], object] = _nothing
    calls: int = 1  # that a run makes, as in perf::Case


# Takes a case's NumPy arrays by name, its argument, and whether unfray ran on a GPU.
Job = Callable[[Inputs, str, bool], list[Peer]]
