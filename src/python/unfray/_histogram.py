"""Fills a boost_histogram.Histogram from tuples."""

from typing import Any

import numpy as np

from ._library import TraceError, address
from ._tuple_set import Function, TupleSet, score
from ._values import as_value
from ._walk import Axis


def histogram(tuples: TupleSet, axis: Any, f: Function | None, weight: Any, where: Function | None) -> Any:
    import boost_histogram as bh

    axes = list(axis) if isinstance(axis, tuple | list) else [axis]
    kinds = bh.axis.Regular, bh.axis.Variable, bh.axis.Integer
    if len(axes) not in (1, 2) or any(not isinstance(a, kinds) or a.traits.growth or a.traits.circular for a in axes):
        raise TypeError("unfray: hist takes one or two Regular, Variable or Integer axes that neither grow nor wrap")
    sample = tuples.trace(None) if f is None else tuples.call(f)
    coordinates = sample if isinstance(sample, tuple | list) else (sample,)
    if len(coordinates) != len(axes):
        raise TraceError(f"unfray: the function gives {len(coordinates)} values for {len(axes)} axes")
    outputs = [score(as_value(each)) for each in coordinates]
    result = "{0}" if len(axes) == 1 else "Kokkos::make_pair({0}, {1})"
    if weight is not None:
        result = f"unfray::weighted({result}, {{{len(axes)}}})"
        outputs.append(score(tuples.trace(weight) if callable(weight) else as_value(weight)))
    walk = tuples.prepare(f"fill_histogram<{len(axes)}>(exec, job, tuples, {{arguments}})", outputs, where, result)

    all_edges = [np.array(each.edges, np.float64) for each in axes]
    for number, (each, edges) in enumerate(zip(axes, all_edges, strict=True)):
        is_even = not isinstance(each, bh.axis.Variable) and getattr(each, "transform", None) is None
        walk.job.axes[number] = Axis(each.size, edges[0], edges[-1], 0 if is_even else address(edges))
    sums = np.zeros((2, *(each.size + 2 for each in axes)))
    if not walk.run_if_short(list(sums)):
        later = np.empty_like(sums)
        for step, _ in walk.steps():
            walk.run(step, list(later))
            sums += later

    kept = tuple(slice(0 if each.traits.underflow else 1, None if each.traits.overflow else -1) for each in axes)
    histogram: Any = bh.Histogram(*axes, storage=bh.storage.Double() if weight is None else bh.storage.Weight())
    view = histogram.view(flow=True)
    if weight is None:
        view[...] = sums[0][kept]
    else:
        view["value"], view["variance"] = sums[0][kept], sums[1][kept]
    return histogram
