"""Writes traced functions as C++. Only this package's own text goes into it: fields and numbers are known by number."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ._values import EVENT, LOAD, NUMBER, PACK, Node

# A node as (operation, C++ type, the steps that are its arguments, what a leaf reads).
Step = tuple[str, str, tuple[int, ...], Any]

# The operations of traced_math.hpp that take long, but can become vector code if they are on floats.
_CACHED = re.compile(r"::polar\(|\.with_eta\(|traced::(sin|cos|exp)")


class Program(NamedTuple):
    """All that decides the source. Its steps come in the order of their computation."""

    tuples: str  # the C++ that plans the set
    sources: tuple[int, ...]  # for each slot, the number of its array
    call: str  # of the consumer, with {arguments} for the elements and the functions
    result: str  # what the function returns, with {0} and so on for its outputs
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]
    condition: int | None


def reachable(roots: Sequence[Node]) -> list[Node]:
    """The nodes that these need, each after its arguments, in an order that depends only on how they are joined."""
    found: dict[int, Node] = {}
    waiting = [(node, False) for node in reversed(roots)]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready or not node._arguments:
            found[id(node)] = node
        elif id(node) not in found:
            waiting.append((node, True))
            waiting += [(each, False) for each in reversed(node._arguments)]
    return list(found.values())


def number_steps(nodes: Sequence[Node]) -> tuple[tuple[Step, ...], dict[int, int], bytes]:
    """The distinct steps, the step for each node's id, and the bytes of the source's struct Inputs."""
    steps: dict[Step, int] = {}
    step_of: dict[int, int] = {}
    inputs: list[bytes] = []
    input_of: dict[int, int] = {}
    for node in nodes:
        leaf: Any = None
        if node._operation == LOAD:
            column, slot = node._leaf
            if id(column) not in input_of:
                input_of[id(column)] = len(inputs)
                inputs.append(column.packed)
            leaf = input_of[id(column)], slot, column.is_plain
        elif node._operation == NUMBER:
            leaf = (len(inputs),)
            inputs.append(node._leaf)
        arguments = tuple([step_of[id(each)] for each in node._arguments]) if leaf is None else ()
        step_of[id(node)] = steps.setdefault((node._operation, node._cpp_type, arguments, leaf), len(steps))
    return tuple(steps), step_of, b"".join(inputs)


def _is_wide(cpp_type: str) -> bool:
    return "double" in cpp_type or "64" in cpp_type


def _stored_type(cpp_type: str, wide: bool) -> str:
    """A function becomes vector code only if all members of its elements have one size."""
    if "float" in cpp_type or "double" in cpp_type:
        return cpp_type.replace("float", "double") if wide else cpp_type
    return f"std::{'u' if 'uint' in cpp_type else ''}int{64 if wide else 32}_t"


class _Writer:
    """A step that depends on at most one slot goes into the function of the elements, and is a member of them.

    If it gains from vector code, and does not depend on the event, that function reads it from an ElementCache.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.slots: list[frozenset[int]] = []
        # Steps that differ only in their slot have one twin, and are computed once for all slots.
        self.twin: list[int] = []
        twins: dict[Any, int] = {}
        for number, (operation, cpp_type, arguments, leaf) in enumerate(program.steps):
            own = frozenset([leaf[1]] if operation == LOAD else [])
            self.slots.append(own.union(*(self.slots[each] for each in arguments)))
            key = operation, cpp_type, tuple(self.twin[each] for each in arguments), leaf and leaf[0]
            self.twin.append(twins.setdefault((*key, self.slots[-1] == {EVENT}), number))
        self.members: dict[int, set[int]] = {source: set() for source in program.sources}
        self.entries: dict[int, set[int]] = {source: set() for source in program.sources}

    def slot_of(self, step: int) -> int | None:
        """The slot whose element holds this step. A value of the event alone goes with the first."""
        slots, is_free = self.slots[step] - {EVENT}, self.program.steps[step][0] == PACK
        return None if len(slots) > 1 or not self.slots[step] or is_free else min(slots, default=0)

    def from_element(self, step: int) -> str | None:
        if (slot := self.slot_of(step)) is None:
            return None
        self.members[self.program.sources[slot]].add(self.twin[step])
        return f"slot{slot}.v{self.twin[step]}"

    def from_cache(self, source: int, step: int) -> str | None:
        operation, cpp_type, _, _ = self.program.steps[step]
        if not (_CACHED.search(operation) and "float" in cpp_type) or EVENT in self.slots[step]:
            return None
        self.entries[source].add(step)
        return f"entry.v{step}"

    def body(self, outputs: Iterable[int], read: Callable[[int], str | None], for_tuple: bool = False) -> str:
        """`read` gives the C++ that reads a step, if another function computes it."""
        needed, lines = set(outputs), []
        for step in range(max(needed, default=-1), -1, -1):
            if step not in needed:
                continue
            operation, cpp_type, arguments, leaf = self.program.steps[step]
            if (stored := read(step)) is not None:
                value = stored
            elif operation == LOAD:
                value = f"in.input{leaf[0]}[{'first_list + list' if leaf[1] == EVENT else 'position'}]"
            elif operation == NUMBER:
                value = f"in.input{leaf[0]}"
            else:
                arguments = arguments if for_tuple else tuple(self.twin[each] for each in arguments)
                needed.update(arguments)
                value = operation.format(*(f"v{each}" for each in arguments))
            lines.append(f"    auto v{step} = static_cast<{cpp_type}>({value});\n")
        return "".join(reversed(lines))

    def function(self, name: str, outputs: tuple[int, ...], result: str) -> str:
        slots = ", ".join(f"Element{source} const& slot{slot}" for slot, source in enumerate(self.program.sources))
        return (
            f"struct {name} {{\n  Inputs in;\n  KOKKOS_FORCEINLINE_FUNCTION auto operator()({slots}) const {{\n"
            f"{self.body(outputs, self.from_element, True)}"
            f"    return {result.format(*(f'v{each}' for each in outputs))};\n  }}\n}};\n"
        )

    def maker(self, name: str, steps: Iterable[int], state: str, body: str) -> str:
        """A struct that holds these steps, and the function of a position that makes it."""
        types = {step: self.program.steps[step][1] for step in sorted(steps)}
        wide = any(map(_is_wide, types.values()))
        stored = {step: _stored_type(cpp_type, wide) for step, cpp_type in types.items()}
        members = "".join(f"  {cpp_type} v{step};\n" for step, cpp_type in stored.items()) or "  int unused;\n"
        values = ", ".join(f"static_cast<{cpp_type}>(v{step})" for step, cpp_type in stored.items())
        # The walk prefetches only for a function of the position alone.
        parameters = "std::int64_t list, " * any(EVENT in self.slots[step] for step in stored) + "std::int64_t position"
        return (
            f"struct {name} {{\n{members}}};\nstruct Make{name} {{\n  Inputs in;\n{state}"
            f"  KOKKOS_FORCEINLINE_FUNCTION auto operator()({parameters}) const {{\n"
            f"{body}    return {name}{{{values}}};\n  }}\n}};\n"
        )

    def elements(self, source: int) -> tuple[str, str]:
        """The declarations for the elements of a source, and the expression that makes their function."""
        members, entries = self.members[source], self.entries[source]
        body = self.body(members, lambda step: self.from_cache(source, step))
        declarations, state, arguments = "", "  std::int64_t first_list;\n", "in, job.first_list"
        if entries:
            declarations = self.maker(f"Entry{source}", entries, "", self.body(entries, lambda _: None))
            state += f"  ElementCache<MakeEntry{source}> cache;\n"
            arguments += f", {{exec, bounds[{source}], {{in}}}}"
            body = "    auto const entry = cache[position];\n" + body
        return declarations + self.maker(
            f"Element{source}", members, state, body
        ), f"MakeElement{source}{{{arguments}}}"

    def inputs(self) -> str:
        types = {
            leaf[0]: f"Column<{cpp_type}, {str(leaf[2]).lower()}>" if operation == LOAD else cpp_type
            for operation, cpp_type, _, leaf in self.program.steps
            if leaf is not None
        }
        members = "".join(f"  alignas(8) {types[number]} input{number};\n" for number in sorted(types))
        return f"struct Inputs {{\n{members}}};\n"


def source_of(program: Program) -> str:
    writer = _Writer(program)
    functions, arguments = "", []
    if program.outputs:
        functions += writer.function("Function", program.outputs, program.result)
        arguments.append("Function{in}")
    if program.condition is not None:
        functions += writer.function("Condition", (program.condition,), "{0}")
        arguments.append("unfray::where(Condition{in})")
    declarations, elements = zip(*map(writer.elements, writer.members), strict=True)
    arguments.insert(0, elements[0] if len(elements) == 1 else f"unfray::per_slot({', '.join(elements)})")
    return f"""#include <python/traced.hpp>

namespace {{
using namespace unfray::traced;

{writer.inputs()}{"".join(declarations)}{functions}
}}  // namespace

extern "C" int run(Job* step, Bounds const* bounds, void const* inputs) {{
  return unfray::c::guarded("unfray", [&](Exec const& exec) {{
    Job& job = *step;
    Inputs in;
    std::memcpy(&in, inputs, sizeof(in));
    auto tuples = {program.tuples};
    if (take_step(exec, job, tuples)) {program.call.format(arguments=", ".join(arguments))};
  }});
}}
"""
