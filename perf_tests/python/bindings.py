"""Times the Python package beside Numba, Awkward Array and the C++ calls, with all conversions included.

cmake/run python -m pip install numba
cmake/run python perf_tests/python/bindings.py [--events N] [CASE ...]
"""

import argparse
import ctypes
import logging
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import awkward as ak
import boost_histogram as bh
import numpy as np
import unfray
from unfray import _compiler, _walk

Run = Callable[[], object]
CPP_CALLS = """
#include <c/call.hpp>
#include <unfray/contraction.hpp>
#include <unfray/sort.hpp>
using unfray::c::Exec;
extern "C" void sort(float* keys, long n) { unfray::sort(Exec{}, Kokkos::View<float*>(keys, n)); }
extern "C" void sort_copy(float* keys, long n) {
  auto const copy = unfray::detail::allocate<Kokkos::View<float*>>("sort_copy", "copy", Exec{}, n);
  Kokkos::deep_copy(Exec{}, copy, Kokkos::View<float*>(keys, n));
  unfray::sort(Exec{}, copy);
}
extern "C" void argsort(float* keys, long n) { unfray::argsort(Exec{}, Kokkos::View<float*>(keys, n)); }
extern "C" void einsum(char const* text, float* a, float* b, long n) {
  unfray::einsum(Exec{}, text, Kokkos::View<float**>(a, n, n), Kokkos::View<float**>(b, n, n));
}
"""


def compare(work: str, ours: Run, peers: dict[str, Run], target: str, prepare: Run = tuple, rounds: int = 7) -> None:
    """Contenders take turns. The first round warms up, and the median of the others counts."""
    times: dict[str, list[float]] = {name: [] for name in ["unfray", *peers]}
    for _ in range(rounds + 1):
        for name, run in {"unfray": ours, **peers}.items():
            prepare()
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    own, *others = (statistics.median(each[1:]) for each in times.values())
    ratios = [f"{other / own:.2f}x {name}" for name, other in zip(peers, others, strict=True)]
    print(f"| {work} | {own * 1e3:.1f} ms | {', '.join(ratios)} | {target} |", flush=True)


def make_jets(events: int, mean: float = 7.5) -> Any:
    random = np.random.default_rng(1)
    counts = random.poisson(mean, events)
    x, y, z = random.standard_normal((3, counts.sum()), np.float32) * np.float32(50)
    return ak.unflatten(ak.zip({"px": x, "py": y, "pz": z, "E": np.sqrt(x * x + y * y + z * z + 100)}), counts)


def columns(jets: Any) -> list[Any]:
    return [jets.layout.offsets.data, *(column.data for column in jets.layout.content.contents)]


def nearest_to_top(jets: Any) -> Any:
    return unfray.combinations(jets, 3).argmin(lambda a, b, c: abs((a + b + c).mass - 172.5))


def trijet(events: int) -> None:
    import numba

    def loops(offsets: Any, x: Any, y: Any, z: Any, e: Any) -> Any:
        best = np.full((len(offsets) - 1, 3), -1)
        for event in numba.prange(len(offsets) - 1):
            start, stop, least = offsets[event], offsets[event + 1], np.float32(np.inf)
            for i in range(start, stop):
                for j in range(i + 1, stop):
                    px, py, pz, pe = x[i] + x[j], y[i] + y[j], z[i] + z[j], e[i] + e[j]
                    for k in range(j + 1, stop):
                        sx, sy, sz, se = px + x[k], py + y[k], pz + z[k], pe + e[k]
                        score = abs(np.sqrt(se * se - sx * sx - sy * sy - sz * sz) - np.float32(172.5))
                        if score < least:
                            least = score
                            best[event, 0], best[event, 1], best[event, 2] = i - start, j - start, k - start
        return best

    def with_awkward(jets: Any) -> Any:
        a, b, c = ak.unzip(ak.combinations(jets, 3))
        x, y, z, e = (a[field] + b[field] + c[field] for field in jets.fields)
        return ak.argmin(abs(np.sqrt(e * e - x * x - y * y - z * z) - np.float32(172.5)), axis=1)

    jets, compiled = make_jets(events), numba.njit(parallel=True, cache=True)(loops)
    ours = ak.fill_none(nearest_to_top(jets)["2"], -1).to_numpy()
    assert np.mean(ours == compiled(*columns(jets))[:, 2]) > 0.999, "only near ties may differ"
    compare(f"trijet, {events} events", lambda: nearest_to_top(jets), {"Numba": lambda: compiled(*columns(jets))}, "4x")

    def to_cartesian(pt: Any, eta: Any, phi: Any, mass: Any) -> Any:
        x, y, z, e = np.empty_like(pt), np.empty_like(pt), np.empty_like(pt), np.empty_like(pt)
        for i in numba.prange(len(pt)):
            x[i], y[i], z[i] = pt[i] * np.cos(phi[i]), pt[i] * np.sin(phi[i]), pt[i] * np.sinh(eta[i])
            e[i] = np.sqrt(pt[i] * pt[i] + z[i] * z[i] + mass[i] * mass[i])
        return x, y, z, e

    pt, convert = np.hypot(jets.px, jets.py), numba.njit(parallel=True, cache=True)(to_cartesian)
    polar = ak.zip(
        {"pt": pt, "eta": np.arcsinh(jets.pz / pt), "phi": np.arctan2(jets.py, jets.px), "mass": pt * 0 + 10}
    )
    offsets, *fields = columns(polar)
    converted: dict[str, Run] = {"Numba": lambda: compiled(offsets, *convert(*fields))}
    compare("the same from pt, eta, phi and mass", lambda: nearest_to_top(polar), converted, "4x")

    # Awkward stores every triple.
    few = ak.to_packed(jets[: events // 10])
    peer: dict[str, Run] = {"Awkward": lambda: with_awkward(few)}
    compare(f"trijet, {len(few)} events", lambda: nearest_to_top(few), peer, "50x", rounds=3)


def histogram(events: int) -> None:
    import numba

    def loops(offsets: Any, x: Any, y: Any, z: Any, e: Any, parts: int) -> Any:
        sums, count = np.zeros((parts, 102, 2)), len(offsets) - 1
        for part in numba.prange(parts):
            for event in range(count * part // parts, count * (part + 1) // parts):
                for i in range(offsets[event], offsets[event + 1]):
                    for j in range(i + 1, offsets[event + 1]):
                        sx, sy, sz, se = x[i] + x[j], y[i] + y[j], z[i] + z[j], e[i] + e[j]
                        mass = np.sqrt(max(se * se - sx * sx - sy * sy - sz * sz, np.float32(0)))
                        entry, weight = min(int(mass * np.float32(0.4)) + 1, 101), np.float64(e[i] * e[j])
                        sums[part, entry, 0] += weight
                        sums[part, entry, 1] += weight * weight
        return sums.sum(axis=0)

    compiled: Any = numba.njit(parallel=True, cache=True)(loops)
    for count, mean in [(events, 7.5), (max(events // 10_000, 2), 1000)]:
        jets = make_jets(count, mean)

        def ours(jets: Any = jets) -> Any:
            pairs = unfray.combinations(jets, 2)
            return pairs.hist(bh.axis.Regular(100, 0, 250), lambda a, b: (a + b).mass, weight=lambda a, b: a.E * b.E)

        def theirs(jets: Any = jets) -> Any:
            return compiled(*columns(jets), numba.get_num_threads())

        np.testing.assert_allclose(ours().values(flow=True), theirs()[:, 0], atol=1e-4 * ours().values().max())
        compare(f"weighted histogram of pairs, {count} lists of {mean}", ours, {"Numba": theirs}, "2x")


def large(_events: int) -> None:
    cpp, random = _compiler.load(CPP_CALLS), np.random.default_rng(1)
    given = random.random(10_000_000, np.float32)
    keys = given.copy()
    pointer, n = ctypes.c_void_p(keys.ctypes.data), ctypes.c_long(len(keys))
    unfray.thread_count()

    def calls() -> Iterator[tuple[str, Run, Run]]:
        yield "sort of 10^7 floats in place", lambda: unfray.sort(keys, out=keys), lambda: cpp.sort(pointer, n)
        yield "the same into a copy", lambda: unfray.sort(keys), lambda: cpp.sort(pointer, n)
        yield "the same, where C++ copies too", lambda: unfray.sort(keys), lambda: cpp.sort_copy(pointer, n)
        yield "argsort", lambda: unfray.argsort(keys), lambda: cpp.argsort(pointer, n)
        for text, side in [("ij,jk->ik", 1500), ("ij,ji->ij", 3000)]:
            a = keys[: side * side].reshape(side, side)
            yield (
                f"einsum {text} of {side} x {side}",
                lambda a=a, text=text: unfray.einsum(text, a, a),  # type: ignore[misc]
                lambda a=a, text=text: cpp.einsum(text.encode(), pointer, pointer, ctypes.c_long(len(a))),  # type: ignore[misc]
            )

    for work, ours, theirs in calls():
        compare(work, ours, {"C++": theirs}, "0.9x", prepare=lambda: np.copyto(keys, given))


def small(_events: int) -> None:
    a, jets = np.ones((2, 2)), make_jets(10)

    def thousand(run: Run) -> Run:
        return lambda: [run() for _ in range(1000)]

    peer = {"NumPy": thousand(lambda: np.einsum("ij,jk", a, a))}
    compare("1000 einsums of 2 x 2", thousand(lambda: unfray.einsum("ij,jk", a, a)), peer, "10 ms")
    compare("1000 trijets of ten events", thousand(lambda: nearest_to_top(jets)), {}, "200 ms")


def first_call(_events: int) -> None:
    jets = make_jets(10)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UNFRAY_CACHE_DIR"] = os.path.join(folder, "cache")

        def forget() -> None:
            _walk._kernel.cache_clear()
            shutil.rmtree(_compiler._cache_folder())

        compare("first call of a function, in an empty cache", lambda: nearest_to_top(jets), {}, "3000 ms", forget, 1)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (trijet, histogram, large, small, first_call)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--events", type=int, default=1_000_000)
    options = parser.parse_args()
    os.environ.setdefault("NUMBA_NUM_THREADS", str(unfray.thread_count()))
    # With another pool of threads, Numba would stay on the one core to which OpenMP may have bound this thread.
    os.environ.setdefault("NUMBA_THREADING_LAYER", "omp")
    logging.getLogger("unfray").setLevel(logging.ERROR)
    print(f"| work, on {unfray.thread_count()} threads | time | speed beside | target |\n| --- | --- | --- | --- |")
    for name in filter(lambda name: name in (options.cases or cases), cases):
        cases[name](options.events)
