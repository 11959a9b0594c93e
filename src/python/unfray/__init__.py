"""Combinations, contraction and sorts on Kokkos, for NumPy and Awkward arrays."""

from ._built_with import BUILT_WITH as _BUILT_WITH
from ._einsum import Diagonal, delta, diagonal, einsum, matmul, reshape, tensordot, transpose
from ._library import CompileError, Error, TraceError, thread_count
from ._records import per_event
from ._reductions import Reductions
from ._sort import argsort, sort
from ._tuples import Tuples, assignments, cartesian, combinations, permutations

__version__ = _BUILT_WITH["version"]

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
