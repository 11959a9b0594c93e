"""einsum, its operands without storage, and the calls that opt_einsum and autoray ask of a back end."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from . import _native
from ._arrays import to_numpy
from ._library import TYPE_TAGS, Array, Error

_COMPILED = {dtype: tag for dtype, tag in TYPE_TAGS.items() if dtype.kind != "u" and dtype.itemsize >= 4}


@dataclass(frozen=True, eq=False)
class Diagonal:
    """A tensor that is zero except where all its indices are equal. There it has `values`, or 1 if those are None."""

    shape: tuple[int, ...]
    values: Array | None

    def __post_init__(self) -> None:
        if self.values is not None and self.values.shape != (min(self.shape, default=None),):
            raise Error(f"unfray.diagonal: values of shape {self.values.shape} are not the diagonal of {self.shape}")

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of its dense form. In an einsum, a delta takes the type of the other operands."""
        return np.dtype(np.float64) if self.values is None else self.values.dtype

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(einsum("...", self), dtype)


def delta(*shape: Any) -> Diagonal:
    """An operand that is 1 where all its indices are equal, and is never stored."""
    extents = shape[0] if len(shape) == 1 and np.iterable(shape[0]) else shape
    return Diagonal(tuple(map(operator.index, extents)), None)


def diagonal(values: Any, shape: Iterable[int] | None = None) -> Diagonal:
    """An operand that has `values` where all its indices are equal. It is a square matrix unless it has a `shape`."""
    if (vector := to_numpy(values)).ndim != 1:
        raise Error(f"unfray.diagonal: values must be a vector, but have the shape {vector.shape}; see np.diagonal")
    return Diagonal((vector.size,) * 2 if shape is None else tuple(map(operator.index, shape)), vector)


def _labels(labels: Iterable[Any]) -> str:
    return "".join("..." if label is Ellipsis else f"[{operator.index(label)}]" for label in labels)


def _packed_path(optimize: Any) -> bytes:
    if not np.iterable(optimize):
        return b""
    # NumPy's forms may also hold a method's name and a limit.
    steps: list[Any] = [step for step in optimize if np.iterable(step) and not isinstance(step, str)]
    return np.array([number for step in steps for number in (len(step), *step)], np.intc).tobytes()


def _converted(operands: Sequence[Any], dtype: DTypeLike | None) -> tuple[list[Any], np.dtype[Any], np.dtype[Any]]:
    """The operands as _native takes them, their type, and that of the result."""
    operands = [each if isinstance(each, Diagonal) else to_numpy(each) for each in operands]
    arrays = [each.values if isinstance(each, Diagonal) else each for each in operands]
    stored = [array.dtype for array in arrays if array is not None]
    wanted = np.dtype(dtype) if dtype is not None else np.result_type(*stored or [np.float64])
    computed = np.dtype(np.int64 if wanted.kind in "biu" else np.float32 if wanted.char == "e" else wanted.char)
    computed = wanted if wanted in _COMPILED else computed
    if computed not in _COMPILED or not all(np.can_cast(each, wanted) for each in stored):
        raise TypeError(f"unfray.einsum: cannot compute {wanted} from {', '.join(map(str, stored)) or 'deltas'}")

    def usable(array: Array) -> Array:
        fits = array.ctypes.data % array.itemsize == 0 and all(
            s >= 0 and s % array.itemsize == 0 for s in array.strides
        )
        return array.astype(computed, copy=not fits)

    converted: list[Any] = [None if array is None else usable(array) for array in arrays]
    for number, each in enumerate(operands):
        if isinstance(each, Diagonal):
            converted[number] = (each.shape, converted[number])
    return converted, computed, wanted


def einsum(
    subscripts: Any,
    *operands: Any,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    optimize: bool | str | Iterable[Any] = True,
    max_workspace_bytes: int | None = None,
) -> Any:
    """NumPy's einsum, which also takes `delta` and `diagonal`, and whose output may repeat a label.

    It searches for an order of contraction, unless `optimize` is a path as NumPy or opt_einsum give it.
    """
    if not isinstance(subscripts, str):
        lists = (subscripts, *operands)
        subscripts = ",".join(map(_labels, lists[1::2])) + ("->" + _labels(lists[-1]) if len(lists) % 2 else "")
        operands = lists[0 : len(lists) - 1 : 2]
    path = b"" if optimize is True else _packed_path(optimize)
    limit = 0 if max_workspace_bytes is None else int(max_workspace_bytes) or 1

    # Arrays of one compiled type need no look at each in Python, which is most of the time of a small call.
    common = getattr(operands[0], "dtype", None) if operands and out is None and dtype is None else None
    for each in operands:
        if type(each) is not np.ndarray or each.dtype is not common:
            break
    else:
        if common in _COMPILED:
            try:
                result = _native.einsum(
                    Error, subscripts, [*operands], _COMPILED[common], np.empty, common, limit, path
                )
                return result if result.ndim else result[()]
            except BufferError:
                pass

    converted, computed, wanted = _converted(operands, dtype)
    if out is not None and not (isinstance(out, np.ndarray) and out.flags.writeable and np.can_cast(wanted, out.dtype)):
        raise TypeError(f"unfray.einsum: out must be a writable NumPy array that can hold {wanted}")

    def storage(shape: tuple[int, ...], _: object) -> Array:
        if out is not None and out.shape != shape:
            raise Error(f"unfray.einsum: out must have the result's shape, {shape}, but has {out.shape}")
        if out is None or not (out.dtype == computed == wanted and out.flags.forc) or out.ctypes.data % out.itemsize:
            return np.empty(shape, computed)
        return out

    result = _native.einsum(Error, subscripts, converted, _COMPILED[computed], storage, computed, limit, path)
    result = result.astype(wanted, copy=False)
    if out is None:
        return result if result.ndim else result[()]
    if result is not out:
        out[...] = result
    return out


def _shape(operand: Any) -> tuple[int, ...]:
    return operand.shape if isinstance(operand, Diagonal) else to_numpy(operand).shape


def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    """NumPy's tensordot."""
    left, right = _shape(a), _shape(b)
    if not np.iterable(axes):
        axes = range(-axes, 0), range(axes)
    of_a, of_b = normalize_axis_tuple(axes[0], len(left)), normalize_axis_tuple(axes[1], len(right))
    if [left[axis] for axis in of_a] != [right[axis] for axis in of_b]:
        raise Error(f"unfray.tensordot: axes {of_a} of {left} must have the extents of axes {of_b} of {right}")
    labels = [of_a[of_b.index(axis)] if axis in of_b else len(left) + axis for axis in range(len(right))]
    return einsum(a, range(len(left)), b, labels)


def matmul(a: Any, b: Any) -> Any:
    """NumPy's matmul."""
    left, right = _shape(a), _shape(b)
    if not left or not right or left[-1] != right[-2:][0]:
        raise Error(f"unfray.matmul: cannot multiply the shapes {left} and {right}")
    i, k = "i" if len(left) > 1 else "", "k" if len(right) > 1 else ""
    return einsum(f"...{i}j,...j{k}->...{i}{k}", a, b)


def transpose(a: Any, axes: Sequence[int] | None = None) -> Any:
    """NumPy's transpose, which copies nothing."""
    if isinstance(a, Diagonal):
        order = range(a.ndim)[::-1] if axes is None else normalize_axis_tuple(axes, a.ndim)
        if len(order) != a.ndim:
            raise Error(f"unfray.transpose: axes must name each of {a.ndim} axes, but are {axes}")
        return Diagonal(tuple(a.shape[axis] for axis in order), a.values)
    return to_numpy(a).transpose(axes)


def reshape(a: Any, shape: Sequence[int]) -> Array:
    """NumPy's reshape."""
    return to_numpy(a).reshape(shape)
