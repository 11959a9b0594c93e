"""The C library, <unfray/unfray.h>, and the package's errors. ctypes releases the GIL for each call."""

import ctypes
from ctypes import c_char_p, c_int, c_int64, c_void_p
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ._built_with import BUILT_WITH, PACKAGE

Array = NDArray[Any]


class Error(ValueError):
    """Bad input, or a lack of memory."""

    __module__ = "unfray"


class TraceError(TypeError):
    """A function did something that cannot be written as C++."""

    __module__ = "unfray"


class CompileError(RuntimeError):
    """A traced function could not be compiled, cached or loaded."""

    __module__ = "unfray"


LIBRARY = PACKAGE / BUILT_WITH["library"]
try:
    c = ctypes.CDLL(str(LIBRARY))
except OSError as error:
    raise ImportError(
        f"unfray cannot load its library: {error}. Install it with pip, and keep the Kokkos that it was built with; "
        "with Debian's unpacked Kokkos, start Python by `cmake/run python`"
    ) from error

_NAMES = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"
TYPE_TAGS = {np.dtype(name): tag for tag, name in enumerate(_NAMES.split(), start=1)}
PATTERN_TAGS = {"combinations": 1, "combinations_with_replacement": 2, "permutations": 3, "cartesian": 4}

c.unfray_last_error.restype = c_char_p
c.unfray_sort.argtypes = [c_void_p, c_int, c_int64, c_void_p, c_int, c_int64, c_void_p]
c.unfray_argsort.argtypes = [*c.unfray_sort.argtypes, c_int64, c_void_p]
c.unfray_tuples_create.argtypes = [c_void_p, c_int, c_int, c_void_p]
c.unfray_tuples_offsets.argtypes = [c_void_p, c_void_p]
c.unfray_tuples_indices.argtypes = [c_void_p, c_int64, c_int64, c_void_p]
c.unfray_tuples_destroy.argtypes = [c_void_p]
c.unfray_tuples_destroy.restype = None


def check(status: int) -> None:
    if status != 0:
        raise Error(c.unfray_last_error().decode(errors="replace"))


class HoldsAddresses:
    """A copy in another process would point to nothing."""

    __slots__ = ()

    def __reduce__(self) -> NoReturn:
        raise TypeError("unfray: tuples and traced values cannot be pickled; send the arrays, and make them there")


def address(array: Array | None) -> int:
    return 0 if array is None else array.ctypes.data


def thread_count() -> int:
    """How many threads a call uses. It starts Kokkos, as any first call does."""
    threads = c_int()
    check(c.unfray_initialize(ctypes.byref(threads)))
    return threads.value
