"""Traced records, and the momenta that their fields describe, with the names of the vector package."""

from functools import cache
from typing import Any, NoReturn

import numpy as np

from ._arrays import Content, Origin, to_layout
from ._library import TraceError
from ._values import CPP_TYPES, EVENT, FLOAT32, FLOAT64, LOAD, PACK, Node, Value, as_value, no_arrays

_AZIMUTHAL = {("px", "py"): "cartesian", ("pt", "phi"): "polar", ("x", "y"): "cartesian", ("rho", "phi"): "polar"}
_LONGITUDINAL = {"pz": "with_z", "eta": "with_eta", "z": "with_z", "theta": "with_theta"}
_TEMPORAL = {
    **dict.fromkeys(["mass", "M", "m"], "with_mass"),
    **dict.fromkeys(["energy", "E", "e", "t"], "with_energy"),
    "tau": "with_mass",
}
_NEEDS = {2: "px and py, or pt and phi", 3: "pz or eta", 4: "energy or mass"}
# The member of traced_math.hpp's Momentum, and the dimensions that it needs.
_PROPERTIES = {
    name: (member, dimensions)
    for names, member, dimensions in [
        ("px x", "x", 2),
        ("py y", "y", 2),
        ("pt rho", "pt()", 2),
        ("pt2 rho2", "pt2()", 2),
        ("phi", "phi()", 2),
        ("pz z", "z", 3),
        ("eta", "eta()", 3),
        ("theta", "theta()", 3),
        ("p mag", "p()", 3),
        ("p2 mag2", "p2()", 3),
        ("energy E e t", "e", 4),
        ("mass M m tau", "mass()", 4),
        ("mass2 M2 m2 tau2", "mass2()", 4),
        ("rapidity", "rapidity()", 4),
    ]
    for name in names.split()
}


class _Vector:
    """What a record and a sum of records have in common."""

    __slots__ = ()
    __array_ufunc__ = None

    def _momentum(self) -> "Momentum":
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        raise NotImplementedError

    def _combine(self, sign: str, other: Any) -> "Momentum":
        b, a = _vector(other)._momentum(), self._momentum()
        dtype = a._dtype if a._dtype == b._dtype else FLOAT64
        both = Momentum(f"{{0}} {sign} {{1}}", dtype, min(a._dimensions, b._dimensions), a._as(dtype), b._as(dtype))
        both._terms = (self, other) if sign == "+" else ()
        return both

    def __add__(self, other: Any) -> "Momentum":
        return self._combine("+", other)

    def __radd__(self, other: Any) -> "_Vector":
        """Python's sum starts from 0."""
        return self if type(other) is int and other == 0 else self._combine("+", other)

    def __sub__(self, other: Any) -> "Momentum":
        return self._combine("-", other)

    def __mul__(self, factor: Any) -> "Momentum":
        own = self._momentum()
        dtype = np.result_type(own._dtype, factor.dtype) if isinstance(factor, Value) else own._dtype
        return Momentum("{0} * {1}", dtype, own._dimensions, own._as(dtype), as_value(factor, dtype))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> "Momentum":
        return self.__mul__(1 / divisor)

    def __neg__(self) -> "Momentum":
        return self * -1

    def __bool__(self) -> NoReturn:
        raise TraceError("unfray: a record is neither true nor false; compare one of its fields")

    def __eq__(self, other: object) -> NoReturn:
        raise TraceError("unfray: records cannot be compared; compare their fields")

    def __repr__(self) -> str:
        return "<unfray: a traced record, whose numbers are known only when the compiled function runs>"

    __lt__ = __le__ = __gt__ = __ge__ = __eq__

    def deltaphi(self, other: Any) -> Value:
        gap = self.phi - _vector(other).phi
        gap = gap if gap.dtype.kind == "f" else gap.astype(FLOAT64)
        return Value("wrap_angle({0})", gap.dtype, (gap,))

    def deltaeta(self, other: Any) -> Value:
        return as_value(self.eta - _vector(other).eta)

    def deltaR2(self, other: Any) -> Value:
        return as_value(self.deltaphi(other) ** 2 + self.deltaeta(other) ** 2)

    def deltaR(self, other: Any) -> Value:
        return as_value(self.deltaR2(other) ** 0.5)

    # coffea's names
    delta_phi, delta_r2, delta_r = deltaphi, deltaR2, deltaR


def _vector(thing: Any) -> _Vector:
    if isinstance(thing, _Vector):
        return thing
    if hasattr(thing, "__len__"):
        raise no_arrays()
    raise TraceError("unfray: a momentum goes only with another. For a number, take a field such as .pt")


class Momentum(_Vector):
    __slots__ = ("_dimensions", "_dtype", "_node", "_terms")

    def __init__(self, operation: str, dtype: np.dtype[Any], dimensions: int, *arguments: Node) -> None:
        self._node = Node(operation, f"Momentum<{CPP_TYPES[dtype]}>", arguments)
        self._dtype, self._dimensions = dtype, dimensions
        self._terms: tuple[_Vector, ...] = ()

    def _momentum(self) -> "Momentum":
        return self

    def _as(self, dtype: np.dtype[Any]) -> Node:
        return (self if dtype == self._dtype else Momentum("{0}", dtype, self._dimensions, self._node))._node

    def __getattr__(self, name: str) -> Value:
        if name == "charge" and self._terms:
            return as_value(self._terms[0].charge + self._terms[1].charge)
        if name not in _PROPERTIES:
            raise AttributeError(f"unfray: a sum of momenta has no {name!r}. It has {', '.join(_PROPERTIES)}")
        member, dimensions = _PROPERTIES[name]
        if dimensions > self._dimensions:
            raise AttributeError(f"unfray: {name} needs each record to have a field {_NEEDS[self._dimensions + 1]}")
        return Value("{0}." + member, self._dtype, (self._node,))


@cache
def _coordinates(fields: tuple[str, ...]) -> tuple[list[str], str]:
    """The fields that give a momentum, and the C++ that makes it of them."""
    plane = next((pair for pair in _AZIMUTHAL if set(pair) <= set(fields)), None)
    if plane is None:
        return [], ""
    names, operation = list(plane), _AZIMUTHAL[plane] + "({0}, {1})"
    for choices in (_LONGITUDINAL, _TEMPORAL):
        if (name := next((name for name in choices if name in fields), None)) is None:
            break
        operation += f".{choices[name]}({{{len(names)}}})"
        names.append(name)
    is_cartesian = operation == "cartesian({0}, {1}).with_z({2}).with_energy({3})"
    return names, PACK if is_cartesian else operation


class Record(_Vector):
    """An element, or an event's record. A name means a field, or else a property of a momentum or of a behaviour."""

    __slots__ = ("_content", "_made", "_slot")

    def __init__(self, content: Content, slot: int) -> None:
        self._content, self._slot = content, slot
        self._made: Momentum | None = None

    def _lacks(self, what: str) -> str:
        return f"unfray: the record has no {what}. Its fields are {', '.join(self._content.layout.fields)}"

    def _momentum(self) -> Momentum:
        if self._made is None:
            names, operation = _coordinates(tuple(self._content.layout.fields))
            if not names:
                raise TraceError(self._lacks(f"momentum, which needs fields {_NEEDS[2]}") + "; ak.zip can rename them")
            parts = [as_value(traced(self._content.field(name), self._slot)) for name in names]
            dtype = FLOAT32 if all(part.dtype == FLOAT32 for part in parts) else FLOAT64
            operation = operation if operation == PACK else f"Momentum<{CPP_TYPES[dtype]}>::{operation}"
            self._made = Momentum(operation, dtype, len(names), *[as_value(part, dtype) for part in parts])
        return self._made

    def __getitem__(self, name: str) -> Any:
        if name not in self._content.layout.fields:
            raise KeyError(self._lacks(f"field {name!r}"))
        return traced(self._content.field(name), self._slot)

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:
            raise AttributeError(name)
        fields = self._content.layout.fields
        if name in fields:
            return traced(self._content.field(name), self._slot)
        if name in _PROPERTIES and _coordinates(tuple(fields))[0]:
            return getattr(self._momentum(), name)
        if not name.startswith("_") and (computed := self._content.computed(name)) is not None:
            return traced(computed, self._slot)
        raise AttributeError(self._lacks(f"field {name!r}"))


def traced(content: Content, slot: int) -> Any:
    """What a function is given for an element of `content`."""
    if content.has_fields():
        return Record(content, slot)
    column = content.column()
    return Value(LOAD, column.data.dtype, leaf=(column, slot))


def per_event(array: Any) -> Any:
    """An array of one number or record for each event, as a value that traced functions can use.

    An event for which a function reads None has no tuples, and its answer is None.
    """
    return traced(Content(to_layout(array), Origin(array)), EVENT)
