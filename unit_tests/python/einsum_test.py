import unittest

import autoray
import numpy as np
import opt_einsum
import unfray
from numpy.testing import assert_array_equal


class EinsumTest(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)

    def array(self, shape, code="d"):
        """Small whole numbers, so that every order of summation agrees, in one of several layouts."""
        array = self.random.integers(-2, 3, shape)
        array = np.asarray(array + 1j * self.random.integers(-2, 3, shape) if code in "FD" else array).astype(code)
        forms = [array, np.asfortranarray(array).reshape(shape), np.flip(array), np.stack([array] * 2, -1)[..., 0]]
        return forms[self.random.integers(len(forms))]

    def test_random_networks_are_numpys(self):
        for _ in range(400):
            extents = dict(zip("abcde", self.random.integers(0, 4, 5) + (self.random.random() < 0.9), strict=True))
            terms = ["".join(self.random.choice(list(extents), self.random.integers(4))) for _ in range(3)]
            code = self.random.choice(list("?bBilLfdFD"))
            operands = []
            for term in terms:
                shape, kind = tuple(extents[label] for label in term), self.random.integers(6)
                if kind == 0 and term and operands:
                    operands.append(unfray.delta(*shape))
                elif kind == 1 and term:
                    operands.append(unfray.diagonal(self.array((min(shape),), code), shape))
                else:
                    operands.append(self.array(shape, "b" if kind == 2 and operands and code != "?" else code))
            dense = []
            for each in operands:
                if isinstance(each, unfray.Diagonal):
                    values, each = each.values, np.zeros(each.shape, code)
                    each[(np.arange(min(each.shape)),) * each.ndim] = 1 if values is None else values
                dense.append(each)
            used = sorted(set("".join(terms)))
            subscripts = ",".join(terms) + "->" + "".join(self.random.permutation(used)[: self.random.integers(4)])
            with self.subTest(subscripts, code=code):
                assert_array_equal(unfray.einsum(subscripts, *operands), np.einsum(subscripts, *dense), strict=True)

    def test_options(self):
        a, b, c = self.array((6, 7)), self.array((7, 8)), self.array((8, 6))
        path = np.einsum_path("ij,jk,kl", a, b, c)[0]
        assert_array_equal(unfray.einsum("ij,jk,kl", a, b, c, optimize=path, max_workspace_bytes=4096), a @ b @ c)
        assert_array_equal(unfray.einsum(a, [0, ...], [..., 0]), a.T)
        assert_array_equal(np.asarray(unfray.diagonal([1, 2])), [[1, 0], [0, 2]], strict=True)
        self.assertEqual(unfray.einsum("ii", unfray.delta(3, 3), dtype=np.float32).dtype, np.float32)
        for optimize in (None, False, "optimal", ("greedy", 100)):
            assert_array_equal(unfray.einsum("ij,jk", unfray.delta((6, 6)), a, optimize=optimize), a)
        square = a @ a.T
        expected = square @ square
        for out in (np.empty((6, 6), complex)[::-1], square):
            self.assertIs(unfray.einsum("ij,jk", square, square, out=out), out)
            assert_array_equal(out, expected)

    def test_errors(self):
        a = np.ones((2, 3))
        for error, text, call in [
            (unfray.Error, "one extent", lambda: unfray.einsum("ij,ij", a, a.T)),
            (unfray.Error, "path", lambda: unfray.einsum("ij,ij", a, a, optimize=[(0, 5)])),
            (unfray.Error, "shape", lambda: unfray.einsum("ij->ji", a, out=np.empty((2, 3)))),
            (unfray.Error, "not the diagonal", lambda: unfray.diagonal([1, 2], (3, 3))),
            (unfray.Error, "a vector", lambda: unfray.diagonal(a)),
            (ValueError, "repeated", lambda: unfray.transpose(unfray.delta(2, 3), (0, 0))),
            (TypeError, "writable", lambda: unfray.einsum("ij", a, out=np.broadcast_to(1.0, (2, 3)))),
            (unfray.Error, "negative", lambda: unfray.einsum("i", unfray.delta(-1))),
            (unfray.Error, "extents", lambda: unfray.tensordot(a, a[:1], (0, 0))),
            (TypeError, "can hold", lambda: unfray.einsum("ij", a, out=np.empty((2, 3), int))),
            (TypeError, "cannot compute", lambda: unfray.einsum("ij", a.astype(object))),
        ]:
            with self.subTest(text), self.assertRaisesRegex(error, text):
                call()

    def test_is_a_back_end(self):
        a, b, c = self.array((2, 3, 4)), self.array((4, 3, 5)), self.array((5, 2))
        for subscripts in ("abc,cbd,de->ea", "abc,cbd,da->ab"):
            expected = np.einsum(subscripts, a, b, c)
            assert_array_equal(opt_einsum.contract(subscripts, a, b, c, backend="unfray"), expected)
            assert_array_equal(autoray.do("einsum", subscripts, a, b, c, like="unfray"), expected)
        traced = opt_einsum.contract("abc,cbd,da->", a, b, unfray.delta(5, 2), backend="unfray")
        self.assertEqual(traced, np.einsum("abc,cbd,da->", a, b, np.eye(5, 2)))
        for axes in (0, 1, ((1, -1), (1, 0))):
            assert_array_equal(autoray.do("tensordot", a, b, axes, like="unfray"), np.tensordot(a, b, axes))
        for x, y in [(b, c), (b, c[:, 0]), (a[0, :, 0], b), (c[0], c[1])]:
            assert_array_equal(autoray.do("matmul", x, y, like="unfray"), x @ y)
