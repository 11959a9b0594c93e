"""What all consumers of a set of tuples share: it traces their functions, and makes a Walk of them."""

import copy
import inspect
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ._arrays import Column, Lists, both
from ._library import Error, TraceError
from ._records import traced
from ._source import Program, number_steps, reachable
from ._values import BOOL, EVENT, LOAD, Value, as_value
from ._walk import Progress, Walk

# Takes one traced element for each slot.
Function = Callable[..., Any]


def presence(nodes: Sequence[Any], of_events: bool) -> list[tuple[Column, int]]:
    """The masks, with their slots, of what these nodes read."""
    leaves = [node._leaf for node in nodes if node._operation == LOAD and node._leaf[0].present is not None]
    return list(dict.fromkeys((column.present, slot) for column, slot in leaves if (slot == EVENT) == of_events))


def all_present(masks: Sequence[tuple[Column, int]]) -> Value:
    return as_value(reduce(operator.and_, (Value(LOAD, BOOL, leaf=mask) for mask in masks)))


def score(value: Value) -> Value:
    return value.astype(np.int32) if value.dtype == BOOL else value


class TupleSet:
    """`slots` has the number of each slot's source, and `present` says which events have all their lists."""

    def __init__(self, pattern: str, sizes: tuple[int, ...], sources: list[Lists], progress: Progress) -> None:
        self.pattern, self.sizes, self.sources, self.progress = pattern, sizes, sources, progress
        self.n = sum(sizes)
        self.slots = tuple(range(self.n)) if pattern == "cartesian" else (0,) * self.n
        self.present = reduce(both, [each.present for each in sources])
        self._elements: list[Any] = []

    def call(self, f: Function) -> Any:
        if not callable(f):
            raise TraceError(f"unfray: expected a function of {self.n} elements, but got {type(f).__name__}")
        if not self._elements:
            self._elements = [traced(self.sources[source].content, slot) for slot, source in enumerate(self.slots)]
        try:
            return f(*self._elements)
        except TypeError as error:
            if error.__traceback__ is not None and error.__traceback__.tb_next is None and inspect.isfunction(f):
                raise TraceError(
                    f"unfray: a function gets one element for each of {self.n} slots, but {error}"
                ) from None
            raise

    def trace(self, f: Function | None, dtype: np.dtype[Any] | None = None) -> Value:
        if f is None and self.n > 1:
            raise TraceError(f"unfray: this call needs a function of {self.n} elements")
        return as_value(self.call((lambda element: element) if f is None else f), dtype)

    def prepare(self, call: str, outputs: Sequence[Value], where: Function | None, result: str = "{0}") -> Walk:
        condition = [] if where is None else [self.trace(where, BOOL)]
        nodes = reachable([*outputs, *condition])
        if masks := presence(nodes, of_events=False):
            condition = [reduce(operator.and_, condition, all_present(masks))]
            nodes = reachable([*outputs, *condition])
        return self.compiled(call, nodes, outputs, condition, result)

    def compiled(
        self, call: str, nodes: Sequence[Any], outputs: Sequence[Value], condition: Sequence[Value], result: str = "{0}"
    ) -> Walk:
        sources, present, events = self.sources, self.present, len(self.sources[0])
        for node in nodes:
            if node._operation != LOAD:
                continue
            column, slot = node._leaf
            if slot == EVENT and column.length != events:
                raise Error(f"unfray.per_event: the array has {column.length} entries, but there are {events} events")
            if slot != EVENT and not (slot < self.n and column.origin is sources[self.slots[slot]].content.origin):
                raise TraceError("unfray: the function uses a traced value that it kept from another set of tuples")
        if masks := presence(nodes, of_events=True):
            present = reduce(both, (mask.data for mask, _ in masks), present)
            sources = [copy.copy(sources[0]), *sources[1:]]
            sources[0].empty_all_but(present)

        lists = ", ".join(
            f"{'adjacent' if each.adjacent else 'scattered'}_lists(job, bounds[{number}])"
            for number, each in enumerate(sources)
        )
        sizes = "" if self.pattern == "cartesian" else f"<{', '.join(map(str, self.sizes))}>"
        steps, step_of, inputs = number_steps(nodes)
        program = Program(
            f"unfray::{self.pattern}{sizes}(exec, {lists})",
            self.slots,
            call,
            result,
            steps,
            tuple([step_of[id(each)] for each in outputs]),
            step_of[id(condition[0])] if condition else None,
        )
        return Walk(program, inputs, nodes, sources, present, self.progress)
