import ctypes
import math
import unittest
from unittest import mock

import awkward as ak
import numpy as np
import unfray
import vector
from layouts import jagged
from unfray import _compiler, _source, _values, _walk

REAL = [0.0, -0.0, 0.5, -0.5, 1.0, 1.5, -2.5, 3.0, 0.1, 1e3, np.inf, -np.inf, np.nan]
WHOLE = [0, 1, -1, 2, 3, -7, 31, 32, 100, 2**31 - 1, -(2**31)]


class TracingTest(unittest.TestCase):
    def check(self, records, functions, peers, **tolerance):
        """One compiled function holds them all, and a number chooses among them."""
        pairs = unfray.combinations(records, 2)
        for chosen, (name, function) in enumerate(functions.items()):

            def choose(a, b, chosen=chosen):
                result, number = 0.0, _values.as_value(chosen)
                for other, each in enumerate(functions.values()):
                    result = np.where(number == other, each(a, b).astype(np.float64), result)
                return result

            with self.subTest(name), np.errstate(all="ignore"):
                expected = np.asarray(function(*peers))
                np.testing.assert_allclose(ak.flatten(pairs.transform(choose)), expected.astype(float), **tolerance)
                self.assertEqual(
                    pairs._set.trace(function).dtype, np.float32 if expected.dtype == "e" else expected.dtype
                )

    def test_functions_are_numpys(self):
        random = np.random.default_rng(1)
        columns = {"x": np.float32(REAL), "y": np.float64(REAL), "i": np.int32(WHOLE), "u": np.uint8([0, 1, 7, 255])}
        records = np.rec.fromarrays([random.choice(each, (1500, 2)) for each in columns.values()], names=list(columns))
        functions = {
            "weak": lambda a, b: 2.5 * a.x - 1 + b.x**2 + a.x**3,
            "strong": lambda a, b: np.float64(0.1) * a.x + b.i,
            "root": lambda a, b: abs(a.y) ** 0.5 + 2**b.x,
            "whole power": lambda a, b: a.i**b.u + a.i**5,
            "wide comparison": lambda a, b: (a.u < 1000) & ~(b.u == -1) ^ (a.x > b.y),
            "where": lambda a, b: np.where(a.x > 0, b.u, 3),
            "clip": lambda a, b: np.clip(a.x, -1, b.x) + np.clip(b.x, max=1),
            "isin": lambda a, b: np.isin(a.u, [7, -1, 300]) ^ np.isin(a.x, [0.1, 0.5]),
            "round": lambda a, b: np.round(a.x) + np.round(a.y, 1) + np.round(a.i // 2, -1),
        }
        for name in _values._UFUNCS:
            ufunc = getattr(np, name)
            for field in "xiu":
                dtype = records[field].dtype
                try:
                    loop = ufunc.resolve_dtypes((*[dtype] * ufunc.nin, None))
                except TypeError:
                    continue
                if loop[0] == dtype and (name, field) != ("power", "i"):
                    functions[f"{name} of {dtype}"] = lambda *both, f=ufunc, x=field: f(*[e[x] for e in both[: f.nin]])
        self.check(np.asarray(records), functions, (records[:, 0], records[:, 1]), rtol=1e-5)

    def test_momenta_are_vectors(self):
        random = np.random.default_rng(2)

        def momenta(**ranges):
            return ak.zip({name: random.uniform(*ends, (200, 2)) for name, ends in ranges.items()})

        polar = momenta(pt=(1, 90), eta=(-4, 4), phi=(-7, 7), mass=(-0.5, 9))
        cartesian = momenta(px=(-9, 9), py=(-9, 9), pz=(-9, 9), E=(10, 14))
        names = ["mass", "mass2", "pt", "pt2", "eta", "phi", "theta", "px", "py", "pz", "E", "p", "p2", "rapidity"]
        functions = {name: lambda a, b, name=name: getattr(a.polar + b.cartesian, name) for name in names}
        functions |= {
            "deltaR": lambda a, b: a.polar.deltaR(b.polar),
            "deltaR of a sum": lambda a, b: (a.polar + b.polar).deltaR(b.cartesian),
            "deltaphi": lambda a, b: a.polar.deltaphi(b.polar),
            "spacelike": lambda a, b: (a.cartesian - b.cartesian * 4 / 2).mass,
            "own mass": lambda a, b: a.cartesian.mass,
        }
        records = ak.zip({"polar": polar, "cartesian": cartesian})
        behavior = vector.backends.awkward.behavior
        named = {name: ak.with_name(records[name], "Momentum4D", behavior=behavior) for name in records.fields}
        peers = [mock.Mock(**{name: each[:, slot] for name, each in named.items()}) for slot in (0, 1)]
        self.check(records, functions, peers, rtol=1e-7, atol=1e-9)

    def test_floats_are_rounded_about_once(self):
        names = ["sin", "cos", "exp", "sinh", "cosh"]
        loops = (
            f'extern "C" void {name}_of(float* x, int n) {{ while (n--) x[n] = unfray::traced::{name}(x[n]); }}\n'
            for name in names
        )
        library = _compiler.load("#include <python/traced.hpp>\n" + "".join(loops))
        random = np.random.default_rng(3)
        everywhere = random.integers(0, 2**32, 100_000, np.uint32).view(np.float32)
        given = np.concatenate([everywhere, np.float32(random.uniform(-110, 110, 50_000)), np.float32(REAL)])
        for name in names:
            with self.subTest(name), np.errstate(all="ignore"):
                got = given.copy()
                getattr(library, f"{name}_of")(ctypes.c_void_p(got.ctypes.data), len(got))
                expected = getattr(np, name)(given.astype(float)).astype(np.float32)
                np.testing.assert_allclose(got, expected, rtol=2.4e-7, atol=2e-45)

    def test_cached_momenta_belong_to_their_elements(self):
        """The lists are out of order, one is longer than the cache, and the content ends within a line of it."""
        random = np.random.default_rng(4)
        counts = np.r_[random.poisson(5, 9000), 20_000, 3]
        ranges = {"pt": (1, 90), "eta": (-3, 3), "phi": (-4, 4), "mass": (0, 9), "charge": (-1, 1)}
        fields = {name: np.float32(random.uniform(*ends, counts.sum())) for name, ends in ranges.items()}
        jets = ak.unflatten(ak.zip(fields), counts)[random.permutation(len(counts))]
        others = jets[:, -1:]
        got = unfray.cartesian(jets, others).transform(lambda a, b: (a + b).pz + (a - b).px + sum([a, b]).charge)
        a, b = ak.unzip(ak.cartesian([jets, others]))
        expected = sum(
            each.pt * (np.sinh(each.eta) + sign * np.cos(each.phi)) + each.charge for each, sign in [(a, 1), (b, -1)]
        )
        np.testing.assert_allclose(ak.flatten(got), ak.flatten(expected), atol=1e-3)

    def source(self, call):
        with mock.patch.object(_walk, "_kernel", side_effect=LookupError) as kernel, self.assertRaises(LookupError):
            call()
        return _source.source_of(*kernel.call_args.args)

    def test_names_and_numbers_stay_out_of_the_source(self):
        def source(name, cut):
            pairs = unfray.combinations(ak.zip({name: jagged(1).x}), 2)
            return self.source(lambda: pairs.count(where=lambda a, b: a[name] + b[name] > cut))

        self.assertEqual(source("x", 1), source('"}; #error {0}\n', 172.5))

    def test_a_set_that_is_used_again_compiles_nothing(self):
        pairs = unfray.combinations(ak.zip(dict.fromkeys(["pt", "phi"], jagged(1).x)), 2)
        first, second = (self.source(lambda: pairs.sum(lambda a, b: a.phi * 2 * (a + b).pt)) for _ in range(2))
        self.assertEqual(first, second)

    def test_what_depends_on_one_element_is_computed_once(self):
        triples = unfray.combinations(jagged(1), 3)
        source = self.source(lambda: triples.sum(lambda a, b, c: np.sin(a.x) * np.sin(b.x) + np.sin(c.x)))
        self.assertEqual(source.count("::sin"), 1)
        self.assertLess(source.index("::sin"), source.index("struct Function"))

    def test_mistakes_say_what_to_do(self):
        array, kept = jagged(1), []
        pairs = unfray.combinations(array, 2)
        unfray.combinations(jagged(2), 2)._set.trace(lambda a, b: kept.append(a.x) or 0)
        for error, text, function in [
            (unfray.TraceError, "np.where", lambda a, b: a.x if a.x > 0 else b.x),
            (unfray.TraceError, "np.maximum", lambda a, b: max(a.x, b.x)),
            (unfray.TraceError, "brackets", lambda a, b: a.x > 0 & b.x > 0),
            (unfray.TraceError, "np.sqrt", lambda a, b: math.sqrt(a.x)),
            (unfray.TraceError, "per_event", lambda a, b: a.x * ak.num(array)),
            (unfray.TraceError, "per_event", lambda a, b: ak.num(array) * a.x),
            (unfray.TraceError, "per_event", lambda a, b: a + array),
            (unfray.TraceError, "np.isin", lambda a, b: a.x in (1, 2)),
            (unfray.TraceError, "astype", lambda a, b: np.float32(a.x)),
            (unfray.TraceError, "must be called", lambda a, b: a.deltaR),
            (unfray.TraceError, "compare their fields", lambda a, b: a > b),
            (unfray.TraceError, "each of 2 slots", lambda a: a.x),
            (TypeError, "ak.firsts", lambda a, b: unfray.per_event(array.x)),
            (unfray.TraceError, "cannot be traced", lambda a, b: np.mean(a.x)),
            (unfray.TraceError, "take a field", lambda a, b: a),
            (unfray.TraceError, "NoneType", lambda a, b: None),
            (unfray.TraceError, "pt and phi", lambda a, b: (a + b).mass),
            (unfray.TraceError, "another set", lambda a, b: kept[0]),
            (AttributeError, "no field 'pt'. Its fields are x", lambda a, b: a.pt),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                pairs.sum(function)
        with self.assertRaisesRegex(TypeError, "pick"):
            ak.unzip(pairs)
        with self.assertRaisesRegex(AttributeError, "energy or mass"):
            unfray.combinations(ak.zip(dict.fromkeys(["pt", "eta", "phi"], array.x)), 2).sum(lambda a, b: (a + b).mass)
