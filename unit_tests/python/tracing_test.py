import math
import unittest
from unittest import mock

import awkward as ak
import numpy as np
import unfray
import vector
from layouts import jagged
from unfray import _source, _values, _walk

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
                self.assertEqual(pairs._trace(function).dtype, np.float32 if expected.dtype == "e" else expected.dtype)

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
            "clip": lambda a, b: np.clip(a.x, -1, b.x),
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
            "spacelike": lambda a, b: (a.cartesian - b.cartesian * 2).mass,
            "own mass": lambda a, b: a.cartesian.mass,
        }
        records = ak.zip({"polar": polar, "cartesian": cartesian})
        behavior = vector.backends.awkward.behavior
        named = {name: ak.with_name(records[name], "Momentum4D", behavior=behavior) for name in records.fields}
        peers = [mock.Mock(**{name: each[:, slot] for name, each in named.items()}) for slot in (0, 1)]
        self.check(records, functions, peers, rtol=1e-7, atol=1e-9)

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
        self.assertEqual(source.count("Kokkos::sin"), 1)
        self.assertLess(source.index("Kokkos::sin"), source.index("struct Function"))

    def test_mistakes_say_what_to_do(self):
        array, kept = jagged(1), []
        pairs = unfray.combinations(array, 2)
        unfray.combinations(jagged(2), 2)._trace(lambda a, b: kept.append(a.x) or 0)
        for error, text, function in [
            (unfray.TraceError, "np.where", lambda a, b: a.x if a.x > 0 else b.x),
            (unfray.TraceError, "np.maximum", lambda a, b: max(a.x, b.x)),
            (unfray.TraceError, "brackets", lambda a, b: a.x > 0 & b.x > 0),
            (unfray.TraceError, "np.sqrt", lambda a, b: math.sqrt(a.x)),
            (unfray.TraceError, "per_event", lambda a, b: a.x * ak.num(array)),
            (unfray.TraceError, "per_event", lambda a, b: ak.num(array) * a.x),
            (unfray.TraceError, "cannot be traced", lambda a, b: np.mean(a.x)),
            (unfray.TraceError, "take a field", lambda a, b: a),
            (unfray.TraceError, "NoneType", lambda a, b: None),
            (unfray.TraceError, "pt and phi", lambda a, b: (a + b).mass),
            (unfray.TraceError, "another set", lambda a, b: kept[0]),
            (AttributeError, "no field 'pt'. Its fields are x", lambda a, b: a.pt),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                pairs.sum(function)
        with self.assertRaisesRegex(AttributeError, "energy or mass"):
            unfray.combinations(ak.zip(dict.fromkeys(["pt", "eta", "phi"], array.x)), 2).sum(lambda a, b: (a + b).mass)
