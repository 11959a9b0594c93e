"""Combinations, contraction and sorts on Kokkos, for NumPy and Awkward arrays."""

# _library comes before the extension module, since it says why loading fails.
from . import _built_with, _library  # noqa: F401
from ._einsum import Diagonal, delta, diagonal, einsum, matmul, reshape, tensordot, transpose
from ._library import CompileError, Error, TraceError, thread_count
from ._records import per_event
from ._reductions import Reductions
from ._sort import argsort, sort
from ._tuples import Tuples, assignments, cartesian, combinations, permutations

__version__ = _built_with.BUILT_WITH["version"]

__all__ = [
    "CompileError",
    "Diagonal",
    "Error",
    "Reductions",
    "TraceError",
    "Tuples",
    "argsort",
    "assignments",
    "cartesian",
    "combinations",
    "delta",
    "diagonal",
    "einsum",
    "matmul",
    "per_event",
    "permutations",
    "reshape",
    "sort",
    "tensordot",
    "thread_count",
    "transpose",
]
