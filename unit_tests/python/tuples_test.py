"""Each distinct function costs a compile, so a few of them meet many inputs."""

import itertools
import math
import unittest
from unittest import mock

import awkward as ak
import boost_histogram as bh
import numpy as np
import unfray
from layouts import jagged, layouts


def gap(a, b):
    return abs(a.x - 2 * b.x)


def rises(a, b):
    return a.x < b.x


def in_steps(test):
    """Runs a test again with steps so short that they cut lists."""

    def both(self):
        test(self)
        with self.subTest("in steps"), mock.patch("unfray._walk.STEP_TUPLES", 16):
            test(self)

    return both


class TuplesTest(unittest.TestCase):
    def same(self, got, expected):
        self.assertEqual(got.to_list(), expected if isinstance(expected, list) else expected.to_list())

    @in_steps
    def test_indices_are_awkwards(self):
        for (name, array), n in itertools.product(layouts(1), (1, 2, 3)):
            with self.subTest(name, n=n):
                for replacement in (False, True):
                    tuples = unfray.combinations(array, n, replacement=replacement)
                    expected = ak.argcombinations(ak.to_packed(array), n, replacement=replacement)
                    self.same(tuples.indices(), expected)
                    self.same(tuples.count(), ak.num(expected))
        a, b, c = jagged(1), jagged(2), jagged(3)
        self.same(unfray.cartesian(a, b).indices(), ak.argcartesian([a, b]))
        self.same(unfray.cartesian([a, b, c]).indices(), ak.argcartesian([a, b, c]))
        self.assertEqual(unfray.combinations(a, 2).indices().type, ak.argcombinations(a, 2).type)

    @in_steps
    def test_orders_are_those_of_itertools(self):
        array = jagged(4, longest=5)
        orders = [list(itertools.permutations(range(length), 3)) for length in ak.num(array)]
        self.same(unfray.permutations(array, 3).indices(), orders)
        roles = unfray.assignments(array, 1, 2)
        self.same(roles.indices(), [[each for each in order if each[1] < each[2]] for order in orders])
        self.same(roles.count(), [len(order) // 2 for order in orders])

    @in_steps
    def test_least_on_every_layout(self):
        for name, array in layouts(5):
            with self.subTest(name):
                packed, pairs = ak.to_packed(array), unfray.combinations(array, 2)
                gaps = gap(*ak.unzip(ak.combinations(packed, 2)))
                best = pairs.argmin(gap)
                self.same(best, ak.firsts(ak.argcombinations(packed, 2)[ak.argmin(gaps, axis=1, keepdims=True)]))
                self.same(pairs.min(gap), ak.min(gaps, axis=1))
                self.same(gap(*pairs.pick(best)), ak.min(gaps, axis=1))

    def test_other_containers(self):
        array = jagged(6)
        expected = unfray.combinations(array, 2).min(gap)
        for other in ({"x": array.x}, ak.zip({"x": array.x, "y": array.x}, depth_limit=1)):
            self.same(unfray.combinations(other, 2).min(gap), expected)
        objects = np.array([each.to_numpy() for each in array.x], object)
        self.same(unfray.combinations({"x": objects}, 2).min(gap), expected)
        self.same(unfray.cartesian({"a": array, "b": array}).count(), ak.num(array) ** 2)
        self.same(unfray.combinations(ak.Array(["abc", "d"]), 2).count(), [1])
        with self.assertRaisesRegex(TypeError, "one type"):
            unfray.combinations(ak.concatenate([array, array.x > 0, ak.Array([3])]), 2)
        with self.assertRaisesRegex(unfray.Error, "compute"):
            unfray.combinations(ak.Array(array.layout.to_typetracer()), 2)
        rows = np.array([[1, 5, 2], [7, 3, 9]], [("x", np.float32)])
        pairs = unfray.combinations(rows, 2)
        self.same(pairs.min(gap), [1, 1])
        self.same(pairs.pick(ak.to_regular(pairs.indices()))[1].x, [[5, 2, 2], [3, 9, 9]])
        self.same(unfray.combinations(rows[0], 2).min(gap), [1])
        self.same(unfray.combinations(ak.Array([[], []]), 2).indices(), [[], []])

    def test_behaviours_as_coffea_has_them(self):
        class Particles(ak.Array):
            @property
            def scaled(self):
                return self.x * self.attrs["@scale"]

            @property
            def mother(self):
                return ak.zip({"x": -self.x})

        array = ak.Array(jagged(6), with_name="Particle", behavior={("*", "Particle"): Particles}, attrs={"@scale": 4})
        pairs = unfray.combinations(array, 2)
        self.same(pairs.min(lambda a, b: abs(a.scaled - 2 * b.scaled)), 4 * pairs.min(gap))
        self.same(pairs.min(lambda a, b: gap(a.mother, b.mother)), pairs.min(gap))
        first, _ = pairs.pick(pairs.argmin(gap))
        self.same(first.scaled, 4 * first.x)

    def test_only_the_fields_in_use_are_read(self):
        form, length, buffers = ak.to_buffers(ak.zip({"x": jagged(6).x, "y": jagged(6).x}))
        readers = {key: mock.Mock(return_value=data, spec=[]) for key, data in buffers.items()}
        unfray.combinations(ak.from_buffers(form, length, readers), 2).min(gap)
        self.assertEqual([each.call_count for each in readers.values()], [1, 1, 0])

    @in_steps
    def test_filters_and_values_for_each_event(self):
        array = jagged(7)
        limits = ak.mask(np.arange(len(array), dtype=np.float32) % 9, np.arange(len(array)) % 5 > 0)
        limit = unfray.per_event(limits)
        pairs, (a, b) = unfray.combinations(array, 2), ak.unzip(ak.combinations(array, 2))
        self.same(pairs.sum(gap, where=rises), ak.sum(gap(a, b)[rises(a, b)], axis=1))
        self.same(pairs.count(where=lambda a, b: gap(a, b) > limit), ak.sum(gap(a, b) > limits, axis=1))
        self.same(pairs.indices(where=rises), ak.argcombinations(array, 2)[rises(a, b)])
        self.same(pairs.any(rises), ak.any(rises(a, b), axis=1))
        self.same(pairs.all(rises), ak.all(rises(a, b), axis=1))
        self.same(pairs.argsmallest(2, gap), ak.argcombinations(array, 2)[ak.argsort(gap(a, b))[:, :2]])
        short = unfray.per_event(limits[1:])
        with self.assertRaisesRegex(unfray.Error, "39 entries, but there are 40 events"):
            pairs.count(where=lambda a, b: a.x > short)

    @in_steps
    def test_missing_elements_are_left_out(self):
        array = jagged(8)
        array = ak.mask(array, array.x != 1)[1:]
        pairs, gaps = unfray.combinations(array, 2), gap(*ak.unzip(ak.combinations(array, 2)))
        self.same(pairs.transform(gap), gaps)
        self.same(pairs.max(gap), ak.max(gaps, axis=1))

    @in_steps
    def test_answers_for_each_element(self):
        first, second = jagged(9), jagged(10)
        gaps = gap(*ak.unzip(ak.cartesian([first, second], nested=True)))
        each = unfray.cartesian(first, second).per_element()
        self.same(each.largest(3, gap), ak.sort(gaps, ascending=False)[:, :, :3])
        self.same(each.arglargest(3, gap)["1"], ak.argsort(-gaps)[:, :, :3])
        self.same(gap(*unfray.cartesian(first, second).pick(each.arglargest(3, gap))), each.largest(3, gap))

    @in_steps
    def test_match_takes_the_closest_first(self):
        first, second = jagged(11), jagged(12)
        expected = []
        for xs, ys in zip(first.x.to_list(), second.x.to_list(), strict=True):
            found = {}
            for _, i, j in sorted((abs(x - 2 * y), i, j) for i, x in enumerate(xs) for j, y in enumerate(ys)):
                if i not in found and j not in found.values():
                    found[i] = j
            expected.append([(i, found[i]) if i in found else None for i in range(len(xs))])
        self.same(unfray.cartesian(first, second).match(gap), expected)

    @in_steps
    def test_histograms_are_boosts(self):
        array = jagged(13)
        a, b = (ak.flatten(each) for each in ak.unzip(ak.combinations(array, 2)))
        axes = [
            bh.axis.Regular(4, -4, 12),
            bh.axis.Variable([-3, 0, 1, 7], underflow=False),
            bh.axis.Integer(-2, 5, overflow=False),
            bh.axis.Regular(3, 0.7, 9, transform=bh.axis.transform.sqrt),
        ]
        for pair in itertools.product(axes[:3], axes):
            got = unfray.combinations(array, 2).hist(pair, lambda a, b: (a.x, gap(a, b)), weight=lambda a, b: b.x)
            expected = bh.Histogram(*pair, storage=bh.storage.Weight()).fill(
                a.x.to_numpy().astype(int), gap(a, b).to_numpy().astype(int), weight=b.x
            )
            self.assertEqual(got, expected)
        with self.assertRaisesRegex(TypeError, "neither grow"):
            unfray.combinations(array, 2).hist(bh.axis.Regular(2, 0, 1, growth=True), gap)

    def test_progress_reaches_the_total(self):
        seen = []
        pairs = unfray.combinations(jagged(14), 2, progress=lambda *now: seen.append(now))
        with mock.patch("unfray._walk.STEP_TUPLES", 50):
            pairs.min(gap)
        total = sum(math.comb(length, 2) for length in ak.num(jagged(14)))
        self.assertEqual(seen[-1], (total, total))
        self.assertTrue(all(0 <= b[0] - a[0] <= 50 for a, b in itertools.pairwise([(0,), *seen])))

    def test_bad_sets_are_errors(self):
        array = jagged(15)
        records = array.layout.content

        def lists(offsets, content=records):
            return ak.contents.ListOffsetArray(ak.index.Index64(np.array(offsets)), content)

        outside = ak.contents.IndexedArray(ak.index.Index64(np.array([0, 10**6])), records)
        for text, call in [
            ("from 1 to 128", lambda: unfray.combinations(array, 0)),
            ("equally many", lambda: unfray.cartesian(array, array[1:])),
            ("past the end", lambda: unfray.combinations(lists([0, 10**6]), 2)),
            ("must not decrease", lambda: unfray.combinations(lists([0, 10**6, 2]), 2).min(gap)),
            ("outside its content", lambda: unfray.combinations(lists([0, 2], outside), 2)),
            ("64 bits", lambda: unfray.combinations(np.zeros(1000), 100).count()),
            ("cartesian", lambda: unfray.combinations(array, 2).match(gap)),
            ("k must be", lambda: unfray.combinations(array, 2).smallest(65, gap)),
        ]:
            with self.subTest(text), self.assertRaisesRegex(unfray.Error, text):
                call()
