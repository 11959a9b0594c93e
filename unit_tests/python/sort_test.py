import itertools
import unittest

import awkward as ak
import numpy as np
import unfray
from layouts import jagged, layouts


class Exported:
    """Has only DLPack."""

    def __init__(self, array, device=1):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, lambda: (device, 0)


class SortTest(unittest.TestCase):
    def test_numpy_arrays(self):
        random = np.random.default_rng(1)
        for code, shape in itertools.product([*"?bhilBHILefd", ">i4"], [(0,), (1,), (20000,), (3, 0), (5, 4, 30)]):
            array = random.integers(-100, 100, shape).astype(code)
            if array.dtype.kind == "f":
                array[array == 7] = np.nan
            for given, axis in [(array, -1), (array[::-2], 0)]:
                with self.subTest(code, shape=shape, axis=axis):
                    np.testing.assert_array_equal(unfray.sort(given, axis), np.sort(given, axis), strict=False)
                    self.assertEqual(unfray.sort(given, axis).dtype, given.dtype)
                    np.testing.assert_array_equal(unfray.argsort(given, axis), np.argsort(given, axis, stable=True))
                    np.testing.assert_array_equal(
                        unfray.argsort(given, axis, descending=True), np.argsort(-given.astype("g"), axis, stable=True)
                    )
                    expected = np.sort(given, axis)
                    self.assertIs(unfray.sort(given, axis, out=given), given)
                    np.testing.assert_array_equal(given, expected)

    def test_awkward_arrays(self):
        arrays = [(name, array.x) for name, array in layouts(2)]
        arrays += [("deeper", ak.unflatten(jagged(3).x, [10, 0, 30])), ("flat", ak.flatten(jagged(3).x))]
        for (name, array), descending in itertools.product(arrays, (False, True)):
            with self.subTest(name, descending=descending):
                before, packed = array.to_list(), ak.to_packed(array)
                for ours, theirs in [(unfray.sort, ak.sort), (unfray.argsort, ak.argsort)]:
                    expected = theirs(packed, ascending=not descending).to_list()
                    self.assertEqual(ours(array, descending=descending).to_list(), expected)
                self.assertEqual(array.to_list(), before)

    def test_dlpack(self):
        array = np.array([3, 1, 2])
        self.assertEqual(unfray.sort(Exported(array)).tolist(), [1, 2, 3])
        self.assertEqual(unfray.einsum("i->", Exported(array)), 6)
        for call in (unfray.sort, lambda x: unfray.einsum("i", x), lambda x: unfray.combinations(x, 2)):
            with self.assertRaisesRegex(unfray.Error, "only the CPU's memory"):
                call(Exported(array, device=2))

    def test_what_has_no_order_is_an_error(self):
        for error, text, array in [
            (TypeError, "by a field", jagged(1)),
            (TypeError, "complex", np.ones(3, complex)),
            (TypeError, "numbers", ak.Array([["b", "a"]])),
            (unfray.Error, "drop_none", ak.Array([[2, None, 1]])),
            (unfray.Error, "drop_none", np.ma.masked_equal([2, 0, 1], 0)),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                unfray.sort(array)
