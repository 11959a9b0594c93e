"""Traced numbers. They record what is done to them, with NumPy's rules for types."""

import operator
from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ._library import HoldsAddresses, TraceError

CPP_TYPES: dict[np.dtype[Any], str] = {
    np.dtype(bool): "bool",
    np.dtype(np.float32): "float",
    np.dtype(np.float64): "double",
    **{np.dtype(f"{u}int{bits}"): f"std::{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64)},
}
BOOL, INT64, FLOAT32, FLOAT64 = map(np.dtype, (bool, np.int64, np.float32, np.float64))
# The operations of the leaves. Any other is C++, with {0}, {1} and so on for its arguments.
LOAD, NUMBER = "load", "number"
# It costs nothing, so an element holds its arguments, which the function may also use alone.
PACK = "Momentum{{{0}, {1}, {2}, {3}}}"
# The slot of a value that belongs to the event.
EVENT = -1

_SAME_NAME = "sqrt cbrt exp2 expm1 log log2 log10 log1p tan tanh fabs"
_COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
}
_UFUNCS = {
    **{name: f"Kokkos::{name}({{0}})" for name in _SAME_NAME.split()},
    **{name: f"unfray::traced::{name}({{0}})" for name in ("sin", "cos", "exp", "sinh", "cosh")},
    **{f"arc{name}": f"Kokkos::a{name}({{0}})" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: f"Kokkos::{name}({{0}})" for name in ("floor", "ceil", "trunc", "isnan", "isinf", "isfinite", "signbit")},
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _COMPARISONS.items()},
    "rint": "Kokkos::nearbyint({0})",
    "arctan2": "Kokkos::atan2({0}, {1})",
    "hypot": "Kokkos::hypot({0}, {1})",
    "copysign": "Kokkos::copysign({0}, {1})",
    "add": "wrapping({0}) + wrapping({1})",
    "subtract": "wrapping({0}) - wrapping({1})",
    "multiply": "wrapping({0}) * wrapping({1})",
    "square": "wrapping({0}) * wrapping({0})",
    "negative": "-wrapping({0})",
    "positive": "{0}",
    "divide": "{0} / {1}",
    "floor_divide": "floor_divide({0}, {1})",
    "remainder": "floor_remainder({0}, {1})",
    "power": "power({0}, {1})",
    "absolute": "absolute({0})",
    "sign": "sign({0})",
    "minimum": "({0} < {1}) | ({0} != {0}) ? {0} : {1}",
    "maximum": "({0} > {1}) | ({0} != {0}) ? {0} : {1}",
    "fmin": "({0} < {1}) | ({1} != {1}) ? {0} : {1}",
    "fmax": "({0} > {1}) | ({1} != {1}) ? {0} : {1}",
    "deg2rad": "{0} * (Kokkos::numbers::pi / 180)",
    "rad2deg": "{0} * (180 / Kokkos::numbers::pi)",
    "bitwise_and": "{0} & {1}",
    "bitwise_or": "{0} | {1}",
    "bitwise_xor": "{0} ^ {1}",
    "invert": "~{0}",
    "left_shift": "static_cast<std::uint64_t>({1}) < 8 * sizeof({0}) ? wrapping({0}) << {1} : 0",
    "right_shift": "static_cast<std::uint64_t>({1}) < 8 * sizeof({0}) ? {0} >> {1} : {0} >> (8 * sizeof({0}) - 1) >> 1",
    "logical_and": "({0} != 0) & ({1} != 0)",
    "logical_or": "({0} != 0) | ({1} != 0)",
    "logical_xor": "({0} != 0) != ({1} != 0)",
    "logical_not": "{0} == 0",
}
_UFUNCS |= {"radians": _UFUNCS["deg2rad"], "degrees": _UFUNCS["rad2deg"]}
# Exponents that become part of the code, which is then many times as fast as pow.
_POWERS = {2: "wrapping({0}) * wrapping({0})", 3: "wrapping({0}) * wrapping({0}) * wrapping({0})"}


class Node(HoldsAddresses):
    """One step of a traced function. `leaf` is (Column, slot) for a load, and the bytes of a number."""

    __slots__ = ("_arguments", "_cpp_type", "_leaf", "_operation")

    def __init__(self, operation: str, cpp_type: str, arguments: tuple["Node", ...] = (), leaf: Any = None) -> None:
        self._operation, self._cpp_type, self._arguments, self._leaf = operation, cpp_type, arguments, leaf


def _operator(ufunc: np.ufunc, reflected: bool = False) -> Callable[..., Any]:
    def method(self: "Value", *others: Any) -> Any:
        if others and hasattr(type(others[0]), "_momentum"):
            return NotImplemented
        return apply(ufunc, *others, self) if reflected else apply(ufunc, self, *others)

    return method


class Value(Node):
    """A number that is known only when the compiled function runs."""

    __slots__ = ("dtype",)

    def __init__(
        self, operation: str, dtype: np.dtype[Any], arguments: tuple[Node, ...] = (), leaf: Any = None
    ) -> None:
        Node.__init__(self, operation, CPP_TYPES[dtype], arguments, leaf)
        self.dtype = dtype

    __add__, __radd__ = _operator(np.add), _operator(np.add, True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, True)
    __floordiv__, __rfloordiv__ = _operator(np.floor_divide), _operator(np.floor_divide, True)
    __mod__, __rmod__ = _operator(np.remainder), _operator(np.remainder, True)
    __pow__, __rpow__ = _operator(np.power), _operator(np.power, True)
    __and__, __rand__ = _operator(np.bitwise_and), _operator(np.bitwise_and, True)
    __or__, __ror__ = _operator(np.bitwise_or), _operator(np.bitwise_or, True)
    __xor__, __rxor__ = _operator(np.bitwise_xor), _operator(np.bitwise_xor, True)
    __lshift__, __rlshift__ = _operator(np.left_shift), _operator(np.left_shift, True)
    __rshift__, __rrshift__ = _operator(np.right_shift), _operator(np.right_shift, True)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)
    __neg__, __pos__ = _operator(np.negative), _operator(np.positive)
    __abs__, __invert__ = _operator(np.absolute), _operator(np.invert)

    def astype(self, dtype: DTypeLike) -> "Value":
        if np.dtype(dtype) not in CPP_TYPES:
            raise TraceError(f"unfray: a traced value cannot become {np.dtype(dtype)}")
        return as_value(self, np.dtype(dtype))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> "Value":
        if method != "__call__" or options:
            raise TraceError(f"unfray: in a traced function, call np.{ufunc.__name__} plainly, with no keywords")
        return apply(ufunc, *inputs)

    def __array_function__(self, function: Any, types: Any, arguments: tuple[Any, ...], options: Any) -> "Value":
        if function.__name__ not in _FUNCTIONS:
            raise _not_traced(function.__name__)
        try:
            return as_value(_FUNCTIONS[function.__name__](*arguments, **options))
        except TypeError as error:
            if isinstance(error, TraceError):
                raise
            raise TraceError(f"unfray: np.{function.__name__} cannot be traced with these arguments: {error}") from None

    def __bool__(self) -> NoReturn:
        raise TraceError(
            "unfray: a traced value cannot decide an `if`, `and`, `or`, `not`, `in`, `min`, `max` or `a < x < b`. Use "
            "np.where(condition, x, y), np.isin, np.minimum and np.maximum, and join comparisons as in "
            "(a < x) & (x < b)"
        )

    def __float__(self, *_: object) -> NoReturn:
        raise TraceError("unfray: a traced value is no Python number. Use NumPy's np.sqrt and np.round, and x.astype")

    __int__ = __index__ = __round__ = __float__

    def __array__(self, dtype: Any = None, copy: Any = None) -> NoReturn:
        raise TraceError(
            "unfray: a traced value cannot go into an array or index one. Use x.astype(np.float32) for np.float32(x), "
            "and np.maximum(x, y) for np.max([x, y]). Look up tables beforehand, into a field or unfray.per_event"
        )

    def __repr__(self) -> str:
        return f"<unfray: a traced {self.dtype}, known only when the compiled function runs>"

    def __iter__(self) -> NoReturn:
        raise no_arrays()

    # Awkward asks for this, when one of its arrays is on the left of an operator.
    tolist = __iter__

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"unfray: this is a plain {self.dtype} with no field {name!r}; ak.zip makes records")


def _where(condition: Any, x: Any, y: Any) -> Value:
    dtype = np.result_type(*(each.dtype if isinstance(each, Value) else _number(each) for each in (x, y)))
    return Value("{0} ? {1} : {2}", dtype, (as_value(condition, BOOL), as_value(x, dtype), as_value(y, dtype)))


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for limit, ufunc in [(a_min, np.maximum), (min, np.maximum), (a_max, np.minimum), (max, np.minimum)]:
        a = a if limit is None else ufunc(a, limit)
    return a


def _isin(element: Any, test_elements: Iterable[Any]) -> Any:
    # NumPy makes an array of them, so they do not take the element's type.
    numbers = (each if isinstance(each, Value) else np.asarray(each) for each in test_elements)
    return reduce(operator.or_, (element == each for each in numbers), False)


def _round(a: Value, decimals: int = 0) -> Any:
    if a.dtype.kind != "f" and decimals >= 0:
        return a
    scale = 10.0 ** abs(decimals)
    return (np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale).astype(a.dtype)


_FUNCTIONS: dict[str, Callable[..., Any]] = {"where": _where, "clip": _clip, "isin": _isin, "round": _round}


def _not_traced(name: str) -> TraceError:
    known = ", ".join(sorted([*_UFUNCS, *_FUNCTIONS]))
    return TraceError(f"unfray: {name} cannot be traced. Write it with these of NumPy's functions: {known}")


def no_arrays() -> TraceError:
    return TraceError(
        "unfray: a traced function sees one tuple, and cannot use whole arrays or ak's functions. For one value an "
        "event, make x = unfray.per_event(array) and use x; for one an element, add a field with ak.with_field"
    )


def _number(thing: Any) -> Any:
    if isinstance(thing, np.ndarray) and thing.ndim == 0:
        thing = thing[()]
    if isinstance(thing, int | float | np.integer | np.floating | np.bool_):
        return thing
    if hasattr(type(thing), "_momentum"):
        raise TraceError("unfray: a number is needed here, so take a field of the record, such as .pt")
    if callable(thing):
        raise TraceError(f"unfray: {getattr(thing, '__name__', 'this')} is a function, which must be called")
    if hasattr(thing, "__len__") and not isinstance(thing, str | tuple):
        raise no_arrays()
    raise TraceError(f"unfray: a traced function works on real numbers, but met {type(thing).__name__}")


def as_value(thing: Any, dtype: np.dtype[Any] | None = None) -> Value:
    """A number becomes an argument of the compiled function, so that another number needs no other code."""
    if isinstance(thing, Value):
        return thing if dtype is None or dtype == thing.dtype else Value("{0}", dtype, (thing,))
    number = np.array(_number(thing), dtype)
    if number.dtype not in CPP_TYPES:
        number = number.astype(FLOAT64)
    return Value(NUMBER, number.dtype, leaf=number.tobytes().ljust(8, b"\0"))


def _kind(thing: Any) -> Any:
    """What NumPy's promotion asks about. Python's own numbers take the type of the other argument."""
    if isinstance(thing, Value):
        return thing.dtype
    if type(thing) in (int, float):
        return type(thing)
    return np.asarray(_number(thing)).dtype


@cache
def _loop(ufunc: np.ufunc, kinds: tuple[Any, ...], _weak: tuple[bool, ...]) -> tuple[str, list[np.dtype[Any]]]:
    """`_weak` keeps `float` and np.float64 apart in the cache, since they compare equal."""
    name = ufunc.__name__
    if name not in _UFUNCS:
        raise _not_traced(name)
    try:
        dtypes = [FLOAT32 if dtype.char == "e" else dtype for dtype in ufunc.resolve_dtypes((*kinds, None))]
    except TypeError as error:
        advice = ". Comparisons that & or | join need brackets, as in (a < b) & (c < d)" if "bitwise" in name else ""
        raise TraceError(f"unfray: {error}{advice}") from None
    if any(dtype not in CPP_TYPES for dtype in dtypes) or len(set(dtypes[:-1])) > 1:
        raise TraceError(f"unfray: np.{name} cannot be traced for {dtypes[:-1]}; convert with .astype")
    if name in ("floor", "ceil", "trunc") and dtypes[0].kind != "f":
        return "{0}", dtypes
    return "!{0}" if name == "invert" and dtypes[0] == BOOL else _UFUNCS[name], dtypes


def apply(ufunc: np.ufunc, *inputs: Any) -> Value:
    kinds = tuple(map(_kind, inputs))
    operation, dtypes = _loop(ufunc, kinds, tuple([isinstance(kind, type) for kind in kinds]))
    if ufunc is np.power:
        exponent, is_real = inputs[1], dtypes[0].kind == "f"
        if not is_real and (exponent.dtype.kind == "i" if isinstance(exponent, Value) else exponent < 0):
            raise TraceError("unfray: an integer's exponent must not be able to be negative; use .astype(float)")
        if type(exponent) in (int, float) and (exponent in _POWERS or exponent == 0.5):
            operation, inputs = _POWERS.get(exponent, _UFUNCS["sqrt"]), inputs[:1]
    try:
        arguments = tuple(map(as_value, inputs, dtypes))
    except OverflowError:
        if ufunc.__name__ not in _COMPARISONS:
            raise
        # As in NumPy, a small integer may be compared with any other.
        arguments = tuple(as_value(each, INT64 if dtypes[0].itemsize < 8 else FLOAT64) for each in inputs)
    return Value(operation, dtypes[-1], arguments)
